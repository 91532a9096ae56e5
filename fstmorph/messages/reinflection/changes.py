"""A change as it is typed: `cat:Number=Plur`, or `cat#2:Number=Plur` for the word's second occurrence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, did_you_mean, shorten
from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

CHANGE = re.compile(r"(?P<word>.+?)(?:#(?P<nth>[1-9]\d{0,5}))?", re.DOTALL)


class Change(NamedTuple):
    sentence: int
    position: int
    wanted: Tag


def parse_change(text: str, sentences: Sequence[Sentence], tagset: Tagset) -> Change:
    """The word is a form, or failing that a lemma."""
    named, _, features = map(str.strip, text.rpartition(":"))
    if not (match := CHANGE.fullmatch(named)) or not (wanted := tagset.parse_constraint(features)):
        raise InputError(f"{shorten(text)} isn't a change. Write a word and its features, as in cat:Number=Plur.")
    name, nth = normalize(match["word"]), int(match["nth"] or 1)
    words = {(index, at): word for index, sentence in enumerate(sentences) for at, word in enumerate(sentence)}
    found = [place for place, word in words.items() if normalize(word.form).casefold() == name.casefold()]
    found = found or [place for place, word in words.items() if word.lemma.casefold() == name.casefold()]
    if len(found) < nth:
        advice = f" It has {len(found)}." if found else did_you_mean(name, {word.form for word in words.values()})
        raise InputError(f"the text has no {shorten(named)}.{advice}")
    if len(found) > 1 and not match["nth"]:
        raise InputError(f"the text has {shorten(name)} {len(found)} times. Say which, as in {name}#1:{features}.")
    return Change(*found[nth - 1], wanted)
