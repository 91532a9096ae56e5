"""Messages: from a template and its values to a sentence, and from finished text to a changed or a corrected one.

`typed.py` reads `You have {$n} {file}.` as a `Draft`, and `binding.py` puts values into that, which makes a `Message`.
`composer.py` has the message decoded, and then narrows its lattice by what is certain: `government/` finds what a
count, a value or `with=` fixes, and `sounds.py` respells neighbours. `rules.py` holds what a language says of those.
"""
