"""A transducer's own alphabet, and the one place where text becomes labels.

Besides its characters and multi-character symbols, every alphabet has epsilon and two symbols for
what lies outside it, as in foma and HFST (Hulden 2009). IDENTITY:IDENTITY copies any such character.
UNKNOWN reads any such character, and as output stands for one, which is spelled `?`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from fstmorph.fst.flags import FLAG, flag_table
from fstmorph.runtime.kernels import Bools, Ints, code_points, offsets, sizes_of

EPSILON = ""
UNKNOWN = "@_UNKNOWN_SYMBOL_@"
IDENTITY = "@_IDENTITY_SYMBOL_@"
EPSILON_LABEL, UNKNOWN_LABEL, IDENTITY_LABEL = range(3)
SPECIAL = (EPSILON, UNKNOWN, IDENTITY)


class Symbols:
    """Labels number the special symbols, then the multi-character ones, then the characters."""

    def __init__(self, names: Iterable[str]) -> None:
        ordinary = sorted(set(names) - set(SPECIAL))
        self.multicharacter = tuple(name for name in ordinary if len(name) > 1)
        self.characters = tuple(name for name in ordinary if len(name) == 1)
        self.names = (*SPECIAL, *self.multicharacter, *self.characters)
        self.first_character = len(SPECIAL) + len(self.multicharacter)
        self.labels = {name: label for label, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def encode(self, symbols: Iterable[str]) -> Ints:
        """Labels for a string's characters, or for a list of symbols.

        A character outside the alphabet is minus one minus its code point, so that it can be copied.
        """
        return np.array([self.labels.get(symbol) or -1 - ord(symbol) for symbol in symbols], np.int32)

    def encode_all(self, texts: Sequence[str], lasts: Sequence[int] = ()) -> tuple[Ints, Ints]:
        """The labels of the texts' characters end to end, and their bounds. `lasts` has one more label for each."""
        points = code_points("\0".join([*texts, ""]) if lasts else "".join(texts))
        labels, bounds = self.of_code_points(points), offsets(sizes_of(texts) + bool(lasts))
        if lasts:
            labels[bounds[1:] - 1] = lasts
        return labels, bounds

    def of_code_points(self, points: Ints) -> Ints:
        known = self._by_code_point.take(points, mode="clip")
        return np.where(known, known, ~points)

    @cached_property
    def _by_code_point(self) -> Ints:
        points = code_points("".join(self.characters))
        table = np.zeros(points.max(initial=0) + 2, np.int32)
        table[points] = np.arange(self.first_character, len(self))
        return table

    def mask(self, names: Iterable[str]) -> Bools:
        mask = np.zeros(len(self), np.bool_)
        mask[[self.labels[name] for name in names if name in self.labels]] = True
        return mask

    @cached_property
    def flags(self) -> Ints:
        """`flag_table` for the labels up to the last flag diacritic."""
        count = max(
            (label + 1 for label in range(self.first_character) if FLAG.fullmatch(self.names[label])), default=0
        )
        return flag_table(self.names[:count])

    @cached_property
    def spellings(self) -> tuple[Ints, Ints]:
        """The code points of all symbols end to end, and where each label's start. Flags are silent."""
        texts = ["", "?", "?", *(name * (not FLAG.fullmatch(name)) for name in self.names[len(SPECIAL) :])]
        return code_points("".join(texts)), offsets(sizes_of(texts))


def splitter(multicharacter: Iterable[str]) -> Callable[[str], list[str]]:
    """Splits text into symbols, taking the longest of these wherever there is any, and else a character."""
    by_initial: defaultdict[str, list[str]] = defaultdict(list)
    for name in sorted(multicharacter, key=len, reverse=True):
        by_initial[name[0]].append(re.escape(name[1:]))
    branches = [f"{re.escape(initial)}(?:{'|'.join(rests)})" for initial, rests in by_initial.items()]
    return re.compile("|".join([*branches, "."]), re.DOTALL).findall
