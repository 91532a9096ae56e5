"""Sizes past which input is refused. docs/formats.md states them to users."""

MAX_LINE_CHARACTERS = 1_000_000
MAX_SENTENCE_WORDS = 10_000
MAX_SENTENCE_LINES = 100_000
MAX_WORD_CHARACTERS = 1_000
MAX_NBEST = 1_000
MAX_TAGS = 10_000
