"""What the HMM emits: a word that training saw, or else a class such as `<Aa:-ing>`, by shape and ending."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, offsets
from fstmorph.runtime.unicode import normalize

ANY_CLASS = "<any:word>"
LONGEST_ENDING, LEAST_IN_CLASS, RARE = 4, 4, 5
CLASS_SMOOTHING, WORD_SMOOTHING = 4.0, 0.5
LEAST_SHARE, MAX_TAGS = 0.002, 32
SIGNS = "<.:word>"  # they lend no tags to the widest class, or a word could be punctuation


def classes_of(word: str) -> Iterator[str]:
    """From the narrowest to the widest."""
    shape = (
        "0"
        if any(map(str.isdigit, word))
        else "."
        if not any(map(str.isalpha, word))
        else "Aa"
        if word[0].isupper()
        else "a"
    )
    lowered = word.lower()
    yield from (f"<{shape}:-{lowered[-length:]}>" for length in range(min(LONGEST_ENDING, len(word) - 1), 0, -1))
    yield from (f"<{shape}:word>", ANY_CLASS)


def symbol_of(word: str, known: Container[str]) -> str:
    word = normalize(word)
    return next(own for own in (word, word.lower(), *classes_of(word)) if own in known)


@dataclass(frozen=True, eq=False)
class Emissions:
    """log p(symbol | tag), in compressed rows. Over all symbols, each tag's probabilities sum to 1."""

    symbols: list[str]
    starts: Ints
    tags: Ints
    scores: Floats

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    def of(self, word: str) -> tuple[Ints, Floats]:
        number = self.numbers[symbol_of(word, self.numbers)]
        row = slice(self.starts[number], self.starts[number + 1])
        return self.tags[row], self.scores[row].astype(float)

    @staticmethod
    def learn(counts: Mapping[str, Mapping[int, float]], tag_count: int) -> "Emissions":
        """Rare words stand for unseen ones. A class backs off to a wider one, and a word a little to its class."""
        totals = {word: sum(own.values()) for word, own in counts.items()}
        rare = [word for word, total in totals.items() if total < RARE + 0.5] or list(counts)
        members = Counter(name for word in rare for name in classes_of(word))
        parents = {
            name: wider
            for word in rare
            for name, wider in pairwise(classes_of(word))
            if members[name] >= LEAST_IN_CLASS or name == SIGNS
        }
        seen: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(tag_count))
        weights: defaultdict[str, float] = defaultdict(float)
        for word in rare:
            names = [name for name in classes_of(word) if name in parents or name == ANY_CLASS]
            weights[names[0]] += 0.5 / max(1, totals[word]) ** 2
            for name in names[:-1] if SIGNS in names and members[SIGNS] < len(rare) else names:
                seen[name][list(counts[word])] += np.array(list(counts[word].values())) / totals[word]
        shares = {ANY_CLASS: seen[ANY_CLASS] / seen[ANY_CLASS].sum()}
        for name in sorted(parents, key=lambda name: (not name.endswith(":word>"), len(name), name)):
            shares[name] = (seen[name] + CLASS_SMOOTHING * shares[parents[name]]) / (members[name] + CLASS_SMOOTHING)
        rows = {name: _sparse(own * (weights[name] + 0.5)) for name, own in shares.items()}
        for word, own in counts.items():
            row = WORD_SMOOTHING * shares[next(name for name in classes_of(word) if name in shares)]
            row[list(own)] += list(own.values())
            rows[word] = _sparse(row)
        tags, values = (np.concatenate(column) for column in zip(*rows.values(), strict=True))
        scores = np.log(values / np.bincount(tags, values, tag_count)[tags]).astype(np.float32)
        return Emissions(
            list(rows), offsets(np.array([len(own) for own, _ in rows.values()])), tags.astype(np.int32), scores
        )


def _sparse(row: Floats) -> tuple[Ints, Floats]:
    """A tag that was seen with the word stays, however rare."""
    tags = np.flatnonzero((row >= LEAST_SHARE * row.sum()) | (row >= 1))
    tags = np.sort(tags[np.argsort(-row[tags], kind="stable")[:MAX_TAGS]])
    return tags, row[tags]
