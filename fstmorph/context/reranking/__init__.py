"""Forms in context: the scorer's lattice, reweighed by what speaks for each form itself where it stands.

That is how `an` wins before `apple` although its tag is that of `a`, and how a tiny corpus falls back on the lemma.
"""
