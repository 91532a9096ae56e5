"""xfst scripts: commands that define networks and work on a stack of them.

    define Vowel a | e;
    regex {cat};          # pushes a network
    regex Vowel -> o;     # and another
    turn stack            # `compose` works from the top down
    compose net           # leaves one network, which maps cat to cot

`commands` has the commands' spellings, `statements` finds where each one ends, and `interpreter` carries them out,
with `settings` and `arguments` for the commands that have a special syntax.
"""
