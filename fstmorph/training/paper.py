"""Training the paper's CRF: Adam at 0.001 for 20 epochs, on the exact likelihood over all tags.

Shapes: S sentences, N words in each, T tags.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from fstmorph.context.scorers import Query
from fstmorph.context.scorers.crf.vocabulary import key_of
from fstmorph.context.scorers.paper.scorer import WORD_SCALE, Network, PaperScorer, batches_of_one_length
from fstmorph.runtime.networks import find_device
from fstmorph.text.casing import mostly_capitalized
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tagset import Tagset
from fstmorph.training.crf.plan import MASKING
from fstmorph.training.crf.trainer import Progress
from fstmorph.training.crf.vectors import Vectors
from fstmorph.training.optimizing import seeded, snapshot

# These two are the paper's.
EPOCHS = 20
LEARNING_RATE = 1e-3

# These are judgements.
BATCH_WORDS = 400
DEV_SENTENCES = 500  # the most that are scored after each epoch
LEAST_WORD_COUNT = 2  # a rarer word gets the vector of unknown words
LEAST_RELATIVE_SCORE = -40  # a safety bound, in nats below the best tag, so that the forward sums don't underflow


def fit(
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    tagset: Tagset,
    *,
    vectors: Vectors | None,
    seed: int,
    device: str,
    epochs: int | None,
    report: Callable[[Progress], None],
) -> tuple[PaperScorer, Progress]:
    """Train the scorer, and return it as it was after its best epoch on `dev`, with a last report of progress."""
    train = [sentence for sentence in train if sentence.words]
    dev = [sentence for sentence in dev if sentence.words][:DEV_SENTENCES]
    epochs = epochs or EPOCHS
    random = np.random.default_rng(seed)
    torch_device = find_device(device)
    with seeded(seed, torch_device):
        network = _new_network(train, tagset, vectors).to(torch_device)
        optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
        scorer = PaperScorer(network, starts_with_capital=mostly_capitalized(train))
        best_scorer = scorer
        best_epoch = 0
        best_accuracy = 0.0
        for epoch in range(1, epochs + 1):
            network.train()
            batches = _shuffled_batches(train, random)
            for batch_number, batch in enumerate(batches):
                scores = network(_masked(batch, random))
                tags = [[tagset.numbers[word.tag] for word in sentence.words] for sentence in batch]
                batch_loss = loss(scores, network.transitions, torch.tensor(tags, device=torch_device))
                optimizer.zero_grad()
                torch.autograd.backward(batch_loss / BATCH_WORDS)
                optimizer.step()
                done = (epoch - 1 + batch_number / len(batches)) / epochs
                report(Progress(epoch, epochs, done, best_epoch, best_accuracy))

            network.eval()
            accuracy = _slot_accuracy(scorer, dev, tagset)
            if accuracy >= best_accuracy:
                best_scorer = replace(scorer, network=snapshot(network))
                best_epoch = epoch
                best_accuracy = accuracy
    return best_scorer, Progress(epochs, epochs, 1.0, best_epoch, best_accuracy)


def loss(scores: Tensor, transitions: Tensor, tags: Tensor) -> Tensor:
    """Return minus the log probability of the tags [S, N], given the scores [S, N, T] and the transitions [T, T].

    The forward algorithm's steps are matrix products.
    """
    forward, *later_scores = scores.unbind(1)
    factors = transitions.exp()
    for word_scores in later_scores:
        peak = forward.amax(1, keepdim=True).detach()
        scaled = (forward - peak).clamp(min=LEAST_RELATIVE_SCORE).exp()
        forward = (scaled @ factors).log() + peak + word_scores
    log_partition = forward.logsumexp(1).sum()
    gold_nodes = scores.gather(2, tags[:, :, None]).sum()
    gold_edges = transitions[tags[:, :-1], tags[:, 1:]].sum()
    return log_partition - gold_nodes - gold_edges


def _new_network(sentences: Sequence[Sentence], tagset: Tagset, vectors: Vectors | None) -> Network:
    """Return an untrained network for the corpus's forms and lemmas, starting from word vectors if there are any."""
    texts: list[str] = []
    for word in chain.from_iterable(sentences):
        texts += {word.form, word.lemma} - {""}
    words = sorted(key for key, count in Counter(map(key_of, texts)).items() if count >= LEAST_WORD_COUNT)
    letters = sorted(set("".join(texts)))
    network = Network(words, letters, len(tagset))
    if vectors:
        for text, values in zip(vectors.words, vectors.values, strict=True):
            if text in network.word_numbers:
                number = network.word_numbers[text]
                network.words.weight.data[number, : len(values)] = WORD_SCALE * torch.from_numpy(values)
    return network


def _shuffled_batches(sentences: Sequence[Sentence], random: np.random.Generator) -> list[list[Sentence]]:
    """Deal the sentences at random into batches of one length each, and return those in a random order."""
    shuffled = [sentences[index] for index in random.permutation(len(sentences))]
    batches = batches_of_one_length(np.array([len(sentence.words) for sentence in shuffled]), BATCH_WORDS)
    return [[shuffled[index] for index in batches[number]] for number in random.permutation(len(batches))]


def _masked(sentences: Sequence[Sentence], random: np.random.Generator) -> list[list[Word]]:
    """Return the sentences' bare words, with a random share of each sentence turned into slots."""
    ways = random.choice(MASKING, len(sentences), p=MASKING[:, 0])
    masked = []
    for sentence, (_, least_share, greatest_share) in zip(sentences, ways, strict=True):
        are_hidden = random.random(len(sentence.words)) < random.uniform(least_share, greatest_share)
        words = []
        for word, is_hidden in zip(sentence.words, are_hidden, strict=True):
            words.append(Word("", word.lemma) if is_hidden and word.lemma else Word(word.form or "_"))
        masked.append(words)
    return masked


def _slot_accuracy(scorer: PaperScorer, dev: Sequence[Sentence], tagset: Tagset) -> float:
    """Return the share of slots that get the right tag. The same words are slots at every call."""
    masked = _masked(dev, np.random.default_rng(0))
    predicted = scorer.score([Query(words, {}) for words in masked]).tags.tolist()
    hits = []
    for gold, shown, number in zip(chain.from_iterable(dev), chain.from_iterable(masked), predicted, strict=True):
        if shown.is_slot:
            hits.append(tagset.tags[number] == gold.tag)
    return sum(hits) / max(1, len(hits))
