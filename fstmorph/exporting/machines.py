"""What a model exports: a generator, an analyzer and a tokenizer, in a form that the target can hold."""

import string
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from fstmorph.exporting import tiers
from fstmorph.exporting.operations import Arc, compose, copying, machine, respelled, smaller
from fstmorph.exporting.target import Target
from fstmorph.exporting.tokens import tokenizer_arcs
from fstmorph.exporting.workspace import Workspace
from fstmorph.fst import Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import from_fst
from fstmorph.fst.request import Request
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, MARKER
from fstmorph.grammar.calculus.net import relabeled
from fstmorph.grammar.calculus.optimizing import fst_of_arcs
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError, OutputError
from fstmorph.runtime.unicode import compose_accents

USUAL_CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " ‘’“”«»–—…"  # in every alphabet

# The examples in the README's commands. The numbers are judgements.
EXAMPLE_TEXT = "Well, what (if any)?"
EXAMPLE_CANDIDATES = 2000  # the paths among which a word is chosen
EXAMPLE_LENGTH = 6  # the letters that it should have
FALLBACK_EXAMPLE = "word"


def check_exportable(model: Model, has_lemmas: bool) -> None:
    """Raise an error if the model can't be exported, or has no use for a list of lemmas."""
    if has_lemmas and model.parts.learned is None:
        raise InputError("a grammar alone is exported whole, so it needs no list of lemmas. Leave it out.")
    if model.parts.learned and model.parts.learned.has_large_grammar:
        raise OutputError("the model's grammar is too large to export with the corpus's tags. Export it alone.")
    if any(grammar.meaning.reads_bytes for grammar in model.morphology.grammars):
        raise OutputError("the grammar reads bytes, not characters. Build it with token_type='utf8' to export it.")


def alphabet_of(model: Model, extra_characters: str) -> list[str]:
    """Return the characters that the model knows, the usual ones and the extra ones, sorted and in both cases."""
    in_both_typings = extra_characters + compose_accents(extra_characters)  # the tools are given composed text
    pieces = [USUAL_CHARACTERS, *filter(str.isprintable, in_both_typings)]
    for transducer in model.transducers.values():
        pieces += transducer.symbols.characters
    for grammar in model.morphology.grammars:
        pieces += filter(str.isalpha, grammar.transducer.symbols.multicharacter)  # letters such as `ch`
    for action in model.tokenizer.scanner.actions:
        pieces += action.words
    text = "".join(pieces)
    return sorted({*text, *text.upper(), *text.lower()})


def machines_of(model: Model, target: Target, alphabet: list[str], lemmas: Iterable[str]) -> dict[str, Transducer]:
    """Build the generator, the analyzer and the tokenizer, by those names. The forms of `lemmas` are spelled out."""
    space = Workspace(alphabet, target.is_open)
    is_lttoolbox = target == Target.LTTOOLBOX
    if model.parts.learned is None:
        morphology = tiers.of_grammars(space, model.morphology)
    else:
        entries = _entries_of(model, lemmas)
        morphology = tiers.of_learned(space, model.parts.learned, entries, guesses_words_only=is_lttoolbox)
    machines = {
        "generator": morphology.generator,
        "analyzer": morphology.analyzer,
        "tokenizer": tokenizer_arcs(space, model.tokenizer, segments=target.takes_lattices),
    }
    if is_lttoolbox:
        machines = {name: _in_sections(space, _without_weighted_epsilons(arcs)) for name, arcs in machines.items()}
    return {name: space.to_transducer(arcs) for name, arcs in machines.items()}


def _entries_of(model: Model, lemmas: Iterable[str]) -> dict[Entry, float]:
    """Return the probability of each form that the model gives these lemmas."""
    entries = {}
    for lemma in lemmas:
        for candidate in model.generate(lemma):
            entries[Entry(candidate.lemma, candidate.tag, candidate.form)] = candidate.probability
    return entries


def _in_sections(space: Workspace, arcs: Arcs) -> Arcs:
    """Return the paths that start with no space, with no state on both one that starts with punctuation and another.

    lt-comp refuses the first kind. It sorts the arcs into a section for punctuation and one for words, by the first
    way that it finds to each, and so would lose paths through a shared state.
    """
    labels = {name: label for name, label in space.labels.items() if label != EPSILON_LABEL}
    start, in_words, in_punctuation = range(3)
    rows = copying(in_words, labels.values(), in_words) + copying(in_punctuation, labels.values(), in_punctuation)
    for name, label in labels.items():
        if name.strip():
            is_punctuation = len(name) == 1 and unicodedata.category(name).startswith("P")
            rows.append(Arc(start, label, label, in_punctuation if is_punctuation else in_words))
    return compose(machine(rows, finals=[in_words, in_punctuation]), arcs)


def _without_weighted_epsilons(arcs: Arcs) -> Arcs:
    """Return the same machine with no weight on an arc that neither reads nor writes, and with no twin arcs.

    lt-proc loses such a weight, and lt-comp keeps only one of several arcs that differ in weight alone.
    """
    while True:
        is_epsilon = (arcs.inputs == EPSILON_LABEL) & (arcs.outputs == EPSILON_LABEL)
        if not arcs.weights[is_epsilon].any():
            return smaller(arcs)
        # Those that have no weight keep the machine small, so a marker hides them. It may move a weight onto one.
        marked = relabeled(arcs, np.where(is_epsilon & (arcs.weights == 0), MARKER, arcs.inputs), arcs.outputs)
        arcs = from_fst(fst_of_arcs(marked).rmepsilon().relabel_pairs([(MARKER, EPSILON_LABEL)]))


def in_bytes(transducer: Transducer) -> Transducer:
    """Spell each symbol as its bytes in UTF-8. A byte's symbol is the character that has its number."""
    return respelled(transducer, lambda name: name.encode().decode("latin-1"))


def examples_of(model: Model, machines: Mapping[str, Transducer]) -> dict[str, list[str]]:
    """Return, for each machine, an input that it answers, split into symbols."""
    analysis, form = _example_pair(model.transducers.get("lexicon-generator") or machines["generator"])
    return {
        "generator": machines["generator"].segment(analysis),
        "analyzer": machines["analyzer"].segment(form),
        "tokenizer": list(EXAMPLE_TEXT),
    }


class _Flaws(NamedTuple):
    """What makes a word a poor example, the worst first. It serves as a sort key."""

    has_other_than_letters: bool
    is_uninflected: bool
    distance_from_length: int


def _example_pair(generator: Transducer) -> tuple[str, str]:
    """Return an analysis and its form: a plain, inflected word of middling length, if one is found soon."""
    any_symbol = np.ones(len(generator.symbols), np.bool_)
    paths = generator.search(Request(generator.symbols.encode(""), any_symbol, most_paths=EXAMPLE_CANDIDATES)).paths

    def flaws(pair: tuple[str, str]) -> _Flaws:
        analysis, form = pair
        return _Flaws(
            has_other_than_letters=not form.isalpha(),
            is_uninflected=analysis.startswith(form),
            distance_from_length=abs(len(form) - EXAMPLE_LENGTH),
        )

    pairs = [(path.free, path.output) for path in paths]
    return min(pairs, key=flaws, default=(FALLBACK_EXAMPLE, FALLBACK_EXAMPLE))
