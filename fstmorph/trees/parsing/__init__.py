"""Grammars that are learned from a treebank, and parsing with them.

`treebank` reads the trees, and `lexicon` gives each word its possible tags. `plain` is the grammar of the treebank's
own productions. `latent` is the grammar with latent states, and the other modules are its parts: `backbone` makes the
trees binary, `splitting` and `emitting` learn the states, and `chart` and `forest` weigh a sentence's trees.
`fragments` is a tree substitution grammar that weighs the same forests, and `recurring` finds its fragments.
"""
