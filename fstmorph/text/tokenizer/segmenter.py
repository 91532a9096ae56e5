"""Finding the words in text without spaces, as the best path through a weighted lexicon.

The best path can beat the longest match: `研究生命` is `研究 生命` although `研究生` is a word too.

The transducer copies characters and writes a space after each word. Beside the lexicon, one branch spells any word of
a few characters, at a cost for each character in its place. The weights are an averaged perceptron's (Collins 2002).
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np

from fstmorph.fst import EPSILON_NAME, IDENTITY, Symbols, Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.symbols import EPSILON_LABEL, IDENTITY_LABEL
from fstmorph.fst.walk import first_arc
from fstmorph.runtime.kernels import Ints, kernel

# These values are judgements.
LONGEST_UNSEEN = 6  # characters of a word that isn't in the lexicon; saved models depend on it, through WORD_END
LONGEST_IN_TRAINING = 2 * LONGEST_UNSEEN  # characters of any word that training considers
FOLDS = 10  # each tenth of the corpus is decoded with the lexicon of the rest
EPOCHS = 8
MARGIN = 4.0  # for each of its characters, a wrong word should cost this much more than the right ones

# State n below WORD_END has read n characters of an unseen word that goes on. Those above are the lexicon's.
START = 0
WORD_END = LONGEST_UNSEEN  # has read a whole word, and is about to write a space

# A character's place in its word.
SINGLE = "S"
BEGINNING = "B"
MIDDLE = "M"
END = "E"

Feature = tuple[str, str | int]  # a kind of feature or a place, and its value
Costs = Mapping[Feature, float]


class _Example(NamedTuple):
    """The words of one run of text, and the counts of the words outside its fold."""

    words: list[str]
    lexicon: Counter[str]


class _Arc(NamedTuple):
    """An arc that copies its symbol, or writes a space if it reads nothing."""

    source: int
    symbol: str
    target: int
    cost: float


def learn_segmenter(runs: Sequence[Sequence[str]]) -> Transducer:
    """Learn a segmenter from runs of text with no spaces, each given as its words."""
    counts = Counter(chain.from_iterable(runs))
    costs = _averaged_perceptron(_examples(runs, counts))
    return _transducer(counts, costs)


def _examples(runs: Sequence[Sequence[str]], counts: Counter[str]) -> list[_Example]:
    """Pair each run with a lexicon that lacks its own fold, so that some words are unseen, as in new text."""
    examples = []
    for number in range(FOLDS):
        fold = runs[len(runs) * number // FOLDS : len(runs) * (number + 1) // FOLDS]
        lexicon = counts - Counter(chain.from_iterable(fold))
        examples += [_Example(list(run), lexicon) for run in fold]
    return examples


def _averaged_perceptron(examples: list[_Example]) -> Costs:
    """Return the cost of each feature, averaged over all steps of training. The examples are shuffled in place."""
    costs: defaultdict[Feature, float] = defaultdict(float)
    # The sum of each change times its step. It gives the average at the end, with no sum to keep up at every step.
    timed_changes: defaultdict[Feature, float] = defaultdict(float)
    step = 0

    def change_costs(words: list[str], lexicon: Counter[str], change: int) -> None:
        for word in words:
            for feature in _features(word, lexicon[word]):
                costs[feature] += change
                timed_changes[feature] += change * step

    for epoch in range(EPOCHS):
        random.Random(epoch).shuffle(examples)
        for words, lexicon in examples:
            step += 1
            rival = _best_with_margin(words, lexicon, costs)
            if rival != words:
                change_costs(words, lexicon, -1)
                change_costs(rival, lexicon, +1)
    return {feature: cost - timed_changes[feature] / step for feature, cost in costs.items()}


def _features(word: str, count: int) -> Iterator[Feature]:
    """Yield the features of a word that the lexicon has `count` times. Long words share those of their length."""
    yield "length", min(len(word), LONGEST_UNSEEN)
    places = SINGLE if len(word) == 1 else BEGINNING + MIDDLE * (len(word) - 2) + END
    yield from zip(places, word, strict=True)
    if count:
        yield "seen", min(len(word), 3)
        yield "count", f"{min(len(word), 2)} {count.bit_length()}"  # on a log scale, apart for single characters
        yield "word", word


def _total_cost(features: Iterable[Feature], costs: Costs) -> float:
    return sum(costs.get(feature, 0) for feature in features)


def _best_with_margin(right_words: list[str], lexicon: Counter[str], costs: Costs) -> list[str]:
    """Return the cheapest way to cut the text of these words.

    Wrong words get a head start, so that the right ones learn to win by a margin.
    """
    text = "".join(right_words)
    right_spans = set(pairwise(accumulate(map(len, right_words), initial=0)))
    # For each position, the least cost of the text up to there, and where the last word then starts.
    best_costs = [0.0]
    word_starts = [0]
    for stop in range(1, len(text) + 1):
        options = []
        for start in range(max(0, stop - LONGEST_IN_TRAINING), stop):
            word = text[start:stop]
            if len(word) > LONGEST_UNSEEN and word not in lexicon:
                continue
            cost = best_costs[start] + _total_cost(_features(word, lexicon[word]), costs)
            if (start, stop) not in right_spans:
                cost -= MARGIN * len(word)
            options.append((cost, start))
        cost, start = min(options)
        best_costs.append(cost)
        word_starts.append(start)
    return [text[start:stop] for start, stop in pairwise(_trace_back(word_starts))]


def _trace_back(word_starts: list[int]) -> list[int]:
    """Return the bounds of the best path's words, from 0 on. `word_starts[i]` is the start of the word ending at i."""
    bounds = [len(word_starts) - 1]
    while bounds[-1] > 0:
        bounds.append(word_starts[bounds[-1]])
    return bounds[::-1]


def _transducer(counts: Counter[str], costs: Costs) -> Transducer:
    """Build the segmenter: the lexicon beside the branch for unseen words, in a loop that writes the spaces."""
    symbols = Symbols([" ", *"".join(counts)])
    characters = symbols.characters[1:]  # the space sorts first
    rows = [
        _Arc(WORD_END, EPSILON_NAME, START, 0.0),
        *_unseen_word_arcs([IDENTITY, *characters], costs),
        *_lexicon_arcs(counts, costs),
    ]
    sources, names, targets, weights = zip(*rows, strict=True)
    inputs = np.array([symbols.labels[name] for name in names])
    outputs = np.where(inputs == EPSILON_LABEL, symbols.labels[" "], inputs)
    finals = np.full(max(targets) + 1, np.inf)
    finals[START] = 0
    arcs = Arcs.sorted(np.array(sources), inputs, outputs, np.array(targets), np.array(weights), finals)
    return Transducer(symbols, arcs)


def _unseen_word_arcs(characters: Iterable[str], costs: Costs) -> Iterator[_Arc]:
    """Yield the arcs that spell any short word. From each state, a character may end the word or go on with it."""
    for character in characters:
        for state in range(LONGEST_UNSEEN):
            length = state + 1
            as_last = (SINGLE if state == START else END, character)
            yield _Arc(state, character, WORD_END, costs.get(as_last, 0) + costs.get(("length", length), 0))
            if length < LONGEST_UNSEEN:
                as_earlier = (BEGINNING if state == START else MIDDLE, character)
                yield _Arc(state, character, state + 1, costs.get(as_earlier, 0))


def _lexicon_arcs(counts: Counter[str], costs: Costs) -> Iterator[_Arc]:
    """Yield the arcs of a trie of the words. Each word's whole cost is on the arc of its last character."""
    state_of_prefix = {"": START}
    for word, count in counts.items():
        for length in range(1, len(word)):
            prefix = word[:length]
            if prefix not in state_of_prefix:
                state_of_prefix[prefix] = WORD_END + len(state_of_prefix)
                yield _Arc(state_of_prefix[prefix[:-1]], prefix[-1], state_of_prefix[prefix], 0.0)
        yield _Arc(state_of_prefix[word[:-1]], word[-1], WORD_END, _total_cost(_features(word, count), costs))


def word_bounds(segmenter: Transducer, text: str) -> list[int]:
    """Return where a run of text is best cut into words, from 0 to its length."""
    labels = segmenter.symbols.encode(text)
    labels[labels < 0] = IDENTITY_LABEL  # characters that the corpus didn't have
    word_starts = np.zeros(len(text) + 1, np.int64)
    _fill_word_starts(segmenter.arcs, labels, word_starts)
    return _trace_back(word_starts.tolist())


@kernel
def _fill_word_starts(arcs: Arcs, labels: Ints, word_starts: Ints) -> None:
    """Note for each position where the last word starts on the best path that ends there."""
    best_costs = np.full(len(labels) + 1, np.inf)
    best_costs[0] = 0
    for start in range(len(labels)):
        pending = [(START, start, best_costs[start])]  # paths through one word, which are followed depth first
        while pending:
            state, position, cost = pending.pop()
            if state == WORD_END:
                if cost < best_costs[position]:
                    best_costs[position] = cost
                    word_starts[position] = start
            elif position < len(labels):
                arcs_stop = arcs.starts[state + 1]
                arc = first_arc(arcs.inputs, arcs.starts[state], arcs_stop, labels[position])
                while arc < arcs_stop and arcs.inputs[arc] == labels[position]:
                    target = np.int64(arcs.targets[arc])  # numba wants one type for all states in the list
                    pending.append((target, position + 1, cost + arcs.weights[arc]))  # type: ignore[arg-type]
                    arc += 1
