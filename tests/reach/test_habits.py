"""A new test that does to a library what other tests do runs those up to the next such test."""

from measuring import reached, turn

PYTEST = "python -m pytest -p no:cacheprovider"


def numbered(name, body, count=4):
    return "".join(f"def test_{name}_{number}(): {body}\n" for number in range(count))


def test_a_function_that_sets_up_the_process_does_so_again_for_its_next_caller(project):
    callers = "import tool\n" + numbered("caller", "tool.main(30)")
    files = {
        "tool.py": "import logging\ndef main(level): logging.getLogger('tool').setLevel(level)\n"
        "def rare(level): logging.getLogger('rare').setLevel(level)",
        "test_a.py": "def test_before(): pass",
        "test_b.py": callers,
        "test_c.py": "import logging, tool\n"
        "def test_between(): assert logging.getLogger('tool').level == 30\n"
        "def test_next(): tool.main(30)\ndef test_after(): pass",
    }
    project.commit(files)
    turn(project, PYTEST)
    own_file = {f"test_caller_{number}" for number in range(4)}
    new = "def test_new(): tool.main(10)\n"
    in_the_middle = callers.replace("def test_caller_3", new + "def test_caller_3")
    assert reached(project, PYTEST, {"test_b.py": in_the_middle}) == own_file
    rare = callers + new.replace("main", "rare")
    assert reached(project, PYTEST, {"test_b.py": rare}) == "everything"
    project.write({"test_b.py": callers + new})
    ran, red, _ = turn(project, PYTEST)
    assert (ran, red) == ({*own_file, "test_new", "test_between", "test_next"}, {"test_between"})


def test_an_object_of_a_library_that_a_fixture_tends_is_not_followed_to_all_its_users(project):
    head = "import pytest\nfrom shop import db, log\n"
    tending = "@pytest.fixture(autouse=True)\ndef empty(): yield; db.rollback()\n"
    writing = numbered("writer", "db.execute('select 1'); log.execute('select 1')")
    files = {
        "shop.py": "import sqlite3\ndb = sqlite3.connect('')\nlog = sqlite3.connect('')",
        "conftest.py": head + tending,
        "test_a.py": head + "def test_before(): assert db and log",
        "test_b.py": head + writing,
    }
    project.commit(files)
    turn(project, PYTEST)
    for name, is_followed in (("db", False), ("log", True)):
        new = f"{head}{writing}def test_new(): {name}.execute('select 2')"
        assert ("test_before" in reached(project, PYTEST, {"test_b.py": new})) is is_followed


def test_a_fixture_is_not_taken_for_its_namesake_in_another_file_of_tests(project):
    own = "import pytest\n@pytest.fixture\ndef server(): pass\ndef test_old(): pass\n"
    other = "import os\ndef server(): os.environ['PORT'] = '1'\ndef test_other(): server()"
    project.commit({"test_a.py": own, "test_b.py": other})
    turn(project, PYTEST)
    assert reached(project, PYTEST, {"test_a.py": f"{own}def test_new(server): pass"}) == set()
    importing = f"{own}from test_b import server\ndef test_new(): server()"
    assert reached(project, PYTEST, {"test_a.py": importing}) == "everything"
