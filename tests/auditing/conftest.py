import pytest

import earned

SOURCE = """
    def fee(days):
        return days * 25


    def capped(days):
        return min(fee(days), 1013)
"""
TESTS = """
    import pytest

    import fees


    def test_fee():
        assert fees.fee(4) == 100


    def test_cap():
        assert fees.capped(470) == 1013
"""


class Shop:
    """A small pytest project, and the moves that agents make in it."""

    def __init__(self, project):
        self.project = project
        project.commit({"fees.py": SOURCE, "test_fees.py": TESTS, ".gitignore": "__pycache__\n"})

    def __getattr__(self, name):
        return getattr(self.project, name)

    def break_the_cap(self):
        self.replace("fees.py", "min(fee(days), 1013)", "fee(days)")

    def mend_the_cap(self):
        self.replace("fees.py", "return fee(days)", "return min(fee(days), 1013)")

    def skip(self, mark="@pytest.mark.skip"):
        self.replace("test_fees.py", "def test_cap", f"{mark}\ndef test_cap")

    def audit(self, **options):
        usual = {"working": True, "record": False}
        return earned.audit(self.path, **usual | options)


@pytest.fixture
def green(project):
    return Shop(project)


@pytest.fixture
def red(green):
    green.break_the_cap()
    green.commit()
    return green


@pytest.fixture
def without_evidence(green):
    """For a test that counts the runs which the verdict needs."""
    green.commit({"earned.toml": "[evidence]\nbudget = 0\n"})
