// Marks a class in `homeplate review`, in two tabs, and then kills the server.
const { deepEqual, equal, match } = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { browse, eventually, review } = require("./browser.js");

const read = (name) => readFileSync(`out/${name}`, "utf8");
const row = (name, id) => read(name).split(/\r?\n/).find((line) => line.startsWith(`${id},`)).split(",");
const gets = (id, score) => eventually(`${id} gets ${score}`, () => row("grades.csv", id)[2] === score && row("gradebook.csv", id)[1] === score);
const STYLE = "[data-section=style] input";

browse(async (openTab) => {
  const server = await review("out");
  const [tab, other] = [await openTab(server.address), await openTab(`${server.address}#student=2`)];
  await other.shows("#who", "Student 2");

  // By keyboard alone, without waiting for the page.
  await tab.click("#to-mark button", "Mark by hand");
  await tab.shows("#who", "Student 1");
  await tab.type("2,5\n3\t=<img src=x> \"neat\"\n1\n");
  await tab.shows("#who", "Student 4");
  await Promise.all([gets(1, "7.5"), gets(2, "5"), gets(3, "3")]);
  await eventually("the feedback has the comment", () => read("feedback/2.html").includes("=&lt;img src=x&gt;"));
  await tab.type("4\n");
  await tab.shows(".problem", "above the maximum");
  await tab.press("Backspace");
  await tab.type("2");
  await tab.wheel(STYLE);
  await tab.press("Escape");
  await gets(4, "4");

  // The other tab follows, and overwrites nothing unless it is told to.
  await eventually("the other tab follows", async () => (await other.all(STYLE, "value"))[0] === "3");
  await other.type(".0");
  await tab.click("#everyone");
  await tab.click('[data-student="2"][data-rule=style]');
  await tab.shows("dialog[open] #who", "Student 2");
  await tab.type("1\n");
  await gets(2, "3");
  await other.type("\n");
  await other.shows(".problem", "has meanwhile become 1");
  await other.click(".problem button");
  await eventually("it shows the mark that stands", async () => (await other.all(STYLE, "value"))[0] === "1");
  deepEqual(await other.all("img"), []);

  await other.click(".source li", "print(n * n");
  await other.type("<b>Square</b>?\n");
  await eventually("the feedback has the line", () => /a\.py line 2.*print\(n \* n.*&lt;b&gt;Square/.test(read("feedback/2.html")));

  // One decision for a cause, less one student, and its undoing.
  await tab.press("Escape");
  await tab.click("#causes summary b", "Doubles");
  await tab.click('[aria-label="Decide for 4"]');
  await tab.click(".decision input");
  await tab.type("3\n");
  await Promise.all([gets(2, "6"), gets(3, "6")]);
  equal(row("grades.csv", 4)[2], "4");
  await tab.shows("#history li", "2 students");
  await tab.click("#history button");
  await Promise.all([gets(2, "3"), gets(3, "3")]);

  // An unclear result is played, and settled.
  await tab.click("#to-mark button", "unclear");
  await tab.shows("dialog[open] #who", "Student 7");
  await tab.click("#play button", "Play");
  await tab.type("<i>\n");
  await tab.shows("#play pre", "ended with status 1");
  match(await tab.text("#play pre"), /«<i>»\nGot <i>/);
  await tab.click("[data-section=doubles] input");
  await tab.type("4\n2\n");
  await eventually("only its style is open", () => row("grades.csv", 7).slice(6, 9).join() === "to-mark,4,2");

  await server.stop("SIGKILL");
  await other.click(STYLE);
  await other.type(".5\n");
  await other.shows(".problem", "Not stored");
  const again = await review("out");
  await tab.open(again.address);
  await tab.shows("#grid tr", "7.5/9");
  await again.stop("SIGINT");
  equal(JSON.parse(read("results.json")).submissions.find(({ id }) => id === "7").score, 6);
});
