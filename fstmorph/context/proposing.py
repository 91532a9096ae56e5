"""How a trained model proposes forms: its scorer weighs the tags, its transducers spell each one, and the scorer
weighs those forms.

A *node* is one tag that a word may have, as in `lattice/`. A *cell* is a lemma with one tag's number.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain, islice

import numpy as np

from fstmorph.context.interfaces import Proposal, Proposer, SlotProposal
from fstmorph.context.orthography import is_lone_word
from fstmorph.context.scorers import Query, Scorer, Scores
from fstmorph.context.scorers.flat import variant_penalties
from fstmorph.lattice.paths import LEAST_RELATIVE_GAIN
from fstmorph.lattice.results import LISTED_SOURCES
from fstmorph.lattice.tying import Tie
from fstmorph.morphology import Candidate, LearnedMorphology
from fstmorph.morphology.inflector.speller import Speller, SpellingRequest
from fstmorph.morphology.offers import Offer, Offers
from fstmorph.runtime.errors import ConstraintError
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats, offsets, sizes_of
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import first_word
from fstmorph.text.features import has_value
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Match

LEAST_NEURAL = 0.03  # a tag less likely than this isn't worth the inflector's time; a judgement
# Log odds for the parts of speech in which a grammar lists an unseen lemma, with a scorer that can't look that up.
LISTED_KIND = 2.0
CONTEXT_REACH = 30  # words on each side of a slot that context alone weighs, which keeps the time linear


@frozen(eq=False)
class ScoredProposer(Proposer):
    """The proposer of every trained model, whichever scorer it has."""

    scorer: Scorer
    speller: Speller
    offers: Offers

    @property
    def morphology(self) -> LearnedMorphology:
        return self.speller.morphology

    def propose(self, sentences: Sequence[Sentence]) -> Iterator[Proposal]:
        # The scorer, the transducers and the inflector are each called once, for all the sentences.
        # The sentences of one typed line are scored apart, as training saw them.
        self.morphology.entries.all([normalize(word.lemma) for one in sentences for word in one if not word.form])
        queries = [self._query(sentence, start, stop) for sentence in sentences for start, stop in sentence.spans]
        scores = self.scorer.score(queries)
        lengths = [len(sentence.words) for sentence in sentences]
        proposals = list(self._proposals(sentences, list(scores.split(lengths))))

        starts = list(accumulate(lengths, initial=0))  # of each sentence among the words of all
        slots_in_context = {
            start + position: slot
            for sentence, start, proposal in zip(sentences, starts, proposals, strict=False)
            if not is_lone_word(sentence)
            for position, slot in proposal.slots.items()
            if not slot.is_weighed
        }
        candidates = {position: list(chain.from_iterable(slot.forms)) for position, slot in slots_in_context.items()}
        form_scores = self.scorer.form_scores(queries, scores, candidates)
        if form_scores is not None:
            _reweigh(list(slots_in_context.values()), form_scores)
        for first, second, costs in self.scorer.ties(queries, scores):
            number = bisect_right(starts, first) - 1
            proposals[number].ties.append(Tie(first - starts[number], second - starts[number], costs))
        return iter(proposals)

    def _proposals(self, sentences: Sequence[Sentence], all_scores: Sequence[Scores]) -> Iterator[Proposal]:
        """Yield each sentence's proposal, with its forms as the transducers and the inflector weigh them."""
        cells = []
        all_requests = []
        for sentence, scores in zip(sentences, all_scores, strict=True):
            for position in sentence.slots:
                lemma = sentence.words[position].lemma
                cells += [(lemma, number) for number in scores.tags[scores.trellis.nodes_at(position)].tolist()]
            all_requests.append(self._inflector_requests(sentence, scores))
        from_transducers = iter(self.morphology.forms.all(cells))
        spelled = iter(self.speller.spell([request for requests in all_requests for request in requests.values()]))
        for sentence, scores, requests in zip(sentences, all_scores, all_requests, strict=True):
            spelled_by_node = {node: next(spelled) for node in requests}
            yield self._proposal(sentence, scores, from_transducers, spelled_by_node)

    def fit(self, sentence: Sentence, positions: Sequence[int]) -> float:
        """Sum the scorer's `fit` over the sentences of one typed line."""
        total = 0.0
        for start, stop in sentence.spans:
            inside = [position - start for position in positions if start <= position < stop]
            total += self.scorer.fit(self._query(sentence, start, stop), inside)
        return total

    def refusal(self, lemma: str, constraint: Tag) -> str | None:
        if not self.scorer.sees_context or self.morphology.has_row(lemma, constraint):
            return None
        if self.offers.of(lemma, constraint):
            return None
        return self.offers.why_none(lemma, constraint)

    def _offer(self, sentence: Sentence, position: int) -> Offer | None:
        """Return what a slot of typed text may be. A corpus's slot has no offer, and may be whatever it asks for."""
        word = sentence.words[position]
        if not (sentence.typed and self.scorer.sees_context) or self.morphology.has_row(word.lemma, word.tag):
            return None
        if offer := self.offers.of(word.lemma, word.tag):
            return offer
        raise ConstraintError(self.offers.why_none(word.lemma, word.tag), sentence.place)

    def _query(self, sentence: Sentence, start: int, stop: int) -> Query:
        """Return the scorer's query for the words from `start` to `stop`, with the tags that each slot may have."""
        words = list(sentence.words[start:stop])
        first = first_word(sentence, start, stop) - start if sentence.typed else 0
        allowed = {}
        listed = {}
        for index, word in enumerate(words):
            if word.form:
                continue
            if offer := self._offer(sentence, start + index):
                word = Word("", offer.lemma, offer.shown)
                is_without_context = is_lone_word(sentence) and not offer.cells
                allowed[index] = self.offers.without_context(offer) if is_without_context else offer.numbers
                if offer.spans_lemmas:
                    listed[index] = offer.numbers
            elif word.tag:
                allowed[index] = self._match(sentence, start + index).numbers
            words[index] = self._as_in_corpus(word, is_first=index == first) if sentence.typed else word
        return Query(words, allowed, listed)

    def _as_in_corpus(self, word: Word, is_first: bool) -> Word:
        """Give a typed slot the lemma under which the scorer knows it.

        Writers type `{City}` and `{DVD}` where a corpus has `city` and `dvd`, and that doesn't make them names.
        A compound that the corpus lacks takes the tags of its head.
        """
        attested = self.morphology.attested_tags
        if word.lemma and not attested(word.lemma):
            word = replace(word, lemma=self.morphology.head_of(word.lemma))
        lowered = self.morphology.alphabet.lower(word.lemma)
        if lowered == word.lemma:
            return word
        is_known = bool(attested(lowered)) and (is_first or not attested(word.lemma))
        if is_known or (is_first and not attested(word.lemma) and self._is_no_name(word, lowered)):
            return replace(word, lemma=lowered)
        return word

    def _is_no_name(self, slot: Word, lowered: str) -> bool:
        """Tell whether a lemma that the corpus lacks has its capital only because it opens the sentence.

        That is so if a grammar lists it only in small letters, if it is to be plural, or if it is a participle.
        """
        is_plural = has_value(slot.tag, "number", "plur") and not self.morphology.habits.takes_capital(lowered, "NOUN")
        if (is_plural or self.morphology.lists(lowered)) and not self.morphology.lists(slot.lemma):
            return True
        analyses = self.morphology.look_up_form(lowered, guess=False)
        return any(has_value(analysis.tag, "verbform", "part") for analysis in analyses)

    def _match(self, sentence: Sentence, position: int) -> Match:
        """Return the tags that a slot's constraint leaves."""
        tagset = self.morphology.tagset
        word = sentence.words[position]
        if word.tag.features and word.tag in tagset.numbers and self._asks_for_one_tag(sentence, word):
            return Match(np.array([tagset.numbers[word.tag]]), exact=True, unknown=())
        return tagset.match(word.tag)

    def _asks_for_one_tag(self, sentence: Sentence, word: Word) -> bool:
        """Tell whether a constraint that is a tag of the model means just that tag, and not those with more features.

        It does where the slot is a row of a table or names one, and where there is no context to choose by.
        """
        if (is_lone_word(sentence) and not sentence.typed) or self.morphology.has_row(word.lemma, word.tag):
            return True
        return not self.scorer.sees_context and self.morphology.may_be_whole_tag(word.lemma, word.tag)

    def _inflector_requests(self, sentence: Sentence, scores: Scores) -> dict[int, SpellingRequest]:
        """Return what to ask the speller, by node, for the slots' likely tags."""
        if not (self.speller.inflector and sentence.slots):
            return {}
        marginals = scores.trellis.marginals()
        # In a corpus or for a table, a constraint is a whole tag, which may be a new combination of known features.
        constraints_are_tags = not (sentence.typed and self.scorer.sees_context)
        tagset = self.morphology.tagset
        requests = {}
        for position in sentence.slots:
            word = sentence.words[position]
            nodes = scores.trellis.nodes_at(position)
            match = self._match(sentence, position)
            is_new_tag = constraints_are_tags and word.tag.pos and not match.exact and not match.unknown
            for node in (nodes.start + np.flatnonzero(marginals[nodes] >= LEAST_NEURAL)).tolist():
                tag = tagset.tags[scores.tags[node]]
                requests[node] = SpellingRequest(
                    word.lemma, tag, asked=tagset.as_learned(word.tag) if is_new_tag else tag
                )
        return requests

    def _proposal(
        self,
        sentence: Sentence,
        scores: Scores,
        from_transducers: Iterator[list[Candidate]],
        spelled_by_node: Mapping[int, list[Candidate]],
    ) -> Proposal:
        """Take the transducers' forms for each slot's nodes in turn, and the speller's where it has better ones."""
        all_tags = self.morphology.tagset.tags
        tags = [all_tags[number] for number in scores.tags.tolist()]
        slots = {}
        for position in sentence.slots:
            word = sentence.words[position]
            nodes = scores.trellis.nodes_at(position)
            match = self._match(sentence, position)
            proposed = list(islice(from_transducers, nodes.stop - nodes.start))
            if row_forms := self.morphology.forms_beyond_tagset(word.lemma, word.tag):
                tags[nodes] = [word.tag] * len(proposed)
                slots[position] = SlotProposal([row_forms] * len(proposed))
                continue
            forms = [spelled_by_node.get(node, unspelled) for node, unspelled in enumerate(proposed, nodes.start)]
            offer = self._offer(sentence, position)
            if offer and offer.cells:
                for row, number in enumerate(scores.tags[nodes].tolist()):
                    if cell := offer.cells.get(number):
                        tags[nodes.start + row] = cell.tag
                        forms[row] = cell.forms or forms[row]
                slots[position] = self._by_context(forms, sentence, position, scores, offer)
                continue
            slot = SlotProposal(forms, is_nearest=not match.exact, unknown=match.unknown)
            is_dictionary_unread = self.morphology.grammars and not self.scorer.reads_dictionary
            if is_dictionary_unread and not self.morphology.attested_tags(word.lemma):
                listed_pos = {best.tag.pos for best, *_ in proposed if best.source in LISTED_SOURCES}
                slot.bonuses = [LISTED_KIND if tag.pos in listed_pos else 0.0 for tag in tags[nodes]]
            if not self.scorer.sees_context:
                slot.is_open = not word.tag and len({best.form for best, *_ in forms}) > 1
                slot.bonuses = np.add(variant_penalties(forms), slot.bonuses or 0.0).tolist()
            if not match.exact:
                tags[nodes] = [word.tag.with_pos(tag.pos) for tag in tags[nodes]]
            slots[position] = slot
        return Proposal(scores, tags, slots)

    def _by_context(
        self, forms: Sequence[list[Candidate]], sentence: Sentence, position: int, scores: Scores, offer: Offer
    ) -> SlotProposal:
        """Return the proposal of a slot that has cells of its own.

        To a scorer whose corpus files `his` apart from `he`, the lemma `he` rules `his` out. So the context alone
        weighs a slot that may be either.
        """
        if not offer.spans_lemmas:
            return SlotProposal(forms)
        start, stop = next((start, stop) for start, stop in sentence.spans if position < stop)
        start, stop = max(start, position - CONTEXT_REACH), min(stop, position + CONTEXT_REACH + 1)
        by_context = self.scorer.context_scores([self._query(sentence, start, stop)])
        if by_context is None:
            return SlotProposal(forms)
        nodes = scores.trellis.nodes_at(position)
        bonuses = by_context[position - start, scores.tags[nodes]] - scores.trellis.nodes[nodes]
        return SlotProposal(forms, bonuses.tolist(), is_weighed=True)


def _reweigh(slots: Sequence[SlotProposal], form_scores: Floats) -> None:
    """Give the slots' forms these scores: each node gains the log sum of its forms', which share it in proportion."""
    sizes = sizes_of([forms for slot in slots for forms in slot.forms])
    node_sums = np.logaddexp.reduceat(form_scores, offsets(sizes)[:-1])
    bonuses = iter(node_sums.tolist())
    shares = iter(np.exp((form_scores - node_sums.repeat(sizes)).clip(min=LEAST_RELATIVE_GAIN)).tolist())
    for slot in slots:
        slot.bonuses = list(islice(bonuses, len(slot.forms)))
        slot.forms = [list(map(Candidate.with_probability, forms, shares)) for forms in slot.forms]
