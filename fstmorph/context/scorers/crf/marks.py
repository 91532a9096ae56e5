"""What the network predicts of a form itself, beside its tag: how it starts and ends, as `an`, `bhád` and `case` do."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers.crf.vocabulary import key_of
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.text.sentence import Word

# The kinds of mark, each with the most marks that it may have.
# The last kind is predicted from the context alone, and so learned from words with no lemma too.
KINDS = {"start_edit": 48, "end_edit": 400, "ending": 128, "word": 400}
COMMON_WORDS = 150  # forms that are marks themselves; any other is marked by its last two letters
LEAST_COUNT = 3  # a rarer mark counts as OTHER
OTHER = "?"
CACHED_DESCRIPTIONS = 1 << 13  # a bound on memory


class _Description(NamedTuple):
    """A form's marks, in the order of `KINDS`."""

    start_edit: str  # its first two letters if they aren't the lemma's, with `*` for the lemma's first: `*h`
    end_edit: str  # the end of what it drops from the lemma, and of what it adds: `y>ies`
    ending: str  # its last two letters
    word: str


@lru_cache(CACHED_DESCRIPTIONS)
def _described(lemma: str, form: str) -> _Description:
    """Return a form's mark of each kind."""
    lemma, form = key_of(lemma), key_of(form)
    start, shift = "", 0
    if lemma and not form.startswith(lemma[:2]):
        start = form[:2].replace(lemma[0], "*")
        shift = max(0, form.find(lemma[1:3], 1, 6) - 1) if len(lemma) > 2 else 0
    same = int(bool(start) and len(lemma) > 2 and form[shift + 1 : shift + 3] == lemma[1:3])
    while same < min(len(lemma), len(form) - shift) and lemma[same] == form[same + shift]:
        same += 1
    dropped = lemma[same:]
    added = form[same + shift :]
    return _Description(start, f"{dropped[-2:]}>{added[-4:]}", form[-2:], form)


@dataclass(frozen=True, eq=False)
class Marks:
    """The marks that the network tells apart, with their counts in training. A mark is one value of one of `KINDS`."""

    counts: Sequence[Mapping[str, int]] = ()  # for each kind

    @staticmethod
    def learn(words: Iterable[Word]) -> "Marks":
        """Count the words' marks, and keep the commonest of each kind. The rest count as `OTHER`."""
        pairs = Counter((word.lemma, word.form) for word in words if word.form)
        seen: list[Counter[str]] = [Counter() for _ in KINDS]
        for (lemma, form), count in pairs.items():
            for counter, name in zip(seen, _described(lemma, form), strict=True):
                counter[name] += count * bool(lemma or counter is seen[-1])
        common, by_ending = dict(seen[-1].most_common(COMMON_WORDS)), Counter[str]()
        for form, count in seen[-1].items():
            by_ending[form if form in common and count >= LEAST_COUNT else f"-{form[-2:]}"] += count
        kept = [
            {name: count for name, count in counter.most_common(most - 1) if count >= LEAST_COUNT and name != OTHER}
            for counter, most in zip((*seen[:-1], by_ending), KINDS.values(), strict=True)
        ]
        return Marks(
            [
                {OTHER: 1 + all_.total() - sum(counts.values()), **counts}
                for counts, all_ in zip(kept, seen, strict=True)
            ]
        )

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
        return np.array(rows, np.int64).reshape(-1, len(KINDS))
