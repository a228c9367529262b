// Runs a test's lines among a student's definitions. results.rs describes what it writes.
"use strict";

const fs = require("fs");
const path = require("path");

const DEEPEST = 40;
const temporary = String(process.env.TMPDIR);
const results = fs.openSync(path.join(temporary, "homeplate-results"), "a");
const [files, skipped, ...lines] = fs.readFileSync(path.join(temporary, "homeplate-case"), "utf8").split("\n");
const [write, exit] = [fs.writeSync, process.exit];
/** @type {Map<string, (name: string) => unknown>} */
const scopes = new Map();
/** @type {any[]} */
const failures = [];
let isLoading = true;

/** @param {unknown[]} fields */
function tell(...fields) {
  write(results, `${fields.join("\t")}\n`);
}

/** @type {(value: any, asksObjects?: boolean, depth?: number) => string} */
function written(value, asksObjects = true, depth = 0) {
  if (value === null || ["boolean", "number", "bigint"].includes(typeof value)) return String(value);
  if (typeof value === "string") return JSON.stringify(value);
  const other = (/** @type {unknown} */ text) => `<${JSON.stringify(String(text))}>`;
  if (typeof value !== "object" || depth > DEEPEST) return other(typeof value);
  const inner = (/** @type {unknown} */ item) => written(item, asksObjects, depth + 1);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return `[${Array.from(/** @type {any} */ (value), inner).join(", ")}]`;
  if (value instanceof Set) return value.size ? `{${Array.from(value, inner).join(", ")}}` : "set()";
  const hasAText = !(value instanceof Map) && value.toString && value.toString !== Object.prototype.toString;
  if (hasAText || value instanceof Promise) return other(asksObjects ? value : value.constructor?.name);
  const pairs = value instanceof Map ? [...value] : Object.entries(value);
  return `{${pairs.map(([key, item]) => `${inner(key)}: ${inner(item)}`).join(", ")}}`;
}

/** @param {any} error */
function raised(error) {
  // A function that is missing is not one that raises.
  const isTheTests = /^[^\n]*is not (defined|a function|a constructor)\n[^\n]*homeplate_code/.test(error?.stack);
  if (isTheTests) throw error;
  const kinds = [];
  for (let kind = Object(error); (kind = Object.getPrototypeOf(kind)); ) kinds.push(kind.constructor?.name);
  tell("raised", JSON.stringify(String(error?.message ?? error)), ...kinds);
}

/** @type {(place: string, statement: () => any) => unknown} */
function load(place, statement) {
  if (skipped.split("\t").includes(place)) return undefined;
  if (isLoading) tell("load", place);
  const fail = (/** @type {unknown} */ error) => void failures.push(error);
  try {
    return statement.constructor === Function ? statement() : statement().catch(fail);
  } catch (error) {
    return fail(error);
  }
}

/** While files load, nothing is printed or typed, and a read that would block ends the trial. */
function shutTheStreams() {
  /** @type {(owner: any, name: string, instead: (given: any[]) => unknown) => void} */
  const gate = (owner, name, instead) => {
    const real = owner[name];
    owner[name] = (/** @type {any[]} */ ...given) => (isLoading && instead(given)) || real.apply(owner, given);
  };
  for (const stream of [process.stdout, process.stderr]) gate(stream, "write", () => true);
  const isTyped = (/** @type {any} */ file) => file === 0 || file === "/dev/stdin" || require("tty").isatty(file);
  for (const name of ["readSync", "readFileSync"]) gate(fs, name, ([file]) => isTyped(file) && exit(0));
  const usual = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(process, "stdin"));
  /** @type {import("stream").PassThrough | undefined} */
  let standIn;
  const get = () => (standIn ??= Object.assign(new (require("stream").PassThrough)(), { fd: 0 }));
  Object.defineProperty(process, "stdin", { ...usual, get });
  return () => {
    isLoading = false;
    Object.defineProperty(process, "stdin", usual);
    if (standIn) process.stdin.pipe(standIn);
    tell("loaded");
  };
}

/** @param {string} file */
async function exportsOf(file) {
  const whole = path.join(temporary, "..", "work", file);
  const hasModuleSyntax = /^\s*(export|import)[\s{*]/m.test(fs.readFileSync(whole, "utf8"));
  try {
    if (!hasModuleSyntax) return require(whole);
  } catch (error) {
    if (!String(/** @type {any} */ (error)?.code).startsWith("ERR_REQUIRE_")) throw error;
  }
  return import(require("url").pathToFileURL(whole).href);
}

async function main() {
  const [open, offered] = [shutTheStreams(), /** @type {Record<string, unknown>} */ ({})];
  const offer = (/** @type {string} */ file, /** @type {any} */ scope) => scopes.set(file, scope);
  Object.assign(globalThis, { homeplate_load: load, homeplate_offer: offer });
  try {
    for (const file of files.split("\t").reverse()) {
      const all = await exportsOf(file);
      for (const one of [all?.default, all]) Object.assign(offered, typeof one === "function" && { [one.name]: one }, one);
    }
  } finally {
    open();
  }
  /** @type {Record<string, unknown>} */
  const ours = {
    __proto__: null,
    exports: offered,
    require,
    homeplate_at: (/** @type {number} */ line) => tell("at", line),
    homeplate_variable: (/** @type {string} */ name, /** @type {unknown} */ value) => tell("var", name, written(value, false)),
    homeplate_got: (/** @type {unknown} */ value) => tell("got", written(value)),
    homeplate_raised: raised,
  };
  /** @type {(name: string | symbol) => [unknown] | undefined} */
  const find = (name) => {
    if (typeof name !== "string") return undefined;
    if (name in ours) return [ours[name]];
    if (Object.hasOwn(offered, name)) return [offered[name]];
    for (const file of files.split("\t").filter((one) => scopes.has(one))) {
      try {
        return [scopes.get(file)?.(name)];
      } catch {
        // The next file may have it.
      }
    }
  };
  const names = new Proxy({}, { has: (_, name) => Boolean(find(name)), get: (_, name) => find(name)?.[0] });
  await new Function("names", `with (names) return (async () => {\n${lines.join("\n")}\n})()`)(names);
  tell("done");
  exit(0);
}

// What the student's own start left under way is no part of the test.
process.on("unhandledRejection", () => {});
main().catch((error) => {
  const lacks = error instanceof ReferenceError || error instanceof TypeError;
  process.nextTick(() => {
    throw (lacks && failures.find((one) => one?.code === "MODULE_NOT_FOUND")) || error;
  });
});
