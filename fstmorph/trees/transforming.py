"""Rewriting a parsed sentence with a tree transducer, and inflecting what comes out.

A model of morphology gives the words' lemmas, which rules can match, and fills the slots that rules write. A rule for
questions may turn the tree of `He sleeps.` into one with slots for `do` and `sleep`, and the model then writes
`Does he sleep?`
"""

from collections.abc import Sequence
from typing import NamedTuple

from fstmorph.pipeline.model import Model, load
from fstmorph.text.casing import first_word
from fstmorph.text.sentence import Sentence, Word
from fstmorph.trees.transducers.transducer import TreeTransducer, apply_in_turn
from fstmorph.trees.tree import Tree
from fstmorph.trees.writing import written


class Transformed(NamedTuple):
    """One output of `transform`.

    Attributes:
        text: The output as a sentence, with its slots inflected.
        tree: The output as the rules wrote it, with its slots. It may be a lone word.
        weight: The product of the rules' weights.
    """

    text: str
    tree: Tree | str
    weight: float


def transform(
    transducer: TreeTransducer | Sequence[TreeTransducer],
    tree: Tree,
    state: str | Sequence[str | None] | None = None,
    *,
    model: Model | None = None,
    count: int = 1,
) -> list[Transformed]:
    """Apply a transducer to a tree, and inflect its best outputs.

    A capital that only starts the sentence stays at its start, wherever the rules move the first word.

    Args:
        transducer: The rules, or several transducers to apply in turn.
        tree: The parsed sentence.
        state: The state to start in, or one for each transducer. By default it is the first rule's.
        model: Gives the lemmas and fills the slots. By default it is the bundled model.
        count: The most outputs to return.

    Returns:
        The outputs, best first. There are none if no rule fits the tree.

    Raises:
        GrammarError: No rule has that state.
        InputError: The rules take too many steps on the tree, or `count` is out of range.
    """
    model = model or load()
    words = tree.words()
    analyzed = model.analyze(Sentence(tuple(Word(word) for word in words)))

    first = first_word(analyzed)
    first_form = words[first]
    has_capital = first_form[0].isupper()
    lowered = model.morphology.alphabet.lower(first_form)
    # A name has a capital in its lemma too, and an acronym has more than one. Both keep theirs.
    if has_capital and analyzed.words[first].lemma.islower() and first_form[1:] == lowered[1:]:
        words[first] = lowered
        tree = tree.with_words(words)

    transducers = [transducer] if isinstance(transducer, TreeTransducer) else transducer
    states = [state] if state is None or isinstance(state, str) else state
    derivations = apply_in_turn(transducers, tree, states, [word.lemma for word in analyzed]).nbest(count)
    sentences = [_words_of(derivation.tree) for derivation in derivations]
    texts = written(sentences, [has_capital] * len(sentences), model)
    return [
        Transformed(text, derivation.tree, derivation.weight)
        for text, derivation in zip(texts, derivations, strict=True)
    ]


def _words_of(output: Tree | str) -> list[str]:
    return output.words() if isinstance(output, Tree) else [output]
