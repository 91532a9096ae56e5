"""What a lattice can be multiplied by: a text, a feature that several words share, and a user's FST."""

import math
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from fstmorph.fst.openfst import Fst, import_pynini, plain_name
from fstmorph.lattice.paths import Automaton
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.unicode import normalize
from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence

Subset = tuple[tuple[int, float], ...]  # states of the FST, each with its cost beyond the best one's
DEAD = (None, -math.inf)


@dataclass(frozen=True, slots=True)
class Spelling:
    """Reads a text in pieces. A state is an offset in it."""

    text: str
    start: Hashable = 0

    def step(self, state: int, position: int, token: str) -> tuple[Hashable, float]:
        return (state + len(token), 0.0) if self.text.startswith(token, state) else DEAD

    def final(self, state: int) -> float:
        return 0.0 if state == len(self.text) else -math.inf


@dataclass(frozen=True, slots=True)
class Agreement:
    """Reads a word's values of one feature. A state is the values that all tied words so far have."""

    positions: Collection[int]
    start: Hashable = None

    def step(self, state: Any, position: int, token: Any) -> tuple[Hashable, float]:
        if position not in self.positions:
            return state, 0.0
        shared = token if state is None else state & token
        return (None if position == max(self.positions) else shared, 0.0) if shared else DEAD

    def final(self, state: Any) -> float:
        return 0.0


class Writing:
    """Reads forms, and feeds the text that they make to an automaton of text. A word that may contract is held back."""

    def __init__(self, inner: Automaton, sentence: Sentence, contractions: Contractions) -> None:
        self._inner, self._sentence, self._contractions = inner, sentence, contractions
        self._places = contractions.places(sentence)
        self._written = {
            at: "" if at < own.stop - 1 else own.form
            for own in sentence.multiword_tokens
            for at in range(own.start, own.stop)
        }
        self.start = inner.start, ""

    def step(self, state: tuple[Hashable, str], position: int, form: str) -> tuple[Hashable, float]:
        (inner, held), form = state, self._written.get(position, form)
        token = held and self._contractions.token(held, form)
        waits = not token and position in self._places and self._contractions.may_start(form)
        text = self._sentence.space_before * (position == 0) + (held + " ") * bool(held and not token)
        if form and not waits:
            text += (token or form) + self._sentence.words[position].space_after
        after, score = self._inner.step(inner, position, normalize(text))
        return (after, form * waits), score

    def final(self, state: tuple[Hashable, str]) -> float:
        return self._inner.final(state[0])


class Weighing:
    """An FST's input side, determinized as the lattice needs it. It reads words if it has symbols, else the text.

    A sentence costs what the FST says: the least over its paths, or with log arcs their sum.
    """

    def __init__(self, fst: Fst, scale: float, token_type: str) -> None:
        pynini = import_pynini()
        if not hasattr(fst, "arc_type") or token_type not in ("byte", "utf8"):
            raise InputError("intersect takes a pynini.Fst, with a token_type of byte or utf8.")
        table = fst.input_symbols()
        self._words = None if table is None else {normalize(plain_name(name)): label for label, name in table if label}
        self._fst = pynini.Fst.from_pywrapfst(fst).project("input")
        if self._words and "#0" in self._words:  # Kaldi's label for backing off
            self._fst.relabel_pairs(*[[(self._words.pop("#0"), 0)]] * 2)
        self._add: Any = min if fst.arc_type() == "standard" else lambda a, b: -np.logaddexp(-a, -b)
        self._scale, self._token_type = scale, token_type
        self._arcs = cache(self._read_arcs)
        self._closure = cache(self._find_closure)
        self.step = cache(self._step)
        start: Subset = ((self._fst.start(), 0.0),) if self._fst.start() >= 0 else ()
        self.start = self._past("<s>", self._after(start, None))

    @property
    def reads_words(self) -> bool:
        return self._words is not None

    def _step(self, state: Subset, position: int, token: str) -> tuple[Hashable, float]:
        for label in self._labels(token):
            state = self._after(state, label)
        if not state:
            return DEAD
        least = min(cost for _, cost in state)
        return tuple((own, round(cost - least, 7)) for own, cost in state), -self._scale * least

    def final(self, state: Subset) -> float:
        total = math.inf
        for own, cost in self._past("</s>", state):
            total = self._add(total, cost + float(self._fst.final(own)))
        return -self._scale * total if total < math.inf else -math.inf

    def _labels(self, token: str) -> Sequence[int]:
        if self._words is None:
            return list(token.encode() if self._token_type == "byte" else map(ord, token))
        return [self._words.get(normalize(token), self._words.get("<unk>", self._words.get("<UNK>", -1)))]

    def _past(self, mark: str, state: Subset) -> Subset:
        """An n-gram model may spell the sentence's ends."""
        return (self._words and mark in self._words and self._after(state, self._words[mark])) or state

    def _after(self, state: Subset, label: int | None) -> Subset:
        moved = (
            state
            if label is None
            else [(to, cost + more) for own, cost in state for to, more in self._arcs(own).get(label, ())]
        )
        return self._summed((to, cost + more) for own, cost in moved for to, more in self._closure(own))

    def _summed(self, pairs: Iterable[tuple[int, float]]) -> Subset:
        totals: dict[int, float] = {}
        for state, cost in pairs:
            totals[state] = self._add(totals[state], cost) if state in totals else cost
        return tuple(sorted(pair for pair in totals.items() if pair[1] < math.inf))

    def _read_arcs(self, state: int) -> dict[int, list[tuple[int, float]]]:
        arcs: dict[int, list[tuple[int, float]]] = {}
        for arc in self._fst.arcs(state):
            arcs.setdefault(arc.ilabel, []).append((arc.nextstate, float(arc.weight)))
        return arcs

    def _find_closure(self, state: int) -> Subset:
        """The states that epsilon arcs lead to, by Mohri's 2002 shortest-distance algorithm."""
        totals, pending = {state: 0.0}, {state: 0.0}
        for _ in range(1000 * self._fst.num_states()):
            if not pending:
                return tuple(totals.items())
            own = next(iter(pending))
            cost = pending.pop(own)
            for to, more in self._arcs(own).get(0, ()):
                if (total := self._add(totals.get(to, math.inf), cost + more)) < totals.get(to, math.inf) - 1e-9:
                    totals[to], pending[to] = total, self._add(pending.get(to, math.inf), cost + more)
        raise InputError("the FST has an epsilon cycle whose weight grows without end. Remove it.")
