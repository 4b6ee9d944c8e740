"""What a file imports, in one shape for every language."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from earned.syntax.languages import JS, language_of


class Imported(NamedTuple):
    module: str
    """As written."""
    name: str
    """What is taken from the module; empty for the module itself."""
    alias: str
    """What the file calls it."""
    offset: int
    statement: int
    """Where the statement starts, to ask whether that is code at all."""


def segments(name: str) -> tuple[str, ...]:
    """`a.b`, `a::b`, `a/b` and `a\\b` are one path."""
    name = re.sub(r"^(node|package):", "", name)
    return tuple(part for part in re.split(r"[./\\:]+", name) if part)


def resolved(module: str, importer: str) -> str | None:
    """The repository path that a relative import points at."""
    if not module.startswith("."):
        return None
    if importer.endswith((".py", ".pyi")):
        name = module.lstrip(".")
        module = "../" * (len(module) - len(name) - 1) + name.replace(".", "/")
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))


def _members(found: re.Match[str], group: str) -> Iterator[tuple[str, str, int]]:
    """The name, alias and offset of each entry in `a, b as c`."""
    entries = re.finditer(
        r"(?:#|//).*|(?:type\s+)?([\w.$*]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?", found[group] or ""
    )
    for entry in entries:
        if entry[1]:
            yield entry[1], entry[2] or entry[1], found.start(group) + entry.start(1)


def _python(text: str) -> Iterator[Imported]:
    statement = (
        r"\b(?:from[ \t]+(?P<module>[\w.]+)[ \t]+)?import\b[ \t]*"
        r"(?P<names>\([^()]*\)|(?:\\\n|[^\n;#])+)"
    )
    for found in re.finditer(statement, text):
        start, module = found.start(), found["module"]
        if module:
            yield Imported(module, "", "", start, start)
        for name, alias, offset in _members(found, "names"):
            yield Imported(module or name, name if module else "", alias, offset, start)


def _javascript(text: str) -> Iterator[Imported]:
    module = r"""["'`](?P<module>[^"'`\n]+)["'`]"""
    names = r"(?:\{(?P<names>[^{}]*)\})?"
    forms = (
        rf"\b(?:import|export)(?: type)?\s*(?:\* as )?(?P<whole>[\w$*]+)?,? ?{names}\s*from\s*",
        rf"(?:\b(?:const|let|var) (?P<whole>[\w$]+)?{names} ?= ?(?:await )?)?"
        r"(?<![\w.$])(?:require\s*\(|import\s*\(?)\s*",
    )
    for form in forms:
        for found in re.finditer(form + module, text):
            start, source = found.start(), found["module"]
            yield Imported(source, "", found["whole"] or "", found.start("module"), start)
            for name, alias, offset in _members(found, "names"):
                yield Imported(source, name, alias, offset, start)


def _go(text: str) -> Iterator[Imported]:
    for found in re.finditer(r"(?m)^import\s*(\((?://.*|[^()])*?\)|.*)", text):
        for spec in re.finditer(r'//.*|(?:([\w.]+)[ \t]+)?"([^"\n]+)"', found[1]):
            if module := spec[2]:
                alias = spec[1] or module.rpartition("/")[2]
                yield Imported(module, "", alias, found.start(1) + spec.start(), found.start())


def _rust(text: str) -> Iterator[Imported]:
    for found in re.finditer(r"\b(?:use|extern crate)\s+([\w\s:{},*]+);", text):
        prefixes, path = [""], ""
        for token in re.finditer(r"([\w:*]+)(?:\s+as\s+(\w+))?(\s*\{)?|\}", found[1]):
            if not token[1]:
                prefixes = prefixes[:-1] or [""]
                continue
            path = prefixes[-1] + token[1]
            if token[3]:
                prefixes.append(path)
                continue
            path = path.removesuffix("::self")
            alias = token[2] or path.rpartition(":")[2]
            yield Imported(path, "", alias, found.start(1) + token.start(), found.start())


def _one_a_line(keyword: str) -> Callable[[str], Iterator[Imported]]:
    statement = rf"""(?m)^[ \t]*({keyword})[ \t(]*["'<]?([\w./\\:@*-]+)"""

    def read(text: str) -> Iterator[Imported]:
        for found in re.finditer(statement, text):
            alias = "".join(segments(found[2])[-1:])
            yield Imported(found[2], "", alias, found.start(2), found.start(1))

    return read


_READERS: dict[str | None, Callable[[str], Iterator[Imported]]] = {
    "python": _python,
    "go": _go,
    "rust": _rust,
    **dict.fromkeys(JS, _javascript),
    **dict.fromkeys(("c", "cpp"), _one_a_line(r"#\s*include")),
    **dict.fromkeys(
        ("java", "kotlin", "scala", "swift", "dart"),
        _one_a_line(r"(?:@testable )?import(?: static)?\b"),
    ),
    "csharp": _one_a_line(r"(?:global )?using(?: static)? (?!var\b|\()(?:\w+ = )?"),
    "php": _one_a_line(r"use(?: function| const)?\b"),
    "ruby": _one_a_line(r"require(?:_relative)?\b"),
    "elixir": _one_a_line(r"(?:import|alias|use|require)\b"),
    "lua": _one_a_line(r"(?:local \w+ = )?require\b"),
}


def imports_in(text: str, language: str | None) -> Iterator[Imported]:
    """Whatever reads like an import. The caller drops those in comments and strings."""
    return _READERS[language](text) if language in _READERS else iter(())


def words_imported(path: str, text: str) -> list[str]:
    """Every part of the names that a file imports, or otherwise takes from another file."""
    imported = (f"{each.module}.{each.name}" for each in imports_in(text, language_of(path)))
    # Rust's modules and Java's base classes come in with no import.
    declared = re.findall(r"\b(?:mod|extends)\s+([\w.]+)", text)
    return list(dict.fromkeys(word for name in (*imported, *declared) for word in segments(name)))


def module_name(path: str) -> str:
    """The word by which an import names the file."""
    folder, name = posixpath.split(path)
    stem = posixpath.splitext(name)[0]
    return posixpath.basename(folder) if stem in ("index", "__init__", "mod") else stem
