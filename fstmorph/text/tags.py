"""A tag is a part of speech and a set of features: `NOUN|Number=Plur` in UD, `N;PL` in UniMorph."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

# Bounds on memory, so that input with endless different tags can't fill it.
CACHED_TAGS = 1 << 15
CACHED_COLUMN_PAIRS = 1 << 12

# UniMorph tags come in any order, so their part of speech is found by name. Earlier names win.
UNIMORPH_POS = (
    "V", "N", "PROPN", "ADJ", "PRO", "DET", "ART", "AUX", "ADV", "ADP", "NUM", "CLF", "COMP", "CONJ", "PART", "INTJ",
    "V.PTCP", "V.MSDR", "V.CVB",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Tag:
    """A whole tag, or part of one that serves as a constraint. Make one with `Tag.parse`.

    Tags are equal when their `parts` are, in whatever order they were written. A tag with no parts is false,
    and prints as `_`.

    Attributes:
        parts: The part of speech and the features, with `Case=Acc,Nom` as `Case=Acc` and `Case=Nom`.
        pos: The part of speech, or an empty string.
        features: All but the part of speech, as written in `text`.
        text: The tag's spelling. In UD's, the part of speech comes first and the features are sorted.
        symbols: For a constraint that was typed in a grammar's symbols, such as `+N+Pl`, those symbols.
    """

    parts: frozenset[str]
    pos: str = field(compare=False)
    features: tuple[str, ...] = field(compare=False)
    text: str = field(compare=False)
    symbols: tuple[str, ...] = field(default=(), compare=False)

    @staticmethod
    @lru_cache(maxsize=CACHED_TAGS)
    def parse(text: str) -> "Tag":
        """Read a tag in UD's spelling or in UniMorph's.

        Args:
            text: Such as `NOUN|Number=Plur`, `Tense=Past` or `N;PL`. `_` is the empty tag.
        """
        distinct_items = dict.fromkeys(item.strip() for item in re.split("[|;]", text))
        items = [item for item in distinct_items if item not in ("", "_")]
        is_unimorph = ";" in text and "|" not in text and "=" not in text
        if is_unimorph:
            pos = next((name for name in UNIMORPH_POS if name in items), "")
            spelling = ";".join(items)
        else:
            pos = next((item for item in items if "=" not in item), "")
            items.sort(key=lambda item: (item != pos, item.lower()))
            spelling = "|".join(items)
        parts = frozenset(part for item in items for part in single_values(item))
        features = tuple(item for item in items if item != pos)
        return Tag(parts, pos, features, spelling)

    @staticmethod
    @lru_cache(maxsize=CACHED_COLUMN_PAIRS)
    def from_columns(upos: str, feats: str) -> "Tag":
        """Read a tag from the UPOS and FEATS columns of CoNLL-U. Either may be `_`."""
        separator = "|" if "=" in feats or "|" in feats else ";"
        return Tag.parse(separator.join(column for column in (upos, feats) if column != "_"))

    def __hash__(self) -> int:
        return hash(self.parts)

    def __str__(self) -> str:
        return self.text or "_"

    def __repr__(self) -> str:
        return f"Tag({str(self)!r})"

    def __bool__(self) -> bool:
        return bool(self.parts)

    def satisfies(self, constraint: "Tag") -> bool:
        """Tell whether this tag has every part of the constraint."""
        return constraint.parts <= self.parts

    def with_pos(self, pos: str) -> "Tag":
        """Return the tag with this part of speech, unless it has one already."""
        if self.pos or not pos:
            return self
        return Tag.parse(f"{pos}{self._separator}{self.text}")

    def columns(self) -> tuple[str, str]:
        """Return the UPOS and FEATS columns of CoNLL-U, with `_` for an empty one."""
        return self.pos or "_", self._separator.join(self.features) or "_"

    @property
    def _separator(self) -> str:
        return ";" if ";" in self.text else "|"


def single_values(feature: str) -> list[str]:
    """Split a feature into one for each of its values: `Case=Acc,Nom` into `Case=Acc` and `Case=Nom`."""
    name, equals, values = feature.partition("=")
    if not equals:
        return [feature]
    return [f"{name}={value}" for value in values.split(",")]


NO_TAG = Tag.parse("_")
