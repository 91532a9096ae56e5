"""The neural inflector: hard monotonic attention (Aharoni and Goldberg 2017) with a copy action.

A pointer moves over the lemma's characters. Each action copies the one under it, steps past it, writes another, or
ends the word: `sing` to `sang` is copy, step, write a, copy, copy, end. Training needs torch, and running doesn't.

`sources` says what the networks are asked, `ensemble` scores the next action, and `search` finds the best sequences
of actions. `speller` weighs their forms together with those of the transducers.
"""
