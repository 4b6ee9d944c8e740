// The probe for `node --test`: a reporter, and a watch on the process that runs each file.
"use strict";
const { existsSync, realpathSync } = require("fs");
const { messageOf, red } = require("./errors.cjs");
const { current } = require("./report.cjs");

const SET_UP_FAILURES = ["hookFailed", "cancelledByParent"];
const DO_NOTHING = { file: "/bin/sh", args: ["sh", "-c", ":"] };

class Recorder {
  constructor(report) {
    this.report = report;
    this.names = [];
    this.stderr = new Map();
    this.reported = new Set();
    this.complete = true;
  }

  see({ type, data }) {
    if (type === "test:start") this.names.splice(data.nesting, Infinity, data.name);
    if (type === "test:coverage") this.report.trace?.noteThresholds(data.summary.thresholds);
    if (!data || !data.file) return;
    const unit = this.report.unit(data.file);
    if (type === "test:stderr") {
      this.stderr.set(unit, ((this.stderr.get(unit) || "") + data.message).slice(-8000));
    } else if (type === "test:pass" || type === "test:fail") {
      const { error } = data.details;
      if (data.nesting === 0 && this.report.unit(data.name) === unit) this.file(unit, error);
      else if (data.details.type === "suite") this.suite(unit, error);
      else this.test(unit, data, error);
    }
  }

  /** A file is reported as a test when it has none of its own, or when its process fails. */
  file(unit, error) {
    if (error && this.reported.has(unit)) this.complete = false;
    else if (error) {
      const printed = this.stderr.get(unit) || messageOf(error);
      const cause = /^\w*Error\b.*/m.exec(printed);
      this.report.write("unbuilt", { unit, message: cause ? cause[0] : printed });
    }
  }

  suite(unit, error) {
    if (error && error.failureType === "testCodeFailure") {
      this.report.write("unbuilt", { unit, message: messageOf(error.cause || error) });
    } else if (error && error.failureType === "hookFailed" && /after/.test(error.message)) {
      const message = `an error in a hook of ${unit}: ${messageOf(error.cause || error)}`;
      this.report.write("failure", { message });
    }
  }

  test(unit, data, error) {
    const names = [...this.names.slice(0, data.nesting), data.name];
    const excuse = data.skip ?? data.todo;
    let result = { outcome: "passed" };
    if (excuse !== undefined && excuse !== false) {
      result = { outcome: "skipped", message: typeof excuse === "string" ? excuse : "" };
    } else if (data.expectFailure && !error) {
      result = { outcome: "skipped", message: "expected to fail" };
    } else if (error) {
      const inHook = SET_UP_FAILURES.includes(error.failureType);
      result = red(error.cause || error, this.report, unit, inHook);
    }
    this.reported.add(unit);
    const seconds = (data.details.duration_ms || 0) / 1000;
    this.report.write("test", { unit, names, seconds, ...result });
  }
}

async function* recorded(events, report) {
  const recorder = new Recorder(report);
  for await (const event of events) {
    recorder.see(event);
    yield event;
  }
  report.end(recorder.complete);
}

/** `--test` starts Node once for each file. For one that was not chosen, a shell does nothing. */
function spareOtherFiles(report) {
  const { prototype } = require("child_process").ChildProcess;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const runsAFile = options.envPairs?.some((pair) => pair.startsWith("NODE_TEST_CONTEXT="));
    const file = options.args.at(-1);
    const spared = runsAFile && existsSync(file) && !report.wants(realpathSync(file));
    return spawn.call(this, spared ? { ...options, ...DO_NOTHING } : options);
  };
}

if (process.execArgv.includes("--test") && current()?.units && existsSync(DO_NOTHING.file)) {
  spareOtherFiles(current());
}

module.exports = async function* reporter(source) {
  const report = current();
  // The processes of `--test` hide the probes themselves, after the preload has reached them.
  if (report && !process.execArgv.includes("--test")) report.hide();
  const events = report ? recorded(source, report.start("node")) : source;
  // Naming any reporter turns off the usual one.
  const usual = !process.execArgv.some((option) => option.startsWith("--test-reporter"));
  for await (const text of require("node:test/reporters").tap(events)) if (usual) yield text;
};

module.exports.attach = (report, file) => {
  report.hide();
  if (!report.wants(file)) process.exit(0);
  report.trace?.nodeTest(file);
  let drained = process.execArgv.includes("--test-force-exit");
  process.on("beforeExit", () => (drained = true));
  process.on("exit", (code) => {
    const complete = drained || code !== 0;
    if (!complete || report.escaped().length) report.start("node").end(complete);
  });
};
