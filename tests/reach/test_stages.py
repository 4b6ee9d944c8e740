"""The touched tests run first. Their stacks, and what they leave in memory, choose the rest."""

import pytest
from measuring import outcomes, store_of

from earned.config.settings import Config, Metric
from earned.languages.python.reach import analysis
from earned.measure import partial, second_run, start
from earned.measure.measurer import Measurer
from earned.reach import ahead

PYTEST = Metric(name="tests", cmd="python -m pytest -p no:cacheprovider", extract="exit")
UNITTEST = Metric(name="tests", cmd="python -m unittest", extract="exit")
SHOP = """
from functools import cache
from threading import Thread

class Tax:
    def rate(self): return 1

class Toll:
    def rate(self): return 1

def in_a_thread(work):
    results = []
    thread = Thread(target=lambda: results.append(work.rate()))
    thread.start()
    thread.join()
    return results[0]

@cache
def usual(): return %s
"""
TESTS = """
import time, shop
def test_first(): assert shop.Toll().rate() and shop.Tax().rate() and shop.usual()
def test_later(): time.sleep(0.2); assert shop.usual() == 1
"""
LATER = "test_shop.py::test_later"


@pytest.fixture(autouse=True)
def a_start_is_cheap(monkeypatch):
    monkeypatch.setattr(start, "_LEAST_SAVING", 0.02)
    monkeypatch.setattr(start, "WORTH_A_START", 0.02)
    monkeypatch.setattr(partial, "WORTH_A_START", 0.02)
    monkeypatch.setattr(partial, "_SECONDS_FOR_NOTES", 60)


def with_rate(project, kind, rate):
    project.git("checkout", "-q", ".")
    old = f"class {kind}:\n    def rate(self): return "
    project.replace("shop.py", f"{old}1", f"{old}{rate}")
    return store_of(project).working()


def carried_over(reading):
    return {test.id for test in reading.tests if test.carried_over}


@pytest.mark.parametrize("call", ["Tax().rate()", "in_a_thread(Tax())"])
def test_only_a_function_beneath_the_cache_selects_its_users(project, call):
    project.commit({"shop.py": SHOP % call, "test_shop.py": TESTS})
    store = store_of(project)
    with Measurer(store, Config()) as measurer:
        measurer.read(store.of("HEAD"), PYTEST, cell="base")
        beside = with_rate(project, "Toll", 2)
        assert LATER in measurer.affected(store.of("HEAD"), beside, PYTEST).tests
        assert carried_over(measurer.read_reachable(beside, PYTEST, cell="head")) == {LATER}

        beneath = measurer.read_reachable(with_rate(project, "Tax", 2), PYTEST, cell="head")
        assert (outcomes(beneath)[LATER], beneath.everything_because) == ("failed", "")


def test_a_test_that_stops_short_of_the_cache_does_not_clear_its_users(project):
    project.commit({"shop.py": SHOP % "Tax().rate()", "test_shop.py": TESTS})
    store = store_of(project)
    with Measurer(store, Config()) as measurer:
        measurer.read(store.of("HEAD"), PYTEST, cell="base")
        broken = measurer.read_reachable(with_rate(project, "Tax", 0), PYTEST, cell="head")
        assert outcomes(broken)[LATER] == "failed"


def test_a_run_of_everything_shows_the_callers_of_the_edited_functions(project):
    project.commit({"shop.py": SHOP % "Tax().rate()", "test_shop.py": TESTS})
    store = store_of(project)
    base, head = store.of("HEAD"), with_rate(project, "Toll", 2)
    with Measurer(store, Config(), change=(base, head)) as measurer:
        measurer.read(head, PYTEST, cell="head")
        assert measurer.affected(base, head, PYTEST).tests == {"test_shop.py::test_first"}


def quick_readings(project, files, *changes, metric=PYTEST):
    """Record the files, and then yield a quick reading after each change to them in turn."""
    project.commit(files)
    store = store_of(project)
    with Measurer(store, Config()) as measurer:
        measurer.read(store.of("HEAD"), metric, cell="base")
        for change in changes:
            project.git("checkout", "-q", ".")
            for path, (old, new) in change.items():
                project.replace(path, old, new)
            yield measurer.read_reachable(store.working(), metric, cell="head")


KEEPERS = {
    "on import": "KEPT = [rate(n) for n in (1, 2)]\ndef usual(n=1): return KEPT[n - 1]",
    "in the last answer": (
        "last = None\ndef usual(n=1):\n    global last\n"
        "    last = last if last and last[0] == n else (n, rate(n))\n    return last[1]"
    ),
    "beside the time": (
        "import time\nKEPT = {}\ndef usual(n=1):\n"
        "    if n not in KEPT: KEPT[n] = (time.time(), rate(n) / 10)\n"
        "    return round(KEPT[n][1] * 10)"
    ),
}
RATES = """
import time, unittest, shop
class Rates(unittest.TestCase):
    def test_1(self): assert shop.rate(1) and shop.usual()
    def test_2(self): time.sleep(0.3); assert shop.usual() == 1
    def test_3(self): assert shop.rate(2) and shop.usual(2)
"""


@pytest.mark.parametrize(
    ("keeper", "metric"),
    list(zip(KEEPERS.values(), (UNITTEST, PYTEST, PYTEST), strict=True)),
    ids=list(KEEPERS),
)
def test_the_users_of_a_kept_result_run_only_if_it_differs(project, keeper, metric):
    files = {"shop.py": f"def rate(n): return 1\n{keeper}", "test_shop.py": RATES}
    alike = {"shop.py": ("n): return 1", "n): return 3 if n > 2 else 1")}
    unlike = {"shop.py": ("n): return 1", "n): return 3 if n < 2 else 1")}
    same, other = quick_readings(project, files, alike, unlike, metric=metric)
    assert carried_over(same) == {"test_shop.py::Rates::test_2"}
    assert outcomes(other)["test_shop.py::Rates::test_2"] == "failed"


def test_a_single_kept_result_is_compared_before_a_test_clears_it(project):
    shop = (
        "import functools\ndef rate(n): return 1\n@functools.cache\ndef usual(n=1): return rate(n)"
    )
    tests = RATES.replace(
        "assert shop.rate(2) and shop.usual(2)", "shop.rate(2); shop.usual.cache_clear()"
    )
    tests += "    def test_4(self): assert shop.rate(2)\n"
    alike = {"shop.py": ("n): return 1", "n): return 3 if n > 2 else 1")}
    unlike = {"shop.py": ("n): return 1", "n): return 3 if n < 2 else 1")}
    same, other = quick_readings(project, {"shop.py": shop, "test_shop.py": tests}, alike, unlike)
    assert carried_over(same) == {"test_shop.py::Rates::test_2"}
    assert outcomes(other)["test_shop.py::Rates::test_2"] == "failed"


def test_what_a_metaclass_stores_for_a_class_in_a_file_of_tests_is_compared(project):
    shop = """
KINDS = {}
def rate(n): return 1
class Registered(type):
    def __init__(cls, name, *_): KINDS[name] = rate(1)
def usual(n=1): return KINDS["Sale"]
"""
    sale = "import shop\nclass Sale(metaclass=shop.Registered): pass\ndef test_it(): pass"
    files = {"shop.py": shop, "test_rates.py": RATES, "test_sale.py": sale}
    alike = {"shop.py": ("n): return 1", "n): return 3 if n > 2 else 1")}
    unlike = {"shop.py": ("n): return 1", "n): return 3 if n < 2 else 1")}
    same, other = quick_readings(project, files, alike, unlike)
    assert carried_over(same) >= {"test_rates.py::Rates::test_2"}
    assert outcomes(other)["test_rates.py::Rates::test_2"] == "failed"


def test_a_branch_that_sets_up_a_library_on_import_counts_once_it_is_taken(project):
    shop = """
import decimal
def rate(n): return 1
def set_up(): decimal.setcontext(decimal.Context(prec=1))
def chosen():
    if rate(1) > 1: set_up()
MODE = chosen()
def usual(n=1): return int(decimal.Decimal(11) + 0) - 10
"""
    alike = {"shop.py": ("n): return 1", "n): return 3 if n > 2 else 1")}
    unlike = {"shop.py": ("n): return 1", "n): return 3 if n < 2 else 1")}
    same, other = quick_readings(project, {"shop.py": shop, "test_shop.py": RATES}, alike, unlike)
    assert carried_over(same) == {"test_shop.py::Rates::test_2"}
    assert outcomes(other)["test_shop.py::Rates::test_2"] == "failed"


def test_a_shared_fixture_is_compared_before_it_is_torn_down(project):
    tests = """
import time, pytest, shop
@pytest.fixture(scope="module")
def till():
    yield (till := shop.Till())
    vars(till).clear()
def test_first(till): assert till.usual
def test_later(till): time.sleep(0.3); assert till.usual == 1
"""
    shop = "from functools import cached_property\ndef rate(): return 1\n"
    shop += "class Till:\n    @cached_property\n    def usual(self): return rate()"
    changes = ({"shop.py": ("return 1", f"return {rate}")} for rate in ("2 - 1", "2"))
    same, other = quick_readings(project, {"shop.py": shop, "test_shop.py": tests}, *changes)
    assert (carried_over(same), outcomes(other)[LATER]) == ({LATER}, "failed")


def test_each_value_of_a_shared_fixture_is_compared_by_itself(project):
    """What is inside a `Random` cannot be seen, so two values under one name would be in doubt."""
    tests = """
import random, time, pytest, shop
@pytest.fixture(scope="class")
def till(request): return {"dice": random.Random(), "for": request.cls.__name__}
class TestOne:
    def test_first(self, till): till["rate"] = shop.usual(2) and shop.rate(1)
    def test_later(self, till): assert till["rate"] == 1
class TestOther:
    def test_first(self, till): assert shop.rate(2)
    def test_later(self, till): time.sleep(0.3); assert shop.usual(2) == 1
"""
    files = {"shop.py": f"def rate(n): return 1\n{KEEPERS['in the last answer']}"}
    change = {"shop.py": ("n): return 1", "n): return 3 if n < 2 else 1")}
    (reading,) = quick_readings(project, files | {"test_shop.py": tests}, change)
    assert outcomes(reading)["test_shop.py::TestOne::test_later"] == "failed"
    assert carried_over(reading) == {"test_shop.py::TestOther::test_later"}


def test_a_test_that_fails_only_after_another_is_not_mended_by_running_alone(project):
    files = {
        "shop.py": "OPTIONS = {}\ndef merged(): return dict(OPTIONS) | {'a': 1}",
        "test_first.py": "import shop\ndef test_first(): assert shop.merged()",
        "test_other.py": "def test_other(): assert 1",
        "test_shop.py": "import shop\ndef test_later(): assert not shop.OPTIONS",
    }
    leak = {"shop.py": ("return dict(OPTIONS) | {'a': 1}", "OPTIONS['a'] = 1; return OPTIONS")}
    readings = quick_readings(project, files, leak, leak | {"test_other.py": ("1", "2")})
    assert [outcomes(each)[LATER] for each in readings] == ["failed", "failed"]


IN_ORDER = {
    "shop.py": "OPTIONS = {}\ndef spoil(): OPTIONS['a'] = 1\ndef is_clean(): return not OPTIONS",
    "test_first.py": "import shop\ndef test_first(): shop.spoil()",
    "test_other.py": "def test_other(): assert 1",
    "test_shop.py": "import shop\ndef test_later(): assert shop.is_clean()",
}
BESIDE = {"test_other.py": ("1", "2")}


def test_such_a_test_stays_red_while_its_cause_is_out_of_reach(project):
    reached = BESIDE | {"shop.py": ("not OPTIONS", "not len(OPTIONS)")}
    beside, inside = quick_readings(project, IN_ORDER, BESIDE, reached)
    assert (outcomes(beside)[LATER], beside.exit_code) == ("failed", 1)
    assert carried_over(beside) == {"test_first.py::test_first", LATER}
    assert (outcomes(inside)[LATER], carried_over(inside)) == ("failed", set())


def test_such_a_test_is_mended_with_its_cause(project):
    (reading,) = quick_readings(project, IN_ORDER, {"test_first.py": ("shop.spoil()", "pass")})
    assert (outcomes(reading)[LATER], reading.exit_code) == ("passed", 0)


def test_edited_tests_run_after_the_old_ones_were_compared(project):
    files = {"shop.py": f"def rate(n): return 1\n{KEEPERS['on import']}", "test_shop.py": RATES}
    files["test_new.py"] = "import shop\ndef test_new(): assert shop.rate(2) == 1"
    change = {
        "shop.py": ("n): return 1", "n): return 3 if n > 2 else 1"),
        "test_new.py": ("(2)", "(3)"),
    }
    (reading,) = quick_readings(project, files, change)
    assert "test_shop.py::Rates::test_2" in carried_over(reading)
    assert outcomes(reading)["test_new.py::test_new"] == "failed"
    assert (len(carried_over(reading)), reading.ran_on_the_way) == (3, 2)


def test_classes_that_change_places_select_whoever_lists_the_heirs(project):
    first, second = "class Disk(Store): pass\n", "class Tape(Store): pass\n"
    files = {
        "stores.py": "class Store: pass\n" + first + second,
        "test_stores.py": "import stores, time\ndef test_other(): time.sleep(0.2)\n"
        "def test_it(): assert stores.Store.__subclasses__()[0].__name__ == 'Disk'",
    }
    (reading,) = quick_readings(project, files, {"stores.py": (first + second, second + first)})
    assert outcomes(reading)["test_stores.py::test_it"] == "failed"
    assert carried_over(reading) == {"test_stores.py::test_other"}


UNSEEN_CALLERS = {
    "by_operator": (
        "class Road:\n    def __truediv__(self, _): return rate()\nROAD = Road()\n"
        "@functools.cache\ndef usual(): return ROAD / 2"
    ),
    "by_library": "@functools.cache\ndef usual(): return json.loads('{}', object_hook=HOOKS[0])",
    "by_partial": "def f(_): return rate()\nusual = functools.cache(functools.partial(f, 0))",
    "in_a_task": (
        "KEPT = []\nasync def load():\n    if not KEPT: KEPT.append(HOOKS[0]())\n"
        "    return KEPT[0]\ndef usual(): return __import__('asyncio').run(load())"
    ),
    "in_a_store": (
        "STORE = queue.LifoQueue()\ndef usual():\n"
        "    kept = rate() if STORE.empty() else STORE.get()\n    STORE.put(kept)\n    return kept"
    ),
}


def test_the_stacks_of_a_run_show_keepers_that_the_code_does_not(project, monkeypatch):
    """Many tests enter each `rate`, and the guesses are too cheap for a run in stages."""
    monkeypatch.setattr(start, "_LEAST_SAVING", 60)
    head = "import functools, json, queue\ndef rate(*_): return 1\nHOOKS = [rate]\n"
    tests = (
        "import pytest, {0}\n@pytest.mark.parametrize('row', range(6))\n"
        "def test_rows(row): assert {0}.rate()\ndef test_first(): assert {0}.usual()\n"
        "def test_later(): assert {0}.usual() == 1\ndef test_spared(): pass"
    )
    files = {f"{name}.py": head + code for name, code in UNSEEN_CALLERS.items()}
    files |= {f"test_{name}.py": tests.format(name) for name in UNSEEN_CALLERS}
    edits = {f"{name}.py": ("return 1", "return 2") for name in UNSEEN_CALLERS}
    (reading,) = quick_readings(project, files, edits)
    red = {test.id for test in reading.tests if test.outcome.red}
    assert red == {f"test_{name}.py::test_later" for name in UNSEEN_CALLERS}
    assert carried_over(reading) == {f"test_{name}.py::test_spared" for name in UNSEEN_CALLERS}


FILLERS = {
    "cached": "@functools.cache\ndef usual(): return rate()",
    "stored": UNSEEN_CALLERS["in_a_store"],
    "on_import": "@functools.cache\ndef usual(): return rate()",
}


@pytest.mark.parametrize("in_stages", [True, False])
def test_what_lies_beneath_a_cache_is_known_after_its_filler_goes(project, monkeypatch, in_stages):
    monkeypatch.setattr(start, "_LEAST_SAVING", 0.02 if in_stages else 60)
    head = "import functools, queue\ndef rate(): return 1\ndef front(): return usual()\n"
    filler = {name: f"def test_first(): assert {name}.front()\n" for name in FILLERS}
    filler["on_import"] = "FIRST = on_import.front()\n"
    rest = (
        "def test_direct(): assert {0}.rate()\ndef test_spared(): pass\n"
        "def test_later(): time.sleep(0.1); assert {0}.usual() == 1"
    )
    for name, code in FILLERS.items():
        project.write(
            {
                f"{name}.py": head + code,
                f"test_a_{name}.py": f"import {name}\ndef test_other(): pass\n{filler[name]}",
                f"test_{name}.py": f"import time, {name}\n{rest.format(name)}",
            }
        )
    project.commit()
    store = store_of(project)
    with Measurer(store, Config()) as measurer:
        measurer.read(store.of("HEAD"), PYTEST, cell="base")
        project.replace("test_a_cached.py", filler["cached"], "")
        project.replace("test_a_stored.py", "assert stored.front()\n", "pass\n")
        project.replace("test_a_on_import.py", filler["on_import"], "")
        measurer.read_reachable(store.working(), PYTEST, cell="head")
        for name in FILLERS:
            project.replace(f"{name}.py", "return 1", "return 2")
        reading = measurer.read_reachable(store.working(), PYTEST, cell="head")
    red = {test.id for test in reading.tests if test.outcome.red}
    assert red == {f"test_{name}.py::test_later" for name in FILLERS}
    assert carried_over(reading) >= {f"test_{name}.py::test_spared" for name in FILLERS}


def test_a_second_run_repeats_only_the_tests_that_may_fill_a_cache(project, monkeypatch, tmp_path):
    """`test_later` would pass alone, and fails once `test_first` has used the iterator up."""
    monkeypatch.setattr(start, "_LEAST_SAVING", 60)
    monkeypatch.setattr(second_run, "_SECONDS_REPEATED", 0)
    shop = (
        "import functools\ndef rates(): return [1]\n@functools.cache\ndef usual(): return rates()"
    )
    log = tmp_path / "log"
    tests = f"""
import time, pytest, shop
@pytest.mark.parametrize("row", range(8))
def test_rows(row): open({str(log)!r}, "a").write(str(row)); assert list(shop.rates())
def test_length(): assert len(shop.rates())
def test_first(): assert list(shop.usual())
def test_later(): time.sleep(0.2); assert list(shop.usual())
def test_spared(): pass
"""
    change = {"shop.py": ("[1]", "iter([1])")}
    (reading,) = quick_readings(project, {"shop.py": shop, "test_shop.py": tests}, change)
    red = {test.id for test in reading.tests if test.outcome.red}
    assert (red, reading.exit_code) == ({"test_shop.py::test_length", LATER}, 1)
    assert carried_over(reading) == {"test_shop.py::test_spared"}
    assert log.read_text() == "01234567" * 2 + "01234"


def test_stacks_refute_a_guess_without_a_run_of_the_old_tree(project, monkeypatch):
    monkeypatch.setattr(start, "_LEAST_SAVING", 60)
    files = {"shop.py": SHOP % "Tax().rate()", "test_shop.py": TESTS}
    changes = (
        {"shop.py": (old := f"{kind}:\n    def rate(self): return 1", f"{old} + 1")}
        for kind in ("Toll", "Tax")
    )
    beside, beneath = quick_readings(project, files, *changes)
    assert (carried_over(beside), outcomes(beneath)[LATER]) == ({LATER}, "failed")


def test_holding_an_object_of_a_namesake_class_is_no_reason_to_run(project):
    plugin = "import plugins\nclass Plugin(plugins.Base):\n    size = 1\n"
    files = {
        "danish.py": plugin,
        "english.py": plugin,
        "plugins.py": "import functools, importlib\nclass Base:\n    def __init__(self): pass\n"
        "    def half(self): return self.size / 2\n"
        "@functools.cache\ndef load(name): return importlib.import_module(name).Plugin()",
        "test_plugins.py": """
import time, pytest, english, plugins
@pytest.fixture(scope="session")
def one(): return english.Plugin()
def test_first(one): assert plugins.load("danish").half()
def test_english(one): assert one.half()
def test_danish(): assert plugins.load("danish").half() == 0.5
def test_later(): time.sleep(0.2); assert plugins.load("english")
""",
    }
    (reading,) = quick_readings(project, files, {"danish.py": ("1", "2")})
    assert outcomes(reading)["test_plugins.py::test_danish"] == "failed"
    assert "test_plugins.py::test_english" in carried_over(reading)


def test_the_source_is_read_during_the_first_run_and_not_again(project, monkeypatch):
    monkeypatch.setattr(ahead, "_SECONDS_OF_DELAY", 0)
    monkeypatch.setattr(ahead.os, "cpu_count", lambda: 2)
    till = "import shop\ndef total(): return shop.RATE"
    tests = "import till, time\ndef test_it(): time.sleep(0.3); assert till.total() == 1"
    project.commit({"shop.py": "RATE = 1", "till.py": till, "bad.py": "(", "test_till.py": tests})
    store = store_of(project)
    with Measurer(store, Config()) as measurer:
        measurer.read(store.of("HEAD"), PYTEST, cell="base")
    read, outline_of = [], analysis.outline_of
    monkeypatch.setattr(analysis, "outline_of", lambda *a: read.append(a[0]) or outline_of(*a))
    project.write({"shop.py": "RATE = 2"})
    with Measurer(store, Config()) as measurer:
        affected = measurer.affected(store.of("HEAD"), store.working(), PYTEST)
    assert affected.tests == {"test_till.py::test_it"}
    assert b"RATE = 2" in b"".join(read) and b"def total" not in b"".join(read)
