"""From a lattice's paths to hypotheses: the best ones, and random ones."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fstmorph.lattice.best import best_of
from fstmorph.lattice.paths import Paths
from fstmorph.lattice.results import Hypothesis
from fstmorph.lattice.search import BEAM, search
from fstmorph.runtime.kernels import Floats, Ints


def viterbi(paths: Paths) -> Hypothesis:
    return hypothesis(paths, *best_of(paths, is_summed=False))


def _has_one_way_to_each_text(paths: Paths) -> bool:
    """Two choices spell one text only if a slot has a form twice, or one form that is another plus what follows it."""
    words = paths.sentence.words
    for number, (at, slot) in enumerate(paths.slots.items(), 1):
        if len(forms := set(slot.forms)) < len(slot.forms):
            return False
        if number < len(paths.slots):
            if not (following := (words[at].space_after or words[at + 1].form)[:1]):
                return False
            longer = (form for form in forms if following in form)
            if any(form[:cut] in forms for form in longer for cut, own in enumerate(form) if own == following):
                return False
    return True


def best_texts(paths: Paths, count: int) -> list[Hypothesis]:
    if count == 1 and _has_one_way_to_each_text(paths) and not math.isnan((found := best_of(paths, is_summed=True))[3]):
        return [hypothesis(paths, *found)]
    keys = {at: [slot.forms] * len(slot.probabilities) for at, slot in paths.slots.items()}
    words, positions = paths.sentence.words, list(paths.slots)
    between = [
        "".join(word.form + word.space_after for word in words[start:stop])
        for start, stop in zip(positions[:1] + positions, positions, strict=False)
    ]
    grouping = _Grouping(paths, keys)
    # Different forms can spell one text, as `a` `bc` and `ab` `c` do in slots that touch.
    by_text: dict[str, tuple[list[int], float]] = {}
    for choice, log_probability in grouping.ranked(count):
        text = "".join(gap + str(own[index]) for gap, own, index in zip(between, grouping.keys, choice, strict=True))
        if text in by_text:
            choice, log_probability = by_text[text][0], float(np.logaddexp(by_text[text][1], log_probability))
        by_text[text] = choice, log_probability
    return [grouping.hypothesis(*found) for found in sorted(by_text.values(), key=lambda found: -found[1])[:count]]


def best_tags(paths: Paths, count: int) -> list[Hypothesis]:
    keys = {
        at: [[(tag, lemma) for lemma in slot.lemmas] for tag in paths.tags_at(at)] for at, slot in paths.slots.items()
    }
    grouping = _Grouping(paths, keys)
    return [grouping.hypothesis(*found) for found in grouping.ranked(count)[:count]]


class _Grouping:
    """Each slot's nodes and columns, grouped by a key. A choice is one key's number for each slot."""

    def __init__(self, paths: Paths, keys: Mapping[int, Sequence[Sequence[Hashable]]]) -> None:
        self._paths = paths
        self.keys: list[list[Hashable]] = []
        self._numbers: dict[int, Ints] = {}
        self._weights: dict[int, Floats] = {}
        for position, slot in paths.slots.items():
            numbers: dict[Hashable, int] = {}
            self._numbers[position] = np.full(slot.probabilities.shape, -1)
            for row, column in slot.sources:
                self._numbers[position][row, column] = numbers.setdefault(keys[position][row][column], len(numbers))
            rows, columns = np.nonzero(self._numbers[position] >= 0)
            self._weights[position] = np.zeros((len(slot.probabilities), len(numbers)))
            np.add.at(
                self._weights[position],
                (rows, self._numbers[position][rows, columns]),
                slot.probabilities[rows, columns],
            )
            self.keys.append(list(numbers))

    def ranked(self, count: int) -> list[tuple[list[int], float]]:
        choices, log_probabilities = search(self._paths.trellis, self._weights, max(BEAM, 2 * count))
        return list(zip(choices.tolist(), log_probabilities.tolist(), strict=True))

    def hypothesis(self, choice: Sequence[int], log_probability: float) -> Hypothesis:
        slots = dict(self._paths.slots)
        for (at, numbers), index in zip(self._numbers.items(), choice, strict=True):
            slots[at] = replace(slots[at], probabilities=slots[at].probabilities * (numbers == index))
        nodes, rows, columns, _ = best_of(replace(self._paths, slots=slots), is_summed=False)
        return hypothesis(self._paths, nodes, rows, columns, log_probability)


def samples(paths: Paths, count: int, random: np.random.Generator) -> list[Hypothesis]:
    nodes, log_probabilities = paths.trellis.sample(count, random)
    rows, columns = nodes - paths.trellis.node_starts[:-1], np.zeros_like(nodes)
    for position, slot in paths.slots.items():
        with np.errstate(divide="ignore"):
            scores = np.log(slot.probabilities[rows[:, position]])
        columns[:, position] = (scores + random.gumbel(size=scores.shape)).argmax(1)
        log_probabilities += scores[np.arange(count), columns[:, position]]
    drawn = zip(*(own.tolist() for own in (nodes, rows, columns, log_probabilities)), strict=True)
    return [hypothesis(paths, *own) for own in drawn]


def hypothesis(
    paths: Paths, nodes: Sequence[int], rows: Sequence[int], columns: Sequence[int], log_probability: float
) -> Hypothesis:
    tags = list(map(paths.tags.__getitem__, nodes))
    chosen = [
        (
            at,
            slot.lemmas[column := columns[at]],
            slot.forms[column],
            tags[at],
            slot.sources[rows[at], column],
            slot.nearest,
        )
        for at, slot in paths.slots.items()
    ]
    return Hypothesis(paths.sentence, chosen, tags, log_probability, paths.contractions)
