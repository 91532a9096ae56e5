"""Letter case, as a step of its own.

Transducers hold base forms, whose case follows the lemma: `cats` for `Cats`, `DVDs` for `DVDs`. A
`Casing` turns a base form into the written one. In a corpus the scorer predicts it; in typed text
it follows from what was typed, the start of the sentence and the lemma's habit.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import IntEnum
from typing import Any

from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import Sentence, Word

HABIT_SHARE = 0.7
HABIT_PRIOR_WORDS = 3
ACRONYM_SHARE = 1 / 3
SHORT_WORD = 3


class Casing(IntEnum):
    BASE = 0
    CAPITAL = 1
    UPPER = 2
    LOWER = 3


@dataclass(frozen=True, slots=True)
class Alphabet:
    """Case mapping. With `dotted_i`, as in Turkish, i pairs with İ and ı with I."""

    dotted_i: bool = False

    def lower(self, text: str) -> str:
        # Python would lower İ to two characters.
        return (text.replace("I", "ı") if self.dotted_i else text).replace("İ", "i").lower()

    def upper(self, text: str) -> str:
        return (text.replace("i", "İ") if self.dotted_i else text).upper()

    def apply(self, casing: Casing, form: str) -> str:
        if casing == Casing.CAPITAL:
            first = form[:1]
            return (self.upper(first) if first == "i" else first.title()) + form[1:]
        if casing == Casing.UPPER:
            return self.upper(form)
        return self.lower(form) if casing == Casing.LOWER else form

    def base_form(self, lemma: str, form: str) -> str:
        """The form in its lemma's case, unless no `Casing` would lead back to it (`McAfee` from `mcafee`)."""
        base = self.in_case_of(lemma, self.lower(form))
        return base if self.casings(base, form) else form

    def casings(self, base: str, form: str) -> list[Casing]:
        return [casing for casing in Casing if self.apply(casing, base) == form]

    def in_case_of(self, lemma: str, form: str) -> str:
        """Give the letters that a form shares with its lemma the case that they have there."""
        lowered = self.lower(lemma)
        if lowered == lemma:
            return form
        if form.startswith(lowered):
            return lemma + form[len(lemma) :]
        letters = list(form)
        for in_lemma, in_form, size in SequenceMatcher(None, lowered, form, autojunk=False).get_matching_blocks():
            if size > 1 or in_form == in_lemma:  # the i of `mine` isn't that of `I`
                letters[in_form : in_form + size] = lemma[in_lemma : in_lemma + size]
        form = "".join(letters)
        lost_capital = len(lemma) > 1 and lemma[0].isupper() and form.islower()  # `Better` from `Good`
        return self.apply(Casing.CAPITAL, form) if lost_capital else form


@dataclass(frozen=True, slots=True)
class CaseHabits:
    """Which words take a capital in mid-sentence although their lemma has none.

    That is a habit of whole parts of speech where a treebank lowers the lemmas of names or of German
    nouns, and of single lemmas such as `i`. `exceptions` are the lemmas that differ from their part of speech.
    `acronyms` are the lower-case lemmas whose capitals are no shouting: `DVD` gives `DVDs`, but `CITY` `CITIES`.
    """

    alphabet: Alphabet
    capitalized_pos: frozenset[str]
    exceptions: frozenset[tuple[str, str]]
    acronyms: frozenset[str]
    capital_lemmas: Mapping[str, float]

    def keeps_capital(self, pos: str, is_first: bool) -> float:
        """How often a word of this kind that has a capital has one in its lemma too."""
        return self.capital_lemmas.get(f"{pos} {is_first}", 0.9 if pos == "PROPN" else 0.2)

    def takes_capital(self, lemma: str, pos: str) -> bool:
        return (pos in self.capitalized_pos) != ((lemma, pos) in self.exceptions)

    @staticmethod
    def learn(sentences: Sequence[Sentence]) -> "CaseHabits":
        seen: Counter[tuple[str, str]] = Counter()
        capitals: Counter[tuple[str, str]] = Counter()
        for sentence in sentences:
            for word in sentence.words[first_word(sentence) + 1 :]:
                if word.lemma[:1].islower():
                    for key in ((normalize(word.lemma), word.tag.pos), ("", word.tag.pos)):
                        seen[key] += 1
                        capitals[key] += word.form[:1].isupper()
        prior = {pos: capitals[lemma, pos] / count for (lemma, pos), count in seen.items() if not lemma}
        capitalized = frozenset(pos for pos, share in prior.items() if share > HABIT_SHARE)
        exceptions = frozenset(
            (lemma, pos)
            for (lemma, pos), count in seen.items()
            if (capitals[lemma, pos] + HABIT_PRIOR_WORDS * prior[pos] > HABIT_SHARE * (count + HABIT_PRIOR_WORDS))
            != (pos in capitalized)
        )
        alphabet = Alphabet(_has_dotted_i(sentences))
        return CaseHabits(alphabet, capitalized, exceptions, _acronyms(sentences, alphabet), _capital_lemmas(sentences))

    def to_json(self) -> dict[str, Any]:
        return {
            "dotted_i": self.alphabet.dotted_i,
            "capitalized_pos": sorted(self.capitalized_pos),
            "exceptions": sorted(self.exceptions),
            "acronyms": sorted(self.acronyms),
            "capital_lemmas": self.capital_lemmas,
        }

    @staticmethod
    def from_json(data: dict[str, Any]) -> "CaseHabits":
        exceptions = frozenset((lemma, pos) for lemma, pos in data["exceptions"])
        capitalized, acronyms = frozenset(data["capitalized_pos"]), frozenset(data["acronyms"])
        return CaseHabits(Alphabet(data["dotted_i"]), capitalized, exceptions, acronyms, data.get("capital_lemmas", {}))


def first_word(sentence: Sentence, start: int = 0, stop: int | None = None) -> int:
    """The index of the first word in the span that isn't punctuation."""
    return next((index for index, word in enumerate(sentence.words[start:stop], start) if word.is_spelled), start)


def in_capitals(text: str) -> bool:
    """A lone `I` or `A` doesn't count."""
    return len(text) > 1 and text.isupper()


def is_shouted(words: Sequence[Word]) -> bool:
    """Whether the words around the slots are all in capitals."""
    forms = [word.form for word in words]
    return "".join(forms).isupper() and any(map(in_capitals, forms))


def _acronyms(sentences: Sequence[Sentence], alphabet: Alphabet) -> frozenset[str]:
    seen: Counter[str] = Counter()
    capitals: Counter[str] = Counter()
    for word in (word for sentence in sentences if not is_shouted(sentence.words) for word in sentence.words):
        lemma = alphabet.lower(normalize(word.lemma))
        seen[lemma] += 1
        capitals[lemma] += normalize(word.form).startswith(alphabet.upper(lemma))
    # A short word has the benefit of the doubt, as `url` needs if it was seen once.
    likely = (w for w, count in seen.items() if capitals[w] + (len(w) <= SHORT_WORD) / 2 >= ACRONYM_SHARE * count)
    return frozenset(lemma for lemma in likely if lemma.islower())


def _capital_lemmas(sentences: Sequence[Sentence]) -> dict[str, float]:
    """Each word counts once, since it is for unseen ones."""
    seen: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    firsts = ((sentence, first_word(sentence)) for sentence in sentences)
    words = {
        (own.form, own.lemma, f"{own.tag.pos} {at == first}")
        for sentence, first in firsts
        for at, own in enumerate(sentence.words)
    }
    for form, lemma, kind in words:
        if lemma and form[:1].isupper():
            seen[kind] += 1
            kept[kind] += lemma[0].isupper()
    return {kind: round((kept[kind] + 0.5) / (count + 1), 3) for kind, count in sorted(seen.items())}


def _has_dotted_i(sentences: Sequence[Sentence]) -> bool:
    initials = Counter(
        (normalize(word.lemma)[:1], normalize(word.form)[:1]) for sentence in sentences for word in sentence.words
    )
    return initials["i", "İ"] + initials["ı", "I"] > initials["i", "I"]
