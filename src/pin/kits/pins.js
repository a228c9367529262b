// Gives a Node program the grader's dice and clock.
"use strict";

const { places, isOpen, word, setWord, note, watch, wrap } = require("./run_file.js");

const { SEED, START, PASSED, LISTED, TAKEN, COUNT, LIST, DREW, SHUFFLED, REAL_DATE, RAISED } = places;
// A turn that sleeps more often and longer than this is a loop that never ends.
const [MOST_SLEEPS, MOST_SLEPT] = [2000, 600_000];

/** @param {unknown} error */
function noteException(error) {
  if (process.listenerCount("uncaughtException")) return;
  const names = [];
  for (let kind = Object(error); (kind = Object.getPrototypeOf(kind)) && kind !== Object.prototype; ) {
    names.push(kind.constructor?.name);
  }
  note(RAISED, names.join("\n"));
  if (error instanceof Error && error.stack?.includes(__dirname)) {
    const lines = error.stack.split("\n").filter((line) => !line.includes(__dirname));
    Reflect.set(error, "stack", lines.join("\n"));
  }
}

/**
 * Gives 32 random bits at each call.
 * @param {bigint} seed
 */
function generator(seed) {
  let [a, b, c, count] = [Number(seed & 0xffffffffn), Number(seed >> 32n), 0x9e3779b9, 0];
  const next = () => {
    const sum = (a + b + count++) | 0;
    [a, b, c] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + sum) | 0];
    return sum >>> 0;
  };
  for (let round = 0; round < 16; round++) next();
  return next;
}

function pinDice() {
  const bits = generator(word(SEED));
  let [listed, draws] = [Number(word(LISTED)), 0];
  const drew = () => draws++ || note(DREW);
  for (const name of ["sort", "toSorted"]) {
    wrap(Array.prototype, name, (real, self, given) => {
      const [before, sorted] = [draws, Reflect.apply(real, self, given)];
      if (draws > before) note(SHUFFLED);
      return sorted;
    });
  }
  const random = () => {
    drew();
    if (listed) {
      const taken = word(TAKEN);
      if (taken < word(COUNT)) {
        setWord(TAKEN, taken + 1n);
        return Number(word(LIST + 2 * Number(taken))) / 2 ** 53;
      }
      listed &= 2;
    }
    return ((bits() >>> 5) * 2 ** 26 + (bits() >>> 6)) / 2 ** 53;
  };
  Math.random = random;

  /** @param {any} target */
  const fill = (target) => {
    drew();
    const view = new Uint8Array(target.buffer ?? target, target.byteOffset, target.byteLength);
    view.forEach((_, index) => (view[index] = bits()));
    return target;
  };
  /** @param {string} digit */
  const hex = (digit) => (digit === "x" ? bits() % 16 : 8 + (bits() % 4)).toString(16);
  const uuid = () => "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, hex);
  /** @param {number[]} ends */
  const between = (...ends) => {
    const [least, beyond] = ends.length > 1 ? ends : [0, ends[0]];
    return least + Math.floor(random() * (beyond - least));
  };
  const crypto = require("crypto");
  replaceResult(crypto, "randomInt", (_, ends) => between(...ends));
  replaceResult(crypto, "randomBytes", fill);
  replaceResult(crypto, "randomFillSync", (real, given) => (given.length > 1 ? real : fill(real)));
  replaceResult(crypto, "randomUUID", uuid);
  replaceResult(crypto.webcrypto ?? {}, "getRandomValues", fill);
  replaceResult(crypto.webcrypto ?? {}, "randomUUID", uuid);
}

/**
 * The real function still runs, so that it refuses what it always would.
 * @param {any} owner
 * @param {string} name
 * @param {(real: any, given: any[]) => unknown} ours
 */
function replaceResult(owner, name, ours) {
  const real = owner[name];
  if (!real) return;
  /** @param {any[]} given */
  const value = (...given) => {
    const callback = typeof given[given.length - 1] === "function" ? given.pop() : undefined;
    const result = ours(real.apply(owner, given), given);
    return callback ? process.nextTick(callback, null, result) : result;
  };
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

class Clock {
  constructor() {
    this.start = word(START);
    this.uneven = generator(this.start);
    this.passed = 0n;
    // The nanoseconds of looking at the clock and of sleeping.
    this.spent = 0;
    this.reads = this.sleeps = this.slept = 0;
  }

  /** Nanoseconds since the start. */
  look() {
    const passed = word(PASSED);
    if (passed !== this.passed) [this.passed, this.reads, this.sleeps, this.slept] = [passed, 0, 0, 0];
    // Each look takes longer than the last, so that a loop that waits for the clock ends soon.
    this.reads = Math.min(this.reads + 1, 1000);
    this.spent += 1000 * this.reads + (this.uneven() % 1000);
    return passed + BigInt(this.spent);
  }

  /**
   * Returns false in a loop that never ends.
   * @param {number} milliseconds
   */
  sleep(milliseconds) {
    this.look();
    this.spent += Math.round(milliseconds * 1e6);
    this.slept += milliseconds;
    return ++this.sleeps <= MOST_SLEEPS || this.slept <= MOST_SLEPT;
  }
}

/** @param {Clock} clock */
function pinClock(clock) {
  const now = () => Number((clock.start + clock.look()) / 1_000_000n);
  const calendar = /^get(UTC)?(FullYear|Year|Month|Date|Day|Hours|Minutes)$|^to\w*String$/;
  watch(REAL_DATE, Date.prototype, ...Object.getOwnPropertyNames(Date.prototype).filter((name) => calendar.test(name)));
  Date.now = now;
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (real, given, kind) => Reflect.construct(real, given.length ? given : [now()], kind),
    apply: (real) => new real(now()).toString(),
  });
  const uptime = () => clock.look() + (clock.start % 100_000_000n);
  require("perf_hooks").performance.now = () => Number(uptime()) / 1e6;
  process.uptime = () => Number(uptime()) / 1e9;
  /** @type {(before?: [number, number]) => [number, number]} */
  const hrtime = (before = [0, 0]) => {
    const since = Number(uptime()) - before[0] * 1e9 - before[1];
    return [Math.floor(since / 1e9), since % 1e9];
  };
  process.hrtime = Object.assign(hrtime, { bigint: uptime });
  /** @type {any} */
  const wait = Atomics.wait;
  /** @type {(array: any, index: number, value: any, limit?: number) => any} */
  Atomics.wait = (array, index, value, limit = Infinity) =>
    wait(array, index, value, limit >= 0 && limit < Infinity && clock.sleep(limit) ? 0 : undefined);
}

if (isOpen) {
  pinDice();
  const loop = require("./loop.js");
  process.on("uncaughtExceptionMonitor", noteException);
  // The program's children must not mark output that it may read.
  const wanted = process.env.HOMEPLATE_MARKS;
  delete process.env.HOMEPLATE_MARKS;
  if (wanted) require("./marks.js")(wanted, loop, word(START) !== 0n);
  if (word(START)) {
    const clock = new Clock();
    pinClock(clock);
    require("./timers.js")((/** @type {number} */ length) => clock.sleep(length), loop);
  }
}
