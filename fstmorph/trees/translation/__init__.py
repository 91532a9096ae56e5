"""String-to-tree translation: rules from an aligned corpus, an n-gram model, and a chart decoder.

To train, `corpus` reads the sentence pairs, `frontier` finds where each can be cut, `extraction` cuts it into rules,
and `collecting` counts those into a `table`. `minimal` writes rules out for the user. To translate, `matching` finds
the rules that fit a sentence, and `decoder` puts the best of them together.
"""
