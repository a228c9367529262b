// Gives a Node program the grader's dice and clock. run_file.rs describes the file that it reads.
"use strict";

const fs = require("fs");

const [SEED, START, PASSED, LISTED, TAKEN, COUNT, LIST] = [0, 1, 2, 3, 64, 65, 66];
// The places of our notes, in bytes.
const [DREW, SHUFFLED, REAL_CLOCK, REAL_DATE, RAISED] = [32, 33, 34, 35, 40];
// A turn that sleeps more often and longer than this is a loop that never ends.
const [MOST_SLEEPS, MOST_SLEPT] = [2000, 600_000];
// A longer timer is a time limit, and no pause.
const LONGEST_PAUSE = 6000;

const file = process.env.HOMEPLATE_PINS ? fs.openSync(process.env.HOMEPLATE_PINS, "r+") : -1;
const bytes = Buffer.alloc(8);

/** @param {number} place */
function word(place) {
  fs.readSync(file, bytes, 0, 8, 8 * place);
  return bytes.readBigInt64BE();
}

const noted = new Set();

/** @param {number} place */
function note(place, text = "1") {
  if (!noted.has(place)) fs.writeSync(file, text.slice(0, 150), place);
  noted.add(place);
}

/**
 * Puts ours around a function, which keeps its name and its properties.
 * @param {any} owner
 * @param {string} name
 * @param {(real: Function, self: any, given: any[]) => unknown} apply
 */
function wrap(owner, name, apply) {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply });
}

/**
 * Notes that any of these functions is called.
 * @param {number} place
 * @param {any} owner
 * @param {string[]} names
 */
function watch(place, owner, ...names) {
  for (const name of names) wrap(owner, name, (real, self, given) => (note(place), Reflect.apply(real, self, given)));
}

/** @param {unknown} error */
function noteException(error) {
  if (process.listenerCount("uncaughtException")) return;
  const names = [];
  for (let kind = Object(error); (kind = Object.getPrototypeOf(kind)) && kind !== Object.prototype; ) {
    names.push(kind.constructor?.name);
  }
  note(RAISED, names.join("\n"));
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
        bytes.writeBigInt64BE(taken + 1n);
        fs.writeSync(file, bytes, 0, 8, 8 * TAKEN);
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

/** @param {Clock} clock */
function pinTimers(clock) {
  const [realTimeout, realClear] = [setTimeout, clearTimeout];
  /** @type {{due: number, run: () => void, timer: NodeJS.Timeout}[]} */
  const pauses = [];
  // A timer that runs while a question is open is a time limit, and must leave time to answer.
  let askedAt = -1n;
  /** @type {Set<import("events")>} */
  const readers = new Set();
  const readline = require("readline");
  /** @type {any[]} */
  const interfaces = [readline.Interface.prototype, readline.promises?.Interface.prototype];
  for (const kind of interfaces.filter(Boolean)) {
    const real = kind.question;
    /** @param {unknown[]} given */
    function question(...given) {
      askedAt = word(PASSED);
      // @ts-expect-error: it is called on an interface.
      return real.apply(this, given);
    }
    kind.question = Object.assign(question, real);
    wrap(kind, "on", (on, reader, given) => (readers.add(reader), Reflect.apply(on, reader, given)));
  }
  // Asking for process.stdin would change how the terminal is read.
  /** @type {import("events") | undefined} */
  let stdin;
  wrap(require("stream").Readable.prototype, "on", (on, stream, given) => {
    if (stream.fd === 0) stdin = stream;
    return Reflect.apply(on, stream, given);
  });
  // A timer may also be a time limit while a line is listened for, or a child runs.
  const awaitsMore = () => {
    const hears = readers.size
      ? [...readers].some((reader) => reader.listenerCount("line"))
      : stdin?.listenerCount("data") || stdin?.listenerCount("readable");
    return hears || process.getActiveResourcesInfo?.().includes("ProcessWrap");
  };
  const ours = new WeakSet();
  let time = 0;
  const wake = () => {
    const next = pauses.shift();
    if (!next) return;
    if (askedAt === word(PASSED) || !next.timer.hasRef() || awaitsMore()) return note(REAL_CLOCK);
    realClear(next.timer);
    const goesOn = clock.sleep(Math.max(next.due - time, 0));
    time = Math.max(next.due, time);
    if (goesOn) next.run();
    else realTimeout(next.run, 2 ** 30);
  };
  /** @type {(callback: (...given: unknown[]) => void, delay?: number, ...given: unknown[]) => NodeJS.Timeout} */
  const pause = (callback, delay, ...given) => {
    const length = Math.max(Number(delay) || 1, 1);
    if (length >= LONGEST_PAUSE || typeof callback !== "function" || noted.has(REAL_CLOCK)) {
      return realTimeout(callback, delay, ...given);
    }
    const run = () => {
      if (pauses.includes(entry)) pauses.splice(pauses.indexOf(entry), 1);
      callback(...given);
    };
    // A real timer that is due at once could overtake an earlier pause.
    const entry = { due: time + length, run, timer: realTimeout(run, Math.max(length, 1000)) };
    ours.add(entry.timer);
    pauses.push(entry);
    pauses.sort((one, other) => one.due - other.due);
    setImmediate(wake);
    return entry.timer;
  };
  /** @type {(delay?: number, value?: unknown) => Promise<unknown>} */
  const promised = (delay, value) => new Promise((resolve) => pause(resolve, delay, value));
  Object.assign(pause, { [Symbol.for("nodejs.util.promisify.custom")]: promised });
  Object.assign(globalThis, { setTimeout: pause });
  Object.assign(require("timers"), { setTimeout: pause });
  Object.assign(require("timers/promises"), { setTimeout: promised });
  for (const owner of [globalThis, require("timers")]) {
    watch(REAL_CLOCK, owner, "setInterval");
    wrap(owner, "clearTimeout", (real, _, [timer]) => (ours.has(timer) && note(REAL_CLOCK), real(timer)));
  }
  watch(REAL_CLOCK, Promise, "race", "any");
  watch(REAL_CLOCK, globalThis.AbortSignal, "timeout");
  watch(REAL_CLOCK, globalThis.AbortController?.prototype, "abort");
  process.on("worker", () => note(REAL_CLOCK));
}

if (file >= 0) {
  pinDice();
  process.on("uncaughtExceptionMonitor", noteException);
  if (word(START)) {
    const clock = new Clock();
    pinClock(clock);
    pinTimers(clock);
  }
}
