"""The part of the network that finds the word which a slot agrees with: its *controller*, such as a verb's subject.

It is taught by the treebank's trees. A slot then gains for sharing its controller's features, and if the controller is
a slot too, the two are tied. Shapes are as in `network.py`.
"""

from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers.crf.batch import neighbours_of
from fstmorph.context.scorers.crf.both_ways import through_layers
from fstmorph.runtime.backend import Array, Backend, States
from fstmorph.runtime.kernels import Ints

# A slot chooses among *places*: so many words before it, as many after it, and last, none.
LINK_REACH = 20
NO_PLACE = 2 * LINK_REACH
LINK_KEY = 16  # the width of a word's key
IMPOSSIBLE = -1e4  # a score that is finite, so that it leaves no NaN in the gradients


class Linked(NamedTuple):
    logits: Array  # [N, places]
    shares: Array  # [N, places], their probabilities
    part_scores: Array  # [N, P], what each part adds to the score of a tag that has it


def places_of(distances: Ints) -> Ints:
    """Return the place of a word that is so far after a slot, or before it if the distance is negative."""
    places = LINK_REACH + distances - (distances > 0)
    return np.where((distances == 0) | (np.abs(distances) > LINK_REACH), NO_PLACE, places)


class Links:
    """Scores each place by the word there, by the word next to that on the slot's side, and by its distance.

    The second is needed because an LSTM that has read `the sales` can't know that `manager` follows.
    """

    def __init__(self, backend: Backend, word: int, lstm: int, hidden: int, parts: int) -> None:
        self._backend = backend
        self._word_keys = backend.linear("links.word_keys", word, 2 * LINK_KEY)
        self._state_keys = [backend.linear(f"links.{side}_keys", lstm, 2 * LINK_KEY) for side in ("left", "right")]
        self._query = backend.linear("links.query", hidden, 2 * LINK_KEY + NO_PLACE + 1)
        self._gain = backend.linear("links.gain", hidden, parts)

    def keys(self, words: Array, rows: Ints, sides: list[States]) -> Array:
        """Return [2 * W, 2 * LINK_KEY]: the keys of `words[rows]` as the left LSTM saw them, and then as the right."""
        backend = self._backend
        of_words = backend.rows(self._word_keys(words), rows)
        keys = [of_words + of_states for of_states in through_layers(backend, self._state_keys, sides)]
        return backend.widened(backend.joined(keys, axis=0))

    def linked(self, hidden: Array, keys: Array, features: Array, positions: Ints, lengths: Ints) -> Linked:
        """Link the slots at these positions. `features` has a row for each of `keys`."""
        backend = self._backend
        count = len(positions)
        around, is_outside = neighbours_of(positions, lengths, LINK_REACH)
        around[:, LINK_REACH:] += lengths.sum()  # only the right LSTM saw these without seeing the slot
        query = backend.widened(self._query(hidden))
        products = query[:, None, : 2 * LINK_KEY] * backend.rows(keys, around)
        matches = products.reshape(count, NO_PLACE, 2, LINK_KEY).sum(3) / LINK_KEY**0.5
        by_own_word = matches[:, :, 0] + backend.array(IMPOSSIBLE * is_outside)
        nothing = backend.array(np.zeros((count, 1)))
        by_next_word = [matches[:, 1:LINK_REACH, 1], nothing, nothing, matches[:, LINK_REACH:-1, 1], nothing]
        logits = backend.joined([by_own_word, nothing]) + backend.joined(by_next_word) + query[:, 2 * LINK_KEY :]
        shares = backend.softmax(logits)
        gains = 2 + 2 * backend.widened(self._gain(hidden))
        return Linked(logits, shares, gains * backend.weighted_sums(features, around, shares[:, :NO_PLACE]))
