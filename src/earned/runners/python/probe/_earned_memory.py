# mypy: ignore-errors
"""Noting what the project's modules, classes and shared fixtures hold while the tests run.

`earned.reach.memory` compares the notes of two runs, and describes the file that this writes.
"""

import gc
import json
import os
import sys
from collections import deque
from contextlib import suppress
from functools import lru_cache
from time import perf_counter
from types import ModuleType

from _earned_digests import HOLDS_THE_OPAQUE, Digests, address_of
from _earned_noise import Noise
from _earned_parts import BOOKKEEPING, Parts, ancestors_of, full_name, is_a, members_of, names_of

# After this many tests it looks before every second one, then every fourth, and so on.
_LOOKS_AT_FIRST = 32
_OF_THE_RUN = ("PYTEST_", "EARNED_", "COV_CORE_")
_CACHE = type(lru_cache(len))
_CONTAINERS = (dict, list, set, deque)


def _size_of(value):
    """How much a container or a cache holds, or else 0."""
    if type(value) is _CACHE:
        _, misses, most, size = value.cache_info()
        has_dropped_some = most == size < misses
        return -1 if has_dropped_some else size
    return next((kind.__len__(value) for kind in _CONTAINERS if is_a(value, kind)), 0)


def _settings_of_the_process():
    """The places outside a project where it most often leaves something."""
    logging = sys.modules.get("logging")
    loggers = [logging.root, *logging.root.manager.loggerDict.values()] if logging else []
    levels = [
        (each.name, each.level, each.disabled, each.propagate, len(each.handlers))
        for each in loggers
        if hasattr(each, "handlers")
    ]
    # Those of the runner's say which test is running, and where its reports go.
    variables = [each for each in os.environ.items() if not each[0].startswith(_OF_THE_RUN)]
    return [variables, os.getcwd(), list(sys.path), levels]


class _Namespace:
    """A module's names, or a class's members."""

    def __init__(self, path, prefix, values):
        self.path, self.prefix, self.values = path, prefix, values
        self.addresses = []
        self.address_by_name = {}
        self.sizes = {}


class Memory:
    def __init__(self, tracer, cell, file, seconds):
        """It gives up once it has taken this many `seconds`."""
        self._tracer, self._file = tracer, file
        self._noise = Noise(cell, tracer.temporary_names)
        self._parts = Parts(tracer.functions.mark_of)
        self._seconds_left = seconds
        self._tests = 0
        self._modules = set()
        self._namespaces = []
        self._known, self._object_bits, self._inherited_bits = {}, {}, {}
        self._alive = []
        self._things = [("opaque",)]
        """What each bit of a digest stands for."""
        self._histories = {}
        """By path and name, each digest that the name had in turn."""
        self._bits = {}
        self._emptied = set()
        self._early = set()
        """The names that were there before the first test."""
        self._process = None
        self._is_broken = False
        self._write(None)

    def before_a_test(self):
        if self._tests % (1 << (self._tests // _LOOKS_AT_FIRST).bit_length()) == 0:
            self._guarded(self._note_changes)
        if not self._tests:
            self._early.update(self._histories)
        self._tests += 1

    def note_fixture(self, name, value):
        self._guarded(lambda digests: self._note(digests, ("", name), value))

    def finish(self):
        self._guarded(self._note_changes)
        self._guarded(self._note_everything)
        if self._is_broken:
            return
        names = [self._entry(key, history) for key, history in self._histories.items()]
        files = sorted({each.path for each in self._namespaces})
        notes = {"files": files, "things": self._things, "names": names, "process": self._process}
        self._write(notes)

    def _entry(self, key, history):
        bits = self._bits[key]
        is_unsure = key in self._emptied or (bits & HOLDS_THE_OPAQUE and len(history) > 1)
        is_as_imported = key in self._early and len(history) == 1 and not is_unsure
        return [*key, "" if is_unsure else " ".join(history), is_as_imported, format(bits, "x")]

    def _write(self, content):
        with suppress(OSError), open(self._file, "w", encoding="ascii") as file:
            file.write(json.dumps(content))

    def _guarded(self, step):
        """Whatever goes wrong here only means that the two runs cannot be compared."""
        if self._is_broken:
            return
        deadline = perf_counter() + self._seconds_left
        # Nothing that is made here is garbage, and a search for some would take as long again.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            self._find_new_modules()
            self._inherited_bits.clear()
            step(Digests(self._parts, self._known, self._bits_of_objects, self._noise, deadline))
        except Exception:
            self._is_broken = True
        if was_collecting:
            gc.enable()
        self._seconds_left = deadline - perf_counter()

    def _note(self, digests, key, value):
        (digest,), bits = digests.of(value)
        history = self._histories.setdefault(key, [])
        if history[-1:] != [digest]:
            history.append(digest)
        self._bits[key] = self._bits.get(key, 0) | bits

    def _note_everything(self, digests):
        (self._process,), _ = digests.of(_settings_of_the_process())
        for space in self._namespaces:
            for name, value in list(space.values.items()):
                self._note_name(digests, space, name, value)

    def _note_name(self, digests, space, name, value):
        if type(name) is str and name not in BOOKKEEPING:
            key = space.path, space.prefix + name
            # A class's members are noted one by one, which leaves its bases for its own name.
            if self._known.get(address_of(value), [None])[0] == key:
                value = [type(value), *ancestors_of(value)[1:]]
            self._note(digests, key, value)

    def _note_changes(self, digests):
        """A later test may undo what this one left, so the end of the run does not tell all."""
        for space in self._namespaces:
            if (addresses := list(map(address_of, space.values.values()))) != space.addresses:
                space.addresses = addresses
                self._note_new_values(digests, space)
            for name, before in space.sizes.items():
                size = space.sizes[name] = _size_of(space.values.get(name))
                # A single entry is looked at as it comes, since tests often clear such a cache.
                if size == 1 and not before:
                    self._note_name(digests, space, name, space.values[name])
                elif size < before and (before, size) != (1, 0):
                    self._emptied.add((space.path, space.prefix + name))

    def _note_new_values(self, digests, space):
        values = dict(space.values)
        for name, value in values.items():
            if space.address_by_name.get(name) != address_of(value):
                self._note_name(digests, space, name, value)
                if is_a(value, (_CACHE, *_CONTAINERS)) and name not in BOOKKEEPING:
                    space.sizes.setdefault(name, 0)
        space.address_by_name = {name: address_of(value) for name, value in values.items()}

    def _find_new_modules(self):
        modules = [each for each in list(sys.modules.items()) if is_a(each[1], ModuleType)]
        for name, module in modules:
            if address_of(module) not in self._modules:
                self._modules.add(address_of(module))
                self._add_module(name, module)

    def _add_module(self, name, module):
        values = names_of(module)
        self._alive.append(module)
        self._known[address_of(values)] = ("names",), 0
        file = values.get("__file__")
        if path := type(file) is str and file.endswith(".py") and self._tracer.inside(file):
            self._known[address_of(module)] = (name,), self._new_bit("module", path)
            self._add_namespace(_Namespace(path, "", values), values.get("__name__"))
            return
        # What a library holds is the library's own affair.
        for own_name, value in list(values.items()):
            self._alive.append(value)
            self._known.setdefault(address_of(value), ((own_name,), 0))

    def _add_namespace(self, space, module):
        self._namespaces.append(space)
        for name, value in list(space.values.items()):
            if is_a(value, type) and full_name(value) == f"{module}.{space.prefix}{name}":
                self._add_class(space.path, space.prefix + name, value)
                self._add_namespace(
                    _Namespace(space.path, f"{space.prefix}{name}.", members_of(value)), module
                )

    def _add_class(self, path, name, kind):
        self._alive.append(kind)
        self._known[address_of(kind)] = (path, name), self._new_bit("class", path, name)
        self._object_bits[address_of(kind)] = self._new_bit("object", path, name)

    def _bits_of_objects(self, kind):
        if address_of(kind) not in self._inherited_bits:
            bits = (self._object_bits.get(address_of(each), 0) for each in ancestors_of(kind))
            self._inherited_bits[address_of(kind)] = sum(bits)
        return self._inherited_bits[address_of(kind)]

    def _new_bit(self, *thing):
        self._things.append(thing)
        return 1 << (len(self._things) - 1)
