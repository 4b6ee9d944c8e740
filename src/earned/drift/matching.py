"""Where one rule is broken in one file, whoever wrote those lines."""

import re
from collections.abc import Iterator
from posixpath import basename
from typing import TYPE_CHECKING, Any

from earned.drift import code as syntax
from earned.drift.change import Change, ChangedFile
from earned.drift.code import Code
from earned.drift.naming import CASES, file_in_case, in_case
from earned.drift.places import covers, holds_replacement, is_test_code, matches
from earned.drift.rule import (
    PROGRAMMING_LANGUAGES,
    DeclaredName,
    FileCheck,
    FileLength,
    FileName,
    Import,
    LineCheck,
    Protected,
    Regex,
    Rule,
    Syntax,
    Tokens,
    Use,
)
from earned.syntax.imports import Imported, resolved, segments
from earned.syntax.languages import JS

if TYPE_CHECKING:
    from ast_grep_py import SgNode

REGEX_SECONDS = 1

DECLARATIONS = {
    "function": {
        "python": ["function_definition"],
        "rust": ["function_item"],
        "ruby": ["method"],
        "java": ["method_declaration"],
        "csharp": ["method_declaration"],
        "php": ["method_declaration", "function_definition"],
        **{language: ["function_declaration"] for language in (*JS, "swift")},
    },
    "type": {
        "python": ["class_definition"],
        "rust": ["struct_item", "enum_item", "trait_item"],
        "ruby": ["class"],
        **{language: ["class_declaration"] for language in (*JS, "swift")},
        **{
            language: ["class_declaration", "interface_declaration", "enum_declaration"]
            for language in ("typescript", "tsx", "java", "csharp", "php")
        },
    },
}
# Names that a framework looks up.
_DICTATED_FUNCTION = re.compile(r"(async)?(setUp|tearDown)\w*|(visit|do)_\w+|[A-Z]+", re.ASCII)


_GO_STANDARD = frozenset("log errors fmt io os time sync context flag http json rand sort".split())


class RuleError(Exception):
    """A user's rule could not be run on a file."""


def broken_lines(rule: Rule, code: Code) -> set[int]:
    scope = rule.scope
    if not _in_reach(rule, code.path, code.language):
        return set()
    tests_inline = code.language == "rust" and not is_test_code(code.path)
    if scope.tests not in (None, is_test_code(code.path)) and not tests_inline:
        return set()
    offsets = [
        offset
        for check in rule.checks
        if not isinstance(check, FileCheck) and _speaks(check, rule, code.language)
        for offset in _offsets(check, rule, code)
    ]
    if not offsets or code.is_foreign or holds_replacement(rule, code.path):
        return set()
    if not covers(scope, code.path):
        return set()
    if code.language:
        nodes = code.nodes_at(offsets)
        wrappers = {part for name in rule.replacements for part in re.findall(r"^\w+", name)}
        offsets = [
            offset
            for offset, node in nodes.items()
            if not (wrappers and wrappers & syntax.enclosing_names(node))
            and (not tests_inline or scope.tests in (None, syntax.in_rust_test(node)))
        ]
    return {code.line_at(offset) for offset in offsets}


def breaks_file(rule: Rule, file: ChangedFile, language: str | None, change: Change) -> bool:
    checks = [check for check in rule.checks if isinstance(check, FileCheck)]
    return (
        bool(checks)
        and _in_reach(rule, file.path, language)
        and rule.scope.tests in (None, is_test_code(file.path))
        and any(_breaks_file(check, rule.scope.folder, file, change) for check in checks)
        and covers(rule.scope, file.path)
    )


def _in_reach(rule: Rule, path: str, language: str | None) -> bool:
    languages = rule.scope.languages
    return path.startswith(rule.scope.folder) and (not languages or language in languages)


def _speaks(check: LineCheck, rule: Rule, language: str | None) -> bool:
    if isinstance(check, Regex):
        return language is not None or check.within != "comments"
    own = check.languages if isinstance(check, Tokens | Syntax) else ()
    return language in (own or rule.scope.languages or PROGRAMMING_LANGUAGES)


def _breaks_file(check: FileCheck, folder: str, file: ChangedFile, change: Change) -> bool:
    match check:
        case Protected():
            if file.edit not in check.edits or not matches((check.glob,), file.path, folder):
                return False
            if "modified" not in check.edits and change.was_moved(file):
                return False
            sources = (*check.generated_from, f"!{check.glob}") if check.generated_from else ()
            return not change.touches(sources, folder)
        case FileName():
            if file.edit != "added" or change.was_moved(file):
                return False
            if check.style in CASES:
                return not file_in_case(file.path, check.style)
            return not _user_matches(rf"^(?:{check.style})$", basename(file.path))
        case FileLength():
            was_short = len(file.old_lines) <= check.limit and not change.was_moved(file)
            return was_short and len(file.new_lines) > check.limit


def _offsets(check: LineCheck, rule: Rule, code: Code) -> list[int]:
    match check:
        case Tokens():
            return _tokens(check, code)
        case Syntax():
            return [node.range().start.index for node in _find(check, code)]
        case Import():
            needle = "".join(segments(check.module.rstrip("*"))[-1:])
            imports = code.imports if needle in code.text else []
            return [each.offset for each in imports if _is_banned(each, check, code.path)]
        case Use():
            return list(_aliased_calls(check, code))
        case DeclaredName():
            names = declared_names(code, check.of)
            return [n.range().start.index for n in names if not in_case(n.text(), check.style)]
        case Regex():
            offsets = _user_matches(check.regex, code.text)
            if check.within == "anywhere" or not code.language:
                return offsets
            nodes = code.nodes_at(offsets)
            return [at for at, node in nodes.items() if syntax.region_of(node) == check.within]


def _tokens(check: Tokens, code: Code) -> list[int]:
    if check.needle not in code.text:
        return []
    # A group marks the place to report, where the match starts with mere context.
    found = {
        each.start(each.lastgroup or 0): each[0] for each in re.finditer(check.regex, code.text)
    }
    if check.within == "anywhere":
        return list(found)
    offsets = []
    for offset, node in code.nodes_at(found).items():
        if syntax.region_of(node) != check.within:
            continue
        names_it = re.fullmatch(r"[\w.:\\]+\s*[(<]?", found[offset])
        if check.within == "code" and names_it and _is_no_use(node):
            continue
        offsets.append(offset)
    return [] if offsets and check.word and _is_shadowed(check, code) else offsets


def _is_shadowed(check: Tokens, code: Code) -> bool:
    for imported in code.imports:
        is_other_module = not imported.name and not _is_banned(
            imported, Import(check.word), code.path
        )
        if (
            imported.alias == check.word
            and check.word.islower()
            and (check.is_builtin or is_other_module)
        ):
            return True
    return code.binds(check.word)


def _is_no_use(node: "SgNode") -> bool:
    return syntax.is_being_defined(node) or syntax.in_import(node)


def _find(check: Syntax, code: Code) -> list["SgNode"]:
    if check.needle not in code.text:
        return []
    config: Any = {"rule": check.rule}
    try:
        return code.root.find_all(config)
    except RuntimeError as error:
        raise RuleError(f"its pattern is not valid {code.language}") from error


def declared_names(code: Code, of: str) -> list["SgNode"]:
    kinds = DECLARATIONS[of].get(code.language or "", [])
    nodes = [node for kind in kinds for node in code.root.find_all(kind=kind)]
    names = [name for node in nodes if (name := node.field("name"))]
    if of == "type":
        return names
    has_components = code.language in JS and bool(re.search("/>|</", code.text))
    return [
        name
        for name in names
        if not _DICTATED_FUNCTION.fullmatch(name.text())
        and not (has_components and name.text()[:1].isupper())
        and not (code.language == "java" and is_test_code(code.path))
    ]


def _is_banned(imported: Imported, check: Import, importer: str) -> bool:
    banned = segments(check.module.rstrip("*"))
    is_path = "/" in check.module and not check.module.startswith("@")
    if target := resolved(imported.module, importer):
        if check.module.startswith("."):
            return not imported.name and imported.module.startswith(check.module.rstrip("*"))
        if not is_path and len(banned) == 1:
            return False
    module = segments(target or imported.module)
    if check.name:
        # A default import has no name but the one that the file gives it.
        return (*banned, check.name) in (module, (*module, imported.name or imported.alias))
    if imported.name:
        # `from os import path` imports `os.path`; the module itself has its own entry.
        return (*module, imported.name) == banned
    if not check.submodules:
        return module == banned
    if importer.endswith(".go") and len(banned) == 1:
        # Go names a package by its last part, but `log` is the standard one and not ours.
        return module == banned or (banned[0] in module[1:] and banned[0] not in _GO_STANDARD)
    if module[:1] in (("org",), ("com",), ("io",)) and len(banned) == 1:
        return banned[0] in module[:3]
    if is_path or target:
        if module[:1] in (("@",), ("~",), ("crate",)) and banned[:1] == ("src",):
            module = ("src", *module[1:])
        starts = range(len(module)) if len(banned) > 1 or check.module.endswith("/") else [0]
        if any(module[start : start + len(banned)] == banned for start in starts):
            return True
        banned = banned[1:] if banned[:1] == ("src",) and importer.endswith(".py") else banned
    return bool(banned) and module[: len(banned)] == banned


def _aliased_calls(check: Use, code: Code) -> Iterator[int]:
    wanted = segments(check.name)
    if wanted[-1] not in code.text:
        return
    for alias, path in {
        (each.alias, segments(f"{each.module}.{each.name}")) for each in code.imports
    }:
        for shared in range(1, len(wanted) + 1):
            if alias and path[-shared:] == wanted[:shared]:
                call = r"(?:\.|::)".join(map(re.escape, (alias, *wanted[shared:])))
                yield from _tokens(Tokens(rf"(?<![\w.$:]){call}\s*\("), code)


def _user_matches(pattern: str, text: str) -> list[int]:
    import regex

    try:
        found = regex.finditer(pattern, text, flags=regex.MULTILINE, timeout=REGEX_SECONDS)
        return [each.end() - len(each[0].lstrip() or each[0]) for each in found if each[0]]
    except TimeoutError as error:
        raise RuleError(f"its regex ran for over {REGEX_SECONDS} s") from error
