"""The inflector's trained networks, run one action at a time in numpy.

They compute what `training.inflector.network` does, and the weights have the names that torch gave them there. Every
weight has a first axis for the networks of the ensemble.

Shapes: K networks, H hypotheses, W the width.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from fstmorph.morphology.inflector.actions import EDGE
from fstmorph.runtime.kernels import Arrays, Floats, Ints
from fstmorph.runtime.matrices import Matrix


class LstmState(NamedTuple):
    """What an LSTM remembers, each as [K, H, W]."""

    hidden: Floats
    cell: Floats

    @staticmethod
    def zeros_like(values: Floats) -> "LstmState":
        return LstmState(np.zeros_like(values), np.zeros_like(values))

    def take(self, rows: Ints) -> "LstmState":
        return LstmState(self.hidden[:, rows], self.cell[:, rows])


class TagContributions(NamedTuple):
    """What a task's tags add to the decoder's input and to its output, each as [K, H, W]."""

    before_decoder: Floats
    after_decoder: Floats

    def take(self, rows: Ints) -> "TagContributions":
        return TagContributions(self.before_decoder[:, rows], self.after_decoder[:, rows])


class Ensemble:
    """One or more networks of the same shape, run side by side."""

    def __init__(self, weights: Arrays) -> None:
        self._weights = weights
        self._letter_vectors = weights["letters.weight"].astype(np.float32)
        self._action_vectors = weights["actions.weight"].astype(np.float32)
        self._matrices = cache(self._make_matrices)

    def encode_words(self, words: Sequence[list[int]]) -> Floats:
        """Return [K, words, letters, W]: a vector for each letter, which has seen the whole of its word."""
        lengths = np.array([len(word) for word in words])
        longest = lengths.max()
        padded = np.array([word + [EDGE] * (longest - len(word)) for word in words])
        letters = self._letter_vectors[:, padded]
        # These indices reverse each word, and leave its padding at the end.
        rows = np.arange(len(words))[:, None]
        mirrored = (lengths[:, None] - 1 - np.arange(longest)).clip(0)
        rightward = self._run_lstm("rightward", letters)
        leftward = self._run_lstm("leftward", letters[:, rows, mirrored])[:, rows, mirrored]

        joined = np.concatenate([letters, rightward, leftward], axis=3)
        networks = len(joined)
        vectors = self._linear("attended", joined.reshape(networks, padded.size, -1))
        return vectors.reshape(networks, *padded.shape, -1)

    def encode_tags(self, conditions: Floats) -> TagContributions:
        """Return the vectors for each row of `sources.conditions`."""
        return TagContributions(*np.split(self._linear("tag", conditions), 2, axis=2))

    def next_action(
        self, attended: Floats, last_actions: Ints, tags: TagContributions, state: LstmState
    ) -> tuple[Floats, LstmState]:
        """Return the logits [K, H, actions] of each hypothesis's next action, and the decoder's new state.

        `attended` is [K, H, W], the vector of the letter under each pointer.
        """
        inputs = attended + self._action_vectors[:, last_actions] + tags.before_decoder
        state = self._lstm_step("decoder", inputs, state)
        mixed = np.maximum(self._linear("mix", state.hidden) + tags.after_decoder, 0)
        return self._linear("output", state.hidden + mixed), state

    def _run_lstm(self, name: str, letters: Floats) -> Floats:
        """Return the LSTM's output after each letter, in the shape of `letters`."""
        outputs = np.zeros_like(letters)
        state = LstmState.zeros_like(letters[:, :, 0])
        for position in range(letters.shape[2]):
            state = self._lstm_step(name, letters[:, :, position], state)
            outputs[:, :, position] = state.hidden
        return outputs

    def _lstm_step(self, name: str, inputs: Floats, state: LstmState) -> LstmState:
        gates = self._linear(name, inputs, "_ih_l0") + self._linear(name, state.hidden, "_hh_l0")
        input_gate, forget_gate, new_content, output_gate = np.split(gates, 4, axis=2)  # in torch's order
        cell = _sigmoid(forget_gate) * state.cell + _sigmoid(input_gate) * np.tanh(new_content)
        return LstmState(_sigmoid(output_gate) * np.tanh(cell), cell)

    def _linear(self, name: str, values: Floats, suffix: str = "") -> Floats:
        """Apply each network's layer to its own rows of `values`, or to the same rows if there is no axis K."""
        matrices = self._matrices(name, suffix)
        rows_by_network = np.broadcast_to(values, (len(matrices), *values.shape[-2:]))
        return np.stack([matrix(rows) for matrix, rows in zip(matrices, rows_by_network, strict=True)])

    def _make_matrices(self, name: str, suffix: str) -> list[Matrix]:
        weights = self._weights[f"{name}.weight{suffix}"]
        biases = self._weights[f"{name}.bias{suffix}"]
        return list(map(Matrix, weights, biases))


def _sigmoid(values: Floats) -> Floats:
    return np.tanh(values / 2) / 2 + 0.5  # unlike exp, tanh can't overflow
