"""A tag is a part of speech and a set of features: `NOUN|Number=Plur` in UD, `N;PL` in UniMorph."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.text.nesting import CACHED_FEATURES, LAYER, masked, part_at, paths_in

# Bounds on memory, so that input with endless different tags can't fill it.
CACHED_TAGS = 1 << 15
CACHED_COLUMN_PAIRS = 1 << 12

# UniMorph tags come in any order, so their part of speech is found by name. Earlier names win.
UNIMORPH_POS = (
    "V", "N", "PROPN", "ADJ", "PRO", "DET", "ART", "AUX", "ADV", "ADP", "NUM", "CLF", "COMP", "CONJ", "PART", "INTJ",
    "V.PTCP", "V.MSDR", "V.CVB",
)  # fmt: skip
CONJUGATED_POS = frozenset({"V", "AUX", "V.CVB"})
DECLINED_VERB_FORMS = frozenset({"V.PTCP", "V.MSDR"})
SUBJECT = "NOM"  # the name around the features of a verb's subject
POSSESSOR = "PSS"

FEATURE = re.compile("[^|;]+")


@dataclass(frozen=True, slots=True)
class Tag:
    """A whole tag, or part of one that serves as a constraint. Make one with `Tag.parse`.

    Tags are equal when they have the same features, in whatever order they were written. A tag with no parts is
    false, and prints as `_`.

    Attributes:
        parts: The part of speech and the features, with `Case=Acc,Nom` as `Case=Acc` and `Case=Nom`, and
            `ACC(3,SG)` as `ACC(3)` and `ACC(SG)`. A noun's `ACC(PL)` is also `ACC` and `PL`, and a verb's
            `NOM(3)` is also `3`.
        pos: The part of speech, or an empty string.
        features: All but the part of speech, as written in `text`.
        text: The tag's spelling. In UD's, the part of speech comes first and the features are sorted.
        symbols: For a constraint that was typed in a grammar's symbols, such as `+N+Pl`, those symbols.
    """

    parts: frozenset[str] = field(compare=False)
    pos: str = field(compare=False)
    features: tuple[str, ...] = field(compare=False)
    text: str = field(compare=False)
    symbols: tuple[str, ...] = field(default=(), compare=False)
    _identity: frozenset[str] = field(kw_only=True)  # the parts, but with each nested feature in one piece

    @staticmethod
    @lru_cache(maxsize=CACHED_TAGS)
    def parse(text: str) -> "Tag":
        """Read a tag in UD's spelling or in UniMorph's.

        Args:
            text: Such as `NOUN|Number=Plur`, `Tense=Past`, `N;PL` or `V;NOM(3,SG)`. `_` is the empty tag.
        """
        distinct_items = dict.fromkeys(_split_features(text))
        items = [item for item in distinct_items if item not in ("", "_")]
        is_unimorph = ";" in text and "|" not in text and "=" not in text
        if is_unimorph:
            pos = next((name for name in UNIMORPH_POS if name in items), "")
            spelling = ";".join(items)
        else:
            pos = next((item for item in items if "=" not in item), "")
            items.sort(key=lambda item: (item != pos, item.lower()))
            spelling = "|".join(items)
        parts = identity = frozenset(part for item in items for part in single_values(item))
        if "(" in text:
            parts |= frozenset(_implied_parts(pos, items))
            identity = frozenset(piece for item in items for piece in _identifying_pieces(item))
        features = tuple(item for item in items if item != pos)
        return Tag(parts, pos, features, spelling, _identity=identity)

    @staticmethod
    @lru_cache(maxsize=CACHED_COLUMN_PAIRS)
    def from_columns(upos: str, feats: str) -> "Tag":
        """Read a tag from the UPOS and FEATS columns of CoNLL-U. Either may be `_`."""
        separator = "|" if "=" in feats or "|" in feats else ";"
        return Tag.parse(separator.join(column for column in (upos, feats) if column != "_"))

    def __hash__(self) -> int:
        return hash(self._identity)

    def __str__(self) -> str:
        return self.text or "_"

    def __repr__(self) -> str:
        return f"Tag({str(self)!r})"

    def __bool__(self) -> bool:
        return bool(self.parts)

    @property
    def is_whole(self) -> bool:
        """Whether it has a part of speech and features, and so may be a whole tag, as far as one can tell."""
        return bool(self.pos and self.features)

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

    def ignoring_brackets(self) -> "Tag":
        """Return an equal tag whose parts are cut at every separator, even inside brackets: `NOM(3` and `SG)`."""
        if "(" not in self.text:
            return self
        pieces = [piece.strip() for piece in FEATURE.findall(self.text)]
        parts = [part for piece in pieces for part in (single_values(piece) if "=" in piece else [piece])]
        return replace(self, parts=frozenset(parts))

    @property
    def _separator(self) -> str:
        return ";" if ";" in self.text else "|"


@lru_cache(CACHED_FEATURES)
def single_values(feature: str) -> Sequence[str]:
    """Split a feature into one for each of its values: `Case=Acc,Nom` into `Case=Acc` and `Case=Nom`."""
    if len(feature) > MAX_WORD_CHARACTERS:  # no real feature, and its name would be repeated for each comma
        return [feature]
    name, equals, values = feature.partition("=")
    if equals:
        return [f"{name}={value}" for value in values.split(",")]
    return [part_at(path) for path in paths_in(feature)] or [feature]


def _split_features(text: str) -> list[str]:
    """Split a tag at the separators that stand outside brackets."""
    return [text[feature.start() : feature.end()].strip() for feature in FEATURE.finditer(masked(text))]


@lru_cache(CACHED_FEATURES)
def _identifying_pieces(feature: str) -> Sequence[str]:
    """Return a feature's parts. A nested one's are joined, so that two objects of one verb keep their own values."""
    parts = single_values(feature)
    return [",".join(sorted(set(parts)))] if paths_in(feature) else parts


def _implied_parts(pos: str, features: Sequence[str]) -> Iterator[str]:
    """Yield what nested features say of the word itself, as a tag with no brackets would write it.

    A declined word has its case around its other features. A verb has the features of its subject.
    """
    if pos not in UNIMORPH_POS:
        return
    is_conjugated = pos in CONJUGATED_POS and DECLINED_VERB_FORMS.isdisjoint(features)
    for feature in features:
        for path in paths_in(feature):
            if is_conjugated and path[0] == SUBJECT:
                yield part_at(path[1:])
            elif not is_conjugated and path[0] != POSSESSOR and not LAYER.fullmatch(path[0]):
                yield path[0]
                yield part_at(path[1:])


NO_TAG = Tag.parse("_")


def lemma_ends(analysis: str) -> Iterator[int]:
    """Yield each place where `cat+N;PL` might part into a lemma and a tag. Both may hold a plus sign too."""
    earliest = max(1, len(analysis) - MAX_WORD_CHARACTERS - 1)  # no tag is longer
    return (index for index in range(earliest, len(analysis)) if analysis[index] == "+")
