// What the parts of the class page share. All that chooses a view is in the address, so that Back
// and a reload keep it.
import { element } from "./dom.js";

/**
 * @typedef {{printed: string, typed: string | null, place: {file: string, line: number} | null}} Line
 * @typedef {{heading: string, lines: {line: number, text: string, is_named: boolean}[], notes: string[], after: number}} Quote
 * @typedef {{code: string[], transcript: Line[], comparison: string[], facts: [string, string][], quote: Quote | null, settle: string[]}} Block
 * @typedef {{remark: string | null, blocks: Block[], place: [string, number] | null}} Told
 * @typedef {{score: string, lines: string[], doubts: string[], sources: [string, string][],
 *   comments: [file: string, line: number, comment: string][],
 *   rules: Record<string, [points: number, most: number, required: boolean, told: Told | null]>}} Details
 * @typedef {{index: number, id: string, name: string | null, members: string[], tags: string[],
 *   grade: number | null, decided: number | null, own: number | null, most: number, feedback: string,
 *   cells: [look: string, lost: number][]}} Student
 * @typedef {{id: string, title: string, worth: number, hidden: boolean}} Rule
 * @typedef {{ids: string[], about: string, cause: string, next_step: string}} Attention
 * @typedef {{id: string, rules: string[], got: string | null}} Member
 * @typedef {{key: string, rule: string, title: string | null, reason: string, is_unclear: boolean,
 *   is_mixed: boolean, cost: number, example: string, members: Member[]}} Cause
 * @typedef {{passed: number, undecided: number, is_partial: boolean, median: number | null, most: number,
 *   bars: {label: string, range: string, count: number, length: number}[], causes: Cause[], attention: Attention[],
 *   lost: {total: number, causes: number, marks: number, late: number, extra: number}}} Overview
 *
 * @typedef {object} Host Where the data comes from, and what may be done beyond reading it.
 * @property {(student: Student) => Promise<Details>} detailsOf
 * @property {(student: Student) => string} feedbackOf The address of their page.
 * @property {(student: Student, details: Details, rule: string | null) => void} [onStudent]
 * @property {() => Promise<boolean>} [mayLeave] Asked before the student who is shown goes.
 * @property {(cause: Cause, chosen: () => Member[]) => Node} [decisionOn]
 */

export const page = {
  /** @type {Student[]} */
  students: [],
  /** @type {Map<string, Student>} */
  byId: new Map(),
  /** @type {Student[]} Those in the grid, in its order. */
  shown: [],
  /** @type {Rule[]} */
  rules: [],
  overview: /** @type {Overview} */ ({}),
  host: /** @type {Host} */ ({}),
};

export const view = () => new URLSearchParams(location.hash.slice(1));

/** @param {string} id */
export const studentButton = (id) => (page.byId.has(id) ? element("button", { class: "link", "data-student": id }, id) : id);
