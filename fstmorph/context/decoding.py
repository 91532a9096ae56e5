"""From sentences to lattices: the scorer weighs the tags, the transducers spell them, and case is put on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import TypeVar

import numpy as np

from fstmorph.context.language_model import LanguageModel
from fstmorph.context.reranking.reranker import Reranker
from fstmorph.context.scorers import Query, Scorer, Scores
from fstmorph.context.scorers.flat import FlatScorer
from fstmorph.lattice import Lattice, SlotForms
from fstmorph.lattice.alternatives import differing, variants
from fstmorph.lattice.forms import Option
from fstmorph.lattice.mixture import mixture
from fstmorph.lattice.results import LISTED
from fstmorph.morphology import Candidate, Morphology
from fstmorph.morphology.inflector.speller import Request, Speller
from fstmorph.runtime.errors import InputError, shorten
from fstmorph.runtime.limits import MAX_SENTENCE_WORDS, MAX_WORD_CHARACTERS
from fstmorph.text.casing import Casing, first_word
from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.spacing import BoundForms
from fstmorph.text.tagset import Match
from fstmorph.text.typed_case import typed_casings

CHUNK_WORDS = 20_000
LEAST_CASING = 0.02
LEAST_NEURAL = 0.03
LISTED_KIND = 2.0  # log odds for the parts of speech in which a grammar lists a lemma that the scorer hasn't seen
_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False)
class Decoder:
    scorer: Scorer
    speller: Speller
    reranker: Reranker | None
    bound_forms: BoundForms
    contractions: Contractions
    language_model: LanguageModel | None = None

    @property
    def morphology(self) -> Morphology:
        return self.speller.morphology

    def lattices(self, sentences: Sequence[Sentence]) -> Iterator[Lattice]:
        is_plain = [not any(word.alternatives for word in sentence.words) for sentence in sentences]
        made = self.scored_lattices(list(compress(sentences, is_plain)))
        for sentence, plain in zip(sentences, is_plain, strict=True):
            yield next(made)[0] if plain else self.choice(sentence, variants(sentence))

    def scored_lattices(self, sentences: Sequence[Sentence], rescore: bool = True) -> Iterator[tuple[Lattice, Scores]]:
        """Of sentences that offer no alternative lemmas."""
        scores = self.score(sentences)
        cells = [
            (sentence.words[index].lemma, number)
            for sentence, own in zip(sentences, scores, strict=True)
            for index in sentence.slots
            for number in own.tags[own.trellis.at(index)].tolist()
        ]
        proposed, requests = iter(self.morphology.forms.all(cells)), list(map(self._requests, sentences, scores))
        spelled = iter(self.speller.spell([request for own in requests for request in own.values()]))
        for sentence, own, likely in zip(sentences, scores, requests, strict=True):
            lattice = self.lattice(sentence, own, proposed, dict(zip(likely, spelled, strict=False)))
            if self.reranker and not _is_lone_word(sentence):
                lattice = self.reranker.reranked(lattice, own)
            yield self.language_model.rescored(lattice) if self.language_model and rescore else lattice, own

    def _requests(self, sentence: Sentence, scores: Scores) -> dict[int, Request]:
        """By node, for the tags that are likely enough to be worth the inflector's time."""
        if not (self.speller.inflector and sentence.slots):
            return {}
        marginals, tags, requests = scores.trellis.marginals(), self.morphology.tagset.tags, {}
        for index in sentence.slots:
            word, nodes, match = sentence.words[index], scores.trellis.at(index), self._match(sentence, index)
            is_new_tag = not (match.exact or match.unknown) and word.tag.pos and (not sentence.typed or self._is_flat)
            for node in (nodes.start + np.flatnonzero(marginals[nodes] >= LEAST_NEURAL)).tolist():
                tag = tags[scores.tags[node]]
                requests[node] = Request(word.lemma, tag, word.tag if is_new_tag else tag)
        return requests

    @property
    def _is_flat(self) -> bool:
        return isinstance(self.scorer, FlatScorer)

    def choice(self, sentence: Sentence, options: list[Sentence], costs: Sequence[float] = ()) -> Lattice:
        """One lattice of several sentences, each weighed by how well its own words fit where they stand."""
        positions = differing(options)
        parts = [lattice for lattice, _ in self.scored_lattices(options, rescore=False)]
        fits = np.array([sum(self._fit(own, start, stop, positions) for start, stop in own.spans) for own in options])
        mixed = mixture(sentence, parts, (fits - (costs or 0.0)).tolist())
        return self.language_model.rescored(mixed) if self.language_model else mixed

    def _fit(self, sentence: Sentence, start: int, stop: int, positions: Sequence[int]) -> float:
        return self.scorer.fit(
            self._query(sentence, start, stop), [at - start for at in positions if start <= at < stop]
        )

    def score(self, sentences: Sequence[Sentence]) -> list[Scores]:
        """The sentences of one line are scored apart, as training saw them, and joined again."""
        for sentence in sentences:
            check_sentence(sentence)
        scores = self.scorer.score([self._query(own, *span) for own in sentences for span in own.spans])
        return list(scores.split([len(own.words) for own in sentences]))

    def _query(self, sentence: Sentence, start: int, stop: int) -> Query:
        words = sentence.words[start:stop]
        if sentence.typed:
            first = first_word(sentence, start, stop) - start
            words = tuple(self._as_in_corpus(word, index == first) for index, word in enumerate(words))
        constrained = (index for index, word in enumerate(words) if word.is_slot and word.tag)
        return Query(words, {index: self._match(sentence, start + index).numbers for index in constrained})

    def _as_in_corpus(self, word: Word, is_first: bool) -> Word:
        """Writers type `{City}` and `{DVD}` where a corpus has `city` and `dvd`. That doesn't make them names.

        A compound that the corpus lacks takes the tags of its head.
        """
        attested = self.morphology.attested_tags
        if word.lemma and not attested(word.lemma):
            word = replace(word, lemma=self.morphology.head_of(word.lemma))
        lowered = self.morphology.alphabet.lower(word.lemma)
        if lowered != word.lemma and attested(lowered) and (is_first or not attested(word.lemma)):
            return replace(word, lemma=lowered)
        return word

    def _match(self, sentence: Sentence, index: int) -> Match:
        tagset, constraint = self.morphology.tagset, sentence.words[index].tag
        if _is_lone_word(sentence) and not sentence.typed and constraint.features and constraint in tagset.numbers:
            return Match(np.array([tagset.numbers[constraint]]), True, ())
        return tagset.match(constraint)

    def lattice(
        self,
        sentence: Sentence,
        scores: Scores,
        by_node: Iterator[list[Candidate]],
        spelled: Mapping[int, list[Candidate]],
    ) -> Lattice:
        """`by_node` gives the transducers' forms for each slot's nodes in turn. `spelled` has better ones for some."""
        tagset = self.morphology.tagset
        tags = [tagset.tags[number] for number in scores.tags.tolist()]
        penalties = np.zeros(len(tags))
        casings = typed_casings(sentence)
        slots = {}
        for index in sentence.slots:
            nodes, match = scores.trellis.at(index), self._match(sentence, index)
            proposed = list(islice(by_node, len(tags[nodes])))
            forms = [spelled.get(node, own) for node, own in enumerate(proposed, nodes.start)]
            if sentence.typed:
                options, penalties[nodes] = self._spell_typed(sentence, index, forms, casings.get(index))
            else:
                options = self.cased(sentence, index, forms, scores)
            if self.morphology.grammars and not self.morphology.attested_tags(sentence.words[index].lemma):
                kinds = {own[0].tag.pos for own in proposed if own[0].source in LISTED}
                penalties[nodes] += [LISTED_KIND * (tag.pos in kinds) for tag in tags[nodes]]
            slots[index] = SlotForms.collect(options, not match.exact, match.unknown)
            if self._is_flat and not sentence.words[index].tag and len({own[0].form for own in forms}) > 1:
                slots[index] = replace(slots[index], is_open=True)
            if not match.exact:
                tags[nodes] = [sentence.words[index].tag.with_pos(tag.pos) for tag in tags[nodes]]
        return Lattice(
            sentence, scores.trellis.plus(penalties), tuple(tags), slots, tagset, contractions=self.contractions
        )

    def cased(
        self, sentence: Sentence, index: int, by_tag: Sequence[list[Candidate]], scores: Scores
    ) -> list[list[Option]]:
        """For each tag, a corpus slot's forms in the letter cases that the scorer finds likely."""
        likely = [(Casing(i), share) for i, share in enumerate(scores.casing[index].tolist()) if share >= LEAST_CASING]
        if _is_lone_word(sentence):
            likely = [(Casing.BASE, 1.0)]
        apply, lemma = self.morphology.alphabet.apply, sentence.words[index].lemma
        return [
            [
                (lemma, apply(casing, found.form), found.probability * share, found.source)
                for found in forms
                for casing, share in likely
            ]
            for forms in by_tag
        ]

    def _spell_typed(
        self, sentence: Sentence, index: int, by_tag: Sequence[list[Candidate]], casing: Casing | None
    ) -> tuple[list[list[Option]], list[float]]:
        """Also a penalty for each tag, which rules out those with no form that fits the spacing."""
        lemma = sentence.words[index].lemma
        options, fits = [], []
        for forms in by_tag:
            by_fit: defaultdict[int, list[Candidate]] = defaultdict(list)
            for found in forms:
                by_fit[self.bound_forms.fit(sentence, index, found.form)].append(found)
            fits.append(max(by_fit))
            options.append([(lemma, *self._typed_option(found, casing)) for found in by_fit[fits[-1]]])
        return options, [-np.inf if fit < 0 <= max(fits) else 0.0 for fit in fits]

    def _typed_option(self, found: Candidate, casing: Casing | None) -> tuple[str, float, str]:
        habits = self.morphology.habits
        if casing != Casing.UPPER:
            capital = casing == Casing.CAPITAL or habits.takes_capital(found.lemma, found.tag.pos)
            casing = Casing.CAPITAL if capital and found.form.islower() else Casing.BASE  # `iPhones` stays
        return habits.alphabet.apply(casing, found.form), found.probability, found.source


def _is_lone_word(sentence: Sentence) -> bool:
    """One slot with a tag and no context asks for a word, not for a sentence."""
    return len(sentence.words) == 1 and bool(sentence.words[0].tag)


def check_sentence(sentence: Sentence) -> None:
    if len(sentence.words) > MAX_SENTENCE_WORDS:
        raise InputError(f"the sentence has over {MAX_SENTENCE_WORDS:,} words. Split it.", sentence.place)
    for word in sentence.words:
        if not (word.form or word.lemma):
            raise InputError("a word has neither form nor lemma. Give it one.", sentence.place)
        if word.lemma and (len(word.lemma) > MAX_WORD_CHARACTERS or len(word.form) > MAX_WORD_CHARACTERS):
            problem = f"the word {shorten(word.lemma)} has over {MAX_WORD_CHARACTERS:,} characters. Shorten it."
            raise InputError(problem, sentence.place)


def chunks(items: Iterable[tuple[_Item, Sentence]], words: int = CHUNK_WORDS) -> Iterator[list[tuple[_Item, Sentence]]]:
    """Groups big enough to batch well, so that memory doesn't grow with the input."""
    chunk: list[tuple[_Item, Sentence]] = []
    size = 0
    for item in items:
        chunk.append(item)
        size += len(item[1].words) + 1
        if size >= words:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
