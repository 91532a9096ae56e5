"""Splitting text into words, by longest match through a deterministic transducer."""

from fstmorph.tokenizer.rules import learn_tokenizer
from fstmorph.tokenizer.scanner import Tokenizer

__all__ = ["Tokenizer", "learn_tokenizer"]
