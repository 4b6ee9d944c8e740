import sys

import pytest
from measuring import by_name, outcomes, read

TESTS = """
    import doctest, unittest
    import shop

    def load_tests(loader, tests, pattern):
        tests.addTests(doctest.DocTestSuite(shop))
        return tests

    class Shop(unittest.TestCase):
        def test_passes(self): pass
        def test_fails(self): self.assertEqual(shop.total(), 2)
        def test_missing(self): shop.gone()
        def test_subtests(self):
            for n in (1, 2):
                with self.subTest(n):
                    self.assertEqual(n, 2)
        @unittest.skip("later")
        def test_skipped(self): pass
        @unittest.expectedFailure
        def test_expected(self): self.fail()

    class NoSetUp(unittest.TestCase):
        def setUp(self): raise OSError("down")
        def test_a(self): pass

    class NoSetUpClass(unittest.TestCase):
        @classmethod
        def setUpClass(cls): raise OSError("down")
        def test_a(self): pass
"""
PASSING = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): {}\n"


@pytest.mark.parametrize("python", ["python", sys.executable], ids=["on PATH", "by its path"])
def test_each_outcome_is_told_apart(project, python):
    shop = 'def total():\n    """\n    >>> total()\n    2\n    """\n    return 1\n'
    project.write({"shop.py": shop, "test_shop.py": TESTS, "test_broken.py": "import gone"})
    reading = read(project, f"{python} -m unittest --failfast")
    assert outcomes(reading) == {
        "shop.py::total (doctest)": "failed",
        "test_shop.py::Shop::test_passes": "passed",
        "test_shop.py::Shop::test_fails": "failed",
        "test_shop.py::Shop::test_missing": "unbuilt",
        "test_shop.py::Shop::test_subtests": "failed",
        "test_shop.py::Shop::test_skipped": "skipped",
        "test_shop.py::Shop::test_expected": "skipped",
        "test_shop.py::NoSetUp::test_a": "unbuilt",
        "test_shop.py::NoSetUpClass::test_a": "unbuilt",
    }
    assert reading.unbuilt == {"test_broken.py": "ModuleNotFoundError: No module named 'gone'"}
    assert reading.complete


def test_a_file_that_runs_itself_and_a_chosen_file(project):
    project.write(
        {
            "test_a.py": PASSING.format("pass") + "if __name__ == '__main__': unittest.main()",
            "test_b.py": PASSING.format("self.fail()"),
        }
    )
    expected = {"test_a.py::T::test_a": "passed"}
    assert outcomes(read(project, "python test_a.py")) == expected
    assert outcomes(read(project, "python -m unittest", units={"test_a.py"})) == expected


@pytest.mark.parametrize("text", [PASSING.format("__import__('os')._exit(0)"), "raise SystemExit"])
def test_an_early_exit_is_incomplete(project, text):
    project.write({"test_a.py": text})
    reading = read(project, "python -m unittest test_a")
    assert (reading.value, reading.complete) == (1, False)


def test_the_projects_own_sitecustomize_still_runs(project):
    project.write({"sitecustomize.py": "print('customised')", "test_a.py": PASSING.format("pass")})
    reading = read(project, "python -m unittest", env={"PYTHONPATH": "{wt}"})
    assert "customised" in reading.output
    assert by_name(reading) == {"test_a": "passed"}


@pytest.mark.parametrize("options", ["", "--parallel 2"])
def test_django(project, options):
    pytest.importorskip("django")
    tests = """
        from django.test import SimpleTestCase, TestCase
        class Pages(SimpleTestCase):
            def test_fails(self): self.assertEqual(1, 2)
        class Rows(TestCase):
            def test_passes(self): pass
    """
    database = {"default": {"ENGINE": "django.db.backends.sqlite3"}}
    project.write(
        {
            "manage.py": "import django.core.management as m\nm.execute_from_command_line()",
            "settings.py": f"SECRET_KEY = 'x'\nDATABASES = {database}",
            "shop/__init__.py": "",
            "shop/tests.py": tests,
        }
    )
    reading = read(project, f"python manage.py test --settings settings {options}")
    assert outcomes(reading) == {
        "shop/tests.py::Pages::test_fails": "failed",
        "shop/tests.py::Rows::test_passes": "passed",
    }
    assert reading.complete
