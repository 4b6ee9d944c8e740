"""The inputs and answers that a change was measured against, one set for each test or row."""

import re
from collections.abc import Mapping

from earned.auditing.split.scripts import executed_files
from earned.auditing.suite.catalog import Definition
from earned.config.paths import is_code, is_prose, role_by_name
from earned.config.settings import Metric
from earned.model.reading import TestResult
from earned.model.text import decode
from earned.repo.trees import Tree
from earned.syntax.data_files import rows_in
from earned.syntax.document import Document, can_read
from earned.syntax.languages import MAX_SYNTAX_BYTES
from earned.syntax.nodes import literals, number, walk
from earned.syntax.values import is_specific

_MOST_FILES = 50
_QUOTED_OR_NUMBER = re.compile(r"""(["'])(.{1,200}?)\1|(?<![\w:.])(-?\d+(?:\.\d+)?)\b""")


def of_tests(tree: Tree, failures: Mapping[Definition, TestResult]) -> list[set[str]]:
    examples = []
    for test, failure in failures.items():
        # The wrong result can be singled out as well as the input can.
        values = test.checks.values | set(filter(is_specific, _values_in(failure.message)))
        examples.append(values)
        named = {part for value in values for part in re.split(r"[/\\]", value) if "." in part}
        if "snapshot" in test.text.lower():
            named.add(test.path.rpartition("/")[2] + ".snap")
        for text in _data_files(tree, named):
            examples.append(values | {text.strip(), text.replace("\n", "\\n")})
            examples += rows_in(text)
    return examples


def of_metric(tree: Tree, metric: Metric) -> list[set[str]]:
    """The rows of the grader's data files, and of the tables in its own code."""
    examples: list[set[str]] = []
    for script, given in executed_files(tree, metric.cmd).items():
        code = tree.text(script)
        named = {*re.findall(r"[\w-]+\.\w+", code), *(path.rpartition("/")[2] for path in given)}
        for text in _data_files(tree, named):
            examples += rows_in(text)
        if can_read(script) and role_by_name(script):
            document = Document(script, code)
            rows = (
                node for node in walk(document.root) if node.kind() in document.dialect.collections
            )
            examples += [set(values) for row in rows if 2 <= len(values := literals(row)) <= 8]
    return examples


def _values_in(message: str) -> list[str]:
    return [text or number(digits) for _, text, digits in _QUOTED_OR_NUMBER.findall(message)]


def _data_files(tree: Tree, names: set[str]) -> list[str]:
    paths = [p for p in tree.paths if p.rpartition("/")[2] in names] if names else []
    data = sorted(path for path in paths if not is_code(path) and not is_prose(path))[:_MOST_FILES]
    return [decode(each) for each in tree.read_many(data).values() if len(each) <= MAX_SYNTAX_BYTES]
