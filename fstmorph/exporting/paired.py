"""A grammar that takes a corpus's tags: what `Pairing` does for one lemma at a time, done for all as a transducer.

A grammar may put its tag symbols anywhere among a lemma's letters, and which of them spell a corpus's tag depends on
which the lemma has. So all sequences of tag symbols are numbered, and two machines go before the grammar:

    cat+NOUN|Number=Plur ──chooser──► cat, number of +N+Pl ──mover──► cat+N+Pl ──grammar──► cats
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import pywrapfst

from fstmorph.exporting.operations import Arc, as_columns, compose, copying, respelled, without
from fstmorph.exporting.priority import as_filter, inputs_of
from fstmorph.exporting.workspace import Workspace
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.flags import FLAG
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, FIRST_SCRATCH, LabelPair
from fstmorph.grammar.calculus.net import graph
from fstmorph.grammar.calculus.operators import joined_arcs
from fstmorph.morphology import Grammar
from fstmorph.morphology.induction.lexicon import tag_symbol
from fstmorph.morphology.pairing import Pairing
from fstmorph.runtime.errors import OutputError
from fstmorph.text.features import conflict, features_of
from fstmorph.text.tags import Tag

# Safety bounds for a grammar with endlessly many sequences of tag symbols, of which the shortest are taken.
MAX_TAG_SYMBOLS = 40  # in one analysis
MAX_SEQUENCES = 50_000  # beyond one for each symbol, which a table needs
MAX_PREFIXES = 10 * MAX_SEQUENCES  # beginnings of sequences that the search for them may try
MAX_LEMMA_ARCS = 2_000_000  # of a grammar's lemmas with their sequences; far past this, memory runs out

COST_TOLERANCE = 1e-3  # pruning keeps a path that is just at its limit, but one that costs `guess_cost` is a guess
FIRST_NUMBER = FIRST_SCRATCH  # the label that stands for sequence 0

TagSymbols = tuple[int, ...]  # the labels of one analysis's tag symbols, in order


def load_in_letters(space: Workspace, grammar: Grammar) -> Fst:
    """Load a grammar with a letter such as `ch` split into its characters, which is how the other tiers read it."""

    def spell(name: str) -> list[str]:
        return [name] if name in grammar.tags or FLAG.match(name) else list(name)

    return space.load(respelled(grammar.transducer, spell))


def without_guesses(space: Workspace, grammar: Grammar, fst: Fst) -> Fst:
    """Return the paths of a loaded grammar that have no guess symbol, and cost less than a guess."""
    fst = without(fst, space.labels.of(grammar.meaning.guess_symbols))
    guess_cost = grammar.meaning.guess_cost
    if guess_cost is None or not fst.num_states():
        return fst
    best_cost = float(pywrapfst.shortestdistance(fst, reverse=True)[fst.start()])
    margin = guess_cost - best_cost - COST_TOLERANCE  # OpenFst prunes by the distance from the best path
    return fst.prune(weight=margin) if margin >= 0 else pywrapfst.VectorFst()


def tag_translator(space: Workspace, pairing: Pairing, grammar_fst: Fst) -> Fst:
    """Return a transducer from a lemma and a corpus's tag to the analyses that spell them in the loaded grammar."""
    shortest_first = _tag_sequences(space, pairing, from_fst(grammar_fst))
    suited_tags = dict(islice(shortest_first, MAX_SEQUENCES + len(pairing.grammar.tags)))
    mover = _mover(space, list(suited_tags))
    numbered_lemmas = from_fst(inputs_of(compose(mover, grammar_fst)))
    if len(numbered_lemmas.inputs) > MAX_LEMMA_ARCS:
        raise OutputError(
            f"the model's {pairing.grammar.source} is too large to export with the corpus's tags: its lemmas take "
            f"{len(numbered_lemmas.inputs):,} arcs, over {MAX_LEMMA_ARCS:,}. Compile it alone, and export that."
        )
    return compose(_chooser(space, pairing, suited_tags, numbered_lemmas), mover)


def _chooser(
    space: Workspace, pairing: Pairing, suited_tags: Mapping[TagSymbols, frozenset[Tag]], numbered_lemmas: Arcs
) -> Fst:
    """Return a transducer that copies a lemma, and turns a corpus's tag into the number of a sequence that spells it.

    `numbered_lemmas` is the minimal acceptor of each lemma followed by the number of each sequence that it has.
    """
    sequences = list(suited_tags)
    readings = [pairing.grammar.blank_reading(tuple(map(space.labels.name, sequence))) for sequence in sequences]
    number_labels = {reading.symbols: FIRST_NUMBER + number for number, reading in enumerate(readings)}

    @cache
    def choices(offered_numbers: tuple[int, ...]) -> list[LabelPair]:
        """Return the labels of each tag and its chosen numbers, for a lemma that has these sequences."""
        readings_by_tag = defaultdict(list)
        for number in offered_numbers:
            for tag in suited_tags[sequences[number]]:
                readings_by_tag[tag].append(readings[number])
        pairs = []
        for tag, suited_readings in readings_by_tag.items():
            for reading in pairing.chosen(suited_readings, tag):
                pairs.append(LabelPair(space.labels[tag_symbol(tag)], number_labels[reading.symbols]))
        return pairs

    reads_letter = numbered_lemmas.inputs < FIRST_NUMBER
    choosing = []
    for state, (start, stop) in enumerate(pairwise(numbered_lemmas.starts.tolist())):
        offered_labels = numbered_lemmas.inputs[start:stop][~reads_letter[start:stop]]
        if len(offered_labels):
            final_state = int(numbered_lemmas.targets[stop - 1])  # numbers sort last, and all lead to the one end
            for tag_label, number_label in choices(tuple((offered_labels - FIRST_NUMBER).tolist())):
                choosing.append(Arc(state, tag_label, number_label, final_state))
    letter_arcs = [column[reads_letter] for column in numbered_lemmas.columns()]
    return as_filter(joined_arcs([letter_arcs, as_columns(choosing)], numbered_lemmas.finals))


def _mover(space: Workspace, sequences: Sequence[TagSymbols]) -> Fst:
    """Return a transducer that writes a sequence's symbols anywhere among a lemma's letters, and reads its number last.

    Its states are a tree of the sequences, and each copies letters.
    """
    final_state = 1
    state_by_prefix: dict[TagSymbols, int] = {(): 0}
    arcs = []
    for number, sequence in enumerate(sequences):
        for length in range(1, len(sequence) + 1):
            prefix = sequence[:length]
            if prefix not in state_by_prefix:
                new_state = final_state + len(state_by_prefix)
                state_by_prefix[prefix] = new_state
                arcs.append(Arc(state_by_prefix[prefix[:-1]], EPSILON_LABEL, prefix[-1], new_state))
        arcs.append(Arc(state_by_prefix[sequence], FIRST_NUMBER + number, EPSILON_LABEL, final_state))
    for state in state_by_prefix.values():
        arcs += copying(state, space.letters, state)
    return graph(arcs, [final_state])


class _Prefix(NamedTuple):
    """The beginning of a sequence of tag symbols."""

    symbols: TagSymbols
    states: frozenset[int]  # the grammar's, just after the last symbol
    suited_tags: frozenset[Tag]  # the corpus's tags that none of the symbols conflicts with


def _tag_sequences(space: Workspace, pairing: Pairing, arcs: Arcs) -> Iterator[tuple[TagSymbols, frozenset[Tag]]]:
    """Yield the sequences of tag symbols that a grammar reads, shortest first, each with the tags that it may spell."""
    corpus_tags = frozenset(pairing.tagset.tags)
    suited_by_symbol = {}
    for name, meaning in pairing.grammar.tags.items():
        suited = (tag for tag in corpus_tags if not conflict(features_of(meaning), features_of(tag)))
        suited_by_symbol[space.labels[name]] = frozenset(suited)

    walk = _TagWalk(arcs, list(suited_by_symbol))
    queue = [_Prefix((), frozenset({0}), corpus_tags)]
    for prefix in queue:
        onward = walk.onward(prefix.states)
        if onward.may_end:
            yield prefix.symbols, prefix.suited_tags
        if len(prefix.symbols) >= MAX_TAG_SYMBOLS or len(queue) >= MAX_PREFIXES:
            continue
        for symbol, states in onward.states_by_symbol.items():
            if suited_tags := prefix.suited_tags & suited_by_symbol[symbol]:
                queue.append(_Prefix((*prefix.symbols, symbol), states, suited_tags))


class _Onward(NamedTuple):
    """What can come next from some states, after any number of letters."""

    may_end: bool
    states_by_symbol: dict[int, frozenset[int]]  # where each tag symbol leads


class _TagWalk:
    """Steps through a grammar from one tag symbol of its input to the next, passing over all else."""

    def __init__(self, arcs: Arcs, tag_labels: list[int]) -> None:
        self._finals = arcs.finals
        self._tag_arcs: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)  # by source: label and target
        self._other_targets: defaultdict[int, set[int]] = defaultdict(set)
        tags = set(tag_labels)
        for source, label, target in np.stack([arcs.sources(), arcs.inputs, arcs.targets], axis=1).tolist():
            if label in tags:
                self._tag_arcs[source].append((label, target))
            else:
                self._other_targets[source].add(target)
        self.onward = cache(self._find_onward)

    def _find_onward(self, states: frozenset[int]) -> _Onward:
        """Return whether a path from these states can end with no more tags, and where each next tag leads."""
        reached = set(states)
        queue = list(states)
        targets_by_symbol = defaultdict(set)
        for state in queue:
            new_states = self._other_targets[state] - reached
            queue += new_states
            reached |= new_states
            for label, target in self._tag_arcs[state]:
                targets_by_symbol[label].add(target)
        may_end = bool((self._finals[queue] < np.inf).any())
        return _Onward(may_end, {label: frozenset(targets) for label, targets in targets_by_symbol.items()})
