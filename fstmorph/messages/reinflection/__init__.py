"""Changing a word's features so that the words that agree with it follow.

`cat:Number=Plur` in `The cat sleeps.` is read by `changes.py`. `reinflector.py` finds that `sleeps` agrees with
`cat`, `retagging.py` gives both their new tags and forms, and `writing.py` makes `The cats sleep.` of them.
"""

from fstmorph.messages.reinflection.reinflector import Reinflector

__all__ = ["Reinflector"]
