"""What is certain about the slots of a message, given the tags that its words most likely have.

In `3 new {file} {be:Tense=Past} deleted`, `numerals.py` finds the number, `phrases.py` the noun that it counts, and
`subjects.py` the verb of that noun. `finding.py` makes a `Requirement` of each, which the composer then enforces.

The other rules work on the noun phrases of `noun_phrases.py` and the clauses of `clauses.py`:

    concord.py, declension.py    agreement within a phrase
    cases.py, verb_forms.py      what a preposition, a conjunction or a governor asks for
    agreement.py, predicates.py  what a subject asks for; `plain_subjects.py` finds it

A rule acts only where the sentence's structure is plain. Elsewhere it says nothing, and the scorer decides.
"""
