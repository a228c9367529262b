// The class page under `homeplate review`. It holds no mark of its own, and follows the server's.
import { NO_FILTER, go, start, updateRows } from "../../report/pages/class.js";
import { button, counted, element, one, prose } from "../../report/pages/dom.js";
import { drawOverview } from "../../report/pages/overview.js";
import { page, view } from "../../report/pages/state.js";
import { decisionForm } from "./decisions.js";
import { changeParts, hasUnstoredMarks, markStudent, markedDetails, refreshTheStudent, storeAll } from "./marking.js";
import { addressOf, ask, say, sayOfTheFiles, server, undo, whyOf } from "./server.js";
/** @import { Overview, Rule, Student } from "../../report/pages/state.js" */

/**
 * @typedef {{number: number, at: string, by: string, told: string, is_undone: boolean}} Act
 * @typedef {{revision: number, rules: Rule[], rows: Student[], history: Act[] | null, overview?: [number, Overview],
 *   is_written: boolean, problem: string | null, warnings: string[]}} News
 */

const PAUSES = { behind: 250, upToDate: 1500 };
const known = { revision: 0, overview: 0 };
const toMark = element("p", { id: "to-mark", class: "toolbar" });
const warnings = element("div", {});
const acts = element("ul", {});
const historyCard = element("section", { class: "card", id: "history" }, element("h2", {}, "Latest marks"), acts);
let timer = 0;
let lastNews = Promise.resolve();

/** @param {Record<string, string>} filter */
async function goThrough(filter) {
  await go({ ...NO_FILTER, ...filter }, true);
  await go({ student: page.shown[0]?.id, at: "" }, true);
}

function drawWhatWaits() {
  /** @param {string} status */
  const having = (status) => page.students.filter(({ cells }) => cells.some(([look]) => look === status));
  /** @type {[string, Student[], Record<string, string>][]} */
  const rounds = [
    ["Mark by hand", having("to-mark"), { status: "to-mark" }],
    ["Settle what is unclear", having("unclear"), { status: "unclear" }],
    ["Confirm old marks", page.students.filter(({ tags }) => tags.includes("old mark")), { search: "old mark" }],
  ];
  const open = rounds.filter(([, students]) => students.length);
  toMark.replaceChildren(...open.map(([what, { length }, filter]) => button("button main", `${what}: ${counted(length, "student")}`, () => goThrough(filter))));
}

/** @param {News} news */
function showTheRest(news) {
  if (news.history) {
    /** @param {Act} act */
    const item = (act) => element("li", {}, ...changeParts(act), " ", act.is_undone ? "(undone)" : button("link", "Undo", () => undo(act.number)));
    acts.replaceChildren(...news.history.map(item));
    historyCard.hidden = !news.history.length;
    drawWhatWaits();
  }
  warnings.replaceChildren(...news.warnings.map((warning) => element("p", { class: "problem" }, ...prose(warning))));
  if (news.problem) sayOfTheFiles("fail", `Your marks are stored, but homeplate ${news.problem}. It keeps trying.`);
  else sayOfTheFiles("soft", news.is_written ? "The grades and the feedback are up to date." : "Writing the grades and the feedback…");
  timer = window.setTimeout(server.catchUp, news.is_written ? PAUSES.upToDate : PAUSES.behind);
}

async function fetchNews() {
  clearTimeout(timer);
  try {
    /** @type {News} */
    const news = await ask(addressOf("news", { revision: `${known.revision}`, overview: `${known.overview}` }));
    known.revision = news.revision;
    if (news.overview) {
      [known.overview, page.overview] = news.overview;
      drawOverview();
    }
    updateRows(news.rows);
    if (news.rows.some(({ id }) => id === view().get("student"))) await refreshTheStudent();
    showTheRest(news);
  } catch (error) {
    sayOfTheFiles("fail", `${whyOf(error)}.`);
    timer = window.setTimeout(server.catchUp, PAUSES.upToDate);
  }
}

async function begin() {
  /** @type {News & {overview: [number, Overview]}} */
  const news = await ask(addressOf("news"));
  Object.assign(known, { revision: news.revision, overview: news.overview[0] });
  server.catchUp = () => (lastNews = lastNews.then(fetchNews));
  one(".figures").before(warnings, toMark);
  one("#students").after(historyCard);
  const keys = "Enter stores a mark and goes on · Tab: its comment · Alt+↑ ↓: another student · Click a line of source to comment on it";
  one("#detail").after(element("p", { class: "soft keys" }, keys));
  const started = start(
    {
      detailsOf: markedDetails,
      feedbackOf: ({ id }) => addressOf("feedback", { id }),
      onStudent: markStudent,
      mayLeave: storeAll,
      decisionOn: (cause, chosen) => decisionForm(cause, chosen, known.overview),
    },
    news.rules,
    news.rows,
    news.overview[1],
  );
  showTheRest(news);
  await started;
}

addEventListener("unhandledrejection", ({ reason }) => say("fail", `${whyOf(reason)}.`));
addEventListener("beforeunload", (event) => hasUnstoredMarks() && event.preventDefault());
begin();
