"""Choosing among the readings that an analyzer gives each word, in the analyzer's own tags.

There is no tag set here. A reading is known by its parts (`cues.py`), so one that training never had is weighed like
any other. `chooser.py` sums three scores on a CRF over the readings (`graph.py`): those of a network (`network.py`),
those of a linear model (`templates.py`), and how likely the reading is to occur at all.

`tags.py` lets a model of a treebank choose too, by the corpus's tags that each reading may stand for.
"""
