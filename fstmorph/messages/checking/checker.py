"""Checking passages of finished text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from fstmorph.context.analysis import Analyzer
from fstmorph.context.batching import chunks
from fstmorph.lattice import Lattice, Trellis
from fstmorph.lattice.tables import choices_at
from fstmorph.messages.checking.finding import Finding
from fstmorph.messages.checking.reasons import agreement_reason
from fstmorph.messages.checking.suspects import Examined, Suspect, Suspicion
from fstmorph.messages.composer import Composer
from fstmorph.messages.government.tagged import TaggedSentence
from fstmorph.messages.message import Message
from fstmorph.messages.rules import Rules
from fstmorph.runtime.errors import shorten
from fstmorph.runtime.frozen import frozen
from fstmorph.text.casing import Casing, in_capitals
from fstmorph.text.features import POS, has_value
from fstmorph.text.sentence import Sentence, Word

# How many times as likely another form must be, for a word to be reported. They were chosen on GUM's training part.
LEAST_ODDS = 40.0
LEAST_NOUN_ODDS = 400.0  # a noun is more often right than what agrees with it
# What multiplies the scorer's odds.
RULE_ODDS = LEAST_NOUN_ODDS  # a count excludes the word, so the scorer need only lean the same way
PARSER_ODDS = 3.0  # the parser finds a word that the other form agrees with
PLAIN_SUBJECT_ODDS = 10.0  # word order shows a subject that the word conflicts with
LEAST_RIVAL = 0.25  # the probability that the other form must have
TINY = 1e-6  # the probability of a form that was pruned
REACH = 30  # words on each side of a hidden one, which keeps the time linear
COUNT_REACH = 5  # words before a numeral that it may govern, and half of those after it
MOST_ROUNDS = 4  # of correcting a sentence's clearest mistake and looking at the rest again
CHUNK_WORDS = 1000  # are checked together. Each needs a score for every tag, and its lemma's forms in the cache.


class _Correction(NamedTuple):
    position: int  # in its sentence
    form: str
    reason: str
    strength: float = 0.0  # the odds, as a multiple of the least that count
    is_by_rule: bool = False  # a rule excludes the word as it is written


@dataclass(slots=True)
class _Case:
    """A sentence that is being checked."""

    message: Message
    words: Sequence[Word]  # with their lemmas and tags
    corrections: list[_Correction] = field(default_factory=list)

    def correct(self, correction: _Correction) -> None:
        """Note a correction, and write it into the message."""
        self.corrections.append(correction)
        read = list(self.message.read.words)
        read[correction.position] = replace(read[correction.position], form=correction.form)
        self.message = replace(self.message, read=replace(self.message.read, words=tuple(read)))


class _Contest(NamedTuple):
    """The probability of a word as it is written, and its likeliest rival."""

    own_share: float
    form: str
    rival_share: float


@frozen(eq=False)
class Checker:
    """Checks text with one model."""

    analyzer: Analyzer
    composer: Composer
    suspicion: Suspicion

    def findings(self, passages: Sequence[Message]) -> Iterator[list[Finding]]:
        """Yield each passage's findings in order, with offsets in that passage. Many at once are much faster."""
        all_analyzed = list(self.analyzer.analyzed([passage.read for passage in passages]))
        checked = self._checked(
            _Case(_part(passage, start, stop), analyzed.words[start:stop])
            for passage, analyzed in zip(passages, all_analyzed, strict=True)
            for start, stop in passage.read.spans
        )
        for passage, analyzed in zip(passages, all_analyzed, strict=True):
            words = list(analyzed.words)
            corrections = {}
            for start, _ in passage.read.spans:
                for correction in next(checked).corrections:
                    position = start + correction.position
                    corrections[position] = correction
                    words[position] = replace(words[position], form=correction.form)
            yield self._located(passage, words, corrections)

    def _checked(self, cases: Iterable[_Case]) -> Iterator[_Case]:
        """Yield each sentence with its corrections. The scorer is asked about a chunk of them at a time."""
        for chunk in chunks(((case, case.message.read) for case in cases), CHUNK_WORDS):
            unsettled = [case for case, _ in chunk]
            for case in unsettled:
                case.corrections += self._irregular_forms(case.words)
            for _ in range(MOST_ROUNDS):
                unsettled = self._mend_clearest(unsettled)
            yield from (case for case, _ in chunk)

    def _irregular_forms(self, words: Sequence[Word]) -> Iterator[_Correction]:
        """Yield a correction for each regular form of a word that a grammar lists as irregular."""
        for position, word in enumerate(words):
            is_name = position > 0 and word.form[0].isupper() and not word.form.isupper()
            if not is_name and (listed := self.suspicion.listed_form(word.form, word.lemma, word.tag)):
                reason = f"{shorten(listed.lemma)} is irregular."
                yield _Correction(position, self._in_case_of(word.form, listed.form), reason)

    def _mend_clearest(self, cases: Sequence[_Case]) -> list[_Case]:
        """Correct each sentence's clearest mistake, and return those that seem to have more, analyzed anew.

        Two words that clash both look wrong, so the others must be looked at again.
        """
        if not cases:
            return []
        unsettled = []
        for case, corrections in zip(cases, self._by_hiding(cases), strict=True):
            if corrections:
                case.correct(max(corrections, key=lambda correction: (correction.is_by_rule, correction.strength)))
            if len(corrections) > 1:
                unsettled.append(case)
        all_analyzed = self.analyzer.analyzed([case.message.read for case in unsettled])
        for case in unsettled:
            case.words = next(all_analyzed).words
        return unsettled

    def _by_hiding(self, cases: Sequence[_Case]) -> list[list[_Correction]]:
        """Fill in each suspect again, and return the corrections that this gives each sentence."""
        all_suspects = self.suspicion.suspects([self._examined(case) for case in cases])
        hidden = [
            (number, suspect, _hiding(case.message, suspect))
            for number, case in enumerate(cases)
            for suspect in all_suspects[number]
            if all(suspect.position != correction.position for correction in case.corrections)
        ]
        lattices = self.composer.decoder.lattices([message.read for _, _, message in hidden])
        corrections: list[list[_Correction]] = [[] for _ in cases]
        for (number, suspect, message), lattice in zip(hidden, lattices, strict=True):
            if correction := self._correction(suspect, cases[number].words[suspect.position], message, lattice):
                corrections[number].append(correction)
        return corrections

    def _examined(self, case: _Case) -> Examined:
        government = self.composer.government
        forms = [word.form for word in case.words]
        tagged = TaggedSentence(case.message, 0, forms, [word.tag for word in case.words], government.knowledge)
        return Examined(tagged, [word.lemma for word in case.words], _near_numbers(tagged, government.rules))

    def _correction(self, suspect: Suspect, word: Word, message: Message, unruled: Lattice) -> _Correction | None:
        """Weigh a word against its best rival: by the scorer, by the rules, and by what the parser ties it to."""
        [position] = message.read.slots
        lattice = self.composer.finished(message, unruled)
        by_rules = _contest(lattice, position, word.form, suspect)
        # A hidden verb may take any tense, which leaves little for the rival in its own tense.
        is_excluded_verb = by_rules and not by_rules.own_share and has_value(word.tag, "verbform", "fin")
        if by_rules is None or (by_rules.rival_share < LEAST_RIVAL and not is_excluded_verb):
            return None
        by_scorer = _contest(unruled, position, word.form, suspect)
        odds = by_scorer.rival_share / max(by_scorer.own_share, TINY) if by_scorer else 1.0
        if not by_rules.own_share:
            # After `1`, a plural is right only as a later part of a compound. A scorer that met few digits can't tell.
            is_plural_noun = has_value(word.tag, POS, "noun") and has_value(word.tag, "number", "plur")
            is_certain = is_plural_noun and not self.composer.government.rules.counts_last_noun
            odds = RULE_ODDS * (max(odds, 1.0) if is_certain else odds)
        best = lattice.require(position, form=by_rules.form).viterbi()
        auxiliary = None if suspect.auxiliary is None else suspect.auxiliary - suspect.position + position
        reason = agreement_reason(message, best, position, auxiliary, self.composer.government)
        if reason.is_certain:
            odds *= PARSER_ODDS
        if suspect.subject is not None:
            odds *= PLAIN_SUBJECT_ODDS
        strength = odds / (LEAST_NOUN_ODDS if has_value(best.tags[position], POS, "noun") else LEAST_ODDS)
        form = self._in_case_of(word.form, by_rules.form)
        if strength < 1:
            return None
        return _Correction(suspect.position, form, reason.text, strength, is_by_rule=not by_rules.own_share)

    def _in_case_of(self, old: str, new: str) -> str:
        alphabet = self.suspicion.morphology.alphabet
        if in_capitals(old):
            return alphabet.apply(Casing.UPPER, new)
        return alphabet.apply(Casing.CAPITAL, new) if old[0].isupper() else alphabet.lower(new[:1]) + new[1:]

    def _located(self, passage: Message, words: Sequence[Word], corrections: dict[int, _Correction]) -> list[Finding]:
        """Return the corrections as findings, with those of the sound rules, which apply to the corrected words."""
        written = passage.written
        starts, ends = _offsets(written)
        text = written.text
        findings = {
            at: Finding(starts[at], ends[at], text[starts[at] : ends[at]], correction.form, correction.reason)
            for at, correction in corrections.items()
        }
        new = self._sounded(passage, words, corrections)
        joined = {token.start: token.form for token in set(new.multiword_tokens) - set(written.multiword_tokens)}
        for position, (before, after) in enumerate(zip(written.words, new.words, strict=True)):
            is_respelled = after.form != (corrections[position].form if position in corrections else before.form)
            end = ends[position]
            if position in joined:
                end, correction = ends[position + 1], joined[position]
            elif after.space_after != before.space_after:
                end, correction = starts[position + 1], after.form + after.space_after
            elif is_respelled:
                correction = after.form
            else:
                continue
            leans_back = position > 0 and starts[position] == ends[position - 1] and words[position - 1].is_spelled
            side, neighbour = ("after", position - 1) if leans_back else ("before", min(position + 1, len(words) - 1))
            reason = f"That is how it sounds {side} {shorten(passage.text_at(neighbour))}."
            findings[position] = Finding(starts[position], end, text[starts[position] : end], correction, reason)
        in_order = sorted(findings.values(), key=lambda finding: finding.start)
        return [one for index, one in enumerate(in_order) if index == 0 or one.start >= in_order[index - 1].end]

    def _sounded(self, passage: Message, words: Sequence[Word], corrections: dict[int, _Correction]) -> Sentence:
        """Return the corrected passage as the sound rules would write it."""
        if not words:
            return passage.written

        def with_corrections(sentence: Sentence) -> Sentence:
            new = [
                replace(word, form=corrections[at].form) if at in corrections else word
                for at, word in enumerate(sentence)
            ]
            return replace(sentence, words=tuple(new))

        message = replace(passage, written=with_corrections(passage.written), read=with_corrections(passage.read))
        trellis = Trellis.independent(np.ones(len(words), np.int64), np.zeros(len(words)))
        lattice = Lattice(message.written, trellis, tuple(word.tag for word in words), {}, self.analyzer.tagset)
        respelled = self.composer.sounds.applied(lattice, message, everywhere=True)
        return message.written if respelled is lattice else respelled.viterbi().sentence


def _contest(lattice: Lattice, position: int, written: str, suspect: Suspect) -> _Contest | None:
    """Compare a word with its rivals, or return None if the lattice has none. A variant of its own tag is no rival."""
    choices = choices_at(lattice, position)
    is_written = [choice.form.casefold() == written.casefold() for choice in choices]
    own = [
        choice for choice, same in zip(choices, is_written, strict=True) if same and choice.tag not in suspect.rivals
    ]
    shares: defaultdict[str, float] = defaultdict(float)
    for choice, same in zip(choices, is_written, strict=True):
        if choice.tag in suspect.rivals and not same:
            shares[choice.form] += choice.probability
    if not shares:
        return None
    form = max(shares, key=lambda form: shares[form])
    return _Contest(sum(choice.probability for choice in own), form, shares[form])


def _offsets(sentence: Sentence) -> tuple[list[int], list[int]]:
    """Return where each word starts and ends in the text. Words that don't spell their token each have its place."""
    starts = []
    ends = []
    offset = len(sentence.space_before)
    for form, space, words in sentence.tokens():
        sizes = [len(word.form) for word in words]
        if "".join(word.form for word in words) == form:
            bounds = list(accumulate(sizes, initial=offset))
            starts += bounds[:-1]
            ends += bounds[1:]
        else:
            starts += [offset] * len(words)
            ends += [offset + len(form)] * len(words)
        offset += len(form) + len(space)
    return starts, ends


def _part(passage: Message, start: int, stop: int) -> Message:
    """Return some words of a passage as a message of their own, as the model reads them."""
    read = Sentence(passage.read.words[start:stop], typed=True, place=passage.read.place)
    givens = {at - start: passage.givens[at] for at in range(start, stop) if at in passage.givens}
    return Message(read, read, givens)


def _hiding(sentence: Message, suspect: Suspect) -> Message:
    """Return the words around a suspect, with a slot in its place."""
    start = max(0, suspect.position - REACH)
    part = _part(sentence, start, min(len(sentence.read.words), suspect.position + REACH + 1))
    words = list(part.read.words)
    words[suspect.position - start] = Word("", suspect.lemma, space_after=words[suspect.position - start].space_after)
    read = replace(part.read, words=tuple(words))
    return Message(read, read, part.givens)


def _near_numbers(sentence: TaggedSentence, rules: Rules) -> set[int]:
    """Return the words that a count might govern, which a scorer's first glance could pass over."""
    numbers = [at for at in range(len(sentence)) if sentence.given(at) or sentence.text(at) in rules.numbers]
    return {at for number in numbers for at in range(number - COUNT_REACH, number + 2 * COUNT_REACH)}
