"""Small random lattices, and their paths by brute force."""

import itertools
import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from fstmorph import Sentence, Tag, Word
from fstmorph.lattice import Lattice, SlotForms, Trellis
from fstmorph.lattice.forms import Option
from fstmorph.text.tagset import Tagset
from tests.support.seeds import seeds

TAGS = [Tag.parse(f"{pos}|Number={number}") for pos in ("NOUN", "VERB") for number in ("Sing", "Plur")]
FORMS = ["a", "ab", "b", "bb"]  # slots that touch can spell one text in two ways
PLAIN_WORD = "w"  # the form of every word that is no slot
lattice_seeds = seeds(60)


class FullPath(NamedTuple):
    """A tag and a form for every word."""

    tags: tuple[Tag, ...]
    forms: tuple[str, ...]
    text: str
    probability: float


def random_lattice(seed, length=None, slot_share=0.6):
    """Return a lattice of 1 to 3 tags for each word, some of them ruled out, and 1 or 2 forms for each tag."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 4, length or rng.integers(1, 6))
    nodes = rng.normal(0, 2, sizes.sum())
    edges = rng.normal(0, 2, (sizes[:-1] * sizes[1:]).sum())
    words = []
    tags = []
    slots = {}
    for position, size in enumerate(sizes):
        is_slot = rng.random() < slot_share
        words.append(Word("" if is_slot else PLAIN_WORD, "x", space_after=str(rng.choice(["", " "]))))
        tags += [TAGS[number] for number in rng.permutation(len(TAGS))[:size]]
        if size > 1 and rng.random() < 0.2:
            nodes[len(tags) - 1] = -np.inf
        if is_slot:
            slots[position] = _random_slot(rng, size)
    return Lattice(Sentence(tuple(words)), Trellis(sizes, nodes, edges), tags, slots, Tagset(TAGS, {}))


def _random_slot(rng, row_count):
    forms_by_row = [rng.choice(FORMS, rng.integers(1, 3), replace=False).tolist() for _ in range(row_count)]
    options = [[Option("x", form, rng.uniform(0.1, 1), "lexicon") for form in forms] for forms in forms_by_row]
    return SlotForms.collect(options)


def tag_paths(trellis):
    """Yield each path's rows and score, read from the flat arrays without the class's help."""
    sizes = trellis.sizes.tolist()
    for rows in itertools.product(*map(range, sizes)):
        score = sum(trellis.nodes[sum(sizes[:position]) + row] for position, row in enumerate(rows))
        first_edge = 0
        for position in range(1, len(sizes)):
            score += trellis.edges[first_edge + rows[position - 1] * sizes[position] + rows[position]]
            first_edge += sizes[position - 1] * sizes[position]
        if score > -np.inf:
            yield rows, score


def full_paths(lattice):
    """Return every `FullPath` of a lattice from `random_lattice`."""
    scores = dict(tag_paths(lattice.trellis))
    total = sum(map(math.exp, scores.values()))
    paths = []
    for rows, score in scores.items():
        tags = tuple(lattice.tags[lattice.trellis.nodes_at(position)][row] for position, row in enumerate(rows))
        options = [_weighed_forms(lattice.slots.get(position), row) for position, row in enumerate(rows)]
        for chosen in itertools.product(*options):
            forms, weights = zip(*chosen, strict=True)
            text = "".join(form + word.space_after for form, word in zip(forms, lattice.sentence.words, strict=True))
            paths.append(FullPath(tags, forms, text, math.exp(score) / total * math.prod(weights)))
    return paths


def _weighed_forms(slot, row):
    if slot is None:
        return [(PLAIN_WORD, 1)]
    return [(form, weight) for form, weight in zip(slot.forms, slot.probabilities[row], strict=True) if weight]


def likeliest(paths):
    return max(paths, key=lambda path: path.probability)


def summed(pairs):
    """Return the total for each key, given pairs of a key and a probability."""
    totals = defaultdict(float)
    for key, probability in pairs:
        totals[key] += probability
    return dict(totals)


def summed_by(paths, key_of):
    """Return the total probability of the paths that have each value of `key_of(path)`."""
    return summed((key_of(path), path.probability) for path in paths)


def summed_at(paths, positions, key_of):
    """Return the marginal probability of each value of `key_of(position, tag, form)` at these positions."""
    pairs = []
    for path in paths:
        for position in positions:
            pairs.append((key_of(position, path.tags[position], path.forms[position]), path.probability))
    return summed(pairs)


def form_marginals(paths, position):
    return summed_by(paths, lambda path: path.forms[position])
