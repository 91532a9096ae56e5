"""An analysis as its morphemes, in order and with nothing left out.

`de<pr>+el<det><def>` has two: `de` with the tag `pr`, and `el` with `det` and `def`. This is what a grammar's
analyses and the readings of Apertium's and CG-3's streams have in common.
"""

from typing import NamedTuple

JOINER = "+"  # between the lemmas of joined words


class Morpheme(NamedTuple):
    """A lemma with its tags.

    Attributes:
        lemma: The letters, without the sign that joins them to the morpheme before.
        tags: The tags' names in order, without the marks around them: `pl` for `<pl>`, and `Pl` for `+Pl`.
    """

    lemma: str
    tags: tuple[str, ...]


Morphemes = tuple[Morpheme, ...]


def lemma_of(morphemes: Morphemes) -> str:
    """Return the lemma of a whole analysis: `de+el`."""
    return JOINER.join(morpheme.lemma for morpheme in morphemes)
