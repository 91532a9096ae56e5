"""foma's built-in functions, such as `_eq(A, %<, %>)`."""

from collections.abc import Callable, Iterator

import numpy as np
import pywrapfst

from fstmorph.grammar.calculus.composition import compose, left_quotient, right_quotient
from fstmorph.grammar.calculus.conditions import contains
from fstmorph.grammar.calculus.labels import IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import ANYTHING, Net, filtered, require_language, string
from fstmorph.grammar.calculus.operators import complement, concat, intersect, lower, minus, plus, union, unweighted
from fstmorph.grammar.calculus.optimizing import fst_of_arcs, has_properties, optimized
from fstmorph.runtime.errors import GrammarError


def equal_substrings(net: Net, left: Net, right: Net) -> Net:
    """Keep the paths whose lower string has the same thing between each two delimiters, as reduplication does.

    With `<` and `>` as the delimiters, `<ab><ab>` stays and `<ab><ba>` goes. Equality isn't a regular property,
    so the candidates are tried one by one, and must be finitely many.
    """
    delimiter = union(require_language(left, "a delimiter"), require_language(right, "a delimiter"))
    plain = complement(contains(delimiter))

    def repeating(content: Net) -> Net:
        """Return the strings with two or more delimited parts, each of them in `content`."""
        part = concat(left, content, right, plain)
        return concat(plain, part, plus(part))

    delimited = intersect(unweighted(lower(net)), repeating(plain))
    from_first_part = left_quotient(concat(plain, left), delimited)
    first_parts = intersect(right_quotient(from_first_part, concat(right, ANYTHING)), plain)
    through_last_part = right_quotient(delimited, concat(right, plain))
    last_parts = intersect(left_quotient(concat(ANYTHING, left), through_last_part), plain)
    candidates = intersect(first_parts, last_parts)
    if has_properties(candidates.fst, pywrapfst.CYCLIC) or IDENTITY_LABEL in candidates.arcs.inputs:
        raise GrammarError("_eq needs a finite set of strings between its delimiters. Limit their length and letters.")
    equal = union(*(intersect(delimited, repeating(string(labels))) for labels in _strings(candidates)))
    return compose(net, complement(minus(delimited, equal)))


def _strings(language: Net) -> Iterator[tuple[int, ...]]:
    """Yield the labels of each string of a language that has no cycle."""
    arcs = language.arcs
    pending: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    while pending:
        state, labels = pending.pop()
        if arcs.finals[state] < np.inf:
            yield labels
        for arc in range(arcs.starts[state], arcs.starts[state + 1]):
            pending.append((arcs.targets[arc], (*labels, int(arcs.inputs[arc]))))


def all_final(net: Net) -> Net:
    """Make every state final, at no cost, so that the network has every prefix of its paths."""
    if net.is_empty:
        return net
    return net.with_arcs(net.arcs._replace(finals=np.zeros_like(net.arcs.finals)))


def closed(net: Net) -> Net:
    """Remove the arcs that have an open symbol, so that the network takes nothing outside its alphabet."""
    arcs = net.arcs
    is_open = np.isin(arcs.inputs, [UNKNOWN_LABEL, IDENTITY_LABEL]) | (arcs.outputs == UNKNOWN_LABEL)
    return Net(optimized(fst_of_arcs(filtered(arcs, ~is_open))), net.sigma)


# By name and number of arguments, as the functions that a script defines are.
BUILTINS: dict[tuple[str, int], Callable[..., Net]] = {
    ("_eq", 3): equal_substrings,
    ("_allfinal", 1): all_final,
    ("_close", 1): closed,
}
