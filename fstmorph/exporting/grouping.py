"""Reading each symbol in two steps, first its group and then itself, so that states can share their arcs.

A guesser copies any letter, and so has an arc for each in every state. Most of its states differ in only a few of
those. With groups, a state has an arc for each group, and the groups in which it is like other states merge:

    c a t +NOUN   is read as   <group 3> c <group 1> a <group 1> t <lemma end> <tag group 7> +NOUN

The markers are ordinary labels while machines are composed and complemented. At the end they become epsilon.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count, islice, repeat

import numpy as np

from fstmorph.exporting.operations import Arc, compose, copying, machine, smaller
from fstmorph.fst.arcs import ArcColumns, Arcs
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, FIRST_SCRATCH, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import relabeled
from fstmorph.grammar.calculus.operators import joined_arcs
from fstmorph.runtime.kernels import Ints

LEMMA_END = FIRST_SCRATCH  # the marker straight after a lemma's last letter
FIRST_GROUP = LEMMA_END + 1
MOST_MARKERS = 2**20  # the scratch labels after these are free for other uses
TOP = EPSILON_LABEL  # the parent of what is in no group
# The commonest letters are in the smallest groups, and each further group is twice as large. It changes only sizes.
FIRST_GROUP_SIZES = (4, 4, 4, 6, 8)


class Groups:
    """The group of each letter and of each of the corpus's tags.

    Attributes:
        letters: The labels that a lemma is read with: the letters, and their groups' markers.
        parents: What comes before each label. For a letter or a tag that is its group's marker.
    """

    def __init__(self, letters: Iterable[int], letter_counts: Counter[int], tags: Sequence[int]) -> None:
        """Group the letters by how common they are, and the tags in their order."""
        markers = count(FIRST_GROUP)
        commonest_first = sorted(set(letters) - {UNKNOWN_LABEL}, key=lambda label: (-letter_counts[label], label))
        doubling = (FIRST_GROUP_SIZES[-1] * 2**power for power in count(1))
        self._of_letters = _in_groups(commonest_first, chain(FIRST_GROUP_SIZES, doubling), markers)
        if IDENTITY_LABEL in self._of_letters:
            self._of_letters[UNKNOWN_LABEL] = self._of_letters[IDENTITY_LABEL]
        self._of_tags = _in_equal_groups(tags, markers)

        self.letters = sorted({*self._of_letters, *self._of_letters.values()})
        self.parents = self._of_letters | self._of_tags
        self.parents |= dict.fromkeys([*self._of_letters.values(), LEMMA_END], TOP)
        self.parents |= dict.fromkeys(self._of_tags.values(), LEMMA_END)

    def by_letters(self, arcs: Arcs) -> Arcs:
        """Return the machine with the marker of its group read before each letter."""
        return _grouped(arcs, self._of_letters)

    def by_tags(self, arcs: Arcs) -> Arcs:
        """Return the machine with the marker of its group read before each of the corpus's tags."""
        return _grouped(arcs, self._of_tags)

    def with_lemma_end(self, generator: Arcs) -> Arcs:
        """Return a generator that reads LEMMA_END after the last letter, before it writes anything more."""
        tags = np.setdiff1d(generator.inputs, [EPSILON_LABEL, *self.letters]).tolist()
        after_letter, after_tag, after_end = range(3)
        arcs = [Arc(after_letter, LEMMA_END, EPSILON_LABEL, after_end), *copying(after_end, tags, after_end)]
        for source in (after_letter, after_tag):
            arcs += copying(source, self.letters, after_letter) + copying(source, tags, after_tag)
        return compose(machine(arcs, finals=[after_end]), generator)

    def with_all_markers(self, generator: Arcs) -> Arcs:
        """Return a generator from lemmas and the corpus's tags that reads all three kinds of markers."""
        return self.by_tags(self.with_lemma_end(self.by_letters(generator)))


def with_shared_ranges(arcs: Arcs, letters: Sequence[int]) -> Arcs:
    """Return the machine with epsilon arcs to states that each read a range of the letters, where states share them."""
    return without_markers(_grouped(arcs, _in_equal_groups(letters, count(FIRST_GROUP))))


def without_markers(arcs: Arcs) -> Arcs:
    """Return the machine with epsilon in place of each marker that it reads."""
    inputs = np.where(arcs.inputs >= LEMMA_END, EPSILON_LABEL, arcs.inputs)
    return smaller(relabeled(arcs, inputs, arcs.outputs))


def looked_up(labels: Ints, table: Mapping[int, int], default: int) -> Ints:
    """Return what a table has for each label."""
    distinct, numbers = np.unique(labels, return_inverse=True)
    return np.array([table.get(label, default) for label in distinct.tolist()], np.int64)[numbers]


def _in_equal_groups(labels: Sequence[int], markers: Iterable[int]) -> dict[int, int]:
    """Cut the labels into about as many runs as a run is long."""
    return _in_groups(labels, repeat(math.isqrt(len(labels))), markers)


def _in_groups(labels: Sequence[int], sizes: Iterable[int], markers: Iterable[int]) -> dict[int, int]:
    """Cut the labels into runs of these sizes, and return the marker of each label's run."""
    marker_of_each = (marker for size, marker in zip(sizes, markers, strict=False) for _ in range(size))
    return dict(zip(labels, islice(marker_of_each, len(labels)), strict=True))


def _grouped(arcs: Arcs, marker_by_label: Mapping[int, int]) -> Arcs:
    """Move each state's arcs of one group to a new state, which the group's marker leads to."""
    sources, inputs, outputs, targets, weights = arcs.columns()
    markers = looked_up(inputs, marker_by_label, default=TOP)
    moves = markers != TOP
    steps, step_numbers = np.unique(sources[moves] * MOST_MARKERS + markers[moves] - LEMMA_END, return_inverse=True)
    new_states = len(arcs.finals) + np.arange(len(steps))
    sources[moves] = new_states[step_numbers]

    step_sources, step_markers = np.divmod(steps, MOST_MARKERS)
    nothing = np.zeros(len(steps), np.int32)
    entering = ArcColumns(step_sources, step_markers + LEMMA_END, nothing, new_states, np.zeros(len(steps)))
    finals = np.concatenate([arcs.finals, np.full(len(steps), np.inf)])
    return smaller(joined_arcs([(sources, inputs, outputs, targets, weights), entering], finals))
