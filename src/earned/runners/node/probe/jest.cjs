// The probe for Jest, which reads its JSON report as the process ends.
"use strict";
const { existsSync, readFileSync, rmSync } = require("fs");
const path = require("path");
const { messageOf, red } = require("./errors.cjs");
const { addOptions, current, dropOption, lastOfAll } = require("./report.cjs");

const IN_HOOK = /_callCircusHook|for a hook\b/;
const LOST_WORKER = /Jest worker encountered|jest worker process .* was terminated/;

function record(report, file) {
  const unit = report.unit(file.name);
  if (file.status === "failed" && !file.assertionResults.length) {
    const message = messageOf(file.message).replace(/.*Test suite failed to run/, "");
    report.write("unbuilt", { unit, message: message.trim() });
  }
  const outsideTests = /Test suite failed to run\s*(.*)/.exec(messageOf(file.message));
  if (outsideTests && file.assertionResults.length) {
    report.write("failure", { message: `an error outside the tests of ${unit}: ${outsideTests[1]}` });
  }
  for (const test of file.assertionResults) {
    let result = { outcome: test.status === "passed" && !test.failing ? "passed" : "skipped" };
    if (test.status === "failed") {
      const [error = ""] = test.failureMessages;
      result = red(error, report, unit, IN_HOOK.test(error));
    }
    const names = [...test.ancestorTitles, test.title];
    report.write("test", { unit, names, seconds: (test.duration || 0) / 1000, ...result });
  }
}

/** Several projects may run one file. They finish in any order, and the report names none. */
function byOutcomes(one, other) {
  const key = (file) => [file.name, ...file.assertionResults.map((test) => test.status)].join();
  return key(one).localeCompare(key(other));
}

function ownOutputFile() {
  const given = / --output-?[fF]ile[ =]([^ ]+)/.exec(process.argv.join(" "));
  return given && path.resolve(given[1]);
}

/** Jest's `--filter`. Version 29 wants objects and 30 wants paths; each ignores the other. */
module.exports = (files) => ({
  filtered: files.filter((file) => current().wants(file)).flatMap((test) => [test, { test }]),
});

module.exports.attach = (report) => {
  report.hide().start("jest");
  require("./jest_cache.cjs");
  process.execArgv.push(`--require=${require.resolve("./jest_cache.cjs")}`);
  report.trace?.jest();
  let output = ownOutputFile();
  if (output) rmSync(output, { force: true });
  else addOptions(`--outputFile=${(output = path.join(report.folder, `${process.pid}.jest`))}`);
  dropOption(/^(--bail(=.*)?|-b|--json)$/);
  addOptions("--json", "--bail=0");
  if (report.units && !process.argv.some((word) => word.startsWith("--filter"))) {
    dropOption(/^--passWithNoTests$/);
    addOptions(`--filter=${__filename}`, "--passWithNoTests");
  }
  lastOfAll(() => {
    if (!existsSync(output)) return;
    const { testResults, wasInterrupted } = JSON.parse(readFileSync(output, "utf8"));
    for (const file of testResults.sort(byOutcomes)) record(report, file);
    report.end(!wasInterrupted && !testResults.some((file) => LOST_WORKER.test(file.message)));
  });
};
