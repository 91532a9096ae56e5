"""A weighted transducer that owns its symbols, and runs without Pynini.

`apply` looks one query up: a generator maps `cat+N+Pl` to `cats`, and its `inverse` maps `cats` back. `search` and
`answers` take a `Request`, which can ask for more, and for many queries at once.
"""

import pathlib
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from fstmorph.fst import openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.flags import FLAG
from fstmorph.fst.lookahead import NO_LOOKAHEAD, lookahead
from fstmorph.fst.request import COMPLETE, OVERFLOWED, Answers, Request
from fstmorph.fst.symbols import IDENTITY_LABEL, SPECIAL, UNKNOWN_LABEL, Symbols, splitter
from fstmorph.fst.walk import answer_blocks
from fstmorph.runtime.errors import TruncatedLookup, shorten
from fstmorph.runtime.files import PathLike
from fstmorph.runtime.kernels import Arrays, Bools, Ints, as_text, narrowed, offsets, sizes_of

OPEN_LABELS = (UNKNOWN_LABEL, IDENTITY_LABEL)  # they stand for the characters outside the alphabet

# Making the lookahead takes longer than a few small queries do without it, so those are tried first. Both values are
# judgements, and change only the speed.
ARCS_PER_BLIND_QUERY = 2000
MOST_BLIND_WORK = 30_000  # for each query, as a `Request` counts it


class Path(NamedTuple):
    """One answer to a query.

    Attributes:
        cost: The least cost of any path that gives this answer.
        output: What the path wrote.
        free: The symbols that the search put into the query, such as a lemma's tags. `apply` leaves it empty.
        input: The query with those symbols in it. `apply` leaves it empty.
    """

    cost: float
    output: str
    free: str = ""
    input: str = ""


class SearchResult(NamedTuple):
    """The answers to one query, cheapest first, and whether they are all that there are."""

    paths: list[Path]
    truncated: bool  # there are more paths
    overflowed: bool  # and that is because a limit was reached, not just because of a cycle


@dataclass(frozen=True, eq=False, repr=False)
class Transducer:
    """A weighted finite-state transducer, which maps strings to strings at a cost. It never changes.

    A small one draws itself in a notebook.

    Attributes:
        symbols: Its alphabet.
        arcs: Its states and arcs, with the labels of that alphabet.
    """

    symbols: Symbols
    arcs: Arcs

    def __post_init__(self) -> None:
        if not self.arcs.is_sound(len(self.symbols)):
            raise ValueError("the arcs refer to states or labels that don't exist")

    def __repr__(self) -> str:
        return f"<Transducer: {len(self.arcs.finals):,} states, {len(self.arcs.inputs):,} arcs>"

    def apply(self, query: str | Sequence[str]) -> list[Path]:
        """Return what the query maps to, cheapest first.

        Of endless answers, it gives those that go round no cycle twice.

        Args:
            query: A list of symbols, or a string, which is split into symbols by longest match.

        Returns:
            A path for each distinct output. There are none if the transducer doesn't accept the query.

        Warns:
            TruncatedLookup: The query has more answers than are given.
        """
        symbols = self.segment(query) if isinstance(query, str) else query
        if any(len(symbol) != 1 and symbol not in self.readable for symbol in symbols):
            return []
        result = self.search(Request(self.symbols.encode(symbols), visits=2))
        _warn_if_truncated(result, "".join(symbols))
        return result.paths

    def pairs(self) -> list[tuple[str, str]]:
        """Return every input with each of its outputs, cheapest first. An unknown character is spelled `?`.

        Warns:
            TruncatedLookup: There are more pairs than are given.
        """
        all_free = np.ones(len(self.symbols), np.bool_)
        result = self.search(Request(self.symbols.encode(""), all_free, visits=2))
        _warn_if_truncated(result, "?*")
        return [(path.free, path.output) for path in result.paths]

    def search(self, request: Request) -> SearchResult:
        """Return the answers to a request that has one query."""
        [answers] = self.answers(request, np.array([0, len(request.query)]))
        text = as_text(answers.letters)
        paths = []
        for cost, row in zip(answers.costs.tolist(), answers.paths.tolist(), strict=True):
            start, output_stop, free_stop, stop, _ = row
            output = text[start:output_stop]
            paths.append(Path(cost, output, text[output_stop + 1 : free_stop], text[free_stop + 1 : stop]))
        outcome = int(answers.outcomes[0])
        return SearchResult(paths, truncated=outcome != COMPLETE, overflowed=outcome == OVERFLOWED)

    def answers(self, request: Request, bounds: Ints) -> Iterator[Answers]:
        """Yield the answers to many queries, in blocks. That is much faster than asking one by one.

        Query number i is `request.query[bounds[i] : bounds[i + 1]]`.
        """
        if "_lookahead" not in vars(self) and (blocks := self._blind_answers(request, bounds)):
            return iter(blocks)
        return answer_blocks(self.arcs, self.symbols, self._lookahead, request, bounds)

    def _blind_answers(self, request: Request, bounds: Ints) -> list[Answers] | None:
        """Return the answers as found with no lookahead, or None if there have been too many queries or one is cut."""
        query_count = len(bounds) - 1
        if len(list(islice(self._blind_turns, query_count))) < query_count:
            return None
        brief = request._replace(most_work=min(request.most_work, MOST_BLIND_WORK))
        blocks = list(answer_blocks(self.arcs, self.symbols, NO_LOOKAHEAD, brief, bounds))
        return blocks if all((block.outcomes == COMPLETE).all() for block in blocks) else None

    @cached_property
    def _blind_turns(self) -> Iterator[int]:
        """An item for each query that may still be tried with no lookahead."""
        return iter(range(len(self.arcs.inputs) // ARCS_PER_BLIND_QUERY))

    def encoded(self, queries: Sequence[str]) -> tuple[Ints, Ints]:
        """Return the labels and bounds of these strings for `answers`, split into symbols as `apply` splits them."""
        joined = "".join(queries)
        if not any(name in joined for name in self.readable):
            return self.symbols.encode_all(queries)
        segmented = list(map(self.segment, queries))
        return self.symbols.encode(chain.from_iterable(segmented)), offsets(sizes_of(segmented))

    @cached_property
    def is_read(self) -> Bools:
        """By label, whether any arc reads it."""
        is_read = np.zeros(len(self.symbols), np.bool_)
        is_read[self.arcs.inputs] = True
        return is_read

    @cached_property
    def readable(self) -> frozenset[str]:
        """The multi-character symbols that a query may hold.

        Flag diacritics aren't among them. Nor are symbols that are only ever written, unless the input side is open.
        """
        is_read = self.is_read
        names = [name for name in self.symbols.multicharacter if not FLAG.fullmatch(name)]
        if is_read[UNKNOWN_LABEL] or is_read[IDENTITY_LABEL]:
            return frozenset(names)
        return frozenset(name for name in names if is_read[self.symbols.labels[name]])

    @cached_property
    def segment(self) -> Callable[[str], list[str]]:
        """A function that splits a query into symbols, by longest match."""
        return splitter(self.readable)

    @cached_property
    def is_open(self) -> bool:
        """Whether it reads or writes characters outside its alphabet."""
        return any(np.isin(side, OPEN_LABELS).any() for side in (self.arcs.inputs, self.arcs.outputs))

    @cached_property
    def _lookahead(self) -> Ints:
        return lookahead(self.arcs, self.symbols.first_character)

    @cached_property
    def inverse(self) -> "Transducer":
        """The transducer that has the same pairs at the same costs, read from the output side."""
        return Transducer(self.symbols, self.arcs.inverted())

    def part(self, word: str) -> "Transducer | None":
        """Return the paths of one lemma or form, as a transducer that is small enough to draw.

        Args:
            word: What the paths read, with any tags put in. If no path reads it, what they write.

        Returns:
            The transducer of those paths, or None if the word is on neither side.

        Raises:
            DependencyError: Pynini isn't installed.
        """
        from fstmorph.fst.merging import merged

        paths = self._paths_that_read(word)
        if not paths.num_states():
            paths = self.inverse._paths_that_read(word).invert()
        if not paths.num_states():
            return None
        return Transducer(self.symbols, merged(openfst.from_fst(paths)))

    def _paths_that_read(self, word: str) -> openfst.Fst:
        acceptor = _acceptor_with_any_tags(self.symbols, self.segment(word))
        return (openfst.to_fst(acceptor) @ openfst.to_fst(self.arcs)).rmepsilon()

    def draw(self, path: PathLike) -> None:
        """Write a picture of the transducer, with its cheapest path standing out.

        Args:
            path: The file to write. Its ending gives the format: `.svg`, `.png`, `.pdf` or `.dot`.

        Raises:
            InputError: The transducer is too large to draw, or the ending is none of those.
            DependencyError: Graphviz isn't installed, and the format needs it.
            OutputError: Graphviz failed, or the file cannot be written.
        """
        from fstmorph.fst import dot

        dot.write(self.to_dot(), pathlib.Path(path))

    def to_dot(self) -> str:
        """Return the picture that `draw` writes, as source for Graphviz."""
        from fstmorph.fst import picture

        return picture.as_dot(self.symbols, self.arcs)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from fstmorph.fst import dot

        return dot.for_notebook(repr(self), self.to_dot)

    def to_fst(self) -> openfst.Fst:
        """Return the transducer as a `pynini.Fst` with symbol tables.

        To OpenFst, flag diacritics and the symbols for unknown characters are ordinary labels.

        Raises:
            DependencyError: Pynini isn't installed.
        """
        table = openfst.symbol_table(self.symbols.names[1:])  # the table has a name of its own for epsilon
        return openfst.to_fst(self.arcs).set_input_symbols(table).set_output_symbols(table)

    @staticmethod
    def from_fst(fst: openfst.Fst, symbols: Symbols) -> "Transducer":
        """Return the transducer for a `pynini.Fst` whose labels are those of `symbols`."""
        return Transducer(symbols, openfst.from_fst(fst))

    def to_arrays(self, name: str) -> Arrays:
        """Return the arcs for saving, as arrays called `NAME.starts`, `NAME.inputs` and so on."""
        return {f"{name}.{field}": narrowed(array) for field, array in self.arcs._asdict().items()}

    @staticmethod
    def from_arrays(name: str, symbols: Iterable[str], arrays: Arrays) -> "Transducer":
        """Return the transducer that `to_arrays` saved under this name, given the names of its symbols."""
        arcs = Arcs(
            starts=arrays[f"{name}.starts"].astype(np.int32, copy=False),
            inputs=arrays[f"{name}.inputs"].astype(np.int32, copy=False),
            outputs=arrays[f"{name}.outputs"].astype(np.int32, copy=False),
            targets=arrays[f"{name}.targets"].astype(np.int32, copy=False),
            weights=arrays[f"{name}.weights"].astype(np.float32, copy=False),
            finals=arrays[f"{name}.finals"].astype(np.float32, copy=False),
        )
        return Transducer(Symbols(symbols), arcs)


def _acceptor_with_any_tags(symbols: Symbols, word: Sequence[str]) -> Arcs:
    """Return an acceptor of the word's symbols, with any multi-character symbols before, between and after them."""
    rows = []  # source, label, target; a state is a position in the word
    for position, label in enumerate(symbols.encode(word).tolist()):
        matching_labels = (label,) if label > 0 else OPEN_LABELS
        rows += [(position, matching, position + 1) for matching in matching_labels]
    for position in range(len(word) + 1):
        rows += [(position, tag, position) for tag in range(len(SPECIAL), symbols.first_character)]
    sources, labels, targets = np.array(rows, np.int64).reshape(-1, 3).T
    finals = np.array([np.inf] * len(word) + [0])
    return Arcs.sorted(sources, labels, labels, targets, np.zeros(len(rows)), finals)


def _warn_if_truncated(result: SearchResult, query: str) -> None:
    if result.truncated:
        warnings.warn(f"{shorten(query)} has more answers than are given", TruncatedLookup, stacklevel=3)
