"""The numbers of symbols while one grammar compiles. A character's follows from its code point."""

from collections.abc import Iterable

import numpy as np

from fstmorph.fst.flags import Flag
from fstmorph.fst.symbols import EPSILON, IDENTITY, UNKNOWN
from fstmorph.runtime.kernels import Ints

EPS, UNKNOWN_LABEL, IDENTITY_LABEL, BOUNDARY, MARKER, NEVER = range(6)
FIRST_CHARACTER = 8
FIRST_MULTICHARACTER = FIRST_CHARACTER + 0x110000
FIRST_SCRATCH = 2**29  # labels from here on live only inside one operation
RESERVED = {EPSILON: EPS, UNKNOWN: UNKNOWN_LABEL, IDENTITY: IDENTITY_LABEL, ".#.": BOUNDARY}


class Labels(dict[str, int]):
    """`labels[name]` numbers a new symbol on first use."""

    def __init__(self) -> None:
        super().__init__(RESERVED)
        self._names = {label: name for name, label in RESERVED.items()}
        self.flags: dict[int, Flag] = {}

    def __missing__(self, name: str) -> int:
        if len(name) == 1:
            self[name] = FIRST_CHARACTER + ord(name)
            return self[name]
        self[name] = label = FIRST_MULTICHARACTER + len(self._names)
        self._names[label] = name
        if flag := Flag.parse(name):
            self.flags[label] = flag
        return label

    def name(self, label: int) -> str:
        return chr(label - FIRST_CHARACTER) if FIRST_CHARACTER <= label < FIRST_MULTICHARACTER else self._names[label]

    def of(self, symbols: Iterable[str]) -> list[int]:
        return list(map(self.__getitem__, symbols))


def character_labels(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), np.int32) + FIRST_CHARACTER
