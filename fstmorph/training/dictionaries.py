"""Turning an open dictionary into a table of forms, as a recipe's `[[dictionary]]` describes it.

Each format gives entries: a lemma, a form, and the dictionary's own *labels* for it, such as `dativ` and `plural`. The
recipe says which features each label means. An entry with any other label is left out, as an archaic form may be.
"""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import regex

from fstmorph.runtime.errors import DependencyError, InputError, Place, did_you_mean, shorten
from fstmorph.runtime.files import read_lines
from fstmorph.text.corpus.text_column import SEPARATORS
from fstmorph.text.corpus.value_table import column_key, take_opening_with
from fstmorph.text.features import POS, has_value, joined_tag
from fstmorph.text.tags import Tag

FORMATS = ("csv", "json", "pymorphy")
WORD = regex.compile(r"[\p{L}\p{M}]+(?:[-'’][\p{L}\p{M}]+)*")  # in raw text; also what a lemma and a form must be


class _Entry(NamedTuple):
    lemma: str
    form: str
    labels: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Dictionary:
    """A dictionary, and how to read it.

    Attributes:
        path: Its file, or pymorphy's folder.
        format: `csv` has a lemma on each row, and a column for each form. `json` has an object for each lemma, in which
            the keys lead to the forms. `pymorphy` is that library's compiled format.
        labels: The features that each label means. Where two set one feature, the later in this table holds.
        tag: Features that all its entries have, such as a part of speech.
        columns: In `csv`, the heading of the lemmas, and then of each column whose cell is a label of the whole row.
        leave_out: A form that holds any of these strings is left out, as one in an old spelling may be.
    """

    path: Path
    format: str
    labels: Mapping[str, str]
    tag: str = ""
    columns: Sequence[str] = ()
    leave_out: Sequence[str] = ()


def write_table(dictionary: Dictionary, texts: Sequence[Path], encoding: str, target: Path) -> None:
    """Write a dictionary's entries as a UniMorph table. Of pymorphy's millions, only the lemmas in `texts` are taken.

    Raises:
        InputError: The dictionary is malformed, or none of its entries has only labels that the recipe lists.
    """
    if dictionary.format == "pymorphy":
        entries = _pymorphy_entries(dictionary.path, _words_in(texts, encoding))
    else:
        entries = _csv_entries(dictionary) if dictionary.format == "csv" else _json_entries(dictionary.path)

    @cache
    def tag_of(labels: tuple[str, ...]) -> Tag | None:
        if not dictionary.labels.keys() >= set(labels):
            return None
        meanings = [features for label, features in dictionary.labels.items() if label in labels]
        return joined_tag([Tag.parse(features) for features in (dictionary.tag, *meanings)])

    row_count = 0
    with target.open("w", encoding="utf-8") as table:
        for lemma, form, labels in entries:
            if any(text in form for text in dictionary.leave_out):
                continue
            if (tag := tag_of(labels)) and WORD.fullmatch(lemma) and WORD.fullmatch(form):
                is_uncased_name = dictionary.format == "pymorphy" and has_value(tag, POS, "propn")
                table.write(
                    f"{lemma.title()}\t{form.title()}\t{tag}\n" if is_uncased_name else f"{lemma}\t{form}\t{tag}\n"
                )
                row_count += 1
    if not row_count:
        problem = (
            "each entry has a label that the recipe doesn't list. Add the dictionary's labels, with their features."
        )
        raise InputError(problem, Place(str(dictionary.path)))


def _csv_entries(dictionary: Dictionary) -> Iterator[_Entry]:
    """Yield each cell as a form. Its labels are the words of its heading, and the cells that describe its row."""
    lines = read_lines(dictionary.path)
    opening = take_opening_with(lines, dictionary.columns) if dictionary.columns else list(islice(lines, 1))
    if not opening:
        return
    _, header = opening[-1]
    separator = max(SEPARATORS, key=header.count)
    rows = csv.reader(chain([header], (line for _, line in lines)), delimiter=separator, skipinitialspace=True)
    headings = [cell.strip() for cell in next(rows)]
    keys = list(map(column_key, headings))
    for name in dictionary.columns:
        if column_key(name) not in keys:
            line_number, header = opening[0]
            advice = did_you_mean(name, header.split(max(SEPARATORS, key=header.count)))
            raise InputError(f"no column is called {shorten(name)}.{advice}", Place(str(dictionary.path), line_number))
    lemma_column, *label_columns = [keys.index(column_key(name)) for name in dictionary.columns] or [0]
    by_small_letters = {label.lower(): label for label in dictionary.labels}
    form_columns = {
        column: [
            word if word in dictionary.labels else by_small_letters.get(word.lower(), word) for word in name.split()
        ]
        for column, name in enumerate(headings)
        if name and column not in (lemma_column, *label_columns)
    }
    for row in rows:
        cells = [cell.strip() for cell in row] + [""] * (len(headings) - len(row))
        row_labels = [label for column in label_columns for label in cells[column].replace(",", " ").split()]
        for column, labels in form_columns.items():
            if cells[column]:
                yield _Entry(cells[lemma_column], cells[column], (*row_labels, *labels))


def _json_entries(path: Path) -> Iterator[_Entry]:
    try:
        lemmas = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        lemmas = None
    if not isinstance(lemmas, dict):
        raise InputError("this isn't a JSON object with a key for each lemma.", Place(str(path)))
    for lemma, forms in lemmas.items():
        yield from _nested_entries(lemma, forms, ())


def _nested_entries(lemma: str, node: Any, keys: tuple[str, ...]) -> Iterator[_Entry]:
    """Yield the forms under a node. A longer list is left out, since it may hold variants or the parts of one form."""
    if isinstance(node, str):
        yield _Entry(lemma, node, keys)
    elif isinstance(node, list) and len(node) == 1:
        yield from _nested_entries(lemma, node[0], keys)
    elif isinstance(node, dict):
        for key, child in node.items():
            yield from _nested_entries(lemma, child, (*keys, key))


def _words_in(texts: Sequence[Path], encoding: str) -> set[str]:
    lines = (line for path in texts for _, line in read_lines(path, encoding, in_pieces=True))
    return {word for line in lines for word in WORD.findall(line.lower())}


def _pymorphy_entries(folder: Path, words: Iterable[str]) -> Iterator[_Entry]:
    """Yield all the forms of each lexeme that one of these words belongs to."""
    try:
        from pymorphy3 import MorphAnalyzer
        from pymorphy3.units import DictionaryAnalyzer
    except ImportError:
        raise DependencyError("this dictionary needs pymorphy3. Install it with: pip install pymorphy3") from None
    try:
        analyzer = MorphAnalyzer(str(folder), units=[DictionaryAnalyzer()], probability_estimator_cls=None)
    except (OSError, ValueError):
        raise InputError("this isn't a pymorphy dictionary, whose folder has meta.json.", Place(str(folder))) from None
    done = set()
    for word in sorted(words):
        for parse in analyzer.parse(word):
            # Two lexemes may share their lemma and its tag, and differ only in other forms: `стулья` and `стулы`.
            forms = parse.lexeme
            lexeme = parse.normalized.tag, *(form.word for form in forms)
            if lexeme not in done:
                done.add(lexeme)
                for form in forms:
                    yield _Entry(parse.normal_form, form.word, tuple(sorted(form.tag.grammemes)))
