"""The decoder: from sentences with slots to lattices.

For `two {cat} sit`, the proposer weighs the tags that `cat` could have there and gives `cat` or `cats` for each.
The decoder puts on letter case, drops forms that don't fit the spacing, builds the lattice, and ties the slots that
agree. A language model may then weigh its forms again.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fstmorph.context.batching import check_sentence
from fstmorph.context.interfaces import Proposal, Proposer, Reranker
from fstmorph.context.orthography import Orthography, is_lone_word
from fstmorph.context.scorers import Scores
from fstmorph.context.stretches import Stretch, context_start, stretches_of, variants_of
from fstmorph.lattice import Lattice, SlotForms
from fstmorph.lattice.alternatives import Fork, forks_of
from fstmorph.lattice.mixture import mixture
from fstmorph.lattice.splicing import excerpt, joined
from fstmorph.lattice.tying import tied
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.limits import MAX_FORKS
from fstmorph.text.casing import Casing
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tagset import Tagset
from fstmorph.text.typed_case import typed_casings

if TYPE_CHECKING:
    from fstmorph.context.language_model import LanguageModel

_Casings = Mapping[int, Casing]  # by the position of a slot


class ScoredLattice(NamedTuple):
    """A lattice, and the scores that it was made from."""

    lattice: Lattice
    scores: Scores


@frozen(eq=False)
class Decoder:
    """Makes the lattices of every kind of model."""

    proposer: Proposer
    tagset: Tagset
    orthography: Orthography
    reranker: Reranker | None = None
    language_model: LanguageModel | None = None

    def lattices(self, sentences: Sequence[Sentence]) -> Iterator[Lattice]:
        """Yield each sentence's lattice. Many at once are much faster than one by one."""
        plain_ones = self.decode([sentence for sentence in sentences if not _has_alternatives(sentence)])
        for sentence in sentences:
            if _has_alternatives(sentence):
                yield self.choice(sentence, forks_of(sentence))
            else:
                yield next(plain_ones).lattice

    def decode(self, sentences: Sequence[Sentence]) -> Iterator[ScoredLattice]:
        """Yield the lattices of sentences that offer no alternative lemmas, with their scores."""
        for lattice, scores in self._without_language_model(sentences, map(typed_casings, sentences)):
            yield ScoredLattice(self._rescored(lattice), scores)

    def with_casings(self, sentences: Sequence[Sentence], casings: Sequence[_Casings]) -> Iterator[Lattice]:
        """Yield the lattices of sentences whose slots have these casings, and not those that typed text asks for."""
        return (self._rescored(lattice) for lattice, _ in self._without_language_model(sentences, casings))

    def choice(self, sentence: Sentence, forks: Sequence[Fork]) -> Lattice:
        """Return one lattice of all the ways through the forks, each weighed by how well its words fit."""
        if not forks:
            return next(self.decode([sentence])).lattice
        if len(forks) > MAX_FORKS:
            raise InputError(f"the sentence has alternatives in over {MAX_FORKS} places. Split it.", sentence.place)
        check_sentence(sentence)
        stretches = stretches_of(sentence, forks)
        words = list(sentence.words)
        for fork in forks:
            words[fork.start : fork.stop] = fork.branches[0].words
        weights = [self._weigh_branches(stretch, sentence, words) for stretch in stretches]

        # Only the whole sentence shows which words take capitals.
        asked_casings = typed_casings(replace(sentence, words=tuple(words)))
        parts = []
        for stretch, stretch_weights in zip(stretches, weights, strict=True):
            offset = context_start(stretch)
            positions = range(stretch.start, stretch.stop)
            casings = {
                position - offset: asked_casings[position] for position in positions if position in asked_casings
            }
            variants = [variant.sentence for variant in variants_of(stretch, sentence, words)]
            lattices = [
                excerpt(decoded.lattice, stretch.start - offset, stretch.stop - offset)
                for decoded in self._without_language_model(variants, [casings] * len(variants))
            ]
            parts.append(mixture(Sentence(sentence.words[stretch.start : stretch.stop]), lattices, stretch_weights))
        return self._rescored(joined(sentence, parts))

    def _weigh_branches(self, stretch: Stretch, sentence: Sentence, words: list[Word]) -> list[float]:
        """Return a log weight for each of the stretch's variants, and put the best one's branches into `words`."""
        if not stretch.forks:
            return [0.0]
        offset = context_start(stretch)
        variants = list(variants_of(stretch, sentence, words))
        columns = zip(*(variant.sentence.words for variant in variants), strict=True)
        differing = [position for position, column in enumerate(columns) if len(set(column)) > 1]
        weights = [self.proposer.fit(variant.sentence, differing) - variant.cost for variant in variants]
        best = variants[int(np.argmax(weights))].sentence
        words[offset : offset + len(best.words)] = best.words
        return weights

    def lattice(self, sentence: Sentence, proposal: Proposal, asked_casings: _Casings) -> Lattice:
        """Write the proposed forms as they would stand in the sentence, and make a lattice of them."""
        trellis = proposal.scores.trellis
        log_odds = np.zeros(len(proposal.tags))
        slots = {}
        for position, slot in proposal.slots.items():
            nodes = trellis.nodes_at(position)
            if sentence.typed:
                written = self.orthography.as_typed(sentence, position, slot.forms, asked_casings.get(position))
                options = written.options
                log_odds[nodes] = written.penalties
            else:
                options = self.orthography.in_corpus(sentence, position, slot.forms, proposal.scores.casing[position])
            if slot.bonuses:
                log_odds[nodes] += slot.bonuses
            slots[position] = SlotForms.collect(options, slot.is_nearest, slot.unknown)
            if slot.is_open:
                slots[position] = replace(slots[position], is_open=True)
        tags = tuple(proposal.tags)
        lattice = Lattice(sentence, trellis.plus(log_odds), tags, slots, self.tagset)
        return tied(lattice, proposal.ties)

    def _without_language_model(
        self, sentences: Sequence[Sentence], casings: Iterable[_Casings]
    ) -> Iterator[ScoredLattice]:
        """Decode the sentences. `casings` has those that each asks of its slots."""
        for sentence in sentences:
            check_sentence(sentence)
        for sentence, proposal, asked in zip(sentences, self.proposer.propose(sentences), casings, strict=True):
            lattice = self.lattice(sentence, proposal, asked)
            if self.reranker and not is_lone_word(sentence):
                lattice = self.reranker.reranked(lattice, proposal.scores)
            yield ScoredLattice(lattice, proposal.scores)

    def _rescored(self, lattice: Lattice) -> Lattice:
        return self.language_model.rescored(lattice) if self.language_model else lattice


def _has_alternatives(sentence: Sentence) -> bool:
    return any(word.alternatives for word in sentence.words)
