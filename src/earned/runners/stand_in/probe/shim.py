# mypy: ignore-errors
"""What the stand-ins share. They run in our own Python, isolated."""

import json
import os
import re
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

from trace_files import write_trace

# As `go test -json`, `cargo test`, nextest, CTest, Bun and `dotnet test` word it.
_RED_TEST = re.compile(
    rb'"Action":"fail",.*"Test":|^test result: FAILED|^ *Summary .* failed'
    rb"|^The following tests FAILED|^ *[1-9]\d* fail$|^Failed! +- Failed:"
)
_STRING = re.compile(rb'["`](?:\.?/|\{\}/|%s/)?([\w.][^"`\n\\\0]{0,200})["`]')


class Shim:
    def __init__(self, runner):
        folder = os.environ.pop("EARNED_PROBE")
        with open(os.path.join(folder, "settings.json")) as file:
            settings = json.load(file)
        self.cell = os.path.realpath(os.path.join(folder, settings["cell"]))
        self.cmd = settings["cmd"]
        self.has_several_steps = settings["has_several_steps"]
        self.units = settings["units"]
        self.tests = settings["tests"]
        self.record = settings["record"]
        self.keep_going = bool(os.environ.pop("EARNED_KEEP_GOING", ""))
        self.printed_a_red_test = False
        self._below = {}
        for name, prefix in settings["prefixes"].items():
            rest = os.environ.pop(name, "").replace(prefix, "").replace(prefix[:-1], "")
            if rest:
                os.environ[name] = rest
        self.log = os.path.join(folder, f"{time.time():.6f}-{os.getpid()}.{runner}")

    def unit(self, path):
        return os.path.relpath(os.path.realpath(path), self.cell).replace(os.sep, "/")

    def chosen_files(self, folder):
        """The chosen units that the cell has below a folder, as paths from that folder."""
        paths = (
            os.path.relpath(os.path.join(self.cell, unit), folder) for unit in self.units or ()
        )
        inside = (path for path in paths if not path.startswith(".."))
        return [f"./{path}" for path in inside if os.path.isfile(os.path.join(folder, path))]

    def note(self, **fields):
        """A line of our own in the log, among the runner's."""
        with open(self.log, "a") as log:
            log.write(f"\n{json.dumps({'Earned': fields})}\n")

    def trace(self, groups):
        """Add to the record. Each group is some owners, and the marks that they share."""
        write_trace(Path(self.log).parent, groups)

    def paths_named(self, source, folders, names=()):
        """Yield marks for the paths in a source's strings that start with `..` or one of `names`.

        A path counts for as far as it exists from any of the folders. The rest may be computed.
        """
        for parts in _strings_as_paths(source):
            named = [part for part in parts if part != ".."]
            if not named or not (parts[0] == ".." or parts[0] in names):
                continue
            for folder in folders:
                ends = range(len(parts), parts.index(named[0]), -1)
                places = (os.path.normpath(folder.joinpath(*parts[:end])) for end in ends)
                found = next(filter(os.path.exists, places), None)
                if found and not self.unit(found).startswith(".."):
                    yield from self._marks_below(found)

    def _marks_below(self, path):
        if path not in self._below:
            marks = [] if os.path.isdir(path) else [f"reads {self.unit(path)}"]
            for folder, inner, files in os.walk(path):
                inner[:] = [name for name in inner if name not in (".git", "target")]
                marks.append(f"lists {self.unit(folder)}")
                marks += [f"reads {self.unit(os.path.join(folder, name))}" for name in files]
            self._below[path] = marks
        return self._below[path]

    def exit_code(self, code):
        return 0 if self.keep_going and self.printed_a_red_test else code

    def run(self, argv, show=lambda line: line):
        """Log both of a runner's streams, print what `show` makes of each line, and wait."""
        process = subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        with open(self.log, "ab") as log:
            for line in iter(lambda: process.stdout.readline(2**20), b""):
                log.write(line)
                log.flush()
                self.printed_a_red_test |= bool(_RED_TEST.search(line))
                sys.stdout.buffer.write(show(line))
                sys.stdout.buffer.flush()
        return process.wait()


@cache
def _strings_as_paths(source):
    return {tuple(filter(None, os.fsdecode(text).split("/"))) for text in _STRING.findall(source)}


def without_option(words, option):
    """Drop an option, and the count that may follow it."""
    pairs = zip(["", *words], words, strict=False)
    return [
        word
        for before, word in pairs
        if word.partition("=")[0] != option and not (before == option and word.isdigit())
    ]


def ask(*argv):
    return os.fsdecode(subprocess.run(argv, capture_output=True).stdout)
