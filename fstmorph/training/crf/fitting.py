"""Training the CRF: the exact likelihood of pruned lattices, plus each view's own softmax loss."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fstmorph.context.scorers.crf.batch import Batch, buckets
from fstmorph.context.scorers.crf.marks import Marks
from fstmorph.context.scorers.crf.network import IMPOSSIBLE, Network, Reading, log_partition, path_score
from fstmorph.context.scorers.crf.scorer import CrfScorer
from fstmorph.context.scorers.crf.sizes import Sizes
from fstmorph.context.scorers.crf.vocabulary import Statistics, Vocabulary, frequent_cues, key_of
from fstmorph.runtime.kernels import Arrays
from fstmorph.runtime.networks import find_device, has_bfloat16
from fstmorph.text.casing import Alphabet
from fstmorph.text.sentence import Sentence
from fstmorph.text.tagset import Tagset
from fstmorph.training.crf.dev import Dev
from fstmorph.training.crf.diet import Diet, Supplement
from fstmorph.training.crf.examples import Examples, Gold
from fstmorph.training.crf.run import Run
from fstmorph.training.crf.vectors import Vectors
from fstmorph.training.optimizing import Optimizer, half_precision, seeded, snapshot

TRAINING_TAGS = 8
LEARNING_RATE = 5e-3
VISIBLE_WEIGHT = 0.3
CONTEXT_WEIGHT = 0.5
CRF_WEIGHT = 0.5
MARKS_WEIGHT = 0.25
WARM_UP_STEPS = 100
AVERAGE_EVERY = 4
# For learning the transitions between two slots: the most steps, the learning rate, and how sentences are masked.
PAIR_STEPS = 400
PAIR_RATE = 2e-2
MOSTLY_SLOTS = np.array([(1.0, 0.5, 1.0)])
PATIENCE = 6  # epochs with no gain that end a schedule longer than the usual one
ROUND_WORDS = 32  # half precision compiles each shape anew, so batches are cut to a few sizes
# What one network learns from a tiny corpus is much a matter of chance, so that gets an ensemble.
MOST_NETWORKS = 5
ENSEMBLE_WORDS = 6500  # all members together read about this many words in an epoch


@dataclass(frozen=True, slots=True)
class Progress:
    """`done` is the share of the planned epochs that have run."""

    epoch: int
    epochs: int
    done: float
    best_epoch: int
    best_accuracy: float


@dataclass(frozen=True, slots=True)
class Plan:
    """Sizes and schedule for a corpus, so that nobody has to tune them."""

    sizes: Sizes
    batch_words: int
    epochs: int
    usual_epochs: int
    dropout: float
    decay: float
    networks: int

    @staticmethod
    def for_corpus(corpus_words: int, cues: int, epochs: int | None, text_words: int = 0) -> "Plan":
        """The number of epochs follows from the corpus's size, and the rest from that of all the data."""
        words = corpus_words + text_words

        def by_size(*values: float, size: int = words) -> float:
            return float(np.interp(np.log10(size), (3, 4, 5, 6), values))

        width = 64 if words < 3_000 else 128 if words < 40_000 else 192
        sizes = Sizes(
            cues, embedding=64, word=width, lstm=width, layers=1, hidden=width, transition=24, reach=6, pairs=24
        )
        usual = round(max(by_size(26, 17, 12, 6, size=corpus_words), min(60, 20_000 / corpus_words)))
        batch_words = min(800, max(100, round(2.5 * words**0.5)))
        dropout, decay = by_size(0.35, 0.35, 0.25, 0.15), by_size(1.0, 0.6, 0.35, 0.1)
        networks = (
            1 if text_words or (epochs and epochs < usual) else min(MOST_NETWORKS, max(1, ENSEMBLE_WORDS // words))
        )
        return Plan(sizes, batch_words, epochs or usual, usual, dropout, decay, networks)


def fit(
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    tagset: Tagset,
    alphabet: Alphabet,
    *,
    vectors: Vectors | None,
    seed: int,
    device: str,
    epochs: int | None,
    supplement: Supplement,
    report: Callable[[Progress], None],
) -> tuple[CrfScorer, Progress]:
    words = [word for sentence in train for word in sentence.words]
    read_words = chain(words, chain.from_iterable(supplement.text_sample()))
    cues = frequent_cues(text for word in read_words for text in (word.form, word.lemma) if text)
    vocabulary, marks = Vocabulary(cues, _keys(train), vectors.words if vectors else []), Marks.learn(words)

    def examples_of(sentences: Sequence[Sentence], are_counted: bool = True) -> Examples:
        return Examples(sentences, vocabulary, tagset, alphabet, marks, are_counted)

    examples = examples_of(train)
    plan = Plan.for_corpus(len(words), len(cues), epochs, supplement.text_words)
    diet = Diet(examples, supplement, examples_of, plan.epochs, plan.batch_words, seed)
    checks = Dev.of(examples_of(dev), examples.statistics) if dev else None
    shape = (len(vectors.words) + 1, vectors.values.shape[1]) if vectors else ()
    sizes, networks, place = replace(plan.sizes, marks=marks.sizes, vectors=shape), list[Arrays](), find_device(device)

    def report_share(state: Progress) -> None:
        report(replace(state, done=(len(networks) + state.done) / plan.networks))

    for network_seed in range(seed, seed + plan.networks):
        with seeded(network_seed, place):
            network = Network(sizes, tagset, plan.dropout)
            if vectors:
                network.pretrained[1:] = torch.from_numpy(vectors.values)
            run = Run.start(network.to(place), plan.decay, np.random.default_rng(network_seed))
            progress = _optimize(run, plan, diet, examples.statistics, checks, supplement.checkpoint, report_share)
            network = run.best
            learn_pairs(network, plan, examples, np.random.default_rng(network_seed))
        networks.append(
            {name: array for name, array in network.weights().items() if name != "pretrained" or not networks}
        )
    scorer = CrfScorer(sizes, networks, vocabulary, examples.statistics, tagset, marks, device)
    temperature = np.array(checks.temperature(scorer) if checks else 1, np.float16)
    return replace(scorer, networks=[networks[0] | {"temperature": temperature}, *networks[1:]]), progress


def recounted(scorer: CrfScorer, sentences: Sequence[Sentence], alphabet: Alphabet) -> CrfScorer:
    """With the counts of these sentences, so that a dev set carved from the corpus isn't lost to it."""
    vocabulary = replace(scorer.vocabulary, keys=_keys(sentences))
    statistics = Examples(sentences, vocabulary, scorer.tagset, alphabet, scorer.marks).statistics
    return replace(scorer, vocabulary=vocabulary, statistics=statistics)


def _keys(sentences: Sequence[Sentence]) -> list[str]:
    return sorted(
        {"", *(key_of(text) for sentence in sentences for word in sentence.words for text in (word.form, word.lemma))}
    )


def _optimize(
    run: Run,
    plan: Plan,
    diet: Diet,
    seen: Statistics,
    dev: Dev | None,
    checkpoint: Path | None,
    report: Callable[[Progress], None],
) -> Progress:
    """Train until the schedule ends, or until a long one stops gaining. With no dev set, the last epoch is the best."""
    if checkpoint and checkpoint.exists():
        run.restore(checkpoint)
    network = run.network
    multiple = ROUND_WORDS if has_bfloat16(network.temperature.device) and plan.batch_words >= 4 * ROUND_WORDS else 1
    epoch = len(run.accuracies)
    while epoch < plan.epochs and not (
        dev and epoch >= plan.usual_epochs and np.argmax(run.accuracies) < epoch - PATIENCE
    ):
        epoch += 1
        for serving in diet.epoch(epoch, run.random):
            run.steps += 1
            done = (epoch - 1 + serving.batches_before / serving.batches_in_epoch) / plan.epochs
            rate = LEARNING_RATE * min(run.steps / WARM_UP_STEPS, 1, 1.5 * (1 - done))
            batch, gold = serving.examples.batch(serving.sentences, seen, run.random, training=True, multiple=multiple)
            run.optimizer.step(_loss(network, batch, gold, multiple > 1) / plan.batch_words, rate)
            if run.steps % AVERAGE_EVERY == 0:
                share = AVERAGE_EVERY / (2 * serving.batches_in_epoch + AVERAGE_EVERY)
                _blend(run.average, network, max(share, 8 / (run.steps + 4)))
            report(Progress(epoch, plan.epochs, done, run.best_epoch, run.best_accuracy))
        accuracy = dev.slot_accuracy(run.average) if dev else 0.0
        # An earlier epoch has to be better by more than chance would have it.
        if accuracy >= run.best_accuracy - 0.5 / math.sqrt(dev.words if dev else 1):
            run.best = snapshot(run.average)
            run.best_epoch = epoch
        run.accuracies.append(accuracy)
        if checkpoint:
            run.save(checkpoint)
    return Progress(epoch, plan.epochs, 1.0, run.best_epoch, run.best_accuracy)


def learn_pairs(network: Network, plan: Plan, examples: Examples, random: np.random.Generator) -> None:
    """The transitions between slots, on sentences that are mostly slots. The rest of the network stays as it is."""
    seen, optimizer = examples.statistics, Optimizer(network.pairs, plan.decay / 10)
    batches = list(buckets(np.argsort(examples.lengths, kind="stable"), examples.lengths, plan.batch_words))
    steps = min(PAIR_STEPS, min(3, plan.epochs) * len(batches))
    network.train().requires_grad_(False).pairs.requires_grad_(True)
    for step, chosen in enumerate(random.integers(0, len(batches), steps)):
        batch, gold = examples.batch(batches[chosen], seen, random, training=True, masking=MOSTLY_SLOTS)
        reading = network(batch)
        loss = lattice_loss(network, reading, network.tensor(gold.tags), reading.is_slot).sum()
        optimizer.step(loss / plan.batch_words, PAIR_RATE * min(1, 1.5 * (1 - step / steps)))
    network.eval().requires_grad_(True)


@torch.no_grad()
def _blend(average: Network, network: Network, share: float) -> None:
    for averaged, current in zip(average.parameters(), network.parameters(), strict=True):
        averaged.lerp_(current, share)


def _loss(network: Network, batch: Batch, gold: Gold, is_rounded: bool) -> Tensor:
    tags, has_lemma = network.tensor(gold.tags), network.tensor(gold.has_lemma)
    with half_precision(tags.device, is_rounded):
        reading = network(batch)
        marks = -network.marks(reading, slice(None)).gather(1, network.tensor(gold.marks))
    as_slots = functional.nll_loss(reading.as_slots.log_probabilities, tags, reduction="none")
    as_visible = functional.nll_loss(reading.as_visible.log_probabilities, tags, reduction="none")
    casing = -reading.casing.masked_fill(~network.tensor(gold.casings), IMPOSSIBLE).logsumexp(1)
    local: Tensor = ((as_slots + casing) * has_lemma).sum() + VISIBLE_WEIGHT * (as_visible * ~reading.is_slot).sum()
    local += MARKS_WEIGHT * ((marks[:, :-1].sum(1) * has_lemma).sum() + marks[:, -1].sum())
    from_context = functional.cross_entropy(reading.from_context, tags, reduction="sum")
    return local + CONTEXT_WEIGHT * from_context + CRF_WEIGHT * lattice_loss(network, reading, tags).sum()


def lattice_loss(network: Network, reading: Reading, tags: Tensor, is_slot: Tensor | None = None) -> Tensor:
    """Minus the log probability of each sentence's tags, among each word's gold tag and its best rivals."""
    view = reading.as_shown()
    ranking = view.log_probabilities.detach().scatter(1, tags[:, None], math.inf)
    kept = ranking.topk(min(TRAINING_TAGS, ranking.shape[1])).indices
    nodes, edges = network.potentials(view, kept, reading.grid, is_slot)
    gold_path = torch.zeros_like(reading.grid)
    return log_partition(nodes, edges, reading.filled) - path_score(nodes, edges, reading.filled, gold_path)
