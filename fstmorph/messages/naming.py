"""Finding the word that a user names, as in `with=key` or in the change `cat#2:Number=Plur`."""

import re
from collections.abc import Mapping, Sequence

from fstmorph.runtime.errors import InputError, Place, did_you_mean, shorten
from fstmorph.runtime.unicode import normalize, with_apostrophe

NAME = re.compile(r"(?P<word>.*?)(?:#(?P<nth>[1-9]\d{0,5}))?", re.DOTALL)

Names = Mapping[int, Sequence[str]]  # what the word at each position may be called


def position_named(text: str, namings: Sequence[Names], example: str, place: Place) -> int:
    """Return the position of the one word with this name, or of its nth occurrence if the name ends as `#2` does.

    Args:
        text: The name.
        namings: Ways to name words. The first by which any word has the name decides.
        example: How to name the first of several, for a message.
        place: Where the name was typed.

    Raises:
        InputError: No word has the name, or several do.
    """
    match = NAME.fullmatch(text)
    assert match is not None, "the pattern takes any text"
    wanted = _folded(match["word"])
    nth = int(match["nth"] or 1)
    found = ([at for at, names in naming.items() if wanted in map(_folded, names)] for naming in namings)
    positions = next(filter(None, found), [])
    if len(positions) < nth:
        all_names = {name for naming in namings for names in naming.values() for name in names}
        advice = f" It has {len(positions)}." if positions else did_you_mean(match["word"], all_names)
        raise InputError(f"the text has no {shorten(text)}.{advice or ' Name one of its words.'}", place)
    if len(positions) > 1 and not match["nth"]:
        raise InputError(f"the text has {shorten(text)} {len(positions)} times. Say which, as in {example}.", place)
    return positions[nth - 1]


def _folded(word: str) -> str:
    """Return one spelling for all the ways to type a word."""
    return with_apostrophe(normalize(word), "'").casefold()
