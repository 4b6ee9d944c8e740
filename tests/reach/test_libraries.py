"""A library is given the project's modules and classes. Only what it may act on runs everything."""

from measuring import reached, turn

PYTEST = "python -m pytest -p no:cacheprovider"


def test_a_package_that_a_library_imports_only_to_find_its_folder_is_not_looked_through(project):
    tests = """
import jinja2, pydantic, shop, till
def test_loader(): jinja2.PackageLoader("shop", ".")
def test_name(): assert pydantic.TypeAdapter(pydantic.ImportString).validate_python("till")
def test_size(): assert shop.SIZE
"""
    project.commit({"shop/__init__.py": "SIZE = 1", "till.py": "SIZE = 1", "test_shop.py": tests})
    assert not turn(project, PYTEST)[1]
    assert reached(project, PYTEST, {"shop/__init__.py": "SIZE = 2"}) == {"test_size"}
    assert reached(project, PYTEST, {"till.py": "SIZE = 2"}) == "everything"


def test_a_new_heir_runs_everything_only_if_its_library_may_act_on_it(project):
    shop = """
import click, pydantic
class Order(click.Command):
    def __init__(self): pass
class Item(pydantic.BaseModel): pass
"""
    project.commit({"shop.py": shop, "test_shop.py": "import shop\ndef test_it(): pass"})
    assert not turn(project, PYTEST)[1]
    expected = {
        "click.Command": set(),
        "click.Group": "everything",
        "pydantic.BaseModel": "everything",
    }
    for base, tests in expected.items():
        assert reached(project, PYTEST, {"shop.py": f"{shop}class New({base}): pass"}) == tests
