"""Small random lattices, and their paths by brute force."""

import itertools
import math
from collections import defaultdict

import numpy as np
import pytest

from fstmorph import Sentence, Tag, Word
from fstmorph.lattice import Lattice, SlotForms, Trellis
from fstmorph.text.tagset import Tagset

TAGS = [Tag.parse(f"{pos}|Number={number}") for pos in ("NOUN", "VERB") for number in ("Sing", "Plur")]
FORMS = ["a", "ab", "b", "bb"]  # slots that touch can spell one text in two ways
seeds = pytest.mark.parametrize("seed", range(60))


def random_lattice(seed, length=None, slot_share=0.6):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 4, length or rng.integers(1, 6))
    nodes = rng.normal(0, 2, sizes.sum())
    edges = rng.normal(0, 2, (sizes[:-1] * sizes[1:]).sum())
    words, tags, slots = [], [], {}
    for position, size in enumerate(sizes):
        is_slot = rng.random() < slot_share
        words.append(Word("" if is_slot else "w", "x", space_after=str(rng.choice(["", " "]))))
        tags += [TAGS[number] for number in rng.permutation(len(TAGS))[:size]]
        if size > 1 and rng.random() < 0.2:
            nodes[len(tags) - 1] = -np.inf
        if is_slot:
            forms = [rng.choice(FORMS, rng.integers(1, 3), replace=False).tolist() for _ in range(size)]
            slots[position] = SlotForms.collect(
                [[("x", f, rng.uniform(0.1, 1), "lexicon") for f in own] for own in forms]
            )
    return Lattice(Sentence(tuple(words)), Trellis(sizes, nodes, edges), tags, slots, Tagset(TAGS, {}))


def tag_paths(trellis):
    """Each path's rows and score, read from the flat arrays without the class's help."""
    sizes = trellis.sizes.tolist()
    for rows in itertools.product(*map(range, sizes)):
        score = sum(trellis.nodes[sum(sizes[:at]) + row] for at, row in enumerate(rows))
        start = 0
        for at in range(1, len(sizes)):
            score += trellis.edges[start + rows[at - 1] * sizes[at] + rows[at]]
            start += sizes[at - 1] * sizes[at]
        if score > -np.inf:
            yield rows, score


def full_paths(lattice):
    """Each path's tags, forms, text and probability."""
    paths = list(tag_paths(lattice.trellis))
    total = sum(math.exp(score) for _, score in paths)
    for rows, score in paths:
        tags = tuple(lattice.tags[lattice.trellis.at(at)][row] for at, row in enumerate(rows))
        options = [
            [(f, p) for f, p in zip(slot.forms, slot.probabilities[row], strict=True) if p] if slot else [("w", 1)]
            for slot, row in zip(map(lattice.slots.get, itertools.count()), rows, strict=False)
        ]
        for chosen in itertools.product(*options):
            forms = tuple(form for form, _ in chosen)
            text = "".join(form + word.space_after for form, word in zip(forms, lattice.sentence.words, strict=True))
            yield tags, forms, text, math.exp(score) / total * math.prod(p for _, p in chosen)


def summed(pairs):
    totals = defaultdict(float)
    for key, probability in pairs:
        totals[key] += probability
    return totals
