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

from fstmorph.exporting.grouping import LEMMA_END, MOST_MARKERS, Groups
from fstmorph.exporting.operations import Arc, as_columns, compose, is_empty, respelled, smaller, union, without
from fstmorph.exporting.priority import as_filter, inputs_of
from fstmorph.exporting.workspace import Workspace
from fstmorph.fst.arcs import ArcColumns, Arcs
from fstmorph.fst.flags import FLAG
from fstmorph.fst.openfst import from_fst
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, FIRST_SCRATCH, LabelPair
from fstmorph.grammar.calculus.operators import joined_arcs
from fstmorph.grammar.calculus.optimizing import fst_of_arcs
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
FIRST_NUMBER = FIRST_SCRATCH + MOST_MARKERS  # the label that stands for sequence 0

TagSymbols = tuple[int, ...]  # the labels of one analysis's tag symbols, in order


def load_in_letters(space: Workspace, grammar: Grammar) -> Arcs:
    """Load a grammar with a letter such as `ch` split into its characters, which is how the other tiers read it."""

    def spell(name: str) -> list[str]:
        return [name] if name in grammar.tags or FLAG.match(name) else list(name)

    return space.load(respelled(grammar.transducer, spell))


def without_guesses(space: Workspace, grammar: Grammar, arcs: Arcs) -> Arcs:
    """Return the paths of a loaded grammar that have no guess symbol, and cost less than a guess."""
    arcs = without(arcs, space.labels.of(grammar.meaning.guess_symbols))
    guess_cost = grammar.meaning.guess_cost
    if guess_cost is None or is_empty(arcs):
        return arcs
    fst = fst_of_arcs(arcs)
    best_cost = float(pywrapfst.shortestdistance(fst, reverse=True)[fst.start()])
    margin = guess_cost - best_cost - COST_TOLERANCE  # OpenFst prunes by the distance from the best path
    return from_fst(fst.prune(weight=margin)) if margin >= 0 else union([])


class TagTranslator:
    """Makes a loaded grammar take a lemma and a corpus's tag. All its machines read the markers of `grouping`."""

    def __init__(self, space: Workspace, groups: Groups, pairing: Pairing, grammar: Arcs) -> None:
        """Learn which sequences of tag symbols each lemma has, from a grammar that reads its letters by groups."""
        self._groups = groups
        ended = smaller(groups.with_lemma_end(grammar))
        shortest_first = _tag_sequences(space, pairing, ended)
        suited_tags = dict(islice(shortest_first, MAX_SEQUENCES + len(pairing.grammar.tags)))
        self._mover = _mover(groups, list(suited_tags))
        self._numbered = smaller(compose(self._mover, ended))
        numbered_lemmas = _numbered_lemmas(self._numbered, list(suited_tags), pairing.grammar.meaning.has_guesser)
        if len(numbered_lemmas.inputs) > MAX_LEMMA_ARCS:
            raise OutputError(
                f"the model's {pairing.grammar.source} is too large to export with the corpus's tags: its lemmas take "
                f"{len(numbered_lemmas.inputs):,} arcs, over {MAX_LEMMA_ARCS:,}. Compile it alone, and export that."
            )
        self._chooser = _chooser(space, pairing, suited_tags, numbered_lemmas)

    def whole(self) -> Arcs:
        """Return the grammar, taking the corpus's tags."""
        return self._groups.by_tags(compose(self._chooser, self._numbered))

    def inputs(self) -> Arcs:
        """Return an acceptor of the lemmas and tags that the whole grammar answers."""
        return inputs_of(self._groups.by_tags(self._chooser))

    def part(self, arcs: Arcs) -> Arcs:
        """Return a machine that has some of the grammar's paths, taking the corpus's tags."""
        numbered = compose(self._mover, smaller(self._groups.with_lemma_end(arcs)))
        return self._groups.by_tags(compose(self._chooser, numbered))


def _numbered_lemmas(numbered: Arcs, sequences: Sequence[TagSymbols], has_guesser: bool) -> Arcs:
    """Return the minimal acceptor of each lemma followed by the number of each sequence that it has.

    A guesser's nouns, verbs and so on are determinized apart. Together, each state of one would meet each of another.
    """
    if not has_guesser:
        return inputs_of(numbered)
    labels_by_first_symbol = defaultdict(set)
    for label, sequence in enumerate(sequences, FIRST_NUMBER):
        labels_by_first_symbol[sequence[:1]].add(label)
    all_labels = set().union(*labels_by_first_symbol.values())
    parts = [inputs_of(without(numbered, all_labels - labels)) for labels in labels_by_first_symbol.values()]
    return inputs_of(union(parts))


def _chooser(
    space: Workspace, pairing: Pairing, suited_tags: Mapping[TagSymbols, frozenset[Tag]], numbered_lemmas: Arcs
) -> Arcs:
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


def _mover(groups: Groups, sequences: Sequence[TagSymbols]) -> Arcs:
    """Return a transducer that writes a sequence's symbols anywhere among a lemma's letters, and reads its number.

    The symbols that it has written are a state, which copies letters. After the lemma's end it reads the number, and
    then writes the rest of the sequence. So an ending is written only once its tag is known.
    """
    states: dict[tuple[str, TagSymbols], int] = {("written", ()): 0, ("left", ()): 1}

    def state(kind: str, symbols: TagSymbols) -> int:
        return states.setdefault((kind, symbols), len(states))

    arcs = set()
    for number, sequence in enumerate(sequences):
        for length in range(len(sequence) + 1):
            written, left = sequence[:length], sequence[length:]
            arcs.add(Arc(state("written", written), LEMMA_END, LEMMA_END, state("ended", written)))
            arcs.add(Arc(state("ended", written), FIRST_NUMBER + number, EPSILON_LABEL, state("left", left)))
            if left:
                arcs.add(Arc(state("written", written), EPSILON_LABEL, left[0], state("written", (*written, left[0]))))
                arcs.add(Arc(state("left", left), EPSILON_LABEL, left[0], state("left", left[1:])))
    copying_states = [number for (kind, _), number in states.items() if kind == "written"]
    sources = np.repeat(copying_states, len(groups.letters))
    letters = np.tile(groups.letters, len(copying_states))
    loops = ArcColumns(sources, letters, letters, sources, np.zeros(len(sources)))
    finals = np.where(np.arange(len(states)) == state("left", ()), 0, np.inf)
    return joined_arcs([as_columns(list(arcs)), loops], finals)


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
