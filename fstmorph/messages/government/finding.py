"""Collecting the requirements on the slots of one message."""

from collections.abc import Mapping
from decimal import Decimal

from fstmorph.lattice import Hypothesis, Lattice
from fstmorph.messages.counts import CASE
from fstmorph.messages.government.agreement import agreement_in
from fstmorph.messages.government.antecedents import antecedents_in
from fstmorph.messages.government.cases import Cases, cases_in
from fstmorph.messages.government.clauses import clauses_in
from fstmorph.messages.government.concord import concord_in
from fstmorph.messages.government.counting import IS_A_NOUN, PLURAL, CountsOfSentence
from fstmorph.messages.government.declension import declensions_in
from fstmorph.messages.government.finiteness import must_be_finite
from fstmorph.messages.government.noun_phrases import noun_phrases_in
from fstmorph.messages.government.numerals import months_in
from fstmorph.messages.government.requirement import Found, Requirement, controlling_features, unshared_features
from fstmorph.messages.government.subjects import Phrase, predicates_of, verb_of_opening_verb
from fstmorph.messages.government.tagged import NOUNS, Knowledge, TaggedSentence
from fstmorph.messages.government.verb_forms import FINITE, verb_forms_in
from fstmorph.messages.message import Given, Kind, Message
from fstmorph.messages.rules import Rules
from fstmorph.runtime.frozen import frozen
from fstmorph.text.features import AGREEING, POS, features_of, has_value
from fstmorph.text.tags import Tag

Requirements = dict[int, list[Requirement]]  # by the position of a slot


@frozen(eq=False)
class Government:
    """Finds requirements by one model's rules."""

    rules: Rules
    knowledge: Knowledge

    def may_apply(self, message: Message) -> bool:
        """Tell quickly whether any rule could have something to say."""
        numbers = self.rules.numbers
        if self.knowledge.inherent_features is not None or self.rules.declensions or self.rules.governors:
            return True
        return bool(message.givens or message.stated or message.inflected) or any(
            word.form.lower() in numbers if word.form else "tense" in features_of(word.tag)
            for word in message.read.words
        )

    def requirements(self, message: Message, lattice: Lattice, best: Hypothesis) -> Requirements:
        """Return what is certain of each slot. Of two requirements on one feature, the first that is found holds."""
        found: Requirements = {}
        for position, requirement in self._in_order(message, lattice, best):
            word = message.read.words[position]
            if word.is_slot:
                earlier = found.get(position, [])
                asked = features_of(word.tag).keys() - ({CASE} if requirement.moves_case else set())
                settled = asked.union(*(one.names for one in earlier))
                if position in message.stated and not requirement.is_stated:
                    settled |= AGREEING
                if (requirement := requirement.without(settled)).names:
                    found[position] = [*earlier, requirement]
        return found

    def _in_order(self, message: Message, lattice: Lattice, best: Hypothesis) -> Found:
        yield from self._stated(message, best)
        forms = [word.form for word in message.read.words]
        for filling in best.slots:
            forms[filling.position] = filling.form
        for start, stop in message.read.spans:
            if any(word.is_slot for word in message.read.words[start:stop]):
                tags = best.tags[start:stop]
                sentence = TaggedSentence(message, start, forms[start:stop], tags, self.knowledge, lattice)
                for position, requirement in self.in_sentence(sentence):
                    yield start + position, requirement
        for position, (_, features) in message.inflected.items():
            yield position, Requirement(({name: features[name] for name in features.keys() - {"person"}},))

    def _stated(self, message: Message, best: Hypothesis) -> Found:
        """Yield what `with=` asks where its target is fixed. Between two slots, the composer makes a tie."""
        for position, (target, _) in message.stated.items():
            tag = best.tags[position]
            if isinstance(target, Given) and self._is_a_count(target, tag):
                role = "noun" if has_value(tag, POS, *NOUNS) else "verb" if has_value(tag, POS, "verb") else "modifier"
                if position in message.inflected:  # a value, whatever the scorer takes it for
                    role = "noun"
                options = self.rules.tables.demands(target.number, role)
                options = tuple({**option, **IS_A_NOUN} for option in options) if role == "noun" else options
                yield position, Requirement(options, is_stated=True)
            elif isinstance(target, Given) or not message.read.words[target].is_slot:
                features = target.features if isinstance(target, Given) else features_of(best.tags[target])
                requirement = Requirement((controlling_features(features),), is_stated=True)
                yield position, requirement.without(unshared_features(message.read.words[position].tag, tag))

    def _is_a_count(self, given: Given, tag: Tag) -> bool:
        """Tell whether a value counts a slot that names it. To a verb or a pronoun, a string of digits is a name."""
        is_named_by = given.kind is Kind.DIGITS and has_value(tag, POS, "verb", "pron")
        return given.number is not None and bool(self.rules.counts) and not is_named_by

    def in_sentence(self, sentence: TaggedSentence) -> Found:
        """Yield what one sentence asks of its words, the more certain first."""
        yield from months_in(sentence, self.rules)
        phrases = noun_phrases_in(sentence, self.rules)
        clauses = list(clauses_in(sentence, phrases))
        cases = dict(governed for clause in clauses for governed in cases_in(clause, sentence, self.rules))
        for phrase in phrases:
            yield from concord_in(phrase, cases.get(phrase.head), sentence, self.rules)
        yield from antecedents_in(sentence, phrases)
        yield from declensions_in(sentence, self.rules)
        for clause in clauses:
            yield from verb_forms_in(clause, sentence, self.rules)
        yield from self._of_counts_and_values(sentence, cases)
        yield from agreement_in(sentence, phrases, clauses, self.rules)

    def _of_counts_and_values(self, sentence: TaggedSentence, cases: Mapping[int, Cases]) -> Found:
        """Yield what the counts, the values and the tenses ask. `cases` has those of the governed nouns."""
        counts = CountsOfSentence(sentence, cases, self.rules)
        yield from counts.requirements()
        for position in range(len(sentence)):
            given = sentence.given(position)
            if given and given.kind in (Kind.TEXT, Kind.DIGITS) and position not in counts.positions:
                yield from self._of_value(position, given, sentence)
            elif sentence.is_slot(position) and must_be_finite(sentence, position):
                yield position, Requirement((FINITE,))
        if self.rules.counts and (verb := verb_of_opening_verb(sentence, self.rules)) is not None:
            yield verb, Requirement(self.rules.tables.demands(Decimal(1), "verb"))

    def _of_value(self, position: int, given: Given, sentence: TaggedSentence) -> Found:
        predicates = predicates_of(Phrase(position, position, position + 1, is_bare=True), sentence, self.rules)
        requirement = Requirement((controlling_features(given.features),)).without({"case"})
        yield from ((predicate, requirement) for predicate in predicates.own)
        yield from ((predicate, PLURAL) for predicate in predicates.joint)
