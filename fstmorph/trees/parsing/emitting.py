"""How much likelier a word is under each latent state of its tag than under the tag as a whole.

There is a row for each word and tag of the treebank. It backs off to one for the rare words with its shape and ending,
and that to one for all the tag's rare words. Those rows also serve for pairs that the treebank lacks.
"""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from fstmorph.context.scorers.hmm.observations import classes_of
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.trees.parsing.backbone import TAG
from fstmorph.trees.parsing.lexicon import Lexicon

RARE, WORD_SMOOTHING, CLASS_SMOOTHING, STATE_SMOOTHING = 10, 1.0, 8.0, 0.1


class Rows:
    def __init__(self, lexicon: Lexicon, symbols: Sequence[str]) -> None:
        numbers = {name: number for number, name in enumerate(symbols)}
        pairs = [(word, numbers[TAG + tag]) for word, own in lexicon.counts.items() for tag in own]
        self._pairs = {pair: row for row, pair in enumerate(pairs)}
        classes = dict.fromkeys((_class_of(word), tag) for word, tag in pairs)
        self._classes = {pair: row for row, pair in enumerate(classes)}
        self.tags = np.array([tag for _, tag in pairs])
        self._class_of = np.array([self._classes[_class_of(word), tag] for word, tag in pairs])
        self._class_tags = np.array([tag for _, tag in classes])
        self._is_rare = np.array([sum(lexicon.counts[word].values()) <= RARE for word, _ in pairs])

    def row(self, word: str, tag: int) -> int:
        for pair in ((word, tag), (word.lower(), tag)):
            if pair in self._pairs:
                return self._pairs[pair]
        return len(self._pairs) + self._classes.get((_class_of(word), tag), len(self._classes) + tag)

    def table(self, counts: Floats, sizes: Ints) -> Floats:
        """[rows, states], from the expected counts of the treebank's pairs."""
        rare, is_state = counts * self._is_rare[:, None], np.arange(counts.shape[1]) < sizes[:, None]
        usual = _smoothed(sums_by(self.tags, counts, len(sizes)), is_state / sizes[:, None], 1e-3)
        of_tags = _smoothed(sums_by(self.tags, rare, len(sizes)), usual, 1.0)
        of_classes = _smoothed(
            sums_by(self._class_of, rare, len(self._classes)), of_tags[self._class_tags], CLASS_SMOOTHING
        )
        of_words = _smoothed(counts, of_classes[self._class_of], WORD_SMOOTHING)
        tags = np.concatenate([self.tags, self._class_tags, np.arange(len(sizes))])
        ratios = np.vstack([of_words, of_classes, of_tags]) / (usual + ~is_state)[tags]
        means = ratios.sum(1, keepdims=True) / sizes[tags, None]
        return np.asarray((ratios + STATE_SMOOTHING * (means - ratios)) * is_state[tags])


def sums_by(groups: Ints, values: Floats, count: int) -> Floats:
    cells = (groups[:, None] * values.shape[1] + np.arange(values.shape[1])).ravel()
    return np.bincount(cells, values.ravel(), count * values.shape[1]).reshape(count, -1).astype(float, copy=False)


def _smoothed(counts: Floats, prior: Floats, strength: float) -> Floats:
    return np.asarray((counts + strength * prior) / (counts.sum(1, keepdims=True) + strength))


def _class_of(word: str) -> str:
    """Its shape, and its last two letters."""
    return next(islice(classes_of(word), max(0, min(4, len(word) - 1) - 2), None))
