"""What a tag means, whatever its spelling: `N;PL`, `+N` `+Pl` and `NOUN|Number=Plur` have the same features.

Names and values are those of Universal Dependencies, in lower case. The other spellings are UniMorph's
(Sylak-Glassman 2016) and the abbreviations usual in finite-state grammars.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from fstmorph.text.tags import Tag

Features = Mapping[str, frozenset[str]]
POS = "pos"
# name: each value, then the other ways to write it alone. A value in brackets needs its name.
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
NUMBERS = {"s": "sing", "sg": "sing", "p": "plur", "pl": "plur", "d": "dual", "du": "dual"}
AGREEMENT = re.compile(r"(pss|px)?(?:([1-4])(sg?|pl?|du?)?|(sg|pl|du)([1-4]))")
ALONE = {
    spelling: (name, spellings[0].strip("()"))
    for name, values in SPELLINGS.items()
    for spellings in map(str.split, values.split(", "))
    for spelling in spellings
}


@lru_cache(maxsize=1 << 15)
def features_of(tag: Tag) -> Features:
    """A part that is none of the above is a feature of its own."""
    features: dict[str, frozenset[str]] = {}
    for part in tag.parts:
        for name, value in meanings(part):
            features[name] = features.get(name, frozenset()) | {value}
    if "v.ptcp" in map(str.lower, tag.parts):
        features.setdefault(POS, frozenset({"verb"}))
    is_named = any("=" in part for part in tag.parts)
    if not is_named and "verb" in features.get(POS, ()) and features.keys() & {"tense", "mood", "person"}:
        features.setdefault("verbform", frozenset({"fin"}))  # UniMorph leaves it unsaid
    return features


def meanings(part: str) -> list[tuple[str, str]]:
    name, equals, value = part.casefold().rpartition("=")
    if value in ALONE and (not equals or ALONE[value][0].startswith(name[:3])) and "[" not in name:
        return [ALONE[value]]
    if equals:
        return [(name, value)]
    if match := AGREEMENT.fullmatch(value):
        layer, number = "[psor]" * bool(match[1]), match[3] or match[4]
        return [(f"person{layer}", match[2] or match[5]), *([(f"number{layer}", NUMBERS[number])] if number else [])]
    options = [ALONE.get(option) for option in re.split("[/+]", value.strip("{}"))]
    known = [option for option in options if option]
    return known if len(known) == len(options) and len(dict(known)) == 1 else [(value, "yes")]


def joined_tag(tags: Sequence[Tag]) -> Tag:
    """Of two values of one feature the later counts, as the outer suffix does."""
    if len(tags) == 1:
        return tags[0]
    items = {
        item.partition("=")[0] if "=" in item else meanings(item)[0][0]: item
        for tag in tags
        for item in (tag.pos, *tag.features)
        if item
    }
    separator = "|" if any("=" in item for item in items.values()) else ";"
    return Tag.parse(separator.join(items[name] for name in sorted(items, key=lambda name: name != POS)))


def has_value(tag: Tag, name: str, *values: str) -> bool:
    return not features_of(tag).get(name, frozenset()).isdisjoint(values)


def conflict(first: Features, second: Features) -> bool:
    return any(name in second and values.isdisjoint(second[name]) for name, values in first.items())
