"""Variants of one lemma and tag that follow a neighbour's sound: `an` before a vowel, `lo` before `st`.

A rule is the letters at a neighbour's near edge, with the variants' counts there.
"""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats
from fstmorph.text.tags import Tag

LONGEST_EDGE = 4  # letters of a neighbour that a rule may look at
SMOOTHING = 3.0  # the estimate from fewer letters counts as this many uses
Rules = dict[str, dict[str, int]]  # by edge


@frozen(slots=True)
class Sounds:
    """The rules that a corpus gave for choosing among variants."""

    rules: Mapping[str, Mapping[str, Rules]]  # by lemma and tag

    def odds(
        self, lemma: str, tags: Sequence[Tag], keys: Sequence[str], shares: Floats, left: str, right: str
    ) -> Floats:
        """Return each tag's `shares` [tags, keys], reweighed by the rules that these neighbours meet."""
        odds = np.array(shares)
        for row, tag in enumerate(tags) if lemma in self.rules else ():
            rules = self.rules[lemma].get(_name(tag), {})
            for edges in _edges(left, right):
                estimate = shares[row]
                for counts in (rules[edge] for edge in edges if edge in rules):
                    seen = np.array([counts.get(key, 0) for key in keys]) * (estimate > 0)
                    estimate = (seen + SMOOTHING * estimate) / (seen.sum() + SMOOTHING)
                odds[row] *= estimate / (shares[row] + 1e-300)
        return odds


def _edges(left: str, right: str) -> Iterator[list[str]]:
    """Read away from the word. Decomposed, so that `é` starts as `e` does, and Hangul ends in its last sound."""
    for side, text in (("<", unicodedata.normalize("NFD", left)[::-1]), (">", unicodedata.normalize("NFD", right))):
        yield [side + text[: length + 1] for length in range(min(LONGEST_EDGE, len(text)))]


def _name(tag: Tag) -> str:
    return " ".join(sorted(tag.parts))
