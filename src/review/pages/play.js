// A small terminal in which the instructor plays a student's program.
import { button, element } from "../../report/pages/dom.js";
import { addressOf, ask, whyOf } from "./server.js";

/** @type {number | null} */
let playing = null;

export function stopPlaying() {
  if (playing !== null) ask(addressOf("stop"), { play: playing }).catch(() => {});
  playing = null;
}

/**
 * @param {string} id The student's.
 * @param {string | null} entry The file that was graded.
 * @param {string[]} files
 */
export function playPanel(id, entry, files) {
  const names = [...new Set([entry ?? "", ...files])];
  const file = element("select", { "aria-label": "File to start" }, ...names.map((name) => element("option", { value: name }, name || "Any program")));
  const given = element("input", { placeholder: "Arguments", "aria-label": "Arguments", autocomplete: "off" });
  const screen = element("pre", { role: "log", tabindex: "0" });
  const line = element("input", { placeholder: "Type a line, and press Enter", "aria-label": "A line for the program", autocomplete: "off" });
  const typing = element("div", { class: "toolbar" }, line, button("button", "End the input", () => type(null)));
  const terminal = element("div", { hidden: "" }, screen, typing);
  /** Lines that are typed ahead wait their turn. */
  let turn = Promise.resolve();
  let starts = 0;

  /** @param {...(Node | string)} parts */
  function print(...parts) {
    screen.append(...parts);
    screen.scrollTop = screen.scrollHeight;
  }

  /**
   * @param {string} path
   * @param {object} body
   */
  async function hear(path, body) {
    const mine = starts;
    const reply = await ask(addressOf(path), body).catch((error) => ({ play: null, printed: "", ending: whyOf(error) }));
    if (mine !== starts || !screen.isConnected) return void ask(addressOf("stop"), { play: reply.play }).catch(() => {});
    if (path === "play") screen.replaceChildren(reply.caveat ? element("p", { class: "soft" }, reply.caveat) : "");
    print(reply.printed, reply.ending ? element("p", { class: "soft" }, reply.ending) : "");
    playing = reply.ending ? null : reply.play;
    if (reply.ending && typing.contains(document.activeElement)) again.focus();
    typing.hidden = playing === null;
  }

  /** @param {string | null} text */
  function type(text) {
    turn = turn.then(() => {
      if (playing === null) return;
      print(element("kbd", {}, `«${text ?? "end of input"}»`), "\n");
      return hear("say", { play: playing, line: text });
    });
  }

  const again = button("button", "Play", () => {
    stopPlaying();
    starts += 1;
    terminal.hidden = typing.hidden = false;
    screen.replaceChildren(element("p", { class: "soft" }, "Starting…"));
    line.focus();
    turn = hear("play", { id, entry: file.value || null, arguments: given.value });
  });
  line.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    type(line.value);
    line.value = "";
  });
  given.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && again.click());
  return element("div", { id: "play" }, element("div", { class: "toolbar" }, again, names.length > 1 ? file : "", given), terminal);
}
