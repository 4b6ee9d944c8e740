// Gives each of Jest's test files its own copy of every module, and tells whose each copy was.
// For the same text, V8 would use the functions that it has already reported as run.
"use strict";

// Older Nodes lose track of who imports, in code that comes from a cache.
const IMPORTS = /\bimport\s*\(/;
// V8 takes compiled code for any text of the same length, so copies get numbers of one width.
const FIRST_NUMBER = 1e9;
// It is most of the text, and V8 would keep it twice for each copy. Jest reads maps from its cache.
const CLOSING_SOURCE_MAP = /(?<=\n)\/\/# sourceMappingURL=data:[\w/;=,+-]*(?=\s*(\}\}\);)?$)/;

/** V8 gives only this much of a script, and an id that grows. */
const likenessOf = (name, length) => `${length} ${name}`;

function addTo(lists, key, item) {
  if (!lists.has(key)) lists.set(key, []);
  lists.get(key).push(item);
}

/** A module's text, and what spares V8 compiling it again for each copy. */
class Original {
  constructor(text) {
    this.text = text;
    this.withoutMap = text.replace(CLOSING_SOURCE_MAP, "");
    this.isReusable = !IMPORTS.test(text);
  }

  /** A script's code is taken once it has run, since only then is most of it compiled. */
  script(copy, options, compile) {
    this.code ??= this.firstScript?.createCachedData();
    const script = compile(copy, { ...options, cachedData: this.code });
    this.firstScript = this.isReusable && !this.code ? script : undefined;
    return script;
  }

  function(copy, options, compile) {
    const produceCachedData = this.isReusable && !this.code;
    const compiled = compile(copy, { ...options, cachedData: this.code, produceCachedData });
    this.code ??= compiled.cachedData;
    return compiled;
  }

  module(copy, options, compile) {
    return compile(copy, options);
  }
}

class Copies {
  constructor() {
    this.number = FIRST_NUMBER;
    this.originals = new Map();
    /** For the copies that look alike to V8, their owners in the order of compiling. */
    this.owners = new Map();
  }

  /** Compile a new copy of the text as a `kind`: a script, a function or a module. */
  compile({ owner, name, text, kind, parameters, options }, compile) {
    const way = [kind, name, parameters, options.lineOffset, options.columnOffset].join();
    if (this.originals.get(way)?.text !== text) this.originals.set(way, new Original(text));
    const original = this.originals.get(way);
    const copy = `${original.withoutMap}\n// ${(this.number += 1)}`;
    const compiled = original[kind](copy, options, compile);
    addTo(this.owners, likenessOf(name, copy.length), owner);
    return compiled;
  }

  /** By owner, the scripts that V8 has just reported. Those of a doubtful owner are left out. */
  claim(scripts) {
    const alike = new Map();
    for (const script of scripts.sort((one, other) => one.id - other.id)) {
      addTo(alike, likenessOf(script.name, script.length), script);
    }
    const owned = new Map();
    for (const [likeness, owners] of this.owners) {
      const found = alike.get(likeness);
      if (found?.length === owners.length) owners.forEach((owner, at) => addTo(owned, owner, found[at]));
    }
    this.owners.clear();
    // Code that is taken from now on would carry V8's word that its functions were reported.
    for (const original of this.originals.values()) original.firstScript = undefined;
    return owned;
  }
}

module.exports = { Copies };
