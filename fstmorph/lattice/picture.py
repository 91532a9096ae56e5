"""A lattice as a picture: a row of places between words, with an arc for each choice and its marginal probability."""

import textwrap
from collections.abc import Iterator

from fstmorph.fst import dot
from fstmorph.lattice.paths import Paths
from fstmorph.lattice.results import Hypothesis
from fstmorph.lattice.tables import Choice, choices_at
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_DRAWN_WORDS

LEAST_SHOWN = 0.01
MAX_ARCS = 6
TAG_WIDTH = 16


def as_dot(paths: Paths, best: Hypothesis, least: float) -> str:
    """The whole tag is an arc's tooltip. Its label has the part of speech and, at a slot, the features' values."""
    if len(paths.trellis) > MAX_DRAWN_WORDS:
        raise InputError(
            f"the lattice has {len(paths.trellis):,} words, too many to draw. Give at most {MAX_DRAWN_WORDS}."
        )
    places = [
        f"{at} [shape={'doublecircle' if at == len(paths.trellis) else 'circle'}]"
        for at in range(len(paths.trellis) + 1)
    ]
    return dot.graph([*places, *(arc for at in range(len(paths.trellis)) for arc in _arcs(paths, at, best, least))])


def _arcs(paths: Paths, position: int, best: Hypothesis, least: float) -> Iterator[str]:
    word, tag, choices = best.sentence.words[position], best.tags[position], choices_at(paths, position)
    if position not in paths.slots:
        yield dot.arc(position, position + 1, [dot.bold(word.form), dot.small(tag.pos)], str(tag), is_best=True)
        return

    def is_best(choice: Choice) -> bool:
        return (choice.lemma, choice.form, choice.tag) == (word.lemma, word.form, tag)

    shown = [own for rank, own in enumerate(choices) if is_best(own) or (rank < MAX_ARCS and own.probability >= least)]
    for own in shown:
        values = " ".join(
            feature.replace("=Yes", "").rpartition("=")[2] for feature in (own.tag.pos, *own.tag.features)
        )
        lines = [
            dot.bold(own.form),
            *[dot.small(own.lemma)] * paths.is_analysis,
            *map(dot.small, textwrap.wrap(values, TAG_WIDTH)),
        ]
        lines[0] += " " + dot.text(f"{own.probability:.2f}")
        yield dot.arc(position, position + 1, lines, f"{own.lemma} {own.tag} ({own.source})", is_best(own))
    if (rest := 1 - sum(own.probability for own in shown)) >= 0.005:
        yield dot.arc(
            position, position + 1, [dot.small(f"{len(choices) - len(shown)} more {rest:.2f}")], "", False, "dashed"
        )
