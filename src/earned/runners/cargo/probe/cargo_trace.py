# mypy: ignore-errors
"""Records, for each target, the files of its package and of the packages that it depends on."""

from pathlib import Path

from ways_out import may_leave_its_folder, may_start_a_program

_NOT_INPUTS = ("target", ".git")
_NOT_FOR_DEPENDENTS = ("tests", "benches", "examples")


def trace_targets(shim, packages):
    """`packages` are as `cargo metadata --no-deps` gives them."""
    by_folder = {Path(package["manifest_path"]).parent: package for package in packages}
    libraries = {folder: _library_marks(shim, folder, by_folder) for folder in by_folder}
    groups = []
    for folder, package in by_folder.items():
        files = list(_files_in(folder))
        own_tests = {Path(t["src_path"]) for t in package["targets"] if t["kind"] == ["test"]}
        shared = [file for file in files if file not in own_tests]
        marks = _marks(shim, folder, shared, by_folder)
        for needed in _with_dependencies(folder, by_folder):
            marks |= libraries.get(needed, {"unwatched"})
        # A doctest's unit is the file that holds it, which may be any in the package.
        units = [f"unit {shim.unit(file)}" for file in files if file.suffix == ".rs"]
        groups.append((units, marks))
        prose = [file for file in shared if file.suffix == ".md"]
        for test in own_tests:
            text = test.read_bytes()
            included = [each for each in own_tests if f"mod {each.stem}".encode() in text]
            own_marks = _marks(shim, folder, [test, *included, *prose], by_folder)
            groups.append(([f"unit {shim.unit(test)}"], own_marks))
    shim.trace(groups)


def _files_in(folder):
    for entry in folder.iterdir():
        is_apart = entry.name in _NOT_INPUTS or (entry / "Cargo.toml").exists()
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink() and not is_apart:
            yield from _files_in(entry)


def _with_dependencies(folder, packages):
    """Also those for building, and those for its own tests."""
    # `[patch]` can put a member in place of a dependency that has no path.
    by_name = {package["name"]: each for each, package in packages.items()}
    found = [folder]
    for each in found:
        for dependency in packages.get(each, {}).get("dependencies", ()):
            path = dependency.get("path") or by_name.get(dependency["name"])
            is_built = each == folder or dependency.get("kind") != "dev"
            if path and is_built and Path(path) not in found:
                found.append(Path(path))
    return found


def _library_marks(shim, folder, packages):
    """What the package's dependents use of it."""
    library = [
        file
        for file in _files_in(folder)
        if file.relative_to(folder).parts[0] not in _NOT_FOR_DEPENDENTS
    ]
    return _marks(shim, folder, library, packages) | {f"takes {shim.unit(folder / 'src')}/**"}


def _marks(shim, folder, files, packages):
    sources = {file: file.read_bytes() for file in files if file.suffix == ".rs"}
    # Prose counts only for code that may include or open it.
    names_prose = any(b'md"' in source for source in sources.values())
    marks = {f"reads {shim.unit(file)}" for file in files if file.suffix != ".md" or names_prose}
    inner = (each.relative_to(folder) for each in packages if folder in each.parents)
    ways_out = {*_NOT_FOR_DEPENDENTS, *(path.parts[0] for path in inner)}
    for file, source in sources.items():
        # `include!` starts from the file, and a test runs in its package's folder.
        marks.update(shim.paths_named(source, [file.parent, folder], ways_out))
        text = source.decode(errors="replace")
        # Cargo itself runs a build script again only for the package's files, or those it names.
        starts_a_program = file.name != "build.rs" and may_start_a_program(text)
        if starts_a_program or may_leave_its_folder(text, is_rust=True):
            marks.add("unwatched")
    return marks
