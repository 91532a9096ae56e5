"""What a lattice can be multiplied by: a text, features that words share, and a user's FST.

Each class is a `product.Automaton`.
"""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from fstmorph.fst.openfst import Fst, import_pynini, plain_name
from fstmorph.fst.symbols import EPSILON_LABEL
from fstmorph.lattice.product import Automaton
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import Features, conflict
from fstmorph.text.joints import Joints
from fstmorph.text.sentence import Sentence

Subset = tuple[tuple[int, float], ...]  # states of an FST, each with its cost beyond the best one's
DEAD_END = (None, -math.inf)  # the step that ends a path

NO_LABEL = -1  # for a word that the FST can't read
BACK_OFF = "#0"  # Kaldi's symbol for the arc to a shorter n-gram
COST_DECIMALS = 7  # subsets whose costs differ only by rounding must be one state; about a 32-bit weight's precision
LEAST_COST_CHANGE = 1e-9  # a tolerance: the sum around an epsilon cycle has converged once it gains less
MAX_VISITS_PER_STATE = 1000  # a safety bound, past which an epsilon cycle is taken not to converge


@frozen(slots=True)
class ExactText:
    """Accepts one text, read in pieces. A state is an offset in it."""

    text: str
    start: Hashable = 0

    def step(self, state: int, position: int, token: str) -> tuple[Hashable, float]:
        if not self.text.startswith(token, state):
            return DEAD_END
        return state + len(token), 0.0

    def final(self, state: int) -> float:
        return 0.0 if state == len(self.text) else -math.inf


@frozen(slots=True)
class SharedValue:
    """Accepts a path if the words at these positions have a value in common. A token is a word's set of values.

    A state is the values that all tied words so far have. It is None before the first of them, and again after the
    last, so that the nodes there aren't split.
    """

    positions: Collection[int]
    start: Hashable = None

    def step(self, state: frozenset[str] | None, position: int, token: frozenset[str]) -> tuple[Hashable, float]:
        if position not in self.positions:
            return state, 0.0
        shared = token if state is None else state & token
        if not shared:
            return DEAD_END
        if position == max(self.positions):
            return None, 0.0
        return shared, 0.0

    def final(self, state: frozenset[str] | None) -> float:
        return 0.0


@frozen(slots=True)
class NoConflict:
    """Accepts a path if two words conflict in no feature. A token is the items of a word's `Features`.

    A state is the first word's token while the second is awaited, and else None.
    """

    first: int
    second: int
    start: Hashable = None

    def step(self, state: Any, position: int, token: Any) -> tuple[Hashable, float]:
        if position == self.first:
            return token, 0.0
        if position != self.second:
            return state, 0.0
        features: Features = dict(state)
        return DEAD_END if conflict(features, dict(token)) else (None, 0.0)

    def final(self, state: Any) -> float:
        return 0.0


class _Held(NamedTuple):
    """A form whose spacing depends on the next one."""

    form: str
    is_written: bool  # as part of a token with the word before


class TextWriter:
    """Reads forms, and feeds the text that they make, spaces and all, to an automaton that reads text.

    A word that has joints with the next is held back for a step, so that `di` and `il` are fed as `del`.
    A state is the reader's state and the word held back, if there is one.
    """

    def __init__(self, reader: Automaton, sentence: Sentence, joints: Joints) -> None:
        self._reader = reader
        self._sentence = sentence
        self._joints = joints
        self._may_join = {(position, form) for position, form, _ in joints}
        # A multiword token is written whole at its last word, and the others write nothing.
        self._token_texts: dict[int, str] = {}
        for token in sentence.multiword_tokens:
            self._token_texts |= dict.fromkeys(range(token.start, token.stop), "")
            self._token_texts[token.stop - 1] = token.form + sentence.words[token.stop - 1].space_after
        self.start = reader.start, None

    def step(self, state: tuple[Hashable, _Held | None], position: int, form: str) -> tuple[Hashable, float]:
        """Feed the reader the text that this form settles, and hold the form back if it may join the next."""
        reader_state, held = state
        words = self._sentence.words
        text = self._sentence.space_before if position == 0 else ""
        is_written = False
        if held:
            joint = self._joints.get((position - 1, held.form, form))
            if joint and joint.token and not held.is_written:
                text += joint.token
                is_written = True
            else:
                text += "" if held.is_written else held.form
                text += joint.spacing if joint else words[position - 1].space_after

        held = _Held(form, is_written) if (position, form) in self._may_join else None
        if not held:
            text += self._token_texts.get(position, ("" if is_written else form) + words[position].space_after)
        reader_state, score = self._reader.step(reader_state, position, normalize(text))
        return (reader_state, held), score

    def final(self, state: tuple[Hashable, _Held | None]) -> float:
        reader_state, _ = state
        return self._reader.final(reader_state)


class DeterminizedFst:
    """An FST's input side, determinized as far as the lattice needs. It reads words if it has symbols, else text.

    A sentence costs what the FST says: the least over its paths, or with log arcs their sum. Its score is that cost
    times minus `scale`. A state is a `Subset`.
    """

    def __init__(self, fst: Fst, scale: float, token_type: str) -> None:
        pynini = import_pynini()
        if not hasattr(fst, "arc_type") or token_type not in ("byte", "utf8"):
            raise InputError("intersect takes a pynini.Fst, with a token_type of byte or utf8.")
        symbols = fst.input_symbols()
        self.reads_words = symbols is not None
        self._word_labels: dict[str, int] = {}
        if self.reads_words:
            self._word_labels = {
                normalize(plain_name(name)): label for label, name in symbols if label != EPSILON_LABEL
            }
        self._fst = pynini.Fst.from_pywrapfst(fst).project("input")
        if BACK_OFF in self._word_labels:
            to_epsilon = [(self._word_labels.pop(BACK_OFF), EPSILON_LABEL)]
            self._fst.relabel_pairs(ipairs=to_epsilon, opairs=to_epsilon)
        self._combine: Callable[[float, float], float] = min if fst.arc_type() == "standard" else _cost_of_either
        self._scale = scale
        self._token_type = token_type

        # These caches belong to the instance, and go when it does.
        self._arcs_from = cache(self._read_arcs)
        self._closure_of = cache(self._find_closure)
        self.step = cache(self._step)

        start: Subset = ((self._fst.start(), 0.0),) if self._fst.start() >= 0 else ()
        self.start = self._after_optional("<s>", self._closed(start))

    def _step(self, state: Subset, position: int, token: str) -> tuple[Hashable, float]:
        """Read a token. Return the next subset, with its costs counted from the least, and the score for that least."""
        for label in self._labels_of(token):
            state = self._after(state, label)
        if not state:
            return DEAD_END
        least = min(cost for _, cost in state)
        subset = tuple((fst_state, round(cost - least, COST_DECIMALS)) for fst_state, cost in state)
        return subset, -self._scale * least

    def final(self, state: Subset) -> float:
        total = math.inf
        for fst_state, cost in self._after_optional("</s>", state):
            total = self._combine(total, cost + float(self._fst.final(fst_state)))
        return -self._scale * total if total < math.inf else -math.inf

    def _labels_of(self, token: str) -> Sequence[int]:
        """Return the labels that the FST reads for a token: one for the word, or those of its bytes or characters."""
        if self.reads_words:
            for word in (normalize(token), "<unk>", "<UNK>"):
                if word in self._word_labels:
                    return [self._word_labels[word]]
            return [NO_LABEL]
        if self._token_type == "byte":
            return list(token.encode())
        return [ord(character) for character in token]

    def _after_optional(self, word: str, subset: Subset) -> Subset:
        """Read this word if the FST can, and otherwise stay. Some n-gram models spell the sentence's ends."""
        if word not in self._word_labels:
            return subset
        return self._after(subset, self._word_labels[word]) or subset

    def _after(self, subset: Subset, label: int) -> Subset:
        """Return the states that this label leads to, along with any epsilon arcs after it."""
        reached = []
        for state, cost in subset:
            for target, arc_cost in self._arcs_from(state).get(label, ()):
                reached.append((target, cost + arc_cost))
        return self._closed(reached)

    def _closed(self, reached: Iterable[tuple[int, float]]) -> Subset:
        """Return these states and all that epsilon arcs lead to from them, each once, in order."""
        totals: dict[int, float] = {}
        for state, cost in reached:
            for target, epsilon_cost in self._closure_of(state):
                total = cost + epsilon_cost
                totals[target] = self._combine(totals[target], total) if target in totals else total
        return tuple(sorted((state, cost) for state, cost in totals.items() if cost < math.inf))

    def _read_arcs(self, state: int) -> dict[int, list[tuple[int, float]]]:
        """Return, by label, the target and cost of each arc that leaves the state."""
        arcs: dict[int, list[tuple[int, float]]] = {}
        for arc in self._fst.arcs(state):
            arcs.setdefault(arc.ilabel, []).append((arc.nextstate, float(arc.weight)))
        return arcs

    def _find_closure(self, start: int) -> Subset:
        """Return the states that epsilon arcs lead to, by Mohri's 2002 shortest-distance algorithm."""
        totals = {start: 0.0}
        pending = {start: 0.0}  # a queue of states, each with what has reached it since its last visit
        for _ in range(MAX_VISITS_PER_STATE * self._fst.num_states()):
            if not pending:
                return tuple(totals.items())
            state = next(iter(pending))
            cost = pending.pop(state)
            for target, arc_cost in self._arcs_from(state).get(EPSILON_LABEL, ()):
                old_total = totals.get(target, math.inf)
                new_total = self._combine(old_total, cost + arc_cost)
                if new_total < old_total - LEAST_COST_CHANGE:
                    totals[target] = new_total
                    pending[target] = self._combine(pending.get(target, math.inf), cost + arc_cost)
        raise InputError("the FST has an epsilon cycle whose weight grows without end. Remove it.")


def _cost_of_either(first: float, second: float) -> float:
    """Add the probabilities that two costs stand for, as the log semiring does."""
    cost: float = -np.logaddexp(-first, -second)
    return cost
