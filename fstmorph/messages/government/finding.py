"""Collecting the requirements on the slots of one message."""

from collections.abc import Mapping
from decimal import Decimal

from fstmorph.lattice import Hypothesis, Lattice
from fstmorph.messages.counts import CASE
from fstmorph.messages.government.agreement import agreement_in
from fstmorph.messages.government.cases import NOMINATIVE, Cases, cases_in
from fstmorph.messages.government.clauses import clauses_in
from fstmorph.messages.government.concord import concord_in
from fstmorph.messages.government.declension import declensions_in
from fstmorph.messages.government.finiteness import must_be_finite
from fstmorph.messages.government.noun_phrases import noun_phrases_in
from fstmorph.messages.government.numerals import Numeral, numerals_in
from fstmorph.messages.government.phrases import LONGEST_PHRASE, Compound, Counted, phrase_of
from fstmorph.messages.government.requirement import Found, Requirement, controlling_features, unshared_features
from fstmorph.messages.government.subjects import Phrase, predicates_of, verb_of_opening_verb
from fstmorph.messages.government.tagged import NOUNS, Knowledge, TaggedSentence
from fstmorph.messages.government.verb_forms import FINITE, verb_forms_in
from fstmorph.messages.message import Given, Kind, Message
from fstmorph.messages.rules import Rules
from fstmorph.messages.typed import is_year
from fstmorph.runtime.frozen import frozen
from fstmorph.text.features import AGREEING, POS, Features, features_of, has_value
from fstmorph.text.tags import Tag

PLURAL = Requirement(({"number": frozenset({"plur"})},))
SINGULAR: Features = {"number": frozenset({"sing"})}
IS_A_NOUN: Features = {POS: frozenset(NOUNS)}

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
        phrases = noun_phrases_in(sentence, self.rules)
        clauses = list(clauses_in(sentence, phrases))
        cases = dict(governed for clause in clauses for governed in cases_in(clause, sentence, self.rules))
        for phrase in phrases:
            yield from concord_in(phrase, cases.get(phrase.head), sentence, self.rules)
        yield from declensions_in(sentence, self.rules)
        for clause in clauses:
            yield from verb_forms_in(clause, sentence, self.rules)
        yield from self._of_counts_and_values(sentence, cases)
        yield from agreement_in(sentence, phrases, clauses, self.rules)

    def _of_counts_and_values(self, sentence: TaggedSentence, cases: Mapping[int, Cases]) -> Found:
        """Yield what the counts, the values and the tenses ask. `cases` has those of the governed nouns."""
        counting: set[int] = set()  # the values that are part of a counted phrase
        for numeral in numerals_in(sentence, self.rules) if self.rules.counts else ():
            phrase = phrase_of(numeral, sentence, self.rules)
            if isinstance(phrase, Compound):
                yield phrase.noun, Requirement(self.rules.tables.demands(Decimal(1), "noun"))
            elif phrase and (phrase.noun is not None or _counts_by_itself(numeral, sentence)):
                counting.update(range(numeral.start, phrase.stop))
                yield from self._of_count(numeral, phrase, sentence, cases)
        for position in range(len(sentence)):
            given = sentence.given(position)
            if given and given.kind in (Kind.TEXT, Kind.DIGITS) and position not in counting:
                yield from self._of_value(position, given, sentence)
            elif sentence.is_slot(position) and must_be_finite(sentence, position):
                yield position, Requirement((FINITE,))
        if self.rules.counts and (verb := verb_of_opening_verb(sentence, self.rules)) is not None:
            yield verb, Requirement(self.rules.tables.demands(Decimal(1), "verb"))

    def _of_count(
        self, numeral: Numeral, counted: Counted, sentence: TaggedSentence, cases: Mapping[int, Cases]
    ) -> Found:
        tables = self.rules.tables
        phrase = _phrase_features(numeral, counted, sentence, cases) if tables.depend_on_phrase else {}
        moves_case = bool(phrase)
        modifiers = counted.modifiers
        last = numeral.stop - 1
        if last > numeral.start and self.rules.numbers.get(sentence.text(last)) == 1:  # `vinte e {um}` is never `uns`
            yield last, Requirement((SINGULAR,), may_lack=True)
        if phrase and CASE in phrase and sentence.is_slot(last) and last == numeral.start:
            yield last, Requirement(({CASE: phrase[CASE]},), may_lack=True)
        if counted.noun is not None:
            options = tuple({**option, **IS_A_NOUN} for option in tables.demands(numeral.number, "noun", phrase))
            form = tables.form_of(sentence.text(counted.noun), numeral.number, phrase or {})
            yield counted.noun, Requirement(options, moves_case=moves_case, forms=(lambda _: [form]) if form else None)
            modifiers = modifiers + _modifiers_after(counted.noun, sentence)
            if sentence.text(counted.noun) in self.rules.words.fractions:
                return
        for position in modifiers:
            if position < numeral.start:
                yield position, Requirement(tables.demands_before(numeral.number, phrase))
            else:
                yield position, Requirement(tables.demands(numeral.number, "modifier", phrase), moves_case=moves_case)
        head = numeral.stop - 1 if counted.noun is None else counted.noun
        predicates = predicates_of(
            Phrase(numeral.start, head, counted.stop, counted.noun is None), sentence, self.rules
        )
        for position in predicates.own:
            yield position, Requirement(tables.demands(numeral.number, "verb", phrase))
        if sentence.is_a(numeral.start, "num"):  # `every cat and dog` is singular
            yield from ((position, PLURAL) for position in predicates.joint)

    def _of_value(self, position: int, given: Given, sentence: TaggedSentence) -> Found:
        predicates = predicates_of(Phrase(position, position, position + 1, is_bare=True), sentence, self.rules)
        requirement = Requirement((controlling_features(given.features),)).without({"case"})
        yield from ((predicate, requirement) for predicate in predicates.own)
        yield from ((predicate, PLURAL) for predicate in predicates.joint)


def _phrase_features(
    numeral: Numeral, counted: Counted, sentence: TaggedSentence, cases: Mapping[int, Cases]
) -> Features | None:
    """Return the features that a counted noun would have by itself, or None if it is no slot.

    The scorer is asked without the numeral, since corpora have few counts and many plain nouns. A governed case goes
    before its answer, one that the numeral's own form shows before that, and first of all one that a slot asks for.
    """
    if counted.noun is None or not sentence.is_slot(counted.noun):
        return None
    features = dict(sentence.features_without(numeral.start, numeral.stop, counted.noun))
    if CASE in features and _is_subject_of_passive(numeral, sentence):
        features[CASE] = NOMINATIVE
    if (governed := cases.get(counted.noun)) and governed.isdisjoint(features.get(CASE, ())):
        features[CASE] = governed
    last = numeral.stop - 1
    if not (sentence.given(last) or sentence.is_slot(last)) and CASE in sentence.features(last):
        features[CASE] = sentence.features(last)[CASE]
    for position in (last, *counted.modifiers, counted.noun):
        if sentence.is_slot(position) and CASE in (asked := features_of(sentence.words[position].tag)):
            features[CASE] = asked[CASE]
    return features


def _is_subject_of_passive(numeral: Numeral, sentence: TaggedSentence) -> bool:
    """Tell whether a count follows a passive verb that has no subject so far, as in `Удалено 2 файла`.

    Without the numeral, the noun wouldn't agree with the verb, and the scorer would take it for the agent.
    """
    verb = numeral.start - 1
    while sentence.is_a(verb, "adv", "part"):
        verb -= 1
    if not (sentence.is_a(verb, "verb") and sentence.has_value(verb, "voice", "pass")):
        return False
    nominals = (at for at in sentence.around(verb, LONGEST_PHRASE) if at < verb and sentence.is_a(at, "pron", *NOUNS))
    return not any(sentence.given(at) or sentence.features(at).get(CASE) == NOMINATIVE for at in nominals)


def _counts_by_itself(numeral: Numeral, sentence: TaggedSentence) -> bool:
    """Tell whether a numeral with no noun is a count. A year or a string of digits is only before a preposition."""
    given = sentence.given(numeral.start)
    may_be_a_name = given and (given.kind is Kind.DIGITS or (given.kind is Kind.NUMERAL and is_year(given.text)))
    return not may_be_a_name or sentence.is_a(numeral.stop, "adp")


def _modifiers_after(noun: int, sentence: TaggedSentence) -> list[int]:
    """Return the adjectives that follow a noun and belong to it, as in `3 {pièce} {doré}`."""
    following = sentence.after(noun + 1, "adv")
    if not (
        sentence.is_slot(following) and sentence.is_a(following, "adj") and "number" in sentence.features(following)
    ):
        return []
    later = list(enumerate(sentence.parsed[noun + 1 : noun + LONGEST_PHRASE], noun + 1))
    modifiers = {at for at, word in later if word.head == noun and word.relation == "amod"}
    modifiers |= {at for at, word in later if word.head in modifiers and word.relation == "conj"}
    return sorted(modifiers)
