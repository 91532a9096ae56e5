"""A form is made from its lemma, and also from the lemma's known forms, which show its class and its other stems."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.runtime.kernels import Floats
from fstmorph.text.tags import Tag

RELATIVES = 4
LONGEST = 64  # longer words are neither learned from nor inflected


class Task(NamedTuple):
    """`source` is the lemma, or with `source_tag` another of its forms."""

    source: str
    tag: Tag
    source_tag: Tag | None = None


def tasks_of(lemma: str, tag: Tag, known: Iterable[Entry]) -> list[Task]:
    """From the lemma first, and then from the distinct forms whose tags are likest."""
    others = [
        own
        for own in known
        if own.tag.pos == tag.pos and own.tag != tag and own.form != lemma and len(own.form) <= LONGEST
    ]
    tasks: dict[str, Task] = {}
    for own in sorted(others, key=lambda own: (len(own.tag.parts ^ tag.parts), own.tag.text, own.form)):
        if len(tasks) < RELATIVES:
            tasks.setdefault(own.form, Task(own.form, tag, own.tag))
    return [Task(lemma, tag), *tasks.values()]


def conditions(tasks: Sequence[Task], parts: Sequence[str]) -> Floats:
    """For each task: the wanted features, those that the source lacks, those that only it has, and its kind."""
    numbers = {part: number for number, part in enumerate(parts)}
    rows = np.zeros((len(tasks), 3 * len(parts) + 1), np.float32)
    for row, (_, tag, source) in zip(rows, tasks, strict=True):
        groups = (tag.parts,) if source is None else (tag.parts, tag.parts - source.parts, source.parts - tag.parts)
        for index, group in enumerate(groups):
            row[[index * len(parts) + numbers[part] for part in group if part in numbers]] = 1
        row[-1] = source is not None
    return rows
