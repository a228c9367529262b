// Building blocks. What a student or an instructor wrote is only ever set as text, never as markup.

/** @param {string} selector */
export const one = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
export function element(name, attributes, ...children) {
  const made = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

/**
 * @param {string} look
 * @param {string} text
 * @param {() => unknown} act
 */
export function button(look, text, act) {
  const made = element("button", { class: look, type: "button" }, text);
  made.addEventListener("click", act);
  return made;
}

/** @param {string} text Code stands between backticks. */
export function prose(text) {
  const pieces = text.split("`");
  return pieces.length % 2 ? pieces.map((piece, index) => (index % 2 ? element("code", {}, piece) : piece)) : [text];
}

/**
 * @param {string} look
 * @param {string} text
 */
export const tag = (look, text) => element("span", { class: `tag ${look}` }, text);

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
