"""Thrax's features. Each value is a bracketed symbol such as `[num=pl]`, and a category has one of each feature."""

import pynini
import pywrapfst

from fstmorph.fst.openfst import Fst
from fstmorph.grammar.calculus.operators import concatenated
from fstmorph.grammar.calculus.optimizing import has_properties
from fstmorph.runtime.errors import GrammarError, did_you_mean


def feature(name: str, *words: str) -> Fst:
    """Return the acceptor of any one value of a feature. The last word may be a mode, which changes nothing."""
    values = words[:-1] if words[-1:] in (("byte",), ("utf8",)) else words
    if not values:
        raise GrammarError("Feature takes a name, and then its values.")
    return _any_of([f"{name}={value}" for value in values])


def category(*machines: Fst) -> Fst:
    """Return the acceptor of one value of each feature, in the order of their names."""
    features = {name: values for fst in machines for name, values in _features_of(fst).items()}
    return _sequence([features[name] for name in sorted(features)])


def feature_vector(fst: Fst, *words: str) -> Fst:
    """Return a category with some of its features fixed, each by a word such as `num=pl`."""
    features = _features_of(fst)
    for word in words:
        name, _, _ = word.partition("=")
        if word not in features.get(name, ()):
            possible = [value for values in features.values() for value in values]
            raise GrammarError(f"the category has no {word}, or has a value for it.{did_you_mean(word, possible)}")
        features[name] = [word]
    return _sequence(list(features.values()))


def labels_by_position(fst: Fst) -> list[list[int]]:
    """Return the labels that a row of choices has at each position, or nothing if the machine has a cycle."""
    row = pynini.rmepsilon(fst)
    if not row.num_states() or has_properties(row, pywrapfst.CYCLIC):
        return []
    positions = []
    state = row.start()
    while arcs := list(row.arcs(state)):
        positions.append([arc.ilabel for arc in arcs])
        state = arcs[0].nextstate
    return positions


def _features_of(fst: Fst) -> dict[str, list[str]]:
    names = dict(iter(pynini.generated_symbols()))
    positions = [[names.get(label, "") for label in labels] for labels in labels_by_position(fst)]
    if not positions or not all("=" in value for values in positions for value in values):
        raise GrammarError("this takes what Feature or Category has made.")
    return {values[0].partition("=")[0]: values for values in positions}


def _any_of(values: list[str]) -> Fst:
    return pynini.union(*(pynini.accep(f"[{value}]") for value in values)).optimize()


def _sequence(positions: list[list[str]]) -> Fst:
    return concatenated([pynini.accep(""), *map(_any_of, positions)]).optimize()
