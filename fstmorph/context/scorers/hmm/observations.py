"""What the HMM emits: a word that training saw, or else a class of words, by shape and ending.

The classes of `Going` are `<Aa:-oing>`, `<Aa:-ing>`, `<Aa:-ng>`, `<Aa:-g>`, `<Aa:word>` and `<any:word>`. If training
never saw that word, nor `going`, it is emitted as the first of those that enough rare words were in.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats, Ints, offsets, sizes_of
from fstmorph.runtime.unicode import apostrophe_spellings, normalize

ANY_CLASS = "<any:word>"
SIGN_CLASS = "<.:word>"  # punctuation and symbols

# These are all judgements.
LONGEST_ENDING = 4  # in characters
RARE_BELOW = 5.5  # a word that was seen up to 5 times is rare; the counts from EM aren't whole
LEAST_IN_CLASS = 4  # the rare words that a class needs in order to exist
CLASS_SMOOTHING = 4.0  # as how many words the next wider class counts in a class's tags
WORD_SMOOTHING = 0.5  # as how many occurrences its class counts in a word's tags
UNSEEN_PER_SINGLETON = 0.5  # a word seen n times adds this, over n squared, to the count of its narrowest class
LEAST_CLASS_COUNT = 0.5  # every class's count starts at this
LEAST_SHARE = 0.002  # a symbol drops the tags that have less of its count
MAX_TAGS = 32  # for one symbol

TagCounts = Mapping[str, Mapping[int, float]]  # by word, the count of each tag's number


def classes_of(word: str) -> Iterator[str]:
    """Yield the names of the word's classes, from the narrowest to the widest."""
    shape = _shape_of(word)
    lowered = word.lower()
    for length in range(min(LONGEST_ENDING, len(word) - 1), 0, -1):
        yield f"<{shape}:-{lowered[-length:]}>"
    yield f"<{shape}:word>"
    yield ANY_CLASS


def _shape_of(word: str) -> str:
    """Return `0` for a word with a digit, `.` for one with no letter, `Aa` if it starts with a capital, else `a`."""
    if any(map(str.isdigit, word)):
        return "0"
    if not any(map(str.isalpha, word)):
        return "."
    return "Aa" if word[0].isupper() else "a"


def symbol_of(word: str, known: Container[str]) -> str:
    """Return the first that is known of the word's spellings and its classes."""
    word = normalize(word)
    return next(symbol for symbol in chain(spellings_of(word), classes_of(word)) if symbol in known)


def spellings_of(word: str) -> Iterator[str]:
    """Yield a normalized word and its lower case, and then both with each other kind of apostrophe."""
    for spelling in apostrophe_spellings(word):
        yield spelling
        yield spelling.lower()


class _SparseRow(NamedTuple):
    tags: Ints
    counts: Floats


@frozen(eq=False)
class Emissions:
    """log p(symbol | tag), in compressed rows. Over all symbols, each tag's probabilities sum to 1."""

    symbols: list[str]  # the classes, and then the words
    starts: Ints  # where each symbol's row starts in `tags` and `scores`
    tags: Ints
    scores: Floats

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each symbol's index in `symbols`."""
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    def of(self, word: str) -> tuple[Ints, Floats]:
        """Return the tags that can emit the word, or else its class, and the log probability for each."""
        number = self.numbers[symbol_of(word, self.numbers)]
        row = slice(self.starts[number], self.starts[number + 1])
        return self.tags[row], self.scores[row].astype(float)

    @staticmethod
    def learn(counts: TagCounts, tag_count: int) -> "Emissions":
        """Estimate the emissions from each word's counts of tags.

        Rare words stand for unseen ones. A class backs off to a wider one, and a word a little to its class.
        """
        totals = {word: sum(tag_counts.values()) for word, tag_counts in counts.items()}
        rare_totals = {word: total for word, total in totals.items() if total < RARE_BELOW} or totals
        class_shares = _tag_shares_by_class(counts, rare_totals, tag_count)

        unseen_counts: defaultdict[str, float] = defaultdict(float)
        for word, total in rare_totals.items():
            unseen_counts[_narrowest_class(word, class_shares)] += UNSEEN_PER_SINGLETON / max(1, total) ** 2
        rows = {}
        for name, shares in class_shares.items():
            rows[name] = _sparse(shares * (unseen_counts[name] + LEAST_CLASS_COUNT))
        for word, tag_counts in counts.items():
            smoothed = WORD_SMOOTHING * class_shares[_narrowest_class(word, class_shares)]
            smoothed[list(tag_counts)] += list(tag_counts.values())
            rows[word] = _sparse(smoothed)

        row_tags = [row.tags for row in rows.values()]
        tags = np.concatenate(row_tags)
        emitted = np.concatenate([row.counts for row in rows.values()])
        scores = np.log(emitted / np.bincount(tags, emitted, tag_count)[tags])
        return Emissions(list(rows), offsets(sizes_of(row_tags)), tags.astype(np.int32), scores.astype(np.float32))


def _narrowest_class(word: str, classes: Container[str]) -> str:
    return next(name for name in classes_of(word) if name in classes)


def _tag_shares_by_class(counts: TagCounts, rare_totals: Mapping[str, float], tag_count: int) -> dict[str, Floats]:
    """Return p(tag | class) for each class that has enough rare words. Each word counts once, however often seen."""
    member_counts: Counter[str] = Counter()
    next_wider: dict[str, str] = {}
    for word in rare_totals:
        member_counts.update(classes_of(word))
        next_wider.update(pairwise(classes_of(word)))
    kept = {name for name in next_wider if member_counts[name] >= LEAST_IN_CLASS or name == SIGN_CLASS}

    are_all_signs = member_counts[SIGN_CLASS] == len(rare_totals)
    tag_totals: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(tag_count))
    for word, total in rare_totals.items():
        names = [name for name in classes_of(word) if name in kept]
        # Signs lend no tags to the widest class if anything else does, or an unseen word could be punctuation.
        if SIGN_CLASS not in names or are_all_signs:
            names.append(ANY_CLASS)
        for name in names:
            tag_totals[name][list(counts[word])] += np.array(list(counts[word].values())) / total

    shares = {ANY_CLASS: tag_totals[ANY_CLASS] / tag_totals[ANY_CLASS].sum()}
    for name in sorted(kept, key=_wider_first):
        smoothed = tag_totals[name] + CLASS_SMOOTHING * shares[next_wider[name]]
        shares[name] = smoothed / (member_counts[name] + CLASS_SMOOTHING)
    return shares


class _Narrowness(NamedTuple):
    has_ending: bool
    name_length: int
    name: str


def _wider_first(name: str) -> _Narrowness:
    """Return a sort key that puts each class after the one that it backs off to."""
    return _Narrowness(has_ending=not name.endswith(":word>"), name_length=len(name), name=name)


def _sparse(counts: Floats) -> _SparseRow:
    """Keep a symbol's likeliest tags, in order. One that was seen with the word stays, however small its share."""
    tags = np.flatnonzero((counts >= LEAST_SHARE * counts.sum()) | (counts >= 1))
    likeliest = np.argsort(-counts[tags], kind="stable")[:MAX_TAGS]
    tags = np.sort(tags[likeliest])
    return _SparseRow(tags, counts[tags])
