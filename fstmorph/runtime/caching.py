"""A bounded cache for answers that are cheaper to compute many at a time."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import filterfalse
from typing import Any, Generic, TypeVar

ROOM, ENTRY_LETTERS = 1 << 15, 64
_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")


def by_keys(entries: Mapping[Any, Any]) -> int:
    """A long word counts as several."""
    return len(entries) + sum(map(len, entries)) // ENTRY_LETTERS


class Memo(Generic[_Key, _Value]):
    """Once it is full, only the entries just asked for stay. It is safe for threads, as no dict is ever emptied."""

    def __init__(
        self,
        compute: Callable[[list[_Key]], Iterable[_Value]],
        room: int = ROOM,
        weigh: Callable[[Mapping[_Key, _Value]], int] = by_keys,
    ) -> None:
        self._compute, self._room, self._weigh = compute, room, weigh
        self._known: dict[_Key, _Value] = {}
        self._weight = 0

    def __call__(self, key: _Key) -> _Value:
        try:
            return self._known[key]
        except KeyError:
            return self.all([key])[0]

    def all(self, keys: Sequence[_Key]) -> list[_Value]:
        known = self._known
        if missing := list(dict.fromkeys(filterfalse(known.__contains__, keys))):
            new = dict(zip(missing, self._compute(missing), strict=True))
            self._weight += (weight := self._weigh(new))
            if self._weight > self._room:
                known = {key: known[key] for key in filter(known.__contains__, keys)}
                self._known, self._weight = known, self._weigh(known) + weight
            known.update(new)
        return list(map(known.__getitem__, keys))
