"""What the network predicts of a form itself, beside its tag: how it starts and ends, as `an`, `bhád` and `case` do."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np

from fstmorph.context.scorers.crf.candidates import edits_of
from fstmorph.context.scorers.crf.vocabulary import key_of
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats, Ints

KINDS = 4  # of mark: a form's edit at its start, that at its end, its last two letters, and the word itself
OTHER = "?"  # stands for any rare mark
CACHED_DESCRIPTIONS = 1 << 13  # a bound on memory


@lru_cache(CACHED_DESCRIPTIONS)
def _described(lemma: str, form: str) -> tuple[str, ...]:
    """Return a form's mark of each kind. Only a common word is its own last mark."""
    key = key_of(form)
    return *edits_of(key_of(lemma), key), key[-2:], key


@frozen(eq=False)
class Marks:
    """The marks that the network tells apart, with their counts in training. A mark is one value of a kind."""

    counts: Sequence[Mapping[str, int]]  # for each kind

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.counts))

    @cached_property
    def _numbers(self) -> list[dict[str, int]]:
        """For each kind, the number of each of its marks. Numbers run on from one kind to the next."""
        starts = accumulate(self.sizes, initial=0)
        return [
            {name: at for at, name in enumerate(counts, start)}
            for counts, start in zip(self.counts, starts, strict=False)
        ]

    @cached_property
    def log_priors(self) -> Floats:
        totals = [sum(counts.values()) for counts in self.counts]
        return np.array(
            [math.log(n / total) for counts, total in zip(self.counts, totals, strict=True) for n in counts.values()]
        )

    def of(self, pairs: Iterable[tuple[str, str]]) -> Ints:
        """[pairs, kinds] for lemmas with their forms, numbered through all kinds."""
        rows = []
        for lemma, form in pairs:
            *names, key = _described(lemma, form)
            names.append(key if key in self._numbers[-1] else f"-{key[-2:]}")
            rows.append([numbers.get(name, numbers[OTHER]) for numbers, name in zip(self._numbers, names, strict=True)])
        return np.array(rows, np.int64).reshape(-1, KINDS)
