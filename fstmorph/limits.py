"""Sizes past which input is refused. docs/formats.md states them to users."""

MAX_LINE_CHARACTERS = 1_000_000
MAX_SENTENCE_WORDS = 10_000
MAX_SENTENCE_LINES = 100_000
MAX_WORD_CHARACTERS = 1_000
MAX_QUERY_CHARACTERS = 100_000  # a grammar may describe more than words
MAX_NBEST = 1_000
MAX_TAGS = 10_000
MAX_TABLE_TAGS = 100_000
STEP_SECONDS = 300.0  # for each definition, rule or file of a grammar, unless the user gives more
COMPILE_GIGABYTES = 4.0
