"""What two builds of a grammar answer differently.

Whether two transducers are equivalent can't be decided in general. But whether they have the same paths can, and an
answer can only differ on a path that one of them lacks. So those paths are taken from the shortest on, and both
models are asked about their two sides. If there is no such path, the models are the same.
"""

import heapq
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.fst.openfst import import_pynini
from fstmorph.fst.shortest import shortest_paths
from fstmorph.fst.symbols import IDENTITY_LABEL, UNKNOWN_LABEL, spelling_of
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError, TruncatedLookup

# These are judgements.
MOST_TRIED_PATHS = 5_000  # of those that one model lacks
COST_TOLERANCE = 1e-3  # sums of 32-bit weights differ with the order of their terms
QUERIES_AT_ONCE = 500
FIRST_STRANGE_LETTER = 0x4E00  # a letter from here on stands for "any other symbol" in an example


class Difference(NamedTuple):
    """A query, and the answers with their costs that only the old model has, or only the new one."""

    query: str
    is_analysis: bool
    lost: dict[str, float]
    gained: dict[str, float]


@dataclass(frozen=True, slots=True)
class Comparison:
    """What `diff` has found. It is true if there is any difference.

    Attributes:
        differences: In the order of the words, or the shortest first.
        is_complete: Whether nothing else differs. With no word list, that can't always be told.
    """

    differences: tuple[Difference, ...]
    is_complete: bool

    def __bool__(self) -> bool:
        return bool(self.differences)


def diff(
    old: Model, new: Model, queries: Iterable[str] | None = None, *, generate: bool = False, most: int | None = None
) -> Comparison:
    """Compare the answers of two models.

    Args:
        old: One model.
        new: The other.
        queries: Words to look up in both. Without them, the shortest examples of two compiled grammars are found.
        generate: Whether the queries are analyses.
        most: How many differences to find. By default, all of the queries', or else 20.

    Raises:
        InputError: There are no queries, and a model isn't a compiled grammar.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", TruncatedLookup)  # both models are cut off alike
        if queries is None:
            return _by_examples(old, new, most or 20)
        distinct = iter(dict.fromkeys(queries))
        blocks = iter(lambda: list(islice(distinct, QUERIES_AT_ONCE)), [])
        found = (difference for block in blocks for difference in _differences(old, new, block, generate))
        differences = tuple(islice(found, most))
        return Comparison(differences, is_complete=next(found, None) is None)


def _differences(old: Model, new: Model, queries: Sequence[str], generate: bool) -> Iterator[Difference]:
    for query in queries:
        before, after = (_answers(model, query, generate) for model in (old, new))
        lost, gained = _lacking(before, after), _lacking(after, before)
        if lost or gained:
            yield Difference(query, generate, lost, gained)


def _answers(model: Model, query: str, generate: bool) -> dict[str, float]:
    if generate:
        candidates = model.morphology.look_up_analysis(model.checked(query))
        return {candidate.form: candidate.cost for candidate in reversed(candidates)}
    return {candidate.analysis: candidate.cost for candidate in reversed(model.lookup(query))}


def _lacking(answers: dict[str, float], others: dict[str, float]) -> dict[str, float]:
    return {
        text: cost for text, cost in sorted(answers.items()) if abs(cost - others.get(text, np.inf)) > COST_TOLERANCE
    }


def _by_examples(old: Model, new: Model, most: int) -> Comparison:
    if any(model.morphology.has_learned_guesser or len(model.morphology.grammars) != 1 for model in (old, new)):
        raise InputError("only compiled grammars can be compared as a whole. Give a list of words, with --words.")
    import_pynini()
    from fstmorph.grammar.calculus.comparing import own_paths

    grammars = [model.morphology.grammars[0] for model in (old, new)]
    found: dict[tuple[str, bool], Difference] = {}
    is_complete = True
    for both in own_paths(grammars[0].transducer, grammars[1].transducer):
        for grammar, transducer in zip(grammars, both, strict=True):
            examples = _examples(transducer, grammar.transducer)
            before = len(found)
            for sides in islice(examples, MOST_TRIED_PATHS):
                analysis, form = map(grammar.form_accents.decode, sides)
                # A path is shown by its word. Only a flag on one side alone makes the other direction differ too.
                for query, generate in ((form, False), (analysis, True)):
                    if difference := found.get((query, generate)) or next(
                        _differences(old, new, [query], generate), None
                    ):
                        found[query, generate] = difference
                        break
                if len(found) - before > most:
                    break
            is_complete &= next(examples, None) is None
        if found:
            break
    shortest = sorted(found.values(), key=lambda difference: (len(difference.query), difference.query))
    return Comparison(tuple(shortest[:most]), is_complete and len(found) <= most)


def _examples(paths: Transducer, whole: Transducer) -> Iterator[tuple[str, str]]:
    """Yield the two sides of the shortest paths whose flags succeed in either direction."""
    taken = {*paths.symbols.names, *whole.symbols.names}
    strange = next(letter for point in range(FIRST_STRANGE_LETTER, 0xD800) if (letter := chr(point)) not in taken)
    names = list(map(spelling_of, paths.symbols.names))
    names[UNKNOWN_LABEL] = names[IDENTITY_LABEL] = strange

    def sides(transducer: Transducer) -> Iterator[tuple[str, str]]:
        arcs = transducer.arcs
        for path in shortest_paths(arcs, transducer.symbols.flags):
            read, written = (
                "".join(names[label] for label in side[path].tolist()) for side in (arcs.inputs, arcs.outputs)
            )
            yield read, written

    downward = sides(paths)
    upward = ((analysis, form) for form, analysis in sides(paths.inverse)) if paths.symbols.flags.size else iter(())
    seen = set()
    for pair in heapq.merge(downward, upward, key=lambda pair: len(pair[1])):
        if pair not in seen:
            seen.add(pair)
            yield pair
