"""The steps of a recipe that train a network. torch is slow to import, so each step imports what needs it."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from fstmorph.context.batching import chunks
from fstmorph.context.decoding import Decoder
from fstmorph.context.orthography import Orthography
from fstmorph.context.proposing import ScoredProposer
from fstmorph.context.reranking.counts import Counts
from fstmorph.context.reranking.reranker import Reranker
from fstmorph.context.reranking.sounds import Sounds
from fstmorph.context.scorers import Scores
from fstmorph.context.scorers.crf.scorer import CrfScorer
from fstmorph.lattice import Lattice
from fstmorph.morphology import LearnedMorphology
from fstmorph.morphology.induction.entries import base_forms, entries_of
from fstmorph.morphology.inflector.speller import Speller
from fstmorph.morphology.learning import WordCounts, learn_morphology
from fstmorph.pipeline.evaluation import Puzzle, masked_copy
from fstmorph.runtime.kernels import Arrays
from fstmorph.runtime.progress import Bar
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import Alphabet
from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence, Word
from fstmorph.training.corpora import Split
from fstmorph.training.crf.diet import Supplement
from fstmorph.training.crf.vectors import Vectors
from fstmorph.training.request import TrainingRequest

if TYPE_CHECKING:
    from fstmorph.training.crf.fitting import Progress

# These two are enough to fit a few dozen weights, and bound the time that it takes.
HELD_OUT_SLOTS = 3000  # for the reranker
HELD_OUT_WORDS = 2000  # for the speller
LEAST_HALVED_SENTENCES = 20  # a smaller corpus isn't checked half against half
INFLECTOR_SHARE = 0.3  # of the progress bar, where a scorer is trained too

PartData = tuple[dict[str, Any], Arrays]  # a part's settings and arrays, ready to be saved


class TrainedScorer(NamedTuple):
    """A scorer's parts by name, and what `info` shows of its training."""

    parts: dict[str, PartData]
    facts: dict[str, Any]


class Crf(NamedTuple):
    """A trained CRF with its reranker, and what `info` shows of its training."""

    scorer: CrfScorer
    reranker: Reranker
    facts: dict[str, Any]

    def finished(self, split: Split, alphabet: Alphabet) -> TrainedScorer:
        """Return the parts to save. A dev set that was carved out of the corpus joins their counts."""
        from fstmorph.training.crf.fitting import recounted

        scorer, reranker, facts = self
        if split.is_carved:
            scorer = recounted(scorer, split.whole, alphabet)
            reranker = replace(reranker, counts=Counts.learn(split.whole), sounds=Sounds.learn(split.whole))
        return TrainedScorer(Crf(scorer, reranker, facts).parts(), facts)

    def parts(self) -> dict[str, PartData]:
        return {"scorer": self.scorer.to_data(), "reranker": self.reranker.to_data()}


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
    request: TrainingRequest, split: Split, speller: Speller, vectors: Vectors | None, supplement: Supplement, bar: Bar
) -> Crf:
    """Train the CRF, and weigh the reranker on the dev set."""
    scorer, outcome = _fit_crf(
        request, split.learning, split.dev, speller.morphology, vectors, supplement, _reporter(bar)
    )
    bar.update(1, "weighing forms in context")
    reranker = Reranker(scorer.marks, Counts.learn(split.learning), Sounds.learn(split.learning), {})
    reranker = reranker.weighed(_hidden_in_turn(scorer, speller, split.dev), split.learning)
    if not split.dev and len(scorer.networks) > 1:
        brief = replace(request, epochs=outcome.epoch * 3 // 4)  # a short schedule trains one network
        changes = _changes_by_halves(brief, split.whole, speller.morphology, vectors, reranker.weights)
        reranker = reranker.checked(changes, split.whole)
    return Crf(scorer, reranker, _facts("crf", request, split, outcome, vectors, len(scorer.networks)))


def _fit_crf(
    request: TrainingRequest,
    learning: Sequence[Sentence],
    dev: Sequence[Sentence],
    morphology: LearnedMorphology,
    vectors: Vectors | None,
    supplement: Supplement,
    report: Callable[["Progress"], None],
) -> tuple[CrfScorer, "Progress"]:
    from fstmorph.training.crf.fitting import fit

    return fit(
        learning,
        dev,
        morphology.tagset,
        morphology.alphabet,
        vectors=vectors,
        seed=request.seed,
        device=request.device,
        epochs=request.epochs,
        supplement=supplement,
        report=report,
    )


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


def _changes_by_halves(
    request: TrainingRequest,
    sentences: Sequence[Sentence],
    whole_morphology: LearnedMorphology,
    vectors: Vectors | None,
    weights: Mapping[str, float],
) -> Iterator[tuple[float, int]]:
    """Yield what a model of each half of the corpus changes in the other half. It stands in for a dev set."""
    annotated = [sentence for sentence in sentences if any(map(_can_be_hidden, sentence.words))]
    if len(annotated) < LEAST_HALVED_SENTENCES:
        return
    first, second = annotated[: len(annotated) // 2], annotated[len(annotated) // 2 :]
    for learning, held_out in ((first, second), (second, first)):
        morphology = learn_morphology(WordCounts.of(learning, whole_morphology.tagset.tags), request.grammars)
        scorer, _ = _fit_crf(request, learning, [], morphology, vectors, Supplement(), report=lambda _: None)
        reranker = Reranker(scorer.marks, Counts.learn(learning), Sounds.learn(learning), weights)
        yield from reranker.changes(_hidden_in_turn(scorer, Speller(morphology), held_out))


def _hidden_in_turn(
    scorer: CrfScorer, speller: Speller, sentences: Sequence[Sentence]
) -> Iterator[tuple[Lattice, Scores, Sentence]]:
    """Hide one word at a time, of a sample, and yield its lattice before reranking, with the sentence as written."""
    morphology = speller.morphology
    decoder = Decoder(
        ScoredProposer(scorer, speller), morphology.tagset, Orthography(morphology.habits), Contractions()
    )
    places = [
        (sentence, position)
        for sentence in sentences
        for position, word in enumerate(sentence.words)
        if _can_be_hidden(word)
    ]
    sample = random.Random(0).sample(places, min(len(places), HELD_OUT_SLOTS))
    puzzles = (Puzzle.of_word(sentence, position) for sentence, position in sample)
    for chunk in chunks((gold, masked_copy(gold, hidden)) for gold, hidden in puzzles):
        all_decoded = decoder.decode([masked for _, masked in chunk])
        for (gold, _), (lattice, scores) in zip(chunk, all_decoded, strict=True):
            yield lattice, scores, gold


def _can_be_hidden(word: Word) -> bool:
    return bool(word.lemma) and word.is_spelled
