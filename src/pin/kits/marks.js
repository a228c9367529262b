// Marks a Node program's output with its waits and its lines. process/kit_marks.rs has the form.
"use strict";

const fs = require("fs");
const { fileURLToPath } = require("url");

const MOST_FRAMES = 48;
const realWrite = fs.writeSync;

/** @param {string} text */
function mark(text) {
  const bytes = Buffer.from(`\x1b_hp${text}\x1b\\`);
  for (let sent = 0; sent < bytes.length; ) {
    try {
      sent += realWrite(1, bytes, sent);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") return;
    }
  }
}

/** @param {[number | string, string, string][]} frames Each line, file and function. */
function listed(frames) {
  const own = frames.filter(([, file]) => file && !file.startsWith("node:") && !file.includes(__dirname));
  const path = (/** @type {string} */ file) => (file.startsWith("file:") ? fileURLToPath(file) : file);
  const fields = own.slice(0, MOST_FRAMES).map(([line, file, name]) => [line, path(file), name].join("\x1f"));
  return fields.join("\x1e");
}

/** @param {unknown} stack As an error has it. */
function framesIn(stack) {
  const found = String(stack).matchAll(/^ +at (?:async )?(?:(.*?) \()?(.*?):(\d+):\d+\)?$/gm);
  return listed(Array.from(found, ([, name = "", file, line]) => [line, file, name]));
}

function here() {
  const usual = Error.stackTraceLimit;
  Error.stackTraceLimit = 2 * MOST_FRAMES;
  const { stack } = new Error();
  Error.stackTraceLimit = usual;
  return framesIn(stack);
}

/** A second thread stops the program again and again, as a debugger would. */
function sample() {
  const session = new (require("inspector").Session)();
  const files = new Map();
  session.connectToMainThread();
  session.on("Debugger.scriptParsed", ({ params }) => files.set(params.scriptId, params.url));
  session.on("Debugger.paused", ({ params: { callFrames } }) => {
    const frames = callFrames.map(({ location, functionName }) => [
      location.lineNumber + 1,
      files.get(location.scriptId),
      functionName,
    ]);
    mark(`S${listed(/** @type {any} */ (frames))}`);
    session.post("Debugger.resume");
  });
  session.post("Debugger.enable");
  setInterval(() => session.post("Debugger.pause"), 10);
}

/**
 * @param {string} wanted
 * @param {typeof import("./loop.js")} loop
 * @param {boolean} hasOurTimers Those that are due have run when the loop is looked at.
 */
module.exports = function install(wanted, loop, hasOurTimers) {
  const { wrap } = require("./run_file.js");
  const tellsLines = wanted !== "waits";
  let [taken, asker, announced] = [0, "", ""];
  /** @param {string} kind */
  const announce = (kind) => mark(`${tellsLines ? `R${asker}\x1b\\\x1b_hp` : ""}${kind}${taken}`);

  loop.onInput = (bytes) => (taken += bytes);
  loop.watchers.push((isIdle, hasATimer) => {
    const input = loop.input;
    const reads = input?._handle?.reading && input.readableFlowing !== null && !input.isPaused();
    if (!isIdle || !(reads || input?.listenerCount("readable")) || process.stdout.writableLength) return "soon";
    const kind = hasATimer && !hasOurTimers ? "L" : "W";
    if (announced !== kind + taken) announce(kind);
    announced = kind + taken;
    return kind === "L" ? "soon" : undefined;
  });
  loop.look("now");

  const isTyped = (/** @type {any} */ file) => file === 0 || (typeof file === "number" && require("tty").isatty(file));
  wrap(fs, "readSync", (real, self, given) => {
    if (!isTyped(given[0])) return Reflect.apply(real, self, given);
    asker = tellsLines ? here() : "";
    announce("W");
    const count = Reflect.apply(real, self, given);
    taken += count || 1;
    return count;
  });
  // With an encoding, Node reads the whole file without a call of readSync.
  wrap(fs, "readFileSync", (real, self, given) => {
    const [file, options] = given;
    if (file !== 0 && file !== "/dev/stdin") return Reflect.apply(real, self, given);
    const [bytes, encoding] = [real(0), options?.encoding ?? (typeof options === "string" && options)];
    return encoding ? bytes.toString(encoding) : bytes;
  });
  mark("H");
  if (!tellsLines) return;

  /** @type {(isShown: (self: any, given: any[]) => boolean) => Parameters<typeof wrap>[2]} */
  const marked = (isShown) => (real, self, given) => {
    if (!isShown(self, given)) return Reflect.apply(real, self, given);
    mark(`P${here()}`);
    const result = Reflect.apply(real, self, given);
    mark("P");
    return result;
  };
  const isShown = (/** @type {unknown} */ file) => file === 1 || file === 2;
  wrap(require("net").Socket.prototype, "write", marked((stream) => isShown(stream.fd)));
  wrap(fs, "writeSync", marked((_, [file]) => isShown(file)));
  /** @type {Parameters<typeof wrap>[2]} */
  const asks = (real, self, given) => ((asker = here() || asker), Reflect.apply(real, self, given));
  /** @type {Parameters<typeof wrap>[2]} */
  const listens = (real, self, given) =>
    ["line", "data", "readable"].includes(given[0]) ? asks(real, self, given) : Reflect.apply(real, self, given);
  const readline = require("readline");
  for (const kind of [readline.Interface.prototype, readline.promises?.Interface.prototype]) {
    wrap(kind, "question", asks);
    wrap(kind, "prompt", asks);
    wrap(kind, "on", listens);
  }
  wrap(require("net").Socket.prototype, "on", listens);
  process.on("uncaughtExceptionMonitor", (error) => {
    const hasOverflowed = error instanceof RangeError && error.message.includes("call stack");
    mark((hasOverflowed ? "O" : "X") + framesIn(error?.stack));
  });
  if (wanted === "samples") new (require("worker_threads").Worker)(__filename, { env: {}, execArgv: [] }).unref();
};

if (require.main === module) sample();
