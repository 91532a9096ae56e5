"""What the operators, arrows and constants of a regular expression mean in the calculus."""

from collections.abc import Callable
from typing import NamedTuple

from fstmorph.grammar.calculus import composition, conditions, operators
from fstmorph.grammar.calculus.labels import BOUNDARY, Side
from fstmorph.grammar.calculus.net import ANY, EMPTY_STRING, NOTHING, Net, string
from fstmorph.grammar.calculus.replace import MatchPolicy

CONSTANTS = {"0": EMPTY_STRING, '""': EMPTY_STRING, "?": ANY, ".#.": string([BOUNDARY])}
FOMA_CONSTANTS = {"ε": EMPTY_STRING, "Σ": ANY, "∅": NOTHING}  # to hfst these are letters

# `evaluation` itself applies |, which takes any number of operands, and .o., .O. and .f, which depend on the flags.
UNARY: dict[str, Callable[[Net], Net]] = {
    "~": operators.complement,
    "\\": conditions.term_complement,
    "$": conditions.contains,
    "$.": conditions.contains_one,
    "$?": conditions.contains_at_most_one,
    "*": operators.star,
    "+": operators.plus,
    ".i": operators.invert,
    ".r": operators.reverse,
    ".u": operators.upper,
    ".1": operators.upper,
    ".l": operators.lower,
    ".2": operators.lower,
}
BINARY: dict[str, Callable[[Net, Net], Net]] = {
    ":": operators.cross,
    ".x.": operators.cross,
    "<>": operators.shuffle,
    "<": conditions.precedes,
    ">": conditions.follows,
    "&": operators.intersect,
    "-": operators.minus,
    "→": conditions.implies,
    "↔": conditions.implies_both_ways,
    ".P.": composition.upper_priority_union,
    ".p.": composition.lower_priority_union,
    ".-u.": composition.upper_minus,
    ".-l.": composition.lower_minus,
    "/": operators.ignore,
    "./.": operators.ignore_inside,
    "///": composition.right_quotient,
    "\\\\\\": composition.left_quotient,
}


class Arrow(NamedTuple):
    """What a replace rule's arrow says. The fields are `ReplaceRule`'s. In parentheses, any arrow is optional."""

    reads: tuple[Side, ...]
    match: MatchPolicy = MatchPolicy.ANY
    backward: bool = False


ARROWS = {
    "->": Arrow((Side.UPPER,)),
    "<-": Arrow((Side.LOWER,)),
    "<->": Arrow((Side.UPPER, Side.LOWER)),
    "@->": Arrow((Side.UPPER,), MatchPolicy.LONGEST),
    "@>": Arrow((Side.UPPER,), MatchPolicy.SHORTEST),
    "->@": Arrow((Side.UPPER,), MatchPolicy.LONGEST, backward=True),
    ">@": Arrow((Side.UPPER,), MatchPolicy.SHORTEST, backward=True),
    "<-@": Arrow((Side.LOWER,), MatchPolicy.LONGEST),
    "<@": Arrow((Side.LOWER,), MatchPolicy.SHORTEST),
    "@<-": Arrow((Side.LOWER,), MatchPolicy.LONGEST, backward=True),
    "@<": Arrow((Side.LOWER,), MatchPolicy.SHORTEST, backward=True),
}


class ContextSides(NamedTuple):
    """The sides on which a rule matches the left and the right of its contexts."""

    left: Side
    right: Side


CONTEXT_SIDES = {
    "||": ContextSides(Side.UPPER, Side.UPPER),
    "//": ContextSides(Side.LOWER, Side.UPPER),
    "\\\\": ContextSides(Side.UPPER, Side.LOWER),
    "\\/": ContextSides(Side.LOWER, Side.LOWER),
}
