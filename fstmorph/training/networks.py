"""The steps of a recipe that train a network. torch is slow to import, so each step imports what needs it."""

import random
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from fstmorph.context.scorers.crf.scorer import CrfScorer
from fstmorph.morphology import LearnedMorphology
from fstmorph.morphology.induction.entries import base_forms, entries_of
from fstmorph.morphology.inflector.speller import Speller
from fstmorph.morphology.learning import WordCounts
from fstmorph.runtime.kernels import Arrays
from fstmorph.runtime.progress import Bar
from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import Sentence
from fstmorph.training.corpora import Split
from fstmorph.training.crf.diet import Text
from fstmorph.training.crf.vectors import Vectors
from fstmorph.training.request import TrainingRequest

if TYPE_CHECKING:
    from fstmorph.training.crf.trainer import Progress

HELD_OUT_WORDS = 2000  # for the speller; enough to fit its few weights, and a bound on the time
INFLECTOR_SHARE = 0.3  # of the progress bar, where a scorer is trained too

PartData = tuple[dict[str, Any], Arrays]  # a part's settings and arrays, ready to be saved


class TrainedScorer(NamedTuple):
    """A scorer's parts by name, and what `info` shows of its training."""

    parts: dict[str, PartData]
    facts: dict[str, Any]


class Crf(NamedTuple):
    """A trained CRF, and what `info` shows of its training."""

    scorer: CrfScorer
    facts: dict[str, Any]

    def finished(self, split: Split, morphology: LearnedMorphology) -> TrainedScorer:
        """Return the part to save. A dev set that was carved out of the corpus joins its counts."""
        from fstmorph.training.crf.fitting import recounted

        scorer = recounted(self.scorer, split.whole, morphology) if split.is_carved else self.scorer
        return TrainedScorer({"scorer": scorer.to_data()}, self.facts)


def prepare(request: TrainingRequest, sentences: Sequence[Sentence]) -> Vectors | None:
    """Check the device and read the corpus's word vectors, so that a fault in either shows before any training."""
    from fstmorph.runtime.networks import find_device

    find_device(request.device)
    if not request.vectors:
        return None
    texts = {normalize(text) for sentence in sentences for word in sentence for text in (word.form, word.lemma)}
    return Vectors.read(request.vectors, texts | {text.lower() for text in texts}, request.encoding)


def train_speller(
    request: TrainingRequest,
    morphology: LearnedMorphology,
    counts: WordCounts,
    dev: Sequence[Sentence],
    bar: Bar,
    is_only_network: bool,
) -> Speller:
    """Train the inflector, and weigh it against the transducers on the dev set's new words."""
    from fstmorph.training.inflector.fitting import fit

    share_of_bar = 1.0 if is_only_network else INFLECTOR_SHARE
    inflector = fit(
        # The paper's has no lexicon beside it, so it must learn the common words by meeting them often.
        list(counts.base.elements() if request.is_paper else counts.base),
        in_full=is_only_network or request.is_paper,
        with_relatives=not request.is_paper,
        seed=request.seed,
        device=request.device,
        epochs=request.epochs,
        report=lambda done: bar.update(share_of_bar * done, "learning to inflect"),
    )
    new_words = sorted(set(base_forms(entries_of(dev), morphology.alphabet)).difference(counts.base), key=str)
    sample = random.Random(0).sample(new_words, min(len(new_words), HELD_OUT_WORDS))
    return Speller(morphology, inflector, Speller(morphology, inflector).weighed(sample, len(counts.base)))


def inflector_part(speller: Speller) -> dict[str, PartData]:
    """Return the inflector with the speller's weights, or nothing if there were too few words to train one."""
    if not speller.inflector:
        return {}
    settings, arrays = speller.inflector.to_data()
    return {"inflector": ({**settings, "weights": speller.weights}, arrays)}


def train_paper_scorer(
    request: TrainingRequest, split: Split, speller: Speller, vectors: Vectors | None, bar: Bar
) -> TrainedScorer:
    """Train the scorer of Vylomova et al. 2019."""
    from fstmorph.training import paper

    scorer, outcome = paper.fit(
        split.learning,
        split.dev,
        speller.morphology.tagset,
        vectors=vectors,
        seed=request.seed,
        device=request.device,
        epochs=request.epochs,
        report=_reporter(bar),
    )
    return TrainedScorer({"scorer": scorer.to_data()}, _facts("paper", request, split, outcome, vectors, 1))


def train_crf(
    request: TrainingRequest, split: Split, morphology: LearnedMorphology, vectors: Vectors | None, text: Text, bar: Bar
) -> Crf:
    """Train the CRF, for a morphology that was learned without the dev set."""
    from fstmorph.training.crf.fitting import fit

    scorer, outcome = fit(
        split.learning,
        split.dev,
        morphology,
        vectors=vectors,
        seed=request.seed,
        device=request.device,
        epochs=request.epochs,
        text=text,
        report=_reporter(bar),
    )
    return Crf(scorer, _facts("crf", request, split, outcome, vectors, len(scorer.networks)))


def _reporter(bar: Bar) -> Callable[["Progress"], None]:
    def report(progress: "Progress") -> None:
        note = f"epoch {progress.epoch}/{progress.epochs}"
        if progress.best_accuracy:
            note += f", dev tags {progress.best_accuracy:.1%}"
        bar.update(INFLECTOR_SHARE + (1 - INFLECTOR_SHARE) * progress.done, note)

    return report


def _facts(
    kind: str, request: TrainingRequest, split: Split, outcome: "Progress", vectors: Vectors | None, networks: int
) -> dict[str, Any]:
    facts = {"scorer": kind, "seed": request.seed, "epochs": outcome.epoch, "best_epoch": outcome.best_epoch}
    if split.dev:
        facts["dev_tag_accuracy"] = round(100 * outcome.best_accuracy, 2)
    if networks > 1:
        facts["networks"] = networks
    if vectors:
        facts["vectors"] = len(vectors.words)
    return facts
