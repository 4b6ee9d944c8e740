"""Rules that are spelled out: in the config, in an `earned` block, or in a pack."""

import re
from collections.abc import Iterable
from typing import Any

from earned.config.drift import Pack, RuleSettings, Severity
from earned.drift.naming import CASES
from earned.drift.rule import (
    PROGRAMMING_LANGUAGES,
    Check,
    FileLength,
    FileName,
    Import,
    Protected,
    Regex,
    Rule,
    Rulebook,
    Scope,
    Syntax,
    Tokens,
)
from earned.syntax.languages import JS, TS

_LANGUAGES = {
    **{name: (name,) for name in (*PROGRAMMING_LANGUAGES, "bash", "css")},
    "typescript": TS,
}


def add_explicit(book: Rulebook, rules: Iterable[RuleSettings], source: str) -> None:
    """A rule that cannot work is skipped with a warning."""
    for settings in rules:
        if problem := _problem(settings):
            book.warnings.append(f"rule {settings.id} ({source}) is skipped: {problem}")
            continue
        check, default_message = _check(settings)
        scope = Scope(
            languages=_LANGUAGES[settings.language.lower()] if settings.language else (),
            globs=(settings.globs,) if settings.globs else (),
            exclude=settings.exclude,
        )
        book.rules.append(
            Rule(
                id=settings.id,
                checks=(check,),
                scope=scope,
                severity=settings.severity,
                message=settings.message or default_message,
                source=source,
            )
        )


def _problem(settings: RuleSettings) -> str | None:
    if settings.language and settings.language.lower() not in _LANGUAGES:
        return f"language must be one of {', '.join(sorted(_LANGUAGES))}"
    pattern = settings.regex or settings.file_name
    if pattern and pattern not in CASES:
        import regex

        try:
            regex.compile(pattern)
        except (regex.error, RecursionError) as error:
            return f"invalid regex: {error}"
    return None


def _check(settings: RuleSettings) -> tuple[Check, str]:
    if pattern := settings.pattern:
        words = re.findall(r"(?<![\w$])[A-Za-z_]\w+", pattern)
        needle = max(words, key=len, default="")
        return Syntax({"pattern": pattern}, needle), f"Do not write `{pattern}`"
    if settings.regex:
        return Regex(settings.regex, settings.within), f"Nothing may match `{settings.regex}`"
    if settings.import_:
        return Import(settings.import_), f"Do not import `{settings.import_}`"
    if settings.file_name:
        return FileName(settings.file_name), f"File names must be `{settings.file_name}`"
    if settings.protect:
        return Protected(settings.protect), f"Do not change `{settings.protect}`"
    assert settings.max_lines
    return FileLength(settings.max_lines), f"Keep files within {settings.max_lines} lines"


def pack_rules(pack: Pack) -> list[Rule]:
    """`pan` is the only pack: pan-wizard's conventions for its CommonJS modules."""

    def rule(
        name: str, severity: Severity, message: str, check: Check, glob: str = "*.cjs"
    ) -> Rule:
        return Rule(
            id=name,
            checks=(check,),
            scope=Scope(languages=JS, globs=((glob,),)),
            severity=severity,
            message=message,
            source=f"pack {pack}",
        )

    def call_of(callee: str) -> dict[str, Any]:
        return {"kind": "call_expression", "has": {"field": "function", "regex": callee}}

    to_call = {"stopBy": {"kind": "call_expression"}}
    bare_join = {**call_of(r"^path\.join$"), "inside": {**call_of("^output$"), **to_call}}
    tried = {"kind": "try_statement", "field": "body", "stopBy": "end"}
    unguarded_write = {**call_of(r"\bwriteFileSync$"), "not": {"inside": tried}}
    misnamed_command = {
        "kind": "function_declaration",
        "has": {"field": "parameters", "regex": r"^\(\s*cwd\s*,(?s:.*,)?\s*raw\b"},
        "not": {"has": {"field": "name", "regex": "^cmd"}},
    }
    return [
        rule("no-console-log", "error", "Use output() instead of console.log",
             Tokens(r"\bconsole\.log\b", "console")),
        rule("no-console-error", "error", "Use error() instead of console.error",
             Tokens(r"\bconsole\.error\b", "console")),
        rule("no-existsSync", "warning", "Use safeReadFile() instead of existsSync",
             Tokens(r"\bexistsSync\s*\(", "existsSync")),
        rule("no-throw-to-user", "warning", "Report with error() instead of throwing",
             Tokens(r"\bthrow\s+new\s+Error\b", "throw")),
        rule("toPosix-paths", "warning", "Pass a joined path through toPosix() for output",
             Syntax(bare_join, "path.join")),
        rule("write-try-catch", "warning", "Call writeFileSync inside a try",
             Syntax(unguarded_write, "writeFileSync")),
        rule("cmd-naming", "info", "A function that takes cwd and raw is named cmd…",
             Syntax(misnamed_command, "raw"), "**/lib/**/*.cjs"),
    ]  # fmt: skip
