"""One config file: parsed, respelt and checked, before anything is inherited."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from earned.config.expectations import expectation
from earned.config.settings import Config
from earned.model.errors import ConfigError
from earned.model.text import decode

MAX_CONFIG_BYTES = 1024 * 1024

Table = dict[str, Any]

_PROMPTWHEEL_SPELLINGS = {
    "linkNodeModules": "link_node_modules",
    "linkDirs": "link",
    "timeoutSec": "timeout",
    "gamingThreshold": "gaming_threshold",
    "gamingCheck": "detect_gaming",
    "evaluatorPaths": "yardstick",
}
# PromptWheel links these whole. A cell gets its own, which the user's cannot be damaged through.
_PROVIDED_BY_THE_CELL = ("node_modules", ".venv", "venv", "target")


@dataclass
class Document:
    name: str
    text: str
    table: Table = field(default_factory=dict)
    extends: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def is_json(self) -> bool:
        return self.name.lower().endswith(".json")

    def line_of(self, key: str, after: int = 0) -> int:
        """The first line past `after` that sets the key, or else `after`."""
        spellings = [key, *(old for old, new in _PROMPTWHEEL_SPELLINGS.items() if new == key)]
        pattern = rf"""(^|[\s{{,.\["'])({"|".join(map(re.escape, spellings))})["']?\s*[=:\].]"""
        lines = self.text.split("\n")
        start = max(after - 1, 0)
        hits = (n for n, line in enumerate(lines[start:], start + 1) if re.search(pattern, line))
        return next(hits, after)

    def line_of_metric(self, index: int) -> int:
        starts = list(re.finditer(r"(?m)^\s*\[\[(tool\.earned\.)?metrics\]\]", self.text))
        starts = starts or list(re.finditer(r"""\bname["']?\s*[=:]""", self.text))
        return self.text.count("\n", 0, starts[index].end()) + 1 if index < len(starts) else 0

    def place(self, location: str) -> str:
        """`file:line` for a location such as `metrics[1].direction`."""
        line = self.line_of("tool.earned") if self.name.endswith("pyproject.toml") else 0
        for key, index in re.findall(r"([\w$-]+)(?:\[(\d+)\])?", location):
            is_metric = key == "metrics" and index
            line = self.line_of_metric(int(index)) if is_metric else self.line_of(key, line)
        return f"{self.name}:{line or 1}"


def read_document(name: str, data: bytes) -> Document:
    if len(data) > MAX_CONFIG_BYTES:
        raise ConfigError(f"{name} is larger than the limit of 1 MB for a config")
    document = Document(name, decode(data))
    document.table = _respelt(_parse(document))
    _take_extends(document)
    _drop_unknown_keys(document)
    _validate(document)
    return document


def _parse(document: Document) -> Table:
    import json
    import tomllib

    try:
        parser = json.loads if document.is_json else tomllib.loads
        table = parser(document.text)
        json.dumps(table, ensure_ascii=False, default=str).encode()  # Refuses half a character.
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{document.name} cannot be read: {error}; fix its syntax") from error
    if document.name.endswith("pyproject.toml"):
        table = table.get("tool", {}).get("earned", {})
    if not isinstance(table, dict):
        raise ConfigError(f"{document.name}:1: a config is a table of settings; see `earned init`")
    return table


def _respelt(table: Table) -> Table:
    if isinstance(folders := table.get("linkDirs"), list):
        table["linkDirs"] = [name for name in folders if name not in _PROVIDED_BY_THE_CELL]
    result = {_PROMPTWHEEL_SPELLINGS.get(k, k): v for k, v in table.items() if v is not None}
    if isinstance(metrics := result.get("metrics"), list):
        result["metrics"] = [_respelt(m) if isinstance(m, dict) else m for m in metrics]
    if isinstance(env := result.get("env"), dict):
        result["env"] = {
            name: str(value).lower() if isinstance(value, int | float) else value
            for name, value in env.items()
        }
    return result


def _take_extends(document: Document) -> None:
    extends = document.table.pop("extends", [])
    document.extends = [extends] if isinstance(extends, str) else extends
    if not isinstance(document.extends, list) or not all(isinstance(p, str) for p in extends):
        raise ConfigError(f"{document.place('extends')}: `extends` is a path or a list of paths")


def _drop_unknown_keys(document: Document) -> None:
    from msgspec.inspect import type_info

    for table, key, known, location in list(_unknown_keys(document.table, type_info(Config), "")):
        from difflib import get_close_matches

        del table[key]
        if key.startswith(("$", "//", "_")) and document.is_json:
            continue  # JSON has no comments, so people write them as keys.
        # In PromptWheel's file, a key that is like none of ours is a feature that we do not have.
        likeness = 0.6 if document.is_json else 0
        nearest = get_close_matches(key.lower(), [*known, "extends"], n=1, cutoff=likeness)
        hint = f"did you mean `{nearest[0]}`?" if nearest else "earned has no such setting"
        message = f"{document.place(location)}: unknown key `{key}`; {hint}"
        if not document.is_json:
            raise ConfigError(message)
        document.warnings.append(message)


def _unknown_keys(
    value: object, shape: "msgspec.inspect.Type", location: str
) -> Iterator[tuple[Table, str, list[str], str]]:
    from msgspec import inspect

    if isinstance(shape, inspect.UnionType):
        for option in shape.types:
            yield from _unknown_keys(value, option, location)
    elif isinstance(shape, inspect.CollectionType) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _unknown_keys(item, shape.item_type, f"{location}[{index}]")
    elif isinstance(shape, inspect.DictType) and isinstance(value, dict):
        for key, item in value.items():
            yield from _unknown_keys(item, shape.value_type, f"{location}.{key}")
    elif isinstance(shape, inspect.StructType) and isinstance(value, dict):
        fields = {known.encode_name: known.type for known in shape.fields}
        for key, item in value.items():
            if key in fields:
                yield from _unknown_keys(item, fields[key], f"{location}.{key}")
            else:
                yield value, key, list(fields), f"{location}.{key}"


def _validate(document: Document) -> None:
    table = dict(document.table)
    if isinstance(metrics := table.get("metrics"), list):
        # An override may leave `cmd` to the metric that it overrides.
        table["metrics"] = [{"cmd": "-", **m} if isinstance(m, dict) else m for m in metrics]
    try:
        config = msgspec.convert(table, Config)
    except msgspec.ValidationError as error:
        location, problem = expectation(error, Config)
        raise ConfigError(f"{document.place(location)}: {problem}") from error
    seen: set[str] = set()
    for index, metric in enumerate(config.metrics):
        if metric.name in seen:
            place = document.place(f"metrics[{index}].name")
            raise ConfigError(f"{place}: two metrics are named `{metric.name}`; rename one")
        seen.add(metric.name)
        if not isinstance(metric.extract, str):
            _check_regex(metric.extract.regex, document.place(f"metrics[{index}].extract"))


def _check_regex(pattern: str, place: str) -> None:
    import regex

    try:
        regex.compile(pattern)
    except (regex.error, ValueError, RecursionError, MemoryError) as error:
        problem = error if isinstance(error, regex.error) else "it is too complex"
        raise ConfigError(f"{place}: `extract.regex` is not a valid pattern: {problem}") from error
