// Finds which functions of the project a test file never entered, by asking V8.
"use strict";
const inspector = require("inspector");
const { getHeapStatistics } = require("v8");
const { Copies } = require("./copies.cjs");
const { around, before, callers, inside, withoutWrappers, write } = require("./marks.cjs");

const { post } = inspector.Session.prototype;
// These read each test's text, to show it or to see which fixtures it takes.
const READS_EVERY_TEST = /\/node_modules\/(@vitest\/runner|vitest|mocha)\//;
// What compilers call the function of `export default () => {}`.
const UNNAMED_EXPORT = /^(?![gs]et_)\w*_default(__|\d*)$|^default_\d+$/;
const MOST_FILES_PER_ANSWER = 40;
const FEWEST_FILES_PER_RESTART = 20;
// Each is sought in every module.
const MOST_TEXTS_SOUGHT = 500;

/** The session in which we are measuring, if we are. */
let session;
/** V8 has one coverage setting for the whole thread, so the project's own use of it comes first. */
let projectMeasures = Boolean(process.env.NODE_V8_COVERAGE);
let projectResults = [];
const shownTexts = new Set();

/** A session in the same thread answers before `post` returns. */
function ask(someSession, method, parameters) {
  let answer;
  post.call(someSession, method, parameters, (_, result) => (answer = result));
  return answer;
}

function connected() {
  const fresh = new inspector.Session();
  fresh.connect();
  return fresh;
}

function start() {
  if (session || projectMeasures) return;
  session = connected();
  ask(session, "Profiler.enable");
  ask(session, "Profiler.startPreciseCoverage", { callCount: false, detailed: false });
}

function stop() {
  if (!session) return;
  ask(session, "Profiler.stopPreciseCoverage");
  session.disconnect();
  session = undefined;
}

/** With `listen`, what the project measures serves us too. That is right only in a fresh thread. */
function giveWayToTheProject({ listen }) {
  inspector.Session.prototype.post = function (method, ...rest) {
    if (/^Profiler\..*Coverage$/.test(method)) {
      stop();
      projectMeasures = true;
    }
    const callback = rest.at(-1);
    if (listen && method === "Profiler.takePreciseCoverage" && typeof callback === "function") {
      rest[rest.length - 1] = (error, answer) => {
        projectResults.push(scriptsIn(answer));
        callback(error, answer);
      };
    }
    return post.call(this, method, ...rest);
  };
}

/** A test may depend on a function's text without calling it. `global` is the tests' own. */
function noticeShownText(global) {
  const { prototype } = global.Function;
  const { toString } = prototype;
  const seen = new WeakSet();
  around(prototype, "toString", function () {
    return Reflect.apply(toString, withoutWrappers(this), []);
  });
  before(prototype, "toString", function () {
    if (seen.has(this)) return;
    const text = Reflect.apply(toString, this, []);
    const isNative = text.endsWith("{ [native code] }");
    if (!isNative && !shownTexts.has(text) && READS_EVERY_TEST.test(callers()[0])) return;
    seen.add(this);
    if (!isNative) shownTexts.add(text);
  });
}

/** The last part of a name that V8 inferred, such as `exports.total`, with `_` for a space. */
function plainName({ functionName }) {
  const name = functionName.replace(/.*\./, "").replace(/^([gs]et) /, "$1_");
  return UNNAMED_EXPORT.test(name) ? "default" : name;
}

/** A name is given once for each function that has it, and only if none of those ran. */
function idleNames(functions) {
  const entered = new Set(functions.filter(({ ranges }) => ranges[0].count).map(plainName));
  return functions.map(plainName).filter((name) => /^[\w$#]+$/.test(name) && !entered.has(name));
}

/**
 * The project's scripts that were loaded since V8 last answered, with their idle functions.
 * V8 reports a function as run only once, so its word on any older script is worthless.
 */
function scriptsIn(answer) {
  const wasLoaded = ({ functionName, ranges: [{ startOffset, count }] }) =>
    !functionName && !startOffset && count;
  return (answer?.result ?? [])
    .filter(({ url, functions }) => wasLoaded(functions[0]) && /^(file:|\/)/.test(url) && inside(url))
    .map(({ scriptId, url, functions }) => ({
      id: Number(scriptId),
      name: inside(url),
      length: functions[0].ranges[0].endOffset,
      idle: idleNames(functions),
    }));
}

function takeScripts() {
  // Each answer holds only what ran since the one before.
  const overheard = projectResults.length === 1 ? projectResults[0] : [];
  projectResults = [];
  return session ? scriptsIn(ask(session, "Profiler.takePreciseCoverage")) : overheard;
}

/** `sources` maps each module's path to the texts that were run, where those are known. */
function wasShown(name, sources) {
  if (shownTexts.size > MOST_TEXTS_SOUGHT) return true;
  const isInIt = (text) => sources.get(name)?.some((source) => source.includes(text)) ?? true;
  return [...shownTexts].some(isInIt);
}

/** A test of whether the text of a function in one of this thread's modules was used. */
function shownModules() {
  const sources = shownTexts.size ? sourcesOfThisThread() : new Map();
  return (name) => wasShown(name, sources);
}

function noteModules(owner, names, sources) {
  const shown = [...names].filter((name) => wasShown(name, sources));
  write(owner, ...[...names].map((name) => `reads ${name}`), ...shown.map((name) => `quotes ${name}`));
  shownTexts.clear();
}

function noteIdleFunctions(owner, names, scripts) {
  const measured = new Set(scripts.map(({ name }) => name));
  const unmeasured = [...names].filter((name) => !measured.has(name)).map((name) => ({ name, idle: [] }));
  const markOf = ({ name, idle }) => `imports ${idle.join(",") || "-"} ${name}`;
  write(owner, ...[...scripts, ...unmeasured].map(markOf));
}

/** Write the marks of the one test file that this thread has run. */
function finish(owner, sources) {
  const scripts = takeScripts();
  const names = new Set([...sources.keys(), ...scripts.map(({ name }) => name)]);
  noteModules(owner, names, sources);
  noteIdleFunctions(owner, names, scripts);
}

/** V8 holds on to every function that ran until it is stopped, but a restart undoes all its tuning. */
function isHeapHalfFull() {
  const heap = getHeapStatistics();
  return heap.used_heap_size > heap.heap_size_limit / 2;
}

/**
 * For a thread that runs one test file after another, each with its own copy of every module.
 * V8 goes through all its functions for each answer, so it is asked once for many files.
 */
class Series {
  constructor() {
    this.copies = new Copies();
    /** The paths of each finished file's modules. */
    this.finished = [];
    // If a worker is killed first, its files count as having entered every function.
    process.on("exit", () => this.flush());
  }

  finish(owner, sources) {
    noteModules(owner, [...sources.keys()], sources);
    const waiting = this.finished.push([owner, [...sources.keys()]]);
    const isCrowded = waiting >= FEWEST_FILES_PER_RESTART && isHeapHalfFull();
    if (isCrowded || waiting >= MOST_FILES_PER_ANSWER) this.flush();
    if (isCrowded) stop();
  }

  flush() {
    const owned = this.copies.claim(takeScripts());
    for (const [owner, names] of this.finished.splice(0)) {
      noteIdleFunctions(owner, names, owned.get(owner) ?? []);
    }
  }
}

/** The project's scripts in this thread, however they were loaded, as `finish` takes them. */
function sourcesOfThisThread() {
  const debugging = connected();
  const scripts = [];
  debugging.on("Debugger.scriptParsed", ({ params }) => scripts.push(params));
  ask(debugging, "Debugger.enable");
  const sources = new Map();
  for (const { url, scriptId } of scripts.filter((script) => /^(file:|\/)/.test(script.url))) {
    if (!inside(url)) continue;
    const { scriptSource } = ask(debugging, "Debugger.getScriptSource", { scriptId });
    sources.set(inside(url), [...(sources.get(inside(url)) ?? []), scriptSource]);
  }
  debugging.disconnect();
  return sources;
}

module.exports = {
  Series,
  finish,
  giveWayToTheProject,
  isMeasuring: () => Boolean(session),
  noticeShownText,
  shownModules,
  sourcesOfThisThread,
  start,
};
