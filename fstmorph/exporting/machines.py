"""What a model exports: a generator, an analyzer and a tokenizer, in a form that the target can hold."""

import string
from collections.abc import Iterable

import numpy as np

from fstmorph.exporting import tiers, tokens
from fstmorph.exporting.target import Target
from fstmorph.exporting.workspace import Workspace, compose, respelled, smaller
from fstmorph.fst import Transducer
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.fst.request import Request
from fstmorph.grammar.calculus.labels import EPS, MARKER
from fstmorph.grammar.calculus.net import fst_of_arcs, relabeled
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError, OutputError

USUAL_CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " ‘’“”«»–—…"
EXAMPLE_TEXT = "Well, what (if any)?"


def alphabet_of(model: Model, more: str) -> list[str]:
    """Each letter comes in both cases."""
    known = "".join(own for transducer in model.transducers.values() for own in transducer.symbols.characters)
    known += "".join(
        name
        for grammar in model.morphology.grammars
        for name in grammar.transducer.symbols.multicharacter
        if name.isalpha()
    )
    known += "".join(word for action in model.tokenizer.scanner.actions for word in action.words)
    given = known + USUAL_CHARACTERS + "".join(filter(str.isprintable, more))
    return sorted({*given, *given.upper(), *given.lower()})


def machines_of(model: Model, target: Target, alphabet: list[str], lemmas: Iterable[str]) -> dict[str, Transducer]:
    space = Workspace(alphabet, target.is_open)
    if model.parts.learned is None:
        generator, analyzer = tiers.of_grammars(space, model.morphology)
    else:
        forms = (found for lemma in lemmas for found in model.generate(lemma))
        expanded = {Entry(found.lemma, found.tag, found.form): found.probability for found in forms}
        generator, analyzer = tiers.of_learned(space, model.parts.learned, expanded, target == Target.LTTOOLBOX)
    fsts = {
        "generator": generator,
        "analyzer": analyzer,
        "tokenizer": tokens.tokenizing(space, model.tokenizer, target.takes_lattices),
    }
    if target == Target.LTTOOLBOX:  # it refuses an entry that starts with a space
        unspaced = space.starting_with(label for name, label in space.labels.items() if name.strip())
        fsts = {name: _without_weighted_silence(compose(unspaced, fst)) for name, fst in fsts.items()}
    return {name: space.finished(fst) for name, fst in fsts.items()}


def _without_weighted_silence(fst: Fst) -> Fst:
    """lt-proc loses the weight of an arc that neither reads nor writes, and lt-comp all but one of twin arcs."""
    arcs, back = from_fst(fst), [(MARKER, EPS)]
    is_free = (arcs.inputs == EPS) & (arcs.outputs == EPS) & (arcs.weights == 0)
    marked = relabeled(arcs, np.where(is_free, MARKER, arcs.inputs), arcs.outputs)
    return smaller(fst_of_arcs(marked).rmepsilon().relabel_pairs(back))


def check(model: Model, has_lemmas: bool) -> None:
    if has_lemmas and model.parts.learned is None:
        raise InputError("a grammar alone is exported whole, so it needs no list of lemmas. Leave it out.")
    if any(grammar.meaning.reads_bytes for grammar in model.morphology.grammars):
        raise OutputError("the grammar reads bytes, not characters. Build it with token_type='utf8' to export it.")


def in_bytes(transducer: Transducer) -> Transducer:
    return respelled(transducer, lambda name: name.encode().decode("latin-1"))


def examples_of(model: Model, machines: dict[str, Transducer]) -> dict[str, list[str]]:
    """For each machine, an input that it answers: a plain word, if one is found soon."""
    transducers = model.transducers
    source = transducers.get("lexicon-generator") or machines["generator"]
    found = source.search(Request(source.symbols.encode(""), np.ones(len(source.symbols), np.bool_), most_paths=2000))
    best = min(
        found.paths,
        key=lambda path: (not path.output.isalpha(), path.free.startswith(path.output), abs(len(path.output) - 6)),
        default=None,
    )
    analysis, form = (best.free, best.output) if best else ("word", "word")
    return {
        "generator": machines["generator"].segment(analysis),
        "analyzer": machines["analyzer"].segment(form),
        "tokenizer": list(EXAMPLE_TEXT),
    }
