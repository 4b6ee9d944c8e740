# mypy: ignore-errors
"""A digest of everything that can be reached from an object, the same in any process.

Objects hold one another in circles, so this is Tarjan's search for strongly connected components.
All the objects of one circle share its digest, each with its own position in it.
"""

from hashlib import blake2b
from time import perf_counter

from _earned_parts import ATOMS, OPAQUE, UNORDERED

HOLDS_THE_OPAQUE = 1

address_of = object.__hash__  # Unlike `id`, it raises no audit event.


class _Visit:
    __slots__ = ("bits", "label", "lowest", "parts", "position", "texts")

    def __init__(self, label, parts, position, bits):
        self.label, self.parts, self.bits = label, iter(parts), bits
        self.position = self.lowest = position
        self.texts = []


class Digests:
    """For objects that do not change while this is in use.

    A digest comes with bits, which say what it holds of some notable things.
    """

    def __init__(self, parts, known, bits_of_objects, noise, deadline):
        """`known` has a digest and bits by address, for each object that is not to be looked into.

        `bits_of_objects` is given a class, and returns those for its objects.
        """
        self._deadline = deadline
        self._parts, self._known, self._bits_of_objects = parts, known, bits_of_objects
        self._noise = noise
        self._done = {}
        self._open = {}
        """By address, the position of each object whose circle is not yet closed."""
        self._alive = []

    def of(self, value):
        """Returns the digest and its bits."""
        visits = [_Visit("", [value], -1, 0)]
        while True:
            visit = visits[-1]
            if inner := self._next_to_open(visit):
                visits.append(inner)
                continue
            visits.pop()
            digest, bits = self._close(visit)
            if not visits:
                return digest, bits
            outer = visits[-1]
            outer.texts.append(digest)
            outer.bits |= bits
            outer.lowest = min(outer.lowest, visit.lowest)

    def _next_to_open(self, visit):
        """Take in the parts up to the first that has not been met, and return its visit."""
        for part in visit.parts:
            if type(part) in ATOMS:
                visit.texts.append(part)
                continue
            address = address_of(part)
            if found := self._done.get(address) or self._known.get(address):
                visit.texts.append(found[0])
                visit.bits |= found[1]
            elif address in self._open:
                visit.texts.append((visit.position - self._open[address],))
                visit.lowest = min(visit.lowest, self._open[address])
            else:
                return self._begin(part, address)
        return None

    def _begin(self, value, address):
        if perf_counter() > self._deadline:
            raise TimeoutError
        # Some parts are made for the purpose, and their addresses must not be used again.
        self._alive.append(value)
        label, parts = self._parts.of(value)
        bits = self._bits_of_objects(type(value))
        position = self._open[address] = len(self._open)
        visit = _Visit(label, parts, position, bits | HOLDS_THE_OPAQUE if label == OPAQUE else bits)
        if ATOMS.issuperset(map(type, parts)):
            visit.texts.extend(visit.parts)
        return visit

    def _close(self, visit):
        texts = sorted(map(repr, visit.texts)) if visit.label == UNORDERED else visit.texts
        if float in map(type, texts):
            texts = self._noise.without_times(texts)
        text = self._noise.without_places(repr((visit.label, texts)))
        digest = (blake2b(text.encode(), digest_size=8).hexdigest(),)
        if 0 <= visit.position == visit.lowest:
            while len(self._open) > visit.position + 1:
                address, position = self._open.popitem()
                self._done[address] = (*digest, position - visit.position), visit.bits
            self._done[self._open.popitem()[0]] = digest, visit.bits
        return digest, visit.bits
