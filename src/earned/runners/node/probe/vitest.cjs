// The probe for Vitest: a reporter that reads the finished tree of tasks.
"use strict";
const { messageOf, red } = require("./errors.cjs");
const { addOptions, current, dropOption } = require("./report.cjs");

const NOT_A_RUN = /^(bench|list|init|typecheck)$/;

function errorOf(task) {
  return task.result?.errors?.[0];
}

/** The settings, and from Vitest 4 on the global set-ups and environments, with all they import. */
function sharedFiles(server) {
  const outsideTests = server?.environments?.__vitest__?.moduleGraph.fileToModulesMap.keys() ?? [];
  return [...(server?.config.configFileDependencies ?? []), ...outsideTests];
}

/** Filters on the command line would add to its own, and would match any path that holds them. */
function findOnlyChosenFiles(project, report) {
  const { globTestFiles } = project;
  const chosen = (files) => files.filter((file) => report.wants(file));
  project.globTestFiles = async (...given) => {
    const found = await globTestFiles.apply(project, given);
    // Vitest 2.1 began to list the tests of types apart.
    if (Array.isArray(found)) return chosen(found);
    return Object.fromEntries(Object.entries(found).map(([kind, files]) => [kind, chosen(files)]));
  };
}

class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    if (current().units) vitest.projects.forEach((project) => findOnlyChosenFiles(project, current()));
  }

  /** Vitest 3 and later. */
  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }

  onFinished(files = [], errors = []) {
    if (this.report) return;
    this.report = current();
    this.complete = true;
    // Several projects may run one file, and they finish in any order.
    const byProject = (one, other) => `${one.projectName}`.localeCompare(`${other.projectName}`);
    for (const file of [...files].sort(byProject)) {
      const unit = this.report.unit(file.filepath);
      if (errorOf(file) && !file.tasks.length) {
        this.report.write("unbuilt", { unit, message: messageOf(errorOf(file)) });
      }
      if (file.meta?.typecheck) this.report.trace?.unwatched(file.filepath);
      if (!file.result) this.complete = false;
      this.suite(file, unit, []);
    }
    for (const error of errors) {
      this.report.write("failure", { message: `an unhandled error: ${messageOf(error)}` });
    }
    const { coverage } = this.vitest.config;
    if (coverage.enabled) this.report.trace?.noteThresholds(coverage.thresholds);
    const server = this.vitest.vite || this.vitest.server;
    const ofProjects = this.vitest.projects.map((project) => project.vite || project.server);
    for (const each of [server, ...ofProjects]) this.report.trace?.shared(sharedFiles(each));
    this.report.end(this.complete, [...(server?.moduleGraph.fileToModulesMap.keys() ?? [])]);
  }

  suite(suite, unit, titles, outerError) {
    const setUpError = outerError || (suite.result?.hooks?.beforeAll === "run" && errorOf(suite));
    if (!setUpError && suite.tasks.length && errorOf(suite)) {
      const message = `an error outside the tests of ${unit}: ${messageOf(errorOf(suite))}`;
      this.report.write("failure", { message });
    }
    for (const task of suite.tasks) {
      const names = [...titles, task.name];
      if (task.tasks) this.suite(task, unit, names, setUpError);
      else this.test(task, unit, names, setUpError);
    }
  }

  test(task, unit, names, setUpError) {
    const state = task.result?.state ?? task.mode;
    let result = { outcome: state === "pass" && !task.fails ? "passed" : "skipped" };
    if (state === "fail") {
      const hooks = task.result.hooks ?? {};
      result = red(errorOf(task), this.report, unit, setUpError || hooks.beforeEach === "run");
    } else if (setUpError) {
      result = red(setUpError, this.report, unit, true);
    } else if (state === "run" || state === "queued") {
      this.complete = false;
      return;
    }
    const seconds = (task.result?.duration || 0) / 1000;
    this.report.write("test", { unit, names, seconds, ...result });
  }
}

module.exports = Reporter;

module.exports.attach = (report) => {
  if (NOT_A_RUN.test(process.argv[2])) return;
  dropOption(/^--bail(=.*)?$/);
  const words = process.argv.slice(2);
  report.hide().start("vitest");
  report.trace?.vitest();
  if (report.units) {
    dropOption(/^--passWithNoTests$/);
    addOptions("--passWithNoTests");
  }
  if (!words.some((word) => word.startsWith("--reporter"))) addOptions("--reporter=default");
  addOptions("--bail=0", `--reporter=${require.resolve("./vitest_reporter.mjs")}`);
};
