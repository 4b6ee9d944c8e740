// Makes ts-jest's cache fit a cell, where trees take turns at the same path.
//
// It keeps a file's code, and the fact that its types were right, for as long as the files up to
// two imports away keep their times. That is stale when a type or a `const enum` changes further
// off, and needlessly lost whenever a file is written again. We go by the types that it can see.
"use strict";
const { createHash, randomUUID } = require("crypto");
const { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = require("fs");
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

/** These files, and all to which `next` leads from them. */
function reachedFrom(files, next) {
  const reached = new Set(files);
  for (const file of reached) next(file).forEach((each) => reached.add(each));
  return [...reached];
}

/** One way to read the project's files: each one's imports and digest, by the text that it gives. */
function viewOf(compiler, read) {
  const { preProcessFile } = compiler.configSet.compilerModule;
  const textOf = remembering(read);
  const resolved = (module, file) => compiler._resolveModuleName(module, file).resolvedModule;
  const importsOf = remembering((file) =>
    preProcessFile(textOf(file), true, true)
      .importedFiles.map(({ fileName }) => resolved(fileName, file)?.resolvedFileName)
      .filter(isOwn),
  );
  const ownDigest = remembering((file) => digest([file, textOf(file)]));
  return { textOf, importsOf, digestFrom: (files) => digest(reachedFrom(files, importsOf).map(ownDigest)) };
}

/** As `tsc --declaration` would write them. Undefined if they would not tell all. */
function declarationsOf(service, file) {
  const source = service.getProgram().getSourceFile(file);
  if (!source || source.text.includes("@internal")) return undefined;
  try {
    const { emitSkipped, diagnostics, outputFiles } = service.getEmitOutput(file, true, true);
    const isWhole = !emitSkipped && !diagnostics?.length;
    return isWhole ? outputFiles.find(({ name }) => !name.endsWith(".map"))?.text : undefined;
  } catch {
    // The project never asked for them, so its tests must not fail for it.
    return undefined;
  }
}

/** Whether its types are seen without an import. */
function isGlobal({ isExternalModule }, source) {
  const isScript = /\.[cm]?tsx?$/.test(source.fileName) && !isExternalModule(source);
  return isScript || DECLARES_GLOBALLY.test(source.text);
}

/** Returns a function from a file to a digest of all that its compiler takes from other files. */
function surroundingsFor(compiler) {
  const { compilerModule, resolvedTransformers, tsCacheDir } = compiler.configSet;
  const sources = viewOf(compiler, (file) => compilerModule.sys.readFile(file) ?? "");
  const known = compiler.program.getSourceFiles();
  const globals = known
    .filter((source) => isOwn(source.fileName) && isGlobal(compilerModule, source))
    .map(({ fileName }) => fileName);
  const packages = known.filter(({ fileName }) => !isOwn(fileName));
  const installed = digest(packages.map(({ fileName, text }) => `${text.length} ${fileName}`).sort());
  const digestFrom = (view, files) => digest([installed, view.digestFrom([...files, ...globals])]);
  const types = viewOf(compiler, (file) => {
    const kept = path.join(tsCacheDir, `${digestFrom(sources, [file])}.d.ts`);
    if (!existsSync(kept)) {
      // Another worker must not read half of it.
      const draft = `${kept}.${randomUUID()}`;
      writeFileSync(draft, declarationsOf(compiler._languageService, file) ?? sources.textOf(file));
      renameSync(draft, kept);
    }
    return readFileSync(kept, "utf8");
  });
  // One transformer is ts-jest's own. Any other may make code from whatever it finds.
  const hasPlugins = Object.values(resolvedTransformers).flat().length > 1;
  mkdirSync(tsCacheDir, { recursive: true });
  return (file) => {
    const view = hasPlugins || LOOKS_INSIDE.test(sources.textOf(file)) ? sources : types;
    return digestFrom(view, sources.importsOf(file));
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
