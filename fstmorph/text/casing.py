"""Letter case, as a step of its own.

What typed text asks for is in `typed_case.py`, and `context/orthography.py` applies it to a slot's forms.

Transducers hold base forms, whose case follows the lemma: `cats` for `Cats`, `DVDs` for `DVDs`. A
`Casing` turns a base form into the written one. In a corpus the scorer predicts it; in typed text
it follows from what was typed, the start of the sentence and the lemma's habit.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any

from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import Sentence, Word

# These values are judgements.
HABIT_SHARE = 0.7  # a capital is a habit if more than this share of the words in mid-sentence have one
HABIT_PRIOR_WORDS = 3  # a lemma starts as if seen this often, with the share of its part of speech
ACRONYM_SHARE = 1 / 3  # a lemma is an acronym if at least this share of its words have it in capitals
SHORT_WORD = 3  # the most letters of a lemma that may well be an acronym
SHORT_WORD_CREDIT = 0.5  # such a lemma counts as seen in capitals this much more often
LEAST_SHARE = 0.0005  # shares are saved with three decimals, so a rarer one would be taken for impossible
# The chance that a word's capital is in its lemma too, where the corpus doesn't tell.
NAME_KEEPS_CAPITAL = 0.9
OTHER_WORD_KEEPS_CAPITAL = 0.2

ALL_LEMMAS = ""  # stands in for the lemma in the counts of a whole part of speech


class Casing(IntEnum):
    """A way to write a base form: as it is, with a first capital, all in capitals, or all in small letters."""

    BASE = 0
    CAPITAL = 1
    UPPER = 2
    LOWER = 3


@frozen(slots=True)
class Alphabet:
    """Maps letters between the cases. With `dotted_i`, as in Turkish, i pairs with İ and ı with I."""

    dotted_i: bool = False

    def lower(self, text: str) -> str:
        """Return the text in small letters."""
        if self.dotted_i:
            text = text.replace("I", "ı")
        return text.replace("İ", "i").lower()  # Python would lower İ to two characters

    def upper(self, text: str) -> str:
        """Return the text in capitals."""
        if self.dotted_i:
            text = text.replace("i", "İ")
        return text.upper()

    def apply(self, casing: Casing, form: str) -> str:
        """Return a base form as it is written in the given casing."""
        if casing == Casing.CAPITAL:
            initial = form[:1]
            capital = self.upper(initial) if initial == "i" else initial.title()
            return capital + form[1:]
        if casing == Casing.UPPER:
            return self.upper(form)
        if casing == Casing.LOWER:
            return self.lower(form)
        return form

    def base_form(self, lemma: str, form: str) -> str:
        """Return a written form in its lemma's case: `cats` for `Cats`.

        The form stays as it is if no `Casing` would lead back to it, as none gives `McAfee` from `mcafee`.
        """
        base = self.in_case_of(lemma, self.lower(form))
        return base if self.casings(base, form) else form

    def casings(self, base: str, form: str) -> list[Casing]:
        """Return the casings that turn the base form into the written one."""
        return [casing for casing in Casing if self.apply(casing, base) == form]

    def with_capitals_of(self, typed: str, word: str) -> str:
        """Return a word that stands for a typed one, with a first capital or all in capitals if that is."""
        if typed == self.lower(typed):
            return word
        return self.apply(Casing.UPPER if in_capitals(typed) else Casing.CAPITAL, word)

    def in_case_of(self, lemma: str, form: str) -> str:
        """Give the letters that a form shares with its lemma the case that they have there: `iPhones` for `iphones`."""
        from difflib import SequenceMatcher

        lowered = self.lower(lemma)
        if lowered == lemma:
            return form
        if form.startswith(lowered):
            return lemma + form[len(lemma) :]
        letters = list(form)
        for in_lemma, in_form, size in SequenceMatcher(None, lowered, form, autojunk=False).get_matching_blocks():
            if size > 1 or in_form == in_lemma:  # a lone letter elsewhere is chance: the i of `mine` isn't that of `I`
                letters[in_form : in_form + size] = lemma[in_lemma : in_lemma + size]
        form = "".join(letters)
        lost_capital = len(lemma) > 1 and lemma[0].isupper() and form.islower()  # `Better` from `Good`
        return self.apply(Casing.CAPITAL, form) if lost_capital else form


@frozen(slots=True)
class CaseHabits:
    """How a corpus uses capitals.

    Some words take a capital in mid-sentence although their lemma has none. That is a habit of whole parts of speech
    where a treebank lowers the lemmas of names or of German nouns, and of single lemmas such as `i`.

    Attributes:
        alphabet: How the language maps letters between the cases.
        capitalized_pos: The parts of speech that have the habit.
        exceptions: Each lemma that differs from its part of speech, with that part of speech.
        acronyms: The lower-case lemmas whose capitals are no shouting: `DVD` gives `DVDs`, but `CITY` `CITIES`.
        capital_lemmas: The table behind `keeps_capital`.
    """

    alphabet: Alphabet
    capitalized_pos: frozenset[str]
    exceptions: frozenset[tuple[str, str]]
    acronyms: frozenset[str]
    capital_lemmas: Mapping[str, float]

    def keeps_capital(self, pos: str, is_first: bool) -> float:
        """Return the chance that a word with a capital has one in its lemma too.

        It depends on the part of speech, and on whether the word is the first of its sentence.
        """
        default = NAME_KEEPS_CAPITAL if pos == "PROPN" else OTHER_WORD_KEEPS_CAPITAL
        return min(max(self.capital_lemmas.get(_word_kind(pos, is_first), default), LEAST_SHARE), 1 - LEAST_SHARE)

    def takes_capital(self, lemma: str, pos: str) -> bool:
        """Tell whether the forms of a lower-case lemma have a capital in mid-sentence."""
        is_habit_of_pos = pos in self.capitalized_pos
        return not is_habit_of_pos if (lemma, pos) in self.exceptions else is_habit_of_pos

    @staticmethod
    def learn(sentences: Sequence[Sentence]) -> "CaseHabits":
        """Find the habits of a corpus."""
        alphabet = Alphabet(_has_dotted_i(sentences))
        capitalized_pos, exceptions = _mid_sentence_habits(sentences)
        acronyms = _acronyms(sentences, alphabet)
        return CaseHabits(alphabet, capitalized_pos, exceptions, acronyms, _capital_lemma_shares(sentences))

    def to_json(self) -> dict[str, Any]:
        """Return the habits as a model's folder keeps them."""
        return {
            "dotted_i": self.alphabet.dotted_i,
            "capitalized_pos": sorted(self.capitalized_pos),
            "exceptions": sorted(self.exceptions),
            "acronyms": sorted(self.acronyms),
            "capital_lemmas": self.capital_lemmas,
        }

    @staticmethod
    def from_json(data: dict[str, Any]) -> "CaseHabits":
        """Read what `to_json` wrote."""
        return CaseHabits(
            alphabet=Alphabet(data["dotted_i"]),
            capitalized_pos=frozenset(data["capitalized_pos"]),
            exceptions=frozenset((lemma, pos) for lemma, pos in data["exceptions"]),
            acronyms=frozenset(data["acronyms"]),
            capital_lemmas=data.get("capital_lemmas", {}),  # not every model has them
        )


def mostly_capitalized(sentences: Sequence[Sentence]) -> bool:
    """Return whether most of the sentences start with a capital."""
    count = sum(sentence.words[first_word(sentence)].form[:1].isupper() for sentence in sentences)
    return count > len(sentences) / 2


def first_word(sentence: Sentence, start: int = 0, stop: int | None = None) -> int:
    """Return the index of the first word in the span that isn't punctuation, or `start` if there is none."""
    for index, word in enumerate(sentence.words[start:stop], start):
        if word.is_spelled:
            return index
    return start


def in_capitals(text: str) -> bool:
    """Tell whether a word is all in capitals. A lone letter doesn't count, as in `I` or `L'`."""
    return text.isupper() and sum(map(str.isalnum, text)) > 1


def is_shouted(words: Sequence[Word]) -> bool:
    """Tell whether the words are all in capitals. Slots have no form, and so no say."""
    forms = [word.form for word in words]
    return "".join(forms).isupper() and any(map(in_capitals, forms))


def _mid_sentence_habits(sentences: Sequence[Sentence]) -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    """Return the parts of speech that take a capital in mid-sentence, and the lemmas that differ from theirs."""
    seen: Counter[tuple[str, str]] = Counter()
    capitals: Counter[tuple[str, str]] = Counter()
    for sentence in sentences:
        for word in sentence.words[first_word(sentence) + 1 :]:
            if word.lemma[:1].islower():
                for lemma in (normalize(word.lemma), ALL_LEMMAS):
                    seen[lemma, word.tag.pos] += 1
                    if word.form[:1].isupper():
                        capitals[lemma, word.tag.pos] += 1

    pos_shares = {pos: capitals[lemma, pos] / count for (lemma, pos), count in seen.items() if lemma == ALL_LEMMAS}
    capitalized_pos = frozenset(pos for pos, share in pos_shares.items() if share > HABIT_SHARE)
    exceptions = set()
    for (lemma, pos), count in seen.items():
        smoothed_capitals = capitals[lemma, pos] + HABIT_PRIOR_WORDS * pos_shares[pos]
        has_habit = smoothed_capitals > HABIT_SHARE * (count + HABIT_PRIOR_WORDS)
        if has_habit != (pos in capitalized_pos):
            exceptions.add((lemma, pos))
    return capitalized_pos, frozenset(exceptions)


def _acronyms(sentences: Sequence[Sentence], alphabet: Alphabet) -> frozenset[str]:
    """Return, in small letters, the lemmas that are often in capitals where the rest of the sentence isn't."""
    seen: Counter[str] = Counter()
    capitals: Counter[str] = Counter()
    for sentence in sentences:
        if is_shouted(sentence.words):
            continue
        for word in sentence.words:
            lemma = alphabet.lower(normalize(word.lemma))
            seen[lemma] += 1
            if normalize(word.form).startswith(alphabet.upper(lemma)):
                capitals[lemma] += 1

    acronyms = set()
    for lemma, count in seen.items():
        # A short word has the benefit of the doubt, as `url` needs if it was seen once.
        credit = SHORT_WORD_CREDIT if len(lemma) <= SHORT_WORD else 0
        if lemma.islower() and capitals[lemma] + credit >= ACRONYM_SHARE * count:
            acronyms.add(lemma)
    return frozenset(acronyms)


def _word_kind(pos: str, is_first: bool) -> str:
    """Return a key of `CaseHabits.capital_lemmas`. It is a string because the table is saved as JSON."""
    return f"{pos} {is_first}"


def _capital_lemma_shares(sentences: Sequence[Sentence]) -> dict[str, float]:
    """Return, for each kind of word, the share of those with a capital whose lemma has one too.

    Each distinct word counts once, since the shares are used for unseen words.
    """
    capitalized_words = set()
    for sentence in sentences:
        first = first_word(sentence)
        for index, word in enumerate(sentence.words):
            if word.lemma and word.form[:1].isupper():
                capitalized_words.add((word.form, word.lemma, _word_kind(word.tag.pos, index == first)))
    seen = Counter(kind for _, _, kind in capitalized_words)
    kept = Counter(kind for _, lemma, kind in capitalized_words if lemma[0].isupper())
    # Half a word more on each side keeps a rare kind from a share of 0 or 1.
    return {kind: round((kept[kind] + 0.5) / (count + 1), 3) for kind, count in sorted(seen.items())}


def _has_dotted_i(sentences: Sequence[Sentence]) -> bool:
    """Tell whether the corpus capitalizes i as İ and ı as I more often than i as I."""
    initials: Counter[tuple[str, str]] = Counter()
    for sentence in sentences:
        initials.update((normalize(word.lemma)[:1], normalize(word.form)[:1]) for word in sentence.words)
    return initials["i", "İ"] + initials["ı", "I"] > initials["i", "I"]
