"""Choosing one of a few options by a weighted sum of their features, with weights fitted on held-out choices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, offsets

ROUNDS = 12


class Choice(NamedTuple):
    features: Floats  # [options, features]
    right: int


def fit(choices: Sequence[Choice], prior: Floats, firmness: float) -> Floats:
    """The likeliest weights under a Gaussian around `prior`, by Newton's method. With few choices they stay near it."""
    if not choices:
        return prior
    features = np.concatenate([choice.features for choice in choices])
    sizes = np.array([len(choice.features) for choice in choices])
    starts = offsets(sizes)[:-1]
    right = starts + np.array([choice.right for choice in choices], np.int64)

    def judged(weights: Floats) -> tuple[float, Floats]:
        scores = features @ weights
        logs = scores - np.repeat(np.logaddexp.reduceat(scores, starts), sizes)
        return firmness / 2 * float(((weights - prior) ** 2).sum()) - float(logs[right].sum()), np.exp(logs)

    weights = prior
    for _ in range(ROUNDS):
        loss, shares = judged(weights)
        weighted = features * shares[:, None]
        expected = np.add.reduceat(weighted, starts)
        slope = expected.sum(0) - features[right].sum(0) + firmness * (weights - prior)
        step = np.linalg.solve(features.T @ weighted - expected.T @ expected + firmness * np.eye(len(prior)), slope)
        trials = (weights - step / 2**halvings for halvings in range(12))
        weights = next((trial for trial in trials if judged(trial)[0] < loss), weights)
    return weights


def softmax(scores: Floats) -> Floats:
    return np.asarray(np.exp(scores - np.logaddexp.reduce(scores)))


def prior_for(size: int, sizes: tuple[int, int], small: Floats, large: Floats) -> Floats:
    """Between the weights that suit a small and a large set of examples, on a log scale."""
    share = float(np.interp(np.log(max(size, 1)), np.log(sizes), (0, 1)))
    return np.asarray(small + share * (large - small))
