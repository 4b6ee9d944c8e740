import pytest
from hypothesis import given
from hypothesis import strategies as st
from measuring import read

from earned.config.settings import RegexExtract
from earned.measure.extract import last_number
from earned.model.errors import ConfigError
from earned.model.reading import Problem


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("3 errors, 1,200 bytes", 1200),
        ("1,234,567.5", 1234567.5),
        ("1,2,3", 3),
        ("12,3456", 3456),
        ("loss 2e-3", 0.002),
        ("delta -4.5%", -4.5),
        ("lines 3-4", 4),
        ("took .5 s", 0.5),
        ("score 7.", 7),
        ("7\n" + "text\n" * 5000, 7),
        ("1e999", None),
        ("none", None),
    ],
)
def test_last_number(text, number):
    assert last_number(text) == number


@given(st.text(), st.floats(allow_nan=False, allow_infinity=False), st.integers(-(10**15), 10**15))
def test_a_printed_number_is_read_back(noise, real, whole):
    assert last_number(f"{noise} {real!r} ms") == real
    assert last_number(f"{noise}\n{whole:,}\n") == whole


@pytest.mark.parametrize(
    ("cmd", "extract", "value"),
    [
        (r"printf '\033[32m12\033[0m'; echo 99 >&2", "number", 12),
        ("printf 1; echo 99 >&2; exit 1", "number", 99),
        (r"printf 'a\n \n\nb'", "lines", 2),
        ("exit 3", "exit", 0),
        ("echo 'size: 1,500 of 9'", RegexExtract(r"size: (\S+)"), 1500),
        ("sh optional.sh", "number", 5),
    ],
)
def test_values(project, cmd, extract, value):
    project.write({"optional.sh": "no-such-formatter\necho 5"})
    assert read(project, cmd, extract=extract).value == value


@pytest.mark.parametrize(
    ("cmd", "extract", "problem"),
    [
        ("no-such-linter check . | wc -l", "number", Problem.MISSING),
        ("no-such-linter 2>&1 | cat", "lines", Problem.MISSING),
        ("python -m no_such_linter | wc -l", "number", Problem.MISSING),
        ("python -m no_such_runner", "exit", Problem.MISSING),
        ("no-such-runner", "exit", Problem.MISSING),
        ("make test", "exit", Problem.MISSING),
        ("echo fine", "number", Problem.NO_NUMBER),
        ("echo 1", RegexExtract("x(y)"), Problem.NO_NUMBER),
    ],
)
def test_a_command_that_measures_nothing_gives_no_value(project, cmd, extract, problem):
    project.write({"Makefile": b"test:\n\tno-such-runner\n"})
    reading = read(project, cmd, extract=extract)
    assert (reading.value, reading.problem) == (None, problem)


@pytest.mark.parametrize(("pattern", "said"), [("(", "not valid"), (r"^(\d|\d\d)+$", "over 1 s")])
def test_a_bad_regex_is_a_config_error(project, pattern, said):
    with pytest.raises(ConfigError, match=said):
        read(project, f"echo {'1' * 80}x", extract=RegexExtract(pattern))
