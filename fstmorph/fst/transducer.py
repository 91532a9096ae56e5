"""A weighted transducer that owns its symbols, and runs without Pynini."""

import pathlib
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from fstmorph.fst import dot, openfst, picture
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.flags import FLAG
from fstmorph.fst.merging import merged
from fstmorph.fst.request import OVERFLOWED, Answers, Request
from fstmorph.fst.symbols import IDENTITY_LABEL, SPECIAL, UNKNOWN_LABEL, Symbols, splitter
from fstmorph.runtime.errors import TruncatedLookup, shorten
from fstmorph.runtime.files import PathLike
from fstmorph.runtime.kernels import Arrays, Bools, Ints, as_text, narrowed, offsets, sizes_of

OPEN = (UNKNOWN_LABEL, IDENTITY_LABEL)


class Path(NamedTuple):
    """One answer at its least cost. `free` spells the free symbols that it took, and `input` all that it read."""

    cost: float
    output: str
    free: str = ""
    input: str = ""


class Found(NamedTuple):
    """`truncated` is true if there are more paths, and `overflowed` if that is not just because of a cycle."""

    paths: list[Path]
    truncated: bool
    overflowed: bool


@dataclass(frozen=True, eq=False, repr=False)
class Transducer:
    symbols: Symbols
    arcs: Arcs

    def __post_init__(self) -> None:
        if not self.arcs.is_sound(len(self.symbols)):
            raise ValueError("the arcs refer to states or labels that don't exist")

    def __repr__(self) -> str:
        return f"<Transducer: {len(self.arcs.finals):,} states, {len(self.arcs.inputs):,} arcs>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return dot.for_notebook(repr(self), self.to_dot)

    def to_dot(self) -> str:
        return picture.as_dot(self.symbols, self.arcs)

    def draw(self, path: PathLike) -> None:
        """Write a picture as SVG, PNG, PDF or DOT, by the file's ending."""
        dot.write(self.to_dot(), pathlib.Path(path))

    def part(self, word: str) -> "Transducer | None":
        """The paths that have this word on their input side, with any tags; or else those that write it."""
        for side in (self, self.inverse):
            query = self.symbols.encode(side.segment(word)).tolist()
            free = range(len(SPECIAL), self.symbols.first_character)
            steps = [(at, label, at + 1) for at, own in enumerate(query) for label in ((own,) if own > 0 else OPEN)]
            steps += [(at, label, at) for at in range(len(query) + 1) for label in free]
            sources, labels, targets = np.array(steps, np.int64).reshape(-1, 3).T
            finals = np.array([np.inf] * len(query) + [0])
            reader = Arcs.sorted(sources, labels, labels, targets, np.zeros(len(steps)), finals)
            if (fst := openfst.to_fst(reader) @ openfst.to_fst(side.arcs)).num_states():
                fst = fst.rmepsilon() if side is self else fst.rmepsilon().invert()
                return Transducer(self.symbols, merged(openfst.from_fst(fst)))
        return None

    def apply(self, query: str | Sequence[str]) -> list[Path]:
        """What the query maps to, cheapest first. A string is split into symbols by longest match.

        Of endless answers, it gives those that go round no cycle twice.
        """
        symbols = self.segment(query) if isinstance(query, str) else query
        if any(len(symbol) != 1 and symbol not in self.readable for symbol in symbols):
            return []
        return _reported(self.search(Request(self.symbols.encode(symbols), visits=2)), "".join(symbols))

    def expand(self, query: Sequence[str], free: Iterable[str]) -> list[Path]:
        """Apply to the query with some of the `free` multi-character symbols put in: a lemma with each of its tags.

        A string is taken as characters, so text that spells a tag is still text.
        """
        mask = self._mask(frozenset(free))
        return _reported(self.search(Request(self.symbols.encode(query), mask, needs_free=True)), "".join(query))

    def pairs(self) -> list[tuple[str, str]]:
        """Every input with each of its outputs, cheapest first. An unknown character is spelled `?`."""
        found = self.search(Request(self.symbols.encode(""), np.ones(len(self.symbols), np.bool_), visits=2))
        return [(path.free, path.output) for path in _reported(found, "?*")]

    def search(self, request: Request) -> Found:
        [answers] = self.answers(request, np.array([0, len(request.query)]))
        text, outcome = as_text(answers.letters), int(answers.outcomes[0])
        paths = [
            Path(cost, text[start:output], text[output + 1 : free], text[free + 1 : stop])
            for cost, (start, output, free, stop, _) in zip(answers.costs.tolist(), answers.paths.tolist(), strict=True)
        ]
        return Found(paths, bool(outcome), outcome == OVERFLOWED)

    def answers(self, request: Request, bounds: Ints) -> Iterator[Answers]:
        """To many queries, which is much faster than one by one."""
        from fstmorph.fst.walk import walks

        return walks(self.arcs, self.symbols, self._lookahead, request, bounds)

    def encoded(self, queries: Sequence[str]) -> tuple[Ints, Ints]:
        """The labels and bounds of these strings, split into symbols as `apply` splits them."""
        joined = "".join(queries)
        if not any(name in joined for name in self.readable):
            return self.symbols.encode_all(queries)
        split = list(map(self.segment, queries))
        return self.symbols.encode(chain.from_iterable(split)), offsets(sizes_of(split))

    @cached_property
    def _mask(self) -> Callable[[frozenset[str]], Bools]:
        symbols = self.symbols
        return lru_cache(64)(lambda free: symbols.mask(free)[: symbols.first_character])

    @cached_property
    def readable(self) -> frozenset[str]:
        """The multi-character symbols that a query may hold. One that is only ever written is no such symbol."""
        read = np.bincount(self.arcs.inputs, minlength=len(self.symbols)) > 0
        is_open = read[UNKNOWN_LABEL] or read[IDENTITY_LABEL]
        names = (name for name in self.symbols.multicharacter if is_open or read[self.symbols.labels[name]])
        return frozenset(name for name in names if not FLAG.fullmatch(name))

    @cached_property
    def is_open(self) -> bool:
        """Whether it reads or writes characters outside its alphabet."""
        return any(np.isin(side, OPEN).any() for side in (self.arcs.inputs, self.arcs.outputs))

    @cached_property
    def segment(self) -> Callable[[str], list[str]]:
        return splitter(self.readable)

    @cached_property
    def _lookahead(self) -> Ints:
        from fstmorph.fst.lookahead import lookahead

        return lookahead(self.arcs, self.symbols.first_character)

    @cached_property
    def inverse(self) -> "Transducer":
        """The same pairs at the same costs, read from the output side."""
        arcs = self.arcs
        swapped = Arcs.sorted(arcs.sources(), arcs.outputs, arcs.inputs, arcs.targets, arcs.weights, arcs.finals)
        return Transducer(self.symbols, swapped)

    def to_fst(self) -> openfst.Fst:
        """A `pynini.Fst` with symbol tables. To OpenFst, flags and the open symbols are ordinary labels."""
        table = openfst.symbol_table(self.symbols.names[1:])
        return openfst.to_fst(self.arcs).set_input_symbols(table).set_output_symbols(table)

    @staticmethod
    def from_fst(fst: openfst.Fst, symbols: Symbols) -> "Transducer":
        """Take over a `pynini.Fst` whose labels are those of `symbols`."""
        return Transducer(symbols, openfst.from_fst(fst))

    def to_arrays(self, name: str) -> Arrays:
        return {f"{name}.{field}": narrowed(array) for field, array in self.arcs._asdict().items()}

    @staticmethod
    def from_arrays(name: str, symbols: Iterable[str], arrays: Arrays) -> "Transducer":
        *integers, weights, finals = (arrays[f"{name}.{field}"] for field in Arcs._fields)
        starts, inputs, outputs, targets = (array.astype(np.int32, copy=False) for array in integers)
        weights, finals = weights.astype(np.float32, copy=False), finals.astype(np.float32, copy=False)
        return Transducer(Symbols(symbols), Arcs(starts, inputs, outputs, targets, weights, finals))


def _reported(found: Found, query: str) -> list[Path]:
    if found.truncated:
        warnings.warn(f"{shorten(query)} has more answers than are given", TruncatedLookup, stacklevel=3)
    return found.paths
