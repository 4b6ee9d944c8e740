# mypy: ignore-errors
"""Stands in for `go test`: asks for JSON, and prints the usual text."""

import json
import os
import re
import sys

from go_trace import trace_packages
from go_uses import options_for_logging, trace_logged_uses
from shim import Shim, ask

_PROGRESS = ("=== ", "--- PASS", "--- SKIP")
_MOST_NAMES = 500
_STOPS_EARLY = re.compile(r"--?(test\.)?failfast(=\w+)?")


def _as_text(line):
    try:
        text = json.loads(line).get("Output", "")
    except (ValueError, AttributeError):
        return line
    quiet = text.lstrip().startswith(_PROGRESS) and "-v" not in sys.argv
    return b"" if quiet else text.encode(errors="replace")


def _tags(words):
    """Without its tags, a package may have no files and go unlisted."""
    given = re.findall(r"\0--?tags[=\0]([^\0]*)", "\0" + "\0".join(words))
    return [f"-tags={tags}" for tags in given]


def _narrowed(shim, words):
    """Each pattern such as `./...` becomes those of its packages that were chosen."""
    narrowed, listed, found = [], [], False
    tags = _tags(words)
    for before, word in zip(["", *words], words, strict=False):
        if word.endswith("...") and not word.startswith("-") and before != "-coverpkg":
            folders = ask("go", "list", "-e", *tags, "-f", "{{.Dir}}", word).splitlines()
            chosen = [folder for folder in folders if shim.unit(folder) in shim.units]
            narrowed += map(_as_argument, chosen)
            listed += folders
            found = found or bool(chosen)
        else:
            narrowed.append(word)
    if found:
        return narrowed
    # With no package, `go test` would take the current folder's. So it builds one, and runs none.
    is_all_ours = listed and not any(shim.unit(folder).startswith("..") for folder in listed)
    has_others = any(word.startswith(".") or "/" in word for word in narrowed)
    if is_all_ours and not has_others:
        return ["-run=^$", _as_argument(listed[0]), *narrowed]
    return words


def _as_argument(folder):
    return os.path.join(".", os.path.relpath(folder))


def _chosen_tests(shim, words):
    """A `-run` option, if every package is chosen in part and the command has none of its own."""
    has_filter = any("-run" in word or ".run" in word for word in words)
    names = {test.partition("[")[0] for tests in shim.tests.values() for test in tests}
    if has_filter or "-run" in ask("go", "env", "GOFLAGS") or set(shim.units) - set(shim.tests):
        return []
    return [f"-run=^({'|'.join(sorted(names))})$"] if 0 < len(names) <= _MOST_NAMES else []


def _enter_folder(words):
    """Obey `-C`, which comes first or just after `test`, and return the options of `test`."""
    words = list(words)
    words.pop(words.index("test", 2 if words[0] == "-C" else 0))
    if words[:1] == ["-C"]:
        words[:2] = [f"-C={words[1]}"]
    if words and words[0].startswith("-C="):
        os.chdir(words.pop(0).removeprefix("-C="))
    return words


def main():
    shim = Shim("go")
    words = [word for word in _enter_folder(sys.argv[1:]) if not _STOPS_EARLY.fullmatch(word)]
    listed = ask("go", "list", "-m", "-f", "{{.Path}} {{.Dir}}").splitlines()
    lines = (line.partition(" ") for line in listed)
    modules = {name: folder for name, _, folder in lines if folder}
    shim.note(modules={name: shim.unit(folder) for name, folder in modules.items()})
    if shim.record:
        trace_packages(shim, _tags(words), modules.values())
    if shim.units is not None:
        words = [*_chosen_tests(shim, words), *_narrowed(shim, words)]
    # These also override what GOFLAGS or `go env` may hold.
    ours = ["-json", "-count=1", "-failfast=false"]
    argv = ["go", "test", *ours, *(options_for_logging(shim) if shim.record else ()), *words]
    code = shim.run(argv) if "-json" in words else shim.run(argv, _as_text)
    if shim.record:
        trace_logged_uses(shim)
    shim.note(ended=True)
    return shim.exit_code(code)


sys.exit(main())
