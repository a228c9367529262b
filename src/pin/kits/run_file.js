// What the parts of the Node kit share. run_file.rs describes the file.
"use strict";

const fs = require("fs");

const [SEED, START, PASSED, LISTED, TAKEN, COUNT, LIST] = [0, 1, 2, 3, 64, 65, 66];
// The places of our notes, in bytes.
const [DREW, SHUFFLED, REAL_CLOCK, REAL_DATE, RAISED] = [32, 33, 34, 35, 40];

const file = process.env.HOMEPLATE_PINS ? fs.openSync(process.env.HOMEPLATE_PINS, "r+") : -1;
const bytes = Buffer.alloc(8);

/** @param {number} place */
function word(place) {
  fs.readSync(file, bytes, 0, 8, 8 * place);
  return bytes.readBigInt64BE();
}

/** @param {number} place @param {bigint} value */
function setWord(place, value) {
  bytes.writeBigInt64BE(value);
  fs.writeSync(file, bytes, 0, 8, 8 * place);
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

const places = { SEED, START, PASSED, LISTED, TAKEN, COUNT, LIST, DREW, SHUFFLED, REAL_CLOCK, REAL_DATE, RAISED };
module.exports = { places, isOpen: file >= 0, word, setWord, note, wrap, watch };
