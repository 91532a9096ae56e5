"""How much likelier a word is under each latent state of its tag than under the tag as a whole.

The lexicon gives p(word | tag), and this ratio turns it into p(word | state). The ratios are a table with a column
for each state, and three kinds of rows, each of which is smoothed toward the next:

1. one for each word and tag of the treebank, such as `cats` as NNS;
2. one for each class and tag, such as the rare NNS in small letters that end in -ts;
3. one for each tag, from all its rare words.

A word and tag that the treebank lacks get a row of the second kind, or else of the third.
"""

from collections.abc import Sequence

import numpy as np

from fstmorph.context.scorers.hmm.observations import classes_of
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.trees.parsing.backbone import TAG
from fstmorph.trees.parsing.lexicon import TagLexicon

# These values are judgements. A smoothing strength is how many occurrences the wider distribution counts for.
RARE_COUNT = 10  # a word that is seen at most this often stands for unseen ones
WORD_SMOOTHING = 1.0  # of a word toward its class
CLASS_SMOOTHING = 8.0  # of a class toward its tag's rare words
RARE_SMOOTHING = 1.0  # of a tag's rare words toward all its words
TAG_SMOOTHING = 1e-3  # of all a tag's words toward an even distribution, which keeps every state above zero
STATE_SMOOTHING = 0.1  # the share by which a ratio is drawn toward the mean of its row


class WordRows:
    """Numbers the rows of the table of ratios, and estimates the table. A tag is its symbol's number in the backbone.

    `pair_tags` has the tag of each row of the first kind, which is a pair of a word and a tag.
    """

    def __init__(self, lexicon: TagLexicon, symbols: Sequence[str]) -> None:
        symbol_numbers = {name: number for number, name in enumerate(symbols)}
        self._symbol_count = len(symbols)
        self._pairs: dict[tuple[str, int], int] = {}  # by word and tag
        self._classes: dict[tuple[str, int], int] = {}  # by class and tag
        pair_classes = []
        is_rare = []
        for word, tag_counts in lexicon.counts.items():
            word_class = _class_of(word)
            for label in tag_counts:
                tag = symbol_numbers[TAG + label]
                self._pairs[word, tag] = len(self._pairs)
                pair_classes.append(self._classes.setdefault((word_class, tag), len(self._classes)))
                is_rare.append(sum(tag_counts.values()) <= RARE_COUNT)
        self.pair_tags = np.array([tag for _, tag in self._pairs])
        self._pair_classes = np.array(pair_classes)
        self._is_pair_rare = np.array(is_rare)
        self._class_tags = np.array([tag for _, tag in self._classes])

    def __len__(self) -> int:
        return len(self._pairs) + len(self._classes) + self._symbol_count

    def row(self, word: str, tag: int) -> int:
        """Return the narrowest row that there is for a word under a tag."""
        for pair in ((word, tag), (word.lower(), tag)):
            if pair in self._pairs:
                return self._pairs[pair]
        class_number = self._classes.get((_class_of(word), tag))
        if class_number is not None:
            return len(self._pairs) + class_number
        return len(self._pairs) + len(self._classes) + tag

    def ratios(self, counts: Floats, sizes: Ints) -> Floats:
        """Estimate the table, [rows, states], from the expected counts of the treebank's pairs, [pairs, states].

        `sizes` has each symbol's number of states. The columns past those are zero.
        """
        symbol_count = len(sizes)
        is_state = np.arange(counts.shape[1]) < sizes[:, None]
        rare_counts = np.where(self._is_pair_rare[:, None], counts, 0)

        # Each of these has p(state | ...) in its rows.
        even = is_state / sizes[:, None]
        given_tag = _smoothed(sum_rows_by(self.pair_tags, counts, symbol_count), even, TAG_SMOOTHING)
        given_rare = _smoothed(sum_rows_by(self.pair_tags, rare_counts, symbol_count), given_tag, RARE_SMOOTHING)
        class_counts = sum_rows_by(self._pair_classes, rare_counts, len(self._classes))
        given_class = _smoothed(class_counts, given_rare[self._class_tags], CLASS_SMOOTHING)
        given_word = _smoothed(counts, given_class[self._pair_classes], WORD_SMOOTHING)

        # By Bayes's rule, p(word | state) / p(word | tag) is p(state | word) / p(state | tag).
        row_tags = np.concatenate([self.pair_tags, self._class_tags, np.arange(symbol_count)])
        ratios = np.vstack([given_word, given_class, given_rare]) / np.where(is_state, given_tag, 1)[row_tags]
        means = ratios.sum(1, keepdims=True) / sizes[row_tags, None]
        return np.where(is_state[row_tags], ratios + STATE_SMOOTHING * (means - ratios), 0)


def sum_rows_by(groups: Ints, rows: Floats, group_count: int) -> Floats:
    """Return the sum of each group's rows, as [groups, columns]. `groups` has the group of each row."""
    width = rows.shape[1]
    cells = (groups[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cells, rows.ravel(), group_count * width).reshape(group_count, -1).astype(float, copy=False)


def _smoothed(counts: Floats, prior: Floats, strength: float) -> Floats:
    """Turn each row of counts into a distribution, as if its row of `prior` had been seen `strength` times too."""
    return np.asarray((counts + strength * prior) / (counts.sum(1, keepdims=True) + strength))


def _class_of(word: str) -> str:
    """Return the class of a word's shape and last two letters. For a very short word it is the narrowest there is."""
    # The widest four classes are: two letters, one letter, the shape alone, and any word.
    widest_four = list(classes_of(word))[-4:]
    return widest_four[0]
