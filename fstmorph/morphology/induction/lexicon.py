"""Transducers that list what a corpus showed: `cat` `+NOUN|Number=Plur` to `cats`, and back."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from fstmorph.fst import EPSILON, Builder, Transducer
from fstmorph.text.tags import Tag

_Key = TypeVar("_Key", bound=Hashable)


class Entry(NamedTuple):
    lemma: str
    tag: Tag
    form: str


def tag_symbol(tag: Tag) -> str:
    return f"+{tag}"


def generator(counts: Mapping[Entry, float]) -> Transducer:
    """Costs are -log p(form | lemma, tag)."""
    builder = Builder()
    for entry, cost in _costs(counts, {entry: (entry.lemma, entry.tag) for entry in counts}):
        end = builder.follow(builder.START, zip_longest(entry.lemma, entry.form, fillvalue=EPSILON))
        builder.arc(end, (tag_symbol(entry.tag), EPSILON), builder.FINAL, cost)
    return builder.build()


def analyzer(counts: Mapping[Entry, float]) -> Transducer:
    """Costs are -log p(lemma, tag | form), which an inverted generator wouldn't have."""
    builder = Builder()
    for entry, cost in _costs(counts, {entry: entry.form for entry in counts}):
        end = builder.follow(builder.START, zip_longest(entry.form, entry.lemma, fillvalue=EPSILON))
        builder.arc(end, (EPSILON, tag_symbol(entry.tag)), builder.FINAL, cost)
    return builder.build()


def commonest_forms(counts: Mapping[Entry, int]) -> Transducer:
    """Each lemma to its most frequent form, where that isn't the lemma itself: the baseline of `evaluate`."""
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for entry, count in counts.items():
        forms[entry.lemma][entry.form] += count
    builder = Builder()
    for lemma, seen in forms.items():
        if (form := seen.most_common(1)[0][0]) != lemma:
            end = builder.follow(builder.START, zip_longest(lemma, form, fillvalue=EPSILON))
            builder.arc(end, (EPSILON, EPSILON), builder.FINAL)
    return builder.build()


def _costs(counts: Mapping[Entry, float], conditions: Mapping[Entry, _Key]) -> Iterator[tuple[Entry, float]]:
    totals: defaultdict[_Key, float] = defaultdict(float)
    for entry, count in counts.items():
        totals[conditions[entry]] += count
    return ((entry, math.log(totals[conditions[entry]] / count)) for entry, count in counts.items())
