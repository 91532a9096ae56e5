"""How a sentence with alternatives is divided up, so that the work grows with its forks and not with their product.

A scorer reads one sentence at a time, so each combination of branches has to be scored as a sentence. Up to
`MOST_COMBINATIONS`, as in `{he/they} {see} {a} {cat/owl}`, that is done for the whole sentence. Beyond that it is
cut into stretches, each with a few forks, at the places where the least is likely to depend on the other side. A
stretch is scored with the words around it, in which the other stretches' forks stand at their likeliest branch.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

from fstmorph.lattice.alternatives import Fork
from fstmorph.text.sentence import Sentence, Word

# These three are judgements. Time grows with the first, and memory with its square.
MOST_COMBINATIONS = 8  # of the forks in one stretch, unless it has just one fork
REACH = 30  # words from a fork; those further off are scored once, and not for each branch
CONTEXT = 10  # words that the scorer sees on each side of a stretch


class Stretch(NamedTuple):
    """The words from `start` to `stop`, and the forks among them, if any."""

    start: int
    stop: int
    forks: Sequence[Fork]


class Variant(NamedTuple):
    """A stretch with one branch taken at each fork, in its context."""

    sentence: Sentence
    cost: float


class _Looseness(NamedTuple):
    """How little is likely to depend on the other side of a cut. It serves as a sort key, and greater is better."""

    is_between_sentences: bool
    is_after_punctuation: bool
    is_beside_no_slot: bool
    distance_from_forks: int  # in words, to the nearer one


def stretches_of(sentence: Sentence, forks: Sequence[Fork]) -> list[Stretch]:
    """Divide all the sentence's words into stretches."""
    groups = _groups(sentence, forks)
    cuts = [_best_cut(sentence, before[-1], after[0]) for before, after in pairwise(groups)]
    stretches = []
    covered = 0
    for group, earliest, latest in zip(groups, [0, *cuts], [*cuts, len(sentence.words)], strict=True):
        start = max(earliest, group[0].start - REACH)
        stop = min(latest, group[-1].stop + REACH)
        if covered < start:
            stretches.append(Stretch(covered, start, ()))
        stretches.append(Stretch(start, stop, group))
        covered = stop
    if covered < len(sentence.words):
        stretches.append(Stretch(covered, len(sentence.words), ()))
    return stretches


def _groups(sentence: Sentence, forks: Sequence[Fork]) -> list[list[Fork]]:
    """Put neighbouring forks together while they are few and near. A full group is parted where it is loosest."""
    groups = [[forks[0]]]
    for previous, fork in pairwise(forks):
        if fork.start - previous.stop > 2 * REACH:
            groups.append([])
        groups[-1].append(fork)
        while len(groups[-1]) > 1 and math.prod(len(member.branches) for member in groups[-1]) > MOST_COMBINATIONS:
            group = groups.pop()
            gaps = [_looseness(sentence, _best_cut(sentence, *pair), *pair) for pair in pairwise(group)]
            loosest = max(reversed(range(len(gaps))), key=lambda index: gaps[index])
            groups += [group[: loosest + 1], group[loosest + 1 :]]
    return groups


def _best_cut(sentence: Sentence, before: Fork, after: Fork) -> int:
    """Return the position between two forks at which the second one's stretch should start."""
    return max(range(before.stop, after.start + 1), key=lambda cut: _looseness(sentence, cut, before, after))


def _looseness(sentence: Sentence, cut: int, before: Fork, after: Fork) -> _Looseness:
    """Rank a cut: between sentences is best, then after punctuation, then beside no slot, then far from both forks."""
    left, right = sentence.words[cut - 1 : cut + 1]
    return _Looseness(
        is_between_sentences=cut in sentence.breaks,
        is_after_punctuation=not left.is_spelled,
        is_beside_no_slot=not (left.is_slot or right.is_slot),
        distance_from_forks=min(cut - before.stop, after.start - cut),
    )


def context_start(stretch: Stretch) -> int:
    """Return the position in the whole sentence of the first word of a stretch's variants."""
    return max(0, stretch.start - CONTEXT)


def variants_of(stretch: Stretch, sentence: Sentence, words: Sequence[Word]) -> Iterator[Variant]:
    """Yield each combination of the stretch's branches. `words` are the sentence's, with a branch at every fork."""
    start = context_start(stretch)
    stop = min(len(words), stretch.stop + CONTEXT)
    breaks = tuple(position - start for position in range(start + 1, stop) if position in sentence.breaks)
    for branches in product(*(fork.branches for fork in stretch.forks)):
        window = list(words[start:stop])
        for fork, branch in zip(stretch.forks, branches, strict=True):
            window[fork.start - start : fork.stop - start] = branch.words
        variant = replace(sentence, words=tuple(window), multiword_tokens=(), breaks=breaks)
        yield Variant(variant, sum(branch.cost for branch in branches))
