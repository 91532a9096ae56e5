"""Sentences that a scorer learns from beside its treebank.

A treebank is small, and in it the noun nearest a verb is nearly always the subject. Two supplements make up for that:

- `recombining.py` makes new sentences of the treebank's own phrases, in which the nearest noun misleads.
- `raw_text.py` cleans the user's text, and `labelling.py` gives it lemmas and tags, from a first model or from a
  `teacher.py`. Each of those long stages is kept on disk by `stages.py`.

Only the scorer's network learns from them. The lexicon and the counts stay those of the treebank, so a guessed lemma
is never taken for a known one. The model grows only by vectors for the text's commonest words and affixes.
"""
