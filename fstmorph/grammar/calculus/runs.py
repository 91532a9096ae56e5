"""Runs of replace rules over a word, each written as one string of labels.

The run that turns `citys` into `cities` is `# c i t [ y:i 0:e ] s #`. Outside the brackets are the symbols that
no rule touched. Inside, each pair is one label, its code. Each rule has brackets that no other has. A condition
on either side of the word, or on both at once, is then a plain language of such strings.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fstmorph.fst.openfst import Fst
from fstmorph.grammar.calculus.composition import image
from fstmorph.grammar.calculus.labels import (
    BOUNDARY,
    EPSILON_LABEL,
    FIRST_SCRATCH,
    IDENTITY_LABEL,
    UNKNOWN_LABEL,
    LabelPair,
    Side,
)
from fstmorph.grammar.calculus.net import EMPTY_STRING, Net, graph, one_of, relabeled
from fstmorph.grammar.calculus.operators import concat, intersect, minus, star, union, unweighted
from fstmorph.grammar.calculus.optimizing import fst_of_arcs


@dataclass(frozen=True, slots=True)
class Brackets:
    """A pair of brackets, and what may stand in them. A rule has one for its insertions and one for the rest."""

    rule_number: int
    content: Net  # a language of codes
    is_insertion: bool  # whether what it replaces is the empty string
    open: int
    close: int


class Runs:
    """The labels that the runs of some parallel rules are written in, and basic languages over them.

    Attributes:
        untouched: The labels that may stand outside brackets.
        reading_codes: The codes of the pairs that have a symbol on the upper side.
        any_code: The language of one code.
        brackets: Those of all the rules.
        anything: Every string of these labels, whether or not it is a run.
    """

    def __init__(self, mappings: Sequence[Net], untouched: Sequence[int]) -> None:
        """Number the pairs and brackets for the rules' mappings. Those are closed: they have no open symbols."""
        pairs = sorted({pair for mapping in mappings for pair in _arc_pairs(mapping)})
        # Codes and brackets are scratch labels, which no symbol has.
        self._codes = {pair: code for code, pair in enumerate(pairs, FIRST_SCRATCH)}
        self.untouched = untouched
        self.reading_codes = [code for pair, code in self._codes.items() if pair.upper != EPSILON_LABEL]
        self.any_code = one_of(self._codes.values())
        self.brackets = self._brackets_for(mappings)

        self._pair_of = {label: LabelPair(label, label) for label in (*untouched, BOUNDARY)}
        self._pair_of |= {code: pair for pair, code in self._codes.items()}
        for brackets in self.brackets:
            self._pair_of[brackets.open] = LabelPair(EPSILON_LABEL, EPSILON_LABEL)
            self._pair_of[brackets.close] = LabelPair(EPSILON_LABEL, EPSILON_LABEL)
        self.anything = star(one_of(self._pair_of))
        self._spellers = {side: self._speller(side) for side in Side}

    def _brackets_for(self, mappings: Sequence[Net]) -> list[Brackets]:
        """Give each rule a pair of brackets for what it replaces and one for what it only inserts, if it does so.

        The brackets' labels are the scratch labels that follow the codes.
        """
        only_inserting = star(minus(self.any_code, one_of(self.reading_codes)))
        next_label = FIRST_SCRATCH + len(self._codes)
        brackets = []
        for rule_number, mapping in enumerate(mappings):
            encoded = self._encoded(mapping)
            replacements = minus(encoded, only_inserting)
            insertions = intersect(encoded, only_inserting)
            for content, is_insertion in ((replacements, False), (insertions, True)):
                if not content.is_empty:
                    brackets.append(Brackets(rule_number, content, is_insertion, next_label, next_label + 1))
                    next_label += 2
        return brackets

    def _encoded(self, mapping: Net) -> Net:
        """Return the mapping as a language of codes."""
        codes = np.array([self._codes[pair] for pair in _arc_pairs(mapping)], np.int32)
        return Net(fst_of_arcs(relabeled(mapping.arcs, codes, codes)))

    def _speller(self, side: Side) -> Fst:
        """Return the machine that maps a string to every stretch of labels that spells it on this side."""
        return graph(((0, _as_in_language(pair[side]), label, 0) for label, pair in self._pair_of.items()), [0])

    def unconstrained(self) -> Net:
        """Return every run: any word with any replacements, whatever their contexts."""
        replacements = [
            concat(one_of([brackets.open]), brackets.content, one_of([brackets.close])) for brackets in self.brackets
        ]
        edge = one_of([BOUNDARY])
        return concat(edge, star(union(one_of(self.untouched), *replacements)), edge)

    def matches(self, brackets: Brackets, side: Side) -> Net:
        """Return the stretches of labels that spell, on this side, something that the brackets may have there."""
        decoder = graph(((0, code, _as_in_language(pair[side]), 0) for pair, code in self._codes.items()), [0])
        return image(image(unweighted(brackets.content), decoder), self._spellers[side])

    def ending_with(self, language: Net, side: Side) -> Net:
        """Return the strings of labels whose given side ends with a string of the language."""
        if language is EMPTY_STRING:
            return self.anything
        return concat(self.anything, image(unweighted(language), self._spellers[side]))

    def starting_with(self, language: Net, side: Side) -> Net:
        """Return the strings of labels whose given side starts with a string of the language."""
        if language is EMPTY_STRING:
            return self.anything
        return concat(image(unweighted(language), self._spellers[side]), self.anything)

    def decoded(self, runs: Net) -> Net:
        """Return the transducer of these runs, with pairs for the codes, and with no brackets or edges."""
        pairs = {**self._pair_of, BOUNDARY: LabelPair(EPSILON_LABEL, EPSILON_LABEL)}
        inputs = [(label, pair.upper) for label, pair in pairs.items()]
        outputs = [(label, pair.lower) for label, pair in pairs.items()]
        return runs.with_fst(runs.fst.copy().relabel_pairs(inputs, outputs))


def _arc_pairs(net: Net) -> list[LabelPair]:
    return list(map(LabelPair, net.arcs.inputs.tolist(), net.arcs.outputs.tolist()))


def _as_in_language(label: int) -> int:
    """Return the label that a language has for this symbol. Its only open symbol is IDENTITY."""
    return IDENTITY_LABEL if label == UNKNOWN_LABEL else label
