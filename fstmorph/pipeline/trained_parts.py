"""The parts of a model that has the tags of a corpus or a table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from fstmorph.morphology import Candidate, LearnedMorphology
from fstmorph.morphology.candidate import GUESSER
from fstmorph.morphology.offers import Offers
from fstmorph.morphology.tag_kinds import is_function_word
from fstmorph.pipeline.parts import Origin, Parts
from fstmorph.runtime.caching import CACHED_WORDS
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.extras import naming_extras
from fstmorph.text.features import POS, has_value
from fstmorph.text.sentence import Sentence
from fstmorph.text.spacing import BoundForms
from fstmorph.text.tags import Tag
from fstmorph.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from fstmorph.context.agreement import Agreement
    from fstmorph.context.analysis import Analyzer
    from fstmorph.context.choosing.chooser import Weigher
    from fstmorph.context.decoding import Decoder
    from fstmorph.context.interfaces import Reranker
    from fstmorph.context.language_model import LanguageModel
    from fstmorph.context.scorers import Scorer
    from fstmorph.context.scorers.hmm.scorer import HmmScorer
    from fstmorph.messages.checking import Checker
    from fstmorph.messages.reinflection import Reinflector
    from fstmorph.morphology.inflector.speller import Speller
    from fstmorph.pipeline.disambiguating import Keeping
    from fstmorph.pipeline.evaluation import Evaluator


class _Scoring(NamedTuple):
    """A scorer, and what comes with that kind of scorer."""

    scorer: Scorer
    reranker: Reranker | None = None
    hmm: HmmScorer | None = None


class TrainedParts(Parts):
    """The parts of a trained model. Those with a network are unpacked when they are first used."""

    morphology: LearnedMorphology

    def __init__(
        self,
        origin: Origin,
        morphology: LearnedMorphology,
        tokenizer: Tokenizer,
        bound_forms: BoundForms,
        language_model: LanguageModel | None,
    ) -> None:
        super().__init__(origin)
        self.morphology = self.learned = morphology
        self.tokenizer = tokenizer
        self.bound_forms = bound_forms
        self._offers = Offers(morphology)
        self._language_model = language_model
        self._scorer_kind: str = origin.about["training"]["scorer"]

    @cached_property
    def decoder(self) -> Decoder:
        from fstmorph.context.decoding import Decoder
        from fstmorph.context.orthography import Orthography
        from fstmorph.context.proposing import ScoredProposer

        return Decoder(
            ScoredProposer(self.scorer, self._speller, self._offers),
            self.morphology.tagset,
            Orthography(self.morphology.habits, replace(self.bound_forms, offers_elided=not self.rules.sounds)),
            self._scoring.reranker,
            self._language_model,
        )

    @cached_property
    def analyzer(self) -> Analyzer:
        from fstmorph.context.analysis import Analyzer
        from fstmorph.context.tagging import ScoredTagger

        return Analyzer(
            ScoredTagger(self.scorer, self.morphology),
            self.morphology.tagset,
            self.language_watch,
            self.tokenizer.contractions,
        )

    @property
    def scorer(self) -> Scorer:
        return self._scoring.scorer

    @cached_property
    def weigher(self) -> Weigher:
        from fstmorph.context.choosing.tags import TagWeigher

        return TagWeigher(self.analyzer.tagger, self.morphology)

    def as_stream(self, sentences: Sequence[Sentence], keeping: Keeping) -> str:
        """Write an analyzer's own readings, if the model has one, and else the corpus's tags."""
        from fstmorph.pipeline.disambiguating import disambiguated, stretch_of_analyses, stretch_of_readings

        if self.morphology.correspondence:
            return disambiguated(self.weigher, stretch_of_readings(sentences, self.finder, keeping.notation), keeping)
        if keeping.threshold is not None:
            raise InputError("this model has no analyzer's readings to keep. Leave out --threshold.")
        analyzed = list(self.analyzer.analyzed(sentences))
        return disambiguated(None, stretch_of_analyses(analyzed, keeping.notation), keeping)

    @property
    def hmm(self) -> HmmScorer | None:
        return self._scoring.hmm if self._scorer_kind == "hmm" else None

    @cached_property
    def reinflector(self) -> Reinflector:
        from fstmorph.messages.reinflection import Reinflector
        from fstmorph.messages.reinflection.retagging import Retagger
        from fstmorph.messages.reinflection.spreading import Spreader
        from fstmorph.messages.reinflection.writing import Writer

        # Where the trees showed no agreement, the scorer may still find some.
        agreement = self.agreement if self.agreement and self.agreement.paths else None
        writer = Writer(self.composer, self.morphology, self.bound_forms)
        needs_article = writer.article is not None
        retagger = Retagger(self.morphology)
        inflected = lru_cache(CACHED_WORDS)(self.inflected)
        spreader = Spreader(self.scorer, retagger, agreement, self.rules, inflected, needs_article)
        return Reinflector(self.analyzer, spreader, writer)

    @cached_property
    def checker(self) -> Checker:
        from fstmorph.messages.checking import Checker
        from fstmorph.messages.checking.suspects import Suspicion

        if not self.scorer.sees_context:
            raise InputError("a model of a table has seen no sentences, so it can't check one. Train with a corpus.")
        return Checker(self.analyzer, self.composer, Suspicion(self.morphology, self.scorer, self.rules))

    @property
    def evaluator(self) -> Evaluator:
        from fstmorph.pipeline.evaluation import Evaluator

        return Evaluator(self.decoder, self._speller)

    def inflections(self, lemma: str, constraint: Tag) -> list[Candidate]:
        from fstmorph.morphology.inflector.speller import SpellingRequest

        tags = self.morphology.suited_tags(lemma, constraint)
        listed: list[Candidate] = []
        if self._scorer_kind != "none" and not self.morphology.has_row(lemma, constraint):
            tags, listed = self._offers.paradigm(lemma, constraint, tags)
        requests = [SpellingRequest(lemma, tag, asked=tag) for tag in tags]
        forms = listed + [candidate for forms in self._speller.spell(requests) for candidate in forms]
        if constraint or not any(is_function_word(form.tag) for form in forms):
            return forms
        # A corpus may once have `be` as a noun, but that is no reason to list `bes`.
        guessed_kinds = {form.tag.pos for form in forms if form.source == GUESSER and has_value(form.tag, POS, "noun")}
        return [form for form in forms if form.tag.pos not in guessed_kinds]

    @cached_property
    def agreement(self) -> Agreement | None:
        from fstmorph.context.agreement import Agreement

        if not self._saved.agreement:
            return None
        with self.origin.unpacking():
            return Agreement.from_data(*self._saved.agreement.unpack())

    @cached_property
    def _speller(self) -> Speller:
        """The speller, with the neural inflector if one was saved."""
        from fstmorph.morphology.inflector.search import Inflector
        from fstmorph.morphology.inflector.speller import GreedySpeller, Speller

        if not self._saved.inflector:
            return Speller(self.morphology)
        with self.origin.unpacking():
            settings, arrays = self._saved.inflector.unpack()
            speller_class = GreedySpeller if self._scorer_kind == "paper" else Speller
            return speller_class(self.morphology, Inflector.from_data(settings, arrays), settings["weights"])

    @cached_property
    def _scoring(self) -> _Scoring:
        """The saved scorer, of whichever kind, with its reranker if it is an older CRF that has one."""
        if self._scorer_kind == "none":
            from fstmorph.context.scorers.flat import FlatScorer

            return _Scoring(FlatScorer(self.morphology))
        tagset = self.morphology.tagset
        device = self.origin.device
        with self.origin.unpacking():
            if not self._saved.scorer:
                raise ValueError("it has no scorer")
            settings, arrays = self._saved.scorer.unpack()
            if self._scorer_kind == "hmm":
                from fstmorph.context.scorers.hmm.scorer import HmmScorer

                hmm = HmmScorer.from_data(settings, arrays, tagset)
                return _Scoring(hmm, hmm=hmm)
            if self._scorer_kind == "paper":
                with naming_extras():  # it runs on torch
                    from fstmorph.context.scorers.paper.scorer import PaperScorer

                return _Scoring(PaperScorer.from_data(settings, arrays, len(tagset), device))
            if "design" in settings:
                from fstmorph.context.scorers.crf.scorer import CrfScorer

                return _Scoring(CrfScorer.from_data(settings, arrays, self.morphology, device))
            from fstmorph.context.scorers.earlier.scorer import EarlierCrf

            crf = EarlierCrf(settings, arrays, tagset)
            return _Scoring(crf, crf.reranker(*self._saved.reranker.unpack()) if self._saved.reranker else None)
