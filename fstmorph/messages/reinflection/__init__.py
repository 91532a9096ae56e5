"""Changing a word's features so that the words that agree with it follow."""

from fstmorph.messages.reinflection.reinflector import Reinflector

__all__ = ["Reinflector"]
