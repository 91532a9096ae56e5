"""Help with writing a grammar: a first manifest, examples, traces, coverage, and what an edit has changed."""
