"""A transducer over parses, with a model of morphology to give the lemmas and to fill the slots."""

from typing import NamedTuple

from fstmorph.pipeline.model import Model, load
from fstmorph.text.casing import first_word
from fstmorph.text.sentence import Sentence, Word
from fstmorph.trees.transducers.transducer import TreeTransducer
from fstmorph.trees.tree import Tree
from fstmorph.trees.writing import written


class Transformed(NamedTuple):
    """The tree still has its slots, and the text has their forms."""

    text: str
    tree: Tree | str
    weight: float


def transform(
    transducer: TreeTransducer, tree: Tree, state: str | None = None, *, model: Model | None = None, count: int = 1
) -> list[Transformed]:
    """Up to `count` outputs, best first. A capital that only starts the sentence stays at its start."""
    model, words = model or load(), tree.words()
    analyzed = model.analyze(Sentence(tuple(map(Word, words))))
    first = first_word(analyzed)
    has_capital, lowered = words[first][0].isupper(), model.morphology.alphabet.lower(words[first])
    if has_capital and analyzed.words[first].lemma.islower() and words[first][1:] == lowered[1:]:
        tree = tree.with_words([*words[:first], lowered, *words[first + 1 :]])
    found = transducer.apply(tree, state, [word.lemma for word in analyzed]).nbest(count)
    sentences = [own.tree.words() if isinstance(own.tree, Tree) else [own.tree] for own in found]
    texts = written(sentences, [has_capital] * len(found), model)
    return [Transformed(text, own.tree, own.weight) for text, own in zip(texts, found, strict=True)]
