// One decision for all students who share a cause.
import { button, counted, element, prose } from "../../report/pages/dom.js";
import { page } from "../../report/pages/state.js";
import { commentInput, pointsInput } from "./fields.js";
import { store, whyOf } from "./server.js";
/** @import { Cause, Member } from "../../report/pages/state.js" */

/**
 * @param {Cause} cause
 * @param {() => Member[]} chosen
 * @param {number} seen The revision that the cause was found in.
 */
export function decisionForm(cause, chosen, seen) {
  const ids = new Set(cause.members.flatMap(({ rules }) => rules));
  const rules = page.rules.filter(({ id }) => ids.has(id));
  const inputs = new Map(rules.map(({ id, worth }) => [id, pointsInput(id, `0 to ${worth}`)]));
  const rows = rules.map(({ id, title }) => element("label", { class: "mark" }, inputs.get(id) ?? "", element("span", {}, ...prose(title))));
  /** @param {number} share */
  const fill = (share) => rules.forEach(({ id, worth }) => Object.assign(inputs.get(id) ?? {}, { value: `${share * worth}` }));
  const comment = commentInput("this cause");
  const problem = element("p", { class: "problem", role: "alert" });
  const form = element(
    "form",
    { class: "decision" },
    element("p", {}, "Points for everyone who is ticked. Fill in ", button("link", "full points", () => fill(1)), " or ", button("link", "none", () => fill(0)), "."),
    ...rows,
    comment,
    element("button", { class: "button" }, "Decide for all who are ticked"),
    problem,
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const members = chosen();
    const marks = members.flatMap(({ id, rules: theirs }) =>
      theirs.flatMap((rule, index) => {
        // The comment stands once, and what is left empty stays as it is.
        const said = { points: inputs.get(rule)?.value.trim() || null, comment: (index === 0 && comment.value.trim()) || null };
        return said.points || said.comment ? [{ id, rule, ...said }] : [];
      }),
    );
    try {
      if (!marks.length) throw new Error("tick a student, and give points or a comment");
      seen = await store(seen, marks, `one decision for ${counted(members.length, "student")}`);
      problem.replaceChildren();
    } catch (error) {
      problem.replaceChildren(...prose(`Nothing was stored: ${whyOf(error)}.`));
    }
  });
  return form;
}
