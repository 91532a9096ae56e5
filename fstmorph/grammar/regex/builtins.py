"""foma's built-in functions, by name and number of arguments."""

from collections.abc import Callable, Iterator

import numpy as np
import pywrapfst

from fstmorph.grammar.calculus.composition import compose, left_quotient, right_quotient
from fstmorph.grammar.calculus.labels import IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import ANYTHING, Net, has, language, machine, optimized, string, with_copies
from fstmorph.grammar.calculus.operators import (
    complement,
    concat,
    contains,
    intersect,
    lower,
    minus,
    plus,
    union,
    unweighted,
)
from fstmorph.runtime.errors import GrammarError


def equal_substrings(net: Net, left: Net, right: Net) -> Net:
    """Keep the paths whose lower string has the same thing between each two delimiters, as reduplication does."""
    plain = complement(contains(union(language(left, "a delimiter"), language(right, "a delimiter"))))

    def repeating(inner: Net) -> Net:
        once = concat(left, inner, right, plain)
        return concat(plain, once, plus(once))

    delimited = intersect(unweighted(lower(net)), repeating(plain))
    firsts = intersect(right_quotient(left_quotient(concat(plain, left), delimited), concat(right, ANYTHING)), plain)
    lasts = intersect(left_quotient(concat(ANYTHING, left), right_quotient(delimited, concat(right, plain))), plain)
    copied = intersect(firsts, lasts)
    if has(copied.fst, pywrapfst.CYCLIC) or IDENTITY_LABEL in copied.arcs.inputs:
        raise GrammarError("_eq needs a finite set of strings between its delimiters. Limit their length and letters.")
    equal = union(*(intersect(delimited, repeating(string(labels))) for labels in _strings(copied)))
    return compose(net, complement(minus(delimited, equal)))


def _strings(net: Net) -> Iterator[tuple[int, ...]]:
    arcs = net.arcs
    pending: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    while pending:
        state, labels = pending.pop()
        if arcs.finals[state] < np.inf:
            yield labels
        for arc in range(arcs.starts[state], arcs.starts[state + 1]):
            pending.append((arcs.targets[arc], (*labels, int(arcs.inputs[arc]))))


def all_final(net: Net) -> Net:
    return net if net.is_empty else net.like(machine(net.arcs._replace(finals=np.zeros_like(net.arcs.finals))))


def closed(net: Net) -> Net:
    arcs = net.arcs
    is_open = np.isin(arcs.inputs, [UNKNOWN_LABEL, IDENTITY_LABEL]) | (arcs.outputs == UNKNOWN_LABEL)
    return Net(optimized(machine(with_copies(arcs, [], ~is_open))), net.sigma)


BUILTINS: dict[tuple[str, int], Callable[..., Net]] = {
    ("_eq", 3): equal_substrings,
    ("_allfinal", 1): all_final,
    ("_close", 1): closed,
}
