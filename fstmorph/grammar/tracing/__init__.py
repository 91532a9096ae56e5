"""`trace`: one word or analysis, taken through a grammar step by step.

`routes` turns the `History` of a compilation into rows of `steps`, and `tracer` takes an analysis along one. `nearby`
finds the analyses to try for a word. `causes` finds out why one was lost, with `entries` for a lexicon and `two_level`
for such rules. `running` puts that together. `report` has the result, and is all that the command's process imports.
"""
