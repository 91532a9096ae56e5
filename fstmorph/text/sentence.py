"""Words and sentences, as every reader gives them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from fstmorph.runtime.errors import NOWHERE, Place
from fstmorph.text.tags import NO_TAG, Tag


@dataclass(frozen=True, slots=True)
class Word:
    """A word, or a slot if it has no form yet. On a slot the tag is a constraint; elsewhere it is evidence."""

    form: str
    lemma: str = ""
    tag: Tag = NO_TAG
    space_after: str = " "
    alternatives: tuple[str, ...] = field(default=(), repr=False)  # the lemmas to choose from, if several
    start: int | None = field(default=None, repr=False, compare=False)  # offsets in the text that it was found in
    end: int | None = field(default=None, repr=False, compare=False)
    head: int | None = field(default=None, repr=False, compare=False)  # in a treebank; an index, or -1 for the root
    relation: str = field(default="", repr=False, compare=False)

    def analyzed(self, lemma: str, tag: Tag, form: str = "") -> "Word":
        """As `dataclasses.replace`, in a third of the time."""
        return Word(form or self.form, lemma, tag, self.space_after, (), self.start, self.end, self.head, self.relation)

    @property
    def is_slot(self) -> bool:
        return not self.form

    @property
    def is_spelled(self) -> bool:
        """False for punctuation and symbols."""
        return any(map(str.isalnum, self.form or self.lemma))


@dataclass(frozen=True, slots=True)
class MultiwordToken:
    """One written token for the words `start` to `stop - 1`, as `del` for `di il`."""

    start: int
    stop: int
    form: str


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence of a corpus, or one line of text.

    `typed` is true of running text, where spacing and letter case are the writer's own. Such a line
    may hold several sentences, and `breaks` has the index of each later one's first word.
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
        """Each written token, the space after it, and its words."""
        multiword = {token.start: token for token in self.multiword_tokens}
        while start < (len(self.words) if stop is None else stop):
            token = multiword.get(start)
            words = self.words[start : token.stop if token else start + 1]
            yield token.form if token else words[0].form, words[-1].space_after, words
            start += len(words)

    @property
    def slots(self) -> list[int]:
        return [index for index, word in enumerate(self.words) if not word.form]

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Start and stop of each sentence proper."""
        return list(zip((0, *self.breaks), (*self.breaks, len(self.words)), strict=True)) if self.words else []

    @property
    def text(self) -> str:
        """The sentence as written, with `{lemma}` for a slot."""
        pieces = ((form or f"{{{words[0].lemma}}}") + space for form, space, words in self.tokens())
        return self.space_before + "".join(pieces)
