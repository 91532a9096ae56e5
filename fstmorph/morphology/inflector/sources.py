"""What the inflector is asked: to make a form from its lemma, and also from the lemma's known forms.

Those relatives show the lemma's class and its other stems, as `sang` does for one who wants `sung` from `sing`.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.runtime.kernels import Floats
from fstmorph.text.tags import Tag

MOST_RELATIVES = 4  # known forms that one form is made from; a judgement
LONGEST_WORD = 64  # a safety bound: longer words are neither learned from nor inflected
FEATURE_BLOCKS = 3  # in a row of `conditions`


class Task(NamedTuple):
    """A word to inflect, and the tag that it should get."""

    source: str  # the lemma, or another of its forms
    tag: Tag
    source_tag: Tag | None = None  # that form's tag, and None for the lemma


def tasks_of(lemma: str, tag: Tag, known: Iterable[Entry]) -> list[Task]:
    """Return the task that starts from the lemma, and then those from the `known` forms whose tags are most alike."""
    relatives = [
        entry
        for entry in known
        if entry.tag.pos == tag.pos and entry.tag != tag and entry.form != lemma and len(entry.form) <= LONGEST_WORD
    ]
    relatives.sort(key=lambda entry: (len(entry.tag.parts ^ tag.parts), entry.tag.text, entry.form))
    task_by_form: dict[str, Task] = {}
    for entry in relatives:
        if len(task_by_form) == MOST_RELATIVES:
            break
        task_by_form.setdefault(entry.form, Task(entry.form, tag, entry.tag))
    return [Task(lemma, tag), *task_by_form.values()]


def condition_size(parts: Sequence[str]) -> int:
    """Return the length of a row of `conditions`."""
    return FEATURE_BLOCKS * len(parts) + 1


def conditions(tasks: Sequence[Task], parts: Sequence[str]) -> Floats:
    """Return a row of zeros and ones for each task, which tells the network what to make.

    A row has three blocks with a column for each of `parts`: the wanted features, those of them that the source lacks,
    and those that only the source has. Its last column says that the source is a relative. For a lemma, all but the
    first block are zero. Features that aren't among `parts` are left out.
    """
    numbers = {part: number for number, part in enumerate(parts)}
    rows = np.zeros((len(tasks), condition_size(parts)), np.float32)
    for row, task in zip(rows, tasks, strict=True):
        wanted = task.tag.parts
        blocks = [wanted]
        if task.source_tag is not None:
            blocks += [wanted - task.source_tag.parts, task.source_tag.parts - wanted]
            row[-1] = 1
        for block, features in enumerate(blocks):
            row[[block * len(parts) + numbers[part] for part in features if part in numbers]] = 1
    return rows
