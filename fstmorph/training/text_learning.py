"""Learning from raw text: a first model labels the text, and a second scorer learns from that beside the treebank."""

import hashlib
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from fstmorph.context.agreement import Agreement
from fstmorph.context.masked_models import MaskedModel, load_masked_model
from fstmorph.context.scorers.crf.scorer import CrfScorer
from fstmorph.context.tagging import ScoredTagger
from fstmorph.morphology import LearnedMorphology
from fstmorph.morphology.induction.entries import tags_of
from fstmorph.morphology.inflector.speller import Speller
from fstmorph.morphology.lemma_prior import LemmaPrior
from fstmorph.pipeline import packing
from fstmorph.pipeline.manifest import MANIFEST
from fstmorph.pipeline.model import Model, load
from fstmorph.runtime.errors import InputError, TrainingWarning
from fstmorph.runtime.kernels import Ints
from fstmorph.runtime.progress import Bar
from fstmorph.runtime.version import __version__
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.training.corpora import Split
from fstmorph.training.crf.diet import Text
from fstmorph.training.crf.vectors import Vectors
from fstmorph.training.networks import Crf
from fstmorph.training.request import TrainingRequest
from fstmorph.training.supplement.labelling import Labeller, Teaching, label
from fstmorph.training.supplement.proofreading import LikelyTags, Proofreader
from fstmorph.training.supplement.raw_text import TextReader
from fstmorph.training.supplement.stages import Stages, checksum_of_sentences, survey_of_text

TAUGHT_CHARACTERS = 24_000_000  # the most text that a teacher labels, which takes about 40 minutes of one core


class FirstModel(NamedTuple):
    """What was learned from the corpus alone, without its dev set."""

    tokenizer: Tokenizer
    speller: Speller
    crf: Crf
    agreement: Agreement | None
    grammar_facts: dict[str, Any]  # a saved grammar doesn't know how much of the corpus it covers


class Labelled(NamedTuple):
    """The text to learn from, and what `info` shows of it."""

    text: Text
    words: Ints  # of the text, as `LemmaPrior` keeps them
    facts: dict[str, Any]


class TextStages:
    """The stages up to labelled text. Making one checks the text files and the teacher, and trains nothing."""

    def __init__(self, request: TrainingRequest, split: Split, vectors: Vectors | None, stages: Stages) -> None:
        if not split.dev:
            raise InputError("the corpus is too small to spare a dev set, which shows if the text helps. Give --dev.")
        self._request = request
        self._split = split
        self._stages = stages
        surveys = [survey_of_text(path, request.encoding) for path in request.text]
        self._text_checksums = [survey.checksum for survey in surveys]
        self._characters = max(1, sum(survey.characters for survey in surveys))
        self._pretrained = load_masked_model(request.teacher) if request.teacher else None
        self._corpus_checksums = [checksum_of_sentences(part) for part in (split.learning, split.dev)]
        grammar_files = packing.pack_grammars(request.grammars, Tokenizer.of_rules(request.token_rules))
        self._first_path = stages.path(
            "first-model",
            __version__,
            self._corpus_checksums,
            hashlib.sha256(b"".join(grammar_files.values())).hexdigest(),
            hashlib.sha256(vectors.values.tobytes()).hexdigest() if vectors else None,
            [request.seed, request.epochs, request.device, request.encoding],
        )

    def first_model(self, train: Callable[[], Model]) -> FirstModel:
        """Return the model of the corpus alone, which `train` makes unless an earlier run has."""
        if not (self._first_path / MANIFEST).exists():
            train().save(self._first_path)
        model = load(self._first_path, device=self._request.device)
        crf = Crf(cast(CrfScorer, model.scorer), model.about["training"])
        grammar_facts = {source: model.about[source] for source in self._request.grammar_facts}
        return FirstModel(model.tokenizer, model.parts.evaluator.speller, crf, model.parts.agreement, grammar_facts)

    def labelled(self, first: FirstModel, bar: Bar) -> Labelled:
        """Clean and label the text, with the teacher if there is one and it tags better than the first model."""
        request = self._request
        bar.update(0, "reading the text")
        morphology = first.speller.morphology.with_lemma_prior(self._prior_with_text(first))
        tagger = ScoredTagger(first.crf.scorer, morphology)
        teaching = None
        facts: dict[str, Any] = {"files": [path.name for path in request.text]}
        teacher_path = None
        if self._pretrained:
            teacher_path = self._stages.path(
                "teacher",
                __version__,
                self._corpus_checksums,
                _checksum_of_weights(self._pretrained),
                [request.seed, request.device, request.first_size],
            )
            by_teacher = self._teacher(self._pretrained, teacher_path, tagger, morphology, bar)
            accuracies = {"teacher": self._dev_accuracy(by_teacher), "first model": self._dev_accuracy(tagger.best)}
            facts |= {"teacher": Path(str(request.teacher)).name, "dev_tagging": accuracies}
            if accuracies["teacher"] > accuracies["first model"]:
                teaching = Teaching(by_teacher, share=min(1.0, TAUGHT_CHARACTERS / self._characters))
            else:
                warn(
                    f"the teacher tags the dev set no better than the model itself ({accuracies['teacher']}% against "
                    f"{accuracies['first model']}%), so the model labels the text. "
                    "Choose a teacher that knows the language."
                )

        reader = TextReader(first.tokenizer, self._split.learning, self._split.dev)
        folder = self._stages.path("text", self._first_path, teacher_path, self._text_checksums)
        shards = label(
            reader.sentences(request.text, request.encoding),
            tagger.best,
            teaching,
            first.agreement.parser if first.agreement else None,
            folder,
            lambda: bar.update(reader.characters_read / self._characters, "labelling the text"),
        )
        text = Text(shards, checkpoint=self._stages.path("training", folder))
        facts |= {"words": text.words, "left_out": dict(reader.left_out)}
        if teaching:
            facts["taught_words"] = sum(shard.words for shard in shards if shard.is_taught)
        return Labelled(text, morphology.lemma_prior.text_words, facts)

    def _prior_with_text(self, first: FirstModel) -> LemmaPrior:
        """Read the text once for its words alone, so that the lemmas in its labels gain from them too."""
        reader = TextReader(first.tokenizer, self._split.learning, self._split.dev)
        sentences = reader.sentences(self._request.text, self._request.encoding)
        lemmas = {word.lemma for sentence in self._split.learning for word in sentence}
        return first.speller.morphology.lemma_prior.with_text(sentences, lemmas)

    def _teacher(
        self, pretrained: MaskedModel, path: Path, tagger: ScoredTagger, morphology: LearnedMorphology, bar: Bar
    ) -> Labeller:
        """Return a labeller with the teacher's tags as the grammars correct them, and the first model's lemmas."""
        from fstmorph.training.supplement.teacher import Teacher

        split = self._split
        # A tag that it was never shown would only be pushed down, so the teacher has just the corpus's.
        tagset = Tagset(sorted(tags_of(split.whole), key=str), {})
        teacher = Teacher(pretrained, tagset, self._request.device)
        if path.exists():
            teacher.load(path)
        else:
            further_size = len(split.whole) - (self._request.first_size or len(split.whole))
            first_size = len(split.learning) - further_size
            teacher.fine_tune(
                split.learning, first_size, self._request.seed, lambda done: bar.update(done, "training the teacher")
            )
            teacher.save(path)
        folder = self._stages.path("teacher-tags", path)
        renumbered = np.array([morphology.tagset.numbers[tag] for tag in tagset.tags])
        proofreader = Proofreader(morphology)

        def labelled(sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[Tag]]:
            numbers, log_probabilities = teacher.kept_likely_tags(sentences, folder)
            forms = [form for sentence in sentences for form in sentence]
            return tagger.with_tags(
                sentences, proofreader.best(forms, LikelyTags(renumbered[numbers], log_probabilities))
            )

        return labelled

    def _dev_accuracy(self, labeller: Labeller) -> float:
        """Return the percentage of the dev set's words that get their whole tag."""
        dev = self._split.dev
        _, tags = labeller([[word.form or word.lemma for word in sentence] for sentence in dev])
        gold = [word.tag for sentence in dev for word in sentence]
        return round(100 * sum(tag == right for tag, right in zip(tags, gold, strict=True)) / len(gold), 2)


def better_on_dev(first: Crf, second: Crf | None, text_facts: dict[str, Any]) -> tuple[Crf, dict[str, Any]]:
    """Return the scorer that learned from the text, unless it does worse on dev, and the facts with both figures."""
    without = first.facts["dev_tag_accuracy"]
    if second is None:
        reasons = text_facts["left_out"]
        advice = "Check that it is prose in the corpus's language." if reasons else "Check that its files aren't empty."
        warn(f"no sentence of the text could be used, so the model is that of the corpus alone. {advice}")
        return first, {**text_facts, "used": False}
    with_text = second.facts["dev_tag_accuracy"]
    is_used = with_text >= without
    if not is_used:
        warn(
            f"the text made the model worse on the dev set ({with_text}% of hidden words' tags, against {without}%), "
            "so the model is that of the corpus alone. Try text that is more like the corpus, or a teacher."
        )
    figures = {"with the text": with_text, "without": without}
    return second if is_used else first, {**text_facts, "dev_tag_accuracy": figures, "used": is_used}


def _checksum_of_weights(model: MaskedModel) -> str:
    digest = hashlib.sha256()
    for weights in model.network.parameters():
        digest.update(weights.detach().numpy())
    return digest.hexdigest()


def warn(problem: str) -> None:
    warnings.warn(TrainingWarning(problem), stacklevel=2)
