"""A bounded cache for answers that are cheaper to compute many at a time.

Which cache is for what:

- `functools.cache`, `lru_cache` and `cached_property` are for answers that are computed one at a time.
- `Memo` is for answers that are computed in batches, as by a transducer or a network. It collects the keys that it
  lacks and asks for them in one call, which `functools` can't do.
- `texts.LineCache` is for the `lookup` command alone. It keeps lines and their answers in arrays, because making a
  Python string of each line, as a `Memo` would need, takes longer than looking the line up.
- `span_memo.SpanMemo` does likewise for the tokens of a long text, whose answers are rows of numbers.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import filterfalse
from typing import Any, Generic, TypeVar

# Entries in a cache of words. A judgement: enough for the common words of a text, in little memory.
CACHED_WORDS = 1 << 15
# A key counts as one more entry for each this many letters, so that very long words can't fill the memory.
LETTERS_PER_ENTRY = 64

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")


class Memo(Generic[_Key, _Value]):
    """Remembers the answers of a function that takes a list of keys, and gives a value for each.

    Once it holds more than `room` entries, only those just asked for stay. Keys must have a length. Threads may share
    one, because a full dict is replaced and never emptied. With `size_of`, a value counts as so many more entries.
    """

    def __init__(
        self,
        compute: Callable[[list[_Key]], Iterable[_Value]],
        room: int = CACHED_WORDS,
        size_of: Callable[[_Value], int] | None = None,
    ) -> None:
        self._size_of = size_of
        self._compute = compute
        self._room = room
        self._known: dict[_Key, _Value] = {}
        self._room_used = 0

    def __call__(self, key: _Key) -> _Value:
        """Return the value of one key."""
        try:
            return self._known[key]
        except KeyError:
            return self.all([key])[0]

    def all(self, keys: Sequence[_Key]) -> list[_Value]:
        """Return the value of each key, computing those that are missing in one batch."""
        # Every word of a text passes through here, so the loops over `keys` are left to `filterfalse` and `map`.
        known = self._known
        missing = list(dict.fromkeys(filterfalse(known.__contains__, keys)))
        if missing:
            computed = dict(zip(missing, self._compute(missing), strict=True))
            room_needed = self._room_for(computed)
            self._room_used += room_needed
            if self._room_used > self._room:
                known = {key: known[key] for key in keys if key in known}
                self._known = known
                self._room_used = self._room_for(known) + room_needed
            known.update(computed)
        return list(map(known.__getitem__, keys))

    def _room_for(self, entries: Mapping[Any, _Value]) -> int:
        """Return how many entries these count as."""
        for_values = sum(map(self._size_of, entries.values())) if self._size_of else 0
        return len(entries) + sum(map(len, entries)) // LETTERS_PER_ENTRY + for_values


class LazyList(Sequence[_Value]):
    """`map(make, keys)` as a sequence. Each value is made when it is first asked for."""

    def __init__(self, make: Callable[[Any], _Value], keys: Sequence[Any]) -> None:
        self._make = make
        self._keys = keys
        self._made: dict[int, _Value] = {}

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        if index not in self._made:
            self._made[index] = self._make(self._keys[index])
        return self._made[index]
