"""The forms of a slot that the corpus files under another lemma or tag, or lacks altogether.

A scorer knows only its corpus's tags and lemmas, and a corpus may file `could` apart from `can`, with no tense. So such
a form is offered as a *cell*: it has the features that were asked for, and is weighed as the corpus has it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from fstmorph.morphology.candidate import GUESSER, Candidate
from fstmorph.morphology.learned import LearnedMorphology
from fstmorph.morphology.tag_kinds import AUXILIARY, is_function_word, is_nonstandard, is_personal
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import (
    AGREEING,
    POS,
    Features,
    conflict,
    features_of,
    has_value,
    joined_tag,
    only_features,
    without_features,
)
from fstmorph.text.tags import CACHED_TAGS, Tag

COST_MARGIN = 1.0  # a grammar's forms are offered if they cost less than this more than the cheapest that will do


class Cell(NamedTuple):
    """What a slot is under one of the corpus's tags."""

    tag: Tag  # with the features that were asked for
    forms: list[Candidate]  # none, if they are those that the corpus has for the lemma and that tag


class Filed(NamedTuple):
    """A cell, and how the corpus files it."""

    lemma: str
    number: int
    cell: Cell


class Cells:
    """Finds the cells of a trained model, from what its corpus and its grammars have for a lemma."""

    def __init__(self, morphology: LearnedMorphology) -> None:
        self._morphology = morphology
        self._tagset = morphology.tagset
        self._nearest = lru_cache(CACHED_TAGS)(self._find_nearest)

    def known_tags(self, lemma: str) -> tuple[Tag, ...]:
        """Return the tags that the corpus shows for the lemma as it is, and in small letters."""
        attested = self._morphology.attested_tags
        return (*attested(lemma), *attested(self._morphology.alphabet.lower(lemma)))

    def listed(self, lemma: str) -> list[Candidate]:
        """Return all that the grammars list for the lemma as a function word, cheapest first."""
        for spelling in dict.fromkeys((normalize(lemma), self._morphology.alphabet.lower(normalize(lemma)))):
            if forms := [form for form in self.grammars_forms(spelling) if is_function_word(form.tag)]:
                return forms
        return []

    def grammars_forms(self, spelling: str) -> list[Candidate]:
        """Return all that the grammars list for a lemma in just this spelling, without their guesses."""
        return [form for form in self._morphology.paradigm_forms(spelling) if form.source != GUESSER]

    def meeting(self, lemma: str, constraint: Tag, listed: Sequence[Candidate]) -> list[Filed]:
        """Return the cells of the cheapest of the `listed` forms that meet the constraint."""
        return list(self._filed_forms(lemma, _cheapest_meeting(listed, constraint), constraint))

    def as_last_resort(self, lemma: str, constraint: Tag, listed: Sequence[Candidate]) -> list[Filed]:
        """Return the cells for a constraint that neither the corpus's tags nor the `listed` forms meet."""
        return (
            self._other_pronouns(lemma, constraint)
            or self._invariable(lemma, constraint, listed)
            or list(self._beyond_tagset(lemma, constraint))
        )

    def _filed_forms(self, lemma: str, forms: Sequence[Candidate], constraint: Tag) -> Iterator[Filed]:
        """Yield a cell for each way in which the corpus files each of a grammar's forms."""
        for form in forms:
            analyses = [
                analysis
                for analysis in self._morphology.look_up_form(form.form, guess=False)
                if analysis.source == "lexicon" and _is_same_word(analysis.tag, form.tag)
            ]
            for analysis in analyses or [replace(form, tag=self._nearest(form.tag))]:
                names = features_of(constraint).keys() - {POS}
                if "number" not in features_of(analysis.tag) and not is_personal(form.tag):  # `a` is singular
                    names.add("number")
                asked = only_features(form.tag, names)
                tag = joined_tag([analysis.tag, without_features(constraint, {POS}), asked])
                is_own = bool(analyses) and analysis.lemma.lower() == normalize(lemma).lower()
                forms_of_cell = [] if is_own else [self._as_form_of(lemma, form, analysis.tag)]
                yield Filed(analysis.lemma, self._tagset.numbers[analysis.tag], Cell(tag, forms_of_cell))

    def _as_form_of(self, lemma: str, form: Candidate, tag: Tag) -> Candidate:
        """Return a form for a slot with this lemma, and with the capitals that the writer put on the lemma."""
        form = replace(form, tag=tag, probability=1.0)
        if lemma.islower() or (self._morphology.attested_tags(lemma) and len(lemma) == 1):  # the capital of `I` stays
            return replace(form, lemma=lemma)
        return form.in_case_of(lemma, self._morphology.alphabet)

    def _find_nearest(self, tag: Tag) -> Tag:
        """Return the corpus's standard tag that has most of this one's features, and fewest others."""
        features = features_of(tag)

        def distance(other: Tag) -> tuple[bool, bool, int]:
            differing = features.items() ^ features_of(other).items()
            return features.get(POS) != features_of(other).get(POS), is_nonstandard(other), len(differing)

        return min(self._tagset.tags, key=distance)

    def _other_pronouns(self, lemma: str, constraint: Tag) -> list[Filed]:
        """Return the cells of the personal pronouns that meet the constraint, and are otherwise most like this one."""
        asked = features_of(constraint)
        own = [features_of(tag) for tag in self.known_tags(lemma) if is_personal(tag) and not is_nonstandard(tag)]
        match = self._tagset.match(constraint)
        if not (own and match.exact):
            return []
        distances = {}
        for number in match.numbers.tolist():
            features = features_of(self._tagset.tags[number])
            if number in self._pronouns and ("person" in asked or features["person"] == own[0]["person"]):
                distances[number] = min(_pronoun_distance(features, other, asked) for other in own)
        least = min(distances.values(), default=0)
        nearest = [number for number, distance in distances.items() if distance == least]
        if nearest and (forms := _cheapest_meeting(self.listed(self._pronouns[nearest[0]]), constraint)):
            return list(self._filed_forms(lemma, forms, constraint))
        filed = []
        for number in nearest:
            tag = self._tagset.tags[number]
            [best, *_] = self._morphology.forms((self._pronouns[number], number))
            filed.append(Filed(self._pronouns[number], number, Cell(tag, [self._as_form_of(lemma, best, tag)])))
        return filed

    @cached_property
    def _pronouns(self) -> dict[int, str]:
        """By the number of each standard tag of a personal pronoun, the corpus's usual lemma."""
        tags = [tag for tag in self._tagset.tags if is_personal(tag) and not is_nonstandard(tag)]
        lemmas = self._morphology.lemmas_with(tags)
        return {self._tagset.numbers[tag]: lemmas[tag][0] for tag in tags if tag in lemmas}

    def _invariable(self, lemma: str, constraint: Tag, listed: Sequence[Candidate]) -> list[Filed]:
        """Return the cells of a word that never marks the agreeing features that are asked for, as `the` doesn't."""
        known = [tag for tag in self.known_tags(lemma) if not is_nonstandard(tag)]
        marked = {name for tag in (*known, *(form.tag for form in listed)) for name in features_of(tag)}
        unmarked = (AGREEING & features_of(constraint).keys()) - marked
        if not unmarked:
            return []
        rest = without_features(constraint, unmarked)
        return [
            Filed(lemma, self._tagset.numbers[tag], Cell(joined_tag([tag, constraint]), []))
            for tag in known
            if self._tagset.satisfies(tag, rest) and has_value(tag, POS, "det", "pron", "adj", "verb")
        ]

    def _beyond_tagset(self, lemma: str, constraint: Tag) -> Iterator[Filed]:
        """Yield the cells that a grammar has for a combination of features which the corpus never showed."""
        wanted = features_of(constraint)
        for grammar in self._morphology.grammars:
            forms = [reading.candidate for reading in grammar.readings(normalize(lemma), wanted)]
            if any(is_function_word(form.tag) and form.source != GUESSER for form in forms):
                return
            meeting = [form for form in forms if wanted.keys() <= features_of(form.tag).keys()]
            for form in _cheapest_meeting(meeting, constraint):
                tag = self._nearest(form.tag)
                spelled = replace(form, tag=tag, form=normalize(form.form))
                yield Filed(lemma, self._tagset.numbers[tag], Cell(joined_tag([tag, constraint]), [spelled]))


def _cheapest_meeting(forms: Sequence[Candidate], constraint: Tag) -> list[Candidate]:
    """Return the cheapest of a lemma's forms that have the constraint's features.

    A form needn't have an agreeing feature that none of them marks, as no modal verb marks a number. A personal
    pronoun must, since another may mark it.
    """
    wanted = features_of(constraint)
    marked = {name for form in forms for name in features_of(form.tag)}
    needed = wanted.keys() - (set() if "person" in marked else AGREEING - marked)
    meeting = [
        form
        for form in forms
        if needed <= features_of(form.tag).keys()
        and not conflict(features_of(form.tag), wanted)
        and (form.tag.pos != AUXILIARY or constraint.pos in ("", AUXILIARY))
    ]
    least = min((form.cost for form in meeting), default=0.0)
    return [form for form in meeting if form.cost < least + COST_MARGIN]


def _is_same_word(corpus_tag: Tag, grammar_tag: Tag) -> bool:
    """Tell whether two tags of one form may be of the same function word. Number may differ, as for one `they`."""
    if is_nonstandard(corpus_tag) or not is_function_word(corpus_tag):
        return False
    return not conflict(features_of(without_features(corpus_tag, {POS})), features_of(grammar_tag))


def _pronoun_distance(features: Features, own: Features, asked: Features) -> int:
    """Count how a pronoun differs from another in what neither was asked for nor is up to the context."""
    distance = 0
    for name in (features.keys() | own.keys()) - asked.keys() - {"case"}:
        if features.get(name) != own.get(name):
            distance += 2 if name in features and name in own else 1
    return distance
