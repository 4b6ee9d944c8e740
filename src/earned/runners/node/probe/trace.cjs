// Records what each test file uses under each runner, as `earned.reach.traces` says.
// It is also preloaded into the workers of Jest and Vitest, from which our variables are hidden.
"use strict";
// Tests may replace any of these, so they are bound now.
const { existsSync } = require("fs");
const { createRequire, register } = require("module");
const path = require("path");
const vm = require("vm");
const functions = require("./functions.cjs");
const { afterLoading, around, before, cell, inside, isOn } = require("./marks.cjs");
const { note, unitAt, wasMade, write, writeSet } = require("./marks.cjs");
const { isByALoader, marksOfTest, nameLoaders, overlookCompiler, watch } = require("./watch.cjs");

const PRELOAD = `--require ${JSON.stringify(__filename)}`;
// What Vite makes of an import such as `./a.js?raw`.
const EXPORTS_TEXT = /__vite_ssr_export(s__\.default|_default__) = "/;
// Vitest's optimizer bundles files, perhaps the project's, without a trace of which.
const OPTIMIZED = /(\.vite|vitest)[\\/](\w+[\\/])?deps\w*[\\/]/;
// Vitest starts this as it does a worker. It reads every file, for checks that always run.
const TYPE_CHECKER = /[\\/](vue-)?tsc(\.js)?$/;

/** It fails a file for an error in its types, which may come from a file that is never loaded. */
function noteTsJest(owner, Transformer) {
  const folder = path.join("node_modules", "ts-jest", path.sep);
  const isInUse = Object.keys(require.cache).some((file) => file.includes(folder));
  const settings = Transformer?._cachedConfigSets ?? [];
  const compilesAlone = settings.length && settings.every((it) => it.configSet?.isolatedModules);
  if (isInUse && !compilesAlone) write(owner, "checks types");
}

/** So does this. As a loader it works unseen in another thread, so being installed is enough. */
function noteTsNode(owner, modules) {
  const typed = [...modules].find((name) => /\.[cm]?tsx?$/.test(name));
  const folders = typed ? createRequire(path.join(cell, typed)).resolve.paths("ts-node") : [];
  if (folders.some((folder) => existsSync(path.join(folder, "ts-node")))) write(owner, "checks types");
}

/** These count for every test. */
function shared(files) {
  for (const file of files) note("session", "reads", file);
}

function shareScriptsOfThisThread() {
  for (const name of functions.sourcesOfThisThread().keys()) write("session", `reads ${name}`);
}

/** Keep the text that is run for a file of the project. */
function keep(sources, name, text) {
  sources.set(name, [...(sources.get(name) ?? []), text]);
}

/** `node --test` runs each file in a process of its own. */
function nodeTest(file) {
  const owner = unitAt(file);
  watch(() => owner);
  functions.giveWayToTheProject({ listen: false });
  functions.noticeShownText(globalThis);
  functions.start();
  process.on("exit", () => {
    const sources = functions.sourcesOfThisThread();
    functions.finish(owner, sources);
    noteTsNode(owner, sources.keys());
    for (const [name, texts] of sources) {
      if (wasMade(name)) write(owner, "unwatched");
      // An imported JSON file is no script, and Node reads it by means of its own.
      for (const [, json] of texts.join().matchAll(/["'](\.[^"'\n]*\.json)["']/g)) {
        note(owner, "reads", path.resolve(cell, name, "..", json));
      }
    }
  });
}

const needsEveryTest = () => write("session", "threshold");

function noteThresholds(thresholds) {
  if (Object.values(thresholds ?? {}).some(Boolean)) needsEveryTest();
}

/** Jest makes a runtime for each test file, which reads every module anew. */
function jest() {
  const sources = new Map();
  const series = new functions.Series();
  let owner;
  let tsJest;
  function begin() {
    if (owner === unitAt(this._testPath)) return;
    owner = unitAt(this._testPath);
    note(owner, "reads", this._testPath);
    functions.noticeShownText(this._environment.global);
    functions.start();
  }
  function end() {
    series.finish(owner, sources);
    noteTsJest(owner, tsJest);
    sources.clear();
    owner = undefined;
  }
  function compiling(kind, text, options, compile, parameters) {
    const file = String(options?.filename ?? options?.identifier);
    const name = owner && typeof text === "string" && path.isAbsolute(file) && inside(file);
    if (name) keep(sources, name, text);
    const hasItsOwnCache = options?.cachedData || options?.produceCachedData;
    if (!name || hasItsOwnCache || !functions.isMeasuring()) return compile(text, options);
    return series.copies.compile({ owner, name, text, kind, parameters, options }, compile);
  }
  around(vm, "Script", (call, [text, options]) => compiling("script", text, options, call));
  around(vm, "SourceTextModule", (call, [text, options]) => compiling("module", text, options, call));
  around(vm, "compileFunction", (call, [text, parameters, options]) =>
    compiling("function", text, options, (copy, its) => call(copy, parameters, its), parameters),
  );
  watch(() => owner);
  nameLoaders();
  functions.giveWayToTheProject({ listen: false });
  afterLoading("jest-runtime/build/index.js", ({ default: { prototype } }) => {
    for (const loading of ["requireInternalModule", "requireModule", "unstable_importModule"]) {
      before(prototype, loading, function () {
        if (!this.isTornDown) begin.call(this);
      });
    }
    before(prototype, "teardown", end);
  });
  afterLoading("ts-jest/dist/legacy/ts-jest-transformer.js", ({ TsJestTransformer }) => {
    tsJest = TsJestTransformer;
    overlookCompiler(tsJest?.prototype, "getCacheKey", "process", "processAsync");
  });
  afterLoading("@jest/reporters/build/index.js", ({ CoverageReporter }) => {
    before(CoverageReporter.prototype, "onRunComplete", function () {
      noteThresholds(this._globalConfig.coverageThreshold);
    });
  });
  // Settings, transformers and global set-ups are loaded outside any runtime.
  process.on("exit", () => shared(Object.keys(require.cache)));
}

/** A worker gets no `exit`. Up to Vitest 3 it notes that it is done, and from 4 on it cleans up. */
function afterVitestFile(state, action) {
  let isDone = false;
  const once = () => {
    if (!isDone) action();
    isDone = true;
  };
  state.onCleanup?.(once);
  Object.defineProperty(state, "environmentTeardownRun", { get: () => isDone, set: (is) => is && once() });
}

/** Vitest evaluates the project's modules through `vm`, in a new worker for each test file. */
function vitestWorker() {
  const sources = new Map();
  let first;
  const owner = () => {
    // Until a module is seen to run, this may be a pool that runs them in some other way.
    const unit = first && unitAt(globalThis.__vitest_worker__.filepath);
    // A worker that is used again keeps modules, which are then not seen to load.
    if (unit !== first) write(unit, "unwatched");
    return unit;
  };
  before(vm, "runInThisContext", (text, { filename }) => {
    const state = globalThis.__vitest_worker__;
    const name = inside(filename);
    if (!name || !path.isAbsolute(filename)) return;
    if (!first && state?.filepath) {
      first = unitAt(state.filepath);
      functions.start();
      afterVitestFile(state, () => functions.finish(first, sources));
    }
    write(owner() ?? "session", `reads ${name}`);
    if (EXPORTS_TEXT.test(text)) write(owner(), `quotes ${name}`);
    if (OPTIMIZED.test(text) || wasMade(name)) write(owner(), "unwatched");
    keep(sources, name, text);
  });
  watch(owner);
  functions.giveWayToTheProject({ listen: true });
  functions.noticeShownText(globalThis);
}

/** The workers of Vitest get the environment of its main process, but not its options. */
function vitest() {
  before(vm, "runInThisContext", (_, options) => note("session", "reads", options.filename));
  watch(() => undefined);
  process.env.NODE_OPTIONS = `${PRELOAD} ${process.env.NODE_OPTIONS || ""}`.trim();
}

/** Mocha's files share one process, so each counts as using all that it loads, however deep. */
function mocha() {
  const imports = require("./imports.cjs");
  // What `--require` and the settings have loaded is there for every test.
  shared(Object.keys(require.cache));
  shareScriptsOfThisThread();
  const used = new Set();
  const loaded = new Set();
  const state = { running: undefined };
  imports.start();
  overlookCompiler(process[Symbol.for("ts-node.register.instance")], "compile");
  watch(
    () => unitAt(state.running),
    (verb, name) => {
      if (verb === "reads" && isByALoader()) loaded.add(name);
      else marksOfTest(verb, name).forEach((mark) => used.add(mark));
    },
  );
  functions.noticeShownText(globalThis);
  state.finish = (testFiles, sharedFiles) => {
    const graph = imports.graph();
    const wasShown = functions.shownModules();
    /** The marks of each module that has an owner by now. */
    const claimed = new Map();
    function marksOf(name) {
      if (!claimed.has(name)) {
        const marks = [`reads ${name}`, !wasShown(name) && `imports - ${name}`, wasMade(name) && "unwatched"];
        claimed.set(name, marks.filter(Boolean));
      }
      return claimed.get(name);
    }
    function noteLoaded(owner, roots) {
      const names = new Set(roots);
      for (const name of names) graph.get(name)?.forEach((child) => names.add(child));
      writeSet(owner, [...names].flatMap(marksOf));
      noteTsNode(owner, names);
    }
    const units = new Set(testFiles.map(inside).filter(Boolean));
    // A file that was loaded in some unknown way gets no trace, and so always runs.
    const isKnown = (unit) => graph.has(unit) || path.join(cell, unit) in require.cache;
    for (const unit of [...units].filter(isKnown)) noteLoaded(`unit ${unit}`, [unit]);
    const byOthers = [...graph]
      .flatMap(([parent, children]) => (claimed.has(parent) ? [] : [...children]))
      .filter((name) => !units.has(name));
    noteLoaded("session", [...sharedFiles.map(inside).filter(Boolean), ...byOthers]);
    // Whatever else was used may have been kept for any test.
    const explained = imports.hasGaps() ? units : claimed;
    const others = [...loaded].filter((name) => !explained.has(name));
    write("session", ...used, ...others.map((name) => `reads ${name}`));
  };
  return state;
}

/** One of the project's own scripts, which may prepare for the tests or start them. */
function step() {
  if (!inside(process.argv[1])) return;
  write("session", "opaque");
  process.on("exit", shareScriptsOfThisThread);
}

function asWorker() {
  const options = process.env.NODE_OPTIONS || "";
  if (options.includes(PRELOAD)) {
    const rest = options.replace(PRELOAD, "").trim();
    if (rest) process.env.NODE_OPTIONS = rest;
    else delete process.env.NODE_OPTIONS;
    if (isOn && !TYPE_CHECKER.test(process.argv[1])) vitestWorker();
  } else if (process.execArgv.includes(`--require=${__filename}`)) {
    process.execArgv = process.execArgv.filter((option) => !option.endsWith(__filename));
    if (isOn) jest();
  }
}

asWorker();

module.exports = isOn && {
  nodeTest,
  vitest,
  // Before Node 18.19 imports cannot be watched.
  mocha: () => register && mocha(),
  step,
  needsEveryTest,
  noteThresholds,
  jest() {
    jest();
    process.execArgv.push(`--require=${__filename}`);
  },
  unwatched: (file) => write(unitAt(file), "unwatched"),
  shared,
};
