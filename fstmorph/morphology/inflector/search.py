"""A trained inflector: beam search over actions, for many words at once, in numpy.

Every weight has a first axis for the networks of an ensemble, whose probabilities are averaged at each step.
Shapes: K networks, H hypotheses, W the width.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from fstmorph.morphology.inflector.actions import COPY, EDGE, END, STEP, WRITE, Letters, decomposed
from fstmorph.morphology.inflector.sources import Task, conditions
from fstmorph.runtime.kernels import Arrays, Floats, Ints, are_first
from fstmorph.runtime.matrices import Matrix
from fstmorph.runtime.unicode import normalize

BEAM, MARGIN = 5, 6.0  # a hypothesis this many nats behind the best is dropped
BATCH, MOST_WRITES = 256, 48
Forms = dict[str, float]  # with their probabilities, best first


@dataclass(frozen=True, eq=False)
class Inflector:
    letters: Letters
    parts: list[str]
    weights: Arrays

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        return {"letters": self.letters.characters, "parts": self.parts}, self.weights

    @staticmethod
    def from_data(settings: Mapping[str, Any], weights: Arrays) -> "Inflector":
        return Inflector(Letters(settings["letters"]), settings["parts"], weights)

    @cached_property
    def _floats(self) -> Arrays:
        return {name: self.weights[name].astype(np.float32) for name in ("actions.weight", "letters.weight")}

    @cached_property
    def _matrices(self) -> Callable[[str, str], list[Matrix]]:
        weights = self.weights
        return cache(lambda name, end: list(map(Matrix, weights[f"{name}.weight{end}"], weights[f"{name}.bias{end}"])))

    def inflect(self, queries: Sequence[Task], beam: int = BEAM) -> list[Forms]:
        """At least one form for each lemma and tag, and none empty. Unknown features are left aside."""
        order = sorted(range(len(queries)), key=lambda index: (len(queries[index][0]), queries[index][0]))
        found: dict[int, Forms] = {}
        for start in range(0, len(order), BATCH):
            chosen = order[start : start + BATCH]
            found.update(zip(chosen, self._search([queries[index] for index in chosen], beam), strict=True))
        return [found[index] or {lemma: 1.0} for index, (lemma, *_) in enumerate(queries)]

    def _search(self, queries: Sequence[Task], beam: int) -> list[Forms]:
        lemmas = [decomposed(lemma) for lemma, *_ in queries]
        distinct = {lemma: index for index, lemma in enumerate(dict.fromkeys(lemmas))}
        states, rows = self._encode(list(distinct)), np.array([distinct[lemma] for lemma in lemmas])
        parts = conditions(queries, self.parts)
        early, late = np.split(self._linear("tag", parts), 2, axis=2)
        lengths, owners = np.array(list(map(len, lemmas))), np.arange(len(queries))
        pointers, last, scores = np.zeros_like(owners), np.full(len(owners), END), np.zeros(len(owners))
        hidden = cell = np.zeros_like(early)
        written, best = [""] * len(owners), np.full(len(owners), -np.inf)
        found: list[defaultdict[str, float]] = [defaultdict(float) for _ in queries]
        for step in range(lengths.max() + MOST_WRITES + 1):
            inputs = states[:, rows[owners], pointers] + self._floats["actions.weight"][:, last] + early[:, owners]
            hidden, cell = self._lstm("decoder", inputs, hidden, cell)
            logits = self._linear("output", hidden + np.maximum(self._linear("mix", hidden) + late[:, owners], 0))
            left = lengths[owners] - pointers
            logits[:, left == 0, COPY : STEP + 1] = logits[:, left > 0, END] = -np.inf
            logits[:, :, WRITE : WRITE + EDGE + 1] = logits[:, step - pointers >= MOST_WRITES, WRITE:] = -np.inf
            shares = np.exp(logits - logits.max(2, keepdims=True))
            totals = scores[:, None] + np.log((shares / shares.sum(2, keepdims=True)).mean(0) + 1e-38)
            parents, last = _survivors(np.where(np.isfinite(logits[0]), totals, -np.inf), owners, best, beam)
            owners, pointers, scores = owners[parents], pointers[parents], totals[parents, last]
            steps = zip(parents.tolist(), last.tolist(), owners.tolist(), pointers.tolist(), strict=True)
            written = [
                written[parent]
                + (lemmas[owner][at] if act == COPY else self.letters[act - WRITE] if act >= WRITE else "")
                for parent, act, owner, at in steps
            ]
            for index in np.flatnonzero(last == END).tolist():
                if form := normalize(written[index]).strip():
                    found[owners[index]][form] += float(np.exp(scores[index]))
                    best[owners[index]] = max(best[owners[index]], scores[index])
            if not len(going := np.flatnonzero(last != END)):
                break
            owners, scores, last, written = owners[going], scores[going], last[going], [written[at] for at in going]
            pointers = pointers[going] + (last < WRITE)
            hidden, cell = hidden[:, parents[going]], cell[:, parents[going]]
        return [dict(sorted(own.items(), key=lambda pair: -pair[1])[:beam]) for own in found]

    def _encode(self, lemmas: Sequence[str]) -> Floats:
        """[K, lemmas, letters, W]"""
        lengths = np.array([len(lemma) + 1 for lemma in lemmas])
        read = np.array([self.letters.read(lemma) + [EDGE] * (lengths.max() - 1 - len(lemma)) for lemma in lemmas])
        letters = self._floats["letters.weight"][:, read]
        mirror = np.arange(len(lemmas))[:, None], (lengths[:, None] - 1 - np.arange(lengths.max())).clip(0)
        sides = letters, self._read("rightward", letters), self._read("leftward", letters[:, *mirror])[:, *mirror]
        joined = np.concatenate(sides, axis=3)
        return self._linear("attended", joined.reshape(len(joined), read.size, -1)).reshape(
            len(joined), *read.shape, -1
        )

    def _read(self, name: str, letters: Floats) -> Floats:
        states = np.zeros_like(letters)
        hidden = cell = np.zeros_like(letters[:, :, 0])
        for at in range(letters.shape[2]):
            hidden, cell = self._lstm(name, letters[:, :, at], hidden, cell)
            states[:, :, at] = hidden
        return states

    def _linear(self, name: str, values: Floats, suffix: str = "") -> Floats:
        rows = np.broadcast_to(values, (len(matrices := self._matrices(name, suffix)), *values.shape[-2:]))
        return np.stack([matrix(own) for matrix, own in zip(matrices, rows, strict=True)])

    def _lstm(self, name: str, inputs: Floats, hidden: Floats, cell: Floats) -> tuple[Floats, Floats]:
        gates = self._linear(name, inputs, "_ih_l0") + self._linear(name, hidden, "_hh_l0")
        enter, forget, new, leave = np.split(gates, 4, axis=2)
        cell = _sigmoid(forget) * cell + _sigmoid(enter) * np.tanh(new)
        return _sigmoid(leave) * np.tanh(cell), cell


def _sigmoid(values: Floats) -> Floats:
    return np.tanh(values / 2) / 2 + 0.5


def _survivors(totals: Floats, owners: Ints, finished: Floats, beam: int) -> tuple[Ints, Ints]:
    """The hypotheses and actions [H, actions] that are among their word's best."""
    leading = finished.copy()
    np.maximum.at(leading, owners, totals.max(1))
    parents, actions = np.nonzero(totals > leading[owners, None] - MARGIN)
    order = np.lexsort((-totals[parents, actions], owners[parents]))
    words = owners[parents[order]]
    kept = order[are_first(words, beam)]
    return parents[kept], actions[kept]
