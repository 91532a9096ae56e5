"""Weighing a stream's readings with a model that has other tags, those of its treebank.

The model's lattice says how likely each of its tags is at each word. A reading is as likely as the tags that it may
stand for, and gains if it has the lemma that goes with them.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fstmorph.context.choosing.chooser import Weigher
from fstmorph.context.choosing.cues import symbol_count
from fstmorph.context.interfaces import Tagger
from fstmorph.morphology import LearnedMorphology
from fstmorph.morphology.analyzers.scoring import Weights
from fstmorph.morphology.tag_symbols import CACHED_TAGS
from fstmorph.runtime.cpu_backend import log_softmax
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.text.features import features_of, joined_tag
from fstmorph.text.morphemes import Morphemes
from fstmorph.text.streams import Cohort
from fstmorph.text.tags import Tag

# These are judgements.
SAME_LEMMA = 2.0  # log odds
SYMBOL = -0.3  # for each tag and morpheme, since the simpler reading is mostly the one that is meant


class TagWeigher(Weigher):
    """Matches readings to tags as the model's own analyzer has taught it, or else by the tags' names."""

    def __init__(self, tagger: Tagger, morphology: LearnedMorphology) -> None:
        self._tagger = tagger
        self._tagset = morphology.tagset
        self._correspondence = morphology.correspondence
        self._by_names = Weights.untrained(morphology.tagset, {})
        grammars = morphology.grammars
        self._symbols = {grammar.symbols.name_of(symbol): symbol for grammar in grammars for symbol in grammar.tags}
        self._meanings = {symbol: tag for grammar in grammars for symbol, tag in grammar.tags.items()}
        self._log_odds = lru_cache(CACHED_TAGS // 8)(self._find_log_odds)
        self._number = lru_cache(CACHED_TAGS)(lambda tag: self._tagset.numbers[self._tagset.nearest(tag)])

    def probabilities(self, sentences: Sequence[Sequence[Cohort]]) -> Floats:
        trellis, tags, lemmas = self._tagger.analyses([[word.form or "_" for word in words] for words in sentences])
        marginals = trellis.marginals()
        numbers = np.array(list(map(self._number, tags)))
        by_word = []
        for position, cohort in enumerate(word for words in sentences for word in words):
            if len(cohort.readings) < 2:
                by_word.append(np.ones(1))
                continue
            nodes = trellis.nodes_at(position)
            best_lemmas = np.array([best.lemma.casefold() for best, *_ in lemmas[nodes]])
            scores = np.array([self._scores(reading, numbers[nodes], best_lemmas) for reading in cohort.readings])
            by_word.append(np.exp(log_softmax(scores.T)).T @ marginals[nodes])
        return np.concatenate(by_word)

    def _scores(self, reading: Morphemes, numbers: Ints, lemmas: NDArray[np.str_]) -> Floats:
        lemma, tags = reading[0]
        has_lemma = lemmas == lemma.casefold()
        return np.asarray(self._log_odds(tags)[numbers] + SAME_LEMMA * has_lemma + SYMBOL * symbol_count(reading))

    def _find_log_odds(self, names: tuple[str, ...]) -> Floats:
        """Return the log odds that a morpheme with these tags goes with each of the corpus's."""
        correspondence = self._correspondence
        symbols = [self._symbols.get(name, name) for name in names]
        if correspondence and (known := tuple(one for one in symbols if one in correspondence.grammar.tags)):
            return correspondence.scores_of(known)
        tag = joined_tag([self._meanings.get(symbol) or Tag.parse(symbol) for symbol in symbols])
        [scores] = self._by_names.scores(self._by_names.described([()], [features_of(tag)]))
        return np.asarray(scores)
