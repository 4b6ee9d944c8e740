# mypy: ignore-errors
"""Records, for each package, the files that go into it and into its test binary."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from shim import ask
from ways_out import may_leave_its_folder

_LISTS = ("Deps", "Imports", "EmbedFiles")
_FORMAT = "{{.ImportPath}}\t{{.Name}}\t{{.Dir}}" + "".join(
    f'\t{{{{join .{name} "|"}}}}' for name in _LISTS
)
_REACHES_OUTSIDE = {
    "C",
    "database/sql",
    "go/build",
    "golang.org/x/tools/go/packages",
    "os/exec",
    "plugin",
}
_OPENS_FILES = {"os", "io/ioutil", "go/parser"}


class _Package(NamedTuple):
    name: str
    folder: Path
    dependencies: list
    imports: list
    embedded: list


def trace_packages(shim, tags, modules):
    """`modules` are the folders of the main modules."""
    patterns = [f"{folder}/..." for folder in modules] or ["./..."]
    listed = ask("go", "list", "-e", "-deps", "-test", *tags, "-f", _FORMAT, *patterns)
    packages = {}
    for line in listed.splitlines():
        path, name, folder, *lists = line.split("\t")
        if folder and not shim.unit(folder).startswith(".."):
            packages[path] = _Package(name, Path(folder), *(text.split("|") for text in lists))
    steps = _steps_that_run_programs(shim)
    groups = []
    for path, package in packages.items():
        home = package.folder
        used = [packages[each] for each in package.dependencies if each in packages]
        # The main package that `go test` generates depends on all that the tests do.
        if path.endswith(".test"):
            marks = _built_from(shim, used) | _used_by_tests(shim, home, used)
        elif " [" in path:
            continue
        else:
            # One without tests is built too, which may fail.
            marks = _built_from(shim, [package, *used])
            if package.name == "main" and any(home.name in step for step in steps):
                groups.append((["session"], marks))
        unit = shim.unit(home)
        groups.append(([f"unit {unit}"], {*marks, f"takes {unit}/*test*.go"}))
    shim.trace(groups)


def _steps_that_run_programs(shim):
    """A generator that runs before the tests may change any of them."""
    if "go test" in shim.cmd and not shim.has_several_steps:
        return []
    pattern = "go:generate |(go|GO.) run "
    found = ask("git", "-C", shim.cell, "grep", "-E", pattern, "--", ":!*.md", ":!.github")
    return [*found.splitlines(), shim.cmd]


def _built_from(shim, packages):
    marks = set()
    for package in packages:
        embedded = [package.folder / name for name in package.embedded if name]
        marks.update(f"reads {shim.unit(file)}" for file in embedded)
        marks.update(
            f"lists {shim.unit(file.parent)}" for file in embedded if file.parent != package.folder
        )
        marks.update(_source_marks(shim, package.folder))
    return marks


@cache
def _source_marks(shim, folder):
    files = [*_sources(folder, tests=False), *folder.glob("*.[sh]")]
    return [f"takes {shim.unit(folder)}/*.go", *(f"reads {shim.unit(file)}" for file in files)]


def _used_by_tests(shim, home, packages):
    """What a test binary may open, also as it starts, unseen. It runs in its package's folder."""
    tests = _sources(home, tests=True)
    sources = [*tests.values()]
    for folder in {package.folder for package in packages}:
        sources += _sources(folder, tests=False).values()
    files = {*tests, *(file for file in (home / "testdata").rglob("*") if file.is_file())}
    marks = {f"takes {shim.unit(home / 'testdata')}/**"}
    imports = {name for package in packages for name in package.imports}
    if imports & _REACHES_OUTSIDE or any(map(_leaves_its_folder, sources)):
        marks.add("unwatched")
    if imports & _OPENS_FILES:
        marks.add(f"lists {shim.unit(home)}")
        reads_code = "go/parser" in imports
        files.update(file for file in home.rglob("*") if _is_data(file, home, reads_code))
    for source in sources:
        marks.update(shim.paths_named(source, [home]))
    return marks | {f"reads {shim.unit(file)}" for file in files}


@cache
def _sources(folder, tests):
    files = (file for file in folder.glob("*.go") if file.name.endswith("_test.go") == tests)
    return {file: file.read_bytes() for file in files if file.is_file()}


@cache
def _leaves_its_folder(source):
    return may_leave_its_folder(source.decode(errors="replace"))


def _is_data(file, home, reads_code):
    is_in_git = ".git" in file.relative_to(home).parts
    return file.is_file() and (reads_code or file.suffix != ".go") and not is_in_git
