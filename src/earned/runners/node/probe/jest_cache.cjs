// Trees take turns at one path, so what Jest compiled for one is there for the next.
// This makes its keys hold all that the code depends on, and nothing that differs from run to run.
"use strict";
const { readFileSync } = require("fs");
const Module = require("module");
const { sep } = require("path");
const { afterLoading, around, before } = require("./marks.cjs");
const { digest } = require("./ts_jest.cjs");

/** The text of each of the project's modules that was loaded to make a transformer or a key. */
const plugins = new Set();
let preparations = 0;

before(Module.prototype, "load", (file) => {
  if (preparations && !file.includes(`${sep}node_modules${sep}`)) plugins.add(readFileSync(file, "utf8"));
});

/** Do something that loads plugins, and then `finish` its result, which may come as a promise. */
function preparing(finish) {
  return (call, given) => {
    const leave = () => (preparations -= 1);
    let result;
    preparations += 1;
    try {
      result = call(...given);
    } finally {
      if (!result?.then) leave();
    }
    return result.then ? result.finally(leave).then(finish) : finish(result);
  };
}

const withPlugins = (key) => (plugins.size ? digest([key, ...[...plugins].sort()]) : key);

function withOurKeys(transformer) {
  for (const name of ["_getCacheKey", "_getCacheKeyAsync"]) around(transformer, name, preparing(withPlugins));
  return transformer;
}

afterLoading("@jest/transform/build/index.js", (exports, module) => {
  // Its own exports cannot be changed.
  module.exports = { ...exports, __esModule: true };
  around(module.exports, "createScriptTransformer", preparing(withOurKeys));
  // The settings are in each key, and our filter would give runs of some files a cache of their own.
  around(module.exports, "createScriptTransformer", (create, [settings, ...rest]) =>
    create(settings.filter ? { ...settings, filter: undefined } : settings, ...rest),
  );
});

// Jest's workers are given this file too, and need not pass it on.
process.execArgv = process.execArgv.filter((option) => !option.endsWith(__filename));
