"""A dependency tree as nested phrases, which can be taken apart and put together in other ways."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fstmorph.text.features import POS, Features, features_of, has_value
from fstmorph.text.sentence import ROOT, Sentence, Word

LONGEST_SENTENCE = 80  # in words; it bounds the depth of the recursion


@dataclass(frozen=True, slots=True, eq=False)
class Phrase:
    """A word with the phrases that depend on it, in their order on each side."""

    word: Word
    left: tuple["Phrase", ...] = ()
    right: tuple["Phrase", ...] = ()

    @property
    def relation(self) -> str:
        """The relation to its head, without a subtype: `nsubj` for `nsubj:pass`."""
        return self.word.relation.partition(":")[0]

    @property
    def features(self) -> Features:
        return features_of(self.word.tag)

    @property
    def children(self) -> tuple["Phrase", ...]:
        return self.left + self.right

    def is_a(self, *parts_of_speech: str) -> bool:
        return has_value(self.word.tag, POS, *parts_of_speech)

    def child(self, *relations: str) -> "Phrase | None":
        """Return the first child that has one of these relations."""
        return next((child for child in self.children if child.relation in relations), None)

    def words(self) -> list[Word]:
        words = [word for child in self.left for word in child.words()]
        words.append(self.word)
        return words + [word for child in self.right for word in child.words()]

    def attached(self, start: int = 0, head: int = ROOT) -> list[Word]:
        """Return the words with their heads in a sentence where they begin at `start` and depend on `head`."""
        position = start + sum(child.size for child in self.left)
        word = self.word
        words: list[Word] = []
        for child in self.left:
            words += child.attached(start + len(words), position)
        words.append(Word(word.form, word.lemma, word.tag, word.space_after, head=head, relation=word.relation))
        for child in self.right:
            words += child.attached(start + len(words), position)
        return words

    @property
    def size(self) -> int:
        return 1 + sum(child.size for child in self.children)

    def phrases(self) -> Iterator["Phrase"]:
        """Yield this phrase and all those within it."""
        yield self
        for child in self.children:
            yield from child.phrases()

    def with_child(self, old: "Phrase", new: "Phrase | None") -> "Phrase":
        """Return the phrase with one child replaced, or with it removed."""
        stand_in = (new,) if new else ()
        left, right = (
            tuple(kept for child in side for kept in (stand_in if child is old else (child,)))
            for side in (self.left, self.right)
        )
        return Phrase(self.word, left, right)

    def without(self, *relations: str) -> "Phrase":
        """Return the phrase without its children of these relations."""
        left = tuple(child for child in self.left if child.relation not in relations)
        right = tuple(child for child in self.right if child.relation not in relations)
        return Phrase(self.word, left, right)

    def as_relation(self, relation: str) -> "Phrase":
        return replace(self, word=replace(self.word, relation=relation))


def phrase_of(sentence: Sentence) -> Phrase | None:
    """Return a sentence's tree, or None if it has none, is very long, or has arcs that cross."""
    words = sentence.words
    if len(words) > LONGEST_SENTENCE or [word.head for word in words].count(ROOT) != 1:
        return None
    children: dict[int | None, list[int]] = {}
    for position, word in enumerate(words):
        children.setdefault(word.head, []).append(position)

    def build(position: int) -> Phrase:
        below = children.get(position, [])
        left = tuple(build(child) for child in below if child < position)
        return Phrase(words[position], left, tuple(build(child) for child in below if child > position))

    [root] = children[ROOT]
    tree = build(root)
    in_order = tree.words()
    is_whole = len(in_order) == len(words) and all(
        first is second for first, second in zip(in_order, words, strict=True)
    )
    return tree if is_whole else None
