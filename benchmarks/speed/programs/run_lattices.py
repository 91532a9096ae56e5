"""run_lattices.py CORPUS prints, as JSON, the seconds that each way takes to find the best paths of the same lattices.

Nouns, verbs and adjectives are slots. Every way starts from lattices of which nothing is computed yet, but for the
two that are `ready`: there the FSTs are built beforehand, and so is the sum over paths that building them needs.
"""

import json
import sys
import time
from dataclasses import replace

import pynini

import fstmorph
from fstmorph.pipeline.evaluation import masked_copy

KINDS = ("NOUN", "VERB", "AUX", "ADJ")


def searched(tags, forms):
    return pynini.shortestpath(tags @ forms).project("output").string(forms.output_symbols())


def timed(work, items):
    work(items[0])
    start = time.perf_counter()
    answers = list(map(work, items[1:]))
    return time.perf_counter() - start, [own.strip() for own in answers]


def main(corpus):
    sentences = list(fstmorph.read_sentences(corpus))[::4]
    hidden = ([at for at, word in enumerate(own.words) if word.lemma and word.tag.pos in KINDS] for own in sentences)
    lattices = list(fstmorph.load().decoder.lattices(list(map(masked_copy, sentences, hidden))))

    def fresh():
        return [replace(own, trellis=replace(own.trellis)) for own in lattices]

    machines = [(own.tag_fst(), own.inflection_fst()) for own in lattices]
    ways = {
        "viterbi": timed(lambda own: own.viterbi().text, fresh()),
        "best": timed(lambda own: own.best().text, fresh()),
        "pynini": timed(lambda own: searched(own.tag_fst(), own.inflection_fst()), fresh()),
        "viterbi ready": timed(lambda own: own.viterbi().text, lattices),
        "pynini ready": timed(lambda pair: searched(*pair), machines),
    }
    differing = sum(ours != theirs for ours, theirs in zip(ways["viterbi"][1], ways["pynini"][1], strict=True))
    print(
        json.dumps(
            {name: own for name, (own, _) in ways.items()} | {"count": len(lattices) - 1, "differing": differing}
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
