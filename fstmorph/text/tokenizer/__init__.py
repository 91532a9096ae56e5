"""Splitting text into tokens and sentences, by longest match through a deterministic transducer.

A rule file is read by `rules`, its patterns are parsed by `patterns`, and `automaton` compiles them into one
transducer. `scanner` runs that over text as `plain_text` shows it, `segmenter` cuts up the runs that have no spaces,
and `splitting` finds the sentence ends. `tokenizer` puts these together, and `learning` fits them to a treebank.
"""

from fstmorph.text.tokenizer.tokenizer import Tokenizer
from fstmorph.text.tokenizer.tokens import Token

__all__ = ["Token", "Tokenizer"]
