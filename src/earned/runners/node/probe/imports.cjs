// Finds which modules of a process import which. `require` keeps such a list, and `import` none.
"use strict";
// Tests may replace any of these, so they are bound now.
const { openSync, readFileSync, writeSync } = require("fs");
const Module = require("module");
const { join } = require("path");
const { pathToFileURL } = require("url");
const { isModuleNamespaceObject } = require("util").types;
const { inside } = require("./marks.cjs");

// A file, because before Node 22.15 the hook runs in a thread of its own.
const LOG = join(__dirname, "..", "reports", `${process.pid}.imports`);
const log = openSync(LOG, "a");

const nameOf = (url) => (url?.startsWith("file:") && inside(url)) || "";

exports.resolve = (specifier, context, next) => {
  const { parentURL } = context;
  const note = (found) => {
    const name = nameOf(found.url);
    if (name) writeSync(log, `${nameOf(parentURL)}\0${name}\0\n`);
    return found;
  };
  const found = next(specifier, context);
  return found.then ? found.then(note) : note(found);
};

exports.start = () => {
  if (Module.registerHooks) Module.registerHooks({ resolve: exports.resolve });
  else Module.register(pathToFileURL(__filename));
};

/** For each of the project's files, those that it loaded. Empty text stands for all packages. */
exports.graph = () => {
  const lines = readFileSync(LOG, "utf8").split("\0\n").slice(0, -1);
  const pairs = lines.map((line) => line.split("\0"));
  // A module that a test has taken out of the cache is still its parent's child.
  const modules = new Set(Object.values(require.cache));
  for (const parent of modules) {
    for (const child of parent?.children ?? []) {
      modules.add(child);
      pairs.push([inside(parent.filename) ?? "", inside(child.filename)]);
    }
  }
  const graph = new Map();
  for (const [parent, child] of pairs) {
    if (child) graph.set(parent, (graph.get(parent) ?? new Set()).add(child));
  }
  return graph;
};

/** The older hook is not told what an ES module imports, if that module is itself required. */
exports.hasGaps = () =>
  !Module.registerHooks &&
  Object.entries(require.cache).some(([file, it]) => inside(file) && isModuleNamespaceObject(it?.exports));
