"""Every case in wordings/*.txt: Markdown after `>`, then code that breaks it (`!`) or not (`.`).

A code line is `path: code`, with `⏎` for a line break. The path of a file that the change only
modifies ends in `~`.
"""

from pathlib import Path

import pytest

from earned.config.drift import DriftSettings
from earned.drift.change import Change, ChangedFile
from earned.drift.check import check_change
from earned.drift.prose.reader import read_prose


def cases():
    for file in sorted(Path(__file__).with_name("wordings").glob("*.txt")):
        for case in file.read_text(encoding="utf-8").strip().split("\n\n"):
            rows = case.split("\n")
            markdown = "\n".join(row[2:] for row in rows if row[0] == ">")
            samples = [(row[0] == "!", *row[2:].split(": ", 1)) for row in rows if row[0] != ">"]
            yield pytest.param(markdown, samples, id=f"{file.stem}: {ascii(markdown)[1:70]}")


def is_reported(document, path, code):
    file = ChangedFile(
        path.rstrip("~"), "old\n" if path.endswith("~") else None, code.replace("⏎", "\n")
    )
    return bool(check_change(Change([file]), {file.path}, document, DriftSettings()).violations)


@pytest.mark.parametrize(("markdown", "samples"), list(cases()))
def test_wording(markdown, samples):
    document = read_prose("AGENTS.md", markdown)
    assert samples
    wrong = [sample for sample in samples if is_reported(document, *sample[1:]) != sample[0]]
    assert not wrong, (document.rules, document.unchecked)
