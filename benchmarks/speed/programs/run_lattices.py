"""run_lattices.py CORPUS prints, as JSON, the seconds that each way takes to find the best paths of the same lattices.

Nouns, verbs and adjectives are slots. Every way starts from lattices of which nothing is computed yet, but for the
two that are `ready`: there the FSTs are built beforehand, and so is the sum over paths that building them needs.
"""

import json
import sys
import time
from dataclasses import replace
from typing import NamedTuple

import pynini

import fstmorph
from fstmorph.pipeline.evaluation import masked_copy

SLOT_PARTS_OF_SPEECH = ("NOUN", "VERB", "AUX", "ADJ")
# One sentence in so many is used.
SENTENCE_STRIDE = 4


class Timing(NamedTuple):
    seconds: float
    best_texts: list[str]


def with_slots(sentence):
    positions = [
        position for position, word in enumerate(sentence.words) if word.lemma and word.tag.pos in SLOT_PARTS_OF_SPEECH
    ]
    return masked_copy(sentence, positions)


def fresh_copies(lattices):
    """Return copies that hold nothing of what the lattices have computed and cached."""
    return [replace(lattice, trellis=replace(lattice.trellis)) for lattice in lattices]


def fsts_of(lattice):
    return lattice.tag_fst(), lattice.inflection_fst()


def best_by_pynini(fsts):
    tag_fst, inflection_fst = fsts
    return pynini.shortestpath(tag_fst @ inflection_fst).project("output").string(inflection_fst.output_symbols())


def best_by_viterbi(lattice):
    return lattice.viterbi().text


def time_search(search, items):
    """Time a search on all the items but the first, which warms it up."""
    warm_up_item, *timed_items = items
    search(warm_up_item)
    start = time.perf_counter()
    texts = [search(item) for item in timed_items]
    seconds = time.perf_counter() - start
    return Timing(seconds, [text.strip() for text in texts])


def main(corpus):
    sentences = list(fstmorph.read_sentences(corpus))[::SENTENCE_STRIDE]
    lattices = list(fstmorph.load().parts.decoder.lattices([with_slots(sentence) for sentence in sentences]))
    ready_fsts = [fsts_of(lattice) for lattice in lattices]
    timings = {
        "viterbi": time_search(best_by_viterbi, fresh_copies(lattices)),
        "best": time_search(lambda lattice: lattice.best().text, fresh_copies(lattices)),
        "pynini": time_search(lambda lattice: best_by_pynini(fsts_of(lattice)), fresh_copies(lattices)),
        "viterbi ready": time_search(best_by_viterbi, lattices),
        "pynini ready": time_search(best_by_pynini, ready_fsts),
    }
    text_pairs = list(zip(timings["viterbi"].best_texts, timings["pynini"].best_texts, strict=True))
    figures = {name: timing.seconds for name, timing in timings.items()}
    figures["count"] = len(text_pairs)
    figures["differing"] = sum(ours != theirs for ours, theirs in text_pairs)
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
