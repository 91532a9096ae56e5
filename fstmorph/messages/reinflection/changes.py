"""A change as it is typed: `cat:Number=Plur`, or `cat#2:Number=Plur` for the word's second occurrence."""

from collections.abc import Sequence
from typing import NamedTuple

from fstmorph.messages.naming import position_named
from fstmorph.runtime.errors import NOWHERE, InputError, shorten
from fstmorph.text.sentence import Word
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset


class Change(NamedTuple):
    """The features that one word of a text is to have."""

    position: int
    wanted: Tag


def parse_change(text: str, words: Sequence[Word], tagset: Tagset) -> Change:
    """Read a change, and find the word that it names: by its form or, failing that, by its lemma."""
    name, _, features = map(str.strip, text.rpartition(":"))
    wanted = tagset.parse_constraint(features) if name else None
    if not wanted:
        raise InputError(f"{shorten(text)} isn't a change. Write a word and its features, as in cat:Number=Plur.")
    forms = {position: (word.form,) for position, word in enumerate(words)}
    lemmas = {position: (word.lemma,) for position, word in enumerate(words)}
    return Change(position_named(name, [forms, lemmas], f"{name}#1:{features}", NOWHERE), wanted)
