"""The features that a noun has in all its forms, such as its gender, as a table or a grammar lists them.

A corpus isn't asked, since its annotators' slips would become rules.
"""

from functools import lru_cache

from fstmorph.morphology.interface import Morphology
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import POS, Features, features_of, has_value
from fstmorph.text.sentence import Word

INHERENT = ("gender", "animacy")
CACHED_WORDS = 4096  # a bound on memory


class InherentFeatures:
    """Looks them up in one model.

    Attributes:
        are_used: Whether its nouns have such features at all, and it has a grammar to list them.
    """

    def __init__(self, morphology: Morphology) -> None:
        self._morphology = morphology
        self._find = lru_cache(CACHED_WORDS)(self._look_up)
        # A grammar's tags are single symbols, so the one for a gender has no part of speech.
        nouns = (features_of(tag) for tag in morphology.tagset.tags if not tag.pos or has_value(tag, POS, "noun"))
        self.are_used = bool(morphology.grammars) and any(name in noun for noun in nouns for name in INHERENT)

    def of(self, word: Word) -> Features:
        """Return the features on which all the listed nouns agree that a word or a slot may be."""
        return self._find(normalize(word.form or word.lemma), word.is_slot)

    def _look_up(self, text: str, is_lemma: bool) -> Features:
        morphology = self._morphology
        lemmas = list(dict.fromkeys((text, morphology.alphabet.lower(text))))
        if not is_lemma:
            analyses = (analysis for form in lemmas for analysis in morphology.look_up_form(form, guess=False))
            lemmas = [analysis.lemma for analysis in analyses if has_value(analysis.tag, POS, "noun")]
        tags = {tag for lemma in set(lemmas) for tag in morphology.listed_tags(lemma) if has_value(tag, POS, "noun")}
        values = {name: {features_of(tag).get(name) for tag in tags} for name in INHERENT}
        return {name: value for name, found in values.items() if len(found) == 1 for value in found if value}
