"""Words and sentences, as every reader gives them.

A word is what has a lemma and a tag, and a token is what is written. They differ only at a multiword token:
`del gatto` has the tokens `del` and `gatto`, and the words `di`, `il` and `gatto`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from fstmorph.runtime.errors import NOWHERE, Place
from fstmorph.text.tags import NO_TAG, Tag

ROOT = -1  # the head of the word that has none


@dataclass(frozen=True, slots=True)
class Word:
    """A word of a sentence, or a slot if it has no form yet.

    `Word("cats")` is a word, and `Word("", "go", Tag.parse("Tense=Past"))` is a slot for a past form of `go`.
    Offsets, head and relation are ignored when words are compared.

    Attributes:
        form: The word as written. It is empty in a slot.
        lemma: The dictionary form, or an empty string if it isn't known.
        tag: On a slot, a constraint that its form must meet. On any other word, evidence.
        space_after: The white space between this word and the next.
        alternatives: The lemmas that a slot chooses from, if there are several.
        start: The offset of the word's first character in the text that it was found in.
        end: The offset just after its last character.
        head: The index of the word that this one depends on, -1 for the root, or None if there is no tree.
        relation: The word's relation to its head, such as `nsubj`.
    """

    form: str
    lemma: str = ""
    tag: Tag = NO_TAG
    space_after: str = " "
    alternatives: tuple[str, ...] = field(default=(), repr=False)
    start: int | None = field(default=None, repr=False, compare=False)
    end: int | None = field(default=None, repr=False, compare=False)
    head: int | None = field(default=None, repr=False, compare=False)
    relation: str = field(default="", repr=False, compare=False)

    def analyzed(self, lemma: str, tag: Tag, form: str = "") -> "Word":
        """Return a copy with this lemma and tag, no alternatives, and the new form if one is given."""
        # `dataclasses.replace` takes three times as long.
        return Word(form or self.form, lemma, tag, self.space_after, (), self.start, self.end, self.head, self.relation)

    def parsed(self, lemma: str, tag: Tag, head: int, relation: str) -> "Word":
        """Return a copy with this lemma, tag and place in a tree."""
        return Word(self.form, lemma, tag, self.space_after, (), self.start, self.end, head, relation)

    @property
    def is_slot(self) -> bool:
        """Whether the form is still to be chosen. A word with neither form nor lemma is an empty value."""
        return not self.form and bool(self.lemma)

    @property
    def is_spelled(self) -> bool:
        """Whether the word has a letter or a digit, unlike punctuation and symbols. A slot is judged by its lemma."""
        return any(map(str.isalnum, self.form or self.lemma))


@dataclass(frozen=True, slots=True)
class MultiwordToken:
    """One written token for the words `start` to `stop - 1`, as `del` for `di il`."""

    start: int
    stop: int
    form: str


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence of a corpus, or one line of text. Iterating over it gives its words.

    Attributes:
        words: The words and slots, in order.
        space_before: The white space before the first word.
        multiword_tokens: The tokens that stand for several words, in order.
        typed: Whether this is running text, where spacing and letter case are the writer's choice.
        breaks: A typed line may hold several sentences. This has the index of each later one's first word.
        place: The file and line that the sentence was read from, for messages.
        starts_paragraph: Whether the sentence is the first of a paragraph.
    """

    words: tuple[Word, ...]
    space_before: str = ""
    multiword_tokens: tuple[MultiwordToken, ...] = ()
    typed: bool = False
    breaks: tuple[int, ...] = ()
    place: Place = field(default=NOWHERE, compare=False)
    starts_paragraph: bool = field(default=False, compare=False)

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def tokens(self, start: int = 0, stop: int | None = None) -> Iterator[tuple[str, str, tuple[Word, ...]]]:
        """Yield each written token's form, the space after it, and its words.

        Args:
            start: The index of the first word to cover.
            stop: The index after the last word to cover. By default that is the sentence's end.
        """
        if stop is None:
            stop = len(self.words)
        multiword_by_start = {token.start: token for token in self.multiword_tokens}
        index = start
        while index < stop:
            multiword = multiword_by_start.get(index)
            if multiword:
                words = self.words[index : multiword.stop]
                yield multiword.form, words[-1].space_after, words
                index += len(words)
            else:
                word = self.words[index]
                yield word.form, word.space_after, (word,)
                index += 1

    @property
    def slots(self) -> list[int]:
        """The indices of the words that have no form yet."""
        return [index for index, word in enumerate(self.words) if not word.form and word.lemma]

    @property
    def spans(self) -> list[tuple[int, int]]:
        """The start and stop, as indices of words, of each sentence that `breaks` marks off."""
        if not self.words:
            return []
        return list(pairwise((0, *self.breaks, len(self.words))))

    @property
    def text(self) -> str:
        """The sentence as written, with `{lemma}` for a slot."""
        pieces = [self.space_before]
        for form, space, words in self.tokens():
            pieces.append("{" + words[0].lemma + "}" if not form and words[0].lemma else form)
            pieces.append(space)
        return "".join(pieces)
