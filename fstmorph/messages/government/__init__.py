"""What is certain about the slots of a message, given the tags that its words most likely have.

In `3 new {file} {be:Tense=Past} deleted`, `numerals.py` finds the number, `phrases.py` the noun that it counts, and
`subjects.py` the verb of that noun. `finding.py` makes a `Requirement` of each, which the composer then enforces.

A rule acts only where the sentence's structure is plain. Elsewhere it says nothing, and the scorer decides.
"""
