"""A grammar's examples, run both ways.

A line is an analysis and a form, or a lemma, a form and a tag. A `*` before the form says that it is wrong:
for that analysis or, alone on its line, for any. An analysis must give exactly the forms that are listed for it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fstmorph.morphology import Candidate
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import GrammarError, InputError, Place
from fstmorph.runtime.files import read_lines
from fstmorph.runtime.unicode import normalize
from fstmorph.text.corpus.cells import TAB, separator_of, split_cells

HEADER = re.compile(r"(analysis|lemma|upper|input)\t(form|word|surface|lower|output)\b.*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Example:
    """`query` is empty, an analysis, or a lemma and a tag."""

    query: tuple[str, ...]
    form: str
    is_wrong: bool
    place: Place = field(compare=False)


def read_examples(path: Path, encoding: str) -> list[Example]:
    lines = [
        (number, line)
        for number, line in read_lines(path, encoding)
        if line.strip(",; \t\r\n") and not line.startswith("#")
    ]
    has_tabs = any(TAB in line.strip() for _, line in lines)
    separator = TAB if has_tabs else separator_of([line for _, line in lines[:50]], lambda cells: len(cells) in (2, 3))
    rows = [(number, [normalize(cell) for cell in split_cells(line, separator) if cell]) for number, line in lines]
    header = next((index for index, (_, cells) in enumerate(rows[:20]) if HEADER.fullmatch(TAB.join(cells))), -1)
    examples = []
    for number, cells in rows[header + 1 :]:
        place = Place(str(path), number)
        form = cells.pop(min(1, len(cells) - 1)) if cells else ""
        if len(cells) > 2 or not (cells or form.startswith("*")):
            problem = "an example is an analysis and a form, or a lemma, a form and a tag, parted by tabs"
            raise GrammarError(f"{problem}; or a *form to reject. Start a comment with #.", place)
        examples.append(Example(tuple(cells), form.removeprefix("*"), form.startswith("*"), place))
    return examples


def differences(model: Model, examples: Sequence[Example]) -> Iterator[tuple[Example, str]]:
    """What is amiss, for each example that fails."""
    listed: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for example in examples:
        if not example.is_wrong:
            listed[example.query].add(example.form)
    for example in examples:
        try:
            problem = _difference(model, example, listed[example.query])
        except InputError as error:
            problem = error.problem
        if problem:
            yield example, problem


def _difference(model: Model, example: Example, listed: set[str]) -> str:
    form, name = example.form, " ".join(example.query)
    analyses = model.lookup(form, guess=bool(example.query))
    if not example.query:
        return f"{form} should be rejected, but is {_shown(found.analysis for found in analyses)}" if analyses else ""
    generated = _generated(model, example.query)
    forms = {normalize(found.form) for found in generated}
    if example.is_wrong:
        return f"{name} should not give {form}" if form in forms else ""
    problems = [f"{name} gives {_shown(forms)}, not {_shown(listed)}"] if form not in forms or forms - listed else []
    if {normalize(found.analysis) for found in generated}.isdisjoint(normalize(found.analysis) for found in analyses):
        problems.append(f"{form} is analyzed as {_shown(found.analysis for found in analyses)}")
    return "; ".join(problems)


def _generated(model: Model, query: tuple[str, ...]) -> list[Candidate]:
    if len(query) == 1:
        return model.morphology.look_up_analysis(model.checked(query[0]))
    found = model.generate(*query)
    return [own for own in found if own.tag == found[0].tag]


def _shown(texts: Iterable[str]) -> str:
    ordered = sorted(set(texts))
    return " / ".join(ordered[:8]) + " / ..." * (len(ordered) > 8) or "nothing"
