"""Training the CRF scorer: its vocabulary, its one or several networks, and how far they are believed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from fstmorph.context.agreement.controllers import distances_to_controllers
from fstmorph.context.scorers.crf.batch import Encoder
from fstmorph.context.scorers.crf.candidates import edits_of
from fstmorph.context.scorers.crf.dictionary import Dictionary
from fstmorph.context.scorers.crf.scorer import CrfScorer
from fstmorph.context.scorers.crf.usage import Usage
from fstmorph.context.scorers.crf.vocabulary import Vocabulary, frequent_cues, key_of
from fstmorph.morphology import LearnedMorphology
from fstmorph.morphology.learning import WordCounts, generating_from
from fstmorph.runtime.kernels import Floats
from fstmorph.runtime.networks import find_device
from fstmorph.text.sentence import Sentence
from fstmorph.training.crf.diet import Text
from fstmorph.training.crf.examples import statistics_of
from fstmorph.training.crf.held_out import HeldOut, calibration_for
from fstmorph.training.crf.plan import Plan
from fstmorph.training.crf.proposals import Proposer
from fstmorph.training.crf.trainer import Material, Progress, Trained, train_network
from fstmorph.training.crf.vectors import Vectors

LEAST_FOLDED_SENTENCES = 20  # a smaller corpus can't spare any, even from one member
LOOKED_UP_WORDS = 500_000  # whose dictionary entries are kept, as text is read several times; a bound on memory


def fit(
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    morphology: LearnedMorphology,
    *,
    vectors: Vectors | None,
    seed: int,
    device: str,
    epochs: int | None,
    text: Text,
    report: Callable[[Progress], None],
) -> tuple[CrfScorer, Progress]:
    """Train a scorer for a morphology that was learned from `train`. Return it with its last network's progress.

    The accuracy on dev is that of all the networks together.
    """
    vocabulary = Vocabulary(_cues(train, text), [], vectors.words if vectors else [])
    pretrained = np.pad(vectors.values, ((1, 0), (0, 0))) if vectors else np.zeros((1, 0))
    whole = _material(train, text, vocabulary, morphology, pretrained.astype(np.float16))
    has_trees = any(distance for sentence in train for distance in distances_to_controllers(sentence.words))
    plan = Plan.for_corpus(_word_count(train), text.words, len(vocabulary.cues), has_trees, epochs)
    members = list(_members(whole, dev, plan))
    trained: list[Trained] = []

    def report_share(state: Progress) -> None:
        report(replace(state, done=(len(trained) + state.done) / len(members)))

    for number, (material, held_out) in enumerate(members):
        trained.append(train_network(material, held_out, plan, seed + number, find_device(device), report_share))
    calibration = calibration_for([member.trials for member in trained])
    networks = [member.weights for member in trained]
    scorer = CrfScorer(plan.sizes, networks, whole.encoder, whole.usage, whole.pretrained, calibration, device)
    progress = trained[-1].progress
    if dev and len(trained) > 1:
        together = HeldOut(whole.examples_of(dev)).slot_accuracy(*(member.network for member in trained))
        progress = replace(progress, best_accuracy=together)
    return scorer, progress


def recounted(scorer: CrfScorer, sentences: Sequence[Sentence], morphology: LearnedMorphology) -> CrfScorer:
    """Return the scorer with the counts of these sentences, so that a dev set carved from them isn't lost to it."""
    encoder = _encoder(sentences, scorer.encoder.vocabulary, morphology)
    return replace(scorer, encoder=encoder, usage=Usage.learn(sentences, morphology.tagset))


def _members(whole: Material, dev: Sequence[Sentence], plan: Plan) -> Iterator[tuple[Material, Sequence[Sentence]]]:
    """Yield what each network learns from, and the sentences that it is checked on.

    A corpus that is too small to spare a dev set is cross-validated: each member of the ensemble is kept from one
    fifth of it. The fifths are unbroken runs, so that they differ from the rest somewhat as new text will.
    """
    sentences = whole.sentences
    annotated = [index for index, sentence in enumerate(sentences) if any(word.lemma for word in sentence)]
    if dev or plan.networks == 1 or len(annotated) < LEAST_FOLDED_SENTENCES:
        yield from [(whole, dev)] * plan.networks
    else:
        for fold in np.array_split(annotated, plan.networks):
            rest = [*sentences[: fold[0]], *sentences[fold[-1] + 1 :]]
            morphology = generating_from(WordCounts.of(rest, whole.morphology.tagset.tags).base, whole.morphology)
            material = _material(rest, whole.text, whole.encoder.vocabulary, morphology, whole.pretrained)
            yield material, sentences[fold[0] : fold[-1] + 1]


def _material(
    sentences: Sequence[Sentence], text: Text, vocabulary: Vocabulary, morphology: LearnedMorphology, pretrained: Floats
) -> Material:
    encoder = _encoder(sentences, vocabulary, morphology)
    proposer = Proposer(morphology, WordCounts.of(sentences, morphology.tagset.tags).base, vocabulary)
    usage = Usage.learn(sentences, morphology.tagset)
    return Material(sentences, text, encoder, morphology, proposer, usage, pretrained)


def _encoder(sentences: Sequence[Sentence], vocabulary: Vocabulary, morphology: LearnedMorphology) -> Encoder:
    vocabulary, statistics = statistics_of(sentences, vocabulary, morphology.tagset, morphology.alphabet)
    return Encoder(vocabulary, statistics, morphology.tagset, Dictionary(morphology, LOOKED_UP_WORDS))


def _cues(sentences: Sequence[Sentence], text: Text) -> list[str]:
    """Return the cues that get a vector, from the treebank and a sample of the text."""
    pairs = Counter((word.lemma, word.form) for sentence in chain(sentences, text.sample()) for word in sentence.words)
    texts: Counter[str] = Counter()
    edits: Counter[str] = Counter()
    for (lemma, form), count in pairs.items():
        texts[lemma] += count
        texts[form] += count
        if lemma and form:
            edits.update(dict.fromkeys(edits_of(key_of(lemma), key_of(form)).cues, count))
    del texts[""]
    return frequent_cues(texts, edits)


def _word_count(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)
