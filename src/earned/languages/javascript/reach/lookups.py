"""Where imports may lead. Each answer errs towards yes.

Resolvers work in native code and keep their answers, so what they looked for cannot be watched.
Text is searched first, since parsing every module would cost more than the tests that it saves.
"""

from __future__ import annotations

import re
from posixpath import basename, dirname, join, normpath, splitext
from typing import TYPE_CHECKING

from earned.languages.javascript import JavaScript
from earned.languages.nodes import field_text, parse

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LOADERS = "import|[rR]equire"
_COMPUTED_IMPORT = re.compile(
    r"""(?x)
      \b(import|require(\.resolve|Actual|Mock)?|import(Actual|Mock|\.meta\.resolve))
      \s*\((?!\s*(["'][^"'\n]*["']\s*[,)]|\)))
    | \bimport\.meta\.glob | \brequire\.context | \bcreateRequire\(
    """
)
# It makes the same `require` that a CommonJS module has.
_PLAIN_REQUIRE = re.compile(r"\bconst require = (\w+\.)?createRequire\(import\.meta\.url\)")
_STRING = re.compile(r"""(\(\s*|\bfrom\s*|\bimport\s*)?["'`]([\w@#~$./-]+)(?=[?"'`])""")
# A brace marks a message, such as `read from "${file}"`.
_STATIC_IMPORT = re.compile(r"""\b(?:from|import)\s*["']([^"'\n{]+)["']""")
_TYPE_IMPORT = re.compile(r"""(?m)^(import|export) type \{[^}]*\} from ["'][^"'\n]+["']""")
_IMPORTING_CALL = re.compile(r"""(?:import|require|[mM]ock|Actual)\w*\s*\(\s*["']([^"'\n]+)["']""")
_RELATIVE_PATH = re.compile(r"""["'`](\.\.?(?:/[^"'`\n]*)?)["'`]""")


def has_computed_import(path: str, text: str) -> bool:
    text = _PLAIN_REQUIRE.sub("", text)
    if not _COMPUTED_IMPORT.search(text):
        return False
    if not (grammar := JavaScript.suffixes.get(splitext(path)[1])):
        return True
    # The words may only stand in a comment or a message.
    root = parse(text, grammar)
    calls = root.find_all(kind="call_expression", has={"field": "function", "regex": _LOADERS})
    return bool(root.find(kind="ERROR")) or any(map(_is_computed_import, calls))


def _is_computed_import(call: SgNode) -> bool:
    """What it is called on, and its arguments, may hold any text."""
    name = re.split(r"[^\w$.]", field_text(call, "function"))[-1]
    found = _COMPUTED_IMPORT.search(name + field_text(call, "arguments"))
    return bool(found and found.start() < len(name))


def static_imports(text: str) -> list[str]:
    """The modules of its `import` and `export` statements."""
    return _STATIC_IMPORT.findall(_TYPE_IMPORT.sub("", text))


def other_imports(text: str) -> list[str]:
    """The modules that are loaded or mocked by a call, and paths that a library could load."""
    rest = _STATIC_IMPORT.sub("", text)
    paths = [path for path in _RELATIVE_PATH.findall(rest) if path.strip("./")]
    return [*_IMPORTING_CALL.findall(rest), *paths]


def every_import(text: str) -> list[str]:
    """Also those that only take types."""
    return [*_STATIC_IMPORT.findall(text), *other_imports(text)]


def specifiers_of(path: str) -> list[str]:
    """The paths by which it can be imported, without any suffix."""
    stem = _without_suffixes(path)
    return [stem, dirname(stem)] if basename(stem) == "index" else [stem]


def targets_of(importer: str, module: str) -> set[str]:
    """What a relative import may point at, as `specifiers_of` writes it. Empty for any other."""
    if not re.match(r"\.\.?(/|$)", module):
        return set()
    target = normpath(join(dirname(importer), module.partition("?")[0]))
    return {""} if target == "." else {target, _without_suffixes(target)}


def _without_suffixes(path: str) -> str:
    """TypeScript imports `a.ts` as `a.js`, and React Native `a.ios.js` as `a`."""
    return join(dirname(path), re.sub(r"(?<=.)\..*", "", basename(path)))


def words_in_imports_of(path: str) -> list[str]:
    """Text, of which any import of the file holds one."""
    names = [basename(specifier) for specifier in specifiers_of(path)]
    # A folder is also imported as `.`, `..` or `../`.
    dots = [f".{slash}{quote}" for slash in ("", "/") for quote in "'\"`"]
    return [*filter(None, names), *(dots if len(names) > 1 else ())]


def may_import(importer: str, text: str, path: str) -> bool:
    """Whether a string in the text names the file, by a relative path or perhaps by an alias."""
    specifiers = specifiers_of(path)
    for call, written in _STRING.findall(text):
        if targets := targets_of(importer, written):
            if not targets.isdisjoint(specifiers):
                return True
        elif call or "/" in written or "." in written:
            # An alias may stand for any folder, so only the last name tells anything.
            name = basename(specifiers_of(written.rstrip("/").lstrip("@#~$"))[-1])
            if name == basename(specifiers[-1]) or (not name and len(specifiers) > 1 and call):
                return True
    return False
