// Runs a suite with node:test, as its program and as its reporter. notes.rs describes what it notes.
"use strict";
const assert = require("node:assert");
const { spawnSync } = require("node:child_process");
const { openSync, readFileSync, unlinkSync, writeSync } = require("node:fs");
const { resolve } = require("node:path");
const { Readable } = require("node:stream");
const { after, beforeEach } = require("node:test");
const { pathToFileURL } = require("node:url");

const path = process.env.HOMEPLATE_SUITE ?? "";
const plan = readFileSync(path, "utf8").split("\n").map((line) => line.split("\t"));
const notes = openSync(path, "a");
const [leave, soon] = [process.exit.bind(process), setImmediate];
/** @type {Map<string, string>} The name that each case has used and the student's code lacks. */
const missed = new Map();
let running = "";

/** @param {string} word */
const planned = (word) =>
  plan.filter(([its]) => its === word).map(([, value]) => value.replace(/\\(.)/g, (_, letter) => (letter === "n" ? "\n" : letter === "t" ? "\t" : letter)));

/** @param {...string} fields */
function note(...fields) {
  const plain = fields.map((field) => field.replaceAll("\\", "\\\\").replaceAll("\t", "\\t").replaceAll("\n", "\\n"));
  writeSync(notes, `${[...planned("token"), ...plain].join("\t")}\n`);
}

/**
 * @param {string} name
 * @param {any} error
 */
function noteAFailure(name, error) {
  const calls = [...`${error?.stack}`.matchAll(/([^\s(]+\.[cm]?js:\d+)/g)].map(([call]) => decodeURIComponent(call.replaceAll(/%(?![0-9A-F]{2})/g, "")));
  const message = error instanceof assert.AssertionError ? error.message : `${error}`;
  note("fails", name, message.slice(0, 2000), ...calls.reverse());
}

/** That of a module has no place in it, and only a check of the file tells one. */
function placeOfASyntaxError() {
  const said = planned("source").map((file) => `${spawnSync(process.execPath, ["--check", file], { env: {} }).stderr}`);
  return said.find((text) => text.includes("SyntaxError"))?.split("\n")[0] ?? "";
}

/** Lets the reporter catch up, so that a case which hangs holds no earlier result back. */
async function settle() {
  for (let turn = 0; turn < 3; turn += 1) await new Promise((resolve) => soon(resolve));
}

/** @param {any} loaded The student's module, whose names the suite takes one by one. */
function homeplateNames(loaded) {
  /** @param {string} name */
  const standIn = (name) =>
    function () {
      if (!running) throw new ReferenceError(`${name} is not exported`);
      missed.set(running, name);
    };
  return new Proxy({}, { get: (_, name) => loaded?.[name] ?? loaded?.default?.[name] ?? standIn(String(name)) });
}

/** @param {AsyncIterable<{type: string, data: any}>} events */
module.exports = async function* report(events) {
  /** @type {{name: string, hasMembers: boolean}[]} */
  const open = [];
  for await (const { type, data } of events) {
    if (type === "test:start") {
      open.splice(data.nesting, Infinity, { name: data.name, hasMembers: false });
      open.slice(0, -1).forEach((outer) => (outer.hasMembers = true));
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    const name = open.slice(0, data.nesting + 1).map((it) => it.name).join(" > ");
    const [error, lacking] = [data.details?.error, missed.get(name)];
    const isAGroup = open[data.nesting]?.hasMembers || data.details?.type === "suite";
    if (isAGroup && (!error || error.failureType === "subtestsFailed")) continue;
    if (lacking) note("misses", name, lacking);
    else if (data.skip !== undefined || data.todo !== undefined) note("skips", name);
    else if (error) noteAFailure(name, error.cause ?? error);
    else note("passes", name);
  }
  yield "";
};

if (process.platform !== "win32") unlinkSync(path);
delete process.env.HOMEPLATE_SUITE;
note("begins");
Object.assign(globalThis, { homeplateNames });
[assert, assert.strict].forEach(Object.freeze);
Object.defineProperty(process, "stdin", { value: Readable.from([]) });
process.stdout.write = process.stderr.write = () => true;
let isLoaded = false;
beforeEach(async (/** @type {any} */ test) => {
  await settle();
  running = test.fullName ?? test.name;
  if (planned("done").includes(running)) throw new Error("it has had its turn");
  note("starts", running);
});
const loading = import(pathToFileURL(resolve(planned("suite")[0])).href).then(
  () => (isLoaded = true),
  (error) => {
    if (error instanceof SyntaxError) error.stack = `${placeOfASyntaxError()}\n${error.stack}`;
    noteAFailure("", error);
    leave(0);
  },
);
const end = async () => {
  await loading;
  await settle();
  if (isLoaded) note("ends");
  leave(0);
};
// A timer of the student's would keep the process alive, and a suite without a test calls no hook.
process.once("beforeExit", () => soon(end));
loading.then(() => after(() => void soon(end)));
