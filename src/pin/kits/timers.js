// Runs a Node program's timers in their order, and takes no real time for them.
"use strict";

const { places, word, note, wrap, watch } = require("./run_file.js");

const { PASSED, REAL_CLOCK } = places;
// In milliseconds: how long a user who is asked waits for more output, and the shortest timer that
// is surely a limit on the answer. Only the real clock tells what a timer in between is.
const [PATIENCE, TIME_LIMIT] = [3000, 6000];
// Work that keeps the loop busy for longer may be waiting for a timer itself.
const MOST_LOOKS_AT_WORK = 250;
const NEVER = 2 ** 31 - 1;

/**
 * Gives a test for whether the program would take a line now.
 * @param {typeof import("./loop.js")} loop
 */
function watchQuestions(loop) {
  let askedAt = -1n;
  /** @type {Set<import("events")>} */
  const readers = new Set();
  const readline = require("readline");
  for (const kind of [readline.Interface.prototype, readline.promises?.Interface.prototype]) {
    wrap(kind, "question", (real, reader, given) => ((askedAt = word(PASSED)), Reflect.apply(real, reader, given)));
    wrap(kind, "on", (real, reader, given) => (readers.add(reader), Reflect.apply(real, reader, given)));
  }
  const listens = () =>
    readers.size
      ? [...readers].some((reader) => reader.listenerCount("line"))
      : loop.input?.listenerCount("data") || loop.input?.listenerCount("readable");
  return () => askedAt === word(PASSED) || (listens() && !loop.input?.isPaused());
}

/**
 * @param {(milliseconds: number) => boolean} sleep Moves the clock. False in a loop that never ends.
 * @param {typeof import("./loop.js")} loop
 */
module.exports = function pinTimers(sleep, loop) {
  const [realTimeout, realClear, realPromise] = [setTimeout, clearTimeout, require("timers/promises").setTimeout];
  const awaitsALine = watchQuestions(loop);
  /** @type {{due: number, run: () => void, timer: any}[]} */
  let pending = [];
  let [time, looksAtWork, lastActive, activity] = [0, 0, 0, ""];

  loop.watchers.unshift((isIdle) => {
    pending = pending.filter(({ timer }) => !timer._destroyed);
    const next = pending[0];
    if (!next) return;
    looksAtWork = isIdle ? 0 : looksAtWork + 1;
    if (looksAtWork > MOST_LOOKS_AT_WORK) note(REAL_CLOCK);
    else if (!isIdle) return "soon";
    if (awaitsALine()) {
      const latest = `${word(PASSED)} ${process.stdout.bytesWritten}`;
      if (latest !== activity) [activity, lastActive] = [latest, time];
      if (next.due - lastActive >= PATIENCE) return void (next.due - time < TIME_LIMIT && note(REAL_CLOCK));
    } else if (!pending.some(({ timer }) => timer.hasRef())) {
      return;
    }
    if (!sleep(next.due - time)) return;
    time = next.due;
    realClear(next.timer);
    loop.look("now");
    next.run();
    return "now";
  });

  /** @type {(callback: (...given: unknown[]) => void, delay?: number, ...given: unknown[]) => NodeJS.Timeout} */
  const pause = (callback, delay, ...given) => {
    // The real timer only keeps Node alive, and refuses what it always would.
    const timer = realTimeout(callback, NEVER, ...given);
    const length = Number(delay) >= 1 && Number(delay) <= NEVER ? Math.trunc(Number(delay)) : 1;
    watch(REAL_CLOCK, timer, "refresh");
    pending.push({ due: time + length, run: () => Reflect.apply(callback, timer, given), timer });
    pending.sort((one, other) => one.due - other.due);
    loop.look("now");
    return timer;
  };
  /** @type {typeof realPromise} */
  const promised = (delay, value, options) =>
    options
      ? (note(REAL_CLOCK), realPromise(delay, value, options))
      : new Promise((resolve) => pause(() => resolve(/** @type {any} */ (value)), delay));
  Object.assign(pause, { [Symbol.for("nodejs.util.promisify.custom")]: promised });
  Object.assign(require("timers/promises"), { setTimeout: promised });
  for (const owner of [globalThis, require("timers")]) {
    Object.assign(owner, { setTimeout: pause });
    watch(REAL_CLOCK, owner, "setInterval");
  }
  watch(REAL_CLOCK, globalThis.AbortSignal, "timeout");
  process.on("worker", () => note(REAL_CLOCK));
};
