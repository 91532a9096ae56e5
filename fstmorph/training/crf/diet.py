"""What the network reads in each epoch: the treebank, new recombinations of it, and the next part of the raw text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers.crf.batch import buckets
from fstmorph.runtime.kernels import Ints
from fstmorph.text.sentence import Sentence
from fstmorph.training.crf.examples import Examples
from fstmorph.training.supplement.labelling import LabelledText
from fstmorph.training.supplement.recombining import Recombiner

RECOMBINED_SHARE = 0.25  # words in each epoch, for each word of the treebank
# Text is read as often as it takes to make this many words, within these bounds.
TEXT_WORDS = 2_000_000
MOST_TEXT_PASSES = 3
SHARDS_AT_ONCE = 10  # this bounds the memory
SAMPLED_SHARDS = 100  # from which the text's common words are taken


@dataclass(frozen=True, slots=True)
class Supplement:
    """What a scorer may learn from beside its treebank."""

    recombiner: Recombiner | None = None
    text: LabelledText | None = None
    checkpoint: Path | None = None  # where the state of training is kept after each epoch

    @property
    def text_words(self) -> int:
        return self.text.words if self.text else 0

    def text_sample(self) -> Iterator[Sentence]:
        """Yield the sentences of some shards from all over the text."""
        shards = self.text.shards if self.text else ()
        for shard in shards[:: 1 + len(shards) // SAMPLED_SHARDS]:
            yield from LabelledText.read(shard)


class Serving(NamedTuple):
    """The sentences of one batch, and how far into its epoch it comes."""

    examples: Examples
    sentences: Ints
    batches_before: int
    batches_in_epoch: int  # an estimate, if there is text


class Diet:
    """Cuts each epoch's sentences into batches, and serves them in random order."""

    def __init__(
        self,
        treebank: Examples,
        supplement: Supplement,
        examples_of: Callable[[Sequence[Sentence], bool], Examples],
        epochs: int,
        batch_words: int,
        seed: int,
    ) -> None:
        """`examples_of` encodes sentences, given whether their words are among those that the treebank counts."""
        self._treebank = treebank
        self._recombiner = supplement.recombiner
        self._examples_of = examples_of
        self._batch_words = batch_words
        self._shards_by_epoch: list[list[Path]] = [[] for _ in range(epochs)]
        if text := supplement.text:
            random = np.random.default_rng(seed)
            passes = min(MOST_TEXT_PASSES, max(1, round(TEXT_WORDS / text.words)))
            order = np.concatenate([random.permutation(len(text.shards)) for _ in range(passes)])
            self._shards_by_epoch = [[text.shards[index] for index in part] for part in np.array_split(order, epochs)]

    def epoch(self, number: int, random: np.random.Generator) -> Iterator[Serving]:
        """Yield the batches of an epoch, counted from 1. The treebank's are spread evenly among the text's."""
        gold = self._batches(self._treebank, random)
        if self._recombiner:
            word_count = round(RECOMBINED_SHARE * int(self._treebank.lengths.sum()))
            recombined = self._recombiner.sentences(word_count, seed=int(random.integers(2**63)))
            gold += self._batches(self._examples_of(recombined, True), random)
        gold = [gold[index] for index in random.permutation(len(gold))]

        shards = self._shards_by_epoch[number - 1]
        rounds = max(1, -(-len(shards) // SHARDS_AT_ONCE))
        for index in range(rounds):
            batches = gold[index::rounds]
            if text := [sentence for shard in shards[index::rounds] for sentence in LabelledText.read(shard)]:
                batches += self._batches(self._examples_of(text, False), random)
                batches = [batches[position] for position in random.permutation(len(batches))]
            for position, (examples, sentences) in enumerate(batches):
                yield Serving(examples, sentences, index * len(batches) + position, rounds * len(batches))

    def _batches(self, examples: Examples, random: np.random.Generator) -> list[tuple[Examples, Ints]]:
        """Group sentences of about one length, so that little is padded."""
        order = np.argsort(examples.lengths * random.uniform(0.9, 1.1, len(examples.lengths)))
        return [(examples, sentences) for sentences in buckets(order, examples.lengths, self._batch_words)]
