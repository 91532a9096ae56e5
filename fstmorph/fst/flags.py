"""Flag diacritics: symbols such as `@P.Case.Gen@` that read and write nothing, but set and test a feature.

A feature is unset (0), set to a value (a positive number), or set to anything but that value (its
negative). The six operations are those of Beesley and Karttunen 2003, chapter 7:

    @P.Case.Gen@  positive  sets Case to Gen
    @N.Case.Gen@  negative  sets Case to anything but Gen
    @C.Case@      clear     unsets Case
    @R.Case.Gen@  require   fails unless Case is Gen; with no value, unless Case is set
    @D.Case.Gen@  disallow  fails if Case is compatible with Gen; with no value, if Case is set
    @U.Case.Gen@  unify     sets Case to Gen if it is unset or compatible with Gen, and else fails
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Ints

# An operation with a feature and a value, or one with a feature alone.
FLAG = re.compile(r"@(?:[PNURD]\.[^.@]+\.[^.@]+|[RDC]\.[^.@]+)@")

# The operations, as the table above describes them.
NO_FLAG = 0  # any other symbol
POSITIVE = 1
NEGATIVE = 2
CLEAR = 3
REQUIRE = 4
DISALLOW = 5
UNIFY = 6
OPERATIONS = {"P": POSITIVE, "N": NEGATIVE, "C": CLEAR, "R": REQUIRE, "D": DISALLOW, "U": UNIFY}

# The columns of `flag_table`.
OPERATION = 0  # one of those above
FEATURE = 1  # the feature's number
VALUE = 2  # the value's number, or `NO_VALUE`


UNSET = 0  # the setting of a feature at the start of a path
NO_VALUE = 0  # the value of a flag that names none
FAILED = 2**31 - 1  # in place of a setting; no value has so high a number


class Flag(NamedTuple):
    """The parts of a flag diacritic. `value` is empty if it names none."""

    operation: int
    feature: str
    value: str

    @staticmethod
    def parse(symbol: str) -> "Flag | None":
        """Return the parts of the symbol, or None if it is no flag diacritic."""
        if not FLAG.fullmatch(symbol):
            return None
        letter, _, rest = symbol.strip("@").partition(".")
        feature, _, value = rest.partition(".")
        return Flag(OPERATIONS[letter], feature, value)


def flag_table(symbols: Sequence[str]) -> Ints:
    """Return a row for each symbol, with its operation, feature and value as numbers. Other symbols have `NO_FLAG`."""
    feature_numbers: dict[str, int] = {}
    value_numbers = {"": NO_VALUE}
    table = np.zeros((len(symbols), len(Flag._fields)), np.int64)
    for row, symbol in enumerate(symbols):
        flag = Flag.parse(symbol)
        if flag:
            table[row, OPERATION] = flag.operation
            table[row, FEATURE] = feature_numbers.setdefault(flag.feature, len(feature_numbers))
            table[row, VALUE] = value_numbers.setdefault(flag.value, len(value_numbers))
    return table


def after_flag(operation: int, value: int, setting: int) -> int:
    """Return a feature's setting after a flag with this operation and value, or `FAILED` if the flag bars the path."""
    if operation == POSITIVE:
        return value
    if operation == NEGATIVE:
        return -value
    if operation == CLEAR:
        return UNSET
    is_set = setting != UNSET
    is_compatible = setting == value or (setting < 0 and setting != -value)
    if operation == UNIFY:
        return value if is_compatible or not is_set else FAILED
    if operation == REQUIRE:
        is_met = is_set if value == NO_VALUE else setting == value
        return setting if is_met else FAILED
    is_disallowed = is_set if value == NO_VALUE else is_compatible
    return FAILED if is_disallowed else setting
