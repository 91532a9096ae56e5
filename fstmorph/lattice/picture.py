"""A lattice as a picture: a row of places between words, with an arc for each choice and its marginal probability."""

import textwrap

from fstmorph.fst import dot
from fstmorph.lattice.paths import Paths
from fstmorph.lattice.results import Hypothesis
from fstmorph.lattice.tables import WordChoice, choices_at
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_DRAWN_WORDS

# These are judgements of what is easy to read.
LEAST_SHOWN = 0.01  # by default, a less likely choice gets no arc to itself
MAX_ARCS = 6  # nor does one that isn't among a slot's first few
TAG_WIDTH = 16  # the characters in a line of an arc's label
LEAST_REMAINDER = 0.005  # the other choices share a dashed arc, unless its probability would show as 0.00


def as_dot(paths: Paths, best: Hypothesis, least: float) -> str:
    """Return Graphviz source for the choices that have at least this probability, with the `best` path marked."""
    length = len(paths.trellis)
    if length > MAX_DRAWN_WORDS:
        raise InputError(f"the lattice has {length:,} words, too many to draw. Give at most {MAX_DRAWN_WORDS}.")
    statements = [f"{place} [shape=circle]" for place in range(length)]
    statements.append(f"{length} [shape=doublecircle]")
    for position in range(length):
        if position in paths.slots:
            statements += _slot_arcs(paths, position, best, least)
        else:
            statements.append(_word_arc(position, best))
    return dot.graph(statements)


def _word_arc(position: int, best: Hypothesis) -> str:
    """Return the one arc of a word that is no slot. It shows the part of speech, and its tooltip the whole tag."""
    tag = best.tags[position]
    label = [dot.bold(best.sentence.words[position].form), dot.small(tag.pos)]
    return dot.arc(position, position + 1, label, str(tag), is_best=True)


def _slot_arcs(paths: Paths, position: int, best: Hypothesis, least: float) -> list[str]:
    """Return an arc for the best path's choice and each other likely one, and a dashed arc for all the rest."""
    best_word = best.sentence.words[position]
    choices = choices_at(paths, position)
    arcs = []
    shown = []
    for rank, choice in enumerate(choices):
        is_best = (choice.lemma, choice.form, choice.tag) == (best_word.lemma, best_word.form, best.tags[position])
        if is_best or (rank < MAX_ARCS and choice.probability >= least):
            tooltip = f"{choice.lemma} {choice.tag} ({choice.source})"
            arcs.append(dot.arc(position, position + 1, _label(choice, paths.is_analysis), tooltip, is_best))
            shown.append(choice)

    remainder = 1 - sum(choice.probability for choice in shown)
    if remainder >= LEAST_REMAINDER:
        label = [dot.small(f"{len(choices) - len(shown)} more {remainder:.2f}")]
        arcs.append(dot.arc(position, position + 1, label, "", is_best=False, style="dashed"))
    return arcs


def _label(choice: WordChoice, shows_lemma: bool) -> list[str]:
    """Return the lines of an arc's label: the form and its probability, perhaps the lemma, and the tag's values."""
    lines = [dot.bold(choice.form) + " " + dot.text(f"{choice.probability:.2f}")]
    if shows_lemma:
        lines.append(dot.small(choice.lemma))
    # `Number=Plur` is shown as `Plur`, and `Poss=Yes` as `Poss`.
    values = [part.replace("=Yes", "").rpartition("=")[2] for part in (choice.tag.pos, *choice.tag.features)]
    return lines + [dot.small(line) for line in textwrap.wrap(" ".join(values), TAG_WIDTH)]
