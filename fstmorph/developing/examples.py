"""A grammar's examples, which `fstmorph test` runs both ways.

A line is an analysis and a form, or a lemma, a form and a tag. A `*` before the form says that it is wrong:
for that analysis or, alone on its line, for any. An analysis must give exactly the forms that are listed for it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fstmorph.grammar.table_cells import is_hashtag, shares_stem
from fstmorph.morphology import Candidate
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import GrammarError, InputError, Place
from fstmorph.runtime.files import read_lines
from fstmorph.runtime.unicode import compose_accents
from fstmorph.text.corpus.cells import TAB, has_content, separator_of, split_cells

HEADER = re.compile(r"(analysis|lemma|upper|input)\t(form|word|surface|lower|output)\b.*", re.IGNORECASE)
SEPARATOR_LINES = 50  # how many lines are looked at to tell the separator
HEADER_LINES = 20  # how far down a header may stand, under a title
SHOWN_ANSWERS = 8  # the most answers that a failure's message lists


@dataclass(frozen=True, slots=True)
class Example:
    """One line of an examples file."""

    query: tuple[str, ...]  # nothing, an analysis, or a lemma and a tag
    form: str
    is_wrong: bool
    place: Place = field(compare=False)
    generates: bool = True  # it is run from the analysis to the form
    analyzes: bool = True  # and the other way


def read_examples(path: Path, encoding: str) -> list[Example]:
    """Read an examples file. Comments, headers and the titles above the first header are skipped."""
    lines = {number: line for number, line in read_lines(path, encoding) if has_content(line)}
    separator = _separator([line for line in lines.values() if not line.lstrip().startswith("#")])
    examples = []
    rows = [
        (number, [compose_accents(cell) for cell in split_cells(line, separator) if cell])
        for number, line in lines.items()
    ]
    rows = [(number, cells) for number, cells in rows if cells and not _is_comment(cells)]
    title_count = _count_titles([cells for _, cells in rows[:HEADER_LINES]])
    for number, cells in rows[title_count:]:
        if not _is_header(cells):
            examples.append(_example(cells, Place(str(path), number)))
    return examples


def _is_comment(cells: Sequence[str]) -> bool:
    first, *others = cells
    return first.startswith("#") and not (others and is_hashtag(first, others[0]))


def _is_header(cells: Sequence[str]) -> bool:
    return bool(HEADER.fullmatch(TAB.join(cells))) and not shares_stem(cells[0], cells[1])


def _count_titles(rows: Sequence[Sequence[str]]) -> int:
    """Return how many rows stand above a header, or 0 if an example comes before any header."""
    for index, (first, *others) in enumerate(rows):
        if _is_header(rows[index]):
            return index
        if first.startswith("*") or (others and ("+" in first or shares_stem(others[0], first))):
            break
    return 0


def _separator(lines: Sequence[str]) -> str:
    if any(TAB in line.strip() for line in lines):
        return TAB
    return separator_of(lines[:SEPARATOR_LINES], lambda cells: len(cells) in (2, 3))


def _example(cells: Sequence[str], place: Place) -> Example:
    """Read a line's cells: an analysis and a form, a lemma with a form and a tag, or just a `*form` to reject."""
    match cells:
        case [form] if form.startswith("*"):
            query: tuple[str, ...] = ()
        case [analysis, form]:
            query = (analysis,)
        case [lemma, form, tag]:
            query = (lemma, tag)
        case _:
            problem = "an example is an analysis and a form, or a lemma, a form and a tag, parted by tabs"
            raise GrammarError(f"{problem}; or a *form to reject. Start a comment with #.", place)
    return Example(query, form.removeprefix("*"), is_wrong=form.startswith("*"), place=place)


def differences(model: Model, examples: Sequence[Example]) -> Iterator[tuple[Example, str]]:
    """Yield each example that fails, and what is wrong with it."""
    forms_by_query: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for example in examples:
        if example.generates and not example.is_wrong:
            forms_by_query[example.query].add(example.form)
    for example in examples:
        try:
            problem = _difference(model, example, forms_by_query[example.query])
        except InputError as error:
            problem = error.problem
        if problem:
            yield example, problem


def _difference(model: Model, example: Example, listed_forms: set[str]) -> str:
    """Say how the model fails an example, or return nothing. `listed_forms` are all the right ones for its query."""
    form = example.form
    name = " ".join(example.query)
    analyses = [candidate.analysis for candidate in model.lookup(form, guess=bool(example.query))] if form else []
    if not example.query:
        return f"{form} should be rejected, but is {_shown(analyses)}" if analyses else ""
    generated = _generated(model, example.query)
    forms = {compose_accents(candidate.form) for candidate in generated}
    if example.is_wrong and not form:
        return f"{name} should give nothing, but gives {_shown(forms)}" if forms and example.generates else ""
    if example.is_wrong:
        is_given = form in forms if example.generates else name in map(compose_accents, analyses)
        return f"{name} should not give {form}" if is_given else ""
    problems = []
    if example.generates and (form not in forms or forms - listed_forms):
        problems.append(f"{name} gives {_shown(forms)}, not {_shown(listed_forms)}")
    right_analyses = {name, *(compose_accents(candidate.analysis) for candidate in generated)}
    if example.analyzes and right_analyses.isdisjoint(map(compose_accents, analyses)):
        problems.append(f"{form} is analyzed as {_shown(analyses)}")
    return "; ".join(problems)


def _generated(model: Model, query: tuple[str, ...]) -> list[Candidate]:
    """Return the forms of an analysis, or those of a lemma for the best tag that meets the given one."""
    if len(query) == 1:
        return model.morphology.look_up_analysis(model.checked(query[0]))
    candidates = model.generate(*query)
    return [candidate for candidate in candidates if candidate.tag == candidates[0].tag]


def _shown(texts: Iterable[str]) -> str:
    ordered = sorted(set(texts))
    if len(ordered) > SHOWN_ANSWERS:
        ordered[SHOWN_ANSWERS:] = ["..."]
    return " / ".join(ordered) or "nothing"
