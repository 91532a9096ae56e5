"""Splitting text into tokens and sentences, by longest match through a deterministic transducer."""

from fstmorph.text.tokenizer.tokenizer import Tokenizer
from fstmorph.text.tokenizer.tokens import Token

__all__ = ["Token", "Tokenizer"]
