// The points and the comment of one mark. They are stored on Enter, and whenever the focus leaves them.
import { button, element, prose } from "../../report/pages/dom.js";
import { Refused, say, store, whyOf } from "./server.js";

/**
 * @typedef {{rule: string | null, line: [string, number] | null}} Slot
 * @typedef {{points: string, comment: string}} Written
 */

/**
 * A field of type `number` would follow the mouse wheel, and drop the comma of 2,5.
 * @param {string} what
 * @param {string} placeholder
 */
export const pointsInput = (what, placeholder) =>
  element("input", { type: "text", inputmode: "decimal", autocomplete: "off", placeholder, "aria-label": `Points for ${what}` });

/** @param {string} what */
export const commentInput = (what) => element("textarea", { rows: "1", placeholder: "Comment for the student", "aria-label": `Comment on ${what}` });

/** @param {Slot} slot */
export const slotName = ({ rule, line }) => rule ?? (line ? `${line[0]} line ${line[1]}` : "the total");

export class Field {
  /** @type {Written} As the server holds it. */
  stored = { points: "", comment: "" };
  /** The revision from which that is known. */
  seen = -1;
  /** Another tab got there first, so only Enter may store this. */
  isOutdated = false;
  /** One request at a time, each on what the last one stored. */
  latest = Promise.resolve(true);

  /**
   * @param {string} id The student's.
   * @param {Slot} slot
   * @param {string} range What the points may be.
   */
  constructor(id, slot, range) {
    this.id = id;
    this.slot = slot;
    this.points = pointsInput(slotName(slot), range);
    this.comment = commentInput(slotName(slot));
    this.problem = element("p", { class: "problem", role: "alert" });
    this.element = element("div", { class: slot.line ? "mark on-a-line" : "mark" }, slot.line ? "" : this.points, this.comment, this.problem);
    this.element.addEventListener("change", () => this.save(false));
  }

  get isChanged() {
    return this.points.value !== this.stored.points || this.comment.value !== this.stored.comment;
  }

  focus() {
    const first = this.slot.line ? this.comment : this.points;
    first.focus();
    if (first === this.points) first.select();
  }

  /**
   * What is being typed stays.
   * @param {Written} written
   * @param {number} revision
   */
  show({ points, comment }, revision) {
    if (this.isChanged || revision < this.seen) return;
    this.stored = { points, comment };
    this.seen = revision;
    this.discard();
  }

  discard() {
    // Setting a value moves the caret, even where it is the same.
    if (this.points.value !== this.stored.points) this.points.value = this.stored.points;
    if (this.comment.value !== this.stored.comment) this.comment.value = this.stored.comment;
    this.isOutdated = false;
    this.complain("");
  }

  /** @param {string} why */
  complain(why) {
    const drop = () => {
      this.discard();
      this.element.dispatchEvent(new Event("discard", { bubbles: true }));
      this.focus();
    };
    // It would else be drawn anew under a click on its own button.
    if (why !== this.problem.dataset.why) this.problem.replaceChildren(...(why ? [...prose(why), " ", button("link", "Drop what I typed", drop)] : []));
    this.problem.dataset.why = why;
    this.points.setAttribute("aria-invalid", `${Boolean(why)}`);
  }

  /**
   * Whether the server now holds what is written.
   * @param {boolean} isMeant By Enter, which also confirms a mark that is unchanged.
   */
  save(isMeant) {
    this.latest = this.latest.then(() => this.send(isMeant));
    return this.latest;
  }

  /** @param {boolean} isMeant */
  async send(isMeant) {
    const written = { points: this.points.value, comment: this.comment.value };
    if (!this.isChanged) this.discard();
    if (!this.isChanged && !(isMeant && (written.points || written.comment))) return true;
    if (this.isOutdated && !isMeant) return false;
    const [points, comment] = /** @type {const} */ (["points", "comment"]).map((part) => (written[part] === this.stored[part] ? null : written[part]));
    const what = `${this.id}, ${slotName(this.slot)}`;
    try {
      const seen = this.isOutdated ? Number.MAX_SAFE_INTEGER : this.seen;
      const told = written.points.trim() ? `${what}, ${written.points}` : written.comment.trim() ? `a comment for ${what}` : `no mark for ${what}`;
      this.seen = await store(seen, [{ id: this.id, ...this.slot, points, comment }], told);
      this.stored = written;
      this.isOutdated = false;
      this.complain("");
      return true;
    } catch (error) {
      this.isOutdated ||= error instanceof Refused && error.status === 409;
      this.complain(`Not stored: ${whyOf(error)}.${this.isOutdated ? " Enter stores yours instead." : ""}`);
      say("fail", `Not stored: ${what}.`);
      return false;
    }
  }
}
