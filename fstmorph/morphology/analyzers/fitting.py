"""Learning from a corpus's words which of their options are meant, and which tags those stand for.

The corpus gives a word's lemma and tag, but not its reading. So the weights are fitted to make all the options with
that lemma likely together, which lets the words that have one such option settle those that have several.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fstmorph.morphology.analyzers.options import Option, lemma_cues, options_of, symbol_cues
from fstmorph.morphology.analyzers.scoring import Weights
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.runtime.cpu_backend import sum_rows
from fstmorph.runtime.kernels import Floats, offsets, sizes_of
from fstmorph.text.casing import Alphabet
from fstmorph.text.features import Features
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

# These are judgements.
MOST_WORDS = 20_000  # distinct ones; of more, a sample is used
BATCH_WORDS = 100
EPOCHS = 3
LEAST_STEPS = 40
RATE = 0.25  # of AdaGrad
CAUTION = 1.0  # is added to its sums of squares, so that a cue that was met once moves little


class Match(NamedTuple):
    """A word of the corpus, and the option that it most likely is."""

    option: Option
    tag: Tag
    form: str


class _Example(NamedTuple):
    entry: Entry
    options: list[Option]
    cues: list[tuple[str, ...]]
    features: list[Features]
    has_lemma: list[bool]


def fit(grammar: Grammar, tagset: Tagset, alphabet: Alphabet, words: Iterable[Entry]) -> tuple[Weights, list[Match]]:
    """Return the weights, and a match for each of the distinct words whose lemma the analyzer gives."""
    examples = _examples(grammar, alphabet, list(words))
    counts = Counter(cue for example in examples for cue in set(chain.from_iterable(example.cues)))
    cues = {cue: row for row, cue in enumerate(sorted(cue for cue, count in counts.items() if count > 1))}
    weights = Weights.untrained(tagset, cues)
    if not examples:
        return weights, []

    arrays = weights.of_cues, weights.of_tags, weights.of_agreement
    squares = [np.full(array.shape, CAUTION, np.float32) for array in arrays]
    may_move = _co_occurring(weights, examples), np.ones(1), np.ones(1)
    batches = [examples[start : start + BATCH_WORDS] for start in range(0, len(examples), BATCH_WORDS)]
    for _ in range(max(EPOCHS, LEAST_STEPS // len(batches))):
        matches: list[Match] = []
        for batch in batches:
            gradients, of_batch = _gradients(weights, batch)
            matches += of_batch
            for array, square, gradient, mask in zip(arrays, squares, gradients, may_move, strict=True):
                square += gradient**2
                array += RATE * gradient * mask / np.sqrt(square)
    return weights, matches


def _examples(grammar: Grammar, alphabet: Alphabet, entries: list[Entry]) -> list[_Example]:
    """Analyze the words, in a random order, and keep those whose lemma the analyzer gives."""
    forms_by_lemma: defaultdict[str, set[str]] = defaultdict(set)
    for entry in entries:
        forms_by_lemma[entry.lemma].add(alphabet.lower(entry.form))
    sample = random.Random(0).sample(entries, min(len(entries), MOST_WORDS))
    examples = []
    for entry, options in zip(sample, options_of(grammar, alphabet, [entry.form for entry in sample]), strict=True):
        has_lemma = [option.lemma == entry.lemma for option in options]
        if not any(has_lemma):
            has_lemma = [alphabet.lower(option.lemma) == alphabet.lower(entry.lemma) for option in options]
        if any(has_lemma):
            # A word of new text can't make its own lemma known.
            own_form = {alphabet.lower(entry.form)}
            known = {option.lemma for option in options if not forms_by_lemma.get(option.lemma, own_form) <= own_form}
            cues = [
                symbol_cues(option.sense.symbols, len(option.own_symbols)) + of_lemma
                for option, of_lemma in zip(options, lemma_cues(entry.form, options, known.__contains__), strict=True)
            ]
            features = [grammar.symbols.last_features(option.own_symbols) for option in options]
            examples.append(_Example(entry, options, cues, features, has_lemma))
    return examples


def _co_occurring(weights: Weights, examples: Sequence[_Example]) -> Floats:
    """Return 1 for each cue with each part that it may have stood for. The other weights stay 0, and take no room."""
    mask = np.zeros(weights.of_cues.shape, np.float32)
    mask[:, -1] = 1
    for entry, _, cues, _, has_lemma in examples:
        own_cues = {cue for of_option, is_meant in zip(cues, has_lemma, strict=True) if is_meant for cue in of_option}
        rows = [weights.cues[cue] for cue in own_cues if cue in weights.cues]
        mask[np.ix_(rows, weights.tagset.part_numbers(entry.tag))] = 1
    return mask


def _gradients(weights: Weights, batch: Sequence[_Example]) -> tuple[list[Floats], list[Match]]:
    """Return the gradient of the batch's log likelihood for each array of weights, and each word's best match."""
    described = weights.described(
        [cues for example in batch for cues in example.cues], [one for example in batch for one in example.features]
    )
    sizes = sizes_of([example.options for example in batch])
    starts = offsets(sizes)[:-1]
    tags = np.array([weights.tagset.numbers[example.entry.tag] for example in batch]).repeat(sizes)
    rows = np.arange(sizes.sum())
    scores = weights.scores(described)

    of_meant = np.where([one for example in batch for one in example.has_lemma], scores[rows, tags], -np.inf)
    meant = np.exp(of_meant - np.logaddexp.reduceat(of_meant, starts).repeat(sizes))
    odds = np.exp(scores - np.maximum.reduceat(scores.max(1), starts).repeat(sizes)[:, None])
    residuals = -odds / np.add.reduceat(odds.sum(1), starts).repeat(sizes)[:, None]
    residuals[rows, tags] += meant

    by_parts = residuals @ weights.parts_of_tags
    of_cues = sum_rows(len(weights.cues), described.cues, by_parts, described.owners, np.ones(len(described.cues)))
    matches = [
        Match(example.options[int(meant[start : start + size].argmax())], example.entry.tag, example.entry.form)
        for example, start, size in zip(batch, starts, sizes, strict=True)
    ]
    return [of_cues, residuals.sum(0), np.tensordot(described.agreement, residuals, 2)], matches
