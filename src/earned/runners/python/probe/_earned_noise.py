# mypy: ignore-errors
"""Leaving out of a digest what differs between any two runs: the time, and temporary names."""

import re
import time
from math import frexp
from os import sep

# pytest and Python have started by the time this is loaded.
_SECONDS_BEFORE = 60
# On a clock that has only just begun, any small number would pass for a reading.
_LEAST_READING = 10_000
_CLOCKS = (time.time, time.monotonic, time.perf_counter)
_BITS_OF_A_FLOAT = 53
_BITS_OF_A_ROUND_NUMBER = 16
_NAME_IN_A_PATH = re.compile(r"(?<=[/\\])(?:(pytest-\d+)|[\w.-]{8,})")


class Noise:
    def __init__(self, cell, temporary_names):
        """`temporary_names` are those that `tempfile` has made up, and the set goes on growing."""
        self._cell = cell
        self._temporary_names = temporary_names
        starts = {clock: clock() - _SECONDS_BEFORE for clock in _CLOCKS}
        self._starts = {clock: start for clock, start in starts.items() if start > _LEAST_READING}

    def without_times(self, atoms):
        """A duration counts as a time only beside a reading of the clock that it came from."""
        floats = [each for each in atoms if type(each) is float]
        readings = list(filter(self._is_a_reading, floats))
        if not readings:
            return atoms
        times = {*readings, *(each for each in floats if _is_a_difference(each, min(readings)))}
        return ["a time" if type(each) is float and each in times else each for each in atoms]

    def _is_a_reading(self, number):
        return any(start <= number <= clock() for clock, start in self._starts.items())

    def without_places(self, text):
        text = text.replace(self._cell, "")
        return _NAME_IN_A_PATH.sub(self._if_lasting, text) if sep in text else text

    def _if_lasting(self, name):
        """pytest numbers its folders by itself."""
        return "" if name[1] or name[0] in self._temporary_names else name[0]


def _is_a_difference(number, reading):
    """Subtracting two large floats leaves a number whose last bits are all zero."""
    smallest_step = 2.0 ** (frexp(reading)[1] - _BITS_OF_A_FLOAT - 1)
    is_round = (number * 2**_BITS_OF_A_ROUND_NUMBER).is_integer()
    return not is_round and (number / smallest_step).is_integer()
