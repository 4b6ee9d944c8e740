# mypy: ignore-errors
"""Runs as Python starts, and attaches a probe when, and only if, a test runner is imported."""

import gc
import importlib.util
import os
import sys

import _earned_garbage
import _earned_trace


def _load_unittest(load, module):
    load(module)
    if hasattr(module, "TextTestRunner"):
        import _earned_unittest

        _earned_unittest.attach(module)


def _load_pytest(load, module):
    """A short run would spend a tenth of its time searching pytest's own objects for garbage."""
    if "EARNED_MARKS" not in os.environ or not gc.isenabled():
        return load(module)
    gc.disable()
    try:
        load(module)
        _earned_garbage.set_aside()
    finally:
        gc.enable()


def _load_settings_of_pytest(load, module):
    """The entry point is not enough for a project that turns off the loading of plugins."""
    load(module)
    if "EARNED_PROBE" in os.environ and hasattr(module, "default_plugins"):
        module.default_plugins = (*module.default_plugins, "_earned_pytest")


class _AfterImport:
    def __init__(self):
        self._waiting = {
            "unittest": _load_unittest,
            "pytest": _load_pytest,
            "_pytest.config": _load_settings_of_pytest,
        }

    def find_spec(self, name, path=None, target=None):
        then = self._waiting.pop(name, None)
        if not then:
            return None
        try:
            spec = importlib.util.find_spec(name)
        finally:
            # `python -m` looks a module up once before it imports it.
            self._waiting[name] = then
        if not spec or not hasattr(spec.loader, "exec_module"):
            return None
        loader, load = spec.loader, spec.loader.exec_module

        def exec_module(module):
            del loader.exec_module
            self._waiting.pop(name, None)
            then(load, module)

        loader.exec_module = exec_module
        return spec


if "EARNED_PROBE" in os.environ:
    if sys.dont_write_bytecode and sys.version_info >= (3, 7):
        __import__("_earned_bytecode").serve_imports()
    _earned_trace.start()
    sys.meta_path.insert(0, _AfterImport())
