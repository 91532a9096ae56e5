"""What a tag means, whatever its spelling: `N;PL`, `+N` `+Pl` and `NOUN|Number=Plur` have the same features.

Names and values are those of Universal Dependencies, in lower case, so all three mean `pos` `noun` and `number` `plur`.
The other spellings are UniMorph's (Sylak-Glassman 2016) and the abbreviations usual in finite-state grammars.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from fstmorph.text.nesting import FeaturePath, paths_in
from fstmorph.text.tags import CACHED_TAGS, Tag, single_values

Features = Mapping[str, frozenset[str]]  # the values of each feature, by its name
POS = "pos"
AGREEING = frozenset({"number", "person", "gender", "case", "definite", "animacy", "nounclass"})

# The values of each feature, parted by commas. After a value come the other ways to write it without the feature's
# name. A value in brackets needs that name, since alone it means something else: `imp` is a mood, not an aspect.
SPELLINGS = {
    POS: "noun n, propn np prop, verb v aux vblex vbser vaux, adj a, adv, pron pro prn, det art, num, adp, "
    "cconj conj, sconj, part, intj ij interj, punct, sym, x",
    "number": "sing sg singular, plur pl plural, dual du",
    "person": "1 p1 1p, 2 p2 2p, 3 p3 3p, 4, 0",
    "gender": "masc m msc, fem f, neut nt neu",
    "case": "nom, acc, gen, dat, voc, loc, abl at+abl on+abl, ins inst instr, erg, abs, ess frml, tra trans transl, "
    "par prt, ine in+ess, ela in+abl, ill in+all, ade at+ess on+ess, all at+all on+all, abe priv, com, ben, ter term",
    "tense": "pres prs, past pst pret, fut",
    "mood": "ind, imp imprt imper, sub sbjv subj, cnd cond, pot, opt",
    "verbform": "fin, inf nfin, (part) v.ptcp ptcp prc, conv v.cvb, vnoun v.msdr, ger",
    "aspect": "perf pfv prf, (imp) ipfv, prog, hab",
    "voice": "act, pass, mid",
    "polarity": "pos aff, neg",
    "definite": "def, (ind) indf ndef indef",
    "degree": "(pos), cmp cmpr comp, sup sprl superl",
    "animacy": "anim, inan, hum, nhum",
}

# Person and number in one part, as in `3sg`, `1s` or `pl2`. After `pss` or `px` they are the possessor's.
AGREEMENT = re.compile(
    r"""(?P<possessor>pss|px)?
    (?: (?P<person>[1-4]) (?P<number>sg?|pl?|du?)?
      | (?P<number_first>sg|pl|du) (?P<person_last>[1-4]) )""",
    re.VERBOSE,
)
AGREEMENT_NUMBERS = {"s": "sing", "sg": "sing", "p": "plur", "pl": "plur", "d": "dual", "du": "dual"}
FINITE_FEATURES = frozenset({"tense", "mood", "person"})
LAYERS = {"pss": "psor"}  # where Universal Dependencies has another name than UniMorph for whose features these are
UNKNOWN_VALUE = "yes"  # of a part that isn't understood
NAME_PREFIX = 3  # a feature's name is known by this many letters, so that `Num=Pl` is a number


class FeatureValue(NamedTuple):
    """A feature with one value, both in the spelling of Universal Dependencies."""

    name: str
    value: str


def _meanings_by_spelling() -> dict[str, FeatureValue]:
    """Turn `SPELLINGS` round: return the feature and value that each spelling stands for."""
    by_spelling = {}
    for name, values in SPELLINGS.items():
        for entry in values.split(", "):
            spellings = entry.split()
            by_spelling.update(dict.fromkeys(spellings, FeatureValue(name, spellings[0].strip("()"))))
    return by_spelling


BARE_VALUES = _meanings_by_spelling()  # what each value means when it stands without a name


@lru_cache(maxsize=CACHED_TAGS)
def features_of(tag: Tag) -> Features:
    """Return what a tag means: the meanings of its parts, and what UniMorph's spelling leaves unsaid."""
    features: dict[str, frozenset[str]] = {}
    for part in Tag.parse(tag.text).parts:  # read again, as the tag may be one that ignores its brackets
        for name, value in meanings(part):
            features[name] = features.get(name, frozenset()) | {value}
    if "v.ptcp" in map(str.lower, tag.parts):
        features.setdefault(POS, frozenset({"verb"}))
    names_features = any("=" in part for part in tag.parts)
    if not names_features and "verb" in features.get(POS, ()) and features.keys() & FINITE_FEATURES:
        features.setdefault("verbform", frozenset({"fin"}))
    return features


@lru_cache(maxsize=CACHED_TAGS)
def meanings(part: str) -> Sequence[FeatureValue]:
    """Return the one or more things that a part of a tag says: `3SG` gives a person and a number.

    A part that isn't understood is a feature of its own, with the value `yes`. A nested one is layered as in
    Universal Dependencies, so `ERG(PL)` is `Number[erg]=Plur`.
    """
    if paths := paths_in(part):
        return [meaning for path in paths for meaning in _layered_meanings(path)]
    name, equals, value = part.casefold().rpartition("=")
    meaning = BARE_VALUES.get(value)
    is_layered = "[" in name  # as `Number[psor]`, which is another feature than `Number`
    if meaning and meaning.name.startswith(name[:NAME_PREFIX]) and not is_layered:
        return [meaning]
    if equals:
        return [FeatureValue(name, value)]
    return _agreement_meanings(value) or _alternative_meanings(value) or [FeatureValue(value, UNKNOWN_VALUE)]


def is_understood(part: str) -> bool:
    """Tell whether a part with no name, such as `PL` or `plural`, is a known spelling of some feature's value."""
    return meanings(part)[0].value != UNKNOWN_VALUE


def feature_name(part: str) -> str:
    """Return the name of the first feature that a part of a tag says: `number` for `Number=Plur` or for `PL`."""
    return meanings(part)[0].name


def _layered_meanings(path: FeaturePath) -> list[FeatureValue]:
    """Return the meanings of a nested value, each with the names around it as layers."""
    *names, innermost = map(str.casefold, path)
    layers = "".join(f"[{LAYERS.get(name, name)}]" for name in reversed(names))
    return [FeatureValue(name + layers, value) for name, value in meanings(innermost)]


def _agreement_meanings(value: str) -> list[FeatureValue]:
    """Return the person and any number in a part such as `3sg`, or nothing if it is no such part."""
    match = AGREEMENT.fullmatch(value)
    if not match:
        return []
    layer = "[psor]" if match["possessor"] else ""
    person = FeatureValue(f"person{layer}", match["person"] or match["person_last"])
    number = match["number"] or match["number_first"]
    if not number:
        return [person]
    return [person, FeatureValue(f"number{layer}", AGREEMENT_NUMBERS[number])]


def _alternative_meanings(value: str) -> list[FeatureValue]:
    """Return the values in a part such as `nom/acc` or `{masc+fem}`, or nothing unless they are of one feature."""
    options = re.split("[/+]", value.strip("{}"))
    if not all(option in BARE_VALUES for option in options):
        return []
    alternatives = [BARE_VALUES[option] for option in options]
    return alternatives if len({meaning.name for meaning in alternatives}) == 1 else []


def joined_tag(tags: Sequence[Tag]) -> Tag:
    """Join the tags of a word's morphemes into one.

    Of two values of one feature the later counts, as the outer suffix does.
    """
    if len(tags) == 1:
        return tags[0]
    items_by_name = {}
    for tag in tags:
        for item in (tag.pos, *tag.features):
            if "=" in item:
                items_by_name[item.partition("=")[0]] = item
            elif item:
                items_by_name[meanings(item)[0].name] = item
    pos_first = sorted(items_by_name, key=lambda name: name != POS)
    items = [items_by_name[name] for name in pos_first]
    separator = "|" if any("=" in item for item in items) else ";"
    return Tag.parse(separator.join(items))


def only_features(tag: Tag, names: Collection[str]) -> Tag:
    """Return the part of a tag that says the named features. The part of speech is `POS`."""
    items = [item for item in (tag.pos, *tag.features) if item and feature_name(single_values(item)[0]) in names]
    return Tag.parse(("|" if "=" in tag.text else ";").join(items))


def without_features(tag: Tag, names: Collection[str]) -> Tag:
    """Return a tag without the named features."""
    return only_features(tag, features_of(tag).keys() - set(names))


def has_value(tag: Tag, name: str, *values: str) -> bool:
    """Tell whether a tag has any of these values for the named feature."""
    return not features_of(tag).get(name, frozenset()).isdisjoint(values)


def only(features: Features, *names: str) -> dict[str, frozenset[str]]:
    """Return those of the features that have these names."""
    return {name: features[name] for name in names if name in features}


def conflict(first: Features, second: Features) -> bool:
    """Tell whether some feature that both have has no value in common."""
    return any(name in second and values.isdisjoint(second[name]) for name, values in first.items())
