"""One sentence of a message with its likeliest tags, and the questions that rules ask of it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from fstmorph.messages.counts import CASE
from fstmorph.messages.message import Given, Message
from fstmorph.morphology.candidate import GUESSER
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import POS, Features, features_of, has_value, only
from fstmorph.text.sentence import Word
from fstmorph.text.spacing import has_space_after
from fstmorph.text.tags import Tag

if TYPE_CHECKING:
    from fstmorph.context.agreement.controllers import Controllers
    from fstmorph.context.agreement.parser import DependencyParser
    from fstmorph.lattice import Lattice
    from fstmorph.morphology import Candidate

NOUNS = ("noun", "propn")
HYPHENS = ("-", "‐", "‑", "–")
QUOTES = frozenset("\"'“”‘’«»„")
CLAUSE_MARKS = frozenset(":;,.!?¡¿—–-(|•·")  # a clause may start after these
NO_FEATURES: Features = {}
CONTEXT_WORDS = 30  # on each side of a word that is decoded again, which keeps the time linear


class Knowledge(NamedTuple):
    """What a model knows beside a sentence's tags."""

    parser: Callable[[], DependencyParser | None]  # a function, since most messages never need it loaded
    tags_of: Callable[[str], tuple[Tag, ...]]  # the tags that a lemma is known to have
    listed_tags: Callable[[str], Sequence[Tag]]  # those that a table or a grammar has for it, in its own features
    likeliest_tags: Callable[[Sequence[Word]], Sequence[Tag]]  # for the words and slots of a sentence
    inherent_features: Callable[[Word], Features] | None  # a noun's gender and animacy; None if nouns have neither
    forms_with: Callable[[str, Features, Tag], Collection[str]]  # a grammar's, of a lemma with features beyond a tag's
    usual_analyses: Callable[[str], Sequence[Candidate]]  # of a form, from the first source that knows it
    all_analyses: Callable[[str], Sequence[Candidate]]  # from every source, which is slower


class TaggedSentence:
    """Positions count from the sentence's first word. One outside the sentence is a word that is nothing."""

    def __init__(
        self,
        message: Message,
        start: int,
        forms: Sequence[str],
        tags: Sequence[Tag],
        knowledge: Knowledge,
        lattice: Lattice | None = None,
    ) -> None:
        self.start = start  # in the message
        self.words = message.read.words[start : start + len(forms)]  # as they were asked, with their slots
        self.forms = forms
        self.tags = tags
        self.tags_of = knowledge.tags_of
        self.listed_tags = knowledge.listed_tags
        self.inherent_features = knowledge.inherent_features or (lambda _: NO_FEATURES)
        self.forms_with = knowledge.forms_with
        self._givens = message.givens
        self._lattice = lattice  # of the whole message
        self._usual_analyses = knowledge.usual_analyses
        self._all_analyses = knowledge.all_analyses
        self._parser = knowledge.parser
        self._likeliest_tags = knowledge.likeliest_tags
        self._features = [features_of(tag) for tag in tags]

    def __len__(self) -> int:
        return len(self.words)

    def has(self, position: int) -> bool:
        return 0 <= position < len(self.words)

    def features(self, position: int) -> Features:
        return self._features[position] if self.has(position) else NO_FEATURES

    def has_value(self, position: int, name: str, *values: str) -> bool:
        return not self.features(position).get(name, frozenset()).isdisjoint(values)

    def is_a(self, position: int, *parts_of_speech: str) -> bool:
        return self.has_value(position, POS, *parts_of_speech)

    def is_slot(self, position: int) -> bool:
        return self.has(position) and self.words[position].is_slot

    def given(self, position: int) -> Given | None:
        return self._givens.get(self.start + position) if self.has(position) else None

    def text(self, position: int) -> str:
        """Return a word's form, or a slot's lemma, in small letters."""
        if not self.has(position):
            return ""
        return normalize(self.words[position].form or self.words[position].lemma).lower()

    def kinds_of(self, position: int) -> frozenset[str]:
        """Return the parts of speech in which a slot's lemma is known."""
        return frozenset().union(*(features_of(tag).get(POS, ()) for tag in self.tags_of(self.text(position))))

    def names_of(self, position: int) -> list[str]:
        """Return what a list of words may call this one: its text, and then its lemmas. A value has no names."""
        if not self.has(position) or self.given(position):
            return []
        names = [self.text(position)]
        if self.is_declined_modifier(position):  # a participle is typed as one, even in a slot
            analyses = self._all_analyses(names[0])
            names += [one.lemma.lower() for one in analyses if has_value(one.tag, "verbform", "part")]
        if not self.is_slot(position):
            analyses = self._analyses(position, self._usual_analyses) or self._analyses(position, self._all_analyses)
            names += [analysis.lemma.lower() for analysis in analyses]
        return names

    def possible_values(self, position: int, name: str) -> frozenset[str]:
        """Return the values that a feature may have in a known word's part of speech. An unknown word has none."""
        if self.is_slot(position):
            tags = [tag for tag in self.tags_of(self.words[position].lemma) if tag.pos == self.tags[position].pos]
        else:
            tags = [one.tag for one in self._analyses(position, self._all_analyses) if one.source != GUESSER]
        return frozenset().union(*(features_of(tag).get(name, ()) for tag in tags))

    def shown_features(self, position: int, *names: str) -> Features:
        """Return those of the named features that a word has in its tag, and can't have otherwise."""
        features = only(self.features(position), *names)
        return {name: values for name, values in features.items() if values == self.possible_values(position, name)}

    def _analyses(self, position: int, look_up: Callable[[str], Sequence[Candidate]]) -> list[Candidate]:
        """Return the analyses of a typed word that have the part of speech of its tag."""
        kind = self.features(position).get(POS)
        forms = dict.fromkeys((normalize(self.forms[position]), self.text(position)))
        return [one for form in forms for one in look_up(form) if features_of(one.tag).get(POS) == kind]

    def share(self, position: int, features: Features) -> float:
        """Return the scorer's probability that a slot has these features."""
        assert self._lattice is not None, "a sentence with slots comes with its lattice"
        tags = self._lattice.tags_at(self.start + position)
        have_them = [all(has_value(tag, name, *values) for name, values in features.items()) for tag in tags]
        return float(self._lattice.joint(self.start + position)[have_them].sum())

    def offered_forms(self, position: int) -> list[str]:
        """Return the forms that a slot may have under its likeliest tag, in small letters."""
        assert self._lattice is not None, "a sentence with slots comes with its lattice"
        row = self._lattice.tags_at(self.start + position).index(self.tags[position])
        shares = self._lattice.weights_at(self.start + position)[row]
        forms = self._lattice.forms_at(self.start + position)
        return [form.lower() for form, share in zip(forms, shares, strict=True) if share]

    def touches_next(self, position: int) -> bool:
        return self.has(position) and self.has(position + 1) and not has_space_after(self.words[position])

    def is_joining_hyphen(self, position: int) -> bool:
        return self.text(position) in HYPHENS and self.touches_next(position - 1) and self.touches_next(position)

    def is_clause_mark(self, position: int) -> bool:
        """Tell whether a word is punctuation after which a clause may start."""
        return self.text(position) in CLAUSE_MARKS and not self.is_joining_hyphen(position)

    def is_finite(self, position: int) -> bool:
        return self.has_value(position, "verbform", "fin") or (
            self.is_a(position, "verb") and "mood" in self.features(position)
        )

    def is_declined_modifier(self, position: int) -> bool:
        """Tell whether a word is an adjective or a participle that has a case."""
        return self.is_a(position, "adj", "verb") and CASE in self.features(position)

    def is_nominal(self, position: int) -> bool:
        """Tell whether a word is a noun, a name, or a pronoun that isn't a possessive."""
        return self.is_a(position, *NOUNS) or (self.is_a(position, "pron") and "poss" not in self.features(position))

    def may_be_auxiliary(self, position: int) -> bool:
        return any(tag.pos == "AUX" for tag in self.tags_of(self.text(position)))

    @property
    def is_question(self) -> bool:
        return self.text(len(self) - 1) == "?"

    def around(self, position: int, reach: int) -> range:
        """Return the positions that are at most so far from this one."""
        return range(max(0, position - reach), min(len(self), position + reach + 1))

    def after(self, position: int, *skipped: str) -> int:
        """Return the first position from this one on whose word has none of these parts of speech."""
        while self.is_a(position, *skipped):
            position += 1
        return position

    def features_without(self, start: int, stop: int, position: int) -> Features:
        """Return the features that a later word would have, if the words from `start` to `stop` were left out."""
        kept = [at for at in self.around(position, CONTEXT_WORDS) if not start <= at < stop]
        tags = self._likeliest_tags([self.words[at] for at in kept])
        return features_of(tags[kept.index(position)])

    @cached_property
    def parsed(self) -> list[Word]:
        """The words with their heads and relations, or none if the model has no parser."""
        parser = self._parser()
        if not parser:
            return []
        # The parser doesn't see a noun that is a slot, so that one template gets one tree for all its nouns.
        forms = ["" if self.is_slot(at) and self.is_a(at, *NOUNS) else form for at, form in enumerate(self.forms)]
        heads, relations = parser.parse_all(forms, self.tags, [len(forms)])
        return list(map(Word.parsed, self.words, self.forms, self.tags, heads, relations))

    @cached_property
    def controllers(self) -> Controllers:
        from fstmorph.context.agreement.controllers import Controllers

        return Controllers(self.parsed)

    @cached_property
    def slots_by_subject(self) -> dict[int, list[int]]:
        """By the position of each subject in the tree, the slots that are its verbs and predicates."""
        slots: dict[int, list[int]] = {}
        for position in range(len(self.parsed)):
            if self.is_slot(position) and (subject := self.controllers.subject_of(position)) is not None:
                slots.setdefault(subject, []).append(position)
        return slots
