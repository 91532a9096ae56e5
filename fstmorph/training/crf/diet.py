"""What the network reads in each epoch: the treebank, the next part of the raw text, and new recombinations of both."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers.crf.batch import buckets
from fstmorph.runtime.kernels import Ints
from fstmorph.text.casing import CaseHabits
from fstmorph.text.sentence import Sentence
from fstmorph.training.crf.examples import Examples, Origin
from fstmorph.training.crf.plan import Plan
from fstmorph.training.supplement.labelling import Shard
from fstmorph.training.supplement.recombining import Recombiner

RECOMBINED_PER_TEXT_WORD = 0.2  # recombined words, for each word that is read of the text
LONGEST_RECOMBINED = 25  # words, of a sentence of the text whose phrases are used; a longer one's tree is often wrong
# Text is read at least once, and up to so many times, until this many words have been read. That bounds the time.
MOST_TEXT_PASSES = 4
TEXT_WORDS = 22_000_000
SHARDS_AT_ONCE = 20  # this bounds the memory
SAMPLED_SHARDS = 200  # from which the text's common words are taken


@dataclass(frozen=True, slots=True)
class Text:
    """Labelled raw text to learn from."""

    shards: Sequence[Shard] = ()
    checkpoint: Path | None = None  # where the state of training is kept after each epoch

    @property
    def words(self) -> int:
        return sum(shard.words for shard in self.shards)

    def sample(self) -> Iterator[Sentence]:
        """Yield the sentences of some shards from all over the text."""
        for shard in self.shards[:: 1 + len(self.shards) // SAMPLED_SHARDS]:
            yield from shard.read()

    def reading_order(self, random: np.random.Generator) -> list[Shard]:
        """Return the shards, each as often as it is to be read."""
        if not self.shards:
            return []
        passes = float(np.clip(TEXT_WORDS / self.words, 1, MOST_TEXT_PASSES))
        order = np.concatenate([random.permutation(len(self.shards)) for _ in range(MOST_TEXT_PASSES)])
        return [self.shards[index] for index in order[: round(passes * len(self.shards))]]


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
        treebank: Sequence[Sentence],
        habits: CaseHabits,
        text: Text,
        examples_of: Callable[[Sequence[Sentence], Origin], Examples],
        plan: Plan,
        seed: int,
    ) -> None:
        self._treebank = examples_of(treebank, Origin.TREEBANK)
        self._habits = habits
        self._recombiner = Recombiner.of(treebank, habits)
        self._examples_of = examples_of
        self._plan = plan
        epochs = plan.epochs
        order = text.reading_order(np.random.default_rng(seed))
        self._shards_by_epoch = [
            order[len(order) * epoch // epochs : len(order) * (epoch + 1) // epochs] for epoch in range(epochs)
        ]

    def epoch(self, number: int, random: np.random.Generator) -> Iterator[Serving]:
        """Yield the batches of an epoch, counted from 1. The treebank's are spread evenly among the text's."""
        gold = self._batches(self._treebank, random)
        gold = [gold[index] for index in random.permutation(len(gold))]
        all_shards = self._shards_by_epoch[number - 1]
        rounds = max(1, -(-len(all_shards) // SHARDS_AT_ONCE))
        for index in range(rounds):
            batches = gold[index::rounds]
            shards = all_shards[index::rounds]
            for origin, sentences in self._other_sentences(shards, self._treebank.lengths.sum() / rounds, random):
                if sentences:
                    batches += self._batches(self._examples_of(sentences, origin), random)
            for position, drawn in enumerate(random.permutation(len(batches))):
                examples, numbers = batches[drawn]
                yield Serving(examples, numbers, index * len(batches) + position, rounds * len(batches))

    def _other_sentences(
        self, shards: Sequence[Shard], treebank_words: float, random: np.random.Generator
    ) -> Iterator[tuple[Origin, list[Sentence]]]:
        """Yield the shards' sentences, and the recombined ones that go with those and so much of the treebank."""
        taught = [sentence for shard in shards if shard.is_taught for sentence in shard.read()]
        self_labelled = [sentence for shard in shards if not shard.is_taught for sentence in shard.read()]
        yield Origin.TAUGHT, taught
        yield Origin.SELF_LABELLED, self_labelled
        if not self._recombiner:
            return
        seed = int(random.integers(2**63))
        yield Origin.RECOMBINED, self._recombiner.sentences(round(self._plan.recombined_share * treebank_words), seed)
        # The treebank has too few words for agreement to be learned of all of them.
        short = [sentence for sentence in taught + self_labelled if len(sentence.words) <= LONGEST_RECOMBINED]
        if of_text := Recombiner.of(short, self._habits):
            count = round(RECOMBINED_PER_TEXT_WORD * sum(shard.words for shard in shards))
            yield Origin.RECOMBINED_TEXT, of_text.sentences(count, seed)

    def _batches(self, examples: Examples, random: np.random.Generator) -> list[tuple[Examples, Ints]]:
        """Group sentences of about one length, so that little is padded."""
        order = np.argsort(examples.lengths * random.uniform(0.9, 1.1, len(examples.lengths)))
        return [(examples, sentences) for sentences in buckets(order, examples.lengths, self._plan.batch_words)]
