"""A model that has a chooser, on text: it looks each word up in its grammars, and chooses among the readings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from fstmorph.context.choosing.chooser import Chooser
from fstmorph.context.grammar_alone import GrammarProposer
from fstmorph.context.interfaces import Analyses, Proposal, Tagger
from fstmorph.lattice import Trellis
from fstmorph.lattice.forms import COPIED, Option
from fstmorph.morphology import Candidate
from fstmorph.morphology.cohorts import CohortFinder
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats, Ints, offsets, sizes_of
from fstmorph.runtime.unicode import without_invisibles
from fstmorph.text.sentence import Sentence
from fstmorph.text.streams import Cohort
from fstmorph.text.tags import NO_TAG, Tag


class _Nodes(NamedTuple):
    trellis: Trellis
    candidates: list[Candidate]


@frozen(eq=False)
class ChoosingTagger(Tagger):
    """Gives each word its readings, weighed in context. A word that no grammar knows keeps its form, with no tag."""

    finder: CohortFinder
    chooser: Chooser

    def best(self, sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[Tag]]:
        if not any(sentences):
            return [], []
        trellis, candidates = self._nodes(sentences)
        best = [candidates[node] for node in likeliest(trellis.marginals(), trellis.sizes).tolist()]
        return [candidate.lemma for candidate in best], [candidate.tag for candidate in best]

    def analyses(self, sentences: Sequence[Sequence[str]]) -> Analyses:
        trellis, candidates = self._nodes(sentences)
        forms = np.array(list(chain.from_iterable(sentences)), object).repeat(trellis.sizes)
        lemmas = [[Option(one.lemma, form, 1.0, one.source)] for one, form in zip(candidates, forms, strict=True)]
        return Analyses(trellis, [candidate.tag for candidate in candidates], lemmas)

    def _nodes(self, sentences: Sequence[Sequence[str]]) -> _Nodes:
        found = [self.finder.found.all(forms) for forms in sentences if forms]
        weighed = self.chooser.weighed([[word.cohort for word in sentence] for sentence in found])
        candidates = (word.candidates or [_unknown(word.cohort.form)] for word in chain.from_iterable(found))
        kept = compress(chain.from_iterable(candidates), weighed.is_kept)
        return _Nodes(weighed.trellis(self.chooser.trust), list(kept))


@frozen(eq=False)
class ChoosingProposer(GrammarProposer):
    """Proposes as a grammar does, and weighs a slot's tags by what the other words lead the chooser to expect."""

    finder: CohortFinder
    chooser: Chooser

    def propose(self, sentences: Sequence[Sentence]) -> Iterator[Proposal]:
        return map(self._in_context, sentences, super().propose(sentences))

    def _in_context(self, sentence: Sentence, proposal: Proposal) -> Proposal:
        if len(sentence.words) == 1 or not proposal.slots:
            return proposal
        cohorts = [word.cohort for word in self.finder.found.all([word.form for word in sentence])]
        for position, slot in proposal.slots.items():
            readings = tuple(self.finder.morphemes(best) for best, *_ in slot.forms)
            cohorts[position] = Cohort(sentence.words[position].lemma, readings)
        log_odds = self.chooser.expectations([cohorts[start:stop] for start, stop in sentence.spans])
        starts = offsets(sizes_of([cohort.readings for cohort in cohorts]).clip(min=1))
        trellis = proposal.scores.trellis
        nodes = trellis.nodes.copy()
        for position, slot in proposal.slots.items():
            costs = np.array([best.cost for best, *_ in slot.forms])
            nodes[trellis.nodes_at(position)] = log_odds[starts[position] : starts[position + 1]] - costs
            slot.is_open = False
        return replace(proposal, scores=replace(proposal.scores, trellis=Trellis.independent(trellis.sizes, nodes)))


def likeliest(probabilities: Floats, sizes: Ints) -> Ints:
    """Return the index of the likeliest reading of each word. Of two that tie, the earlier."""
    starts = offsets(sizes)[:-1]
    is_best = probabilities == np.maximum.reduceat(probabilities, starts).repeat(sizes)
    best = np.flatnonzero(is_best)
    return best[np.searchsorted(best, starts)]


def _unknown(form: str) -> Candidate:
    visible = without_invisibles(form)
    return Candidate(visible, NO_TAG, visible, probability=1.0, cost=0.0, source=COPIED)
