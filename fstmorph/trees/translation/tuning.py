"""Choosing the features' weights for the best BLEU on a dev set, over growing pools of candidates (Och 2003).

Each round translates the dev set, and adds the decoder's candidates to each sentence's pool. Then it looks for the
weights under which the pools' best candidates have the highest BLEU, which needs no more decoding.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from fstmorph.runtime.extras import imported
from fstmorph.runtime.kernels import Floats

BLEU_ORDER = 4  # the longest n-grams that BLEU counts

# These values are judgements.
ROUNDS = 5  # of changing the weights
PASSES = 3  # over all directions, in a round
REACH = 0.6  # the most that a round changes a weight, as the pools say nothing of very different weights
STEP_SIZES = np.geomspace(0.01, 1, 9)  # the lengths of the steps that are tried
# Along a direction. The first of equally good steps is taken, so the short ones come first.
STEPS = np.array([0.0, *(sign * size for size in STEP_SIZES for sign in (1, -1))])

# For a sentence's number and some weights, its translations and their features, best first.
Candidates = Callable[[int, Floats], Iterable[tuple[str, Floats]]]
# A sentence's candidates, by the bytes of their features. A row is the features and then the BLEU statistics.
Pool = dict[bytes, Floats]


def bleu_metric() -> Any:
    """Return sacreBLEU's class BLEU, or raise a DependencyError that says how to install it."""
    return imported("sacrebleu.metrics.bleu").BLEU


def tune_weights(
    weights: Floats, references: Sequence[str], candidates: Candidates, report: Callable[[float], None]
) -> Floats:
    """Return the weights that gave the best BLEU when the dev set was decoded with them, the given ones included."""
    metric = bleu_metric()(lowercase=True, effective_order=True)
    random = np.random.default_rng(0)

    @cache
    def statistics(text: str, reference: str) -> list[int]:
        """Return what BLEU sums over a corpus: the matched n-grams and all n-grams of each order, and two lengths."""
        score = metric.sentence_score(text, [reference])
        return [*score.counts, *score.totals, score.sys_len, score.ref_len]

    pools: list[Pool] = [{} for _ in references]
    best_weights = weights
    best_bleu = -np.inf
    for round_number in range(ROUNDS + 1):
        if round_number > 0:
            weights = _improved(metric, weights, pools, random)
        first_choices = []
        for number, reference in enumerate(references):
            for rank, (text, features) in enumerate(candidates(number, weights)):
                pools[number][features.tobytes()] = np.append(features, statistics(text, reference))
                if rank == 0:
                    first_choices.append(statistics(text, reference))
            report((round_number + number / len(references)) / (ROUNDS + 1))
        bleu = _corpus_bleu(metric, np.array(first_choices))
        if bleu > best_bleu:
            best_bleu = bleu
            best_weights = weights
    return best_weights


def _corpus_bleu(metric: Any, statistics: Floats) -> float:
    """Return the BLEU of a corpus, from a row of statistics for each sentence."""
    *ngram_counts, length, reference_length = statistics.sum(0).astype(int).tolist()
    matched = ngram_counts[:BLEU_ORDER]
    totals = ngram_counts[BLEU_ORDER:]
    return float(metric.compute_bleu(matched, totals, length, reference_length, smooth_method="exp").score)


def _improved(metric: Any, start: Floats, pools: Sequence[Pool], random: np.random.Generator) -> Floats:
    """Return weights near `start` that choose better from the pools.

    A pass takes the best step along each feature in turn, and then along as many random directions.
    """
    feature_count = len(start)
    rows = _stacked(pools)
    features = rows[:, :, :feature_count]
    statistics = rows[:, :, feature_count:]
    sentences = np.arange(len(pools))
    weights = start
    for _ in range(PASSES):
        random_directions = random.normal(size=(feature_count, feature_count)) / feature_count**0.5
        for direction in (*np.eye(feature_count), *random_directions):
            scores = features @ weights
            slopes = features @ direction
            steps = [step for step in STEPS if np.abs(weights + step * direction - start).max() <= REACH]
            bleus = []
            for step in steps:
                choices = (scores + step * slopes).argmax(1)
                bleus.append(_corpus_bleu(metric, statistics[sentences, choices]))
            weights = weights + steps[int(np.argmax(bleus))] * direction
    return weights


def _stacked(pools: Sequence[Pool]) -> Floats:
    """Return the pools as [sentences, candidates, columns]. A small pool is padded with its first candidate."""
    size = max(map(len, pools))
    padded = []
    for pool in pools:
        rows = list(pool.values())
        padded.append(rows + [rows[0]] * (size - len(rows)))
    return np.array(padded)
