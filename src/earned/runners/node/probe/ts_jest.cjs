// Makes ts-jest's cache fit a cell, where trees take turns at the same path.
//
// It keeps a file's code, and the fact that its types were right, for as long as the files up to
// two imports away keep their times. That is stale when a type or a `const enum` changes further
// off, and needlessly lost whenever a file is written again. We go by the types that it can see.
"use strict";
const { createHash } = require("crypto");
const { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } = require("fs");
const path = require("path");
const { afterLoading, around } = require("./marks.cjs");

const DECLARES_GLOBALLY = /\bdeclare\s+(global|module)\b/;
// Declarations leave out the types of private members, which `object["name"]` can still reach.
const LOOKS_INSIDE = /[\w$)\]!.]\[\s*["'`]/;

const digest = (texts) => createHash("sha1").update(texts.join("\0")).digest("hex");
const isOwn = (file) => file && !file.includes("/node_modules/");

/** The same function, which works out each file's answer only once. */
function remembering(answerFor) {
  const answers = new Map();
  return (file) => answers.get(file) ?? answers.set(file, answerFor(file)).get(file);
}

/** Returns a function from a file to a digest of all that its compiler takes from other files. */
function surroundingsFor(compiler) {
  const { compilerModule: ts, resolvedTransformers, tsCacheDir } = compiler.configSet;
  const textOf = remembering((file) => ts.sys.readFile(file) ?? "");
  const textDigest = remembering((file) => digest([file, textOf(file)]));
  const importsOf = remembering((file) =>
    ts
      .preProcessFile(textOf(file), true, true)
      .importedFiles.map(({ fileName }) => compiler._resolveModuleName(fileName, file))
      .map(({ resolvedModule }) => resolvedModule?.resolvedFileName)
      .filter(isOwn),
  );
  const isScript = (source) => /\.[cm]?tsx?$/.test(source.fileName) && !ts.isExternalModule(source);
  const globals = compiler.program
    .getSourceFiles()
    .filter((source) => isOwn(source.fileName) && (isScript(source) || DECLARES_GLOBALLY.test(source.text)))
    .map((source) => source.fileName);

  function seenFrom(file) {
    const seen = new Set([...importsOf(file), ...globals]);
    for (const each of seen) importsOf(each).forEach((next) => seen.add(next));
    return [...seen];
  }

  /** As `tsc --declaration` would write them. The file's whole text, if that cannot be had. */
  function declarationsOf(file) {
    const service = compiler._languageService;
    const isTold = service.getProgram().getSourceFile(file) && !textOf(file).includes("@internal");
    const output = isTold && service.getEmitOutput(file, true, true);
    const isWhole = output && !output.emitSkipped && !output.diagnostics?.length;
    const written = isWhole && output.outputFiles.find(({ name }) => !name.endsWith(".map"));
    return written ? written.text : textOf(file);
  }

  const typesDigest = remembering((file) => {
    const kept = path.join(tsCacheDir, `types-${digest([file, ...seenFrom(file)].map(textDigest))}`);
    const known = existsSync(kept) && readFileSync(kept, "utf8");
    if (known) return known;
    const found = digest([file, declarationsOf(file)]);
    writeFileSync(kept, found);
    return found;
  });

  // One transformer is ts-jest's own. Any other may make code from whatever it finds.
  const hasPlugins = Object.values(resolvedTransformers).flat().length > 1;
  mkdirSync(tsCacheDir, { recursive: true });
  return (file) => {
    const goesByText = hasPlugins || LOOKS_INSIDE.test(textOf(file));
    return digest(seenFrom(file).map(goesByText ? textDigest : typesDigest));
  };
}

const surroundings = new WeakMap();

/** The names and times of the files that this returns go into ts-jest's key, so we make one. */
function resolvedModules(own, given) {
  if (!this.program || !this._languageService || !this._resolveModuleName) return own(...given);
  if (!surroundings.has(this)) surroundings.set(this, surroundingsFor(this));
  const token = path.join(this.configSet.tsCacheDir, surroundings.get(this)(given[1]));
  appendFileSync(token, "");
  return [token];
}

afterLoading("ts-jest/dist/legacy/compiler/ts-compiler.js", ({ TsCompiler }) => {
  around(TsCompiler.prototype, "getResolvedModules", resolvedModules);
});

module.exports = { digest };
