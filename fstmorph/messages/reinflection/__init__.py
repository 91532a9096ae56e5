"""Changing a word's features so that the words that agree with it follow.

`cat:Number=Plur` in `The cat sleeps.` is read by `changes.py`. `spreading.py` finds that `sleeps` agrees with `cat`,
with the help of `following.py`, and `retagging.py` gives both their new tags. `writing.py` makes slots of them, which
are filled as any template's are.
"""

from fstmorph.messages.reinflection.reinflector import Reinflector

__all__ = ["Reinflector"]
