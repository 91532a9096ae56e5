"""From messages to lattices: the scorer weighs everything, and then what is certain is enforced.

The rules need to know which words are nouns and verbs, so a message is decoded first. Mostly the scorer agrees with
the rules already, and its lattice is only narrowed. Where it doesn't, the message is decoded again with the rules'
features on its slots, so that the other words follow. Sound rules come last.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fstmorph.context.decoding import Decoder
from fstmorph.lattice import Hypothesis, Lattice
from fstmorph.lattice.alternatives import Branch, Fork, forks_of
from fstmorph.messages.counts import CASE
from fstmorph.messages.government.finding import Government, Requirements
from fstmorph.messages.government.requirement import Requirement
from fstmorph.messages.government.ties import likely_demands, with_stated_tie
from fstmorph.messages.message import Message
from fstmorph.messages.possessives import owners_in, requirements_on, with_possessives_of, without_ties
from fstmorph.messages.sounds import Sounds
from fstmorph.runtime.errors import ConstraintError, shorten
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Bools
from fstmorph.text.features import AGREEING, POS, features_of, joined_tag, only_features, without_features
from fstmorph.text.sentence import Word
from fstmorph.text.tags import Tag


@frozen(eq=False)
class Composer:
    """Makes the lattices of messages, and of a corpus's sentences, to which no rule applies."""

    decoder: Decoder
    government: Government
    sounds: Sounds

    def lattices(self, messages: Sequence[Message]) -> Iterator[Lattice]:
        """Yield each message's lattice. Many at once are much faster than one by one.

        Raises:
            ConstraintError: A slot can't agree as its `with=` states.
        """
        return map(self.as_written, messages, self.governed_lattices(messages))

    def governed_lattices(self, messages: Sequence[Message]) -> Iterator[Lattice]:
        """Yield each message's lattice as it is before `as_written`, with the stand-ins for its values."""
        decoded = self.decoder.lattices([message.read for message in messages])
        return map(self._governed, messages, decoded)

    def finished(self, message: Message, lattice: Lattice) -> Lattice:
        """Return the decoder's lattice of a message, with the rules enforced and with the text as it is written."""
        return self.as_written(message, self._governed(message, lattice))

    def as_written(self, message: Message, lattice: Lattice) -> Lattice:
        """Return a governed lattice with the message's own text and markup, and with the sound rules applied."""
        if not message.read.typed:
            return lattice
        if message.written is not message.read:
            lattice = replace(lattice, sentence=message.written)
        return self.sounds.applied(lattice, message)

    def _governed(self, message: Message, lattice: Lattice) -> Lattice:
        """Enforce the rules. A possessive is chosen once they have settled its owner, and then they run again."""
        owners = owners_in(message, lattice.viterbi()) if message.possessives else {}
        if not owners:
            return self._by_rules(message, lattice)
        untied = without_ties(message, owners)
        best = self._by_rules(untied, lattice).viterbi()
        settled = with_possessives_of(owners, untied, best, self.government.rules)
        lattice = self._by_rules(settled, self._decoded_again(settled, {}, []))
        narrowed = _narrowed(lattice, best, requirements_on(owners, settled, best))
        return replace(narrowed or lattice, sentence=message.read)

    def _by_rules(self, message: Message, lattice: Lattice) -> Lattice:
        if not (message.read.typed and lattice.slots and self.government.may_apply(message)):
            return lattice
        best = lattice.viterbi()
        requirements = self.government.requirements(message, lattice, best)
        # A verb may have been taken for a participle, or a noun for a verb. Once that is mended, more can be found.
        hinted = self._hinted_words(message, lattice, best, requirements)
        forks = self._forks_for_ties(message, lattice, best)
        if hinted or forks:
            lattice = self._decoded_again(message, hinted, forks)
            best = lattice.viterbi()
            for position, later in self.government.requirements(message, lattice, best).items():
                settled = {name for requirement in requirements.get(position, ()) for name in requirement.names}
                new = [requirement for requirement in later if settled.isdisjoint(requirement.names)]
                requirements[position] = requirements.get(position, []) + new

        narrowed = _narrowed(lattice, best, requirements)
        for position in requirements if narrowed is None else ():
            narrowed = _narrowed(lattice, best, {position: requirements[position]})
            if narrowed is None and any(requirement.is_stated for requirement in requirements[position]):
                raise _cannot_agree(message, position)
            lattice = narrowed = narrowed or lattice
        lattice = narrowed or lattice

        for position, (target, _) in message.stated.items():
            if isinstance(target, int) and message.read.words[target].is_slot:
                tied = with_stated_tie(lattice, position, target, best)
                if tied is None:
                    raise _cannot_agree(message, position)
                lattice = tied
        return lattice

    def _hinted_words(
        self, message: Message, lattice: Lattice, best: Hypothesis, requirements: Requirements
    ) -> dict[int, Word]:
        """Return the slots with their requirements as constraints, or none if the best path meets them all already."""
        is_met = {
            position: all(requirement.allowed([best.tags[position]], best.tags[position])[0] for requirement in of_slot)
            for position, of_slot in requirements.items()
        }
        if all(is_met.values()):
            return {}
        narrowed = _narrowed(lattice, best, requirements)
        tags = narrowed.viterbi().tags if narrowed else best.tags
        hinted = {}
        for position, of_slot in requirements.items():
            near = tags[position]
            shown = {name for tag in lattice.tags_at(position) for name in features_of(tag)}
            # To ask for a feature that the word never shows would change the word: Spanish `sus` to `suyos`.
            needed = [one for one in of_slot if not (one.may_lack and one.names.isdisjoint(shown))]
            # Where a preposition allows several cases, the scorer is still to choose.
            needed = [one for one in needed if not (one.leaves_choice and one.agrees(best.tags[position]))]
            if needed and (word := self._with_hint(message.read.words[position], near, best.tags[position], needed)):
                hinted[position] = word
        return hinted

    def _with_hint(self, slot: Word, near: Tag, best: Tag, requirements: Sequence[Requirement]) -> Word | None:
        """Return the slot with the required features as the tag nearest to `near` has them, or None if it can't."""
        names = {name for requirement in requirements for name in requirement.names}
        family = without_features(near, AGREEING)

        def nearness(tag: Tag) -> tuple[bool, int, int]:
            same_family = without_features(tag, AGREEING) == family
            return same_family, len(names & features_of(tag).keys()), len(tag.parts & near.parts)

        def agreeing(tags: Iterable[Tag]) -> list[Tag]:
            return [tag for tag in tags if all(one.agrees(tag) for one in requirements)]

        all_tags = (near, *self.decoder.tagset.tags)
        candidates = agreeing(tag for tag in all_tags if tag.pos == near.pos) or agreeing(all_tags)
        if not candidates:
            return None
        # A feature that the tag may lack isn't added, as that could change the word: `les` to `la`.
        is_met = all(one.may_lack and one.allowed([best], best)[0] for one in requirements)
        nearest = near if is_met else max(candidates, key=nearness)
        kept = {"mood"} if "tense" in features_of(slot.tag) else set()  # or the scorer might turn to a conditional
        hint = only_features(nearest, names | kept if nearest.pos == best.pos else {POS, *names, *kept})
        asked = without_features(slot.tag, {CASE}) if any(one.moves_case for one in requirements) else slot.tag
        word = replace(slot, tag=joined_tag([hint, asked]))
        lemmas = slot.alternatives or [slot.lemma]
        return None if any(self.decoder.proposer.refusal(lemma, word.tag) for lemma in lemmas) else word

    def _forks_for_ties(self, message: Message, lattice: Lattice, best: Hypothesis) -> list[Fork]:
        """Return a fork for each slot that lacks a form for something that its `with=` may turn out to be.

        `{it:with=device}` is offered `they` only if it asks for a plural, so it is decoded both ways.
        """
        forks = []
        for position, (target, _) in message.stated.items():
            slot = message.read.words[position]
            if isinstance(target, int) and message.read.words[target].is_slot and not slot.alternatives:
                tag = best.tags[position]
                demands = likely_demands(lattice, position, target, tag)
                unmet = [demand for demand in demands if not any(demand.allowed(lattice.tags_at(position), tag))]
                hinted = dict.fromkeys(filter(None, (self._with_hint(slot, tag, tag, [demand]) for demand in unmet)))
                if hinted:
                    forks.append(Fork(position, [Branch((word,)) for word in (slot, *hinted)]))
        return forks

    def _decoded_again(self, message: Message, hinted: Mapping[int, Word], forks: Sequence[Fork]) -> Lattice:
        words = tuple(hinted.get(position, word) for position, word in enumerate(message.read.words))
        sentence = replace(message.read, words=words)
        all_forks = sorted([*forks_of(sentence), *forks], key=lambda fork: fork.start)
        return replace(self.decoder.choice(sentence, all_forks), sentence=message.read)


def _narrowed(lattice: Lattice, best: Hypothesis, requirements: Requirements) -> Lattice | None:
    """Return the paths that meet the requirements, or None if there are none."""
    allowed = {}
    for position, of_slot in requirements.items():
        tags = lattice.tags_at(position)
        rows = np.all([requirement.allowed(tags, best.tags[position]) for requirement in of_slot], axis=0)
        cells = rows[:, None]
        for requirement in of_slot:
            if requirement.forms:
                cells = cells & _cells_with(requirement.forms, lattice, position)
        if not cells.all():
            allowed[position] = cells
    narrowed = lattice.keeping(allowed) if allowed else lattice
    if narrowed is None or not any(slot.is_open for slot in narrowed.slots.values()):
        return narrowed
    # With no scorer, a slot that a rule governs is as settled as one that has a constraint.
    settled = {at for at in allowed if not all(requirement.may_lack for requirement in requirements[at])}
    slots = {at: replace(slot, is_open=slot.is_open and at not in settled) for at, slot in narrowed.slots.items()}
    return replace(narrowed, slots=slots)


def _cells_with(forms_of: Callable[[Tag], Collection[str]], lattice: Lattice, position: int) -> Bools:
    """Return [tags, forms]: the forms that are wanted under each of a slot's tags, or all if it offers none of them."""
    offered = [form.lower() for form in lattice.forms_at(position)]
    cells = np.array([np.isin(offered, [form.lower() for form in forms_of(tag)]) for tag in lattice.tags_at(position)])
    cells &= lattice.slots[position].probabilities > 0
    cells[~cells.any(1)] = True
    return cells


def _cannot_agree(message: Message, position: int) -> ConstraintError:
    lemma = shorten(message.read.words[position].lemma)
    problem = f"{lemma} has no form that agrees as with= asks. Name another word, or ask for fewer features."
    return ConstraintError(problem, message.stated[position].place)
