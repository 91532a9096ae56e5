"""Matrix products and log-linear fits, against numpy and torch."""

import numpy as np
import pytest
import torch

from fstmorph.runtime import loglinear
from fstmorph.runtime.matrices import Matrix


@pytest.mark.parametrize(("rows", "depth", "width"), [(0, 3, 5), (1, 1, 1), (7, 13, 65), (100, 192, 128), (3, 0, 2)])
def test_a_matrix_multiplies_as_numpy_does(rows, depth, width):
    values, weights, bias = map(np.random.default_rng(0).standard_normal, ((rows, depth), (width, depth), width))
    assert Matrix(weights, bias)(values) == pytest.approx(values @ weights.T + bias, abs=1e-4)


def test_fitted_weights_are_where_torch_finds_no_slope():
    rng, prior = np.random.default_rng(0), np.array([1.0, 0.0, -1.0])
    choices = [loglinear.Choice(rng.normal(0, 3, (size, 3)), 0) for size in rng.integers(2, 6, 50)]
    weights = torch.tensor(loglinear.fit(choices, prior, 2.0), requires_grad=True)
    likelihood = sum((torch.tensor(choice.features) @ weights).log_softmax(0)[choice.right] for choice in choices)
    (likelihood - ((weights - torch.tensor(prior)) ** 2).sum()).backward()
    assert weights.grad.abs().max() < 1e-5
