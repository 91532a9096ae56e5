"""The likeliest stem and continuation class of an unknown word, by analogy.

`wugs` may be `wug` and `s`. Of the known stems, `bug` and `mug` end most like `wug`, and the grammar analyzes `bugs` as
a form of `bug`. So `wug` may be an entry like that of `bug`. It is likelier if `wug` itself is in the text too. Only
lookups are needed, so this works through any rules and flags.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from fstmorph.grammar.stems import SHORTEST_LEMMA, Stem
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.runtime.unicode import shared_start

# These are judgements.
LONGEST_SUFFIX = 14  # in letters, of a form after its base
LONGEST_LEMMA_ENDING = 4  # of a lemma after its base, as `ar` in `hablar`
NEIGHBOURS = 12  # known stems that are tried on each side of a base, in the order of their endings
MOST_RELATIVES = 12  # other unknown words with the same base that are tried
BEST_RIVALS = 30  # guesses that are tried on them
LETTER_WEIGHT = 2.5  # how much more a known stem counts for each letter of the word's end that it explains
RELATIVE_WEIGHT = 6.0  # how much more a guess counts for each other word that it explains


class StemGuess(NamedTuple):
    """An entry to add.

    Attributes:
        lemma: The new lemma.
        stem: The entry's form, written as the known entry's is.
        continuation: Its continuation class or paradigm. A trained model gives a part of speech, and a machine `?`.
        like: The known lemma that it inflects like.
    """

    lemma: str
    stem: str
    continuation: str
    like: str


class _Analogy(NamedTuple):
    """An unknown word's base, and a known stem whose lemma has `known_base` in its place."""

    base: str
    known_base: str
    stem: Stem

    @property
    def lemma(self) -> str:
        return self.base + self.stem.lemma[len(self.known_base) :]

    def known_form(self, word: str) -> str:
        return self.known_base + word[len(self.base) :]


class StemGuesser:
    """Guesses stems for some of a text's unknown words."""

    def __init__(
        self,
        stems: Sequence[Stem],
        unknown_words: Collection[str],
        lemmas_of: Callable[[Sequence[str]], list[list[str]]],
        lower: Callable[[str], str],
    ) -> None:
        self._stems = stems
        self._unknown_words = sorted(unknown_words)
        self._lemmas_of = lemmas_of
        self._lower = lower
        self._index = cache(self._sorted_by_base)

    def guess(self, word: str) -> StemGuess | None:
        """Return the likeliest entry that would analyze a word."""
        analogies = list(self._analogies(word)) if len(word) <= MAX_WORD_CHARACTERS else []
        scores: Counter[tuple[str, str]] = Counter()
        best: dict[tuple[str, str], tuple[float, _Analogy]] = {}
        for analogy, holds in zip(analogies, self._hold([(analogy, word) for analogy in analogies]), strict=True):
            if holds:
                explained = shared_start(word[::-1], analogy.known_form(word)[::-1])
                weight = LETTER_WEIGHT**explained
                key = analogy.lemma, analogy.stem.continuation
                scores[key] += weight  # type: ignore[assignment]
                best[key] = max(best.get(key, (0.0, analogy)), (weight, analogy))
        if not scores:
            return None

        def total(key: tuple[str, str]) -> float:
            _, analogy = best[key]
            relatives = [(analogy, relative) for relative in self._starting_with(analogy.base) if relative != word]
            return float(scores[key] * RELATIVE_WEIGHT ** sum(self._hold(relatives)))

        _, analogy = best[max((key for key, _ in scores.most_common(BEST_RIVALS)), key=total)]
        return StemGuess(analogy.lemma, _written_like(analogy), analogy.stem.continuation, analogy.stem.lemma)

    def _analogies(self, word: str) -> Iterator[_Analogy]:
        """Yield each start of a word with the known bases that end most like it, and have a capital if it has."""
        is_name = self._lower(word[0]) != word[0]
        for length in range(max(SHORTEST_LEMMA, len(word) - LONGEST_SUFFIX), len(word) + 1):
            base = word[:length]
            for ending_length in range(LONGEST_LEMMA_ENDING + 1):
                index = self._index(ending_length, is_name) or self._index(ending_length, not is_name)
                middle = bisect_left(index, (base[::-1],))
                for backwards, stem in index[max(0, middle - NEIGHBOURS) : middle + NEIGHBOURS]:
                    analogy = _Analogy(base, backwards[::-1], stem)
                    # Otherwise a longer base gives the same lemma.
                    if not ending_length or word[length : length + 1] != stem.lemma[len(backwards)]:
                        yield analogy

    def _sorted_by_base(self, ending_length: int, are_names: bool) -> list[tuple[str, Stem]]:
        """Return the stems, each after its lemma spelled backwards from before its last few letters."""
        return sorted(
            (stem.lemma[: len(stem.lemma) - ending_length][::-1], stem)
            for stem in self._stems
            if len(stem.lemma) >= ending_length + SHORTEST_LEMMA and stem.lemma[0].isupper() == are_names
        )

    def _hold(self, trials: Sequence[tuple[_Analogy, str]]) -> list[bool]:
        """Return for each analogy and word whether the known stem has the form that answers to the word."""
        answers = self._lemmas_of([analogy.known_form(word) for analogy, word in trials]) if trials else []
        return [analogy.stem.lemma in lemmas for (analogy, _), lemmas in zip(trials, answers, strict=True)]

    def _starting_with(self, base: str) -> list[str]:
        first = bisect_left(self._unknown_words, base)
        return [word for word in self._unknown_words[first : first + MOST_RELATIVES] if word.startswith(base)]


def _written_like(analogy: _Analogy) -> str:
    """Return the known entry's form with the new lemma's start in place of its own, on each side."""
    known, new = analogy.stem.lemma, analogy.lemma
    shared_end = shared_start(known[::-1], new[::-1])
    old_start, new_start = known[: len(known) - shared_end], new[: len(new) - shared_end]
    sides = analogy.stem.written.split(":")
    if not all(side.startswith(old_start) for side in sides):
        return new
    return ":".join(new_start + side.removeprefix(old_start) for side in sides)
