"""Sentences whose words may be one of several: `{big/large}`, or the paths of a user's FST."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from fstmorph.fst.openfst import Fst, import_pynini, plain_name
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_ALTERNATIVES
from fstmorph.text.sentence import Sentence, Word


def variants(sentence: Sentence) -> list[Sentence]:
    """One sentence for each way to pick among its slots' lemmas."""
    choices = [
        [replace(word, lemma=own, alternatives=()) for own in word.alternatives] or [word] for word in sentence.words
    ]
    _check_count(math.prod(map(len, choices)), sentence)
    return [replace(sentence, words=words) for words in product(*choices)]


def _check_count(count: int, sentence: Sentence) -> None:
    if count > MAX_ALTERNATIVES:
        problem = f"the alternatives make over {MAX_ALTERNATIVES} different sentences. Offer fewer, or split the line."
        raise InputError(problem, sentence.place)


def paths_of(fst: Fst) -> Iterator[tuple[list[str], float]]:
    """The symbols on the output side of each path, and its cost."""
    pynini, table = import_pynini(), fst.output_symbols() or fst.input_symbols()
    fst = pynini.Fst.from_pywrapfst(fst).connect()
    if table is None or not fst.num_states() or fst.properties(pynini.CYCLIC, True) == pynini.CYCLIC:
        raise InputError("a lattice needs a symbol table of words and slots, at least one path, and no cycle.")
    pending: list[tuple[int, tuple[int, ...], float]] = [(fst.start(), (), 0.0)]
    count = 0
    while pending:
        state, labels, cost = pending.pop()
        if (final := float(fst.final(state))) < math.inf:
            _check_count(count := count + 1, Sentence(()))
            yield [plain_name(table.find(label)) for label in labels if label], cost + final
        pending += [(arc.nextstate, (*labels, arc.olabel), cost + float(arc.weight)) for arc in fst.arcs(state)][::-1]


def differing(sentences: list[Sentence]) -> list[int]:
    """The positions where their words aren't all the same."""
    if len({len(sentence.words) for sentence in sentences}) > 1:
        raise InputError("the paths differ in their number of words, and the scorer can only compare those that don't.")
    columns: Iterator[tuple[Word, ...]] = zip(*(sentence.words for sentence in sentences), strict=True)
    return [position for position, words in enumerate(columns) if len(set(words)) > 1]
