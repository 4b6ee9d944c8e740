# mypy: ignore-errors
"""What the loaded libraries may do with the project's classes, as seen once the tests are over."""

import _io
import sys

from _earned_classes import ancestors_of, members_of, module_of, name_of

_FUNCTION = type(lambda: None)
_HOMES_OF_PLAIN_BASES = ("", "abc", "collections", "collections.abc")
# They read docstrings for their own reports, and for examples, which are followed in any case.
_RUNNERS = ("_pytest", "pluggy", "coverage", "hypothesis", "xdist", "execnet")
# C code cannot be read for what it asks. That of `io` and of `dict` is what projects mostly meet.
_ASKED_FROM_C = ("keys", "peek", *dir(_io._BufferedIOBase), *dir(_io._TextIOBase))


def summary(every_class, own_modules):
    """The marks `foreign`, `registered` and `probes`."""
    marks = {"probes " + name for name in _ASKED_FROM_C if not name.startswith("_")}
    for function in _functions(every_class):
        if function.__globals__.get("__name__") not in own_modules:
            marks.update("probes " + name for name in _asked_for_by(function))
    for kind in every_class:
        own = [each for each in ancestors_of(kind) if module_of(each) in own_modules]
        if own and _is_foreign(kind, own_modules):
            marks.update("foreign " + name_of(each) for each in own)
        if own and _is_shown_to_a_package(kind, own_modules):
            marks.add("registered " + name_of(kind))
    return marks


def _functions(every_class):
    modules = (each for each in list(sys.modules.values()) if type(each) is type(sys))
    for members in (*map(vars, modules), *map(members_of, every_class)):
        yield from [each for each in list(members.values()) if type(each) is _FUNCTION]


def _asked_for_by(function):
    """The members that it may look for on whatever it is given, as in `hasattr(x, "keys")`."""
    code = function.__code__
    if "hasattr" in code.co_names or "getattr" in code.co_names:
        texts = (each for each in code.co_consts if type(each) is str)
        yield from (each for each in texts if each.isidentifier() and not each.startswith("__"))
    # Many copy a docstring from one function to another. One that tidies it means to use it.
    if "cleandoc" in code.co_names or "getdoc" in code.co_names:
        module = str(function.__globals__.get("__name__"))
        if _is_installed(module) and not module.startswith(_RUNNERS):
            yield "__doc__"


def _is_foreign(kind, own_modules):
    """Whether a library gave it a base or a metaclass, or made it as a named tuple."""
    makers = (*ancestors_of(kind), *ancestors_of(type(kind)))
    from_libraries = (each for each in makers if module_of(each) not in own_modules)
    return "_field_defaults" in members_of(kind) or not all(map(_is_plain_base, from_libraries))


def _is_plain_base(kind):
    # A class that is written in C has no module among its members, but its text names one.
    home = module_of(kind) or type.__repr__(kind).partition("'")[2].rpartition(".")[0]
    return home in _HOMES_OF_PLAIN_BASES or name_of(kind) == "typing:Generic"


def _is_shown_to_a_package(kind, own_modules):
    """Whether an installed package's code ran as it was made, and may have listed it."""
    hooks = (each for each in ancestors_of(kind) if "__init_subclass__" in members_of(each))
    modules = {module_of(each) for each in (*hooks, *ancestors_of(type(kind)))}
    return any(map(_is_installed, modules - own_modules))


def _is_installed(name):
    module = sys.modules.get(name)
    return type(module) is type(sys) and "-packages" in str(vars(module).get("__file__"))
