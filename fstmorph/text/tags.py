"""A tag is a part of speech and a set of features: `NOUN|Number=Plur` in UD, `N;PL` in UniMorph."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

# UniMorph tags come in any order, so their part of speech is found by name. Earlier names win.
UNIMORPH_POS = (
    *("V", "N", "PROPN", "ADJ", "PRO", "DET", "ART", "AUX", "ADV", "ADP", "NUM", "CLF", "COMP", "CONJ"),
    *("PART", "INTJ", "V.PTCP", "V.MSDR", "V.CVB"),
)


@dataclass(frozen=True, slots=True)
class Tag:
    """A whole tag, or part of one. Tags are equal when their `parts` are, in whatever order they were written.

    `parts` holds the part of speech and the features, with `Case=Acc,Nom` as `Case=Acc` and `Case=Nom`.
    """

    parts: frozenset[str]
    pos: str = field(compare=False)
    features: tuple[str, ...] = field(compare=False)
    text: str = field(compare=False)
    symbols: tuple[str, ...] = field(default=(), compare=False)  # of a constraint typed in a grammar's own symbols

    @staticmethod
    @lru_cache(maxsize=1 << 15)
    def parse(text: str) -> "Tag":
        """Read either spelling. `_` is the empty tag."""
        items = [item for item in dict.fromkeys(map(str.strip, re.split("[|;]", text))) if item not in ("", "_")]
        if ";" in text and "|" not in text and "=" not in text:
            pos = next((name for name in UNIMORPH_POS if name in items), "")
            spelling = ";".join(items)
        else:
            pos = next((item for item in items if "=" not in item), "")
            spelling = "|".join(sorted(items, key=lambda item: (item != pos, item.lower())))
        parts = frozenset(part for item in items for part in _single_values(item))
        return Tag(parts, pos, tuple(item for item in re.split("[|;]", spelling) if item not in ("", pos)), spelling)

    def __hash__(self) -> int:
        return hash(self.parts)

    def __str__(self) -> str:
        return self.text or "_"

    def __repr__(self) -> str:
        return f"Tag({str(self)!r})"

    def __bool__(self) -> bool:
        return bool(self.parts)

    def satisfies(self, constraint: "Tag") -> bool:
        return constraint.parts <= self.parts

    def with_pos(self, pos: str) -> "Tag":
        return self if self.pos or not pos else Tag.parse(f"{pos}{self._separator}{self.text}")

    def columns(self) -> tuple[str, str]:
        """The UPOS and FEATS columns of CoNLL-U."""
        return self.pos or "_", self._separator.join(self.features) or "_"

    @staticmethod
    @lru_cache(maxsize=1 << 12)
    def from_columns(upos: str, feats: str) -> "Tag":
        separator = "|" if "=" in feats or "|" in feats else ";"
        return Tag.parse(separator.join(column for column in (upos, feats) if column != "_"))

    @property
    def _separator(self) -> str:
        return ";" if ";" in self.text else "|"


NO_TAG = Tag.parse("_")


def _single_values(feature: str) -> list[str]:
    name, equals, values = feature.partition("=")
    return [f"{name}={value}" for value in values.split(",")] if equals else [feature]
