"""From a lattice's paths to hypotheses: the best ones, and random ones."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fstmorph.kernels import Bools, Floats, Ints
from fstmorph.lattice.paths import Paths
from fstmorph.lattice.results import Filling, Hypothesis
from fstmorph.lattice.search import search

BEAM = 128


def best_texts(paths: Paths, count: int) -> list[Hypothesis]:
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
        allowed = [numbers == index for numbers, index in zip(self._numbers.values(), choice, strict=True)]
        path, columns, _ = best_path(self._paths, allowed)
        return hypothesis(self._paths, path, columns, log_probability)


def best_path(paths: Paths, allowed: Sequence[Bools] | None = None) -> tuple[Ints, list[int], float]:
    """Its nodes, its column at each slot, and its log probability."""
    scores, best = np.zeros(len(paths.tags)), []
    for index, (position, slot) in enumerate(paths.slots.items()):
        weights = slot.probabilities if allowed is None else slot.probabilities * allowed[index]
        best.append(weights.argmax(1))
        with np.errstate(divide="ignore"):
            scores[paths.trellis.at(position)] = np.log(weights.max(1))
    path, score = paths.trellis.plus(scores).viterbi()
    columns = [int(own[path[at] - paths.trellis.node_starts[at]]) for at, own in zip(paths.slots, best, strict=True)]
    return path, columns, score - paths.trellis.log_partition


def samples(paths: Paths, count: int, random: np.random.Generator) -> list[Hypothesis]:
    nodes, log_probabilities = paths.trellis.sample(count, random)
    columns = np.zeros((count, len(paths.slots)), np.int64)
    for index, (position, slot) in enumerate(paths.slots.items()):
        with np.errstate(divide="ignore"):
            scores = np.log(slot.probabilities[nodes[:, position] - paths.trellis.node_starts[position]])
        columns[:, index] = (scores + random.gumbel(size=scores.shape)).argmax(1)
        log_probabilities += scores[np.arange(count), columns[:, index]]
    return [
        hypothesis(paths, *drawn) for drawn in zip(nodes, columns.tolist(), log_probabilities.tolist(), strict=True)
    ]


def hypothesis(paths: Paths, path: Ints, columns: Sequence[int], log_probability: float) -> Hypothesis:
    words = list(paths.sentence.words)
    tags = [
        word.tag if word.tag and position not in paths.slots else paths.tags[node]
        for position, (word, node) in enumerate(zip(words, path.tolist(), strict=True))
    ]
    fillings = []
    for (position, slot), column in zip(paths.slots.items(), columns, strict=True):
        source = slot.sources[int(path[position] - paths.trellis.node_starts[position]), column]
        fillings.append(
            Filling(position, slot.lemmas[column], slot.forms[column], tags[position], source, slot.nearest)
        )
        words[position] = replace(
            words[position], form=slot.forms[column], lemma=slot.lemmas[column], tag=tags[position], alternatives=()
        )
    sentence = replace(paths.sentence, words=tuple(words))
    if places := paths.contractions.places(paths.sentence):
        sentence = paths.contractions.applied(sentence, places)
    return Hypothesis(sentence.text, tuple(tags), min(log_probability, 0.0), tuple(fillings), sentence)
