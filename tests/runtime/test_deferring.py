"""What is quicker to import than its counterpart in the standard library behaves as that does."""

import pickle
import re
from dataclasses import asdict, dataclass, field, replace
from itertools import product

import pytest

from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.patterns import lazy_pattern


@frozen(slots=True)
class Pair:
    first: int
    second: tuple = ()


@pytest.mark.parametrize("options", [{}, {"slots": True}, {"eq": False}, {"kw_only": True}])
def test_a_frozen_class_compares_hashes_and_prints_as_a_dataclass(options):
    def behaviour(decorator):
        @decorator
        class Point:
            x: int
            y: int = 0
            note: str = field(default="", compare=False, repr=False)

        points = [Point(x=1), Point(x=1, note="again"), replace(Point(x=1), y=2)]
        are_equal = [left == right for left, right in product([*points, (1, 0)], repeat=2)]
        return are_equal, len(set(points)), list(map(repr, points)), list(map(asdict, points))

    assert behaviour(frozen(**options)) == behaviour(dataclass(frozen=True, **options))


def test_a_frozen_class_with_slots_can_be_pickled():
    assert pickle.loads(pickle.dumps(Pair(1, (2, 3)))) == Pair(1, (2, 3))


def test_a_lazy_pattern_is_compiled_with_its_flags_on_first_use():
    assert lazy_pattern("a+", re.IGNORECASE).findall("bAab") == ["Aa"]
    malformed = lazy_pattern("(")
    with pytest.raises(re.error):
        malformed.match("")
