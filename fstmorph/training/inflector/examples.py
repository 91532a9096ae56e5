"""The inflector's training batches, with stems scrambled so that it learns to copy them rather than recall them.

A letter that is only copied, far from any edit, can be swapped for a similar one without changing the actions. So
`walk` to `walked` also teaches that `balk` is copied and gets `ed`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.inflector.actions import COPY, FIRST_LETTER, STEP, UNKNOWN, WRITE, Letters, decomposed
from fstmorph.morphology.inflector.sources import Task, conditions, tasks_of
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.training.inflector.alignment import align

PADDING = -1

# These are judgements.
SAFE_DISTANCE = 3  # a letter nearer to an edit may be what causes it, and is never swapped
RELATIVE_COPY_PRICE = 0.25  # or an affix that two forms share would be rewritten, and not copied
UNKNOWN_SHARE = 0.04  # of copied letters are shown as unknown, so that the network copies those too
STAND_INS = 64  # drawn for each letter before training
LENGTH_JITTER = (0.8, 1.2)  # random factors on the lengths that words are batched by, so that batches vary


class Batch(NamedTuple):
    """Some tasks with their answers, in the order of the network's arguments."""

    sources: Ints  # [tasks, letters]
    lengths: Ints  # of the sources, with their edge
    conditions: Floats
    actions: Ints  # [tasks, actions], filled up with PADDING


class Examples:
    """The tasks that some entries give, each with the actions that solve it.

    With `with_relatives`, a form is also made from the other forms of its lemma.
    """

    def __init__(self, entries: Sequence[Entry], random: np.random.Generator, with_relatives: bool) -> None:
        entries_by_lemma: defaultdict[str, list[Entry]] = defaultdict(list)
        if with_relatives:
            for entry in entries:
                entries_by_lemma[entry.lemma].append(entry)

        self._tasks: list[Task] = []
        pairs = []
        chances = []
        for entry in entries:
            tasks = tasks_of(entry.lemma, entry.tag, entries_by_lemma[entry.lemma])
            self._tasks += tasks
            pairs += [(decomposed(task.source), decomposed(entry.form)) for task in tasks]
            # In a pass, a word comes once from its lemma, and on average at most once from another form.
            relatives = len(tasks) - 1
            chances += [1.0] + [1 / max(2, relatives)] * relatives
        self._chances = np.array(chances)

        self.letters = Letters.of(word for pair in pairs for word in pair)
        self.parts = sorted({part for entry in entries for part in entry.tag.parts})
        copy_prices = np.array([1.0 if task.source_tag is None else RELATIVE_COPY_PRICE for task in self._tasks])
        self._actions = _padded(align(pairs, self.letters, copy_prices))
        self._action_counts = (self._actions != PADDING).sum(1)
        self._sources = _padded([self.letters.encode_source(source) for source, _ in pairs])
        self._source_lengths = (self._sources != PADDING).sum(1)
        self._stand_ins = _draw_stand_ins(self._sources, len(self.letters), random)
        self._random = random

    def batches(self, size: int, scrambled: float) -> Iterator[Batch]:
        """Yield batches of about `size` tasks without end. `scrambled` is the share of safe letters to swap."""
        while True:
            for chosen in self._one_pass(size):
                lengths = self._source_lengths[chosen]
                sources = self._sources[chosen, : lengths.max()].clip(0).astype(np.int64)
                actions = self._actions[chosen, : self._action_counts[chosen].max()].astype(np.int64)
                tasks = [self._tasks[index] for index in chosen]
                yield Batch(
                    self._scramble(sources, actions, scrambled), lengths, conditions(tasks, self.parts), actions
                )

    def _one_pass(self, size: int) -> list[Ints]:
        """Draw tasks by their chances, and return their indices in shuffled batches of about one length."""
        random = self._random
        order = np.argsort(self._action_counts * random.uniform(*LENGTH_JITTER, len(self._tasks)))
        order = order[random.random(len(order)) < self._chances[order]]
        batches = np.array_split(order, max(1, len(order) // size))
        return [batches[index] for index in random.permutation(len(batches))]

    def _scramble(self, sources: Ints, actions: Ints, share: float) -> Ints:
        """Return the sources with some safe letters swapped for stand-ins, and a few copied ones unknown."""
        random = self._random
        distances = _distances_from_edits(sources, actions)
        noise = random.random(sources.shape)
        share_by_word = 2 * share * random.random((len(sources), 1))  # `share` on average
        stand_ins = self._stand_ins[sources, random.integers(0, STAND_INS, sources.shape)]
        scrambled = np.where((distances >= SAFE_DISTANCE) & (noise < share_by_word), stand_ins, sources)
        scrambled[(distances > 0) & (noise > 1 - UNKNOWN_SHARE)] = UNKNOWN
        return scrambled


def _padded(rows: Sequence[Ints | list[int]]) -> Ints:
    table = np.full((len(rows), max(map(len, rows))), PADDING, np.int32)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return table


def _distances_from_edits(sources: Ints, actions: Ints) -> Ints:
    """Return how far each letter is from an edit: 0 if it is stepped past, and 1 beside a write.

    Edges and padding get 0, so that they are never changed. A distance of `SAFE_DISTANCE` may stand for a greater one.
    """
    moves = (actions == COPY) | (actions == STEP)
    pointers = moves.cumsum(1) - moves  # where the pointer stands when each action is taken
    # These are [tasks, actions, letters].
    ahead = np.arange(sources.shape[1]) - pointers[:, :, None]
    is_write = (actions >= WRITE)[:, :, None]
    is_edit = (actions >= STEP)[:, :, None]
    # A write falls just before the letter under the pointer, so that letter is 1 away and not 0.
    distances = np.where(is_write & (ahead >= 0), ahead + 1, np.abs(ahead))
    nearest = np.where(is_edit, distances, SAFE_DISTANCE).min(1)
    return np.where(sources >= FIRST_LETTER, nearest, 0)


def _draw_stand_ins(sources: Ints, letter_count: int, random: np.random.Generator) -> Ints:
    """Return [letters, STAND_INS], drawn from the letters that have the same neighbours, so that a vowel stays one.

    The tiny numbers keep a letter without neighbours from dividing by zero, and give every letter some stand-in.
    """
    bigrams = np.zeros((letter_count, letter_count), np.float32)
    is_bigram = sources[:, 1:] > 0
    np.add.at(bigrams, (sources[:, :-1].clip(0), sources[:, 1:].clip(0)), is_bigram)
    next_letter = bigrams / (bigrams.sum(1, keepdims=True) + 1e-9)
    previous_letter = bigrams.T / (bigrams.T.sum(1, keepdims=True) + 1e-9)
    frequency = bigrams.sum(1) / bigrams.sum() + 1e-9
    # How much more often than by chance a walk to a neighbour and back again ends at each other letter.
    alike_on_the_right = next_letter @ previous_letter / frequency
    alike_on_the_left = previous_letter @ next_letter / frequency
    weights = frequency * (alike_on_the_right * alike_on_the_left + 1e-6).astype(float) ** 2
    np.fill_diagonal(weights, 1e-30)
    weights[:, :FIRST_LETTER] = 0
    return np.array([random.choice(letter_count, STAND_INS, p=row / row.sum()) for row in weights])
