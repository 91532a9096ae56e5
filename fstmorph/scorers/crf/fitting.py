"""Training the CRF: the exact likelihood of pruned lattices, plus each view's own softmax loss."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fstmorph.casing import Alphabet
from fstmorph.kernels import offsets
from fstmorph.lattice.trellis import Trellis
from fstmorph.scorers import Scores
from fstmorph.scorers.crf.batch import Batch, buckets
from fstmorph.scorers.crf.examples import Examples, Gold
from fstmorph.scorers.crf.network import IMPOSSIBLE, Network, Reading, Sizes, log_partition, path_score
from fstmorph.scorers.crf.scorer import BATCH_WORDS, CrfScorer, find_device
from fstmorph.scorers.crf.vocabulary import Statistics, Vocabulary, frequent_cues, key_of
from fstmorph.sentence import Sentence
from fstmorph.tagset import Tagset

TRAINING_TAGS = 8
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.2
DROPOUT = 0.2
VISIBLE_WEIGHT = 0.3
CONTEXT_WEIGHT = 0.5
CRF_WEIGHT = 0.5
WARM_UP_STEPS = 100
AVERAGE_EVERY = 4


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
    patience: int

    @staticmethod
    def for_corpus(words: int, cues: int, epochs: int | None) -> "Plan":
        width = 128 if words < 40_000 else 192
        sizes = Sizes(cues, embedding=64, word=width, lstm=width, layers=1, hidden=width, transition=24)
        planned = epochs or min(80, max(6, round(560 / words**0.3)))  # 70 for 1,000 words, 14 for 200,000
        return Plan(sizes, min(800, max(100, words // 60)), planned, max(4, planned // 4))


def fit(
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    tagset: Tagset,
    alphabet: Alphabet,
    *,
    count_dev: bool,
    seed: int,
    device: str,
    epochs: int | None,
    report: Callable[[Progress], None],
) -> tuple[CrfScorer, Progress]:
    """With `count_dev`, the dev sentences join the scorer's counts once they have done their job."""
    counted = [*train, *dev] if count_dev else train
    keys = {key_of(text) for sentence in counted for word in sentence.words for text in (word.form, word.lemma)}
    texts = (text for sentence in train for word in sentence.words for text in (word.form, word.lemma) if text)
    vocabulary = Vocabulary(frequent_cues(texts), sorted(keys | {""}))
    examples, held_out = (Examples(part, vocabulary, tagset, alphabet) for part in (train, dev))
    plan = Plan.for_corpus(int(examples.lengths.sum()), len(vocabulary.cues), epochs)
    with torch.random.fork_rng(devices=[]), _one_thread():
        torch.manual_seed(seed)
        network = Network(plan.sizes, tagset, DROPOUT).to(find_device(device))
        network, progress = _optimize(network, plan, examples, held_out, np.random.default_rng(seed), report)
        scorer = CrfScorer(network.half().float(), vocabulary, examples.statistics(), tagset)
        calibrate(scorer, dev_batches(held_out, scorer.statistics))
    if count_dev:
        scorer = replace(scorer, statistics=Examples(counted, vocabulary, tagset, alphabet).statistics())
    return scorer, progress


@contextmanager
def _one_thread() -> Iterator[None]:
    """Batches this small gain little from more, and on a busy machine torch's spinning threads take 5 times as long."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _optimize(
    network: Network,
    plan: Plan,
    examples: Examples,
    held_out: Examples,
    random: np.random.Generator,
    report: Callable[[Progress], None],
) -> tuple[Network, Progress]:
    seen = examples.statistics()
    dev = dev_batches(held_out, seen)
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True)
    average = copy.deepcopy(network).eval()
    best, best_epoch, best_accuracy, last_gain, steps = average, 0, 0.0, 0, 0
    for epoch in range(1, plan.epochs + 1):
        order = np.argsort(examples.lengths * random.uniform(0.9, 1.1, len(examples.lengths)))
        batches = list(buckets(order, examples.lengths, plan.batch_words))
        for position, chosen in enumerate(random.permutation(len(batches))):
            steps += 1
            done = (epoch - 1 + position / len(batches)) / plan.epochs
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(steps / WARM_UP_STEPS, 1, 1.5 * (1 - done))
            batch, gold = examples.batch(batches[chosen], seen, random, training=True)
            optimizer.zero_grad()
            torch.autograd.backward(_loss(network, batch, gold) / plan.batch_words)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimizer.step()
            if steps % AVERAGE_EVERY == 0:
                _blend(average, network, max(AVERAGE_EVERY / (2 * len(batches) + AVERAGE_EVERY), 8 / (steps + 4)))
            report(Progress(epoch, plan.epochs, done, best_epoch, best_accuracy))
        accuracy = _slot_accuracy(average, dev)
        if accuracy > best_accuracy:
            last_gain = epoch
        if accuracy >= best_accuracy:
            best, best_epoch, best_accuracy = copy.deepcopy(average), epoch, accuracy
        if epoch - last_gain >= plan.patience:
            break
    return best, Progress(epoch, plan.epochs, 1.0, best_epoch, best_accuracy)


def dev_batches(held_out: Examples, seen: Statistics) -> list[tuple[Batch, Gold]]:
    random = np.random.default_rng(0)
    chosen = buckets(np.argsort(held_out.lengths, kind="stable"), held_out.lengths, BATCH_WORDS)
    return [held_out.batch(sentences, seen, random, training=False) for sentences in chosen]


@torch.no_grad()
def _blend(average: Network, network: Network, share: float) -> None:
    for averaged, current in zip(average.parameters(), network.parameters(), strict=True):
        averaged.lerp_(current, share)


def _loss(network: Network, batch: Batch, gold: Gold) -> Tensor:
    reading = network(batch)
    tags, has_lemma = network.tensor(gold.tags), network.tensor(gold.has_lemma)
    as_slots = functional.nll_loss(reading.as_slots.log_probabilities, tags, reduction="none")
    as_visible = functional.nll_loss(reading.as_visible.log_probabilities, tags, reduction="none")
    casing = -reading.casing.masked_fill(~network.tensor(gold.casings), IMPOSSIBLE).logsumexp(1)
    local: Tensor = ((as_slots + casing) * has_lemma).sum() + VISIBLE_WEIGHT * (as_visible * ~reading.is_slot).sum()
    from_context = functional.cross_entropy(reading.from_context, tags, reduction="sum")
    return local + CONTEXT_WEIGHT * from_context + CRF_WEIGHT * lattice_loss(network, reading, tags).sum()


def lattice_loss(network: Network, reading: Reading, tags: Tensor) -> Tensor:
    """Minus the log probability of each sentence's tags, among each word's gold tag and its best rivals."""
    view = reading.as_shown()
    ranking = view.log_probabilities.detach().scatter(1, tags[:, None], math.inf)
    kept = ranking.topk(min(TRAINING_TAGS, ranking.shape[1])).indices
    nodes, edges = network.potentials(view, kept, reading.grid)
    gold_path = torch.zeros_like(reading.grid)
    return log_partition(nodes, edges, reading.filled) - path_score(nodes, edges, reading.filled, gold_path)


@torch.no_grad()
def _slot_accuracy(network: Network, dev: Sequence[tuple[Batch, Gold]]) -> float:
    """How often a word's best tag is right when it is read as a slot."""
    hits = [
        (network(batch).as_slots.log_probabilities.argmax(1).cpu().numpy() == gold.tags)[gold.has_lemma]
        for batch, gold in dev
    ]
    return float(np.concatenate(hits).mean())


@torch.no_grad()
def calibrate(scorer: CrfScorer, dev: Sequence[tuple[Batch, Gold]]) -> None:
    """Pick the temperature under which the lattices give the dev slots' tags the best marginals (Guo et al. 2017)."""
    temperatures = np.geomspace(0.8, 2.5, 24)
    losses = np.zeros(len(temperatures))
    scorer.network.temperature.fill_(1.0)
    for batch, gold in dev:
        scores = Scores.joined(list(scorer.scores_of(batch)))
        sizes, nodes, edges = scores.trellis.sizes, scores.trellis.nodes, scores.trellis.edges
        # A sentence counts the same however many slots it has, as most have few.
        slots = np.add.reduceat(~batch.forms.shown, offsets(batch.lengths)[:-1])
        weights = np.repeat(np.repeat(batch.lengths / slots.clip(1), batch.lengths) * ~batch.forms.shown, sizes)
        right = scores.tags == np.repeat(gold.tags, sizes)
        for index, value in enumerate(temperatures):
            losses[index] -= weights[right] @ np.log(
                Trellis(sizes, nodes / value, edges / value).marginals()[right] + 1e-12
            )
    scorer.network.temperature.fill_(float(np.float16(temperatures[losses.argmin()])) if losses.any() else 1.0)
