"""Training a chooser from streams: tagged, partly disambiguated, or wholly ambiguous.

`streams.py` reads them, and `rivals.py` finds what each word could have been besides. `material.py` encodes that.
`network.py` and `linear.py` train the two models, with the CRF's gradient from `gradient.py`. `recipe.py` has the
order of it all, with a `teacher.py` for raw text.
"""
