// Watches Node's event loop for the moments at which it only waits for timers and for input.
"use strict";

const { wrap } = require("./run_file.js");

const [realImmediate, realTimeout] = [setImmediate, setTimeout];
const STANDING = ["TTYWrap", "PipeWrap", "Timeout"];

/**
 * Each is asked in turn, until one says when it wants to look again.
 * @type {((isIdle: boolean, hasATimer: boolean) => "now" | "soon" | undefined)[]}
 */
const watchers = [];
/** @type {"now" | "soon" | undefined} */
let planned;

/** @param {"now" | "soon"} when */
function look(when) {
  if (planned === "now" || planned === when) return;
  planned = when;
  if (when === "now") realImmediate(ask);
  else realTimeout(ask, 1).unref();
}

function ask() {
  planned = undefined;
  const resources = process.getActiveResourcesInfo?.() ?? [];
  const isIdle = resources.every((kind) => STANDING.includes(kind));
  for (const watcher of watchers) {
    const when = watcher(isIdle, resources.includes("Timeout"));
    if (when) return look(when);
  }
}

/**
 * `input` is the program's standard input once it has asked for that, which changes how it is read.
 * @type {{watchers: typeof watchers, look: typeof look, input?: any, onInput: (bytes: number) => void}}
 */
const loop = { watchers, look, onInput() {} };

const usual = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(process, "stdin"));
Object.defineProperty(process, "stdin", { ...usual, get: () => (loop.input ??= adopt(usual.get?.call(process))) });

/** @param {any} input */
function adopt(input) {
  wrap(input, "push", (real, self, given) => {
    loop.onInput(given[0]?.length ?? 1);
    if (watchers.length) look("now");
    return Reflect.apply(real, self, given);
  });
  // A pipe that is paused keeps Node alive, and a terminal does not.
  if (!input.isTTY && input.unref) input.on("pause", input.unref).on("resume", input.ref);
  return input;
}

module.exports = loop;
