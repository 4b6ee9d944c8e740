// Writing the marks that `earned.reach.traces` describes.
"use strict";
// Tests may replace any of these, so they are bound now.
const { existsSync, openSync, readFileSync, realpathSync, statSync, writeSync } = require("fs");
const Module = require("module");
const { isAbsolute, relative, resolve, join, sep } = require("path");
const { fileURLToPath } = require("url");
const { threadId } = require("worker_threads");
const { Error } = globalThis;
const { now } = Date;

const REPORTS = join(__dirname, "..", "reports");
const SWITCH = join(REPORTS, "recording");
const LOG = join(REPORTS, `${process.pid}.${threadId}.trace`);
const PACKAGES = `${sep}node_modules${sep}`;

const isOn = existsSync(SWITCH);
const cell = isOn && realpathSync(resolve(REPORTS, readFileSync(SWITCH, "utf8")));
const commandStarted = isOn && statSync(SWITCH).mtimeMs;
const written = new Set();
const began = new Map();
const numbers = new Map();
const originals = new WeakMap();
let sets = 0;
let log;
/** What `inside` has made of each absolute path. */
const names = new Map();

/** The path relative to the cell, or undefined if it is not among the project's files. */
function inside(file) {
  if (typeof file === "number" || !file) return undefined;
  const given = String(file);
  // Most files are in packages, and this is the quickest way to tell.
  if (given.includes(PACKAGES, cell.length)) return undefined;
  if (names.has(given)) return names.get(given);
  const plain = given.replace(/\?.*/, "");
  const local = plain.startsWith("file:") ? fileURLToPath(plain) : plain;
  const parts = relative(cell, resolve(local)).split(sep);
  const isOutside = parts[0] === ".." || parts[0] === ".git" || parts.includes("node_modules");
  const name = isOutside ? undefined : parts.join("/");
  if (isAbsolute(local)) names.set(given, name);
  return name;
}

const asField = (mark) => mark.replace(/[\t\n]/g, " ");

/** Marks are written at once, since a worker may be ended at any time. */
function append(lines) {
  log ??= openSync(LOG, "a");
  writeSync(log, lines.join(""));
}

function write(owner, ...marks) {
  const lines = marks.map((mark) => `!\t${owner}\t${asField(mark)}\n`);
  const fresh = lines.filter((line) => !written.has(line));
  if (!owner || !fresh.length) return;
  if (!began.has(owner)) began.set(owner, now());
  for (const line of fresh) written.add(line);
  append(fresh);
}

/** For many marks that other owners have too. Each is spelt out only once. */
function writeSet(owner, marks) {
  const fresh = [...new Set(marks)].filter((mark) => !numbers.has(mark));
  for (const mark of fresh) numbers.set(mark, numbers.size);
  const members = marks.map((mark) => numbers.get(mark)).join(" ");
  append([...fresh.map((mark) => `+\t${asField(mark)}\n`), `=\t${members}\n>\t${owner}\t${sets}\n`]);
  sets += 1;
}

function note(owner, verb, file) {
  const name = owner && inside(file);
  if (typeof name === "string") write(owner, `${verb} ${name}`);
}

/** Whether the command wrote this file of the cell, as a build step does, before `owner` began. */
function wasMade(name, owner) {
  const time = statSync(join(cell, name), { throwIfNoEntry: false })?.mtimeMs;
  return time > commandStarted && !(time > began.get(owner));
}

/** Replace each call of a function or a class by `wrapper(callTheOriginal, arguments)`. */
function around(holder, name, wrapper) {
  if (typeof holder[name] !== "function") return;
  const original = holder[name];
  holder[name] = new Proxy(original, {
    apply: (target, self, given) =>
      wrapper.call(self, (...passed) => Reflect.apply(target, self, passed), given),
    construct: (target, given, kind) =>
      wrapper.call(null, (...passed) => Reflect.construct(target, passed, kind), given),
  });
  originals.set(holder[name], withoutWrappers(original));
}

/** A proxy's text lacks the name of the function that it stands for. */
const withoutWrappers = (value) => originals.get(value) ?? value;

/** Call `listener` before each call of a function. */
function before(holder, name, listener) {
  around(holder, name, function (call, given) {
    try {
      listener.apply(this, given);
    } catch {
      // A bad argument is for the function itself to complain about.
    }
    return call(...given);
  });
}

/** Call `listener` with the exports and the module of a package's file, once that has been loaded. */
function afterLoading(name, listener) {
  const ending = join(PACKAGES, name);
  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    load.call(this, file);
    if (file.endsWith(ending)) listener(this.exports, this);
  };
}

/** The files of the nearest functions on the stack, without the probes' own. */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  try {
    Error.prepareStackTrace = (_, sites) => sites;
    Error.stackTraceLimit = 20;
    Error.captureStackTrace(holder);
    const files = holder.stack.map((site) => site.getFileName());
    const others = files.filter((file) => file && !file.startsWith(__dirname));
    return others.map((file) => file.replaceAll("\\", "/"));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

const unitAt = (file) => file && `unit ${inside(file)}`;

module.exports = {
  afterLoading,
  around,
  before,
  callers,
  cell,
  inside,
  isOn,
  note,
  unitAt,
  wasMade,
  withoutWrappers,
  write,
  writeSet,
};
