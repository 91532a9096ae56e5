"""The functions that Thrax comes with, but for those that read files. None of them changes its arguments."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import pynini
import pywrapfst

from fstmorph.fst.openfst import Fst
from fstmorph.grammar.calculus.operators import concatenated
from fstmorph.grammar.calculus.optimizing import has_properties
from fstmorph.grammar.thrax import features
from fstmorph.runtime.errors import GrammarError, shorten

Value = Any  # a machine, text in single quotes, or a symbol table
UNSUPPORTED = ("PdtCompose", "MPdtCompose")
TEXT_PARAMETERS = ("name", "side", "direction", "obligation", "words")  # any other but a mode takes a machine


def machine(value: Value) -> Fst:
    """Return the value if it is a machine, and else raise an error."""
    if not isinstance(value, pynini.Fst):
        what = f"the text '{value}'" if isinstance(value, str) else "a symbol table"
        raise GrammarError(f"a machine is needed here, and this is {what}. A string to match has double quotes.")
    return value


def call(name: str, function: Callable[..., Value], arguments: Sequence[Value]) -> Value:
    """Call a built-in function, once its arguments are known to be as many as it takes, and of the right types."""
    try:
        bound = inspect.signature(function).bind(*arguments)
    except TypeError:
        raise GrammarError(f"{name} doesn't take {len(arguments)} argument(s).") from None
    for parameter, given in bound.arguments.items():
        for value in given if isinstance(given, tuple) else [given]:
            if parameter.endswith("mode"):
                _check_mode(value)
            elif parameter not in TEXT_PARAMETERS:
                machine(value)
            elif not isinstance(value, str):
                raise GrammarError(f"{name} needs text in single quotes for its {parameter}.")
    return function(*arguments)


def _check_mode(mode: Value) -> None:
    if not (isinstance(mode, pywrapfst.SymbolTableView) or (isinstance(mode, str) and mode in ("byte", "utf8"))):
        raise GrammarError("a string is read as byte, as utf8, or by a symbol table.")


def string(text: str, mode: Value = "byte") -> Fst:
    """Return the acceptor of a string. It keeps its symbol table, if it has one, so that the result can be spelled."""
    _check_mode(mode)
    fst = pynini.accep(text, token_type=mode)
    return fst if isinstance(mode, str) else fst.set_input_symbols(mode).set_output_symbols(mode)


def with_tables_of(result: Fst, operands: Sequence[Fst]) -> Fst:
    """Give each side of a result the first symbol table that an operand has there."""
    for operand in operands:
        if result.input_symbols() is None and operand.input_symbols() is not None:
            result.set_input_symbols(operand.input_symbols())
        if result.output_symbols() is None and operand.output_symbols() is not None:
            result.set_output_symbols(operand.output_symbols())
    return result


def compose(first: Fst, second: Fst, side: str = "both") -> Fst:
    """Compose two machines. `side` says which Thrax would sort, and changes no answer."""
    second.arcsort("ilabel")  # in place, as it may be large and used again; that changes no path
    return pynini.compose(first, second)


def difference(first: Fst, second: Fst) -> Fst:
    if not has_properties(second, pywrapfst.ACCEPTOR | pywrapfst.UNWEIGHTED):
        raise GrammarError("what is subtracted must be an acceptor with no weights. Use Project and RmWeight.")
    if not has_properties(first, pywrapfst.ACCEPTOR):
        raise GrammarError("only an acceptor can be subtracted from, and this maps symbols to others. Use Project.")
    return pynini.difference(first, pynini.determinize(pynini.rmepsilon(second)).arcsort("ilabel"))


def _one_of(text: str, *choices: str) -> str:
    if text not in choices:
        raise GrammarError(f"{shorten(text)} must be one of {', '.join(choices)}.")
    return text


def _cdrewrite(
    change: Fst, left: Fst, right: Fst, anything: Fst, direction: str = "ltr", obligation: str = "obl"
) -> Fst:
    if not all(has_properties(fst, pywrapfst.ACCEPTOR | pywrapfst.UNWEIGHTED) for fst in (left, right, anything)):
        raise GrammarError("the contexts and the alphabet of CDRewrite must be acceptors with no weights.")
    operands = [fst.copy().set_input_symbols(None).set_output_symbols(None) for fst in (change, left, right, anything)]
    operands += [_one_of(direction, "ltr", "rtl", "sim"), _one_of(obligation, "obl", "opt")]
    rule = pynini.cdrewrite(*operands)
    return with_tables_of(rule, [change, anything])


def _leniently_compose(first: Fst, second: Fst, anything: Fst) -> Fst:
    """Compose two machines, and let an input that would be lost keep its outputs from the first."""
    composed = compose(first, second)
    covered = pynini.arcmap(pynini.project(composed, "input"), map_type="rmweight")
    return pynini.union(composed, compose(difference(anything, covered), first))


def _outputs(fst: Fst) -> Fst:
    return pynini.project(fst, "output").rmepsilon()


def _best_outputs(fst: Fst) -> Fst:
    cheapest = pynini.prune(pynini.determinize(_outputs(fst)), weight=0)
    return pynini.arcmap(cheapest, map_type="rmweight")


def _shown(language: Fst, mode: Value) -> str:
    """Return one of a language's strings, for a message."""
    if not language.num_states():
        return "nothing"
    try:
        return shorten(pynini.shortestpath(language).topsort().string(mode))
    except (pywrapfst.FstError, UnicodeError):
        return "something that isn't text"


def _assert_equal(actual: Fst, expected: Fst, mode: Value = "byte") -> Fst:
    """Check that some cheapest output of one machine is also a cheapest output of the other."""
    outputs = _best_outputs(actual)
    wanted = _best_outputs(expected)
    if (outputs.num_states() or wanted.num_states()) and not compose(outputs, wanted).num_states():
        raise GrammarError(f"the assertion fails: this gives {_shown(outputs, mode)}, not {_shown(wanted, mode)}.")
    return outputs


def _assert_null(fst: Fst) -> Fst:
    outputs = _outputs(fst)
    if outputs.num_states():
        raise GrammarError(f"the assertion fails: this gives {_shown(outputs, 'byte')}, and should give nothing.")
    return outputs


def _assert_empty(fst: Fst) -> Fst:
    outputs = _outputs(fst)
    if outputs.num_states() != 1 or outputs.num_arcs(0):
        raise GrammarError("the assertion fails: this should give the empty string, and only that.")
    return outputs


def _replace(symbols: Fst, *machines: Fst) -> Fst:
    """Put each machine in place of its symbol. `symbols` is a string of them, which starts with the root's."""
    labels = [label for choices in features.labels_by_position(symbols) for label in choices]
    if len(labels) != len(machines) or not machines:
        raise GrammarError("Replace takes a string of symbols, and then one machine for each.")
    used = {
        label: {arc.olabel for state in fst.states() for arc in fst.arcs(state)}
        for label, fst in zip(labels, machines, strict=True)
    }
    while used:
        finished = [label for label, inner in used.items() if inner.isdisjoint(used)]
        if not finished:
            raise GrammarError("the machines of Replace are part of each other, so the result isn't finite-state.")
        used = {label: inner for label, inner in used.items() if label not in finished}
    return pynini.replace(zip(labels, machines, strict=True), "neither", "neither")


def _analyzer(paradigm: Fst, stems: Fst, stemmer: Fst, deleter: Fst) -> Fst:
    inflected = compose(stems, compose(paradigm, stemmer).invert()).project("output")
    return compose(inflected, deleter).invert().optimize()


def _tagger(paradigm: Fst, stems: Fst, stemmer: Fst, deleter: Fst, boundary_deleter: Fst) -> Fst:
    return compose(_analyzer(paradigm, stems, stemmer, deleter), boundary_deleter).optimize()


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "Analyzer": _analyzer,
    "ArcSort": lambda fst, side: pynini.arcsort(fst, f"{_one_of(side, 'input', 'output')[0]}label"),
    "AssertEmpty": _assert_empty,
    "AssertEqual": _assert_equal,
    "AssertNull": _assert_null,
    "CDRewrite": _cdrewrite,
    "Category": features.category,
    "Compose": compose,
    "Concat": lambda first, second: concatenated([first, second]),
    "Determinize": lambda fst: pynini.determinize(fst),
    "Difference": difference,
    "Expand": lambda fst: fst,
    "Feature": features.feature,
    "FeatureVector": features.feature_vector,
    "Invert": lambda fst: pynini.invert(fst),
    "LenientlyCompose": _leniently_compose,
    "Minimize": lambda fst: pynini.minimize(fst),
    "Optimize": lambda fst: pynini.optimize(fst),
    "ParadigmReplace": lambda paradigm, old, new: pynini.union(difference(paradigm, old), new).optimize(),
    "Project": lambda fst, side: pynini.project(fst, _one_of(side, "input", "output")),
    "Replace": _replace,
    "Reverse": lambda fst: pynini.reverse(fst),
    "Rewrite": lambda first, second: pynini.cross(first, second),
    "RmEpsilon": lambda fst: pynini.rmepsilon(fst),
    "RmWeight": lambda fst: pynini.arcmap(fst, map_type="rmweight"),
    "Tagger": _tagger,
    "Union": lambda first, second: pynini.union(first, second),
}
