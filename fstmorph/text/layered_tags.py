"""One tag for all the symbols of an analysis, with none left out.

A tag has one value for each feature, but a derived word has two parts of speech, and a case may follow a case. The
last value is the word's own. The earlier ones go into numbered *layers*, as do the tags of all but the last of some
joined words:

    dog+N+Der/Dim+N+Sg               m1(N);Der/Dim;N;Sg
    i<prn><p3>+house<n>+in<post>     m1(prn,p3);m2(n);post

Where features have names, a layer is written as in Universal Dependencies: `NOUN|Case=Gen|Case[m1]=Loc`.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.text.features import POS, feature_name, joined_tag
from fstmorph.text.nesting import LAYER, LAYER_PREFIX
from fstmorph.text.tags import CACHED_TAGS, Tag

IN_LAYER = lazy_pattern(rf"\[{LAYER.pattern}\]$")
OWN = 0  # in place of a layer's number, for what is the word's own


class _Item(NamedTuple):
    """A part of speech or a feature."""

    text: str
    name: str


class WholeTag(NamedTuple):
    tag: Tag
    has_layers: bool


def whole_tag(morphemes: Sequence[Sequence[Tag]]) -> WholeTag:
    """Return the tag of an analysis, given the tags of the symbols of each of its joined words."""
    *earlier, last = [[item for tag in tags for item in _items(tag)] for tags in morphemes]
    are_named = any("=" in item.text for items in (*earlier, last) for item in items)
    layered = [(number, item) for number, items in enumerate(earlier, 1) for item in items]
    layered += _overridden(last, len(earlier), are_named)
    has_layers = any(layer for layer, _ in layered)
    if not has_layers and len({item.name for item in last}) == len(last):
        return WholeTag(joined_tag(morphemes[-1]), has_layers)
    if are_named:
        own_first = sorted(layered, key=lambda pair: (pair[0] != OWN, pair[1].name != POS))
        return WholeTag(Tag.parse("|".join(_named(item, layer) for layer, item in own_first)), has_layers)
    pieces = []
    for layer, pairs in groupby(layered, key=lambda pair: pair[0]):
        texts = [item.text for _, item in pairs]
        pieces += [f"{LAYER_PREFIX}{layer}({','.join(texts)})"] if layer else texts
    return WholeTag(Tag.parse(";".join(pieces)), has_layers)


def without_layer(name: str) -> str:
    """Return the name of a feature of any layer as it is in the word's own: `case` for `case[m1]`."""
    return IN_LAYER.sub("", name)


@lru_cache(CACHED_TAGS)
def _items(tag: Tag) -> tuple[_Item, ...]:
    texts = filter(None, (tag.pos, *tag.features))
    return tuple(_Item(text, text.partition("=")[0] if "=" in text else feature_name(text)) for text in texts)


def _overridden(items: Sequence[_Item], layers_before: int, are_named: bool) -> list[tuple[int, _Item]]:
    """Give a layer to each item whose feature a later one sets again."""
    runs: list[list[_Item]] = []
    for item in items:
        if runs and _refines(item, runs[-1][-1], are_named):
            runs[-1].append(item)
        else:
            runs.append([item])
    total = Counter(run[0].name for run in runs)
    so_far: Counter[str] = Counter()
    layered = []
    for run in runs:
        name = run[0].name
        so_far[name] += 1
        layer = OWN if so_far[name] == total[name] else layers_before + so_far[name]
        layered += [(layer, item) for item in run]
    return layered


def _refines(item: _Item, before: _Item, are_named: bool) -> bool:
    """Tell whether an item only says more of its neighbour's feature, as in `+N+Prop`, or repeats a part of speech."""
    if item == before:
        return item.name == POS
    return item.name == before.name and not are_named


def _named(item: _Item, layer: int) -> str:
    if layer == OWN:
        return item.text
    name, equals, value = item.text.partition("=")
    if not equals:
        name, value = ("Pos", item.text) if item.name == POS else (item.text, "Yes")
    return f"{name}[{LAYER_PREFIX}{layer}]={value}"
