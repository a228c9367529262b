// Reads the written class page and the feedback pages, as an instructor and a student would.
const { deepEqual, equal, match, ok } = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { browse } = require("./browser.js");

// The lowest contrast of any mark or tag against what lies behind it, as WCAG defines it.
const CONTRAST = `{
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const light = (...colours) => {
    for (const colour of colours) Object.assign(pen, { fillStyle: colour }).fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((it) => (it <= 10 ? it / 3295 : ((it / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  Math.min(...[...document.querySelectorAll(".cell > *, .tag")].map((it) => {
    const [own, card] = [it, it.closest(".card")].map((part) => getComputedStyle(part));
    const ratio = light(own.color) / light(card.backgroundColor, own.backgroundColor);
    return Math.max(ratio, 1 / ratio);
  }));
}`;

browse(async (openTab) => {
  const tab = await openTab(pathToFileURL("out/index.html").href, 360);
  const ids = () => tab.all("#grid tbody td:first-child");
  const isHarmlessAndFits = async (selector) => {
    deepEqual(await tab.all("img"), []);
    ok((await tab.all(selector, "scrollWidth"))[0] <= 360, selector);
  };
  await isHarmlessAndFits("html");
  for (const value of ["dark", "light"]) {
    await tab.call("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
    ok((await tab.read(CONTRAST)) >= 4.5, value);
  }
  ok((await tab.all("#grid .name", "offsetWidth")).every((width) => width < 250));

  deepEqual(await tab.all("#count, #median, #undecided"), ["8", "2 / 6", "8"]);
  match((await tab.all("#scores h2", "innerText"))[0], /decided so far/);
  deepEqual(await tab.all("#bars a", "ariaLabel"), ["Score 5: 1", "Score 2: 3", "Score 0: 3"]);
  deepEqual([...new Set(await tab.all("#first .tag"))], ["unclear", "to mark", "zero", "late"]);
  match((await tab.all("#causes summary"))[0], /^3 students−12Doubles/);
  const costs = (await tab.all("#causes .tag.fail")).map((cost) => Number(cost.slice(1)));
  equal(costs.reduce((sum, cost) => sum + cost), 30);
  match(await tab.text("#lost"), /31 points short of full marks: 30 to these causes, 1 to lateness/);

  await tab.click("#causes summary a");
  deepEqual(await ids(), ["2", "3", "4"]);
  await tab.click("#everyone");
  await tab.click("[data-sort=grade]");
  deepEqual((await ids()).slice(-4), ["2", "3", "4", "1"]);
  await tab.choose("#search", "Student 2");
  deepEqual(await ids(), ["2"]);
  await tab.choose("#search", "");
  await tab.choose("#status", "unclear");
  deepEqual(await ids(), ["7"]);
  await tab.read("new Promise((resolve) => { onpopstate = () => setTimeout(resolve); history.back(); })");
  equal((await ids()).length, 8);

  for (const [rule, line] of [["doubles", "assert n < 0"], ["negative", "print(n / 0)"]]) {
    await tab.click(`[data-student="5"][data-rule=${rule}]`);
    await tab.shows("dialog[open] .here", line);
    await tab.shows("[data-section=negative]", "hidden from students");
    await tab.press("Escape");
  }
  await tab.click('#grid [data-student="20"]');
  await tab.shows("dialog[open] .source", "onerror");
  await isHarmlessAndFits("dialog");
  deepEqual(await tab.all("dialog input, dialog textarea"), []);

  for (const id of [6, 20, 1, 5]) {
    await tab.open(pathToFileURL(`out/feedback/${id}.html`).href);
    await isHarmlessAndFits("html");
    if (id === 1) match(await tab.text("body"), /1 day late.*a penalty of 1 is taken off/);
  }
  deepEqual(await tab.all("h2"), ["1 Doubles", "Hidden rules, whose details are not shown", "Every rule", "a.py"]);
});
