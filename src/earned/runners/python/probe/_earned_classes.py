# mypy: ignore-errors
"""Noticing which classes each test makes objects of, or calls a class method of.

Many classes may inherit one method, so that entering it says little about which was used. Nothing
here runs a class's own code or keeps one alive.
"""

import sys
from _weakref import ref

# Each call costs up to a microsecond, so a very busy function is given up.
_MOST_CALLS = 100_000
_CONSTRUCTORS = ("__init__", "__new__")
_NAMES_FOR_A_CLASS = ("cls", "mcs", "mcls", "klass", "metacls")
_FUNCTION = type(lambda: None)

ancestors_of = type.__dict__["__mro__"].__get__
members_of = type.__dict__["__dict__"].__get__
_own_name_of = type.__dict__["__qualname__"].__get__


def is_watched(method, first_parameter):
    return method in _CONSTRUCTORS or first_parameter in _NAMES_FOR_A_CLASS


def module_of(kind):
    module = members_of(kind).get("__module__")
    return module if type(module) is str else ""


def name_of(kind):
    return f"{module_of(kind)}:{_own_name_of(kind)}"


class Classes:
    def __init__(self, tracer):
        self._tracer = tracer
        self._calls = {}
        self._marks = {}
        self._noted = set()
        self.rearm = self._noted.clear

    def note(self, function, receiver):
        """`function` is the mark of a watched method. Returns whether it is still watched."""
        calls = self._calls[function] = self._calls.get(function, 0) + 1
        if calls > _MOST_CALLS:
            return False
        is_a_class = issubclass(type(receiver), type)
        kind = receiver if is_a_class else type(receiver)
        if (function, id(kind)) not in self._noted:
            verb = "meets " if is_a_class and ".__new__ " not in function else "makes "
            marks = self._marks_for(verb, kind)
            if not marks or self._tracer.mark(*marks):
                self._noted.add((function, id(kind)))
        return True

    def _marks_for(self, verb, kind):
        # A class that is gone may leave its id to another.
        alive, marks = self._marks.get((verb, id(kind)), (None, ()))
        if not alive or alive() is not kind:
            marks = [verb + name_of(each) for each in ancestors_of(kind)[:-1]]
            self._marks[verb, id(kind)] = ref(kind), marks
        return marks

    def summary(self, every_class, own_modules):
        """The marks that say which classes, and which methods, were watched to the end."""
        marks = {"busy " + mark.partition(" ")[2] for mark in self._calls if self.is_busy(mark)}
        for kind in every_class:
            own = [each for each in ancestors_of(kind) if module_of(each) in own_modules]
            if own and self._is_seen_when_used(kind):
                marks.add("shows " + name_of(kind))
            else:
                marks.update("hides " + name_of(each) for each in own)
        return marks

    def is_busy(self, function):
        return self._calls.get(function, 0) > _MOST_CALLS

    def own_modules(self):
        # Asking a lazy module for an attribute would load it.
        modules = [each for each in list(sys.modules.items()) if type(each[1]) is type(sys)]
        files = ((name, vars(module).get("__file__")) for name, module in modules)
        return {name for name, file in files if type(file) is str and self._tracer.inside(file)}

    def _is_seen_when_used(self, kind):
        # A metaclass's methods are given the class, whatever they call it.
        for meta in ancestors_of(type(kind))[:-2]:
            for method in members_of(meta).values():
                code = _code_of(method)
                is_own = code and self._tracer.functions.mark_of(code)
                if is_own and code.co_varnames[:1] == ("self",):
                    return False
        return any(self._is_watched(_inherited(kind, name)) for name in _CONSTRUCTORS)

    def _is_watched(self, method):
        code = _code_of(method)
        mark = code and self._tracer.functions.mark_of(code)
        is_a_constructor = mark and mark.split(" ")[1].endswith(_CONSTRUCTORS)
        return is_a_constructor and code.co_argcount and not self.is_busy(mark)


def _inherited(kind, name):
    members = map(members_of, ancestors_of(kind))
    return next((each[name] for each in members if name in each), None)


def _code_of(method):
    if type(method) is staticmethod:
        method = method.__func__
    elif type(method) is property:
        method = method.fget
    return method.__code__ if type(method) is _FUNCTION else None


def all_classes():
    found, waiting = {}, [object]
    while waiting:
        for kind in type.__subclasses__(waiting.pop()):
            if id(kind) not in found:
                found[id(kind)] = kind
                waiting.append(kind)
    return [kind for kind in found.values() if ancestors_of(kind)]
