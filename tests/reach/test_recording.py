"""The record under each Python runner, and as it is carried from turn to turn."""

import shutil
import subprocess
import sys
import zlib

import pytest
from measuring import outcomes, store_of, turn

from earned.config.settings import Config, Metric
from earned.measure.measurer import Measurer

SHOP = """
def price():
    return 1

def tax():
    return 1

def opening():
    return 1

def build():
    return 1

TABLE = build()
"""
TESTS = """
import unittest
import shop

class Plain(unittest.TestCase):
    def test_price(self): self.assertEqual(shop.price(), 1)
    def test_tax(self): self.assertEqual(shop.tax(), 1)
    def test_table(self): self.assertEqual(shop.TABLE, 1)
"""
SHARED = """
import unittest
import shop

class Shared(unittest.TestCase):
    @classmethod
    def setUpClass(cls): cls.opened = shop.opening()
    def test_one(self): pass
    def test_two(self): self.assertEqual(self.opened, 1)
"""


def set_result(project, function, old, new):
    project.replace(
        "shop.py", f"{function}():\n    return {old}", f"{function}():\n    return {new}"
    )


@pytest.mark.parametrize("cmd", ["python -m unittest", "python -m pytest -n2 --cov=shop"])
def test_turn_after_turn_runs_what_changed_and_what_was_red(project, cmd, with_pytest_plugins):
    project.commit({"shop.py": SHOP, "test_plain.py": TESTS, "test_shared.py": SHARED})
    assert len(turn(project, cmd)[0]) == 5

    set_result(project, "price", 1, "(\n\n\n2)")
    project.replace("test_plain.py", "def test_tax(", "def test_new(")
    ran, red, reading = turn(project, cmd)
    assert (ran, red) == ({"test_price", "test_new"}, {"test_price"})
    assert "test_plain.py::Plain::test_tax" not in outcomes(reading) and len(reading.tests) == 5

    set_result(project, "build", 1, 2)
    set_result(project, "opening", 1, 2)
    ran, red, reading = turn(project, cmd)
    assert red == {"test_price", "test_table", "test_two"}
    assert "test_new" not in ran and not reading.everything_because


def test_a_module_that_no_longer_loads_runs_everything(project):
    project.commit({"shop.py": SHOP, "test_plain.py": TESTS})
    turn(project, "python -m pytest")
    project.replace("shop.py", "TABLE =", "UNUSED = MISSPELT\nTABLE =")
    reading = turn(project, "python -m pytest")[2]
    assert reading.everything_because == "test_plain.py no longer loads" and not reading.tests


@pytest.mark.parametrize("place", ["def unused():", "if __name__ == '__main__':"])
def test_code_that_no_test_runs_must_still_compile(project, place):
    project.commit({"shop.py": f"{SHOP}{place} print(1)", "test_plain.py": TESTS})
    turn(project, "python -m pytest")
    project.replace("shop.py", "print(1)", "print(2)")
    assert turn(project, "python -m pytest")[0] == set()
    project.replace("shop.py", "print(2)", "await tax()")
    assert list(turn(project, "python -m pytest")[2].unbuilt) == ["test_plain.py"]


def test_a_longer_word_that_begins_like_a_compilers_name_leaves_its_file_watched(project):
    project.commit({"shop.py": f"ANIMALS = ['numbat']\n{SHOP}", "test_plain.py": TESTS})
    turn(project, "python -m unittest")
    set_result(project, "tax", 1, 2)
    assert turn(project, "python -m unittest")[0] == {"test_tax"}


def test_without_a_record_only_comments_and_prose_affect_nothing(project):
    project.commit({"shop.py": SHOP, "README.md": "Old."})
    store, metric = store_of(project), Metric(name="tests", cmd="pytest", extract="exit")
    with Measurer(store, Config()) as measurer:
        project.write({"shop.py": f"# A shop.\n{SHOP}", "README.md": "New."})
        assert not measurer.affected(store.of("HEAD"), store.working(), metric).everything_because
        set_result(project, "tax", 1, 2)
        assert measurer.affected(store.of("HEAD"), store.working(), metric).everything_because


RULES = """\
import unittest
class Rule:
    def __init__(self): pass
    def check(self): return self.limit
class Strict(Rule):
    limit = 1
class Lax(Rule):
    limit = 2
class T(unittest.TestCase):
    def test_strict(self): self.assertEqual(Strict().check(), 1)
    def test_lax(self): self.assertEqual(Lax().check(), 2)
"""


def other_pythons():
    """Functions are watched in one way before 3.12, and in another from then on."""
    for minor in range(8, 12) if sys.version_info >= (3, 12) else range(12, 16):
        program = shutil.which(f"python3.{minor}")
        if program and not subprocess.run([program, "-V"], capture_output=True).returncode:
            yield program


def test_the_other_way_of_watching_functions(project):
    python = next(other_pythons(), None) or pytest.skip("no Python of the other kind is on PATH")
    project.commit({"shop.py": SHOP, "test_plain.py": TESTS})
    turn(project, f"{python} -m unittest")
    set_result(project, "build", 1, 2)
    set_result(project, "tax", 1, 2)
    assert turn(project, f"{python} -m unittest")[0] == {"test_table", "test_tax"}
    project.write({"test_rules.py": RULES})
    turn(project, f"{python} -m unittest")
    project.replace("test_rules.py", "limit = 1", "limit = 3")
    assert turn(project, f"{python} -m unittest")[0] == {"test_table", "test_tax", "test_strict"}


def test_a_run_that_leaves_no_test_of_a_file_is_no_failure(project):
    python = "python" if sys.version_info >= (3, 12) else next(other_pythons(), None)
    python = python or pytest.skip("only Python 3.12 and later fail such a run")
    project.commit({"shop.py": SHOP, "test_plain.py": TESTS})
    turn(project, f"{python} -m unittest")
    project.replace(
        "test_plain.py", "    def test_tax(self): self.assertEqual(shop.tax(), 1)\n", ""
    )
    ran, _, reading = turn(project, f"{python} -m unittest")
    assert (ran, reading.exit_code, len(reading.tests)) == (set(), 0, 2)


def test_a_submodule_that_was_never_fetched_does_not_stop_the_record(project):
    project.commit({"shop.py": SHOP, "test_plain.py": TESTS, ".gitmodules": ""})
    (project.path / "vendor").mkdir()
    project.git("update-index", "--add", "--cacheinfo", "160000", "1" * 40, "vendor")
    turn(project, "python -m pytest")
    set_result(project, "tax", 1, 2)
    assert turn(project, "python -m pytest")[0] == {"test_tax"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs to see which files are opened")
def test_files_that_only_another_program_opens(project):
    check = "! grep -q teh README.md && ! grep -rq teh data && python -m pytest"
    project.commit({"shop.py": SHOP, "test_plain.py": TESTS, "README.md": "", "check.sh": check})
    project.commit({"data/a.txt": ""})
    turn(project, "sh check.sh")
    project.write({"data/b.txt": ""})
    assert "data/b.txt is new" in turn(project, "sh check.sh")[2].everything_because

    project.write({"README.md": "teh"})
    store, metric = store_of(project), Metric(name="tests", cmd="sh check.sh", extract="exit")
    with Measurer(store, Config()) as measurer:
        assert measurer.read_reachable(store.working(), metric, cell="head").exit_code == 1


def test_watching_questions_about_files_changes_no_answer(project):
    asks = """
import os, pickle, shutil, pytest

class Holder:
    stat = os.stat

def test_it(tmp_path):
    assert not any(map(os.path.exists, ["a\\0b", "c" * 9000, "d\\ne\\tf\\r", "\\udc80", b"\\xff"]))
    assert Holder().stat(path=".") and os.stat(os.open(".", os.O_RDONLY))
    assert pickle.loads(pickle.dumps(os.stat))(".")
    assert os.stat in os.supports_fd and shutil.rmtree.avoids_symlink_attacks
    with pytest.raises(TypeError):
        os.stat(None)
"""
    project.commit({"shop.py": SHOP, "test_plain.py": TESTS, "test_asks.py": asks})
    assert turn(project, "python -m pytest")[1] == set()
    set_result(project, "tax", 1, 2)
    assert turn(project, "python -m pytest")[0] == {"test_tax"}


def test_a_file_that_only_setup_reads_runs_everything(project):
    reads = "def test_it():\n    assert open('../seeded').read() == '1'\n"
    project.commit({"seed.txt": "1", "test_seeded.py": reads})
    turn(project, "python -m pytest", setup="cp seed.txt ../seeded")
    project.write({"seed.txt": "2"})
    assert turn(project, "python -m pytest", setup="cp seed.txt ../seeded")[1] == {"test_it"}


def test_a_step_inside_a_script_still_checks_new_prose(project):
    script = "python -m pytest\ntest ! -f DRAFT.md\n"
    project.write({"test_it.py": "def test_it(): pass", "check.sh": script})
    assert turn(project, "sh check.sh")[2].exit_code == 0
    project.write({"DRAFT.md": "Not for release."})
    assert turn(project, "sh check.sh")[2].exit_code == 1


def test_a_new_tag_keeps_the_record(project):
    project.commit({"shop.py": SHOP, "test_plain.py": TESTS})
    turn(project, "python -m pytest")
    project.git("tag", "-am", "A release", "v2")
    set_result(project, "tax", 1, 2)
    assert turn(project, "python -m pytest")[0] == {"test_tax"}


def test_objects_from_before_the_tests_are_still_seen_and_collected(project):
    test = """
import gc, weakref
class Ring: pass
HELD = [Ring()]
HELD[0].itself = HELD[0]
def test_it():
    ring = weakref.ref(HELD.pop())
    gc.collect()
    assert ring() is None
"""
    seen = "import gc\nHELD = [[]]\ndef test_it(): assert HELD in gc.get_referrers(HELD[0])"
    for text in (test, seen):
        project.commit({"test_garbage.py": text})
        store = store_of(project)
        metric = Metric(name="tests", cmd="python -m pytest", extract="exit")
        with Measurer(store, Config()) as measurer:
            reading = measurer.read(store.of("HEAD"), metric, cell="head")
        assert outcomes(reading) == {"test_garbage.py::test_it": "passed"}


def test_a_test_with_a_secret_in_its_id_is_recorded_without_it(project):
    tests = """
import pytest, shop
@pytest.mark.parametrize("url", ["https://shop:hunter2hunter2@example.com/"])
def test_url(url): assert shop.price()
"""
    project.commit({"shop.py": SHOP, "test_urls.py": tests})
    store, metric = store_of(project), Metric(name="t", cmd="python -m pytest", extract="exit")
    base = store.of("HEAD")
    with Measurer(store, Config()) as measurer:
        (test,) = measurer.read(base, metric, cell="base").tests
        set_result(project, "tax", 1, 2)
        assert not measurer.affected(base, store.working(), metric).tests
        set_result(project, "price", 1, 0)
        assert measurer.affected(base, store.working(), metric).tests == {test.id}
        quick = measurer.read_reachable(store.working(), metric, cell="head")
    assert outcomes(quick) == {test.id: "failed"} and not quick.everything_because
    for file in (store.repository.cache_dir / "readings").glob("*.record"):
        assert b"hunter2" not in zlib.decompress(file.read_bytes())


def test_one_start_of_a_program_shows_that_a_file_loads_unless_it_may_act(project):
    tests = """
import subprocess, sys, pytest, shop
def start(*words): return subprocess.run([sys.executable, *words], capture_output=True, check=True)
@pytest.mark.parametrize("word", "abc")
def test_tool(word): assert not start("tool.py", word).stdout
def test_light(): start("-c", "import shop, sys; assert 'decimal' not in sys.modules")
"""
    shop = "def say(): print('hello')\nLIMIT = 1\n"
    project.commit({"shop.py": shop, "tool.py": "import shop", "test_tool.py": tests})
    turn(project, "python -m pytest")
    project.write({"shop.py": f"import decimal\n{shop}"})
    _, red, reading = turn(project, "python -m pytest")
    assert red == {"test_light"}
    assert sum(test.carried_over for test in reading.tests) == 2
    project.replace("shop.py", "print('hello')", "print('hello', LIMIT is 1)")
    assert not any(test.carried_over for test in turn(project, "python -m pytest")[2].tests)
    project.write({"shop.py": f"import decimal\n{shop}say()"})
    assert {test.outcome for test in turn(project, "python -m pytest")[2].tests} == {"failed"}


def test_a_function_that_a_table_now_leads_to_on_import_runs_everything(project):
    shop = """
import csv
def strict(): csv.field_size_limit(4)
def plain(): pass
MODE, WAYS = "plain", {"plain": plain, "strict": strict}
def begin(): WAYS[MODE]()
begin()
"""
    tests = "import csv, shop\ndef test_it(): assert csv.field_size_limit() > 4"
    project.commit({"shop.py": shop, "test_shop.py": tests})
    turn(project, "python -m pytest")
    project.replace("shop.py", 'WAYS = "plain"', 'WAYS = "strict"')
    assert turn(project, "python -m pytest")[1] == {"test_it"}
