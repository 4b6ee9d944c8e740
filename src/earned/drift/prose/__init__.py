"""Reading rules out of Markdown. Imported only when a file is not in the cache.

`reader` takes a document through these steps. Each is a subpackage, and the example is the item
"`a.b()` has no place outside tests" under the heading "Python".

1. `markdown` splits the text into blocks, each with the headings above it.
2. `sentences` splits a block into statements that can be read alone. Every piece of code becomes
   one opaque mark, list items and table rows become whole sentences, and "it" gets its referent.
3. `idioms` rewrites other ways of saying a thing into a few plain ones:
   "`a.b()` is banned outside tests".
4. `bans` parses the plain sentence into a verb, the banned code and a severity.
5. `limits` works out where the ban holds, from its phrases, headings, exceptions and the
   sentences before it: in Python files that are not tests.
6. `checks` turns the banned code into searches: calls of `a.b`, under any import alias.

`standalone` reads the rules that are not bans in a sentence, and so skip steps 3 and 4: naming
styles, length limits, bad and good examples, folder listings and `earned` blocks. `lexicon` holds
the word lists that all steps share.

Any step raises `NotCheckable` at words that it cannot account for. A missed rule costs less than a
wrong one, so the instruction is then listed with the reason and is not enforced.
"""
