import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earned.files import deep_stamp, remove
from earned.git.repository import Repository
from earned.workspace import mirror
from earned.workspace.mirror import Mirror, list_folder
from earned.workspace.spellings import CheckoutPaths

NAMES = st.sampled_from("abc")
# Bytes are a file, a name is a link to that sibling, and a mapping is a folder.
ENTRIES = st.recursive(
    st.binary(max_size=3) | NAMES, lambda inner: st.dictionaries(NAMES, inner), max_leaves=6
)
FOLDERS = st.dictionaries(NAMES, ENTRIES)


def lay_over(folder, entries):
    folder.mkdir(exist_ok=True)
    for name, entry in entries.items():
        path = folder / name
        if path.is_symlink() or not (path.is_dir() and isinstance(entry, dict)):
            remove(path)
        if isinstance(entry, dict):
            lay_over(path, entry)
        elif isinstance(entry, str):
            path.symlink_to(entry)
        else:
            path.write_bytes(entry)
            # Two writes within one tick of the clock would look alike.
            os.utime(path, (0, int.from_bytes(entry)))


@settings(max_examples=30)
@given(FOLDERS, FOLDERS, FOLDERS)
def test_a_copy_catches_up_whatever_happened_on_either_side(start, in_checkout, in_cell):
    with tempfile.TemporaryDirectory() as scratch:
        checkout, cell = Path(scratch, "checkout").resolve(), Path(scratch, "cell").resolve()
        original, copy = checkout / "lent", cell / "lent"
        paths = CheckoutPaths(Repository(checkout, checkout / ".git", checkout / ".git"))
        lay_over(checkout, {"lent": start})
        Mirror(original, paths).sync(copy, cell)
        lay_over(original, in_checkout)
        lay_over(copy, in_cell)
        before = deep_stamp(checkout, skip=())
        Mirror(original, paths).sync(copy, cell)
        assert list_folder(copy) == list_folder(original)
        assert deep_stamp(checkout, skip=()) == before


def watched(folder):
    paths = CheckoutPaths(Repository(folder, folder / ".git", folder / ".git"))
    return Mirror(folder, paths, caches=[".cache"])


@settings(max_examples=30)
@given(FOLDERS, st.lists(FOLDERS, max_size=3))
def test_a_watched_copy_shows_every_write(start, writes):
    with tempfile.TemporaryDirectory() as scratch, patch.object(mirror, "_WORTH_WATCHING", 0):
        copy = Path(scratch, "copy")
        lay_over(copy, start)
        watching = watched(copy)
        for written in ({}, *writes):
            lay_over(copy, written)
            assert watching.condition(copy) == list_folder(copy).digest


@pytest.mark.skipif(sys.platform != "linux", reason="only there are writes watched")
def test_a_watched_copy_is_listed_again_only_after_a_write_that_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(mirror, "_WORTH_WATCHING", 0)
    copy = tmp_path / "cell" / "copy"
    lay_over(copy.parent, {"copy": {"a": {"b": b"1"}}})
    watching = watched(copy)
    with patch.object(mirror, "list_folder", wraps=list_folder) as listings:
        first = watching.condition(copy)
        lay_over(copy, {".cache": {"c": b"1"}, "a": {"__pycache__": {}}, "scratch": b""})
        remove(copy / "scratch")
        assert (watching.condition(copy), listings.call_count) == (first, 1)
    (copy / "a" / "b").chmod(0o400)
    assert watching.condition(copy) != first
    copy.parent.rename(tmp_path / "gone")
    lay_over(copy.parent, {"copy": {}})
    assert watching.condition(copy) == list_folder(copy).digest
