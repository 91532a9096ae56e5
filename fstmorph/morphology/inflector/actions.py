"""The actions that turn a lemma into its form, from character alignments that the words themselves teach."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, kernel, offsets

END, COPY, STEP, WRITE = range(4)  # writing letter n is WRITE + n
UNKNOWN, EDGE = range(2)
ROUNDS, SMOOTHING = 4, 3.0


def decomposed(text: str) -> str:
    """With accents apart from their letters, an umlaut is one edit whatever the vowel."""
    return unicodedata.normalize("NFD", text)


@dataclass(frozen=True, eq=False)
class Letters:
    """Numbers for characters, after those for an unknown one and for the edge of a word."""

    characters: str

    @staticmethod
    def of(words: Iterable[str]) -> "Letters":
        return Letters("".join(sorted({letter for word in words for letter in word + word.lower()})))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {letter: number for number, letter in enumerate(self.characters, EDGE + 1)}

    def __len__(self) -> int:
        return len(self.characters) + EDGE + 1

    def __getitem__(self, number: int) -> str:
        return self.characters[number - EDGE - 1]

    def exact(self, word: str) -> list[int]:
        return [self._numbers[letter] for letter in word]

    def read(self, word: str) -> list[int]:
        """As the network sees a lemma: in small letters, and with an edge after it."""
        return [*(self._numbers.get(letter.lower()[0], UNKNOWN) for letter in word), EDGE]


def align(pairs: Sequence[tuple[str, str]], letters: Letters, copy_prices: Floats) -> list[Ints]:
    """Each pair's actions, by Viterbi EM on a bigram model of edits.

    A common affix thus becomes cheap as a whole, and is aligned alike in all its words. A pair's
    copy price is the share that a copy pays of what spelling its letter would cost.
    """
    size = len(letters)
    sources, targets = (np.array([n for pair in pairs for n in letters.exact(pair[side])], np.int64) for side in (0, 1))
    source_starts, target_starts = (offsets(np.array([len(pair[side]) for pair in pairs])) for side in (0, 1))
    starts = source_starts + target_starts + np.arange(len(pairs) + 1)
    frequency = np.bincount(sources, minlength=size) + 1.0
    spelling = -np.log(frequency / frequency.sum())
    # Edits are END, COPY, a step past each letter, and a write of each. END also stands for the start.
    costs = np.tile(np.concatenate([[0.0, 0.0], spelling, spelling]), (2 + 2 * size, 1))
    costs[:2, 2:] += 1.0
    edits = np.zeros(starts[-1], np.int64)
    for _ in range(ROUNDS):
        edits[:] = -1
        _align(sources, source_starts, targets, target_starts, costs, spelling, copy_prices, edits)
        made = edits[edits >= 0]
        counts = np.zeros_like(costs)
        np.add.at(counts, (np.roll(made, 1), made), 1)
        usual = (counts.sum(0) + 0.5) / (counts.sum() + 0.5 * len(counts))
        costs = -np.log((counts + SMOOTHING * usual) / (counts.sum(1, keepdims=True) + SMOOTHING))
    actions = np.where(edits >= 2 + size, edits - 2 - size + WRITE, np.minimum(edits, STEP))
    return [own[own >= 0] for own in np.split(actions, starts[1:-1])]


@kernel
def _align(
    sources: Ints,
    source_starts: Ints,
    targets: Ints,
    target_starts: Ints,
    costs: Floats,
    spelling: Floats,
    copy_prices: Floats,
    edits: Ints,
) -> None:
    """Each pair's cheapest edits fill the end of its part of `edits`. In one gap, steps go before writes."""
    size = len(spelling)
    for pair in range(len(source_starts) - 1):
        source = sources[source_starts[pair] : source_starts[pair + 1]]
        target = targets[target_starts[pair] : target_starts[pair + 1]]
        best = np.full((len(source) + 1, len(target) + 1, 3), np.inf)  # after a copy, a step or a write
        came, last = np.zeros(best.shape, np.int64), np.zeros(best.shape, np.int64)
        best[0, 0, 0] = 0.0
        for i in range(len(source) + 1):
            for j in range(len(target) + 1):
                for kind in range(3):
                    if kind == 0 and i and j and source[i - 1] == target[j - 1]:
                        edit, left, up, extra = COPY, i - 1, j - 1, copy_prices[pair] * spelling[source[i - 1]]
                    elif kind == 1 and i:
                        edit, left, up, extra = 2 + source[i - 1], i - 1, j, 0.0
                    elif kind == 2 and j:
                        edit, left, up, extra = 2 + size + target[j - 1], i, j - 1, 0.0
                    else:
                        continue
                    last[i, j, kind] = edit
                    for before in range(2 if kind == 1 else 3):
                        cost = best[left, up, before] + costs[last[left, up, before], edit] + extra
                        if cost < best[i, j, kind]:
                            best[i, j, kind], came[i, j, kind] = cost, before
        i, j = len(source), len(target)
        kind = int(np.argmin(best[i, j] + costs[:, END][last[i, j]]))
        at = source_starts[pair + 1] + target_starts[pair + 1] + pair
        edits[at] = END
        while i or j:
            at -= 1
            edits[at] = last[i, j, kind]
            i, j, kind = i - (kind < 2), j - (kind != 1), came[i, j, kind]
