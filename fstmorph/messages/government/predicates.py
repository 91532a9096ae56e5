"""The adjectives that agree with a word outside their phrase.

That word is a subject, in `la piscine est {fermé}`; an object, in `marquer les pages comme {lu}`; or someone who is
greeted, in `{Cher} Paul`.
"""

from collections.abc import Iterator, Mapping

from fstmorph.messages.government.noun_phrases import NounPhrase, preposition_of
from fstmorph.messages.government.plain_subjects import Subject, joined_phrases
from fstmorph.messages.government.requirement import Found, Requirement
from fstmorph.messages.government.subject_features import features_of_subject, listed_name, names_a_person
from fstmorph.messages.government.subjects import REACH
from fstmorph.messages.government.tagged import TaggedSentence
from fstmorph.messages.rules import Rules
from fstmorph.runtime.frozen import frozen
from fstmorph.text.features import POS, Features, only

ADJECTIVE = frozenset({"adj"})


@frozen(eq=False)
class Predication:
    """Finds the predicates of one sentence, given its noun phrases by where they start."""

    sentence: TaggedSentence
    phrases: Mapping[int, NounPhrase]
    rules: Rules

    def of_subject(self, verb: int, subject: Subject, features: Features) -> Found:
        """Yield what a subject with these features asks of the predicate after its verb."""
        start = self._predicate_after(verb) if self.rules.words.copulas else None
        if start is None:
            return
        is_a_person = all(names_a_person(head, self.sentence, self.rules) for head in subject.heads)
        phrase = self.phrases.get(start)
        if is_a_person and phrase and not self._is_mistaken_for_noun(start):  # `Léa est {le} responsable`
            if "gender" in features and self.sentence.kinds_of(phrase.head):
                yield from ((at, Requirement((only(features, "gender"),), may_lack=True)) for at in phrase.members)
        else:
            has_article = is_a_person and self.sentence.is_a(start, "det")  # `Léa est la {premier}`
            yield from self._of_adjectives(start + has_article, features)

    def of_objects(self) -> Found:
        """Yield what each noun asks of an adjective that a word such as `comme` links to it."""
        sentence = self.sentence
        for phrase in self.phrases.values() if self.rules.words.copulas else ():
            is_linked = self._is_copula(phrase.stop) and not sentence.is_a(phrase.stop, "verb")
            if is_linked and sentence.is_a(phrase.head, "noun") and preposition_of(phrase, sentence) is None:
                features = features_of_subject(Subject((phrase.head,), phrase.stop), sentence, self.rules)
                yield from self._of_adjectives(phrase.stop + 1, features)

    def of_greeted(self) -> Found:
        """Yield what a name asks of an adjective that opens the sentence: `{Cher} Paul`, `¿Estás {listo}, Ana?`"""
        if not self.rules.names:
            return
        sentence = self.sentence
        first = sentence.after(0, "punct")
        slot = self._predicate_after(first) if self._is_copula(first) else first
        if slot is None or not self._may_be_adjective(slot):
            return
        starts = [slot + 1]
        if not sentence.is_a(slot + 1, "noun", "det"):
            starts += [at + 1 for at in range(slot, slot + REACH) if sentence.text(at) == ","][-1:]
        for start in starts:
            if names_a_person(start, sentence, self.rules):
                greeted = joined_phrases(NounPhrase(start, start), self.phrases, sentence, self.rules)
                if not sentence.has(greeted.stop) or sentence.is_a(greeted.stop, "punct"):
                    features = only(features_of_subject(greeted, sentence, self.rules), "gender", "number")
                    yield slot, Requirement(({**features, POS: ADJECTIVE},), may_lack=True)
                    return

    def _predicate_after(self, verb: int) -> int | None:
        """Return where the predicate starts, if the verbs from this one on end in a copula: `a été très`."""
        sentence = self.sentence
        is_reflexive = any(sentence.has_value(at, "reflex", "yes") for at in (verb - 1, verb - 2))
        has_copula = False
        for position in range(verb, verb + REACH):
            if self._is_copula(position):
                has_copula = True
            elif has_copula and sentence.is_slot(position):
                # After a reflexive, a participle may go by its object: `elles se sont succédé`.
                return None if is_reflexive and sentence.is_a(position, "verb") else position
            elif sentence.is_a(position, "verb"):
                if has_copula or sentence.tags[position].pos != "AUX":
                    return None
            elif not self._is_beside_verb(position):
                return position if has_copula else None
        return None

    def _is_copula(self, position: int) -> bool:
        if self.sentence.is_a(position, "verb"):
            return not self.rules.words.copulas.isdisjoint(self.sentence.names_of(position))
        return self.sentence.text(position) in self.rules.words.copulas and not self.sentence.is_a(position, "noun")

    def _is_beside_verb(self, position: int) -> bool:
        """Tell whether a word is an adverb, a part of `un peu`, or the pronoun of `sont-ils`."""
        sentence = self.sentence
        noun = position + sentence.is_a(position, "det")
        is_attached = sentence.is_a(position, "pron") and sentence.touches_next(position - 1)
        return sentence.is_a(position, "adv") or is_attached or sentence.text(noun) in self.rules.words.degrees

    def _may_be_adjective(self, position: int) -> bool:
        """Tell whether a word is a slot for a known adjective, or for an unknown word that is no verb and no name."""
        if not self.sentence.is_slot(position) or listed_name(position, self.sentence, self.rules):
            return False
        kinds = self.sentence.kinds_of(position)
        return "adj" in kinds if kinds else not self.sentence.is_a(position, "verb")

    def _is_mistaken_for_noun(self, position: int) -> bool:
        """Tell whether the scorer took a slot for a noun, though it is known as none: `comme {lu}`."""
        is_noun = self.sentence.is_a(position, "noun") and "noun" not in self.sentence.kinds_of(position)
        return is_noun and self._may_be_adjective(position)

    def _of_adjectives(self, start: int, features: Features) -> Found:
        """Yield what is asked of the adjectives and participles from `start` on, unless they open a noun's phrase."""
        asked = only(features, "gender", "number")
        if self._is_mistaken_for_noun(start):
            yield start, Requirement(({**asked, POS: ADJECTIVE},), may_lack=True)
        elif start not in self.phrases:
            for position in self._adjectives_from(start):
                yield from ((position, Requirement(({name: asked[name]},), may_lack=True)) for name in asked)

    def _adjectives_from(self, start: int) -> Iterator[int]:
        """Yield the adjective or participle that stands here, and those joined to it: `rapide et très sûre`."""
        sentence = self.sentence
        position = start
        while sentence.is_a(position, "adj") or sentence.has_value(position, "verbform", "part"):
            yield position
            following = sentence.after(position + 2, "adv")
            if not sentence.is_a(position + 1, "cconj") or following in self.phrases:
                return
            position = following
