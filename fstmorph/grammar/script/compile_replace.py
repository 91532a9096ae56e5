"""`compile-replace`, which compiles the regular expressions that stand in a network's own strings.

If the lower side of `bagi+Pl` is `^[{bagi}^2^]`, then after `compile-replace lower` it is `bagibagi` (Beesley and
Karttunen 2000). Each stretch between the two delimiters is compiled, and crossed with what the other side has there.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fstmorph.fst.arcs import ArcColumns, Arcs
from fstmorph.grammar.calculus.assembly import Assembly
from fstmorph.grammar.calculus.net import OPEN, Net, require_language, string
from fstmorph.grammar.calculus.operators import concat, cross, invert
from fstmorph.grammar.regex.evaluation import Environment, RegexEvaluator
from fstmorph.grammar.regex.scanner import read_regex
from fstmorph.grammar.script.statements import Statement
from fstmorph.grammar.source import SourceText
from fstmorph.runtime.errors import GrammarError, shorten
from fstmorph.runtime.kernels import Bools
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS

OPENER = "^["
CLOSER = "^]"
MAX_STRETCHES = 1_000_000  # a safety bound


class _Stretch(NamedTuple):
    """A path from an opener to the next closer, both included."""

    source: int
    target: int
    uppers: tuple[int, ...]
    lowers: tuple[int, ...]
    weight: float


def compile_replace(environment: Environment, statement: Statement, net: Net) -> Net:
    """Return the network after `compile-replace lower` or `compile-replace upper`."""
    if statement.argument == "upper":
        return invert(_on_lower_side(environment, invert(net)))
    if statement.argument != "lower":
        raise GrammarError("write `compile-replace lower` or `compile-replace upper`.")
    return _on_lower_side(environment, net)


def _on_lower_side(environment: Environment, net: Net) -> Net:
    labels = environment.compilation.labels
    opener, closer = labels[OPENER], labels[CLOSER]
    arcs = net.arcs
    if opener not in arcs.outputs:
        raise GrammarError(
            f"that side has no symbol {OPENER}. Declare {OPENER} and {CLOSER} as multicharacter symbols."
        )

    @cache
    def language(lowers: tuple[int, ...]) -> Net:
        return _compiled(environment, [labels.name(label) for label in lowers[1:-1] if label not in labels.flags])

    is_outside, stretches = _stretches(arcs, opener, closer)
    assembly = Assembly()
    for _ in arcs.finals:  # each state keeps its number, and one more is the only final one
        end = assembly.new_state()
    alphabet = set(net.sigma)
    for stretch in stretches:
        flags = string([], [label for label in stretch.lowers if label in labels.flags])
        replaced = concat(flags, cross(string(stretch.uppers), language(stretch.lowers)))
        assembly.add_net(stretch.source, stretch.target, replaced, stretch.weight)
        alphabet |= replaced.sigma

    arcs = net.widened(frozenset(alphabet)).arcs
    kept = ArcColumns.of(arcs, is_outside[arcs.sources()] & (arcs.outputs != opener))
    for source, read, written, target, weight in zip(*(column.tolist() for column in kept), strict=True):
        assembly.add_string(source, target, [read], [written], weight)
    for state in np.flatnonzero(is_outside & (arcs.finals < np.inf)).tolist():
        assembly.add_string(state, end, weight=float(arcs.finals[state]))
    result = assembly.network([end], alphabet)
    return Net(result.fst, result.sigma, result.open | net.open)


def _stretches(arcs: Arcs, opener: int, closer: int) -> tuple[Bools, list[_Stretch]]:
    """Return which states a path can be in outside the delimiters, and all the stretches between them."""
    starts, inputs, outputs, targets, weights, finals = (column.tolist() for column in arcs)
    is_outside = np.zeros(len(finals), np.bool_)
    stretches: list[_Stretch] = []
    pending = [_Stretch(0, 0, (), (), 0.0)]  # one with no symbols has only got to its target, outside
    while pending:
        path = pending.pop()
        state = path.target
        if not path.lowers:
            if is_outside[state]:
                continue
            is_outside[state] = True
        elif finals[state] < np.inf:
            raise GrammarError(f"a string has a {OPENER} with no {CLOSER} after it.")
        if len(path.lowers) > MAX_WORD_CHARACTERS or len(stretches) > MAX_STRETCHES:
            raise GrammarError(f"the expressions after {OPENER} are endless, or too many. Put less before {CLOSER}.")
        for arc in range(starts[state], starts[state + 1]):
            written = outputs[arc]
            if written == (opener if path.lowers else closer):
                raise GrammarError(f"in some string, {OPENER} and {CLOSER} don't take turns.")
            if path.lowers or written == opener:
                if inputs[arc] in OPEN or written in OPEN:
                    raise GrammarError(f"a ? stands between {OPENER} and {CLOSER}. Name its symbols.")
                sides = (*path.uppers, inputs[arc]), (*path.lowers, written)
                longer = _Stretch(path.source, targets[arc], *sides, path.weight + weights[arc])
                if written != closer:
                    pending.append(longer)
                    continue
                stretches.append(longer)
            pending.append(_Stretch(targets[arc], targets[arc], (), (), 0.0))
    return is_outside, stretches


def _compiled(environment: Environment, symbols: list[str]) -> Net:
    """Return the language of the expression that these symbols spell."""
    text = ("" if environment.retokenizes else " ").join(symbols)
    source = SourceText(Path(shorten(text)), f"[{text}];\n")
    try:
        tree, _ = read_regex(source, 0, environment.compilation)
        return require_language(RegexEvaluator(environment, source).evaluate(tree), "it")
    except GrammarError as error:
        raise GrammarError(f"in the expression {shorten(text)}: {error.problem}") from None
