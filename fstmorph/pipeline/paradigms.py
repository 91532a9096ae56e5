"""A lemma's forms as a grammar book shows them: a grid for each part of speech, with the numbers side by side."""

import html
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from fstmorph.text.features import POS, feature_name, meanings
from fstmorph.text.tags import Tag

COLUMN_FEATURES = ("number", "degree", "gender")  # the first of these that varies makes the columns
# The features of a row's label, from the outermost in. Any others come between these two kinds.
OUTER_FEATURES = ("verbform", "mood", "tense", "aspect", "voice", "degree")
INNER_FEATURES = ("person", "gender", "case")
VALUE_ORDER = """inf fin part ger ind sub cnd imp pres past fut pos cmp sup sing dual plur masc fem neut
    nom acc gen dat par ine ela ill ade abl all ess tra abe ins loc voc"""
_RANKS = {value: rank for rank, value in enumerate(VALUE_ORDER.split())}
COLUMN_GAP = 2  # spaces between the columns on a terminal

_Features = dict[str, str]  # by a feature's name, its value as the tag spells it


class Grid(NamedTuple):
    """The forms of one part of speech. A row is its label and then its cells, or one cell that spans all columns."""

    title: str
    headings: list[str]
    rows: list[list[str]]


class Paradigm(pd.DataFrame):
    """The DataFrame that `Model.paradigm` returns. A notebook shows it as grids, and any part of it as a table."""

    def grids(self) -> list[Grid]:
        """Return a grid for each part of speech. Two share one if they spell their common cells alike."""
        by_pos: dict[str, list[tuple[Tag, str]]] = {}
        for text, form in zip(self["tag"], self["form"], strict=True):
            tag = Tag.parse(text)
            by_pos.setdefault(tag.pos, []).append((tag, form))
        groups: dict[str, list[tuple[Tag, str]]] = {}
        for pos in sorted(by_pos, key=lambda pos: -len(by_pos[pos])):
            if title := next((title for title in groups if _are_alike(groups[title], by_pos[pos])), None):
                groups[f"{title}, {pos}"] = groups.pop(title) + by_pos[pos]
            else:
                groups[pos] = by_pos[pos]
        return [_grid(title, cells) for title, cells in sorted(groups.items(), key=lambda item: -len(item[1]))]

    def as_grid(self) -> str:
        """Return the grids as text, with their columns lined up."""
        return "\n".join(_aligned([[grid.title, *grid.headings], *grid.rows]) for grid in self.grids())

    def _repr_html_(self) -> str | None:
        if not {"tag", "form"} <= set(self.columns) or self.empty:
            return pd.DataFrame(self)._repr_html_()  # type: ignore[operator, no-any-return]
        return "\n".join(map(_as_html, self.grids()))


def _are_alike(first: Sequence[tuple[Tag, str]], second: Sequence[tuple[Tag, str]]) -> bool:
    """Tell whether two parts of speech have most cells of the second in common, as the verb and auxiliary `be` do."""
    own, others = ({(tag.features, form) for tag, form in cells} for cells in (second, first))
    return 2 * len(own & others) > len(own)


def _features(tag: Tag) -> _Features:
    """Return a tag's values without their names, unless a value says nothing by itself, as `Yes` doesn't."""
    features = {}
    for item in tag.features:
        name, _, value = item.rpartition("=")
        features[feature_name(item.partition(",")[0] if name else item)] = name if value == "Yes" else value
    features.pop(POS, None)
    if "mood" in features:  # which says already that the verb is finite
        features.pop("verbform", None)
    return features


def _rank(value: str) -> tuple[int, str]:
    """Return a key that sorts values as grammars list them, with a missing one first."""
    meaning = meanings(value.partition(",")[0])[0].value if value else ""
    return (_RANKS.get(value.lower(), _RANKS.get(meaning, len(_RANKS))) if value else -1), value


def _grid(pos: str, cells: Sequence[tuple[Tag, str]]) -> Grid:
    described = [(_features(tag), form) for tag, form in cells]
    names = {name for features, _ in described for name in features}
    varying = {name for name in names if len({features.get(name) for features, _ in described}) > 1}
    values = {
        name: {one for features, _ in described for one in features.get(name, "").split(",")} - {""} for name in varying
    }
    across = next((name for name in COLUMN_FEATURES if len(values.get(name, ())) > 1), None)
    headings = sorted(values[across], key=_rank) if across else []
    by_column = [[features for features, _ in described if features.get(across or "") == one] for one in headings]
    # A feature that the column settles belongs in its heading, as the gender of `he` beside `they` does.
    settled = [name for name in sorted(varying - {across}) if _is_settled(name, by_column, len(described))]
    in_rows = varying - {across, *settled}
    outer = [name for name in OUTER_FEATURES if name in in_rows]
    inner = [name for name in INNER_FEATURES if name in in_rows]
    down = [*outer, *sorted(in_rows - {*outer, *inner}), *inner]

    forms: dict[tuple[str, ...], dict[str, dict[str, None]]] = {}  # by label and heading, in order
    for features, form in described:
        row = forms.setdefault(tuple(features.get(name, "") for name in down), {})
        for heading in features.get(across or "", "").split(","):
            row.setdefault(heading, {})[form] = None
    contents = {label: frozenset((key, *sorted(cell)) for key, cell in row.items()) for label, row in forms.items()}
    labels_by_content: dict[frozenset[tuple[str, ...]], list[tuple[str, ...]]] = {}
    for label, content in contents.items():
        labels_by_content.setdefault(content, []).append(label)
    rows = []
    for label in sorted(forms, key=lambda label: [_rank(value) for value in label]):
        by_heading = forms[label]
        if any(_extends(label, other) for other in labels_by_content[contents[label]]):
            continue  # as the passive participle is just the participle again
        if by_heading.keys() == {""}:
            rows.append([" ".join(filter(None, label)), ", ".join(by_heading[""])])
        else:
            row_cells = (by_heading.get(heading, by_heading.get("", {})) for heading in headings)
            rows.append([" ".join(filter(None, label)), *(", ".join(cell) for cell in row_cells)])
    shared = [described[0][0][name] for name in sorted(names - varying)]
    titles = [
        " ".join([heading, *(column[0][name] for name in settled if name in column[0])])
        for heading, column in zip(headings, by_column, strict=True)
    ]
    return Grid(" ".join([pos, *shared]).strip(), titles, rows)


def _is_settled(name: str, columns: Sequence[Sequence[_Features]], cell_count: int) -> bool:
    """Tell whether each cell lies in one column, and all the cells of a column have the same value of a feature."""
    return sum(map(len, columns)) == cell_count and all(
        len({cell.get(name) for cell in cells}) == 1 for cells in columns
    )


def _extends(label: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return label != other and any(other) and all(value in ("", own) for own, value in zip(label, other, strict=True))


def _aligned(rows: Iterable[Sequence[str]]) -> str:
    rows = list(rows)
    widths = [max(len(row[column]) for row in rows if column < len(row)) for column in range(max(map(len, rows)))]
    lines = ("".join(cell.ljust(width + COLUMN_GAP) for cell, width in zip(row, widths, strict=False)) for row in rows)
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _as_html(grid: Grid) -> str:
    width = max(1, len(grid.headings))
    headings = "".join(f"<th>{html.escape(text)}</th>" for text in (grid.title, *(grid.headings or [""])))
    rows = []
    for label, *cells in grid.rows:
        opening = f'<td colspan="{width}" style="text-align: center">' if len(cells) < width else "<td>"
        rows.append(
            f"<tr><th>{html.escape(label)}</th>{''.join(f'{opening}{html.escape(cell)}</td>' for cell in cells)}</tr>"
        )
    return f'<table class="dataframe"><thead><tr>{headings}</tr></thead><tbody>{"".join(rows)}</tbody></table>'
