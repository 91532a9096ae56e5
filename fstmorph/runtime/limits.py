"""Sizes past which input is refused. docs/formats.md states them to users.

Each is a safety bound, chosen by judgement so that odd input gets a message before it takes all the memory or time.
"""

# Text and corpora
MAX_LINE_CHARACTERS = 1_000_000
MAX_SENTENCE_WORDS = 10_000
MAX_SENTENCE_LINES = 100_000  # of one sentence in a corpus file
MAX_WORD_CHARACTERS = 1_000  # of a lemma, a lexicon's entry, or a word to look up
MAX_TAGS = 10_000  # distinct ones in a training corpus
MAX_TABLE_TAGS = 100_000  # distinct ones in a UniMorph table
MAX_COHORT_CHARACTERS = 10_000_000  # of one word of a stream, with its readings and the blank before it

# Running text isn't refused. A sentence or a token that reaches its limit is cut there.
MAX_RAW_SENTENCE_TOKENS = 1_000
MAX_TOKEN_CHARACTERS = 20_000

# Grammars
MAX_QUERY_CHARACTERS = 100_000  # a grammar may describe more than words
MAX_SPELLINGS = 1_024  # of one query, in a lexicon that spells its letters in several ways; past it, two are tried
STEP_SECONDS = 300.0  # to compile each definition, rule or file, unless the user gives more
COMPILE_GIGABYTES = 4.0  # of memory to compile in, unless the user gives more

# Lattices
MAX_NBEST = 1_000
MAX_ALTERNATIVES = 128  # lemmas in one slot, or paths of a user's FST between two states that all its paths pass
MAX_FORKS = 500  # slots with alternatives in one sentence, or such stretches of an FST
MAX_LATTICE_EDGES = 50_000_000
MAX_SAMPLED_WORDS = 2_000_000  # in all the sentences of one call of `sample`

# Pictures
MAX_DRAWN_WORDS = 100  # of a lattice
MAX_DRAWN_STATES = 200  # of a transducer
MAX_DRAWN_LINKS = 500  # pairs of states that have arcs between them

# Trees
MAX_PARSED_WORDS = 200  # parsing takes cubic time
MAX_TREE_DEPTH = 200
MAX_TREE_RULES = 1_000_000  # of an automaton that intersection or a transducer makes
MAX_COMPOSED_RULES = 100_000  # of a composition of tree transducers
MAX_TREE_LABELS = 1_000  # distinct ones in a treebank

# Commands
MAX_WORKERS = 512
