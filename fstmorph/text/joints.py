"""How two neighbouring forms are written where the typed spacing doesn't suit them.

In `{le} hôtel` the space goes if the slot becomes `l'`, and in `de {le} pain` the two words become the token `du`.
Which it is depends on the forms, so a lattice keeps a table, and each of its answers looks its own forms up.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from fstmorph.text.sentence import MultiwordToken, Sentence


class Joint(NamedTuple):
    """What stands between two forms."""

    spacing: str
    token: str = ""  # if the two are written as one token. The first may be in one already, and then they aren't.


Joints = Mapping[tuple[int, str, str], Joint]  # by the first word's position, its form, and the second word's form


def with_joints(sentence: Sentence, joints: Joints) -> Sentence:
    """Return the sentence with the joints of its forms. Of two tokens that share a word, the earlier is made."""
    if not joints:
        return sentence
    words = list(sentence.words)
    tokens = list(sentence.multiword_tokens)
    first_free = 0
    for position in sorted({position for position, _, _ in joints}):
        joint = joints.get((position, words[position].form, words[position + 1].form))
        if joint and joint.token and position >= first_free:
            tokens.append(MultiwordToken(position, position + 2, joint.token))
            first_free = position + 2
        elif joint:
            words[position] = replace(words[position], space_after=joint.spacing)
    tokens.sort(key=lambda token: token.start)
    return replace(sentence, words=tuple(words), multiword_tokens=tuple(tokens))
