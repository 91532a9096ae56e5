"""UniMorph tables: a lemma, a form and a tag on each line. The whole tag becomes one symbol, as `+N;PL`."""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from fstmorph.grammar.calculus.labels import character_labels
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.calculus.strings import Strings, word_graph
from fstmorph.grammar.compilation import Compilation
from fstmorph.runtime.errors import GrammarError, Place, shorten
from fstmorph.runtime.limits import MAX_TABLE_TAGS, MAX_WORD_CHARACTERS
from fstmorph.runtime.unicode import normalize
from fstmorph.text.corpus.cells import SPACE, TAB, separator_of, split_cells
from fstmorph.text.tags import Tag

HEADINGS = (
    re.compile(r"lemma(s|ta)?|lexeme|headword|(base|citation).?(form)?"),
    re.compile(r"(word|surface|inflected)?.?forms?|word|surface|inflect(ed|ion)|target"),
    re.compile(r".*(tags?|tagset|feat(ure)?s?|bundle)|msd|morph\w*|analysis|unimorph"),
)
TAG = re.compile(r"[0-9]*[A-Z][A-Z0-9.]*|\S+(\s*[|;]\s*\S+)+;?|\S+=\S+")
TOP_LINES = 50


def compile_tables(compilation: Compilation, paths: Sequence[Path]) -> Net:
    compilation.announce("the table", Place(str(paths[0])))
    lemmas, forms, tags = _Column(), _Column(), array("i")
    symbols: dict[Tag, int] = {}
    written: dict[str, int] = {}
    for path in paths:
        for number, lemma, form, tag in rows_of(compilation, path):
            if tag not in written:
                parsed = tag_of(tag)
                written[tag] = symbols.get(parsed) or symbols.setdefault(parsed, compilation.labels[f"+{parsed}"])
                if len(symbols) > MAX_TABLE_TAGS:
                    problem = f"the table has over {MAX_TABLE_TAGS:,} tags. Check the order of its columns."
                    raise GrammarError(problem, Place(str(path), number))
            lemmas.add(lemma)
            forms.add(form)
            tags.append(written[tag])
    return Net.from_arcs(word_graph(lemmas.strings(), forms.strings(), np.zeros(len(tags), np.int32), np.array(tags)))


class _Column:
    """Words end to end, as a list of a million strings would take many times the memory."""

    def __init__(self) -> None:
        self._text, self._lengths = bytearray(), array("i")

    def add(self, word: str) -> None:
        word = normalize(word)
        self._text += word.encode()
        self._lengths.append(len(word))

    def strings(self) -> Strings:
        return character_labels(self._text.decode()), np.array(self._lengths)


def tag_of(cell: str) -> Tag:
    return Tag.parse(cell.upper() if cell.islower() and "=" not in cell else cell)


def rows_of(compilation: Compilation, path: Path) -> Iterator[tuple[int, str, str, str]]:
    lines = (numbered for numbered in compilation.lines(path) if numbered[1].strip(',; \t"\xa0'))
    top = list(islice(lines, TOP_LINES))
    separator = separator_of([line for _, line in top], lambda cells: _looks_like_row(cells) or bool(_columns(cells)))
    first, columns = _start(top, separator, path)
    width, count, gaps = len(_cells(top[first - 1][1], separator)) if columns else 3, 0, []
    for number, line in chain(top[first:], lines):
        cells = _cells(line, separator, width)
        if not 3 <= len(cells) <= width and (len(cells) < 3 or any(cells[width:])):
            if line.startswith("#"):
                continue
            raise _wrong_row(cells, separator, Place(str(path), number, 1, line))
        lemma, form, tag = (
            (cells[column] if column < len(cells) else "" for column in columns) if columns else cells[:3]
        )
        if max(len(lemma), len(form), len(tag)) > MAX_WORD_CHARACTERS:
            raise GrammarError(
                f"a cell has over {MAX_WORD_CHARACTERS:,} characters. Shorten it.", Place(str(path), number)
            )
        if not (lemma and tag):
            raise GrammarError(
                f"the row has no {'tag' if lemma else 'lemma'}. Fill it in, or delete the row.",
                Place(str(path), number, 1, line),
            )
        if not form:
            gaps.append(number)
        elif not (
            lemma.lower() in ("lemma", "form") and _columns(cells)
        ):  # tables joined end to end repeat their header
            count += 1
            yield number, lemma, form, tag
    if gaps:
        compilation.notice(
            f"{len(gaps):,} row(s) with no form are left out. This is the first.", Place(str(path), gaps[0])
        )
    if not count:
        raise GrammarError(
            "the table has no rows. Each is a lemma, a form and a tag, parted by tabs.", Place(str(path))
        )


def _cells(line: str, separator: str, width: int = 0) -> list[str]:
    cells = split_cells(line, separator)
    if separator == ";" and width == 3 and len(cells) > 3:  # the tag's own semicolons, unquoted
        return [*cells[:2], ";".join(filter(None, cells[2:]))]
    return cells


def _looks_like_row(cells: list[str]) -> bool:
    return len(cells) >= 3 and bool(TAG.fullmatch(cells[2])) and all(cells[:2])


def _columns(cells: list[str]) -> list[int]:
    """Where the lemma, form and tag are, if this is a header."""
    names = [cell.lower().lstrip("# ") for cell in cells]
    found = [next((index for index, name in enumerate(names) if heading.fullmatch(name)), -1) for heading in HEADINGS]
    if found[2] < 0 and min(found[:2]) >= 0 and len(cells) == 3:
        found[2] = 3 - sum(found[:2])
    return found if min(found) >= 0 and len(set(found)) == 3 else []


def _start(top: Sequence[tuple[int, str]], separator: str, path: Path) -> tuple[int, list[int]]:
    """The index of the first row, past any title and header, and the header's columns."""
    rows = [_cells(line, separator) for _, line in top]
    for index, cells in enumerate(rows):
        if columns := _columns(cells):
            return index + 1, columns
        if _looks_like_row(cells):
            break
    tag_like = [sum(";" in "".join(cells[column : column + 1]) for cells in rows) for column in range(3)]
    if max(tag_like[:2]) > max(tag_like[2], len(rows) / 2):
        problem = "the tag isn't in the third column. Order them lemma, form, tag, or name them in a header."
        raise GrammarError(problem, Place(str(path)))
    is_title = [
        sum(map(bool, cells)) == 1 and not _looks_like_row(line.split())
        for cells, (_, line) in zip(rows, top, strict=True)
    ]
    return is_title.index(False) if False in is_title else 0, []


def _wrong_row(cells: list[str], separator: str, place: Place) -> GrammarError:
    parted = {TAB: "tabs", SPACE: "spaces"}.get(separator) or shorten(separator)
    advice = "Name further columns in a header." if len(cells) > 3 else "Check its separators."
    return GrammarError(
        f"expected a lemma, a form and a tag parted by {parted}, but found {len(cells)} cell(s). {advice}", place
    )
