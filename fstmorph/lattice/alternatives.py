"""Sentences whose words may be one of several: `{big/large}`, or the paths of a user's FST.

Each choice becomes a plain sentence, so `a {big/large} dog` gives `a {big} dog` and `a {large} dog`.
Those are scored apart, and `mixture` joins their lattices again.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from fstmorph.fst.openfst import Fst, import_pynini, plain_name
from fstmorph.runtime.errors import NOWHERE, InputError, Place
from fstmorph.runtime.limits import MAX_ALTERNATIVES
from fstmorph.text.sentence import Sentence, Word


def variants(sentence: Sentence) -> list[Sentence]:
    """Return one sentence for each way to pick among the slots' lemmas."""
    words_by_position = [_variants_of_word(word) for word in sentence.words]
    _check_count(math.prod(map(len, words_by_position)), sentence.place)
    return [replace(sentence, words=words) for words in product(*words_by_position)]


def _variants_of_word(word: Word) -> list[Word]:
    if not word.alternatives:
        return [word]
    return [replace(word, lemma=lemma, alternatives=()) for lemma in word.alternatives]


def _check_count(sentence_count: int, place: Place) -> None:
    if sentence_count > MAX_ALTERNATIVES:
        problem = f"the alternatives make over {MAX_ALTERNATIVES} different sentences. Offer fewer, or split the line."
        raise InputError(problem, place)


def paths_of(fst: Fst) -> Iterator[tuple[list[str], float]]:
    """Yield the output symbols and the cost of each path of an acyclic FST, in the order of its arcs."""
    pynini = import_pynini()
    symbols = fst.output_symbols() or fst.input_symbols()
    fst = pynini.Fst.from_pywrapfst(fst).connect()
    if symbols is None or not fst.num_states() or fst.properties(pynini.CYCLIC, True) == pynini.CYCLIC:
        raise InputError("a lattice needs a symbol table of words and slots, at least one path, and no cycle.")

    stack: list[tuple[int, tuple[int, ...], float]] = [(fst.start(), (), 0.0)]
    path_count = 0
    while stack:
        state, labels, cost = stack.pop()
        final_cost = float(fst.final(state))
        if final_cost < math.inf:
            path_count += 1
            _check_count(path_count, NOWHERE)
            yield [plain_name(symbols.find(label)) for label in labels if label], cost + final_cost
        longer_paths = [(arc.nextstate, (*labels, arc.olabel), cost + float(arc.weight)) for arc in fst.arcs(state)]
        stack.extend(reversed(longer_paths))


def differing_positions(sentences: list[Sentence]) -> list[int]:
    """Return the positions where the sentences' words aren't all the same. They must be of one length."""
    if len({len(sentence.words) for sentence in sentences}) > 1:
        raise InputError("the paths differ in their number of words, and the scorer can only compare those that don't.")
    words_by_position = zip(*(sentence.words for sentence in sentences), strict=True)
    return [position for position, words in enumerate(words_by_position) if len(set(words)) > 1]
