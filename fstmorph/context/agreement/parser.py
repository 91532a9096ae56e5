"""An easy-first dependency parser (Goldberg and Elhadad 2010), trained as an averaged perceptron.

It keeps a row of subtrees, and again and again joins the two neighbours that it is surest of. Weights are
found by hashing, with those of one feature for all actions side by side.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, kernel, offsets
from fstmorph.text.features import POS, features_of
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

MAX_RELATIONS, LEAST_WORD_COUNT, EPOCHS, MAX_WORDS = 32, 4, 8, 250_000
ROOT, OTHER = -1, "dep"
SYNTACTIC = (POS, "verbform", "prontype", "case", "poss", "reflex", "voice")
# A subtree's head word, part of speech, finer tag, number and person; the relations of its leftmost and rightmost
# children, and of all; its leftmost child's word; and how far the next subtree is.
ATOMS = "wpfnlrskd"
WORD, _, _, _, LEFTMOST, RIGHTMOST, RELATIONS, MARKER, DISTANCE = range(len(ATOMS))
# Each atom has its subtree's place. The pair to be joined is at 2 and 3.
TEMPLATES = """f2 w2 f3 w3 f1 w1 f4 w4 f2f3 w2f3 f2w3 w2w3 f2f3d2 p2p3d2 f2f3n2n3 p2p3n2n3s3 f2f3s2 f2f3s3 p2p3s2s3
    f2l2r2 f3l3r3 p1l1r1 p4l4r4 p2p3k2 p2p3k3 w2p3k3 p2k2w3 p2p3k2k3 w2s2p3 p2w3s3 f1f2f3 f2f3f4 p1p2p3p4 p0p1p2p3
    p2p3p4p5 w1p2p3 p2p3w4 f1s1p2p3 p2p3f4s4 p2p3p4k4 p1k1p2p3 p2k2p3p4s4 p1s1p2p3s3 f1f2 f3f4 f1f3 f2f4 w1f2 f3w4
    p2p3f4f5 f0f1p2p3 p2p3n2n4f4 p1n1p3n3p2 p2l2p3l3 p2r2p3r3"""
_TEMPLATES = np.array(
    [
        [[ATOMS.index(own[at]), int(own[at + 1])] if at < len(own) else [-1, 0] for at in range(0, 10, 2)]
        for own in TEMPLATES.split()
    ]
)


@dataclass(frozen=True, eq=False)
class Parser:
    relations: Sequence[str]
    words: Sequence[str]
    weights: Ints

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.words)

    def parse(self, words: Sequence[Word]) -> list[tuple[int, str]]:
        """Each word's head, or ROOT, and its relation."""
        heads, labels, weights = np.full(len(words), ROOT), np.zeros(len(words), np.int64), self._floats
        _parse(_atoms(words, self._known), _TEMPLATES, weights, weights, 0, len(self.relations), heads, labels)
        return [
            (head, self.relations[label] if head != ROOT else "root")
            for head, label in zip(heads.tolist(), labels.tolist(), strict=True)
        ]

    @cached_property
    def _floats(self) -> Floats:
        return self.weights.astype(np.float32)

    @staticmethod
    def learn(sentences: Sequence[Sentence]) -> "Parser":
        sentences = sentences[: int(offsets(np.array([len(own.words) for own in sentences])).searchsorted(MAX_WORDS))]
        words = [word for sentence in sentences for word in sentence]
        common = Counter(relation_of(word) for word in words).most_common(MAX_RELATIONS - 1)
        relations = list(dict.fromkeys([OTHER, *(name for name, _ in common)]))
        known = frozenset(
            form for form, count in Counter(word.form.lower() for word in words).items() if count >= LEAST_WORD_COUNT
        )
        numbers = {name: number for number, name in enumerate(relations)}
        examples = [
            (
                _atoms(own.words, known),
                np.array([word.head for word in own]),
                np.array([numbers.get(relation_of(word), 0) for word in own]),
            )
            for own in sentences
        ]
        weights, delays = np.zeros((2, 2 ** (4 * len(words)).bit_length() + 2 * MAX_RELATIONS), np.float32)
        order = np.concatenate([np.random.default_rng(epoch).permutation(len(examples)) for epoch in range(EPOCHS)])
        for step, (atoms, heads, labels) in enumerate(map(examples.__getitem__, order), 1):
            _parse(atoms.copy(), _TEMPLATES, weights, delays, step, len(relations), heads, labels)
        weights -= delays / len(order)
        return Parser(relations, sorted(known), np.rint(weights * 127 / max(1.0, abs(weights).max())).astype(np.int8))


def relation_of(word: Word) -> str:
    """Without its subtype, but for relative clauses and possessors."""
    return word.relation if word.relation.endswith((":relcl", ":poss")) else word.relation.partition(":")[0]


def _atoms(words: Sequence[Word], known: frozenset[str]) -> Ints:
    atoms = np.zeros((len(words), len(ATOMS)), np.int64)
    atoms[:, :LEFTMOST] = [
        (_number(own.form.lower() * (own.form.lower() in known)), *_of_tag(own.tag)) for own in words
    ]
    return atoms


@lru_cache(1 << 14)
def _of_tag(tag: Tag) -> list[int]:
    kinds = ([POS], SYNTACTIC, ["number", "person", "gender"])
    return [_number(str([sorted(features_of(tag).get(name, ())) for name in names])) for names in kinds]


def _number(text: str) -> int:
    return 1 + zlib.crc32(text.encode(errors="replace"))


@kernel
def _parse(
    atoms: Ints, templates: Ints, weights: Floats, delays: Floats, step: int, relations: int, heads: Ints, labels: Ints
) -> None:
    """At step 0 it fills in `heads` and `labels`, and otherwise learns from them.

    Action 2r makes the left word a child with relation r, and 2r + 1 the right one.
    """
    row = list(range(len(atoms)))
    missing = np.zeros(len(atoms) + 1, np.int64)
    for head in heads:
        missing[head] += 1
    scores = np.zeros((len(atoms), 2 * relations), np.float32)
    places = np.zeros((len(atoms), len(templates)), np.int64)
    low, high = 0, len(row)
    while len(row) > 1:
        for at in range(max(0, low), min(high, len(row) - 1)):
            _score(atoms, templates, weights, row, at, places[row[at]], scores[row[at]])
        best: Any = (-np.inf, -1, 0)
        right = best
        for at in range(len(row) - 1):
            action = np.argmax(scores[row[at]])
            if scores[row[at], action] > best[0]:
                best = np.float64(scores[row[at], action]), at, int(action)
            for side in range(2 if step else 0):
                child = row[at + side]
                gold = 2 * labels[child] + side
                if heads[child] == row[at + 1 - side] and not missing[child] and scores[row[at], gold] > right[0]:
                    right = np.float64(scores[row[at], gold]), at, gold
        if step and right[1] < 0:  # its arcs cross
            return
        _, at, action = right if step else best
        low, high = at - 4, at + 3
        if step and best != right:
            for chosen, sign in ((right, 1.0), (best, -1.0)):
                for place in places[row[chosen[1]]]:
                    weights[place + chosen[2]] += sign
                    delays[place + chosen[2]] += sign * step
            low, high = 0, len(row)
        child = row.pop(at + action % 2)
        head = row[at]
        heads[child], labels[child] = head, action // 2
        missing[head] -= 1
        atoms[head, RIGHTMOST if action % 2 else LEFTMOST] = 1 + action // 2
        atoms[head, RELATIONS] |= 1 << action // 2
        if action % 2 == 0:
            atoms[head, MARKER] = atoms[child, WORD]


@kernel
def _score(
    atoms: Ints, templates: Ints, weights: Floats, row: list[int], at: int, places: Ints, scores: Floats
) -> None:
    atoms[row[at], DISTANCE] = min(row[at + 1] - row[at], 6)
    scores[:] = 0
    for index in range(len(templates)):
        code = index + 1
        for atom, offset in templates[index]:
            if atom >= 0:
                place = at + offset - 2
                code = (code ^ code >> 29) * 6364136223846793005 + (
                    atoms[row[place], atom] if 0 <= place < len(row) else -1
                )
        places[index] = (code ^ code >> 31) * 6364136223846793005 >> 32 & len(weights) - 2 * MAX_RELATIONS - 1
        for action in range(len(scores)):
            scores[action] += weights[places[index] + action]
