"""Transducers that list what a corpus showed: `cat` `+NOUN|Number=Plur` to `cats`, and back."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from itertools import zip_longest
from typing import NamedTuple

from fstmorph.fst import EPSILON_NAME, Builder, Transducer
from fstmorph.fst.builder import NOTHING
from fstmorph.text.tags import Tag


class Entry(NamedTuple):
    """A distinct word of a corpus."""

    lemma: str
    tag: Tag
    form: str


def tag_symbol(tag: Tag) -> str:
    """Return the one symbol that stands for the whole tag in a learned transducer."""
    return f"+{tag}"


def generator(counts: Mapping[Entry, float]) -> Transducer:
    """Build a transducer from each entry's lemma and tag to its form, at the cost -log p(form | lemma, tag)."""
    builder = Builder()
    for entry, cost in _conditional_costs(counts, given=lambda entry: (entry.lemma, entry.tag)).items():
        word_end = _add_letters(builder, entry.lemma, entry.form)
        builder.arc(word_end, (tag_symbol(entry.tag), EPSILON_NAME), builder.FINAL, cost)
    return builder.build()


def analyzer(counts: Mapping[Entry, float]) -> Transducer:
    """Build a transducer from each entry's form to its lemma and tag, at the cost -log p(lemma, tag | form).

    An inverted generator would have the same paths, but not these costs.
    """
    builder = Builder()
    for entry, cost in _conditional_costs(counts, given=lambda entry: entry.form).items():
        word_end = _add_letters(builder, entry.form, entry.lemma)
        builder.arc(word_end, (EPSILON_NAME, tag_symbol(entry.tag)), builder.FINAL, cost)
    return builder.build()


def commonest_forms(counts: Mapping[Entry, int]) -> Transducer:
    """Build a transducer from each lemma to its most frequent form, where that isn't the lemma itself.

    It is the baseline of `evaluate`.
    """
    forms_by_lemma: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for entry, count in counts.items():
        forms_by_lemma[entry.lemma][entry.form] += count
    builder = Builder()
    for lemma, forms in forms_by_lemma.items():
        [(commonest, _)] = forms.most_common(1)
        if commonest != lemma:
            builder.arc(_add_letters(builder, lemma, commonest), NOTHING, builder.FINAL)
    return builder.build()


def _add_letters(builder: Builder, read: str, written: str) -> int:
    """Add a path from the start that pairs the two words letter by letter, and return its last state."""
    return builder.follow(builder.START, zip_longest(read, written, fillvalue=EPSILON_NAME))


def _conditional_costs(counts: Mapping[Entry, float], given: Callable[[Entry], Hashable]) -> dict[Entry, float]:
    """Return -log p(entry | given(entry)) for each entry, by relative frequency."""
    totals: defaultdict[Hashable, float] = defaultdict(float)
    for entry, count in counts.items():
        totals[given(entry)] += count
    return {entry: math.log(totals[given(entry)] / count) for entry, count in counts.items()}
