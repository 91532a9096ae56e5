"""The parts of a model that keeps its grammars' own tags: a grammar alone, or one with a chooser."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from fstmorph.morphology import Candidate, GrammarMorphology
from fstmorph.pipeline import packing
from fstmorph.pipeline.parts import Origin, Parts
from fstmorph.runtime.errors import InputError
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag
from fstmorph.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from fstmorph.context.analysis import Analyzer
    from fstmorph.context.choosing.chooser import Chooser, Weigher
    from fstmorph.context.decoding import Decoder
    from fstmorph.context.language_model import LanguageModel
    from fstmorph.context.scorers import Scorer
    from fstmorph.messages.checking import Checker
    from fstmorph.messages.reinflection import Reinflector
    from fstmorph.pipeline.disambiguating import Keeping
    from fstmorph.pipeline.evaluation import Evaluator


class GrammarParts(Parts):
    """The parts of a model that was compiled from grammars, with no corpus."""

    morphology: GrammarMorphology
    learned = None
    _why_no_scorer = "a grammar alone has no scorer. Train it with a corpus, or on plain text with --scorer hmm."
    _why_no_evaluator = (
        "a grammar alone has no scorer to evaluate. Check it with `fstmorph test`, or train it with a corpus."
    )

    def __init__(
        self, origin: Origin, morphology: GrammarMorphology, tokenizer: Tokenizer, lm: LanguageModel | None
    ) -> None:
        super().__init__(origin)
        self.morphology = morphology
        self.tokenizer = tokenizer
        self._language_model = lm

    @cached_property
    def decoder(self) -> Decoder:
        from fstmorph.context.decoding import Decoder
        from fstmorph.context.grammar_alone import GrammarProposer
        from fstmorph.context.orthography import Orthography

        return Decoder(
            GrammarProposer(self.morphology),
            self.morphology.tagset,
            Orthography.without_habits(self.morphology.alphabet),
            language_model=self._language_model,
        )

    @cached_property
    def analyzer(self) -> Analyzer:
        from fstmorph.context.analysis import Analyzer
        from fstmorph.context.grammar_alone import GrammarTagger

        return Analyzer(GrammarTagger(self.morphology), self.morphology.tagset, self.language_watch)

    @property
    def scorer(self) -> Scorer:
        raise InputError(self._why_no_scorer)

    @property
    def reinflector(self) -> Reinflector:
        raise InputError(self._why_no_scorer)

    @property
    def checker(self) -> Checker:
        raise InputError(self._why_no_scorer)

    @property
    def evaluator(self) -> Evaluator:
        raise InputError(self._why_no_evaluator)

    @property
    def weigher(self) -> Weigher:
        raise InputError("a grammar alone can't choose among its readings. Train it with a stream or a corpus.")

    def as_stream(self, sentences: Sequence[Sentence], keeping: Keeping) -> str:
        from fstmorph.pipeline.disambiguating import disambiguated, stretch_of_readings

        return disambiguated(None, stretch_of_readings(sentences, self.finder, keeping.notation), keeping)

    def inflections(self, lemma: str, constraint: Tag) -> list[Candidate]:
        return self.morphology.inflections(lemma, constraint)


class ChoosingParts(GrammarParts):
    """The parts of a model that was trained on streams. It keeps its analyzer's tags, and has no tag set."""

    _why_no_scorer = "a model of a stream chooses among an analyzer's readings. For this, train one on a treebank."
    _why_no_evaluator = "a model of a stream is scored as it trains, on the stream that --dev names."

    @cached_property
    def weigher(self) -> Chooser:
        from fstmorph.context.choosing.chooser import Chooser

        with self.origin.unpacking():
            return Chooser.from_data(*packing.unpack_part("chooser", self.origin.files), self.origin.device)

    @cached_property
    def decoder(self) -> Decoder:
        from fstmorph.context.choosing.words import ChoosingProposer

        return replace(super().decoder, proposer=ChoosingProposer(self.morphology, self.finder, self.weigher))

    @cached_property
    def analyzer(self) -> Analyzer:
        from fstmorph.context.analysis import Analyzer
        from fstmorph.context.choosing.words import ChoosingTagger

        return Analyzer(ChoosingTagger(self.finder, self.weigher), self.morphology.tagset, self.language_watch)

    def as_stream(self, sentences: Sequence[Sentence], keeping: Keeping) -> str:
        from fstmorph.pipeline.disambiguating import disambiguated, stretch_of_readings

        return disambiguated(self.weigher, stretch_of_readings(sentences, self.finder, keeping.notation), keeping)
