"""An n-gram model with interpolated, modified Kneser-Ney smoothing (Chen and Goodman 1998), in a hash table.

Each gram of the corpus is listed with the log probability of its last word after the others, and with its weight for
backing off. If `the black cat` is listed, it gives p(cat | the black). If not, that is p(cat | black) times the weight
of `the black`, which is 1 if `the black` isn't listed either.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.hashing import build_table, find_slot, mixed, mixed_in_kernel
from fstmorph.runtime.kernels import Floats, Ints, kernel, ranges, sizes_of

ORDER = 4  # words in the longest grams
# The first word numbers.
UNKNOWN = 0  # any word that the model lacks
START = 1  # stands before a sentence
END = 2  # stands after it
# The columns of `Ngrams.scores`.
LOG_PROBABILITY = 0  # of a gram's last word, after its others
LOG_BACKOFF = 1  # the weight for backing off from the gram as a context
NO_GRAM = -1  # in place of a gram's number, at a token where none of that length ends
SLOTS_PER_GRAM = 2  # in the hash table

# Counts from this one on share a discount, as in Chen and Goodman.
HIGH_COUNT = 3
# A small corpus can give silly discounts, so each is kept between these shares of its count. Both are judgements.
LEAST_DISCOUNT = 0.2
MOST_DISCOUNT = 0.95


class Ngrams(NamedTuple):
    """The key of each gram, and its row of scores. A key is `mixed` from the gram's last word backward."""

    keys: Ints
    scores: Floats

    @staticmethod
    def learn(sentences: Sequence[Sequence[int]], words: int) -> "Ngrams":
        """Return the model of these sentences of word numbers, for a vocabulary of so many words."""
        levels = _grams_by_length(sentences, words)
        # Below the single words stands the empty gram, after which all words but START are equally likely.
        shorter_keys: Ints = np.zeros(1, np.int64)
        shorter_probabilities: Floats = np.array([1 / (words - 1)])
        keys: list[Ints] = []
        scores: list[Floats] = []
        for grams, longer in zip(levels, [*levels[1:], None], strict=True):
            counts = _adjusted_counts(grams, longer)
            log_probabilities, log_backoffs = _smoothed(grams, counts, shorter_probabilities)
            if scores:  # the contexts are the grams of the level before
                scores[-1][:, LOG_BACKOFF] = log_backoffs
            scores.append(np.stack([log_probabilities, np.zeros(len(counts))], axis=1))
            keys.append(mixed(shorter_keys[grams.suffixes], grams.first_words))
            shorter_keys = keys[-1]
            shorter_probabilities = np.exp(log_probabilities)
        return Ngrams(np.concatenate(keys), np.concatenate(scores).astype(np.float32))

    def hashed(self) -> "Ngrams":
        """Return the same grams laid out as a hash table, which is what `log_probability` takes."""
        return Ngrams(*build_table(self.keys, self.scores.astype(np.float32, copy=False), SLOTS_PER_GRAM))


class _Grams(NamedTuple):
    """The distinct grams of one length. For single words, the context and the suffix are the empty gram, number 0."""

    counts: Ints  # how often each occurs
    first_words: Ints
    contexts: Ints  # the number of each without its last word, among the grams that are a word shorter
    suffixes: Ints  # the same, without its first word


def _grams_by_length(sentences: Sequence[Sequence[int]], vocabulary_size: int) -> list[_Grams]:
    """Return the grams of each length from 1 to `ORDER`. Those of length 1 are the whole vocabulary, seen or not."""
    tokens = np.fromiter(chain.from_iterable((START, *sentence, END) for sentence in sentences), np.int64)
    sizes = sizes_of(sentences) + 2
    positions_in_sentence = ranges(np.zeros_like(sizes), sizes)

    word_counts = np.bincount(tokens, minlength=vocabulary_size)
    word_counts[START] = 0  # it is never predicted
    empty_gram = np.zeros(vocabulary_size, np.int64)
    levels = [_Grams(word_counts, np.arange(vocabulary_size), empty_gram, empty_gram)]
    shorter = tokens  # by token: the number of the gram that ends there and is a word shorter
    for length in range(2, ORDER + 1):
        ends = np.flatnonzero(positions_in_sentence >= length - 1)
        contexts_and_words = shorter[ends - 1] * vocabulary_size + tokens[ends]
        _, firsts, numbers, counts = np.unique(
            contexts_and_words, return_index=True, return_inverse=True, return_counts=True
        )
        first_ends = ends[firsts]
        levels.append(_Grams(counts, tokens[first_ends - (length - 1)], shorter[first_ends - 1], shorter[first_ends]))
        shorter = np.full(len(tokens), NO_GRAM)
        shorter[ends] = numbers
    return levels


def _adjusted_counts(grams: _Grams, longer: _Grams | None) -> Ints:
    """Return Kneser and Ney's counts: below the top order, a gram counts the distinct words that it follows.

    A gram that starts a sentence follows nothing, and keeps its own count.
    """
    if longer is None:
        return grams.counts
    words_followed = np.bincount(longer.suffixes, minlength=len(grams.counts))
    return np.where(grams.first_words == START, grams.counts, words_followed)


def _smoothed(grams: _Grams, counts: Ints, shorter_probabilities: Floats) -> tuple[Floats, Floats]:
    """Return each gram's log probability, and each context's log weight for backing off.

    Each count gives up a discount, and a context shares out what its grams gave up as the shorter grams would.
    """
    context_count = len(shorter_probabilities)
    discounts = _discounts(counts)[counts.clip(max=HIGH_COUNT)]
    totals = np.bincount(grams.contexts, counts, context_count)
    given_up = np.bincount(grams.contexts, discounts, context_count)
    shared_out = given_up[grams.contexts] * shorter_probabilities[grams.suffixes]
    log_probabilities = np.log((counts - discounts + shared_out) / totals[grams.contexts])

    log_backoffs = np.zeros(context_count)
    is_context = totals > 0
    log_backoffs[is_context] = np.log(given_up[is_context] / totals[is_context])
    return log_probabilities, log_backoffs


def _discounts(counts: Ints) -> Floats:
    """Return the discounts for counts of 0, 1, 2, and 3 or more, by Chen and Goodman's estimate."""
    size = HIGH_COUNT + 2
    grams_with = np.bincount(counts, minlength=size)[:size] + 1e-9  # by count; never 0, since they are divided by
    count = np.arange(1, HIGH_COUNT + 1)
    singles = grams_with[1]
    doubles = grams_with[2]
    discounts = count - (count + 1) * singles / (singles + 2 * doubles) * grams_with[count + 1] / grams_with[count]
    return np.append(0, discounts.clip(LEAST_DISCOUNT * count, MOST_DISCOUNT * count))


@kernel
def log_probability(table: Ints, scores: Floats, words: Ints, position: int) -> float:
    """Return the log probability of `words[position]` after the words before it, given a hashed model's arrays."""
    gram_key = mixed_in_kernel(0, words[position])
    context_key = 0
    score = float(scores[find_slot(table, gram_key), LOG_PROBABILITY])
    is_listed = True
    for earlier in range(position - 1, max(-1, position - ORDER), -1):  # the gram grows to the left
        gram_key = mixed_in_kernel(gram_key, words[earlier])
        context_key = mixed_in_kernel(context_key, words[earlier])
        if is_listed:  # once a gram isn't listed, no longer one is
            slot = find_slot(table, gram_key)
            is_listed = table[slot] != 0
        if is_listed:
            score = scores[slot, LOG_PROBABILITY]
        else:
            score += scores[find_slot(table, context_key), LOG_BACKOFF]
    return score
