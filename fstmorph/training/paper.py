"""Training the paper's CRF: Adam at 0.001 for 20 epochs, on the exact likelihood over all tags."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from fstmorph.context.scorers import Query
from fstmorph.context.scorers.crf.vocabulary import key_of
from fstmorph.context.scorers.paper.scorer import Network, PaperScorer, of_one_length
from fstmorph.runtime.networks import find_device
from fstmorph.text.casing import first_word
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tagset import Tagset
from fstmorph.training.crf.examples import MASKING
from fstmorph.training.crf.fitting import Progress
from fstmorph.training.crf.vectors import Vectors
from fstmorph.training.optimizing import copied, seeded

EPOCHS, LEARNING_RATE, BATCH_WORDS, DEV_SENTENCES = 20, 1e-3, 400, 500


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
    texts = [text for sentence in train for word in sentence.words for text in {word.form, word.lemma} if text]
    words = sorted(key for key, count in Counter(map(key_of, texts)).items() if count > 1)
    sentences, epochs, random = [own for own in train if own.words], epochs or EPOCHS, np.random.default_rng(seed)
    capitals = np.mean([own.words[first_word(own)].form[:1].isupper() for own in sentences]) > 0.5
    checked = [own for own in dev if own.words][:DEV_SENTENCES]
    with seeded(seed, place := find_device(device)):
        network = Network(words, sorted({letter for text in texts for letter in text}), len(tagset))
        for word, values in zip(vectors.words, vectors.values, strict=True) if vectors else ():
            if number := network.word_numbers.get(word):
                network.words.weight.data[number, : len(values)] = 0.1 * torch.from_numpy(values)
        optimizer = torch.optim.Adam(network.to(place).parameters(), LEARNING_RATE, fused=True)
        scorer = best = PaperScorer(network, bool(capitals))
        best_epoch, best_accuracy = 0, 0.0
        for epoch in range(1, epochs + 1):
            network.train()
            shuffled = [sentences[index] for index in random.permutation(len(sentences))]
            batches = of_one_length(np.array([len(own.words) for own in shuffled]), BATCH_WORDS)
            for position, index in enumerate(random.permutation(len(batches))):
                batch = [shuffled[at] for at in batches[index]]
                nodes = network(list(_masked(batch, random)))
                tags = torch.tensor([[tagset.numbers[word.tag] for word in own.words] for own in batch], device=place)
                optimizer.zero_grad()
                torch.autograd.backward(loss(nodes, network.transitions, tags) / BATCH_WORDS)
                optimizer.step()
                report(
                    Progress(epoch, epochs, (epoch - 1 + position / len(batches)) / epochs, best_epoch, best_accuracy)
                )
            network.eval()
            if (accuracy := _slot_accuracy(scorer, checked, tagset)) >= best_accuracy:
                best, best_epoch, best_accuracy = replace(scorer, network=copied(network)), epoch, accuracy
    return best, Progress(epochs, epochs, 1.0, best_epoch, best_accuracy)


def loss(nodes: Tensor, transitions: Tensor, tags: Tensor) -> Tensor:
    """Minus the log probability of the tags [S, N]. The forward algorithm's steps are matrix products."""
    first, *rest = nodes.unbind(1)
    forward, factors = first, transitions.exp()
    for own in rest:
        peak = forward.amax(1, keepdim=True).detach()
        forward = ((forward - peak).clamp(min=-40).exp() @ factors).log() + peak + own
    return (
        forward.logsumexp(1).sum()
        - nodes.gather(2, tags[:, :, None]).sum()
        - transitions[tags[:, :-1], tags[:, 1:]].sum()
    )


def _masked(sentences: Sequence[Sentence], random: np.random.Generator) -> Iterator[list[Word]]:
    for sentence, (_, least, most) in zip(
        sentences, random.choice(MASKING, len(sentences), p=MASKING[:, 0]), strict=True
    ):
        hidden = random.random(len(sentence.words)) < random.uniform(least, most)
        yield [
            Word("", word.lemma) if is_hidden and word.lemma else Word(word.form or "_")
            for word, is_hidden in zip(sentence.words, hidden, strict=True)
        ]


def _slot_accuracy(scorer: PaperScorer, dev: Sequence[Sentence], tagset: Tagset) -> float:
    masked = list(_masked(dev, np.random.default_rng(0)))
    pairs = zip((word for own in dev for word in own.words), (word for own in masked for word in own), strict=True)
    found = scorer.score([Query(own, {}) for own in masked]).tags.tolist()
    hits = [tagset.tags[number] == gold.tag for (gold, word), number in zip(pairs, found, strict=True) if word.is_slot]
    return sum(hits) / max(1, len(hits))
