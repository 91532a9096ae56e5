"""What the numerals of a sentence ask of their nouns, of those nouns' modifiers, and of their verbs."""

from collections.abc import Mapping
from decimal import Decimal

from fstmorph.messages.counts import CASE
from fstmorph.messages.government.cases import NOMINATIVE, Cases
from fstmorph.messages.government.numerals import Numeral, numerals_in
from fstmorph.messages.government.phrases import LONGEST_PHRASE, Compound, Counted, phrase_of
from fstmorph.messages.government.requirement import Found, Requirement
from fstmorph.messages.government.subjects import Phrase, predicates_of
from fstmorph.messages.government.tagged import NOUNS, TaggedSentence
from fstmorph.messages.message import Kind
from fstmorph.messages.rules import Rules
from fstmorph.messages.typed import is_year
from fstmorph.text.features import POS, Features, features_of, only

PLURAL = Requirement(({"number": frozenset({"plur"})},))
SINGULAR: Features = {"number": frozenset({"sing"})}
IS_A_NOUN: Features = {POS: frozenset(NOUNS)}


class CountsOfSentence:
    """Goes through one sentence's numerals. `cases` has those of its governed nouns.

    Attributes:
        positions: The words of the counted phrases that `requirements` has passed.
    """

    def __init__(self, sentence: TaggedSentence, cases: Mapping[int, Cases], rules: Rules) -> None:
        self.positions: set[int] = set()
        self._sentence = sentence
        self._cases = cases
        self._rules = rules
        self._cases_by_stop: dict[int, Cases] = {}  # of the counted phrases so far

    def requirements(self) -> Found:
        sentence, rules = self._sentence, self._rules
        for numeral in numerals_in(sentence, rules) if rules.counts else ():
            phrase = phrase_of(numeral, sentence, rules)
            if isinstance(phrase, Compound):
                yield phrase.noun, Requirement(rules.tables.demands(Decimal(1), "noun"))
            elif phrase and (phrase.noun is not None or _counts_by_itself(numeral, sentence)):
                self.positions.update(range(numeral.start, phrase.stop))
                yield from self._of_count(numeral, phrase)

    def _of_count(self, numeral: Numeral, counted: Counted) -> Found:
        sentence, rules = self._sentence, self._rules
        tables = rules.tables
        phrase = self._phrase_features(numeral, counted) if tables.depend_on_phrase else {}
        moves_case = bool(phrase)
        modifiers = counted.modifiers
        last = numeral.stop - 1
        if last > numeral.start and rules.numbers.get(sentence.text(last)) == 1:  # `vinte e {um}` is never `uns`
            yield last, Requirement((SINGULAR,), may_lack=True)
        if phrase and CASE in phrase:
            self._cases_by_stop[counted.stop] = phrase[CASE]
            if sentence.is_slot(last) and last == numeral.start:
                yield last, Requirement(({CASE: phrase[CASE]},), may_lack=True)
        if counted.noun is not None:
            is_unit = sentence.text(counted.noun) in rules.words.units
            demands = (SINGULAR,) if is_unit else tables.demands(numeral.number, "noun", phrase)
            options = tuple({**option, **IS_A_NOUN} for option in demands)
            form = tables.form_of(sentence.text(counted.noun), numeral.number, phrase or {})
            yield counted.noun, Requirement(options, moves_case=moves_case, forms=(lambda _: [form]) if form else None)
            modifiers = modifiers + _modifiers_after(counted.noun, sentence)
            if sentence.text(counted.noun) in rules.words.fractions:
                return
        for position in modifiers:
            if position < numeral.start:
                yield position, Requirement(tables.demands_before(numeral.number, phrase))
            else:
                yield position, Requirement(tables.demands(numeral.number, "modifier", phrase), moves_case=moves_case)
        yield from self._of_predicates(numeral, counted, phrase)

    def _of_predicates(self, numeral: Numeral, counted: Counted, phrase: Features | None) -> Found:
        sentence, tables = self._sentence, self._rules.tables
        head = numeral.stop - 1 if counted.noun is None else counted.noun
        subject = Phrase(numeral.start, head, counted.stop, counted.noun is None)
        predicates = predicates_of(subject, sentence, self._rules)
        # A count that leaves its noun a plain singular leaves the verb its gender too: `остался 21 час`.
        is_plain = counted.noun is not None and tables.demands(numeral.number, "noun") == (SINGULAR,)
        for position in predicates.own:
            yield position, Requirement(tables.demands(numeral.number, "verb", phrase))
            if is_plain and sentence.is_finite(position) and "gender" in sentence.features(position):
                gender = only(sentence.inherent_features(sentence.words[head]), "gender")
                yield position, Requirement((gender,))
        if sentence.is_a(numeral.start, "num"):  # `every cat and dog` is singular
            yield from ((position, PLURAL) for position in predicates.joint)

    def _phrase_features(self, numeral: Numeral, counted: Counted) -> Features | None:
        """Return the features that a counted noun would have by itself, or None if it is no slot.

        The scorer is asked without the numeral, since corpora have few counts and many plain nouns. Each case that is
        found below goes before its answer, and before those found earlier.
        """
        sentence = self._sentence
        if counted.noun is None or not sentence.is_slot(counted.noun):
            return None
        features = dict(sentence.features_without(numeral.start, numeral.stop, counted.noun))
        if CASE in features and _is_subject_of_passive(numeral, sentence):
            features[CASE] = NOMINATIVE
        joint = numeral.start - 1
        if joint in self._cases_by_stop and (sentence.is_a(joint, "cconj") or sentence.text(joint) == ","):
            features[CASE] = self._cases_by_stop[joint]  # `6 стульев и 2 {кресло}`
        if (governed := self._cases.get(counted.noun)) and governed.isdisjoint(features.get(CASE, ())):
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
