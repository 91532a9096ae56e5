"""Features inside features, as version 4 of UniMorph writes them.

In `V;NOM(3,SG);ACC(1,PL)` the subject is third person singular and the object first person plural. Commas and
semicolons mean the same inside brackets, and brackets may hold more, as in `N;ABL(PL;PSS(1,SG))`. Each value is named
by its path, so `NOM(3,SG)` has the two parts `NOM(3)` and `NOM(SG)`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.runtime.patterns import lazy_pattern

CACHED_FEATURES = 1 << 12  # a bound on memory. An agglutinating language has endless tags, but of few features.
MASK = "\0"  # stands for each character of a nested feature, and parts nothing
INNERMOST = lazy_pattern(
    r"""(?<! [^|;,\s(] ) [^|;,\s()=]++  # a name, from the start of its feature
    \( [^|()=]++ \)                     # values, with no brackets among them
    (?! [^|;,\s)] )                     # the feature's end""",
    re.VERBOSE,
)
NAME_OR_CLOSER = lazy_pattern(r"(?P<name>[^;,\s()]+)(?P<opener>\()?|\)")
LAYER_PREFIX = "m"
LAYER = lazy_pattern(rf"{LAYER_PREFIX}\d+")  # the name around the tags of an earlier morpheme, as in `m1(N)`

FeaturePath = tuple[str, ...]  # the names around a value, outermost first, and then the value


def masked(text: str) -> str:
    """Return the text with its nested features blotted out, so that the separators left are those between features.

    Brackets that don't pair up, or that stand in a value such as `End=a(b)`, are ordinary characters.
    """
    if len(text) > MAX_WORD_CHARACTERS:  # no real tag, and each level of brackets takes a pass
        return text
    while "(" in text:
        text, count = INNERMOST.subn(lambda feature: MASK * len(feature[0]), text)
        if not count:
            break
    return text


@lru_cache(CACHED_FEATURES)
def paths_in(feature: str) -> Sequence[FeaturePath]:
    """Return the path of each value in a nested feature, or nothing if the feature isn't nested."""
    if "(" not in feature or masked(feature).strip(MASK):
        return []
    paths = []
    open_names: list[str] = []
    for token in NAME_OR_CLOSER.finditer(feature):
        if token["opener"]:
            open_names.append(token["name"])
        elif token["name"]:
            paths.append((*open_names, token["name"]))
        else:
            open_names.pop()
    return paths


def part_at(path: FeaturePath) -> str:
    """Write a path as a part of a tag: `ABL(PSS(1))` for `ABL`, `PSS` and `1`."""
    return "(".join(path) + ")" * (len(path) - 1)
