"""A change as it is typed: `cat:Number=Plur`, or `cat#2:Number=Plur` for the word's second occurrence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, did_you_mean, shorten
from fstmorph.runtime.unicode import normalize, with_apostrophe
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

CHANGE = re.compile(r"(?P<word>.+?)(?:#(?P<nth>[1-9]\d{0,5}))?", re.DOTALL)


class Change(NamedTuple):
    """The features that one word of a text is to have."""

    sentence: int
    position: int
    wanted: Tag


def parse_change(text: str, sentences: Sequence[Sentence], tagset: Tagset) -> Change:
    """Read a change, and find the word that it names: by its form or, failing that, by its lemma."""
    named, _, features = map(str.strip, text.rpartition(":"))
    match = CHANGE.fullmatch(named)
    wanted = tagset.parse_constraint(features) if match else None
    if not (match and wanted):
        raise InputError(f"{shorten(text)} isn't a change. Write a word and its features, as in cat:Number=Plur.")
    name = normalize(match["word"])
    nth = int(match["nth"] or 1)
    words = {
        (number, position): word for number, sentence in enumerate(sentences) for position, word in enumerate(sentence)
    }
    places = [place for place, word in words.items() if _folded(word.form) == _folded(name)]
    if not places:
        places = [place for place, word in words.items() if _folded(word.lemma) == _folded(name)]
    if len(places) < nth:
        advice = f" It has {len(places)}." if places else did_you_mean(name, {word.form for word in words.values()})
        raise InputError(f"the text has no {shorten(named)}.{advice}")
    if len(places) > 1 and not match["nth"]:
        raise InputError(f"the text has {shorten(name)} {len(places)} times. Say which, as in {name}#1:{features}.")
    number, position = places[nth - 1]
    return Change(number, position, wanted)


def _folded(word: str) -> str:
    """Return one spelling for all the ways to type a word."""
    return with_apostrophe(normalize(word), "'").casefold()
