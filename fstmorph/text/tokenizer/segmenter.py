"""Words in text without spaces: the best path through a weighted lexicon.

The transducer copies characters and writes a space after each word. Beside the lexicon, one branch spells any word of
a few characters, at a cost for each character in its place. The weights are an averaged perceptron's (Collins 2002).
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np

from fstmorph.fst import EPSILON, IDENTITY, Symbols, Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.symbols import IDENTITY_LABEL
from fstmorph.fst.walk import first_arc
from fstmorph.runtime.kernels import Ints, kernel

LONGEST_UNSEEN = 6
FOLDS, EPOCHS, MARGIN = 10, 8, 4.0
Feature = tuple[str, str | int]


def learn_segmenter(runs: Sequence[Sequence[str]]) -> Transducer:
    """From runs of words. Each is decoded with a lexicon of the others, so that some words are unseen."""
    counts = Counter(word for run in runs for word in run)
    folds = [runs[len(runs) * fold // FOLDS : len(runs) * (fold + 1) // FOLDS] for fold in range(FOLDS)]
    lexicons = [counts - Counter(word for run in fold for word in run) for fold in folds]
    examples = [(run, lexicon) for fold, lexicon in zip(folds, lexicons, strict=True) for run in fold]
    weights, delays, step = defaultdict[Feature, float](float), defaultdict[Feature, float](float), 0
    for epoch in range(EPOCHS):
        random.Random(epoch).shuffle(examples)
        for step, (run, lexicon) in enumerate(examples, step + 1):  # noqa: B020
            found = _best("".join(run), lexicon, weights, set(pairwise(accumulate(map(len, run), initial=0))))
            for words, sign in ((run, -1), (found, 1)) if found != list(run) else ():
                for feature in (feature for word in words for feature in _features(word, lexicon[word])):
                    weights[feature] += sign
                    delays[feature] += sign * step
    return _transducer(counts, {feature: weight - delays[feature] / step for feature, weight in weights.items()})


def _features(word: str, count: int) -> Iterator[Feature]:
    yield "length", min(len(word), LONGEST_UNSEEN)
    yield from zip(_places(len(word)), word, strict=True)
    if count:
        yield from (("seen", min(len(word), 3)), ("count", f"{min(len(word), 2)} {count.bit_length()}"), ("word", word))


def _places(length: int) -> str:
    return "S" if length == 1 else f"B{'M' * (length - 2)}E"


def _best(text: str, lexicon: Counter[str], costs: Mapping[Feature, float], gold: set[tuple[int, int]]) -> list[str]:
    """Wrong words get a head start, so that right ones learn to win by a margin."""
    best = [(0.0, 0)]
    for stop in range(1, len(text) + 1):
        words = ((start, text[start:stop]) for start in range(max(0, stop - 2 * LONGEST_UNSEEN), stop))
        best.append(
            min(
                (
                    best[start][0]
                    + sum(costs.get(own, 0) for own in _features(word, lexicon[word]))
                    - MARGIN * len(word) * ((start, stop) not in gold),
                    start,
                )
                for start, word in words
                if len(word) <= LONGEST_UNSEEN or word in lexicon
            )
        )
    cuts = [len(text)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    return [text[start:stop] for start, stop in pairwise(reversed(cuts))]


def _transducer(counts: Counter[str], costs: Mapping[Feature, float]) -> Transducer:
    """State n has read n characters of an unseen word that goes on, and state LONGEST_UNSEEN has read a whole word."""
    symbols, end = Symbols([" ", *"".join(counts)]), LONGEST_UNSEEN
    rows = [(end, EPSILON, 0, 0.0)]
    for own in (IDENTITY, *symbols.characters[1:]):
        for state in range(LONGEST_UNSEEN):
            rows.append(
                (state, own, end, costs.get(("E" if state else "S", own), 0) + costs.get(("length", state + 1), 0))
            )
            rows += [(state, own, state + 1, costs.get(("M" if state else "B", own), 0))] * (state + 1 < end)
    states = {"": 0}
    for word, count in counts.items():
        for length in range(1, len(word)):
            if word[:length] not in states:
                states[word[:length]] = end + len(states)
                rows.append((states[word[: length - 1]], word[length - 1], states[word[:length]], 0.0))
        rows.append((states[word[:-1]], word[-1], end, sum(costs.get(own, 0) for own in _features(word, count))))
    sources, names, targets, weights = zip(*rows, strict=True)
    inputs = np.array([symbols.labels[name] for name in names])
    outputs, finals = np.where(inputs, inputs, symbols.labels[" "]), np.array([0, *[np.inf] * (end + len(states) - 1)])
    return Transducer(
        symbols, Arcs.sorted(np.array(sources), inputs, outputs, np.array(targets), np.array(weights), finals)
    )


def word_ends(segmenter: Transducer, text: str) -> list[int]:
    labels, starts = segmenter.symbols.encode(text), np.zeros(len(text) + 1, np.int64)
    _fill_starts(segmenter.arcs, np.where(labels < 0, IDENTITY_LABEL, labels), starts)
    ends = [len(text)]
    while start := int(starts[ends[-1]]):
        ends.append(start)
    return ends[::-1]


@kernel
def _fill_starts(arcs: Arcs, text: Ints, starts: Ints) -> None:
    """For each position, where the last word starts on the best path that ends there."""
    best = np.full(len(text) + 1, np.inf)
    best[0] = 0
    for start in range(len(text)):
        pending = [(0, start, best[start])]
        while pending:
            state, position, cost = pending.pop()
            if state == LONGEST_UNSEEN:
                if cost < best[position]:
                    best[position], starts[position] = cost, start
            elif position < len(text):
                arc = first_arc(arcs.inputs, arcs.starts[state], arcs.starts[state + 1], text[position])
                while arc < arcs.starts[state + 1] and arcs.inputs[arc] == text[position]:
                    pending.append((np.int64(arcs.targets[arc]), position + 1, cost + arcs.weights[arc]))  # type: ignore[arg-type]
                    arc += 1
