"""String-to-tree translation: rules from an aligned corpus, an n-gram model, and a chart decoder.

To train, `corpus` reads the sentence pairs, `extraction` cuts each into rules, and `collecting` counts those into a
`table`. To translate, `matching` finds the rules that fit a sentence, and `decoder` puts the best of them together.
"""
