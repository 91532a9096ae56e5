"""A grammar that takes a corpus's tags: what `Pairing` does for one lemma at a time, done for all.

lemma +TAG ──chooser──► lemma <n> ──mover──► lemma, with the nth sequence of tag symbols ──grammar──► form
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, pairwise

import numpy as np
import pywrapfst

from fstmorph.exporting.priority import as_reader, inputs_of
from fstmorph.exporting.workspace import Workspace, compose, respelled, without
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.flags import FLAG
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPS, FIRST_SCRATCH
from fstmorph.grammar.calculus.net import graph
from fstmorph.morphology import Grammar
from fstmorph.morphology.grammar import MAX_TAG_SYMBOLS
from fstmorph.morphology.induction.lexicon import tag_symbol
from fstmorph.morphology.pairing import Pairing
from fstmorph.text.features import conflict, features_of
from fstmorph.text.tags import Tag

MAX_SEQUENCES = 50_000  # of endless ones, the shortest are taken
Labels = tuple[int, ...]


def in_letters(space: Workspace, grammar: Grammar) -> Fst:
    """With `ch` as two symbols, since other tiers must read it too."""
    whole = grammar.tags.keys()
    return space.load(respelled(grammar.transducer, lambda name: [name] if name in whole or FLAG.match(name) else name))


def listed_part(space: Workspace, grammar: Grammar, fst: Fst) -> Fst:
    """Without its guesses."""
    fst, limit = without(fst, space.labels.of(grammar.meaning.guess_symbols)), grammar.meaning.guess_cost
    if limit is None or not fst.num_states():
        return fst
    margin = limit - float(pywrapfst.shortestdistance(fst, reverse=True)[fst.start()]) - 1e-3
    return fst.prune(weight=margin) if margin >= 0 else pywrapfst.VectorFst()


def translator(space: Workspace, pairing: Pairing, fst: Fst) -> Fst:
    """From a lemma and a corpus tag to the grammar's own analyses."""
    tags, names = pairing.tagset.tags, pairing.grammar.tags
    suited = {
        space.labels[name]: frozenset(tag for tag in tags if not conflict(features_of(own), features_of(tag)))
        for name, own in names.items()
    }
    found = dict(islice(_sequences(from_fst(fst), suited, frozenset(tags)), MAX_SEQUENCES + len(names)))
    sequences, mover = list(found), _mover(space, list(found))
    readings = [pairing.grammar.blank_reading(tuple(map(space.labels.name, own))) for own in sequences]
    numbers = {own.symbols: FIRST_SCRATCH + index for index, own in enumerate(readings)}

    @cache
    def choices(offered: tuple[int, ...]) -> list[tuple[int, int]]:
        by_tag = defaultdict(list)
        for index in offered:
            for tag in found[sequences[index]]:
                by_tag[tag].append(readings[index])
        chosen = ((tag, own) for tag, fitting in by_tag.items() for own in pairing.chosen(fitting, tag))
        return [(space.labels[tag_symbol(tag)], numbers[own.symbols]) for tag, own in chosen]

    lemmas = from_fst(inputs_of(compose(mover, fst)))
    is_letter, rows = lemmas.inputs < FIRST_SCRATCH, []
    for state, (start, stop) in enumerate(pairwise(lemmas.starts.tolist())):
        if offered := (lemmas.inputs[start:stop][~is_letter[start:stop]] - FIRST_SCRATCH).tolist():
            rows += [(state, *pair, lemmas.targets[stop - 1]) for pair in choices(tuple(offered))]
    table = np.concatenate([np.stack(lemmas.columns()[:4], 1)[is_letter], np.array(rows, np.int64).reshape(-1, 4)])
    sources, inputs, outputs, targets = table.T
    return compose(
        as_reader(Arcs.sorted(sources, inputs, outputs, targets, np.zeros(len(table)), lemmas.finals)), mover
    )


def _sequences(
    arcs: Arcs, suited: dict[int, frozenset[Tag]], tags: frozenset[Tag]
) -> Iterator[tuple[Labels, frozenset[Tag]]]:
    """The tag symbols of each analysis, shortest first, and the corpus's tags that none of them conflicts with."""
    is_tag, onward, marked = np.isin(arcs.inputs, list(suited)), defaultdict(set), defaultdict(list)
    for source, label, target, own in np.stack([arcs.sources(), arcs.inputs, arcs.targets, is_tag], 1).tolist():
        marked[source].append((label, target)) if own else onward[source].add(target)

    @cache
    def steps(states: frozenset[int]) -> tuple[bool, dict[int, frozenset[int]]]:
        reached, pending, after = set(states), list(states), defaultdict(set)
        for state in pending:
            pending += (new := onward[state] - reached)
            reached |= new
            for label, target in marked[state]:
                after[label].add(target)
        return bool((arcs.finals[pending] < np.inf).any()), {label: frozenset(own) for label, own in after.items()}

    queue: list[tuple[Labels, frozenset[int], frozenset[Tag]]] = [((), frozenset({0}), tags)]
    for sequence, states, fitting in queue:
        is_final, after = steps(states)
        if is_final:
            yield sequence, fitting
        if len(sequence) < MAX_TAG_SYMBOLS and len(queue) < 10 * MAX_SEQUENCES:
            queue += [((*sequence, label), after[label], left) for label in after if (left := fitting & suited[label])]


def _mover(space: Workspace, sequences: Sequence[Labels]) -> Fst:
    """Writes a sequence's symbols anywhere among the letters, and reads its number last."""
    states: dict[Labels, int] = {(): 0}
    rows = []
    for index, sequence in enumerate(sequences):
        for length in range(1, len(sequence) + 1):
            if sequence[:length] not in states:
                states[sequence[:length]] = len(states) + 1
                rows.append((states[sequence[: length - 1]], EPS, sequence[length - 1], len(states)))
        rows.append((states[sequence], FIRST_SCRATCH + index, EPS, 1))
    return graph([*rows, *((state, own, own, state) for state in states.values() for own in space.letters)], [1])
