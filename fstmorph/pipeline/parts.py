"""What every kind of model is made from, and the parts that it has.

The morphology and the tokenizer are made at once. The rest is imported and made on first use, so that looking up a word
doesn't wait for a network.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import safetensors

from fstmorph.morphology import Candidate, LearnedMorphology, Morphology
from fstmorph.morphology.familiarity import LEAST_CORPUS_WORDS, LanguageWatch
from fstmorph.pipeline import packing
from fstmorph.pipeline.manifest import Content, damaged
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.frozen import frozen
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.spacing import NO_BOUND_FORMS, BoundForms
from fstmorph.text.tags import Tag
from fstmorph.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from fstmorph.context.agreement import Agreement
    from fstmorph.context.agreement.parser import DependencyParser
    from fstmorph.context.analysis import Analyzer
    from fstmorph.context.choosing.chooser import Weigher
    from fstmorph.context.decoding import Decoder
    from fstmorph.context.scorers import Scorer
    from fstmorph.context.scorers.hmm.scorer import HmmScorer
    from fstmorph.grammar.stems import Stem
    from fstmorph.lattice.results import Filling
    from fstmorph.messages.binding import Binder
    from fstmorph.messages.checking import Checker
    from fstmorph.messages.composer import Composer
    from fstmorph.messages.message import Message
    from fstmorph.messages.reinflection import Reinflector
    from fstmorph.messages.rules import Rules
    from fstmorph.messages.typed import Drafter
    from fstmorph.morphology.cohorts import CohortFinder
    from fstmorph.pipeline.disambiguating import Keeping
    from fstmorph.pipeline.evaluation import Evaluator


@frozen(slots=True)
class Origin:
    """All that a model is made from."""

    about: Mapping[str, Any]
    files: Mapping[str, Content]
    folder: Path | None = None  # None for a model that was just trained or compiled
    device: str = "cpu"
    lm: str | None = None

    def portable(self) -> Origin:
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
        from fstmorph.messages.rules import Rules

        with self.origin.unpacking():
            return Rules.from_data(*self._saved.rules.unpack()) if self._saved.rules else Rules()

    @property
    def stems(self) -> list[Stem]:
        """The stems of a compiled lexicon, with their continuation classes."""
        with self.origin.unpacking():
            return packing.unpack_stems(self._saved.stems)

    @cached_property
    def language_watch(self) -> LanguageWatch:
        about, learned = self.origin.about, self.learned
        if not learned or about.get("corpus", {}).get("words", 0) < LEAST_CORPUS_WORDS:
            return LanguageWatch(None)
        return LanguageWatch(lambda word: learned.has_form(word) or learned.lists(word), about.get("language", ""))

    @cached_property
    def drafter(self) -> Drafter:
        from fstmorph.messages.typed import Drafter

        return Drafter(self.tokenizer, self.morphology, self.rules, self.refusal, self.language_watch)

    @cached_property
    def binder(self) -> Binder:
        from fstmorph.messages.binding import Binder

        return Binder(self.morphology.tagset, self.rules, self.refusal, self.inflected, self._reworded)

    @cached_property
    def _reworded(self) -> Callable[[Message], Message]:
        """What splits a message's phrases and finds its feminines. Both go by what a trained model knows of words."""
        from fstmorph.messages.feminines import Feminines
        from fstmorph.messages.phrase_lemmas import PhraseLemmas

        if not self.learned:
            return lambda message: message
        phrases = PhraseLemmas(self.learned, self.rules.words.containers)
        feminines = Feminines(self.rules.feminines, self.learned)
        return lambda message: feminines.exchanged(phrases.split(message))

    @cached_property
    def composer(self) -> Composer:
        from fstmorph.messages.composer import Composer
        from fstmorph.messages.government.finding import Government
        from fstmorph.messages.government.tagged import Knowledge
        from fstmorph.messages.sounds import Sounds
        from fstmorph.morphology.inherent import CACHED_WORDS, InherentFeatures

        inherent = InherentFeatures(self.morphology)
        features_of_noun = inherent.of if inherent.are_used else None
        knowledge = Knowledge(
            lambda: self.parser,
            self.known_tags,
            self.morphology.listed_tags,
            self._likeliest_tags,
            features_of_noun,
            self.morphology.forms_with,
            lru_cache(CACHED_WORDS)(self.morphology.look_up_form),
            lru_cache(CACHED_WORDS)(self.morphology.all_analyses),
        )
        government = Government(self.rules, knowledge)
        sounds = Sounds(self.rules.sounds, self.tokenizer.contractions, self.bound_forms, self.morphology.alphabet)
        return Composer(self.decoder, government, sounds)

    def refusal(self, lemma: str, constraint: Tag) -> str | None:
        """Return why a slot of typed text can't meet its constraint, if that shows without its sentence."""
        return self.decoder.proposer.refusal(lemma, constraint) if constraint else None

    def inflected(self, lemma: str, constraint: Tag) -> str:
        """Return the form of a slot that stands alone, or raise a `ConstraintError` if it has none."""
        from fstmorph.messages.message import Message

        message = self._reworded(Message.of(Sentence((Word("", lemma, constraint, space_after=""),), typed=True)))
        return next(self.composer.lattices([message])).best().text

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
    @abstractmethod
    def weigher(self) -> Weigher:
        """What chooses among the readings of a stream."""

    @abstractmethod
    def as_stream(self, sentences: Sequence[Sentence], keeping: Keeping) -> str:
        """Analyze tokenized sentences, and write them as a stream."""

    @cached_property
    def finder(self) -> CohortFinder:
        """What gives a word its readings in the grammars' own tags."""
        from fstmorph.morphology.cohorts import CohortFinder

        return CohortFinder(self.morphology.grammars, self.morphology.alphabet)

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
