"""On made-up modules, a value that an edit changes is always among those said to change."""

from hypothesis import given
from hypothesis import strategies as st

from earned.languages.effects import Edit, Line, Place
from earned.languages.python.reach.analysis import PythonAnalysis
from earned.languages.python.reach.reading import outline_of

FORMS = ("n{own} = {number} + {used}", "def n{own}(): return {number} + {used}")


def source_of(rows):
    """Each name is a constant or a function, and adds a number to an earlier one."""
    lines = []
    for own, (is_function, number, choice) in enumerate(rows):
        earlier = choice % (own or 1)
        used = f"n{earlier}" + "()" * rows[earlier][0] if own else "0"
        lines.append(FORMS[is_function].format(own=own, number=number, used=used))
    return "\n".join(lines).encode()


def functions_behind(rows, own):
    """Those that run when the name is worked out."""
    while own and rows[own := rows[own][2] % own][0]:
        yield Place("m.py", f"n{own}")


def values_of(source):
    names = {}
    exec(source, names)
    return {name: v() if callable(v) else v for name, v in names.items() if name[0] == "n"}


class Observed:
    memory, has_children = None, False
    units = modules = files = loaded_before_the_tests = ()

    def __init__(self, rows):
        self.rows = rows

    def sources(self):
        return {"m.py": source_of(self.rows)}

    def lines_calling(self, function):
        constants = (own for own, row in enumerate(self.rows) if not row[0])
        calling = (own for own in constants if function in functions_behind(self.rows, own))
        return [Line("m.py", own + 1) for own in calling]

    def fetchers_of(self, module):
        return ()

    def is_handed_to_a_library(self, path):
        return False

    def functions_called_by(self, path, lines):
        return ()

    def called_along_with(self, functions, on_import=False, uncompared=False):
        return {}

    def is_never_entered(self, function):
        return not self.count_callers(function)

    def count_callers(self, function):
        return 0

    def callers_seen(self, function):
        return None

    def lines_using(self, use):
        return ()


ROWS = st.lists(
    st.tuples(st.booleans(), st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=9
)


@given(ROWS, st.integers(0, 9))
def test_every_changed_value_is_reached(rows, choice):
    edited = choice % len(rows)
    is_function, number, used = rows[edited]
    old = source_of(rows)
    new = source_of([*rows[:edited], (is_function, number + 1, used), *rows[edited + 1 :]])
    effects = PythonAnalysis(b"").follow([Edit("m.py", old, new)], [], Observed(rows))
    before, after = values_of(old), values_of(new)
    for own in range(len(rows)):
        place = Place("m.py", f"n{own}")
        entered = {place, *functions_behind(rows, own)} if rows[own][0] else set()
        is_reached = place in effects.names or bool(
            entered & (effects.functions | effects.suspects)
        )
        assert is_reached is (before[place.name] != after[place.name])


NEWER = b"""\
type Pair[
    T
] = tuple[T, T]
class Box[T: int](Base):
    def get[U](self, key: U) -> T:
        return f"{self.items["all"]} of {LIMIT}"
class Bare[T]:
    size = 1
def last():
    return 1
"""


def test_syntax_that_is_newer_than_our_own_python_is_outlined():
    outline = outline_of(NEWER)
    assert outline.functions["last"].lines == [(9, 10)]
    assert "LIMIT" in outline.functions["Box.get"].names
    assert {"Pair", "Box", "Bare", "size"} <= {n for each in outline.statements for n in each.binds}
    other = outline_of(NEWER.replace(b'"all"', b'"any"').replace(b"T: int", b"T: str"))
    assert other.functions["Box.get"].body != outline.functions["Box.get"].body
    assert other.statements[1].digest != outline.statements[1].digest
    assert not outline_of(NEWER + b"def (").parsed
