"""Choosing within a sentence: which form a slot takes, and which lemma and tag a word has.

`decoding.py` has the one decoder and `analysis.py` the one analyzer. What differs between models is behind the two
interfaces of `interfaces.py`: a trained model asks a scorer (`proposing.py`, `tagging.py`, `scorers/`), and a
compiled grammar asks only itself (`grammar_alone.py`).
"""
