"""Splitting text into tokens and sentences, by longest match through a deterministic transducer."""

from fstmorph.tokenizer.tokenizer import Tokenizer
from fstmorph.tokenizer.tokens import Token

__all__ = ["Token", "Tokenizer"]
