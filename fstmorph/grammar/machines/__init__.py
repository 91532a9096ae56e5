"""Reading transducers that other tools compiled, and running Pynini modules.

`files` picks the reader for a file: `att`, `prolog` or `word_lists` for text, and `binary` for the rest, which hands
on to `foma`, to `optimized_lookup` or, for OpenFst's numbered labels, to `numbered`. `rows` has what they share.
"""
