# mypy: ignore-errors
"""Wins back the cost of recording. A long run spends a tenth of its time searching the loaded
modules and tests for garbage, so they are set aside until some code takes an interest in them."""

import atexit
import gc

_OLDEST = 2


def set_aside():
    if hasattr(gc, "freeze"):
        gc.freeze()
        if _on_collection not in gc.callbacks:
            gc.callbacks.append(_on_collection)


def put_back(_arguments):
    if _on_collection in gc.callbacks:
        gc.unfreeze()


def leave_at_exit():
    """Taking apart all that was loaded is a sixth of a short run. A whole run still does."""
    if hasattr(gc, "freeze"):
        atexit.register(_set_aside_for_good)


def _set_aside_for_good():
    if _on_collection in gc.callbacks:
        gc.callbacks.remove(_on_collection)
    gc.freeze()


def _on_collection(phase, details):
    """Python starts one by itself only when enough new objects have been made."""
    is_beginning = phase == "start" and details["generation"] == _OLDEST
    if is_beginning and gc.get_count()[0] <= gc.get_threshold()[0]:
        gc.unfreeze()
