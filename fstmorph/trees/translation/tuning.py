"""Choosing the features' weights for the best BLEU on a dev set, over growing lists of candidates (Och 2003)."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from fstmorph.runtime.errors import DependencyError
from fstmorph.runtime.kernels import Floats

ROUNDS, PASSES, REACH = 5, 3, 0.6
STEPS = np.array([0.0, *(sign * size for size in np.geomspace(0.01, 1, 9) for sign in (1, -1))])
Candidates = Callable[[int, Floats], Iterable[tuple[str, Floats]]]


def bleu_metric() -> Any:
    try:
        from sacrebleu.metrics.bleu import BLEU
    except ImportError:
        raise DependencyError("BLEU needs sacreBLEU. Install the extra: pip install '.[bleu]'") from None
    return BLEU


def tuned(
    weights: Floats, references: Sequence[str], candidates: Candidates, report: Callable[[float], None]
) -> Floats:
    """`candidates` gives a sentence's texts and their features under some weights, best first."""
    metric, random = bleu_metric()(lowercase=True, effective_order=True), np.random.default_rng(0)
    pools: list[dict[bytes, Floats]] = [{} for _ in references]
    counted: dict[tuple[int, str], list[float]] = {}
    tried = []
    for turn in range(ROUNDS + 1):
        firsts = []
        for number, (pool, reference) in enumerate(zip(pools, references, strict=True)):
            for rank, (text, features) in enumerate(candidates(number, weights)):
                if (number, text) not in counted:
                    score = metric.sentence_score(text, [reference])
                    counted[number, text] = [*score.counts, *score.totals, score.sys_len, score.ref_len]
                pool[features.tobytes()] = np.append(features, counted[number, text])
                firsts += [counted[number, text]] * (not rank)
            report((turn + number / len(pools)) / (ROUNDS + 1))
        tried.append((_bleu(metric, np.sum(firsts, axis=0)), weights))
        weights = _climbed(metric, weights, pools, random) if turn < ROUNDS else weights
    return max(tried, key=lambda own: own[0])[1]


def _bleu(metric: Any, counts: Floats) -> float:
    totals = counts.astype(int).tolist()
    return float(metric.compute_bleu(totals[:4], totals[4:8], *totals[8:], smooth_method="exp").score)


def _climbed(metric: Any, start: Floats, pools: Sequence[dict[bytes, Floats]], random: np.random.Generator) -> Floats:
    """Along each feature and some random lines. Not far, as the lists say nothing of very different weights."""
    widest, weights = max(map(len, pools)), start
    rows = np.array([[*own.values(), *[next(iter(own.values()))] * (widest - len(own))] for own in pools])
    features, counts = rows[:, :, : len(start)], rows[:, :, len(start) :]
    for _ in range(PASSES):
        for line in (*np.eye(len(start)), *random.normal(size=(len(start), len(start))) / len(start) ** 0.5):
            scores, slopes = features @ weights, features @ line
            steps = [own for own in STEPS if np.abs(weights + own * line - start).max() <= REACH]
            gains = [
                _bleu(metric, counts[np.arange(len(pools)), (scores + own * slopes).argmax(1)].sum(0)) for own in steps
            ]
            weights = weights + steps[int(np.argmax(gains))] * line
    return weights
