"""The words of a sentence that could be wrong, each with the tags that it might have had to have."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers import Query, Scorer
from fstmorph.messages.government.noun_phrases import noun_phrases_in
from fstmorph.messages.government.plain_subjects import plain_subjects
from fstmorph.messages.government.requirement import controlling_features
from fstmorph.messages.government.tagged import NOUNS, TaggedSentence
from fstmorph.messages.rules import Rules
from fstmorph.messages.typed import is_year
from fstmorph.morphology import Candidate, LearnedMorphology
from fstmorph.morphology.candidate import GUESSER
from fstmorph.morphology.tag_kinds import is_nonstandard, is_personal
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import is_shouted
from fstmorph.text.features import AGREEING, POS, conflict, features_of, has_value, without_features
from fstmorph.text.sentence import Word
from fstmorph.text.tags import CACHED_TAGS, NO_TAG, Tag

PHRASE_REACH = 4  # words before a noun, among which is the determiner or numeral that it must agree with
AMOUNT_REACH = 8  # words before a verb, among which may be a fraction or the start of a demand
AUXILIARY_REACH = 4  # words before a verb, among which is its auxiliary
# A word is worth hiding if its context alone makes the rival tags this likely, against its own.
LEAST_CONTEXT_ODDS = 1.0
CACHED_READINGS = 1 << 13  # words; a bound on memory


class Examined(NamedTuple):
    """A sentence in which suspects are sought."""

    tagged: TaggedSentence
    lemmas: Sequence[str]
    governed: set[int]  # the positions of the words that a count might govern


class Suspect(NamedTuple):
    """A word, and the tags that differ from its own only as a slip of agreement would make them."""

    position: int
    lemma: str
    readings: frozenset[Tag]  # the tags that it may have as it is written
    rivals: frozenset[Tag]
    auxiliary: int | None  # the one whose verb it may be
    subject: int | None = None  # the noun that plainly is its subject, if it conflicts with that


@frozen(eq=False)
class Suspicion:
    """Picks the words to look at more closely, by one model's scorer."""

    morphology: LearnedMorphology
    scorer: Scorer
    rules: Rules

    def suspects(self, sentences: Sequence[Examined]) -> list[list[Suspect]]:
        """Return for each sentence the words that a count governs, and those that their context speaks against."""
        self._prepare_forms(sentences)
        possible = [self._possible_suspects(sentence.tagged, sentence.lemmas) for sentence in sentences]
        queries = [Query([Word(form) for form in one.tagged.forms], {}) for one in compress(sentences, possible)]
        scores = self.scorer.context_scores(queries) if queries else None
        if scores is None:
            return possible
        kept = []
        start = 0
        for sentence, suspects in zip(sentences, possible, strict=True):
            kept.append([one for one in suspects if self._stays(one, sentence, scores[start + one.position])])
            start += len(sentence.tagged) if suspects else 0
        return kept

    def _prepare_forms(self, sentences: Sequence[Examined]) -> None:
        """Have the morphology find all the forms that `_readings` will ask for. One by one, that takes far longer."""
        lemmas = dict.fromkeys(
            lemma
            for tagged, of_sentence, _ in sentences
            for position, lemma in enumerate(of_sentence)
            if self._may_agree(tagged, position, lemma)
        )
        self.morphology.entries.all([normalize(lemma) for lemma in lemmas])
        numbers = self.morphology.tagset.numbers
        self.morphology.forms.all([(lemma, numbers[tag]) for lemma in lemmas for tag in self._tags_of(lemma)])

    def _possible_suspects(self, sentence: TaggedSentence, lemmas: Sequence[str]) -> list[Suspect]:
        candidates = [self._suspect(sentence, position, lemmas[position]) for position in range(len(sentence))]
        clashes = self._clashing_subjects(sentence, lemmas)
        return [suspect._replace(subject=clashes.get(suspect.position)) for suspect in candidates if suspect]

    def _stays(self, suspect: Suspect, sentence: Examined, by_context: Floats) -> bool:
        """Tell whether a word is still a suspect, given the log probability that its context gives each tag."""
        if suspect.position in sentence.governed or suspect.subject is not None:
            return True
        numbers = self.morphology.tagset.numbers
        own_share, rival_share = (
            np.exp(by_context[[numbers[tag] for tag in tags]]).sum() for tags in (suspect.readings, suspect.rivals)
        )
        return bool(rival_share >= LEAST_CONTEXT_ODDS * own_share)

    def _clashing_subjects(self, sentence: TaggedSentence, lemmas: Sequence[str]) -> dict[int, int]:
        """Return, by the position of a verb, a plain subject whose form shows another number.

        That of an unknown noun shows nothing: `diabetes` is no plural.
        """
        subjects = plain_subjects(sentence, noun_phrases_in(sentence, self.rules), self.rules)
        nouns = {verb: subject.heads[0] for verb, subject in subjects.items() if len(subject.heads) == 1}
        return {
            verb: noun
            for verb, noun in nouns.items()
            if sentence.is_a(noun, "noun")
            and conflict(controlling_features(sentence.features(noun)), sentence.features(verb))
            and not sentence.has_value(verb, "mood", "sub", "imp")
            and self.morphology.lists(lemmas[noun])
        }

    def _tags_of(self, lemma: str) -> list[Tag]:
        return [tag for tag in self.morphology.suited_tags(lemma, NO_TAG) if tag in self.morphology.tagset.numbers]

    @cached_property
    def _readings(self) -> Callable[[str, str, Tag], frozenset[Tag]]:
        return lru_cache(CACHED_READINGS)(self._find_readings)

    def _find_readings(self, form: str, lemma: str, own_tag: Tag) -> frozenset[Tag]:
        """Return the standard tags under which the lemma has this form, or none if that is a wrong lemma."""
        tags = self._tags_of(lemma)
        all_forms = self.morphology.generate(lemma, tags)
        readings = {
            tag for tag, forms in zip(tags, all_forms, strict=True) for one in forms if one.form.lower() == form
        }
        if readings:
            readings.add(own_tag)
        # A corpus has slips, such as `has began`.
        return frozenset(tag for tag in readings if not self._is_against_grammar(form, lemma, tag))

    def _is_against_grammar(self, form: str, lemma: str, tag: Tag) -> bool:
        listed = [
            one for pairing in self.morphology.pairings for one in pairing.forms(lemma, tag) if one.source != GUESSER
        ]
        return (
            bool(listed) and form not in self.rules.words.tolerated and all(one.form.lower() != form for one in listed)
        )

    def _may_agree(self, sentence: TaggedSentence, position: int, lemma: str) -> bool:
        """Tell whether a word is of a kind that is checked for agreement."""
        form = sentence.forms[position]
        tag = sentence.tags[position]
        is_in_compound = sentence.is_joining_hyphen(position - 1) or sentence.is_joining_hyphen(position + 1)
        has_own_capital = position > 0 and form[0].isupper() and not is_shouted(sentence.words)
        # In German, a common noun has a capital too.
        is_capital_noun = sentence.is_a(position, "noun") and lemma.istitle() and self.morphology.lists(lemma)
        is_name = sentence.is_a(position, "propn") or (has_own_capital and not is_capital_noun)
        if not form.isalpha() or sentence.given(position) or is_in_compound or is_name or is_nonstandard(tag):
            return False
        return sentence.is_a(position, "noun", "verb", "det", "adj", "pron") and not is_personal(tag)

    def _suspect(self, sentence: TaggedSentence, position: int, lemma: str) -> Suspect | None:
        # A unit's plural may be meant: `3 Stücke` are plays.
        if not self._may_agree(sentence, position, lemma) or lemma.lower() in self.rules.words.units:
            return None
        readings = self._readings(sentence.text(position), lemma, sentence.tags[position])
        if not readings or self._goes_by_sense(sentence, position):
            return None
        rivals: set[Tag] = set()
        for reading in readings:
            if has_value(reading, POS, *NOUNS):
                may_be_wrong = sentence.is_a(position, "noun", "verb") and self._is_determined(sentence, position)
            else:
                may_be_wrong = not has_value(reading, POS, "pron")
            rivals.update(self._families.get(_family(reading), ()) if may_be_wrong else ())
        auxiliary = _auxiliary_before(sentence, position)
        if auxiliary is not None and any(has_value(reading, POS, "verb") for reading in readings):
            is_participle = any(has_value(reading, "verbform", "part", "ger") for reading in readings)
            rivals.update(tag for tag in self._nonfinite if not is_participle or has_value(tag, "verbform", "inf"))
        rivals -= readings
        return Suspect(position, lemma, readings, frozenset(rivals), auxiliary) if rivals else None

    def _goes_by_sense(self, sentence: TaggedSentence, position: int) -> bool:
        """Tell whether a word may agree with what is meant: `ten dollars is`, `the staff are`, `we ask that he go`."""
        words = self.rules.words
        if not sentence.is_finite(position):
            is_plural = sentence.is_a(position, "det") and sentence.has_value(position, "number", "plur")
            return is_plural and sentence.text(position + 1) in words.collectives
        if sentence.is_a(position - 2, "num") and sentence.text(position - 1).startswith(tuple(words.measures)):
            return True
        before = range(max(0, position - AMOUNT_REACH), position)
        mandatives = tuple(words.mandatives)
        if any(sentence.is_a(at, "sconj") and sentence.text(at - 1).startswith(mandatives) for at in before):
            return True
        if (
            sentence.has_value(0, "prontype", "int", "rel") and not sentence.is_question
        ):  # `what matters is the results`
            return True
        subject = sentence.controllers.subject_of(position) if sentence.parsed else None
        if subject is not None and sentence.text(subject) in words.collectives:
            return True
        return any(sentence.text(at) in words.fractions for at in before)

    def _is_determined(self, sentence: TaggedSentence, position: int) -> bool:
        """Tell whether a noun follows something that marks its number. Otherwise it is its verb that is wrong."""
        for before in range(position - 1, position - 1 - PHRASE_REACH, -1):
            given = sentence.given(before)
            if given and is_year(given.text):
                return False
            is_number = given is not None or sentence.text(before) in self.rules.numbers
            if is_number or (sentence.is_a(before, "det") and "number" in sentence.features(before)):
                return True
            if not (sentence.is_a(before, "adj", "adv", "noun") or sentence.has_value(before, "verbform", "part")):
                break
        return False

    @cached_property
    def _families(self) -> dict[Tag, list[Tag]]:
        """The standard tags that mark agreement, by what they share."""
        families: dict[Tag, list[Tag]] = {}
        for tag in self.morphology.tagset.tags:
            if not (is_nonstandard(tag) or AGREEING.isdisjoint(features_of(tag))):
                families.setdefault(_family(tag), []).append(tag)
        return families

    @cached_property
    def _nonfinite(self) -> list[Tag]:
        tags = self.morphology.tagset.tags
        return [tag for tag in tags if has_value(tag, "verbform", "part", "inf") and not is_nonstandard(tag)]

    def listed_form(self, form: str, lemma: str, tag: Tag) -> Candidate | None:
        """Return the irregular form that a grammar lists in place of an unknown, regular one: `bought` for `buyed`."""
        form = self.morphology.alphabet.lower(normalize(form))
        if not form.isalpha() or form == lemma or form in self.rules.words.tolerated or has_value(tag, POS, "propn"):
            return None
        if self.morphology.look_up_form(form, guess=False):
            return None
        # The tagger's lemma and tag are guesses too, so its guesser's other readings of this kind are tried.
        guesses = [one for one in self.morphology.guesses(form) if one.tag == tag]
        for guessed_lemma in dict.fromkeys([lemma, *(guess.lemma for guess in guesses)]):
            for pairing in self.morphology.pairings if form.startswith(guessed_lemma[:-1]) else ():
                forms = pairing.forms(guessed_lemma, tag)
                if forms and forms[0].source != GUESSER and not forms[0].form.startswith(form[:-1]):
                    return forms[0]
        return None


@lru_cache(CACHED_TAGS)
def _family(tag: Tag) -> Tag:
    """Return a tag without the features in which it agrees. A noun's case and gender are its own business."""
    return without_features(tag, {"number"} if has_value(tag, POS, *NOUNS) else AGREEING - {"definite"})


def _auxiliary_before(sentence: TaggedSentence, position: int) -> int | None:
    """Return an auxiliary that only adverbs, a negation or a pronoun part from this word."""
    for before in range(position - 1, max(-1, position - 1 - AUXILIARY_REACH), -1):
        if sentence.tags[before].pos == "AUX":
            return before
        is_subject = sentence.is_a(before, "pron") and "poss" not in sentence.features(before)
        if not (sentence.is_a(before, "adv") or "polarity" in sentence.features(before) or is_subject):
            break
    return None
