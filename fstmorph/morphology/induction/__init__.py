"""Learning transducers from a corpus. An analysis is a lemma's characters and then one symbol for its tag.

`entries` counts the corpus's words, and `lexicon` lists them in transducers. `syncretism` finds the tags that can lend
each other their forms. `guesser` covers all other words, with rules from `edits` and costs from `backoff`. `paradigms`
says which tags suit a lemma, and `edit_tags` makes up tags for a corpus that has none.
"""
