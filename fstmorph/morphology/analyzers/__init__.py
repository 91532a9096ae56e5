"""A real analyzer behind a corpus that has other tags, with no map between the two.

An analyzer says `ev<n><pl><loc>` where a treebank has `ev` and `NOUN|Case=Loc|Number=Plur`. The corpus's words are
analyzed (`options.py`), and a log-linear model learns which tags each reading stands for (`correspondence.py`,
`fitting.py`). The same words show what each symbol means (`drafting.py`), and which symbols spell each tag, so that
a large analyzer can generate without listing a paradigm (`generating.py`).
"""
