"""`trace`: one word or analysis, taken through a grammar step by step.

`routes` turns the `History` of a compilation into rows of `steps`. `tracer` takes the query along them, and `causes`
finds out why it was lost, with `entries` for a lexicon and `two_level` for such rules. `report` has the result, and is
the only module here that the command's own process imports.
"""
