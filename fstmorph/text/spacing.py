"""Forms that lean on a neighbour, like `n't` and the `wo` before it. They are wrong where the writer put a space.

So `do{not}` gives `don't`, and `do {not}` gives `do not`. An elided form such as `l'` is the exception: nobody would
type `{le}{hôtel}`, so it takes the space after it away.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.unicode import LAYOUT_MARKS, apostrophe_spellings, normalize, with_apostrophe
from fstmorph.text.sentence import Sentence, Word

BOUND_SHARE = 0.6  # a form is bound if it touches a neighbour more often than this; a judgement
APOSTROPHES = "'’"

# What `BoundForms.fit` answers. Higher is better.
LACKS_NEIGHBOUR = -1  # the slot doesn't touch a neighbour that the form needs
FREE = 0  # the form needs no neighbour
HAS_NEIGHBOUR = 1  # the slot touches each one that it needs

LemmaAndForm = tuple[str, str]  # both normalized, and in small letters


@frozen()
class BoundForms:
    """The forms that are mostly written against the word before, and those written against the word after."""

    to_previous: frozenset[LemmaAndForm]
    to_next: frozenset[LemmaAndForm]
    offers_elided: bool = True  # before a space. With sound rules it is they that elide.

    @staticmethod
    def learn(sentences: Sequence[Sentence]) -> "BoundForms":
        """Find the bound forms of a corpus."""
        seen: Counter[LemmaAndForm] = Counter()
        touching_previous: Counter[LemmaAndForm] = Counter()
        touching_next: Counter[LemmaAndForm] = Counter()
        for sentence in sentences:
            for index, word in enumerate(sentence.words):
                key = _key(word.lemma, word.form)
                seen[key] += 1
                if _touches_previous(sentence, index):
                    touching_previous[key] += 1
                if _touches_next(sentence, index):
                    touching_next[key] += 1
        return BoundForms(_bound(touching_previous, seen), _bound(touching_next, seen))

    def has_any(self, lemma: str) -> bool:
        """Return whether the lemma has a bound form. Few have, and every form of the others is FREE."""
        return normalize(lemma).lower() in self._lemmas

    @cached_property
    def _lemmas(self) -> frozenset[str]:
        return frozenset(lemma for lemma, _ in self.to_previous | self.to_next)

    def fit(self, sentence: Sentence, index: int, lemma: str, form: str) -> int:
        """Rate how well a lemma's form suits the spacing around the slot at `index`.

        Returns:
            FREE if the form needs no neighbour, HAS_NEIGHBOUR if the slot touches each one that it needs,
            and otherwise LACKS_NEIGHBOUR.
        """
        needs_previous = _holds(self.to_previous, lemma, form)
        needs_next = _holds(self.to_next, lemma, form)
        if not (needs_previous or needs_next):
            return FREE
        if needs_previous and not _touches_previous(sentence, index):
            return LACKS_NEIGHBOUR
        if needs_next and not _touches_next(sentence, index):
            is_before_word = index + 1 < len(sentence.words) and sentence.words[index + 1].is_spelled
            return FREE if self.offers_elided and is_before_word and self.is_elided(form) else LACKS_NEIGHBOUR
        return HAS_NEIGHBOUR

    def is_bound(self, lemma: str, form: str) -> bool:
        return self.is_clitic(lemma, form) or _holds(self.to_next, lemma, form)

    def is_clitic(self, lemma: str, form: str) -> bool:
        """Tell whether a form leans on the word before it."""
        return _holds(self.to_previous, lemma, form)

    def is_elided(self, form: str) -> bool:
        """Tell whether a form has lost its end to the next word, as `l'` has."""
        return with_apostrophe(normalize(form), "'").lower() in self.elided

    @cached_property
    def elided(self) -> frozenset[str]:
        """The words that lean on the next one and end in an apostrophe, with `'` for that."""
        words = (form for _, form in self.to_next if form[:1].isalpha())
        return frozenset(with_apostrophe(form, "'") for form in words if form.endswith(tuple(APOSTROPHES)))

    def to_json(self) -> dict[str, Any]:
        """Return the forms as a model's folder keeps them."""
        return {"to_previous": sorted(self.to_previous), "to_next": sorted(self.to_next)}

    @staticmethod
    def from_json(data: dict[str, Any]) -> "BoundForms":
        """Read what `to_json` wrote."""
        return BoundForms(frozenset(map(tuple, data["to_previous"])), frozenset(map(tuple, data["to_next"])))


def has_space_after(word: Word) -> bool:
    """Tell whether a reader sees a space after the word. Beside a slot, the spacing may hold invisible characters."""
    return bool(word.space_after.strip(LAYOUT_MARKS))


def _key(lemma: str, form: str) -> LemmaAndForm:
    return normalize(lemma).lower(), normalize(form).lower()


def _holds(forms: frozenset[LemmaAndForm], lemma: str, form: str) -> bool:
    """Tell whether a form is among these, with any kind of apostrophe."""
    lemma, form = _key(lemma, form)
    return any((lemma, spelling) in forms for spelling in apostrophe_spellings(form))


def _bound(touching: Counter[LemmaAndForm], seen: Counter[LemmaAndForm]) -> frozenset[LemmaAndForm]:
    """Return the reduced forms that mostly touch the neighbour on one side."""
    return frozenset(key for key, count in touching.items() if count > BOUND_SHARE * seen[key] and _is_reduced(*key))


def _is_reduced(lemma: str, form: str) -> bool:
    """Tell whether a form is shorter than its lemma or gains an apostrophe.

    A bound form does one or the other, while any word may happen to touch a clitic.
    """
    return len(form) < len(lemma) or any(mark in form and mark not in lemma for mark in APOSTROPHES)


def _touches_previous(sentence: Sentence, index: int) -> bool:
    """Tell whether a word, and not punctuation, comes right before this one with no space."""
    words = sentence.words
    return index > 0 and not has_space_after(words[index - 1]) and words[index - 1].is_spelled


def _touches_next(sentence: Sentence, index: int) -> bool:
    """Tell whether a word, and not punctuation, comes right after this one with no space."""
    words = sentence.words
    return index + 1 < len(words) and not has_space_after(words[index]) and words[index + 1].is_spelled


NO_BOUND_FORMS = BoundForms(frozenset(), frozenset())
