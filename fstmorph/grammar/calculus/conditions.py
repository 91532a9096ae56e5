"""Operators that state a condition on a string, such as what it contains. Each is defined by the plain operators."""

from fstmorph.grammar.calculus.net import ANY, ANYTHING, Net, require_language
from fstmorph.grammar.calculus.operators import complement, concat, intersect, minus, plus, union


def term_complement(net: Net) -> Net:
    r"""Return `\A`: every single symbol that the network lacks."""
    return minus(ANY, net)


def implies(first: Net, second: Net) -> Net:
    """Return `A → B`: the strings that are in the second language if they are in the first."""
    return union(complement(first), second)


def implies_both_ways(first: Net, second: Net) -> Net:
    """Return `A ↔ B`: the strings that are in both languages, or in neither."""
    return intersect(implies(first, second), implies(second, first))


def contains(net: Net) -> Net:
    """Return `$A`: the strings with a match somewhere in them."""
    return concat(ANYTHING, net, ANYTHING)


def contains_one(net: Net) -> Net:
    """Return `$.A`: the strings with exactly one match. Matches that overlap count separately."""
    more = plus(ANY)
    match_at_start = concat(net, ANYTHING)
    # Two matches either start at different places, or start together and end apart.
    starting_apart = intersect(match_at_start, concat(more, match_at_start))
    ending_apart = intersect(net, concat(net, more))
    two_matches = union(starting_apart, ending_apart)
    return minus(contains(net), contains(two_matches))


def contains_at_most_one(net: Net) -> Net:
    """Return `$?A`: the strings with one match or none."""
    return union(contains_one(net), complement(contains(net)))


def precedes(first: Net, second: Net) -> Net:
    """Return `A < B`: the strings in which no match of the first language comes after a match of the second."""
    for operand in (second, first):
        require_language(operand, "an operand of <")
    return complement(contains(concat(second, ANYTHING, first)))


def follows(first: Net, second: Net) -> Net:
    """Return `A > B`, which is `B < A`."""
    return precedes(second, first)
