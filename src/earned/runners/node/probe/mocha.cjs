// The probe for Mocha, which listens to its runner.
"use strict";
const Module = require("module");
const { messageOf, red } = require("./errors.cjs");

const OUTSIDE_ANY_TEST = "Uncaught error outside test suite";

let tracing;
/** The files that hold no tests, or that hold hooks for all of them. */
const sharedFiles = [];

function rootHooksOf({ suite }) {
  return ["_beforeAll", "_beforeEach", "_afterEach", "_afterAll"].flatMap((kind) => suite[kind]).length;
}

/** Mocha gives up at the first file that fails to load; this loads the rest too. */
function loadPastErrors(Mocha, report) {
  const load = Mocha.prototype.loadFilesAsync;
  Mocha.prototype.loadFilesAsync = async function (...options) {
    Mocha.prototype.loadFilesAsync = load;
    begin(report);
    const { files } = this;
    for (const file of files) {
      this.files = [file];
      const [hooks, tests] = [rootHooksOf(this), this.suite.tests.length + this.suite.suites.length];
      await load.apply(this, options).catch((error) => {
        console.error(error);
        report.write("unbuilt", { unit: report.unit(file), message: messageOf(error) });
        process.on("exit", () => (process.exitCode ||= 1));
      });
      const hasTests = this.suite.tests.length + this.suite.suites.length > tests;
      if (!hasTests || rootHooksOf(this) > hooks) sharedFiles.push(file);
    }
    this.files = files;
  };
}

/** Not at start-up, because `mocha` may hand over to a second process. */
function begin(report) {
  if (report.file !== undefined) return;
  report.hide().start("mocha");
  tracing = report.trace?.mocha();
}

function testsOf(suite) {
  return [...(suite.tests || []), ...(suite.suites || []).flatMap(testsOf)];
}

function dropOtherTests(root, report) {
  const found = new Set(testsOf(root).map((test) => test.titlePath().join("::")));
  const wanted = (test) => !test.file || report.wantsTest(test.file, test.titlePath(), found);
  const prune = (suite) => {
    suite.tests = suite.tests.filter(wanted);
    suite.suites.forEach(prune);
  };
  prune(root);
}

function neverBail(suite) {
  suite.bail(false);
  suite.suites.forEach(neverBail);
}

function listen(runner, report, testFiles) {
  const results = new Map();
  const unitOf = (test) => (test.file ? report.unit(test.file) : "*");
  let lostTests = false;
  report.write("planned", { count: runner.total });
  runner.on("suite", (suite) => tracing && (tracing.running = suite.file));
  runner.on("pass", (test) => results.set(test, { outcome: "passed" }));
  runner.on("pending", (test) => results.set(test, { outcome: "skipped" }));
  runner.on("fail", (failed, error) => {
    const inHook = failed.type === "hook";
    // A parallel run sends no list of a suite's tests, and gives up at a file that fails to load.
    if (runner.isParallelMode?.() && (inHook || failed.title === OUTSIDE_ANY_TEST)) {
      lostTests = true;
      report.write("unbuilt", { unit: unitOf(failed), message: messageOf(error) });
      return;
    }
    const stopped = inHook ? testsOf(failed.parent).filter((test) => !results.has(test)) : [failed];
    if (!stopped.length) report.write("failure", { message: `${failed.title}: ${messageOf(error)}` });
    for (const test of stopped) results.set(test, red(error, report, unitOf(test), inHook));
  });
  runner.once("end", () => {
    for (const [test, result] of results) {
      const names = test.parent ? test.titlePath() : [test.title];
      report.write("test", { unit: unitOf(test), names, seconds: (test.duration || 0) / 1000, ...result });
    }
    tracing?.finish(testFiles, sharedFiles);
    report.end(!lostTests && results.size >= runner.total);
  });
}

function watch(Mocha, report) {
  const { run } = Mocha.prototype;
  loadPastErrors(Mocha, report);
  Mocha.prototype.run = function (...options) {
    Mocha.prototype.run = run;
    begin(report);
    const testFiles = [...new Set(testsOf(this.suite).map((test) => test.file))];
    // What a changed one of these does to the other tests shows only if they run.
    if (tracing && sharedFiles.some((file) => report.wants(file))) report.units = null;
    // Every file is still loaded, since any of them may hold hooks for all.
    for (const kind of ["suites", "tests"]) {
      this.suite[kind] = this.suite[kind].filter(({ file }) => !file || report.wants(file));
    }
    dropOtherTests(this.suite, report);
    neverBail(this.suite);
    if (this.options.parallel) {
      this.options.bail = false;
      this.files = this.files.filter((file) => report.wants(file));
    }
    const runner = run.apply(this, options);
    listen(runner, report, testFiles);
    return runner;
  };
}

/** Mocha should load its own modules, since loaders such as `esm` ask which one required them. */
exports.attach = (report, main) => {
  const { load } = Module.prototype;
  let watching = false;
  const start = (loaded) => {
    if (watching) return;
    watching = true;
    if (Module.prototype.load === noticing) Module.prototype.load = load;
    watch(loaded.default || loaded, report);
  };
  function noticing(file) {
    load.call(this, file);
    if (/[\\/]mocha[\\/]lib[\\/]mocha\.c?js$/.test(file)) start(this.exports);
  }
  Module.prototype.load = noticing;
  // When it starts as an ES module, nothing has been loaded by now.
  process.nextTick(() => watching || start(Module.createRequire(main)("mocha")));
};
