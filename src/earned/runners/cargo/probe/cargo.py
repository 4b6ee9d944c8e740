# mypy: ignore-errors
"""Stands in for `cargo test`: shows every test's name, and gets past a target that cannot build."""

import json
import os
import re
import sys

from cargo_gate import leave_out_the_rest
from cargo_trace import trace_targets
from shim import Shim, ask

_HIDES_NAMES = r"\0(-q|--(quiet|no-fail-fast|no-?capture|(format|color)[=\0]\w+))(?![^\0])"
_NEXTEST_HIDES_TESTS = (
    r"\0--((no-)?fail-fast|no-?capture|(max-fail|status-level|color)[=\0][^\0]+)(?![^\0])"
)
_NEXTEST_SHOWS_TESTS = ("--no-fail-fast", "--status-level=all", "--color=never")
_CHOOSES_TARGETS = re.compile(r"--(lib|bins?|tests?|examples?|bench(es)?|doc|all-targets)(=.*)?")
_LIBRARIES = {"lib", "rlib", "dylib", "cdylib", "staticlib", "proc-macro"}
_NOTHING_BUILDS = re.compile(rb"could not compile `[^`]+` \((lib|build script)\)")


def _targets(shim, options):
    """The root file of each of the workspace's targets, and the options that run it alone."""
    given = re.search(r"--manifest-path[ =](\S+)", " ".join(options))
    manifest = ["--manifest-path", given[1]] if given else []
    answer = ask("cargo", "metadata", "--no-deps", "--offline", "--format-version=1", *manifest)
    metadata = json.loads(answer or '{"packages": []}')
    if shim.record:
        trace_targets(shim, metadata["packages"])
    targets = []
    for package in metadata["packages"]:
        for target in package["targets"]:
            is_library = bool(_LIBRARIES.intersection(target["kind"]))
            selector = ["--lib"] if is_library else [f"--{target['kind'][0]}", target["name"]]
            tested = target["test"] and not target.get("required-features")
            targets.append(
                {
                    "name": target["name"].replace("-", "_"),
                    "unit": shim.unit(target["src_path"]),
                    "package": shim.unit(package["manifest_path"]).removesuffix("Cargo.toml"),
                    "folder": os.path.dirname(package["manifest_path"]),
                    "binary": _nextest_id(package["name"], target, is_library),
                    "selector": selector if tested else None,
                    "doctest": is_library and target["doctest"],
                }
            )
    return targets


def _nextest_id(package, target, is_library):
    if is_library:
        return package
    kind, name = target["kind"][0], target["name"]
    return f"{package}::{name}" if kind == "test" else f"{package}::{kind}/{name}"


def _chosen(targets, units):
    """The targets that run these units. A doctest's unit is any file of a package's library."""
    roots = {target["unit"] for target in targets}
    packages = sorted({target["package"] for target in targets}, key=len, reverse=True)
    with_doctests = {
        next((package for package in packages if unit.startswith(package)), None)
        for unit in set(units) - roots
        if unit.endswith(".rs")
    }
    return [
        target
        for target in targets
        if target["unit"] in units or (target["doctest"] and target["package"] in with_doctests)
    ]


def _selectors(targets):
    """What runs these targets of one package, one at a time."""
    selectors = {tuple(each["selector"]): each["unit"] for each in targets if each["selector"]}
    if any(target["doctest"] for target in targets):
        selectors["--doc",] = None
    return selectors


class _Cargo:
    def __init__(self, shim, command, options):
        self._shim = shim
        self._command = [*command, "--no-fail-fast", "--color=never"]
        self._options = options
        self.built = True
        self.hopeless = False

    def _see(self, line):
        self.built &= not line.startswith(b"error: could not compile")
        self.hopeless |= bool(_NOTHING_BUILDS.search(line))
        return line

    def run(self, selector=(), unit="*"):
        self._shim.note(unit=unit)
        return self._shim.run([*self._command, *selector, *self._options], self._see)

    def run_each(self, selectors):
        codes = [0]
        for selector, unit in selectors.items():
            if not self.hopeless:
                codes.append(self.run(selector, unit or ""))
        return max(codes)


def _run_nextest(words):
    """It builds all targets or none, so there is no getting past one that does not build."""
    start = words.index("nextest") + 2
    if words[start - 1 : start] not in (["run"], ["r"]):
        os.execvp("cargo", ["cargo", *words])
    shim = Shim("nextest")
    options = _without(_NEXTEST_HIDES_TESTS, words[start:])
    targets = _targets(shim, options)
    shim.note(targets=targets)
    ours = [*_NEXTEST_SHOWS_TESTS, *_nextest_filter(shim, targets, options)]
    return shim.exit_code(shim.run(["cargo", *words[:start], *ours, *options]))


def _nextest_filter(shim, targets, options):
    """Filters add up, so there is none of ours beside the command's own."""
    if shim.units is None or any(word.startswith(("-E", "--filter")) for word in options):
        return []
    binaries = [f"binary_id(={each['binary']})" for each in _chosen(targets, shim.units)]
    return ["-E", " | ".join(binaries)] if binaries else []


def _without(pattern, words):
    """The words, less the options that match, with their values whether after `=` or apart."""
    return re.sub(pattern, "", "".join(f"\0{word}" for word in words)).split("\0")[1:]


def _run_tests(words):
    shim = Shim("cargo")
    words = _without(_HIDES_NAMES, words)
    start = next(at for at, word in enumerate(words) if word in ("test", "t")) + 1
    options = words[start:]
    targets = _targets(shim, options)
    shim.note(targets=targets)
    cargo = _Cargo(shim, ["cargo", *words[:start]], options)
    # Target options add up, and in a workspace one would also have to name each target's package.
    divisible = len({target["package"] for target in targets}) == 1 and not any(
        map(_CHOOSES_TARGETS.fullmatch, options)
    )
    chosen = None if shim.units is None else _chosen(targets, shim.units)
    # A target without a selector, such as an example, is only built, which may fail.
    if divisible and chosen and all(target["selector"] for target in chosen):
        code = cargo.run_each(_selectors(chosen))
    else:
        if chosen is not None:
            leave_out_the_rest(shim, targets, chosen, words)
        code = cargo.run()
        if divisible and not cargo.built and not cargo.hopeless:
            shim.note(again=True)
            cargo.run_each(_selectors(targets))
    shim.note(ended=True)
    return shim.exit_code(code)


def main():
    words = sys.argv[1:]
    subcommand = next(word for word in words if word in ("test", "t", "nextest"))
    return _run_nextest(words) if subcommand == "nextest" else _run_tests(words)


sys.exit(main())
