"""Training the neural inflector that `morphology.inflector` runs.

`alignment` finds the actions that turn each lemma into its form, `examples` makes batches of them, and `fitting`
teaches them to the `network`.
"""
