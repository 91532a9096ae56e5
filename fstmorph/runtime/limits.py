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
MAX_ALTERNATIVES = 128  # sentences that one line's alternative lemmas make
MAX_LATTICE_EDGES = 50_000_000
MAX_SAMPLED_WORDS = 2_000_000
MAX_DRAWN_WORDS = 100
MAX_DRAWN_STATES, MAX_DRAWN_LINKS = 200, 500
MAX_RAW_SENTENCE_TOKENS = 1_000  # running text is cut there, as it is after a token this long:
MAX_TOKEN_CHARACTERS = 20_000
MAX_WORKERS = 512
MAX_PARSED_WORDS = 200  # parsing takes cubic time
MAX_TREE_DEPTH = 200
MAX_TREE_RULES = 1_000_000  # of an automaton that intersection or a transducer makes
MAX_TREE_LABELS = 1_000
