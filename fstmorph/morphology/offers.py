"""What a slot of typed text may become: the tags that meet its constraint, and that its lemma really has forms for.

A guesser spells any lemma with any tag. It would call `I` a plural, and make `gs` an abbreviation of `goose`. So a
slot is offered only these:

- The tags that the corpus shows for the lemma, less those of abbreviations, slips and slang, and those that are vague.
- The tags of nouns, names, verbs, adjectives and adverbs, unless the lemma is a function word or a listed numeral.
- What a grammar lists for a function word: `his` for `he`, and `could` for `can`.
- Another personal pronoun, if only that has the person, number or gender that is asked for.

A form that is offered in one of the last two ways is a *cell*. `cells.py` finds those.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace
from functools import lru_cache

import numpy as np

from fstmorph.morphology.candidate import Candidate
from fstmorph.morphology.cells import Cell, Cells
from fstmorph.morphology.learned import CACHED_LEMMAS, LearnedMorphology
from fstmorph.morphology.tag_kinds import AUXILIARY, is_function_word, is_nonstandard, is_personal
from fstmorph.runtime.errors import shorten
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Ints
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import (
    AGREEING,
    POS,
    conflict,
    features_of,
    has_value,
    joined_tag,
    only_features,
    without_features,
)
from fstmorph.text.tags import CACHED_TAGS, NO_TAG, Tag

OPEN_CLASSES = ("noun", "propn", "verb", "adj", "adv")
# Features that put a word in a small class within its part of speech, so that no guess can have them.
SMALL_CLASSES = frozenset({"numtype", "numform", "prontype", "extpos"})
ONE_NUMBER_ONLY = ("ptan", "coll")  # as `trousers` have
FEATURES_IN_MESSAGE = 8


@frozen(slots=True, eq=False)
class Offer:
    """What one lemma may be under one constraint.

    Attributes:
        lemma: The lemma by which the corpus knows those forms.
        shown: The part of the constraint that the corpus's tags spell.
        numbers: The corpus's tags.
        cells: By tag number, where the lemma and the tag aren't just the corpus's.
        spans_lemmas: Whether the corpus has the forms under several lemmas.
    """

    lemma: str
    shown: Tag
    numbers: Ints
    cells: Mapping[int, Cell] = field(default_factory=dict)
    spans_lemmas: bool = False


class Offers:
    """Works out the offers of a trained model. `of` returns one, or None if the constraint can't be met."""

    def __init__(self, morphology: LearnedMorphology) -> None:
        self._morphology = morphology
        self._tagset = morphology.tagset
        self._cells = Cells(morphology)
        self._participles_decline = any(map(_is_declined_participle, self._tagset.tags))
        self.of = lru_cache(CACHED_LEMMAS)(self._offer)
        self._open_numbers = lru_cache(CACHED_LEMMAS)(self._find_open_numbers)
        self._is_typed_participle = lru_cache(CACHED_LEMMAS)(self._find_is_typed_participle)
        self._vaguer_numbers = lru_cache(CACHED_TAGS)(self._find_vaguer_numbers)

    def why_none(self, lemma: str, constraint: Tag) -> str:
        """Return the message for a constraint that the lemma can't meet."""
        tags = [*self._cells.known_tags(lemma), *(form.tag for form in self._cells.listed(lemma))]
        features = sorted({feature for tag in tags if not is_nonstandard(tag) for feature in (tag.pos, *tag.features)})
        problem = f"{shorten(lemma)} has no form with {constraint}."
        if not features:
            return f"{problem} Ask for features that go together in one part of speech."
        more = ", ..." if len(features) > FEATURES_IN_MESSAGE else "."
        return (
            f"{problem} Ask for less, or write the word out. It has {', '.join(features[:FEATURES_IN_MESSAGE])}{more}"
        )

    def without_context(self, offer: Offer) -> Ints:
        """Return the offered tags of a word that stands alone: those of its known parts of speech, if there are any.

        Only a sentence could show that it is used as another. An unknown word with a capital is of a kind that
        has capitals: a name, or in German a noun.
        """
        kinds = {tag.pos for tag in self._morphology.known_tags(offer.lemma)}
        if not kinds and offer.lemma.istitle():
            lemma = self._morphology.alphabet.lower(normalize(offer.lemma))
            takes_capital = self._morphology.habits.takes_capital
            kinds = {kind for kind in self._open_numbers(NO_TAG) if takes_capital(lemma, kind)}
        numbers = [number for number in offer.numbers.tolist() if self._tagset.tags[number].pos in kinds]
        return np.array(numbers) if numbers else offer.numbers

    def paradigm(self, lemma: str, constraint: Tag, suited: Sequence[Tag]) -> tuple[list[Tag], list[Candidate]]:
        """Return those of the `suited` tags that a slot could have, and the forms that only cells have.

        With no constraint, the cells are all that a grammar lists for a function word.
        """
        offer = self.of(lemma, constraint)
        if offer is None:
            return [], []
        offered = {self._tagset.tags[number] for number in offer.numbers.tolist() if number not in offer.cells}
        listed = self._cells.listed(lemma)
        if listed and not constraint:
            kinds = {form.tag.pos for form in listed}
            tags = [tag for tag in suited if tag in offered and tag.pos not in kinds]
            return tags, [replace(form, probability=1.0) for form in listed] + self._other_numbers(lemma, tags)
        of_cells = [
            replace(form, tag=cell.tag)
            for number, cell in offer.cells.items()
            for form in cell.forms or self._morphology.forms((lemma, number))
        ]
        tags = [tag for tag in suited if tag in offered]
        of_cells += [] if constraint else self._other_numbers(lemma, tags)
        return tags or ([] if of_cells else sorted(offered, key=self._tagset.numbers.__getitem__)), of_cells

    def _other_numbers(self, lemma: str, tags: Sequence[Tag]) -> list[Candidate]:
        """Return a grammar's forms for the persons that the corpus has in one number only, as it has `you`."""
        finite = [tag for tag in tags if features_of(tag).keys() >= {"person", "number"} and not is_personal(tag)]
        numbers = dict.fromkeys(only_features(tag, {"number"}) for tag in finite)
        lacking = dict.fromkeys(joined_tag([tag, number]) for tag in finite for number in numbers)
        return [
            form
            for tag in lacking
            if tag not in self._tagset.numbers
            for pairing in self._morphology.pairings[:1]
            for form in pairing.forms(normalize(lemma), tag)
        ]

    def _offer(self, lemma: str, constraint: Tag) -> Offer | None:
        listed = self._cells.listed(lemma)
        numbers = self._suited_numbers(lemma, constraint, listed)
        filed = self._cells.meeting(lemma, constraint, listed)
        if not (numbers or filed):
            filed = self._cells.as_last_resort(lemma, constraint, listed)
        if not filed:
            return Offer(lemma, constraint, np.array(numbers)) if numbers else None

        cells = {number: cell for _, number, cell in reversed(filed)}
        numbers = list(dict.fromkeys([*cells, *numbers]))
        tags = self._tagset.tags
        unspelled = {name for name in features_of(constraint) for n in numbers if name not in features_of(tags[n])}
        spans_lemmas = len({one.lemma for one in filed}) > 1
        shown = (
            NO_TAG
            if unspelled or any(conflict(features_of(tags[n]), features_of(constraint)) for n in cells)
            else constraint
        )
        return Offer(filed[0].lemma, shown, np.array(numbers), cells, spans_lemmas)

    # The corpus's own tags.

    def _suited_numbers(self, lemma: str, constraint: Tag, listed: Sequence[Candidate]) -> list[int]:
        """Return the tags that meet the constraint and suit the lemma, given what is `listed` of it."""
        match = self._tagset.match(constraint)
        if not match.exact:
            return []
        tags = self._tagset.tags
        if numerals := self._numbers_of_numeral(lemma, constraint, match.numbers):
            return numerals
        known = self._cells.known_tags(lemma)
        if any(form.tag.pos != AUXILIARY for form in listed):
            known = self._as_function_word(listed[0].lemma, known)
        standard = [tag for tag in known if not is_nonstandard(tag, constraint)] or list(known)
        suited = {self._tagset.numbers[tag] for tag in standard}
        kinds = {tag.pos for tag in known}
        is_closed = bool(listed) or (bool(known) and all(map(is_function_word, standard)))
        for kind, numbers in self._open_numbers(constraint).items():
            if kind in kinds or kind == constraint.pos or (not is_closed and self._may_be(lemma, kind, standard)):
                suited.update(numbers)

        has_closed_class = not kinds <= self._open_numbers(NO_TAG).keys()
        if constraint.pos or (has_closed_class and not listed):
            lacks_asked_kind = not listed and not any(tags[number].pos == constraint.pos for number in suited)
            for number in match.numbers.tolist():
                is_asked_for = lacks_asked_kind and tags[number].pos == constraint.pos
                is_in_paradigm = not listed and self._is_like_any(tags[number], standard)
                if (is_asked_for or is_in_paradigm) and not is_nonstandard(tags[number], constraint):
                    suited.add(number)
        suited -= self._vague_numbers(lemma, standard)
        return [number for number in match.numbers.tolist() if number in suited]

    def _numbers_of_numeral(self, lemma: str, constraint: Tag, matching: Ints) -> list[int]:
        """Return the matching tags that a grammar lists for a lemma that is only a numeral, or none for another lemma.

        As an adjective it would be guessed, and `trescientos` would stay so in the feminine.
        """
        known = self._morphology.known_tags(lemma)
        if constraint.pos or not known or not all(has_value(tag, POS, "num") for tag in known):
            return []
        listed = {tag for tag in self._morphology.tags_in_grammars(lemma) if has_value(tag, POS, "num")}
        return [number for number in matching.tolist() if self._tagset.tags[number] in listed]

    def _as_function_word(self, lemma: str, known: Sequence[Tag]) -> tuple[Tag, ...]:
        """Return the known tags that a function word keeps: `I` is no letter and no numeral, unless that is asked.

        It keeps an open class in which a grammar lists it too. French `différent` is also an adjective.
        """
        listed_kinds = {
            kind for form in self._cells.grammars_forms(lemma) for kind in features_of(form.tag).get(POS, ())
        }
        unwanted = [kind for kind in OPEN_CLASSES if kind not in listed_kinds]
        return tuple(tag for tag in known if not has_value(tag, POS, *unwanted, "num", "x", "sym"))

    def _vague_numbers(self, lemma: str, known: Sequence[Tag]) -> set[int]:
        """Return the tags that leave out an agreeing feature by which the lemma's known forms differ.

        A treebank of spoken French gives `beau` no number, since none is heard. That tag would agree with a plural.
        """
        fuller_numbers = defaultdict(set)
        for tag in known:
            for name, vaguer in self._vaguer_numbers(tag).items():
                fuller_numbers[vaguer, name].add(self._tagset.numbers[tag])
        return {
            vaguer
            for (vaguer, _), numbers in fuller_numbers.items()
            if len(numbers) > 1 and len({self._morphology.forms((lemma, number))[0].form for number in numbers}) > 1
        }

    def _find_vaguer_numbers(self, tag: Tag) -> dict[str, int]:
        """Return, by the feature's name, the rarer tags that are this one less an agreeing feature.

        A commoner one is the corpus's custom, as a Russian plural with no gender is.
        """
        numbers = self._tagset.numbers  # the commonest tag comes first
        shorter = {name: without_features(tag, {name}) for name in AGREEING & features_of(tag).keys()}
        return {name: numbers[other] for name, other in shorter.items() if numbers.get(other, -1) > numbers[tag]}

    def _may_be(self, lemma: str, kind: str, known: Sequence[Tag]) -> bool:
        """Tell whether a lemma may have an open part of speech in which the corpus doesn't show it.

        `goose` is no name, and `Kennedy` no noun, or they would be `gooses` and `Kennedies`. A declined participle
        such as `сохранённый` is typed for an adjective.
        """
        tag = Tag.parse(kind)
        if has_value(tag, POS, "propn"):
            return not lemma.islower() or self._morphology.habits.takes_capital(normalize(lemma), kind)
        if self._participles_decline and self._is_typed_participle(lemma):
            return has_value(tag, POS, "adj")
        is_only_a_name = bool(known) and all(has_value(other, POS, "propn") for other in known)
        return not (is_only_a_name and lemma.istitle() and has_value(tag, POS, "noun"))

    def _find_is_typed_participle(self, lemma: str) -> bool:
        analyses = self._morphology.look_up_form(self._morphology.alphabet.lower(normalize(lemma)))
        return bool(analyses) and _is_declined_participle(analyses[0].tag)

    def _find_open_numbers(self, constraint: Tag) -> dict[str, list[int]]:
        """Return, by part of speech, the tags that any new word could have if it met this constraint."""
        asked = features_of(constraint)
        numbers: dict[str, list[int]] = {}
        for number, tag in enumerate(self._tagset.tags):
            features = features_of(tag)
            is_small = not SMALL_CLASSES.isdisjoint(features.keys() - asked.keys())
            is_small |= has_value(tag, "number", *ONE_NUMBER_ONLY) and "number" not in asked
            is_open = POS not in features or (has_value(tag, POS, *OPEN_CLASSES) and tag.pos != AUXILIARY)
            if is_open and not (is_small or is_nonstandard(tag, constraint)):
                numbers.setdefault(tag.pos, []).append(number)
        return numbers

    def _is_like_any(self, tag: Tag, known: Iterable[Tag]) -> bool:
        """Tell whether a tag is another cell in the paradigm of a known one. A personal pronoun's can't be guessed."""
        paradigms = self._morphology.paradigms
        return not is_personal(tag) and any(
            tag.pos == other.pos == AUXILIARY or paradigms.lexical_class(tag) == paradigms.lexical_class(other)
            for other in known
        )


def _is_declined_participle(tag: Tag) -> bool:
    return has_value(tag, "verbform", "part") and "case" in features_of(tag)
