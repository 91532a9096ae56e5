"""Putting a model's parts together. This is the only place that asks what kind of model it has.

A compiled grammar and a trained model differ in their morphology, proposer and tagger, and trained models among
themselves in their scorer. All then share one `Decoder` and one `Analyzer`. The morphology and the tokenizer are
made at once. The rest is made on first use, so that looking up a word doesn't wait for a network.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import safetensors

from fstmorph.context.agreement import Agreement
from fstmorph.context.agreement.parser import DependencyParser
from fstmorph.context.analysis import Analyzer
from fstmorph.context.decoding import Decoder
from fstmorph.context.grammar_alone import GrammarProposer, GrammarTagger
from fstmorph.context.interfaces import Reranker
from fstmorph.context.language_model import LanguageModel
from fstmorph.context.orthography import NO_BOUND_FORMS, Orthography
from fstmorph.context.proposing import ScoredProposer
from fstmorph.context.scorers import Scorer
from fstmorph.context.scorers.flat import FlatScorer
from fstmorph.context.scorers.hmm.scorer import HmmScorer
from fstmorph.context.tagging import ScoredTagger
from fstmorph.lattice.results import Filling
from fstmorph.messages.binding import Binder
from fstmorph.messages.checking import Checker
from fstmorph.messages.checking.suspects import Suspicion
from fstmorph.messages.composer import Composer
from fstmorph.messages.government.finding import Government
from fstmorph.messages.government.tagged import Knowledge
from fstmorph.messages.reinflection import Reinflector
from fstmorph.messages.reinflection.retagging import Retagger
from fstmorph.messages.reinflection.spreading import Spreader
from fstmorph.messages.reinflection.writing import Writer
from fstmorph.messages.rules import Rules
from fstmorph.messages.sounds import Sounds
from fstmorph.messages.typed import Drafter
from fstmorph.morphology import Candidate, GrammarMorphology, LearnedMorphology, Morphology
from fstmorph.morphology.candidate import GUESSER
from fstmorph.morphology.familiarity import LEAST_CORPUS_WORDS, LanguageWatch
from fstmorph.morphology.inflector.search import Inflector
from fstmorph.morphology.inflector.speller import GreedySpeller, Speller, SpellingRequest
from fstmorph.morphology.inherent import InherentFeatures
from fstmorph.morphology.offers import Offers, is_function_word
from fstmorph.pipeline import packing
from fstmorph.pipeline.evaluation import Evaluator
from fstmorph.pipeline.manifest import Content, damaged
from fstmorph.runtime.errors import InputError
from fstmorph.text.features import POS, has_value
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.spacing import BoundForms
from fstmorph.text.tags import Tag
from fstmorph.text.tokenizer import Tokenizer

NO_SCORER = "a grammar alone has no scorer. Train it with a corpus, or on plain text with --scorer hmm."


@dataclass(frozen=True, slots=True)
class Origin:
    """All that a model is made from."""

    about: Mapping[str, Any]
    files: Mapping[str, Content]
    folder: Path | None = None  # None for a model that was just trained or compiled
    device: str = "cpu"
    lm: str | None = None

    def portable(self) -> "Origin":
        """Return a copy that can be pickled, with the files' contents in place of their maps."""
        return replace(self, files={role: content[:] for role, content in self.files.items()})

    @contextmanager
    def unpacking(self) -> Iterator[None]:
        """Report whatever goes wrong in making objects of the files as a damaged model."""
        try:
            yield
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
            raise damaged(self.folder or Path(), f"its parts don't fit together: {error!r}") from error


class Parts(ABC):
    """What a `Model` is made of. Where a model lacks a part, asking for it raises an `InputError` that says why."""

    morphology: Morphology
    tokenizer: Tokenizer
    learned: LearnedMorphology | None  # the same morphology, if it has tiers learned from a corpus or a table
    bound_forms: BoundForms = NO_BOUND_FORMS

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self._saved = packing.saved_parts(origin.files)

    @cached_property
    def rules(self) -> Rules:
        """What is certain in the language's messages."""
        with self.origin.unpacking():
            return Rules.from_data(*self._saved.rules.unpack()) if self._saved.rules else Rules()

    @cached_property
    def language_watch(self) -> LanguageWatch:
        about, learned = self.origin.about, self.learned
        if not learned or about.get("corpus", {}).get("words", 0) < LEAST_CORPUS_WORDS:
            return LanguageWatch(None)
        return LanguageWatch(lambda word: learned.has_form(word) or learned.lists(word), about.get("language", ""))

    @cached_property
    def drafter(self) -> Drafter:
        return Drafter(self.tokenizer, self.morphology, self.rules, self.refusal, self.language_watch)

    @cached_property
    def binder(self) -> Binder:
        return Binder(self.morphology.tagset, self.rules, self.refusal, self.inflected)

    @cached_property
    def composer(self) -> Composer:
        inherent = InherentFeatures(self.morphology)
        features_of_noun = inherent.of if inherent.are_used else None
        knowledge = Knowledge(
            lambda: self.parser, self.known_tags, self._likeliest_tags, features_of_noun, self.morphology.forms_with
        )
        government = Government(self.rules, knowledge)
        sounds = Sounds(self.rules.sounds, self.tokenizer.contractions, self.bound_forms, self.morphology.alphabet)
        return Composer(self.decoder, government, sounds)

    def refusal(self, lemma: str, constraint: Tag) -> str | None:
        """Return why a slot of typed text can't meet its constraint, if that shows without its sentence."""
        return self.decoder.proposer.refusal(lemma, constraint) if constraint else None

    def inflected(self, lemma: str, constraint: Tag) -> str:
        """Return the form of a slot that stands alone, or raise a `ConstraintError` if it has none."""
        sentence = Sentence((Word("", lemma, constraint, space_after=""),), typed=True)
        return next(self.decoder.lattices([sentence])).best().text

    def _likeliest_tags(self, words: Sequence[Word]) -> Sequence[Tag]:
        return next(self.decoder.lattices([Sentence(tuple(words), typed=True)])).viterbi().tags

    def known_tags(self, word: str) -> tuple[Tag, ...]:
        """Return the tags that the corpus or a grammar has for a lemma."""
        return self.learned.known_tags(word) if self.learned else ()

    def is_regular(self, filling: Filling) -> bool:
        """Tell whether a grammar's rules spell a form, for a lemma that the corpus has in that part of speech."""
        if not self.learned or filling.nearest or not self.learned.has_rule(filling.lemma, filling.tag):
            return False
        return any(tag.pos == filling.tag.pos for tag in self.known_tags(filling.lemma))

    @property
    @abstractmethod
    def decoder(self) -> Decoder: ...

    @property
    @abstractmethod
    def analyzer(self) -> Analyzer: ...

    @property
    @abstractmethod
    def scorer(self) -> Scorer: ...

    @property
    @abstractmethod
    def reinflector(self) -> Reinflector: ...

    @property
    @abstractmethod
    def checker(self) -> Checker: ...

    @property
    @abstractmethod
    def evaluator(self) -> Evaluator: ...

    @property
    def hmm(self) -> HmmScorer | None:
        """The scorer if it is an HMM, which is the one kind that can be exported as a transducer."""
        return None

    @property
    def agreement(self) -> Agreement | None:
        """Which words agree, with a dependency parser. A model has it if its treebank had trees."""
        return None

    @property
    def parser(self) -> DependencyParser | None:
        return self.agreement.parser if self.agreement else None

    @abstractmethod
    def inflections(self, lemma: str, constraint: Tag) -> list[Candidate]:
        """Return the lemma's forms, out of context, for the tags that meet the constraint."""


def assemble(origin: Origin) -> Parts:
    """Make the parts of a model from its files."""
    language_model = LanguageModel(origin.lm, origin.device) if origin.lm else None
    with origin.unpacking():
        core = packing.unpack(origin.files)
        if core.learned is None:
            return _GrammarParts(origin, GrammarMorphology(core.grammars), core.tokenizer, language_model)
        return _TrainedParts(origin, core.learned, core.tokenizer, core.bound_forms, language_model)


class _GrammarParts(Parts):
    """The parts of a model that was compiled from grammars, with no corpus."""

    morphology: GrammarMorphology
    learned = None

    def __init__(
        self, origin: Origin, morphology: GrammarMorphology, tokenizer: Tokenizer, lm: LanguageModel | None
    ) -> None:
        super().__init__(origin)
        self.morphology = morphology
        self.tokenizer = tokenizer
        self._language_model = lm

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(
            GrammarProposer(self.morphology),
            self.morphology.tagset,
            Orthography.without_habits(self.morphology.alphabet),
            language_model=self._language_model,
        )

    @cached_property
    def analyzer(self) -> Analyzer:
        return Analyzer(GrammarTagger(self.morphology), self.morphology.tagset, self.language_watch)

    @property
    def scorer(self) -> Scorer:
        raise InputError(NO_SCORER)

    @property
    def reinflector(self) -> Reinflector:
        raise InputError(NO_SCORER)

    @property
    def checker(self) -> Checker:
        raise InputError(NO_SCORER)

    @property
    def evaluator(self) -> Evaluator:
        raise InputError(
            "a grammar alone has no scorer to evaluate. Check it with `fstmorph test`, or train it with a corpus."
        )

    def inflections(self, lemma: str, constraint: Tag) -> list[Candidate]:
        return self.morphology.inflections(lemma, constraint)


class _Scoring(NamedTuple):
    """A scorer, and what comes with that kind of scorer."""

    scorer: Scorer
    reranker: Reranker | None = None
    hmm: HmmScorer | None = None


class _TrainedParts(Parts):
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
        return Decoder(
            ScoredProposer(self.scorer, self._speller, self._offers),
            self.morphology.tagset,
            Orthography(self.morphology.habits, replace(self.bound_forms, offers_elided=not self.rules.sounds)),
            self._scoring.reranker,
            self._language_model,
        )

    @cached_property
    def analyzer(self) -> Analyzer:
        return Analyzer(ScoredTagger(self.scorer, self.morphology), self.morphology.tagset, self.language_watch)

    @property
    def scorer(self) -> Scorer:
        return self._scoring.scorer

    @property
    def hmm(self) -> HmmScorer | None:
        return self._scoring.hmm if self._scorer_kind == "hmm" else None

    @cached_property
    def reinflector(self) -> Reinflector:
        # Where the trees showed no agreement, the scorer may still find some.
        agreement = self.agreement if self.agreement and self.agreement.paths else None
        writer = Writer(self.composer, self.morphology, self.bound_forms)
        needs_article = writer.article is not None
        retagger = Retagger(self.morphology)
        spreader = Spreader(self.scorer, retagger, agreement, self.rules, self.inflected, needs_article)
        return Reinflector(self.analyzer, spreader, writer)

    @cached_property
    def checker(self) -> Checker:
        if not self.scorer.sees_context:
            raise InputError("a model of a table has seen no sentences, so it can't check one. Train with a corpus.")
        return Checker(self.analyzer, self.composer, Suspicion(self.morphology, self.scorer, self.rules))

    @property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.decoder, self._speller)

    def inflections(self, lemma: str, constraint: Tag) -> list[Candidate]:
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
        if not self._saved.agreement:
            return None
        with self.origin.unpacking():
            return Agreement.from_data(*self._saved.agreement.unpack())

    @cached_property
    def _speller(self) -> Speller:
        """The speller, with the neural inflector if one was saved."""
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
            return _Scoring(FlatScorer(self.morphology))
        tagset = self.morphology.tagset
        device = self.origin.device
        with self.origin.unpacking():
            if not self._saved.scorer:
                raise ValueError("it has no scorer")
            settings, arrays = self._saved.scorer.unpack()
            if self._scorer_kind == "hmm":
                hmm = HmmScorer.from_data(settings, arrays, tagset)
                return _Scoring(hmm, hmm=hmm)
            # The networks are slow to import, so only a model that has one does.
            if self._scorer_kind == "paper":
                from fstmorph.context.scorers.paper.scorer import PaperScorer

                return _Scoring(PaperScorer.from_data(settings, arrays, len(tagset), device))
            if "design" in settings:
                from fstmorph.context.scorers.crf.scorer import CrfScorer

                return _Scoring(CrfScorer.from_data(settings, arrays, self.morphology, device))
            from fstmorph.context.scorers.earlier.scorer import EarlierCrf

            crf = EarlierCrf(settings, arrays, tagset)
            return _Scoring(crf, crf.reranker(*self._saved.reranker.unpack()) if self._saved.reranker else None)
