"""The neural CRF over pruned tag lattices. docs/model.md describes it.

`batch.py` turns words into arrays, with `vocabulary.py` and `dictionary.py`. `network.py` scores every tag of each
word, and `tagging.py` makes a trellis of the best. Once the transducers have spelled those, `candidates.py` describes
each form with the counts of `usage.py`, and the network scores that too. `ties.py` has the features in which two slots
may agree, and `links.py` finds the word that a slot agrees with. `scorer.py` runs it all.
"""
