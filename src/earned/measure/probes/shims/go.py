# mypy: ignore-errors
"""Stands in for `go test`: asks for JSON, and prints the usual text."""

import json
import os
import re
import sys

from shim import Shim, ask

_PROGRESS = ("=== ", "--- PASS", "--- SKIP")


def _as_text(line):
    try:
        text = json.loads(line).get("Output", "")
    except (ValueError, AttributeError):
        return line
    quiet = text.lstrip().startswith(_PROGRESS) and "-v" not in sys.argv
    return b"" if quiet else text.encode(errors="replace")


def _narrowed(shim, words):
    """Each pattern such as `./...` becomes those of its packages that were chosen."""
    narrowed, found = [], False
    for before, word in zip(["", *words], words, strict=False):
        if word.endswith("...") and not word.startswith("-") and before != "-coverpkg":
            folders = ask("go", "list", "-e", "-f", "{{.Dir}}", word).splitlines()
            chosen = [folder for folder in folders if shim.unit(folder) in shim.units]
            narrowed += [os.path.join(".", os.path.relpath(folder)) for folder in chosen]
            found = found or bool(chosen)
        else:
            narrowed.append(word)
    return narrowed if found else words


def main():
    shim = Shim("go")
    words = [word for word in sys.argv[2:] if not re.fullmatch(r"--?failfast(=true)?", word)]
    # `-C` has to come first.
    moved = words[:2] if words[:1] == ["-C"] else []
    words = words[len(moved) :]
    listed = ask("go", "list", *moved, "-m", "-f", "{{.Path}} {{.Dir}}").splitlines()
    modules = (line.partition(" ") for line in listed)
    shim.note(modules={name: shim.unit(folder) for name, _, folder in modules if folder})
    if shim.units is not None and not moved:
        words = _narrowed(shim, words)
    argv = ["go", "test", *moved, "-json", "-count=1", *words]
    code = shim.run(argv) if "-json" in words else shim.run(argv, _as_text)
    shim.note(ended=True)
    return code


sys.exit(main())
