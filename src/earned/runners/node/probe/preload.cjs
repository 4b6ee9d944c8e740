// Loaded into every Node process of a command; attaches a probe to those that are test runners.
"use strict";
const { existsSync, realpathSync } = require("fs");

const RUNNERS = [
  [/\/(jest|jest-cli)\/bin\/jest\.js$|\/react-scripts\/scripts\/test\.js$/, "./jest.cjs"],
  [/\/vitest\/vitest\.mjs$/, "./vitest.cjs"],
  [/\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli(\/cli\.js)?)$/, "./mocha.cjs"],
  [/\/ava\/(entrypoints\/)?cli\.m?js$/, "./ava.cjs"],
  [/\/(playwright|@playwright\/test)\/cli\.js$/, "./playwright.cjs"],
  [/\/(c8|nyc)\/bin\/(c8|nyc)\.js$/, "./coverage.cjs"],
  [/\/turbo\/bin\/turbo$/, "./turbo.cjs"],
  [/\/(bin\/pnpm\.[cm]js|corepack\/dist\/pnpm\.js)$/, "./pnpm.cjs"],
];
const ONLY_ASKS = /^--(version|help|listTests|showConfig|clearCache|init)$/;

// Deno obeys NODE_OPTIONS too, and may not let us read a file or a variable.
const isNode = !process.versions.deno && !process.versions.bun;
const report = isNode && require("worker_threads").isMainThread && require("./report.cjs").current();
const script = report && process.argv[1];
if (script && existsSync(script) && !process.argv.some((word) => ONLY_ASKS.test(word))) {
  const main = realpathSync(script);
  const runner = RUNNERS.find(([pattern]) => pattern.test(main.replace(/\\/g, "/")));
  if (process.env.NODE_TEST_CONTEXT) require("./node_test.cjs").attach(report, main);
  else if (runner) require(runner[1]).attach(report, main);
  else if (!process.execArgv.includes("--test") && !main.includes("node_modules")) report.trace?.step();
}
