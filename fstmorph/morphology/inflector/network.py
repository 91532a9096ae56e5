"""The inflector's network, written once for any `Backend`.

Training runs its decoder over whole sequences of actions, and the search runs it a step at a time.

Shapes: B words, L letters in the longest source with its edge, N actions that are to be picked, W the width.
"""

from typing import NamedTuple

import numpy as np

from fstmorph.morphology.inflector.actions import WRITE
from fstmorph.runtime.backend import Array, Backend
from fstmorph.runtime.kernels import Floats, Ints

# The standard deviations of the first weights. These are judgements.
EMBEDDING_SPREAD = 0.5
TAG_SPREAD = 0.2


class Encoding(NamedTuple):
    """Some tasks, as the decoder reads them."""

    letters: Array  # [B * L, W], a vector for each letter, which has seen the whole of its word
    longest: int  # L
    before_decoder: Array  # [tasks, W], what a task's tags add to the decoder's input
    after_decoder: Array  # [tasks, W], and to its output


class Network:
    """Two LSTMs read the source, and a third picks each action from the letter under the pointer and the tags."""

    def __init__(self, backend: Backend, letter_count: int, condition_size: int, width: int) -> None:
        self._backend = backend
        self._width = width
        half = width // 2
        action_count = WRITE + letter_count
        self._letters = backend.weights("letters.weight", (letter_count, half), EMBEDDING_SPREAD)
        self._rightward = backend.lstm("rightward", half, half)
        self._leftward = backend.lstm("leftward", half, half)
        self._attended = backend.linear("attended", 3 * half, width)  # from a letter and both LSTMs' outputs there
        self._actions = backend.weights("actions.weight", (action_count, width), EMBEDDING_SPREAD)
        self._tag = backend.linear("tag", condition_size, 2 * width, TAG_SPREAD)
        self.decoder = backend.lstm("decoder", width, width)
        self._mix = backend.linear("mix", width, width)
        self._output = backend.linear("output", width, action_count)

    def encode(self, sources: Ints, lengths: Ints, conditions: Floats) -> Encoding:
        """Encode padded words [B, L] of these lengths, and the tasks' rows of `sources.conditions`."""
        backend = self._backend
        count, longest = sources.shape
        padded_lengths = np.full(count, longest)
        # These positions reverse each word, and leave its padding at the end.
        mirrored = (lengths[:, None] - 1 - np.arange(longest)).clip(min=0) + longest * np.arange(count)[:, None]
        letters = backend.dropout(backend.rows(self._letters, sources.ravel()))
        rightward = backend.in_order(self._rightward(letters, np.arange(sources.size), padded_lengths))
        reversed_states = backend.in_order(self._leftward(letters, mirrored.ravel(), padded_lengths))
        leftward = backend.rows(reversed_states, mirrored.ravel())
        vectors = self._attended(backend.dropout(backend.joined([letters, rightward, leftward])))
        tags = self._tag(backend.array(conditions))
        return Encoding(vectors, longest, tags[:, : self._width], tags[:, self._width :])

    def decoder_inputs(self, encoding: Encoding, tasks: Ints, words: Ints, pointers: Ints, last_actions: Ints) -> Array:
        """Return [N, W], given for each action its task, that task's word, the pointer, and the action before."""
        backend = self._backend
        attended = backend.rows(encoding.letters, words * encoding.longest + pointers)
        inputs = attended + backend.rows(self._actions, last_actions) + backend.rows(encoding.before_decoder, tasks)
        return backend.dropout(inputs)

    def decoder_states(self, inputs: Array, lengths: Ints) -> Array:
        """Return the decoder's state after each input, for whole sequences of actions that are given end to end."""
        return self._backend.in_order(self.decoder(inputs, np.arange(len(inputs)), lengths))

    def action_logits(self, encoding: Encoding, tasks: Ints, hidden: Array) -> Array:
        """Return [N, actions], given the decoder's outputs [N, W]."""
        backend = self._backend
        mixed = backend.relu(self._mix(hidden) + backend.rows(encoding.after_decoder, tasks))
        return backend.widened(self._output(backend.dropout(hidden + mixed)))
