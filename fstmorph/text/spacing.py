"""Forms that lean on a neighbour, like `n't` and the `wo` before it. They are wrong where the writer put a space."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import Sentence

BOUND_SHARE = 0.6
Key = tuple[str, str]


@dataclass(frozen=True, slots=True)
class BoundForms:
    """Lower-case (lemma, form) pairs that are mostly written against the word before, or the word after."""

    to_previous: frozenset[Key]
    to_next: frozenset[Key]

    @staticmethod
    def learn(sentences: Sequence[Sentence]) -> "BoundForms":
        seen: Counter[Key] = Counter()
        sides: tuple[Counter[Key], Counter[Key]] = Counter(), Counter()
        for sentence in sentences:
            for index, word in enumerate(sentence.words):
                key = _key(word.lemma, word.form)
                seen[key] += 1
                for side, touches in zip(sides, _touches(sentence, index), strict=True):
                    side[key] += touches
        to_previous, to_next = (
            frozenset(key for key, count in side.items() if count > BOUND_SHARE * seen[key] and _is_reduced(*key))
            for side in sides
        )
        return BoundForms(to_previous, to_next)

    def fit(self, sentence: Sentence, index: int, form: str) -> int:
        """-1 if the form needs a neighbour that the slot doesn't touch, 1 if it has it, and 0 if it is free."""
        key = _key(sentence.words[index].lemma, form)
        needs = (key in self.to_previous, key in self.to_next)
        if not any(needs):
            return 0
        return 1 if all(has or not need for need, has in zip(needs, _touches(sentence, index), strict=True)) else -1

    def to_json(self) -> dict[str, Any]:
        return {"to_previous": sorted(self.to_previous), "to_next": sorted(self.to_next)}

    @staticmethod
    def from_json(data: dict[str, Any]) -> "BoundForms":
        return BoundForms(*(frozenset(map(tuple, data[side])) for side in ("to_previous", "to_next")))


def _key(lemma: str, form: str) -> Key:
    return normalize(lemma).lower(), normalize(form).lower()


def _is_reduced(lemma: str, form: str) -> bool:
    """Any word may happen to touch a clitic, but a bound form is shorter than its lemma or gains an apostrophe."""
    return len(form) < len(lemma) or any(mark in form and mark not in lemma for mark in "'’")


def _touches(sentence: Sentence, index: int) -> tuple[bool, bool]:
    words = sentence.words
    return (
        index > 0 and not words[index - 1].space_after and words[index - 1].is_spelled,
        index + 1 < len(words) and not words[index].space_after and words[index + 1].is_spelled,
    )
