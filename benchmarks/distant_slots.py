"""Agreement between two slots: python benchmarks/distant_slots.py TREEBANK PART MODEL...

A noun that is a subject and its finite verb are both hidden, with no constraint, where they stand three or more words
apart and have one number. The figure is the mean probability, in percent, of the paths on which their numbers differ.
The model `-` is the bundled one.
"""

import math
import sys
from itertools import permutations
from statistics import mean

import numpy as np

import fstmorph
from fstmorph import Sentence, Word
from fstmorph.text.features import POS, features_of, has_value

LEAST_DISTANCE = 3


def number_of(tag):
    return features_of(tag).get("number")


def finite_verb_of(words, head):
    """Return the position of the finite verb of the clause that this word heads, or None."""
    helpers = [
        at for at, word in enumerate(words) if word.head == head + 1 and word.relation.startswith(("aux", "cop"))
    ]
    return next((at for at in (*helpers, head) if "mood" in features_of(words[at].tag)), None)


def cases_of(sentences):
    """Yield each sentence with a subject and its verb as slots, and their two positions."""
    for sentence in sentences:
        words = sentence.words
        for subject, word in enumerate(words):
            if not (word.relation.startswith("nsubj") and has_value(word.tag, POS, "noun") and number_of(word.tag)):
                continue
            if any(other.head == subject and other.relation == "conj" for other in words):
                continue  # in `the cat and the dog are`, the two needn't agree
            verb = finite_verb_of(words, word.head - 1)
            if verb is None or abs(verb - subject) < LEAST_DISTANCE:
                continue
            if number_of(words[verb].tag) == number_of(word.tag) and word.lemma and words[verb].lemma:
                shown = [Word(other.form or "_") for other in words]
                for position in (subject, verb):
                    shown[position] = Word("", words[position].lemma)
                yield Sentence(tuple(shown)), (subject, verb)


def disagreement(lattice, positions):
    """Return the probability that the words at these two positions both have a number, and not the same one."""
    numbers = {position: [number_of(tag) for tag in lattice.tags_at(position)] for position in positions}
    values = {number for of_rows in numbers.values() for number in of_rows if number}
    total = 0.0
    for pair in permutations(values, 2):
        allowed = {
            position: np.array([[number == value] for number in numbers[position]])
            for position, value in zip(positions, pair, strict=True)
        }
        if pair[0].isdisjoint(pair[1]) and (narrowed := lattice.keeping(allowed)):
            total += math.exp(narrowed.trellis.log_partition - lattice.trellis.log_partition)
    return total


def mean_disagreement(decoder, cases):
    """Return the percentage."""
    lattices = decoder.lattices([sentence for sentence, _ in cases])
    return 100 * mean(disagreement(lattice, positions) for lattice, (_, positions) in zip(lattices, cases, strict=True))


def main():
    treebank, part, *names = sys.argv[1:]
    cases = list(cases_of(fstmorph.read_sentences(treebank, part=part)))
    print(f"| Model | Disagreement, of {len(cases)} pairs |")
    for name in names:
        model = fstmorph.load(None if name == "-" else name)
        print(f"| {name} | {mean_disagreement(model.parts.decoder, cases):.1f} |", flush=True)


if __name__ == "__main__":
    main()
