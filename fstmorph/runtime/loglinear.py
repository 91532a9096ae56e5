"""Choosing one of a few options by a weighted sum of their features, with weights fitted on held-out choices.

An option's score is `features @ weights`, and the softmax of the scores gives each option's probability.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, offsets

# Steps of Newton's method. A judgement: the loss is convex, so few are needed.
NEWTON_STEPS = 12
# A step that doesn't lower the loss is halved and tried again. After this many tries it is given up.
TRIES_PER_STEP = 12


class Choice(NamedTuple):
    """One example to learn from: some options, and which of them is right."""

    features: Floats  # [options, features]
    right: int  # the right option's row


def fit(choices: Sequence[Choice], prior: Floats, firmness: float) -> Floats:
    """Return the weights that make the right options likeliest, under a Gaussian around `prior`.

    `firmness` is one over that Gaussian's variance. With few choices, the weights stay near the prior.
    """
    if not choices:
        return prior
    loss = _Loss(choices, prior, firmness)
    weights = prior
    for _ in range(NEWTON_STEPS):
        loss_before = loss.value(weights)
        step = loss.newton_step(weights)
        for halvings in range(TRIES_PER_STEP):
            trial = weights - step / 2**halvings
            if loss.value(trial) < loss_before:
                weights = trial
                break
    return weights


class _Loss:
    """The negative log probability of the right options, plus a penalty for straying from the prior."""

    def __init__(self, choices: Sequence[Choice], prior: Floats, firmness: float) -> None:
        self._prior = prior
        self._firmness = firmness
        # The options of all choices are the rows of one matrix.
        self._features = np.concatenate([choice.features for choice in choices])
        self._option_counts = np.array([len(choice.features) for choice in choices])
        self._first_rows = offsets(self._option_counts)[:-1]
        self._right_rows = self._first_rows + np.array([choice.right for choice in choices], np.int64)

    def value(self, weights: Floats) -> float:
        penalty = self._firmness / 2 * float(((weights - self._prior) ** 2).sum())
        return penalty - float(self._log_probabilities(weights)[self._right_rows].sum())

    def newton_step(self, weights: Floats) -> Floats:
        """Return what to subtract from the weights to reach the least loss, if the loss were quadratic."""
        features = self._features
        weighted = features * np.exp(self._log_probabilities(weights))[:, None]
        expected = np.add.reduceat(weighted, self._first_rows)  # [choices, features]
        gradient = expected.sum(0) - features[self._right_rows].sum(0) + self._firmness * (weights - self._prior)
        hessian = features.T @ weighted - expected.T @ expected + self._firmness * np.eye(len(weights))
        return np.linalg.solve(hessian, gradient)

    def _log_probabilities(self, weights: Floats) -> Floats:
        """Return each option's log probability within its choice."""
        scores = self._features @ weights
        log_totals = np.logaddexp.reduceat(scores, self._first_rows)
        return np.asarray(scores - np.repeat(log_totals, self._option_counts))


def softmax(scores: Floats) -> Floats:
    """Return the probabilities of one choice's options."""
    return np.asarray(np.exp(scores - np.logaddexp.reduce(scores)))


def prior_for(size: int, sizes: tuple[int, int], small: Floats, large: Floats) -> Floats:
    """Return the prior weights for `size` examples.

    They are `small` up to `sizes[0]` examples and `large` from `sizes[1]` on. Between, they go by the size's logarithm.
    """
    share = float(np.interp(np.log(max(size, 1)), np.log(sizes), (0, 1)))
    return np.asarray(small + share * (large - small))
