"""Which other tests run for what an edited test or function may leave behind."""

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
    marked = "@__import__('pytest').mark.parametrize('_', [1])\ndef test_caller_3(_)"
    with_rows = callers.replace("def test_caller_3()", marked)
    assert "test_between" in reached(project, PYTEST, {"test_b.py": with_rows})
    rare = callers + new.replace("main", "rare")
    assert reached(project, PYTEST, {"test_b.py": rare}) == "everything"
    project.write({"test_b.py": callers + new})
    ran, red, _ = turn(project, PYTEST)
    assert (ran, red) == ({*own_file, "test_new", "test_between", "test_next"}, {"test_between"})


def test_a_new_or_edited_test_runs_those_that_share_a_fixture_for_their_file(project):
    tests = """
import io, json, pytest
@pytest.fixture(scope="module")
def stream(): return io.StringIO("1")
@pytest.fixture
def source(stream): return stream
def test_first(source): assert source
def test_reader(stream): assert json.load(stream)
def test_spared(): pass
"""
    project.commit({"test_a.py": tests})
    turn(project, PYTEST)
    edited = tests.replace("assert source", "assert json.load(source)")
    added = tests.replace(
        "def test_first", "def test_new(source): assert json.load(source)\ndef test_first"
    )
    for text in (edited, added):
        assert reached(project, PYTEST, {"test_a.py": text}) == {"test_first", "test_reader"}


def test_what_a_function_sets_up_does_not_matter_while_no_test_enters_it(project):
    tool = "import os\ndef main(): os.environ['MODE'] = 'a'\ndef size(): return 1"
    project.commit({"tool.py": tool, "test_a.py": "import tool\ndef test_it(): assert tool.size()"})
    turn(project, PYTEST)
    edited = tool.replace("'a'", "'b'")
    assert reached(project, PYTEST, {"tool.py": edited}) == set()
    called = edited.replace("return 1", "return main() or 1")
    assert reached(project, PYTEST, {"tool.py": called}) == "everything"


def test_a_fixture_is_not_taken_for_its_namesake_in_another_file_of_tests(project):
    own = "import pytest\n@pytest.fixture\ndef server(): pass\ndef test_old(): pass\n"
    other = "import os\ndef server(): os.environ['PORT'] = '1'\ndef test_other(): server()"
    project.commit({"test_a.py": own, "test_b.py": other})
    turn(project, PYTEST)
    assert reached(project, PYTEST, {"test_a.py": f"{own}def test_new(server): pass"}) == set()
    importing = f"{own}from test_b import server\ndef test_new(): server()"
    assert reached(project, PYTEST, {"test_a.py": importing}) == "everything"
