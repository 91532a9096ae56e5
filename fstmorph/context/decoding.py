"""The decoder: from sentences with slots to lattices.

For `two {cat} sit`, the proposer weighs the tags that `cat` could have there and gives `cat` or `cats` for each.
The decoder puts on letter case, drops forms that don't fit the spacing, and builds the lattice. A reranker and a
language model may then weigh its forms again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fstmorph.context.batching import check_sentence
from fstmorph.context.interfaces import Proposal, Proposer
from fstmorph.context.language_model import LanguageModel
from fstmorph.context.orthography import Orthography, is_lone_word
from fstmorph.context.reranking.reranker import Reranker
from fstmorph.context.scorers import Scores
from fstmorph.lattice import Lattice, SlotForms
from fstmorph.lattice.alternatives import differing_positions, variants
from fstmorph.lattice.mixture import mixture
from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence
from fstmorph.text.tagset import Tagset
from fstmorph.text.typed_case import typed_casings


class Decoded(NamedTuple):
    """A lattice, and the scores that it was made from."""

    lattice: Lattice
    scores: Scores


@dataclass(frozen=True, eq=False)
class Decoder:
    """Makes the lattices of every kind of model."""

    proposer: Proposer
    tagset: Tagset
    orthography: Orthography
    contractions: Contractions
    reranker: Reranker | None = None
    language_model: LanguageModel | None = None

    def lattices(self, sentences: Sequence[Sentence]) -> Iterator[Lattice]:
        """Yield each sentence's lattice. Many at once are much faster than one by one."""
        plain_ones = self.decode([sentence for sentence in sentences if not _has_alternatives(sentence)])
        for sentence in sentences:
            if _has_alternatives(sentence):
                yield self.choice(sentence, variants(sentence))
            else:
                yield next(plain_ones).lattice

    def decode(self, sentences: Sequence[Sentence]) -> Iterator[Decoded]:
        """Yield the lattices of sentences that offer no alternative lemmas, with their scores."""
        for lattice, scores in self._without_language_model(sentences):
            yield Decoded(self._rescored(lattice), scores)

    def choice(self, sentence: Sentence, options: list[Sentence], costs: Sequence[float] = ()) -> Lattice:
        """Return one lattice of several sentences, each weighed by how well its words fit, less its cost."""
        positions = differing_positions(options)
        lattices = [decoded.lattice for decoded in self._without_language_model(options)]
        weights = np.array([self.proposer.fit(option, positions) for option in options])
        if costs:
            weights -= costs
        return self._rescored(mixture(sentence, lattices, weights.tolist()))

    def lattice(self, sentence: Sentence, proposal: Proposal) -> Lattice:
        """Write the proposed forms as they would stand in the sentence, and make a lattice of them."""
        trellis = proposal.scores.trellis
        log_odds = np.zeros(len(proposal.tags))
        asked_casings = typed_casings(sentence)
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
        return Lattice(sentence, trellis.plus(log_odds), tags, slots, self.tagset, contractions=self.contractions)

    def _without_language_model(self, sentences: Sequence[Sentence]) -> Iterator[Decoded]:
        for sentence in sentences:
            check_sentence(sentence)
        for sentence, proposal in zip(sentences, self.proposer.propose(sentences), strict=True):
            lattice = self.lattice(sentence, proposal)
            if self.reranker and not is_lone_word(sentence):
                lattice = self.reranker.reranked(lattice, proposal.scores)
            yield Decoded(lattice, proposal.scores)

    def _rescored(self, lattice: Lattice) -> Lattice:
        return self.language_model.rescored(lattice) if self.language_model else lattice


def _has_alternatives(sentence: Sentence) -> bool:
    return any(word.alternatives for word in sentence.words)
