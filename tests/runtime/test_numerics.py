"""Matrix products, LSTMs and log-linear fits, against numpy and torch."""

import numpy as np
import pytest
import torch

from fstmorph.runtime import loglinear
from fstmorph.runtime.cpu_backend import CpuBackend
from fstmorph.runtime.matrices import Matrix


@pytest.mark.parametrize(("rows", "depth", "width"), [(0, 3, 5), (1, 1, 1), (7, 13, 65), (100, 192, 128), (3, 0, 2)])
def test_a_matrix_multiplies_as_numpy_does(rows, depth, width):
    values, weights, bias = map(np.random.default_rng(0).standard_normal, ((rows, depth), (width, depth), width))
    assert Matrix(weights, bias)(values) == pytest.approx(values @ weights.T + bias, abs=1e-4)


def test_a_lone_row_gives_the_bits_that_it_gives_in_a_batch():
    values, weights, bias = map(np.random.default_rng(0).standard_normal, ((7, 40), (330, 40), 330))
    matrix = Matrix(weights, bias)
    assert np.array_equal(np.vstack([matrix(row[None]) for row in values]), matrix(values))


@pytest.mark.parametrize("seed", range(5))
def test_an_lstm_reads_each_needed_prefix_once_and_as_torch_does(seed):
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    reference = torch.nn.LSTM(5, 9).requires_grad_(False)
    saved = {f"lstm.{name}": weights.numpy() for name, weights in reference.state_dict().items()}
    inputs = rng.standard_normal((3, 5), np.float32)
    lengths = rng.integers(1, 12, 300)
    needed = rng.integers(0, lengths + 1)
    sequences = [rng.integers(0, len(inputs), length) for length in lengths]

    states = CpuBackend(saved).lstm("lstm", 5, 9)(inputs, np.concatenate(sequences), lengths, needed)

    assert np.isfinite(states.vectors).all()
    prefixes = {()}
    for sequence, rows, count in zip(sequences, np.split(states.rows, lengths.cumsum()[:-1]), needed, strict=True):
        expected, _ = reference(torch.tensor(inputs[sequence]))
        assert states.vectors[rows[:count]] == pytest.approx(expected.numpy()[:count], abs=1e-5)
        prefixes.update(tuple(sequence[: stop + 1]) for stop in range(count))
    assert len(states.vectors) == len(prefixes)


def test_fitted_weights_are_where_torch_finds_no_slope():
    rng, prior = np.random.default_rng(0), np.array([1.0, 0.0, -1.0])
    choices = [loglinear.Choice(rng.normal(0, 3, (size, 3)), 0) for size in rng.integers(2, 6, 50)]
    weights = torch.tensor(loglinear.fit(choices, prior, 2.0), requires_grad=True)
    likelihood = sum((torch.tensor(choice.features) @ weights).log_softmax(0)[choice.right] for choice in choices)
    (likelihood - ((weights - torch.tensor(prior)) ** 2).sum()).backward()
    assert weights.grad.abs().max() < 1e-5
