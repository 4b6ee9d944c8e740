# ruff: noqa: E501
"""Changes that break a test which never runs the changed line, or not in the usual way.

Each kind has its own files in one project. A change must select the test that it breaks, and,
unless it has to run everything, spare the bystander.
"""

import sys
from typing import NamedTuple

import pytest
from measuring import outcomes, store_of

from earned.config.settings import Config, Metric
from earned.measure.measurer import Measurer
from earned.measure.memory import turn_selection_off

PYTEST = Metric(name="tests", cmd="python -m pytest -p no:cacheprovider", extract="exit")
ON_LINUX = sys.platform == "linux"
"""Only there is it seen which files no process opens."""


class Kind(NamedTuple):
    files: dict
    test: str
    """A test file, whose `test_it` the change breaks. It cannot reach any `test_spared`."""
    change: dict
    """By path: new text, None to delete, or a pair of texts to replace."""
    everything: bool = False


KINDS = {
    "body": Kind(
        {"body.py": "def f(): return 1"},
        "import body\ndef test_it(): assert body.f() == 1",
        {"body.py": ("1", "2")},
    ),
    "script_that_a_test_writes": Kind(
        {
            "steps.py": "import importlib.util as util, pathlib\ndef first(): return 1\ndef other(): return 1\n"
            "def write(name, step): pathlib.Path(name).write_text(f'import steps\\nDONE = steps.{step}()')\n"
            "def run(name):\n    spec = util.spec_from_file_location('script', name)\n"
            "    spec.loader.exec_module(module := util.module_from_spec(spec))\n    return module.DONE"
        },
        "import steps\ndef test_spared(): steps.write('two.py', 'other'); assert steps.run('two.py')\n"
        "def test_it(): steps.write('one.py', 'first'); assert steps.run('one.py') == 1",
        {"steps.py": ("first(): return 1", "first(): return 2")},
    ),
    "script_that_a_fixture_writes": Kind(
        {"printer.py": "def line(): return 'SIZE = 1'"},
        "import pathlib, pytest, printer\n@pytest.fixture(scope='module')\n"
        "def printed(): pathlib.Path('printed.py').write_text(printer.line())\n"
        "def test_first(printed): pass\ndef test_spared(): pass\n"
        "def test_it(): assert pathlib.Path('printed.py').read_text() == 'SIZE = 1'",
        {"printer.py": ("1", "2")},
    ),
    "script_that_another_test_writes": Kind(
        {"emitter.py": "def line(): return 'SIZE = 1'"},
        "import pathlib, runpy, emitter\n"
        "def test_first(): pathlib.Path('emitted.py').write_text(emitter.line())\n"
        "def test_it(): assert runpy.run_path('emitted.py')['SIZE'] == 1\ndef test_spared(): pass",
        {"emitter.py": ("1", "2")},
    ),
    "type_argument": Kind(
        {
            "crates.py": "from typing import Any, get_args\nclass Bolt:\n    def __init__(self): pass\n    weight = 1\n"
            "class Crate(dict[Any, Bolt]):\n    label: str\n    def __init__(self): pass\n"
            "    def each(self): return get_args(self.__orig_bases__[0])[1].weight"
        },
        "import crates\ndef test_it(): assert crates.Crate().each() == 1\ndef test_spared(): assert not crates.Crate()",
        {"crates.py": ("weight = 1", "weight = 2")},
    ),
    "method_of_a_fields_type": Kind(
        {
            "lanes.py": "import dataclasses\nclass Lane:\n    def __init__(self): pass\n    def width(self): return 1\n"
            "@dataclasses.dataclass\nclass Highway:\n    lanes: list[Lane]"
        },
        "import lanes\ndef test_it(): assert lanes.Lane().width()\ndef test_spared(): assert lanes.Highway([])",
        {"lanes.py": ("def width", "def breadth")},
    ),
    "own_function_named_seed": Kind(
        {"sowing.py": "def seed(): return [1]\ndef planted(): return seed() * 1"},
        "import sowing\ndef test_it(): assert sowing.planted() == [1]",
        {"sowing.py": ("* 1", "* 2")},
    ),
    "object_that_tests_pass_on": Kind(
        {"trolley.py": "import dataclasses\n@dataclasses.dataclass\nclass Trolley:\n    goods: list\n    def load(self, one): self.goods.append(one)"},
        "import pytest, trolley\n@pytest.fixture(scope='module')\ndef held(): return trolley.Trolley([0])\n"
        "def test_first(held): held.load(5)\ndef test_it(held): assert held.goods[-1] == 5\ndef test_spared(): pass",
        {"trolley.py": ("append(", "insert(0, ")},
    ),
    "listed_type_argument": Kind(
        {
            "pantries.py": "from typing import get_args\nclass Tin:\n    def __init__(self): pass\n    grams = 1\n"
            "class Shelf(list):\n    def columns(self): return [k for k in vars(get_args(self.__orig_bases__[0])[0]) if k[0] != '_']\n"
            "class TinShelf(Shelf[Tin]): pass"
        },
        "import pantries\ndef test_it(): assert len(pantries.TinShelf().columns()) == 1",
        {"pantries.py": ("grams = 1", "grams = 1\n    depth = 2")},
    ),
    "class_asked_about_a_protocol": Kind(
        {
            "posters.py": "from typing import Protocol, runtime_checkable\n@runtime_checkable\nclass Captioned(Protocol):\n    def caption(self): ...\n"
            "class Poster:\n    def __init__(self): pass\n    def caption(self): return 1\nSORTS = {'p': Poster}"
        },
        "import posters\ndef test_it(): assert issubclass(posters.SORTS['p'], posters.Captioned)",
        {"posters.py": ("caption(self): return", "legend(self): return")},
    ),
    "logger_set_up_by_a_constant": Kind(
        {
            "hushing.py": "import logging\nHUSH = False\ndef made(hush):\n    log = logging.getLogger('hushing')\n"
            "    if hush: log.addFilter(lambda _: False)\n    return log\nLOG = made(HUSH)"
        },
        "import hushing, logging\ndef test_it(): assert not logging.getLogger('hushing').filters",
        {"hushing.py": ("HUSH = False", "HUSH = True")},
        everything=True,
    ),
    "library_set_up_for_a_result_that_nobody_reads": Kind(
        {"widths.py": "import csv\nWIDEST = 200_000\n_narrower = csv.field_size_limit(WIDEST)"},
        "import csv, widths\ndef test_it(): assert csv.field_size_limit() == 200_000",
        {"widths.py": ("200_000", "100")},
        everything=True,
    ),
    "library_asked_for_a_value": Kind(
        {"roots.py": "import math\nAREA = 4\nSIDE = math.sqrt(AREA)\ndef side(): return SIDE"},
        "import roots\ndef test_it(): assert roots.side() == 2\ndef test_spared(): pass",
        {"roots.py": ("4", "9")},
    ),
    "test_that_fills_a_shared_fixture": Kind(
        {"barrow.py": "class Barrow:\n    def __init__(self): self.bricks = 0\n    def heap(self, more): self.bricks += more"},
        "import pytest, barrow\n@pytest.fixture(scope='module')\ndef wheeled(): return barrow.Barrow()\n"
        "def test_first(wheeled): wheeled.heap(5)\ndef test_it(wheeled): assert wheeled.bricks == 5\ndef test_spared(): pass",
        {"test_test_that_fills_a_shared_fixture.py": ("heap(5)", "heap(6)")},
    ),
    "function_named_like_a_containers_method": Kind(
        {"vcs/__init__.py": "", "vcs/staging.py": "def add(path): pass\ndef root(): return 1",
         "vcs/saving.py": "from vcs import staging\ndef save():\n    staging.add('a')\n    return 1"},
        "from vcs import saving, staging\ndef test_it(): assert saving.save() == 1\ndef test_spared(): assert staging.root()",
        {"vcs/saving.py": ("return 1", "return 2")},
    ),
    "inspected_default": Kind(
        {"default.py": "def f(size=1): return size"},
        "import default\ndef test_it(): assert default.f.__defaults__ == (1,)",
        {"default.py": ("1", "2")},
    ),
    "becomes_generator": Kind(
        {"lazy.py": "def walk(): return [1]"},
        "import inspect, lazy\ndef test_it(): assert not inspect.isgeneratorfunction(lazy.walk)",
        {"lazy.py": ("return", "yield")},
    ),
    "docstring": Kind(
        {"described.py": "def g():\n    'Old.'"},
        "import described\ndef test_it(): assert described.g.__doc__ == 'Old.'",
        {"described.py": ("Old", "New")},
    ),
    "constant_elsewhere": Kind(
        {"limits.py": "MOST = 1", "derived.py": "from limits import MOST as M\nTWICE = M * 2"},
        "from derived import *\ndef test_it(): assert TWICE == 2",
        {"limits.py": ("1", "2")},
    ),
    "kept_in_a_way_of_its_own": Kind(
        {
            "leases.py": "import queue\nIDLE = queue.SimpleQueue()\ndef charset(): return 'utf-8'\n"
            "def lease():\n    channel = charset() if IDLE.empty() else IDLE.get()\n    IDLE.put(channel)\n    return channel"
        },
        "import leases\ndef test_first(): assert leases.lease()\ndef test_it(): assert leases.lease() == 'utf-8'",
        {"leases.py": ("utf-8", "ascii")},
    ),
    "something_else_put_on_a_queue": Kind(
        {"outbox.py": "import queue\nMAIL = queue.SimpleQueue()\ndef post(to): MAIL.put(to)"},
        "import outbox\ndef test_first(): outbox.post('a')\ndef test_it(): assert outbox.MAIL.get() == 'a'",
        {"outbox.py": ("put(to)", "put([to])")},
    ),
    "beneath_a_begun_generator": Kind(
        {"pauses.py": "def shortest(): return 1\ndef doubled():\n    yield (n := shortest())\n    yield 2 * n\nPAUSES = doubled()"},
        "from pauses import PAUSES\ndef test_first(): assert next(PAUSES)\ndef test_it(): assert next(PAUSES) == 2",
        {"pauses.py": ("return 1", "return 3")},
    ),
    "method_begins_to_change_a_shared_object": Kind(
        {"shelves.py": "class Shelf:\n    def __init__(self): self.books = [2, 1]\n    def listed(self): return sorted(self.books)"},
        "import pytest, shelves\n@pytest.fixture(scope='module')\ndef shelf(): return shelves.Shelf()\n"
        "def test_first(shelf): assert shelf.listed()\ndef test_it(shelf): assert shelf.books[0] == 2",
        {"shelves.py": ("return sorted(self.books)", "self.books.sort(); return self.books")},
    ),
    "object_that_a_test_stored": Kind(
        {"lots.py": "class Lot:\n    def __init__(self): self.rows = []", "yard.py": "OPEN_LOTS = {}\ndef in_use(): return bool(OPEN_LOTS.get(1))"},
        "from lots import Lot\nfrom yard import OPEN_LOTS, in_use\ndef test_first(): OPEN_LOTS[1] = Lot()\ndef test_it(): assert in_use()",
        {"lots.py": ("= []", "= []\n    def __len__(self): return 0")},
    ),
    "file_kept_in_a_way_of_its_own": Kind(
        {
            "motd.cfg": "hello",
            "motd.py": "import queue\nKEPT = queue.SimpleQueue()\n"
            "def today():\n    text = open('motd.cfg').read() if KEPT.empty() else KEPT.get()\n    KEPT.put(text)\n    return text",
        },
        "import motd\ndef test_first(): assert motd.today()\ndef test_it(): assert 'hello' in motd.today()",
        {"motd.cfg": "goodbye"},
    ),
    "method_that_replaces_itself": Kind(
        {
            "stub.py": "def signs(): return {'<': 1}\nclass Table:\n    def __init__(self): self.find = self.build\n"
            "    def build(self, sign):\n        self.find = signs().get\n        return self.find(sign)\nSIGNS = Table()"
        },
        "from stub import SIGNS\ndef test_first(): assert SIGNS.find('<')\ndef test_it(): assert SIGNS.find('<') == 1",
        {"stub.py": ("1", "2")},
    ),
    "kept_by_a_base_from_a_library": Kind(
        {
            "codes.py": "import enum\ndef label(): return 'OTHER'\nclass Code(enum.IntEnum):\n    OK = 0\n    @classmethod\n"
            "    def _missing_(cls, number):\n        made = int.__new__(cls, number)\n        made._name_, made._value_ = label(), number\n"
            "        return cls._value2member_map_.setdefault(number, made)"
        },
        "from codes import Code\ndef test_first(): assert Code(9)\ndef test_it(): assert Code(9).name == 'OTHER'",
        {"codes.py": ("OTHER", "ODD")},
    ),
    "list_that_grows_on_its_object": Kind(
        {
            "loan.py": "def interest(): return 5\nclass Plan:\n    def __init__(self): self.rows = [0]\n    def at(self, year):\n"
            "        while len(self.rows) <= year: self.rows.append(interest())\n        return self.rows[year]\nPLAN = Plan()"
        },
        "from loan import PLAN\ndef test_start(): PLAN.at(0)\ndef test_first(): PLAN.at(2)\ndef test_it(): assert PLAN.at(1) == 5",
        {"loan.py": ("5", "6")},
    ),
    "kept_by_a_fixture_that_makes_things": Kind(
        {"logins.py": "def login(name): return name.replace(' ', '.')"},
        "import logins, pytest\n@pytest.fixture(scope='module')\ndef account():\n    made = {}\n    def get(name):\n"
        "        if name not in made: made[name] = logins.login(name)\n        return made[name]\n    return get\n"
        "def test_first(account): account('a b')\ndef test_it(account): assert account('a b') == 'a.b'",
        {"logins.py": ("'.'", "'_'")},
    ),
    "lookup_that_adds": Kind(
        {
            "tags.py": "from collections import defaultdict\nTAGS = defaultdict(list)\ndef posts(tag): return TAGS.get(tag)\ndef cloud(): return list(TAGS)"
        },
        "import tags\ndef test_first(): tags.posts('a')\ndef test_it(): assert not tags.cloud()",
        {"tags.py": ("TAGS.get(tag)", "TAGS[tag]")},
    ),
    "one_more_call_in_a_test": Kind(
        {"bills.py": "import itertools\nBILLS = itertools.count(1)\ndef bill(): return next(BILLS)"},
        "import bills\ndef test_first(): assert bills.bill()\ndef test_it(): assert bills.bill() == 2",
        {"test_one_more_call_in_a_test.py": ("bill()\n", "bill() and bills.bill()\n")},
    ),
    "subclass_in_a_test": Kind(
        {
            "verbs.py": "VERBS = []\nclass Verb:\n    def __init_subclass__(cls): VERBS.append(cls)\ndef usage(): return len(VERBS)"
        },
        "import verbs\ndef test_first():\n    pass\ndef test_it(): assert not verbs.usage()",
        {"test_subclass_in_a_test.py": ("    pass", "    class Deploy(verbs.Verb): pass")},
    ),
    "import_repeated_after_another_binding": Kind(
        {"picks.py": "from os import sep\nsep = ','"},
        "import picks\ndef test_it(): assert picks.sep == ','",
        {"picks.py": ("','", "','\nfrom os import sep")},
    ),
    "import_repeated_in_a_file_of_tests": Kind(
        {"twice.py": "def f(): return 1"},
        "import twice\ndef test_it(): assert twice.f() == 1\ndef test_spared(): assert twice",
        {"twice.py": ("1", "2"), "test_import_repeated_in_a_file_of_tests.py": ("import twice", "import twice\nimport twice")},
    ),
    "set_up_hidden_in_one_file": Kind(
        {
            "suites.py": "import unittest\nclass Suite(unittest.TestCase):\n    def setUp(self): self.size = 1\n    def runTest(self): pass",
            "test_bystander_heir.py": "import suites\ndef test_it(): suites.Suite().setUp()",
        },
        "import suites\nclass Own(suites.Suite):\n    __test__ = False\ndef test_it():\n    own = Own(); own.setUp()\n    assert own.size == 1",
        {
            "test_set_up_hidden_in_one_file.py": (
                "False\n",
                "False\n    def setUp(self): self.size = 2\n",
            )
        },
    ),
    "new_override": Kind(
        {
            "parent.py": "class Parent:\n    def size(self): return 1",
            "heir.py": "from parent import Parent\nclass Heir(Parent):\n    pass\nONE = Heir()",
        },
        "import heir\ndef test_it(): assert heir.ONE.size() == 1",
        {"heir.py": ("pass", "def size(self): return 2")},
    ),
    "new_special_method": Kind(
        {"box.py": "class Box:\n    pass"},
        "import box\ndef test_it(): assert box.Box()",
        {"box.py": ("pass", "def __len__(self): return 0")},
    ),
    "new_visitor_method": Kind(
        {
            "visitor.py": "class V:\n    x = 1\n"
            "    def visit(self, k): return getattr(self, 'on_' + k, int)()"
        },
        "import visitor\ndef test_it(): assert visitor.V().visit('a') == 0",
        {"visitor.py": ("x = 1", "x = 1\n    def on_a(self): return 1")},
    ),
    "runs_on_import": Kind(
        {"table.py": "def build(): return 1\nTABLE = build()"},
        "import table\ndef test_it(): assert table.TABLE == 1",
        {"table.py": ("1", "2")},
    ),
    "runs_on_late_import": Kind(
        {"late.py": "def make(): return 1\nMADE = make()"},
        "def test_first(): import late\ndef test_it(): import late; assert late.MADE == 1",
        {"late.py": ("1", "2")},
    ),
    "cache": Kind(
        {
            "cached.py": "import functools\ndef slow(): return 1\n"
            "@functools.lru_cache(None)\ndef quick(): return slow()"
        },
        "import cached\ndef test_first(): cached.quick()\ndef test_it(): assert cached.quick() == 1",
        {"cached.py": ("return 1", "return 2")},
    ),
    "filled_on_first_use": Kind(
        {
            "filled.py": "KEPT = []\ndef compute(): return 1\n"
            "def fetch():\n    if not KEPT: KEPT.append(compute())\n    return KEPT[0]"
        },
        "import filled\ndef test_first(): filled.fetch()\ndef test_it(): assert filled.fetch() == 1",
        {"filled.py": ("return 1", "return 2")},
    ),
    "session_fixture": Kind(
        {"server.py": "def start(): return 1"},
        "import pytest, server\n@pytest.fixture(scope='session')\ndef port(): return server.start()\n"
        "def test_first(port): pass\ndef test_it(port): assert port == 1",
        {"server.py": ("1", "2")},
    ),
    "data_file": Kind(
        {"data/n.txt": "1"},
        "def test_it():\n    with open('data/n.txt') as f: assert f.read() == '1'",
        {"data/n.txt": "2"},
    ),
    "data_read_on_import": Kind(
        {"data/m.txt": "1", "loaded.py": "import pathlib\nTEXT = pathlib.Path('data/m.txt').read_text()"},
        "import loaded\ndef test_it(): assert loaded.TEXT == '1'",
        {"data/m.txt": "2"},
    ),
    "found_by_glob": Kind(
        {"pages/a.md": "a"},
        "import glob\ndef test_it(): assert len(glob.glob('pages/*')) == 1",
        {"pages/b.md": "b"},
    ),
    "subprocess": Kind(
        {"tool.py": "def code(): return 0"},
        "import subprocess, sys\ndef test_it():\n"
        "    subprocess.run([sys.executable, '-c', 'import tool; exit(tool.code())'], check=True)",
        {"tool.py": ("0", "1")},
    ),
    "forked_pool": Kind(
        {"job.py": "def work(): return 1"},
        "import job, multiprocessing\ndef test_it():\n"
        "    with multiprocessing.get_context('fork').Pool(1) as pool: assert pool.apply(job.work) == 1",
        {"job.py": ("1", "2")},
    ),
    "program_that_was_missing": Kind(
        {"hooks/about.cfg": ""},
        "import pytest, subprocess\ndef test_it(): pytest.raises(FileNotFoundError, subprocess.run, './on-save', cwd='hooks')",
        {"hooks/on-save": ""},
    ),
    "file_of_the_name_of_a_temporary_one": Kind(
        {},
        "import os, shutil\ndef test_it(): assert not os.path.exists('stamp')\n"
        "def test_spared(tmp_path):\n    (tmp_path / 'stamp').touch()\n    shutil.rmtree(tmp_path)",
        {"stamp": ""},
    ),
    "program_that_was_missing_for_a_spawn": Kind(
        {"spawned/about.cfg": ""},
        "import os, pytest\ndef test_it(): pytest.raises(FileNotFoundError, os.posix_spawn, 'spawned/on-exit', ['x'], {})",
        {"spawned/on-exit": ""},
    ),
    "data_through_a_hard_link": Kind(
        {"linked.cfg": "1"},
        "import os\ndef test_first(): assert open('linked.cfg').read()\ndef test_it():\n"
        "    os.link('linked.cfg', 'twin')\n    text = open('twin').read()\n    os.remove('twin')\n    assert text == '1'",
        {"linked.cfg": "2"},
    ),
    "shell": Kind(
        {"through_shell.py": "def code(): return 0"},
        "import os, through_shell\ndef test_it(): assert not os.system('grep -q 0 through_shell.py')",
        {"through_shell.py": ("0", "1")},
    ),
    "removed_export": Kind(
        {"inner.py": "__all__ = ['shown', 'kept']\nshown = kept = 1", "outer.py": "from inner import *"},
        "import outer\ndef test_it(): assert outer.shown",
        {"inner.py": ("'shown', ", "")},
    ),
    "listed_names": Kind(
        {"public.py": "def one(): pass"},
        "import public\ndef names(m): return [n for n in dir(m) if n[0] != '_']\n"
        "def test_it(): assert names(public) == ['one']",
        {"public.py": ("pass", "pass\ndef two(): pass")},
    ),
    "registered_on_import": Kind(
        {
            "registry.py": "ALL = {}\ndef register(k, v): ALL[k] = v\ndef lookup(k): return ALL[k]",
            "plugin.py": "import registry\ndef weight(): return 1\n_ = registry.register('a', weight())",
        },
        "import plugin, registry\ndef test_it(): assert registry.lookup('a') == 1",
        {"plugin.py": ("return 1", "return 2")},
    ),
    "kept_on_a_shared_object": Kind(
        {
            "lazy_box.py": "def costly(): return 1\nclass Lazy:\n    kept = None\n    def take(self):\n"
            "        if self.kept is None: self.kept = costly()\n        return self.kept\nSHARED = Lazy()"
        },
        "from lazy_box import SHARED\ndef test_first(): SHARED.take()\ndef test_it(): assert SHARED.take() == 1",
        {"lazy_box.py": ("return 1", "return 2")},
    ),
    "enum_member": Kind(
        {"colours.py": "import enum\nclass Colour(enum.Enum):\n    RED = 1"},
        "from colours import Colour\ndef test_it(): assert len(Colour) == 1",
        {"colours.py": ("RED = 1", "RED = 1\n    BLUE = 2")},
    ),
    "patch_on_import": Kind(
        {"patched.py": "RATE = 1", "patcher.py": "import patched"},
        "import patched, patcher\ndef test_it(): assert patched.RATE == 1",
        {"patcher.py": "import patched\npatched.RATE = 2"},
        everything=True,
    ),
    "removed_import": Kind(
        {"giver.py": "def gift(): pass", "taker.py": "from giver import gift"},
        "import taker\ndef test_it(): pass",
        {"giver.py": ("gift", "present")},
        everything=True,
    ),
    "new_conftest": Kind(
        {}, "import os\ndef test_it(): assert 'SET' not in os.environ",
        {"conftest.py": "import os\nos.environ['SET'] = ''"},
        everything=True,
    ),
    "runner_settings": Kind(
        {"pyproject.toml": "[tool.pytest.ini_options]\nfilterwarnings = ['ignore']\n[tool.ruff]\n"},
        "import warnings\ndef test_it(): warnings.warn('old')",
        {"pyproject.toml": ("ignore", "error")},
        everything=True,
    ),
    "own_docstring": Kind(
        {"usage.py": "'Old.'\ndef text(): return __doc__", "aside.py": "'A.'\ndef f(): return __doc__"},
        "import aside, usage\ndef test_it(): assert usage.text() == 'Old.'\ndef test_spared(): aside.f()",
        {"usage.py": ("Old", "New")},
    ),
    "override_that_a_mixin_calls": Kind(
        {
            "mixed.py": "from collections import abc\nclass Table(abc.Mapping):\n    def __init__(self): pass\n    def __getitem__(self, key): return 1\n    def __iter__(self): yield 'a'\n    def __len__(self): return 1\n    # more\ndef asks(other): return other.keys()"
        },
        "import mixed\ndef test_it(): assert dict(mixed.Table()) == {'a': 1}",
        {"mixed.py": ("# more", "def keys(self): return []")},
    ),
    "removed_script": Kind(
        {"tools/unloaded.py": "import absent\nabsent.run()"},
        "import os\ndef test_it(): assert os.listdir('tools')\ndef test_spared(): unloaded = 1",
        {"tools/unloaded.py": None},
    ),
    "program_that_a_test_imports": Kind(
        {
            "cli/__init__.py": "import sys\ndef status(): return 0\ndef main(): sys.stdout.write(str(status()))",
            "cli/__main__.py": "from cli import main\nmain()",
        },
        "def test_it(capsys):\n    import cli.__main__\n    assert capsys.readouterr().out == '0'",
        {"cli/__init__.py": ("return 0", "return 1")},
    ),
    "spoils_state": Kind(
        {"mode.py": "MODE = 1\ndef touch(): pass"},
        "import mode\ndef test_first(): mode.touch()\ndef test_it(): assert mode.MODE == 1",
        {"mode.py": ("pass", "global MODE; MODE = 2")},
    ),
    "spoils_what_it_imports": Kind(
        {
            "stock.py": "SHELF = [1]\ndef stocked(): return len(SHELF)",
            "clerk.py": "from stock import SHELF as S\nMINE = S\ndef serve(): pass",
        },
        "import clerk, stock\ndef test_first(): clerk.serve()\ndef test_it(): assert stock.stocked()",
        {"clerk.py": ("pass", "MINE.clear()")},
    ),
    "spoils_a_class": Kind(
        {"till.py": "class Till:\n    float = 1\nTILL = Till()\ndef rob(): pass"},
        "import till\ndef test_first(): till.rob()\ndef test_it(): assert till.TILL.float == 1",
        {"till.py": ("pass", "Till.float = 0")},
    ),
    "call_for_its_effect": Kind(
        {"menu.py": "def fee(): return 1\nMENU = {}\nMENU.update(tea=fee())\ndef tea(): return MENU['tea']"},
        "import menu\ndef test_it(): assert menu.tea() == 1",
        {"menu.py": ("return 1", "return 2")},
    ),
    "branch_never_taken": Kind(
        {
            "switch.py": "ON = False\nLOUD = 0\ndef louder():\n    global LOUD\n    LOUD = 1\n"
            "def start(): louder()\nif ON: start()"
        },
        "import switch\ndef test_it(): assert not switch.LOUD",
        {"switch.py": ("False", "True")},
    ),
    "annotation_that_is_read": Kind(
        {"typed.py": "import typing\nUnit = int\nclass Row(typing.NamedTuple):\n    n: Unit"},
        "import typed\ndef test_it(): assert 'int' in repr(vars(typed.Row))",
        {"typed.py": ("= int", "= str")},
    ),
    "method_becomes_abstract": Kind(
        {
            "depot.py": "import abc\nclass Depot(abc.ABC):\n    def drain(self): pass",
            "depots.py": "from depot import Depot\nclass Shed(Depot): pass\nDEPOTS = [Shed]\n"
            "def first_depot(): return DEPOTS[0]()",
        },
        "import depots\ndef test_it(): assert depots.first_depot()",
        {"depot.py": ("    def", "    @abc.abstractmethod\n    def")},
    ),
    "method_for_a_library_is_lost": Kind(
        {"spout.py": "class Spout:\n    def read(self): pass\n    def readline(self): pass"},
        "import pickle, spout\ndef test_it(): pickle.Unpickler(spout.Spout())",
        {"spout.py": ("readline", "next_line")},
    ),
    "method_is_added_to_one_twin": Kind(
        {"twins.py": "class Genuine: pass\nclass Mimic: pass"},
        "import twins\ndef members(kind): return dir(kind)\ndef test_spared(): twins.Genuine()\n"
        "def test_it(): assert members(twins.Genuine) == members(twins.Mimic)",
        {"twins.py": ("Genuine: pass", "Genuine:\n    def purge(self): pass")},
    ),
    "methods_change_places": Kind(
        {
            "laundry.py": "class Laundry:\n    def wash(self): pass\n    def dry(self): pass\n"
            "    def plan(self): return [name for name in vars(Laundry) if '_' not in name]"
        },
        "import laundry\ndef test_it(): assert laundry.Laundry().plan()[0] == 'wash'",
        {"laundry.py": ("wash(self): pass\n    def dry", "dry(self): pass\n    def wash")},
    ),
    "functions_change_places": Kind(
        {"errands.py": "def post(): pass\ndef bank(): pass\ndef route(): return [*globals()][-3]"},
        "import errands\ndef test_it(): assert errands.route() == 'post'",
        {"errands.py": ("post(): pass\ndef bank", "bank(): pass\ndef post")},
    ),
    "heir_in_a_new_test": Kind(
        {"statute.py": "class Statute: pass\ndef statutes(): return Statute.__subclasses__()"},
        "import statute\ndef test_it(): assert not statute.statutes()",
        {"test_a_statute.py": "import statute\nclass Draft(statute.Statute): pass"},
    ),
    "clean_up_through_a_module_is_dropped": Kind(
        {
            "tray.py": "class Tray:\n    def __init__(self): self.cups = []\n"
            "    def wipe(self): self.cups.clear()\ntray = Tray()\ndef is_bare(): return not tray.cups",
            "waiter.py": "import tray as bar\ndef serve(on):\n    on.cups.append(1)\n    bar.tray.wipe()",
        },
        "import tray, waiter\ndef test_first(): waiter.serve(tray.tray)\ndef test_it(): assert tray.is_bare()",
        {"waiter.py": ("bar.tray.wipe()", "pass")},
    ),
    "hands_out_the_original": Kind(
        {"presets.py": "PRESET = {}\ndef preset(): return {**PRESET}\ndef tweak(): preset()['a'] = 1"},
        "import presets\ndef test_first(): presets.tweak()\ndef test_it(): assert not presets.PRESET",
        {"presets.py": ("{**PRESET}", "PRESET")},
    ),
    "found_by_exists": Kind(
        {}, "import os\ndef test_it(): assert not os.path.exists('fl' + 'ag')", {"flag": ""}
    ),
    "new_folder": Kind(
        {}, "import pathlib\ndef test_it(): assert not pathlib.Path('sp' + 'are').is_dir()", {"spare/in/x.cfg": ""}
    ),
    "optional_file": Kind(
        {"optional.py": "try: SIZE = open('size.cfg').read()\nexcept OSError: SIZE = '1'"},
        "import optional\ndef test_it(): assert optional.SIZE == '1'",
        {"size.cfg": "2"},
    ),
    "size_alone": Kind(
        {"data/empty.bin": ""},
        "import os\ndef test_it(): assert not os.path.getsize('data/empty.bin')",
        {"data/empty.bin": "full"},
        everything=not ON_LINUX,
    ),
    "removed_marker": Kind(
        {"data/marker": ""},
        "import os\ndef test_it(): assert os.access('data/marker', os.R_OK)",
        {"data/marker": None},
        everything=not ON_LINUX,
    ),
    "data_beneath_a_cache": Kind(
        {
            "data/k.txt": "1",
            "keeper.py": "import functools\ndef _load(): return open('data/k.txt').read()\n"
            "@functools.cache\ndef setting(): return _load()",
        },
        "import keeper\ndef test_first(): keeper.setting()\ndef test_it(): assert keeper.setting() == '1'",
        {"data/k.txt": "2"},
    ),
    "cached_by_hand": Kind(
        {"by_hand.py": "import functools\ndef _work(): return 1\nworked = functools.lru_cache(9)(_work)"},
        "import by_hand\ndef test_first(): by_hand.worked()\ndef test_it(): assert by_hand.worked() == 1",
        {"by_hand.py": ("return 1", "return 2")},
    ),
    "source_read_twice": Kind(
        {"quoted.py": "def say(): pass"},
        "import inspect, quoted\ndef test_first(): inspect.getsource(quoted)\n"
        "def test_it(): assert '#' not in inspect.getsource(quoted)",
        {"quoted.py": ("pass", "pass  # later")},
    ),
    "module_by_a_built_name": Kind(
        {"tongue_fr.py": "OUI = 1", "tongues.py": "import importlib\ndef of(x): return importlib.import_module('tongue_' + x)"},
        "import tongues\ndef test_first(): tongues.of('fr')\ndef test_it(): assert vars(tongues.of('fr'))['oui'.upper()] == 1",
        {"tongue_fr.py": ("1", "2")},
    ),
    "module_that_was_missing": Kind(
        {}, "import importlib.util\ndef test_it(): assert not importlib.util.find_spec('ex' + 'tra')", {"extra.py": ""}
    ),
    "thread_that_lives_on": Kind(
        {
            "worker.py": "import queue, threading\nASKED, TOLD, STARTED = queue.Queue(), queue.Queue(), threading.Event()\n"
            "def _serve():\n    STARTED.set()\n    while True: TOLD.put(ASKED.get() + 1)\n"
            "def begin(): threading.Thread(target=_serve, daemon=True).start(); STARTED.wait()"
        },
        "import worker\ndef test_first(): worker.begin()\ndef test_it(): worker.ASKED.put(1); assert worker.TOLD.get() == 2",
        {"worker.py": ("+ 1", "+ 2")},
    ),
    "annotation_loses_its_import": Kind(
        {"hinted.py": "from fractions import Fraction\nclass Share:\n    part: 'Fraction'"},
        "import hinted, typing\ndef test_it(): assert typing.get_type_hints(hinted.Share)",
        {"hinted.py": ("from fractions import Fraction\n", "")},
    ),
    "annotations_become_text": Kind(
        {"plain_types.py": "import dataclasses\n@dataclasses.dataclass\nclass Crate:\n    n: int"},
        "import dataclasses, plain_types\ndef test_it(): assert dataclasses.fields(plain_types.Crate)[0].type is int",
        {"plain_types.py": ("import d", "from __future__ import annotations\nimport d")},
    ),
    "dropped_copy": Kind(
        {"options.py": "USUAL = {}\ndef tuned():\n    mine = dict(USUAL)\n    mine['a'] = 1"},
        "import options\ndef test_first(): options.tuned()\ndef test_it(): assert not options.USUAL",
        {"options.py": ("dict(USUAL)", "USUAL")},
    ),
    "list_of_the_class": Kind(
        {"basket.py": "class Basket:\n    fruit = []\n    def drop_in(self): self.fruit = [1]"},
        "import basket\ndef test_first(): basket.Basket().drop_in()\ndef test_it(): assert not basket.Basket().fruit",
        {"basket.py": ("self.fruit = [1]", "self.fruit.append(1)")},
    ),
    "changes_what_it_is_given": Kind(
        {"ranks.py": "def best(marks): return max(marks)"},
        "import pytest, ranks\n@pytest.fixture(scope='module')\ndef marks(): return [2, 1]\n"
        "def test_first(marks): ranks.best(marks)\ndef test_it(marks): assert marks[0] == 2",
        {"ranks.py": ("return max(marks)", "marks.sort()")},
    ),
    "one_more_draw": Kind(
        {"tickets.py": "import itertools\nNUMBERS = itertools.count()\ndef peek(): pass"},
        "import tickets\ndef test_first(): tickets.peek()\ndef test_it(): assert next(tickets.NUMBERS) == 0",
        {"tickets.py": ("pass", "return NUMBERS.__next__()")},
    ),
    "dropped_import": Kind(
        {"formats.py": "KNOWN = []", "gif.py": "import formats\nformats.KNOWN.append('gif')", "viewer.py": "import gif"},
        "import formats, viewer\ndef test_it(): assert formats.KNOWN",
        {"viewer.py": ""},
        everything=True,
    ),
    "sets_up_a_library": Kind(
        {"dialects.py": "import csv\ndef _enrol(): csv.register_dialect('ours', delimiter=';')\n_enrol()"},
        "import csv, dialects\ndef test_it(): assert csv.get_dialect('ours').delimiter == ';'",
        {"dialects.py": (";", "|")},
        everything=True,
    ),
    "kept_by_a_library": Kind(
        {"pages.d/page.html": "1", "pages_of.py": "import jinja2\nPAGES = jinja2.Environment(loader=jinja2.FileSystemLoader('pages.d'), auto_reload=False)"},
        "from pages_of import PAGES\ndef test_first(): PAGES.get_template('page.html')\n"
        "def test_it(): assert PAGES.get_template('page.html').render() == '1'",
        {"pages.d/page.html": "2"},
        everything=True,
    ),
    "patch_left_on": Kind(
        {"clock.py": "NOW = 1", "freezer.py": "def freeze(): pass"},
        "import clock, freezer\ndef test_first(): freezer.freeze()\ndef test_it(): assert clock.NOW == 1",
        {"freezer.py": "from unittest import mock\ndef freeze(): mock.patch('clo' + 'ck.NOW', 2).start()"},
        everything=True,
    ),
    "set_up_added_to_a_base": Kind(
        {"shared_base.py": "class Common:\n    token = 1"},
        "import shared_base\nclass Heir(shared_base.Common): pass\n"
        "def test_it(): assert not hasattr(Heir, 'set' + 'up_method')",
        {"shared_base.py": ("token = 1", "token = 1\n    def setup_method(self): pass")},
    ),
    "shared_tear_down": Kind(
        {"spool.py": "def shut(): return 0"},
        "import pytest, spool\n@pytest.fixture(scope='module')\ndef opened():\n    yield\n    assert not spool.shut()\n"
        "def test_first(opened): pass\ndef test_it(opened): pass",
        {"spool.py": ("0", "1")},
    ),
    "condition_in_a_string": Kind(
        {"engine.py": "GENERATION = 2"},
        "import engine, pytest\n@pytest.mark.xfail('engine.GENERATION > 2', strict=True)\ndef test_it(): pass",
        {"engine.py": ("2", "3")},
    ),
    "kept_by_a_metaclass": Kind(
        {
            "single.py": "ONLY = {}\nclass Single(type):\n    def __call__(cls):\n"
            "        if cls not in ONLY: ONLY[cls] = super().__call__()\n        return ONLY[cls]",
            "prefs.py": "import single\nclass Prefs(metaclass=single.Single):\n    def __init__(self): self.theme = 1",
        },
        "import prefs\ndef test_first(): prefs.Prefs()\ndef test_it(): assert prefs.Prefs().theme == 1",
        {"prefs.py": ("= 1", "= 2")},
    ),
    "named_in_data": Kind(
        {"chores.py": "def nightly(): pass", "data/cron.txt": "chores:nightly"},
        "import chores as _, pkgutil\ndef test_it(): pkgutil.resolve_name(open('data/cron.txt').read())",
        {"chores.py": ("nightly", "daily")},
    ),
    "help_of_a_command": Kind(
        {
            "top.py": "import click\n@click.group()\ndef group(): pass",
            "purging.py": "from top import group\n@group.command()\ndef purge():\n    'Old.'",
        },
        "import purging, top\ndef test_it(): assert [c.help for c in top.group.commands.values()] == ['Old.']",
        {"purging.py": ("Old", "New")},
    ),
    "new_test_spoils": Kind(
        {"toggles.py": "class Toggles:\n    on = False\n    def turn(self): self.on = True\nTOGGLES = Toggles()"},
        "import toggles\ndef test_it(): assert not toggles.TOGGLES.on",
        {"test_a.py": "from toggles import TOGGLES\ndef test_turning(): TOGGLES.turn()"},
    ),
    "settings_of_a_library": Kind(
        {"site_settings.py": "SECRET_KEY = 'x'"},
        "from django import conf\ndef test_it(): assert conf.Settings('site_' + 'settings').APPEND_SLASH",
        {"site_settings.py": ("'x'", "'x'\nAPPEND_SLASH = False")},
        everything=True,
    ),
    "table_of_a_plug_in": Kind(
        {
            "plug.py": "class Plug:\n    rules = ()\n    def __init__(self): pass\n    def count(self): return len(self.rules)",
            "plugs.py": "from plug import Plug\nclass Red(Plug):\n    rules = (1,)\nclass Blue(Plug):\n    rules = (2,)",
        },
        "import plugs\ndef test_spared(): plugs.Blue().count()\ndef test_it(): assert getattr(plugs, 'R' + 'ed')().count() == 1",
        {"plugs.py": ("(1,)", "(1, 3)")},
    ),
    "table_kept_on_its_class": Kind(
        {
            "lexer.py": "class Meta(type):\n    def __call__(cls):\n        if '_done' not in cls.__dict__: cls._done = list(cls.tokens)\n"
            "        return type.__call__(cls)\ndef word(text): return text.upper()\n"
            "class Lexer(metaclass=Meta):\n    def __init__(self): pass\n    def first(self): return self._done[0]",
            "lexers.py": "from lexer import Lexer, word\nclass Go(Lexer):\n    tokens = [word('go')]\n"
            "class Zig(Lexer):\n    tokens = [word('fn')]\nALL = {'go': Go, 'zig': Zig}",
        },
        "from lexers import ALL\ndef test_first(): ALL['go']()\ndef test_spared(): ALL['zig']().first()\n"
        "def test_it(): assert ALL['go']().first() == 'GO'",
        {"lexers.py": ("word('go')", "word('if')")},
    ),
    "member_of_a_class_that_was_not_used": Kind(
        {
            "codec.py": "class Codec:\n    aliases = ()\n    def __init__(self): pass\n    @classmethod\n"
            "    def knows(cls, name): return any(name in each.aliases for each in cls.__subclasses__())\n"
            "class Zip(Codec):\n    aliases = ('zip',)"
        },
        "import codec\ndef test_it(): assert not codec.Codec.knows('gz')",
        {"codec.py": ("('zip',)", "('zip', 'gz')")},
    ),
    "member_of_an_object_in_a_cache": Kind(
        {
            "pool.py": "import functools\nclass Link:\n    def __init__(self): pass\n    def wait(self): return self.patience\n"
            "class Slow(Link):\n    patience = 1\n@functools.cache\ndef link(kind): return {'slow': Slow}[kind]()"
        },
        "import pool\ndef test_first(): pool.link('slow')\ndef test_it(): assert pool.link('slow').wait() == 1",
        {"pool.py": ("= 1", "= 2")},
    ),
    "heir_without_our_constructor": Kind(
        {
            "shape.py": "import dataclasses\nclass Shape:\n    sides = 3\n    def __init__(self): pass\n"
            "    def corners(self): return self.sides\n@dataclasses.dataclass\nclass Tile(Shape): pass\nKINDS = [Tile]"
        },
        "import shape\ndef test_first(): shape.Shape()\ndef test_it(): assert shape.KINDS[0]().corners() == 3",
        {"shape.py": ("3", "4")},
    ),
    "override_that_a_library_calls": Kind(
        {"record.py": "class Record(dict):\n    def __init__(self): self['a'] = 1"},
        "import json, record\ndef test_it(): assert json.dumps(record.Record()) != '{}'",
        {"record.py": ("= 1", "= 1\n    def items(self): return []")},
    ),
    "method_that_a_library_asks_for": Kind(
        {"sink.py": "def drain(other): other.flush()\nclass Sink:\n    def __init__(self): pass\n    def write(self, text): pass"},
        "import logging, sink\ndef test_it(): logging.shutdown([lambda: logging.StreamHandler(sink.Sink())])",
        {"sink.py": ("text): pass", "text): pass\n    def flush(self): raise LookupError")},
    ),
    "method_that_only_a_library_asks_for": Kind(
        {"shell_like.py": "class Plain:\n    def __init__(self): pass"},
        "import cmd, shell_like\ndef test_it():\n    (plain := shell_like.Plain()).parseline, plain.default = cmd.Cmd().parseline, id\n    cmd.Cmd.onecmd(plain, 'halt')",
        {"shell_like.py": ("pass", "pass\n    def do_halt(self, _): raise LookupError")},
    ),
    "method_of_a_mixin_that_a_library_finds": Kind(
        {
            "mixins.py": "class Counting:\n    def visit_Name(self, node): self.count += 1",
            "visitors.py": "import ast, mixins\nclass Counter(mixins.Counting, ast.NodeVisitor):\n    count = 0",
        },
        "import ast, visitors\ndef test_it():\n    (counter := visitors.Counter()).visit(ast.parse('f(x)'))\n    assert counter.count == 2",
        {"mixins.py": ("+= 1", "+= 1\n    def visit_Call(self, node): pass")},
    ),
    "method_that_completes_a_protocol": Kind(
        {
            "protocols.py": "import typing\n@typing.runtime_checkable\nclass Stoppable(typing.Protocol):\n    def wind_down(self): ...",
            "duties.py": "class Chore:\n    def start(self): pass",
        },
        "import duties, protocols\ndef check(chore): return isinstance(chore, protocols.Stoppable)\ndef test_it(): assert not check(duties.Chore())",
        {"duties.py": ("pass", "pass\n    def wind_down(self): pass")},
    ),
    "docstring_that_a_base_shows": Kind(
        {"prompt.py": "import cmd\nclass Prompt(cmd.Cmd):\n    def do_go(self, _): 'Old.'"},
        "import prompt\ndef test_it(capsys):\n    prompt.Prompt().onecmd('help go')\n    assert 'Old' in capsys.readouterr().out",
        {"prompt.py": ("Old", "New")},
    ),
    "docstring_that_is_handed_to_a_library": Kind(
        {"handlers.py": "def handler(): 'Old.'\ndef unhanded(): 'Old.'"},
        "import click, handlers\nfrom handlers import handler as given\ndef test_it(): assert click.command()(given).help == 'Old.'\ndef test_spared(): handlers.unhanded()",
        {"handlers.py": "def handler(): 'New.'\ndef unhanded(): 'New.'"},
    ),
    "class_that_a_package_lists_with_its_base": Kind(
        {
            "markup.py": "import yaml\nclass Loader(yaml.Loader): pass\ndef tag(): return '!old'\nclass Tagged(yaml.YAMLObject):\n    yaml_loader = Loader",
            "tagged.py": "import markup\nclass Point(markup.Tagged):\n    yaml_tag = markup.tag()",
        },
        "import tagged, markup\ndef test_it(): assert '!old' in markup.Tagged.yaml_loader.yaml_constructors",
        {"markup.py": ("!old", "!new")},
    ),
    "option_in_an_inner_class": Kind(
        {"sign_ups.py": "import pydantic\nclass Form(pydantic.BaseModel):\n    nick: str\n    class Config:\n        frozen = False"},
        "import sign_ups\ndef test_it(): assert sign_ups.Form(nick='A').nick == 'A'",
        {"sign_ups.py": ("False", "False\n        str_to_lower = True")},
    ),
    "class_that_a_package_finds_by_its_name": Kind(
        {
            "circles.py": "import yaml\nclass Circle(yaml.YAMLObject):\n    yaml_tag = '!Circle'\n    corners = 0",
            "drawings.py": "import circles, yaml\nDRAWING = yaml.unsafe_load('!Circle {}')",
        },
        "import drawings\ndef test_it(): assert drawings.DRAWING",
        {"circles.py": ("= 0", "= 0\n    def __bool__(self): return False")},
    ),
    "member_that_a_library_reads_from_the_class": Kind(
        {
            "csv_styles.py": "class Plain:\n    delimiter = ','",
            "csv_out.py": "import csv, csv_styles, io\nWRITER = csv.writer(OUT := io.StringIO(), csv_styles.Plain)",
        },
        "import csv_out\ndef test_it():\n    csv_out.WRITER.writerow('ab')\n    assert 'a,b' in csv_out.OUT.getvalue()",
        {"csv_styles.py": (",", ";")},
    ),
    "hook_that_hands_a_result_to_a_library": Kind(
        {
            "suffixes.py": "import mimetypes\ndef suffix(): return '.old'\nclass Format:\n    def __init_subclass__(cls): mimetypes.add_type('x/y', suffix())",
            "file_kinds.py": "from suffixes import Format\nclass Plain(Format): pass",
        },
        "import file_kinds, mimetypes\ndef test_it(): assert mimetypes.guess_type('a.old')[0]",
        {"suffixes.py": (".old", ".new")},
        everything=True,
    ),
    "heir_becomes_abstract": Kind(
        {
            "stores.py": "import abc\nclass Store(abc.ABC):\n    def __init__(self): pass\nclass Disk(Store): pass\nBEST = [Disk]"
        },
        "import stores\ndef test_it(): stores.BEST[0]()",
        {"stores.py": ("(self): pass", "(self): pass\n    @abc.abstractmethod\n    def shut_down(self): pass")},
    ),
    "inner_class_for_a_metaclass": Kind(
        {
            "orm.py": "class Maker(type):\n    orders = {}\n    def __new__(m, name, bases, members):\n"
            "        m.orders[name] = members['Options'].order\n        return type.__new__(m, name, bases, members)\n"
            "class Post(metaclass=Maker):\n    class Options:\n        order = 'id'"
        },
        "import orm\ndef test_it(): assert orm.Maker.orders == {'Po' + 'st': 'id'}",
        {"orm.py": ("'id'", "'date'")},
    ),
    "call_added_on_import": Kind(
        {
            "flags.py": "import argparse\nPARSER = argparse.ArgumentParser(exit_on_error=False)\ndef flag(name): PARSER.add_argument(name, default=1)",
            "more_flags.py": "from flags import flag\nflag('--quiet')",
        },
        "import flags, more_flags\ndef test_it(): assert len(vars(flags.PARSER.parse_args([]))) == 1",
        {"more_flags.py": ("('--quiet')", "('--quiet')\nflag('--loud')")},
    ),
    "number_drawn_on_import": Kind(
        {
            "opcodes.py": "import itertools\n_FREE = itertools.count()\ndef opcode(): return next(_FREE)",
            "control.py": "from opcodes import opcode\nPING = opcode()",
            "transfer.py": "import control\nfrom opcodes import opcode\nSEND = opcode()",
        },
        "import transfer\ndef test_it(): assert transfer.SEND == 1",
        {"control.py": ("PING =", "PONG = opcode()\nPING =")},
    ),
    "cache_above_a_cache": Kind(
        {
            "rates.py": "from functools import cache\ndef raw(): return 19\n@cache\ndef rates(): return [raw()]\n@cache\ndef vat(): return rates()[0]"
        },
        "import rates\ndef test_first(): rates.rates()\ndef test_second(): rates.vat()\ndef test_it(): assert rates.vat() == 19",
        {"rates.py": ("19", "16")},
    ),
    "filled_when_missing": Kind(
        {
            "plural.py": "def several(word): return word + 's'\nclass Plurals(dict):\n    def __missing__(self, word):\n"
            "        self[word] = several(word)\n        return self[word]\nPLURALS = Plurals()"
        },
        "from plural import PLURALS\ndef test_first(): PLURALS['key']\ndef test_it(): assert PLURALS['key'] == 'keys'",
        {"plural.py": ("'s'", "'z'")},
    ),
    "kept_on_an_argument": Kind(
        {
            "needs.py": "def work_out(f): return 1\ndef needs(f):\n    if not hasattr(f, 'known'): f.known = work_out(f)\n    return f.known"
        },
        "import needs\ndef greet(): pass\ndef test_first(): needs.needs(greet)\ndef test_it(): assert needs.needs(greet) == 1",
        {"needs.py": ("1", "2")},
    ),
    "kept_on_a_borrowed_object": Kind(
        {
            "ledger.py": "import functools\ndef add_up(): return 1\nclass Ledger:\n    def __init__(self): pass\n"
            "    @functools.cached_property\n    def balance(self): return add_up() if self.is_open else 0\n    is_open = True"
        },
        "import ledger\nBOOK = []\ndef test_closed(): test_spared()\ndef test_first(): BOOK.append(ledger.Ledger()); BOOK[0].balance\n"
        "def test_spared(): own = ledger.Ledger(); own.is_open = False; own.balance\ndef test_it(): assert BOOK[0].balance == 1",
        {"ledger.py": ("return 1", "return 2")},
    ),
    "dropped_import_of_a_namesake": Kind(
        {
            "north/__init__.py": "HEARD = []\nfrom . import signals",
            "north/signals.py": "import north\nnorth.HEARD.append(1)",
            "south/__init__.py": "from . import signals",
            "south/signals.py": "",
        },
        "import north, south\ndef test_it(): assert north.HEARD",
        {"north/__init__.py": "HEARD = []"},
        everything=True,
    ),
    "beside_a_link_out_of_the_project": Kind(
        {"linked.py": "DEPTH = 1"},
        "import linked, os, sys\ndef test_first(): os.symlink(sys.executable, 'way_out'); open('way_out').close()\n"
        "def test_it(): assert linked.DEPTH == 1",
        {"linked.py": ("1", "2")},
    ),
    "read_from_c": Kind(
        {"data/c.txt": "1"},
        "import ctypes, os\ndef test_it(): assert os.read(ctypes.CDLL(None).open(b'data/c.txt', 0), 9) == b'1'",
        {"data/c.txt": "2"},
        everything=True,
    ),
    "spoils_the_process": Kind(
        {"setter.py": "def put():\n    pass"},
        "import os, setter\ndef test_first(): setter.put()\ndef test_it(): assert 'PUT' not in os.environ",
        {"setter.py": ("pass", "from os import environ; environ['PUT'] = ''")},
        everything=True,
    ),
    "tells_a_library": Kind(
        {"kinds.py": "import mimetypes\nENDING = '.aaa'\nmimetypes.add_type('a/a', ENDING)"},
        "import kinds, mimetypes\ndef test_it(): assert mimetypes.guess_type('x.aaa')[0]",
        {"kinds.py": (".aaa", ".bbb")},
        everything=True,
    ),
    "shadows_a_module": Kind(
        {}, "import colorsys\ndef test_it(): assert colorsys.ONE_THIRD", {"colorsys.py": ""}, True
    ),
    "heir_of_a_base_under_another_name": Kind(
        {"tariffs.py": "class Tariff:\n    percent = 1\n    def __init__(self): pass", "nightly.py": "from tariffs import Tariff as Base\nclass Nightly(Base): pass"},
        "from nightly import Nightly\ndef test_it(): assert Nightly.percent == 1",
        {"tariffs.py": ("1", "2")},
    ),
    "class_named_like_a_library_base": Kind(
        {
            "wires.py": "class Protocol:\n    def __init__(self): pass",
            "shapes_of_ours.py": "from typing import Protocol\nclass Sized(Protocol): pass\ndef sized(): return Sized",
        },
        "import shapes_of_ours, wires\ndef test_it(): assert wires.Protocol.__init__.__defaults__ is None\ndef test_spared(): assert shapes_of_ours.sized()",
        {"wires.py": ("self", "self, port=1")},
    ),
    "heir_of_a_base_that_stands_in_for_a_library": Kind(
        {
            "slow_engines.py": "class Engine:\n    strokes = 1\n    def __init__(self): pass",
            "diesels.py": "try: from no_such_library import Engine\nexcept ImportError: from slow_engines import Engine\nclass Diesel(Engine): pass",
        },
        "from diesels import Diesel\ndef test_it(): assert Diesel.strokes == 1",
        {"slow_engines.py": ("1", "2")},
    ),
    "variable_named_like_a_module": Kind(
        {"lexemes.py": "import token\nclass Lexeme:\n    breadth = 1\nALL = [Lexeme()]\nBREADTHS = [token.breadth for token in ALL]"},
        "import lexemes\ndef test_it(): assert lexemes.BREADTHS == [1]",
        {"lexemes.py": ("= 1", "= 2")},
    ),
    "local_variable_named_like_a_module": Kind(
        {"verse.py": "LINES = 1\ndef first(): return 'a'", "reciting.py": "from verse import first\ndef recite(name):\n    verse = first()\n    return getattr(verse, name), 'verse'"},
        "import reciting\nfrom verse import LINES\ndef test_it(): assert LINES == 1\ndef test_spared(): assert reciting.recite('upper')",
        {"verse.py": ("1", "2")},
    ),
    "module_looked_through_by_way_of_its_package": Kind(
        {"garden/__init__.py": "", "garden/herbs.py": "MINT = 1"},
        "import garden as plot, garden.herbs\ndef test_it(): assert sum(map(str.isupper, dir(plot.herbs))) == 1",
        {"garden/herbs.py": ("1", "1\nSAGE = 2")},
    ),
    "beside_a_fixture_that_patches_and_restores": Kind(
        {"kettles.py": "def volume(): return 1\nclass Kettle:\n    def __init__(self): self.volume = volume()"},
        "import pytest\nfrom kettles import Kettle\n@pytest.fixture(autouse=True)\ndef tracked():\n    plain = Kettle.__init__\n    Kettle.__init__ = lambda self: plain(self)\n"
        "    yield\n    Kettle.__init__ = plain\ndef test_it(): assert Kettle().volume == 1\ndef test_spared(): pass",
        {"kettles.py": ("1", "2")},
    ),
    "beneath_a_singleton": Kind(
        {
            "levies.py": "def levy(): return 1",
            "customs.py": "import levies, functools\n@functools.cache\nclass Customs:\n    def __init__(self): self.levy = levies.levy()",
        },
        "import customs, levies, pytest\n@pytest.mark.parametrize('row', range(6))\ndef test_rows(row): assert levies.levy()\n"
        "def test_first(): assert customs.Customs()\ndef test_it(): assert customs.Customs().levy == 1",
        {"levies.py": ("1", "2")},
    ),
    "beneath_a_factory_in_a_container": Kind(
        {
            "ports.py": "def port(): return 1",
            "wiring.py": "import ports\ndef make_link(): return [ports.port()]\nMAKERS, MADE = {'link': make_link}, {}\n"
            "def resolve(key):\n    if key not in MADE: MADE[key] = MAKERS[key]()\n    return MADE[key]",
        },
        "import ports, pytest, wiring\n@pytest.mark.parametrize('row', range(6))\ndef test_rows(row): assert ports.port()\n"
        "def test_first(): assert wiring.resolve('link')\ndef test_it(): assert wiring.resolve('link') == [1]",
        {"ports.py": ("1", "2")},
    ),
    "result_that_a_decorator_files_away": Kind(
        {
            "tolls.py": "def toll(): return 1",
            "journal.py": "import tolls\nJOURNAL = []\ndef noted(f):\n    def wrapper(): JOURNAL.append(f())\n    return wrapper\n@noted\ndef cross(): return tolls.toll()",
        },
        "import journal, pytest\n@pytest.mark.parametrize('row', range(6))\ndef test_rows(row): journal.cross()\ndef test_it(): assert journal.JOURNAL[-1] == 1",
        {"tolls.py": ("1", "2")},
    ),
    "class_looked_through_under_another_name": Kind(
        {"panels.py": "class Panel:\n    def __init__(self): pass"},
        "from panels import Panel as Board\ndef test_it(): assert not [each for each in dir(Board) if each[0] != '_']",
        {"panels.py": ("pass", "pass\n    def fold_away(self): pass")},
    ),
    "new_class_in_a_kept_list": Kind(
        {
            "drivers.py": "class Disk:\n    scheme = 'disk'",
            "finder.py": "import drivers, functools\n@functools.cache\ndef every_driver(): return [each for each in vars(drivers).values() if isinstance(each, type)]",
        },
        "from finder import every_driver\ndef test_first(): assert every_driver()\ndef test_it(): assert len(every_driver()) == 1",
        {"drivers.py": ("'disk'", "'disk'\nclass Tape:\n    scheme = 'tape'")},
    ),
    "new_class_with_a_common_member": Kind(
        {"codecs_of_ours.py": "class Plain: pass", "labelled.py": "import types\nBOX = types.SimpleNamespace(caption='a')\ndef caption_of(): return BOX.caption"},
        "import codecs_of_ours, labelled\ndef test_it(): assert not hasattr(codecs_of_ours, 'Zipped')\ndef test_spared(): assert labelled.caption_of()",
        {"codecs_of_ours.py": ("pass", "pass\nclass Zipped:\n    caption = 'zip'")},
    ),
    "method_named_like_a_library_function": Kind(
        {"scripts_of_ours.py": "class Script: pass", "patterns_of_ours.py": "import re\nWORD = re.compile('a')"},
        "from scripts_of_ours import Script\nfrom patterns_of_ours import WORD\ndef test_it(): assert not hasattr(Script(), 'compile')\ndef test_spared(): assert WORD",
        {"scripts_of_ours.py": ("pass", "\n    def compile(self): pass")},
    ),
    "beneath_a_decorator_that_only_passes_on": Kind(
        {"cells.py": "def checked(method):\n    def wrapper(*given):\n        return method(*given)\n    return wrapper\ndef rare(): return 1\n@checked\ndef cell(is_rare): return is_rare and rare()"},
        "from cells import cell\ndef test_spared(): assert not cell(False)\ndef test_it(): assert cell(True) == 1",
        {"cells.py": ("return 1", "return 2")},
    ),
    "package_becomes_a_program": Kind(
        {"runnable/__init__.py": ""}, "def test_it(): pass", {"runnable/__main__.py": ""}, True
    ),
    "compiled_source": Kind(
        {"native.c": "int n = 1;"}, "def test_it(): pass", {"native.c": ("1", "2")}, True
    ),
    "names_a_tracer": Kind(
        {"blind.py": "def f(): pass"},
        "import blind\ndef test_it(): blind.f()",
        {"blind.py": ("pass", "import sys; sys.settrace(None)")},
        everything=True,
    ),
}  # fmt: skip
BYSTANDER = "test_bystander.py::test_it"


def make(project):
    project.write({"test_bystander.py": "def test_it(): pass", "README.md": "Old.", "box.pyi": ""})
    paths = [path for kind in KINDS.values() for path in kind.files]
    assert len(paths) == len(set(paths)), "two kinds have a file of the same name"
    for name, kind in KINDS.items():
        project.write({**kind.files, f"test_{name}.py": kind.test})
    project.commit()


def changed(project, changes):
    project.git("reset", "-q", "--hard")
    project.git("clean", "-qfd")
    for path, change in changes.items():
        if isinstance(change, tuple):
            project.replace(path, *change)
        else:
            project.write({path: change})
    return store_of(project).working()


def test_each_kind_selects_the_test_that_it_breaks(project, monkeypatch):
    make(project)
    store = store_of(project)
    base = store.of("HEAD")
    with Measurer(store, Config()) as measurer:
        first = measurer.read_reachable(base, PYTEST, cell="base")
        assert [test for test in first.tests if test.outcome != "passed"] == []
        assert "no record" in first.everything_because

        for name, kind in KINDS.items():
            affected = measurer.affected(base, changed(project, kind.change), PYTEST)
            assert bool(affected.everything_because) is kind.everything, (name, affected)
            if not kind.everything:
                assert f"test_{name}.py::test_it" in affected.tests, name
                assert not any("bystander" in test for test in affected.tests), name
                assert f"test_{name}.py::test_spared" not in affected.tests, name

        narrow = {name: kind for name, kind in KINDS.items() if not kind.everything}
        changes = {path: text for kind in narrow.values() for path, text in kind.change.items()}
        quick = measurer.read_reachable(changed(project, changes), PYTEST, cell="head")
        assert not quick.everything_because
        assert {test.id for test in quick.tests if test.outcome.red} == {
            f"test_{name}.py::test_it" for name in narrow
        }
        assert [test.id for test in quick.tests[:-1]] == [test.id for test in first.tests]
        assert next(test for test in quick.tests if test.id == BYSTANDER).carried_over

        runs = measurer.runs
        prose = measurer.read_reachable(changed(project, {"README.md": "New."}), PYTEST, cell="x")
        assert measurer.runs == runs + (not ON_LINUX)
        assert all(test.carried_over for test in prose.tests if "shell" not in test.id)
        unused = changed(project, {"box.pyi": "class Box: ...", "notes/new.cfg": ""})
        assert bool(measurer.affected(base, unused, PYTEST).everything_because) is not ON_LINUX
        linting = changed(project, {"pyproject.toml": ("[tool.ruff]", "[tool.ruff]\nfix = true")})
        assert BYSTANDER not in measurer.affected(base, linting, PYTEST).tests
        assert measurer.tests_running(base, PYTEST, "tool.py", 1) == {"test_subprocess.py::test_it"}

        turn_selection_off(store.repository, "a test was missed")
        assert "missed" in measurer.affected(base, linting, PYTEST).everything_because

    monkeypatch.setenv("A_SETTING", "other")
    with Measurer(store, Config()) as measurer:
        assert measurer.tests_running(base, PYTEST, "tool.py", 1) is None


def test_a_late_module_is_loaded_once_and_must_still_load(project):
    project.write(
        {
            "late.py": "SIZE = 1",
            "test_a.py": "import pytest\ndef test_first(): pytest.importorskip('late', exc_type=ImportError)",
            "test_b.py": "def test_it(): import late",
        }
    )
    project.commit()
    store = store_of(project)
    with Measurer(store, Config()) as measurer:
        measurer.read_reachable(store.of("HEAD"), PYTEST, cell="base")
        loading = changed(project, {"late.py": "SIZE = 2"})
        quick = measurer.read_reachable(loading, PYTEST, cell="head")
        assert [test.carried_over for test in quick.tests] == [False, True]

        broken = changed(project, {"late.py": "from os import no_such_name\nSIZE = 1"})
        quick = measurer.read_reachable(broken, PYTEST, cell="head")
        assert "late.py was not loaded" in quick.everything_because
        assert outcomes(quick)["test_b.py::test_it"] != "passed"


def test_old_tests_are_out_of_reach_of_a_test_that_alone_imports_a_module(project):
    """So the proof of a feature that comes with its own module and tests need not run them."""
    project.commit(
        {
            "header.py": "import struct\nSIZE = struct.calcsize('>H')",
            "test_header.py": "import header\ndef test_it(): assert header.SIZE == 2",
            "test_bystander.py": "import struct\ndef test_it(): pass",
        }
    )
    store = store_of(project)
    head = store.of("HEAD")
    with Measurer(store, Config()) as measurer:
        measurer.read(head, PYTEST, cell="head")
        affected = measurer.affected(head.edited({"test_header.py": None}), head, PYTEST)
    assert not affected.everything_because and BYSTANDER not in affected.tests


def test_a_file_whose_tests_are_all_deselected_keeps_its_record(project):
    project.commit(
        {
            "limits.py": "MOST = 1\ndef f(): return 1",
            "test_quick.py": "import limits\ndef test_it(): assert limits.f()",
            "test_slow.py": "from limits import MOST\nSHARE = 1 / MOST\ndef test_slow(): pass",
            "test_bystander.py": "def test_it(): pass",
        }
    )
    metric = Metric(name="tests", cmd=f"{PYTEST.cmd} -k 'not slow'", extract="exit")
    store = store_of(project)
    with Measurer(store, Config()) as measurer:
        measurer.read(store.of("HEAD"), metric, cell="base")
        first = changed(project, {"limits.py": ("return 1", "return 2")})
        measurer.read_reachable(first, metric, cell="head")
        second = changed(project, {"limits.py": "MOST = 2\ndef f(): return 2"})
        assert "test_slow.py" in measurer.affected(first, second, metric).units


def test_an_edit_to_conftest_runs_everything_only_if_it_may_act_unasked(project):
    fixture = "@pytest.fixture(%s)\ndef %s(): return None\n"
    conftest = "import pytest\n" + fixture % ("", "unused")
    project.commit(
        {
            "conftest.py": conftest,
            "plugin.py": "import pytest\n" + fixture % ("autouse=True", "always"),
            "test_files.py": "def test_it(tmp_path): assert tmp_path",
            "test_bystander.py": "import plugin\ndef test_it(): pass",
        }
    )
    store = store_of(project)
    with Measurer(store, Config()) as measurer:
        measurer.read(store.of("HEAD"), PYTEST, cell="base")

        def affected_by(addition):
            edited = changed(project, {"conftest.py": conftest + addition})
            return measurer.affected(store.of("HEAD"), edited, PYTEST)

        harmless = affected_by("from os import sep\nSIZE = 1\n" + fixture % ("", "cart"))
        assert not (harmless.everything_because or harmless.tests)
        for hiding in (("", "tmp_path"), ("name='tmp_path'", "other")):
            assert affected_by(fixture % hiding).tests == {"test_files.py::test_it"}
        for unasked in (
            fixture % ("autouse=True", "always"),
            "from plugin import always",
            "def pytest_runtest_setup(): pass",
            "collect_ignore = ['test_files.py']",
        ):
            assert affected_by(unasked).everything_because
        with_rows = changed(project, {"conftest.py": ("fixture()", "fixture(params=[1, 2])")})
        assert measurer.affected(store.of("HEAD"), with_rows, PYTEST).everything_because


@pytest.mark.parametrize(
    ("launcher", "conftest", "runs_everything"),
    [
        ("", "", False),
        ("env ", "", True),
        ("", "def pytest_configure(): open('pyproject.toml').close()", True),
    ],
)
def test_a_new_version_runs_only_its_readers_unless_more_than_the_runner_may_act_on_it(
    project, launcher, conftest, runs_everything
):
    project.commit(
        {
            "pyproject.toml": "[project]\nversion = '1'\n[tool.pytest.ini_options]\n",
            "conftest.py": conftest,
            "test_version.py": "def test_it(): assert '1' in open('pyproject.toml').read()",
            "test_bystander.py": "def test_it(): pass",
        }
    )
    metric = Metric(name="tests", cmd=launcher + PYTEST.cmd, extract="exit")
    store = store_of(project)
    with Measurer(store, Config()) as measurer:
        measurer.read(store.of("HEAD"), metric, cell="base")
        release = changed(project, {"pyproject.toml": ("1", "2")})
        affected = measurer.affected(store.of("HEAD"), release, metric)
    assert bool(affected.everything_because) is runs_everything
    assert runs_everything or affected.tests == {"test_version.py::test_it"}
