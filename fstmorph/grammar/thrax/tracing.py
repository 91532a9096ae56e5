"""A Thrax export as the compositions and unions that it is made of, for `trace`."""

from functools import partial, reduce
from typing import Any

import pynini
from lark import Token

from fstmorph.fst.openfst import from_fst
from fstmorph.grammar.calculus.composition import compose
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.calculus.operators import union
from fstmorph.grammar.history import Composition, History, Union
from fstmorph.grammar.machines.numbered import from_openfst, names_in, over_numbers
from fstmorph.grammar.project import LabelType
from fstmorph.grammar.thrax.evaluation import Evaluator
from fstmorph.grammar.thrax.modules import Definition, Module
from fstmorph.runtime.errors import Place

SAME_STRINGS = ("ArcSort", "Determinize", "Expand", "Minimize", "Optimize", "RmEpsilon", "RmWeight")
MOST_DEPTH = 6  # of compositions and unions within each other that are looked into; a judgement


def traced_network(evaluator: Evaluator, history: History, export: Definition) -> Net:
    """Return an export's network with its parts in the history. They stay over bytes, unless the grammar says utf8."""
    compilation = evaluator.compilation
    sources = {definition.module.source.text for definition in evaluator.modules.definitions}
    has_other_strings = any("utf8" in text or "SymbolTable[" in text for text in sources)
    compilation.reads_bytes = not has_other_strings and compilation.project.labels != LabelType.UTF8

    def network(module: Module, node: Any, name: str, place: Place, depth: int) -> Net:
        if isinstance(node, Token) and node.type == "NAME":
            definition = module.definition_of(node)
            place = definition.module.place(definition.name)
            return network(definition.module, definition.expression, f"the definition {node}", place, depth)
        kind = "" if isinstance(node, Token) else node.data
        if kind == "call" and node.children[0] in SAME_STRINGS and node.children[1:]:
            return network(module, node.children[1], name, place, depth)
        if kind == "composition" and depth < MOST_DEPTH:
            parts = [
                network(module, child, "the expression", module.place(child), depth + 1) for child in node.children[::2]
            ]
            return history.deferred(Composition(parts, skips_flags=False), parts, partial(reduce, compose, parts))
        if kind == "union" and depth < 2:  # deeper ones are mostly lists of strings
            parts = [
                network(module, child, "the expression", module.place(child), depth + 1) for child in node.children
            ]
            if any(map(history.has_steps, parts)):
                return history.deferred(Union(parts), parts, partial(union, *parts))
        fst = evaluator.machine_of(module, node)
        generated = names_in(pynini.generated_symbols()) or {}
        if has_other_strings:
            net = from_openfst(compilation, fst, generated, place)
        else:
            net = over_numbers(compilation, from_fst(fst), generated, place)
        history.name(net, name, place)
        return net

    return network(export.module, export.name, "", export.module.place(export.name), 0)
