"""Models as files that other finite-state tools run.

`folder.export` is the way in. `machines` builds a generator, an analyzer and a tokenizer, each as one transducer, with
`tiers` and `tokens`, and `grouping` and `sharing` keep those small. `tools` writes them as each target's files,
`lattices` adds sentences, `readme` says how to use it all, and `destination` moves it into the user's folder.
"""
