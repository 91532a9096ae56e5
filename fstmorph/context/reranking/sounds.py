"""Variants of one lemma and tag that follow a neighbour's sound: `an` before a vowel, `lo` before `st`.

A rule is the letters at a neighbour's near edge, with the variants' counts there. It is kept only if those differ
beyond chance (a G-test) from what fewer letters predict.
"""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fstmorph.context.scorers.crf.vocabulary import key_of
from fstmorph.runtime.kernels import Floats
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag

LONGEST_EDGE = 4  # letters of a neighbour that a rule may look at
SMOOTHING = 3.0  # the estimate from fewer letters counts as this many uses
LEAST_G = 11.0  # the G statistic that a rule must reach
Rules = dict[str, dict[str, int]]  # by edge


@dataclass(frozen=True, slots=True)
class Sounds:
    """The rules that a corpus gave for choosing among variants."""

    rules: Mapping[str, Mapping[str, Rules]]  # by lemma and tag

    @staticmethod
    def learn(sentences: Iterable[Sentence]) -> "Sounds":
        """Find the rules for each lemma and tag that has several forms in these sentences."""
        uses: defaultdict[tuple[str, Tag], list[tuple[str, str, str]]] = defaultdict(list)
        for sentence in sentences:
            keys = ["", *(key_of(word.form) for word in sentence.words), ""]
            for word, *around in zip(sentence.words, keys, keys[1:], keys[2:], strict=False):
                if word.lemma:
                    uses[key_of(word.lemma), word.tag].append((around[0], around[1], around[2]))
        rules: defaultdict[str, dict[str, Rules]] = defaultdict(dict)
        for (lemma, tag), occurrences in uses.items():
            has_variants = len({key for _, key, _ in occurrences}) > 1
            if has_variants and (rules_by_edge := _rules(occurrences)):
                rules[lemma][_name(tag)] = rules_by_edge
        return Sounds(dict(rules))

    def odds(
        self, lemma: str, tags: Sequence[Tag], keys: Sequence[str], shares: Floats, left: str, right: str
    ) -> Floats:
        """Return each tag's `shares` [tags, keys], reweighed by the rules that these neighbours meet."""
        odds = np.array(shares)
        for row, tag in enumerate(tags) if lemma in self.rules else ():
            rules = self.rules[lemma].get(_name(tag), {})
            for edges in _edges(left, right):
                estimate = shares[row]
                for counts in (rules[edge] for edge in edges if edge in rules):
                    seen = np.array([counts.get(key, 0) for key in keys]) * (estimate > 0)
                    estimate = (seen + SMOOTHING * estimate) / (seen.sum() + SMOOTHING)
                odds[row] *= estimate / (shares[row] + 1e-300)
        return odds


def _rules(uses: Sequence[tuple[str, str, str]]) -> Rules:
    """Return the forms' counts at each edge that passes the G-test, from the uses of one lemma and tag."""
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for left, key, right in uses:
        for edge in (edge for edges in _edges(left, right) for edge in edges):
            seen[edge][key] += 1
    usual = {key: count / len(uses) for key, count in Counter(key for _, key, _ in uses).items()}
    estimates, rules = {"<": usual, ">": usual}, {}
    for edge in sorted(seen, key=len):
        counts, before, total = seen[edge], estimates[edge[:-1]], seen[edge].total()
        estimates[edge] = before
        if 2 * sum(count * math.log(count / total / before[key]) for key, count in counts.items()) >= LEAST_G:
            rules[edge] = dict(counts)
            estimates[edge] = {
                key: (counts[key] + SMOOTHING * share) / (total + SMOOTHING) for key, share in before.items()
            }
    return rules


def _edges(left: str, right: str) -> Iterator[list[str]]:
    """Read away from the word. Decomposed, so that `é` starts as `e` does, and Hangul ends in its last sound."""
    for side, text in (("<", unicodedata.normalize("NFD", left)[::-1]), (">", unicodedata.normalize("NFD", right))):
        yield [side + text[: length + 1] for length in range(min(LONGEST_EDGE, len(text)))]


def _name(tag: Tag) -> str:
    return " ".join(sorted(tag.parts))
