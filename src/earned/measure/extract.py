"""From what a command printed to a metric's value."""

import math
import re
import shlex

from earned.config.settings import Metric, RegexExtract
from earned.model.errors import ConfigError
from earned.model.text import uncoloured
from earned.process.command import Finished

REGEX_SECONDS = 1
_LAST_PAGE = 4096
_NUMBER = re.compile(
    r"""(?:(?<![\w.])-)?                            # a sign, but not the dash of `3-4`
        (?: (?<![\d,])\d{1,3}(?:,\d{3})+(?!,?\d)(?:\.\d+)?
          | \d+(?:\.\d+)?
          | (?<![\w.])\.\d+ )
        (?:[eE][-+]?\d+)?""",
    re.VERBOSE | re.ASCII,
)
_SHELL_NOT_FOUND = re.compile(
    r"^(?:\S*/)?(?:\w*sh|env|make(?:\[\d+\])?|xargs): (?:(?:line )?\d+: )?(?:exec: )?"
    r"['‘]?(?P<name>[^\s:'’]+)['’]?: (?:(?:command )?not found|No such file or directory)$"
    r"|^'(?P<windows>[^']+)' is not recognized as an internal or external command",
    re.MULTILINE,
)
_LAUNCHER_NOT_FOUND = re.compile(
    r"^\S*python[\d.]*(?:\.exe)?: (?:No module named |can't open file )"
    r"|^pyenv: \S+: command not found"
    r"|^npm (?:ERR!|error) (?:Missing script|could not determine executable|npx canceled)"
    r"|^error: (?:no such command|Failed to spawn): "
    r"|^make: \*\*\* No (?:rule to make target '[^']*'\.|targets specified)",
    re.MULTILINE,
)
_NOT_FOUND_EXITS = (126, 127, 9009)


def last_number(text: str) -> float | None:
    # Output can be megabytes long, and the number is nearly always on its last lines.
    last_lines = text[text.rfind("\n", 0, max(0, len(text) - _LAST_PAGE)) + 1 :]
    numbers = _NUMBER.findall(last_lines) or _NUMBER.findall(text)
    value = float(numbers[-1].replace(",", "")) if numbers else math.nan
    return value if math.isfinite(value) else None


def value_of(metric: Metric, done: Finished) -> float | None:
    if metric.extract == "exit":
        return float(done.exit_code == 0)
    text = uncoloured(f"{done.stdout}\n{done.stderr}" if done.exit_code else done.stdout)
    if isinstance(metric.extract, RegexExtract):
        return _captured(metric.name, metric.extract.regex, text)
    if metric.extract == "lines":
        return None if done.truncated else float(sum(bool(x.strip()) for x in text.split("\n")))
    return last_number(text)


def _captured(name: str, pattern: str, text: str) -> float | None:
    import regex

    try:
        found = regex.search(pattern, text, timeout=REGEX_SECONDS)
    except regex.error as error:
        raise ConfigError(f"metric {name}: the regex is not valid: {error}") from error
    except TimeoutError as error:
        raise ConfigError(
            f"metric {name}: the regex ran for over {REGEX_SECONDS} s; make it simpler"
        ) from error
    return last_number(found[1 if found.re.groups else 0] or "") if found else None


def command_is_missing(metric: Metric, done: Finished) -> bool:
    """Also when a pipe hid it: without ruff, `ruff check | wc -l` prints 0 and succeeds."""
    if done.exit_code in _NOT_FOUND_EXITS:
        return True
    if metric.extract == "exit" and done.exit_code == 0:
        return False
    text = uncoloured(f"{done.stderr[-_LAST_PAGE:]}\n{done.stdout[-_LAST_PAGE:]}")
    if _LAUNCHER_NOT_FOUND.search(text):
        return True
    names = {found["name"] or found["windows"] for found in _SHELL_NOT_FOUND.finditer(text)}
    # A script that carries on without some optional program has still measured something.
    return bool(names) and (done.exit_code != 0 or not names.isdisjoint(words_of(metric.cmd)))


def words_of(cmd: str) -> list[str]:
    lexer = shlex.shlex(cmd, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:
        return cmd.split()
