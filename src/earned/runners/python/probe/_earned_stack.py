# mypy: ignore-errors
"""Questions that the tracer asks of the call stack, about who caused what it has just seen."""

import sys

_RUNNERS = ("_pytest", "pluggy")
_PLUMBING = frozenset(
    """os posixpath genericpath pathlib glob codecs tokenize _pytest._py
    _earned_trace _earned_stack _earned_asking""".split()
)
_NEEDED_BY_PYTEST = ("packaging", "pygments", "iniconfig", "exceptiongroup", "tomli")


def frames():
    frame = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def code_beneath(frame):
    """The code of each frame that is not an installed package's, innermost first."""
    found = []
    while frame:
        # Asking a frame for its code raises an audit event, which costs more than all the rest.
        file = frame.f_globals.get("__file__")
        if type(file) is not str or "/site-packages/" not in file:
            found.append(frame.f_code)
        frame = frame.f_back
    return found


def is_quoting_source():
    """`inspect` reads a file only once, and after that only asks whether it has changed."""
    frame = sys._getframe()
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if frame.f_code.co_name == "findsource":
            return True
        if not (module == "linecache" or _is_plumbing(module)):
            return False
        frame = frame.f_back
    return False


def is_beneath_a_library(is_inside):
    """Whether an installed package stands between the project's code and the event."""
    for frame in frames():
        module = str(frame.f_globals.get("__name__"))
        if is_inside(frame.f_code.co_filename) or module.startswith(_RUNNERS):
            return False
        if is_a_library(frame) or module == "gettext":
            return True
    return False


def is_a_library(frame):
    is_installed = "-packages" in frame.f_code.co_filename
    return is_installed and not str(frame.f_globals.get("__name__")).startswith(_RUNNERS)


def drops_a_loaded_module(frame, name):
    """Whether the frame imports it only to see that it can, as Jinja's `PackageLoader` does."""
    code, numbers = frame.f_code, getattr(sys.modules.get("opcode"), "opmap", {})
    if name not in sys.modules or "modules" in code.co_names:
        return False
    # Zeros are room that the interpreter keeps after an instruction.
    next_instruction = next(filter(None, code.co_code[frame.f_lasti + 2 :: 2]), -1)
    return next_instruction == numbers.get("POP_TOP")


def is_of_no_use_to_tests(mark):
    """For a call between tests: garbage is collected at any time, and pytest has its own needs."""
    is_a_call = mark.startswith(("calls ", "makes ", "meets "))
    return is_a_call and (".__del__ " in mark or _is_used_by_pytest())


def _is_used_by_pytest():
    """Whether the project is a library that pytest needs, and pytest called it for its own ends."""
    frame = sys._getframe()
    packages = []
    while frame and len(packages) < 2:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if not package.startswith("_earned_") and package not in packages:
            packages.append(package)
        frame = frame.f_back
    return packages[1:] == ["_pytest"] and packages[0] in _NEEDED_BY_PYTEST


def only_asks_if_it_exists():
    """Whether a file's status was asked for by a function such as `Path.is_file`."""
    frame = sys._getframe()
    while frame and _is_plumbing(str(frame.f_globals.get("__name__"))):
        if frame.f_code.co_name.startswith(("exists", "lexists", "is", "realpath")):
            return True
        frame = frame.f_back
    return False


def _is_plumbing(module):
    return module in _PLUMBING or module.startswith(("pathlib.", "py._"))


def caller():
    """The name of the module that caused the audit event which is being handled."""
    frame = sys._getframe()
    while frame:
        name = str(frame.f_globals.get("__name__"))
        if not _is_plumbing(name):
            return name
        frame = frame.f_back
    return ""
