"""What a table or a grammar says of a word that the corpus lacks: that `Haustür` is a feminine noun."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.morphology import Candidate, LearnedMorphology
from fstmorph.morphology.lemma_evidence import is_word
from fstmorph.runtime.caching import CACHED_WORDS, Memo
from fstmorph.runtime.kernels import Floats
from fstmorph.runtime.unicode import normalize


class _Listed(NamedTuple):
    """The share of a word's listed analyses that has each part of a tag, or None if it has none."""

    as_form: Floats | None
    as_lemma: Floats | None  # of the analyses that have the word itself as their lemma


class Dictionary:
    """The grammars of a morphology, as evidence for the network. It remembers its answers for `room` words."""

    def __init__(self, morphology: LearnedMorphology, room: int = CACHED_WORDS) -> None:
        self._morphology = morphology
        self._listed = Memo(self._look_up, room)

    def parts(self, texts: Sequence[str], asked: Sequence[int], are_lemmas: bool) -> Floats:
        """Return [texts, parts]: the share of listed analyses with each part, for the texts at the `asked` indices."""
        shares = np.zeros((len(texts), len(self._morphology.tagset.parts)), np.float32)
        if self._morphology.grammars:
            words = [index for index in asked if texts[index] and is_word(texts[index])]
            for index, listed in zip(words, self._listed.all([texts[index] for index in words]), strict=True):
                row = listed.as_lemma if are_lemmas else listed.as_form
                if row is not None:
                    shares[index] = row
        return shares

    def _look_up(self, texts: Sequence[str]) -> Iterator[_Listed]:
        """Yield what is listed for each text as it is written, or else in small letters."""
        lower = self._morphology.alphabet.lower
        written = [normalize(text) for text in texts]
        lowered = [lower(text) for text in written]
        analyses = self._morphology.listed_analyses.all(written + lowered)
        for text, as_written, as_lowered in zip(lowered, analyses, analyses[len(texts) :], strict=False):
            listed = as_written or as_lowered
            of_lemma = [analysis for analysis in listed if lower(analysis.lemma) == text]
            yield _Listed(self._shares(listed), self._shares(of_lemma))

    def _shares(self, analyses: Sequence[Candidate]) -> Floats | None:
        if not analyses:
            return None
        tagset = self._morphology.tagset
        shares = np.zeros(len(tagset.parts), np.float32)
        for analysis in analyses:
            # A large grammar's analyses are only more or less likely to be the corpus's tags.
            share = analysis.probability if self._morphology.has_large_grammar else 1 / len(analyses)
            shares[tagset.part_numbers(analysis.tag)] += share
        return shares
