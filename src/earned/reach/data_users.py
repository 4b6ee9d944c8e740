"""Data files that name changed code, as a template does a value or a setting does a class."""

from earned.config.paths import is_code
from earned.languages.effects import Effects, Everything
from earned.reach.plain_files import is_only_for_people
from earned.reach.record import line_of
from earned.reach.recorded_run import RecordedRun
from earned.reach.traces import SESSION

_FEW_FILES = 100


def owners_through_data(recorded: RecordedRun, effects: Effects) -> set[str]:
    """Return whoever read such a file."""
    # As in `shop.jobs:nightly`.
    pointers = [f"{module}{sign}{name}" for module, name in effects.dotted for sign in ".:"]
    pointing, using = [], []
    for path, content in _candidates(recorded, [*pointers, *effects.values]).items():
        if not is_only_for_people(path) and any(each.encode() in content for each in pointers):
            pointing.append(path)
        if any(each.encode() in content for each in effects.values):
            using.append(path)
    readers = recorded.owners_of(f"reads {path}" for path in using)
    owners = {owner for owner in readers if owner.startswith("test ")}
    for path in pointing:
        readers = recorded.owners_of([f"reads {path}"])
        if any(map(line_of, readers)):
            raise Everything(f"{path} names what changed, and is read on import")
        owners |= readers - {SESSION}
    return owners


def _candidates(recorded: RecordedRun, texts: list[str]) -> dict[str, bytes]:
    """The data files that were read, less some of those which hold none of the texts."""
    in_the_tree = recorded.files_read & recorded.tree.paths if texts else ()
    read = [path for path in in_the_tree if not is_code(path)]
    if len(read) > _FEW_FILES:
        read = list(set(recorded.tree.grep(*texts)).intersection(read))
    return {path: data for path, data in recorded.tree.read_many(read).items() if b"\0" not in data}
