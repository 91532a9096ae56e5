"""Flag diacritics: symbols such as `@P.Case.Gen@` that read and write nothing, but set and test a feature.

A feature is unset (0), set to a value (a positive number), or set to anything but that value (its
negative). The six operations are those of Beesley and Karttunen 2003, chapter 7.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Ints

FLAG = re.compile(r"@(?:([PNURD])\.([^.@]+)\.([^.@]+)|([RDC])\.([^.@]+))@")
OPERATIONS = " PNCRDU"
NO_FLAG, POSITIVE, NEGATIVE, CLEAR, REQUIRE, DISALLOW, UNIFY = range(7)
FAILED = 2**31 - 1


class Flag(NamedTuple):
    operation: int
    feature: str
    value: str

    @staticmethod
    def parse(symbol: str) -> "Flag | None":
        if not (match := FLAG.fullmatch(symbol)):
            return None
        return Flag(OPERATIONS.index(match[1] or match[4]), match[2] or match[5], match[3] or "")


def flag_table(symbols: Sequence[str]) -> Ints:
    """[symbols, 3]: each one's operation, feature and value, as numbers."""
    features: dict[str, int] = {}
    values = {"": 0}
    table = np.zeros((len(symbols), 3), np.int64)
    for row, flag in enumerate(map(Flag.parse, symbols)):
        if flag:
            feature, value = (
                features.setdefault(flag.feature, len(features)),
                values.setdefault(flag.value, len(values)),
            )
            table[row] = flag.operation, feature, value
    return table


def after_flag(operation: int, value: int, setting: int) -> int:
    """The feature's new setting, or FAILED."""
    if operation <= CLEAR:
        return -value if operation == NEGATIVE else value
    compatible = setting == value or (setting < 0 and setting != -value)
    if operation == UNIFY:
        return value if setting == 0 or compatible else FAILED
    if operation == REQUIRE:
        return setting if (setting == value if value else setting != 0) else FAILED
    return FAILED if (compatible if value else setting != 0) else setting
