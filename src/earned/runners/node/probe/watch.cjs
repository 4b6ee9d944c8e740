// Watches the files, folders and programs that a process uses, and tells whose use each one is.
"use strict";
const children = require("child_process");
const fs = require("fs");
const Module = require("module");
const net = require("net");
const threads = require("worker_threads");
const { around, before, callers, inside, wasMade, write } = require("./marks.cjs");

const CALLS = {
  reads: ["readFile", "open", "copyFile", "cp"],
  lists: ["readdir", "opendir"],
  seeks: ["exists", "access", "realpath"],
  measures: ["stat", "lstat"],
};
const SCRIPT = /\.[cm]?[jt]sx?$/;
const PASSES_CALLS_ON = /^node:(internal\/)?fs\b|\/node_modules\/graceful-fs\//;
const NODE_LOADER = /^node:internal\/modules\//;

/** A pattern for the files of these packages. */
function inPackages(names) {
  return new RegExp(`/node_modules/(${names.split(/\s+/).join("|")})/(?!.*node_modules)`);
}

const LOADER = inPackages("jest-runtime jest-resolve jest-util @jest/transform @babel/core browserslist tsx");
const READS_SETTINGS = inPackages("jest-resolve @babel/core gensync browserslist");
// One opens every file to find the project's modules, and the other to show the lines of a message.
const ONLY_LOOKS = inPackages("jest-haste-map jest-message-util");
// A package that is missing here only makes more tests run.
const RUNNER = inPackages(`vite vite-node vitest @vitest rollup rolldown esbuild tinypool chokidar fdir
  tinyglobby fast-glob @nodelib glob path-scurry test-exclude jest jest-[^/]+ @jest @babel graceful-fs
  istanbul-[^/]+ v8-to-istanbul execa tinyexec tsconfck vite-tsconfig-paths`);
const TSX = inPackages("tsx");
const ESBUILD = inPackages("esbuild");

let isCompiling = false;
let knownCaller;

/** A compiler that checks types looks at every file. The mark `checks types` stands for that. */
function overlookCompiler(holder, ...methods) {
  for (const name of methods.filter((method) => holder?.[method])) {
    around(holder, name, (compile, given) => {
      const was = isCompiling;
      isCompiling = true;
      try {
        return compile(...given);
      } finally {
        isCompiling = was;
      }
    });
  }
}

/** Taking the stack for each module of each test file is slow, so Jest's loaders say who they are. */
function nameLoaders() {
  const { require: load } = Module.prototype;
  Module.prototype.require = function (id) {
    const loaded = load.call(this, id);
    const file = id === "graceful-fs" && this?.filename?.replaceAll("\\", "/");
    if (!file || !LOADER.test(file)) return loaded;
    const named = (name) => (...given) => {
      knownCaller = file;
      try {
        return loaded[name](...given);
      } finally {
        knownCaller = undefined;
      }
    };
    return { ...loaded, readFileSync: named("readFileSync"), statSync: named("statSync") };
  };
}

const nearestCaller = () => knownCaller ?? callers().find((file) => !PASSES_CALLS_ON.test(file));

/** Whether the call is made only to find or load a module. */
function isByALoader(caller = nearestCaller()) {
  return NODE_LOADER.test(caller) || LOADER.test(caller);
}

/** Whether the call is the runner's own work, and not that of a setting, a plugin or a set-up. */
function isByTheRunner(stack = callers()) {
  const files = stack.filter((file) => !file.startsWith("node:"));
  return files.length > 0 && files.every((file) => RUNNER.test(file));
}

/** It connects to its own parent, and gives esbuild's thread the text of one module at a time. */
function isByTsx() {
  return TSX.test(callers().find((file) => !file.startsWith("node:") && !ESBUILD.test(file)));
}

/** The marks for what a test does with a file of the project. Without an `owner`, any test. */
function marksOfTest(verb, name, owner) {
  if (verb === "lists") return [`lists ${name}`];
  const caller = nearestCaller();
  const isLoading = isByALoader(caller);
  if (verb !== "reads") {
    return isLoading || (SCRIPT.test(name) && RUNNER.test(caller)) ? [] : [`${verb} ${name}`];
  }
  // Nothing in it that merely describes the package can change what they make of it.
  if (name.endsWith("package.json") && READS_SETTINGS.test(caller)) return [];
  const marks = [`reads ${name}`];
  if (SCRIPT.test(name) && !isLoading) marks.push(`quotes ${name}`);
  // What it was made from is unknown.
  if (wasMade(name, owner)) marks.push(owner ? "unwatched" : "opaque");
  return marks;
}

/** The same while no test runs. */
function marksOfSession(verb, name) {
  const stack = callers();
  if (stack.some((file) => ONLY_LOOKS.test(file))) return [];
  if (!isByTheRunner(stack)) return [`${verb} ${name}`];
  return verb === "reads" ? [`opens ${name}`] : [];
}

function watchFiles(use, opaque) {
  for (const [verb, names] of Object.entries(CALLS)) {
    const listener = (file, options) => {
      const name = inside(file);
      if (name === undefined || isCompiling) return;
      if (verb === "lists" && options?.recursive) opaque();
      use(verb, name);
    };
    for (const name of names) {
      before(fs, name, listener);
      before(fs, `${name}Sync`, listener);
      before(fs.promises, name, listener);
    }
  }
  before(fs, "glob", opaque);
  before(fs, "globSync", opaque);
  before(fs.promises, "glob", opaque);
}

/**
 * `owner` says which test file is running, if any is.
 * `use` replaces the writing of marks for files and folders.
 */
function watch(owner, use) {
  const writeMarks = (verb, name) => {
    if (owner()) write(owner(), ...marksOfTest(verb, name, owner()));
    else write("session", ...marksOfSession(verb, name));
  };
  const mark = (ofTest) => () => {
    if (owner()) write(owner(), ofTest);
    else if (!isByTheRunner()) write("session", "opaque");
  };
  watchFiles(use ?? writeMarks, mark("opaque"));
  before(children.ChildProcess.prototype, "spawn", mark("unwatched"));
  for (const name of ["spawnSync", "execSync", "execFileSync"]) before(children, name, mark("unwatched"));
  const usesAThread = () => isByTsx() || mark("unwatched")();
  // Whoever uses esbuild after tsx finds its thread already started.
  before(threads.Worker.prototype, "postMessage", () => ESBUILD.test(callers()[0]) && usesAThread());
  before(threads, "Worker", usesAThread);
  before(process, "dlopen", () => write(owner(), "opaque"));
  let serves = false;
  before(net.Server.prototype, "listen", () => (serves = true));
  before(net.Socket.prototype, "connect", () => serves || isByTsx() || write(owner(), "unwatched"));
  Module.syncBuiltinESMExports();
}

module.exports = { isByALoader, marksOfTest, nameLoaders, overlookCompiler, watch };
