// The probe for c8 and nyc, which notes whether they check a threshold.
"use strict";
const { afterLoading, before } = require("./marks.cjs");

exports.attach = ({ trace }) => {
  if (!trace) return;
  const note = () => trace.needsEveryTest();
  afterLoading("c8/lib/commands/check-coverage.js", (c8) => before(c8, "checkCoverages", note));
  afterLoading("nyc/index.js", (Nyc) => before(Nyc.prototype, "checkCoverage", note));
};
