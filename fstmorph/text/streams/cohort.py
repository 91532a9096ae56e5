"""A word with its readings, and what a stream's format must be able to do with one."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field
from typing import ClassVar, NamedTuple

from fstmorph.runtime.frozen import frozen
from fstmorph.text.morphemes import Morphemes

UNKNOWN_MARK = "*"  # before a word that the analyzer doesn't know
SENTENCE_TAG = "sent"  # Apertium's, on the punctuation that ends a sentence
FINAL_PUNCTUATION = re.compile("[.!?…。！？؟।։።]+")

# Tags that aren't the analyzer's, and that other streams of the same language therefore lack.
ADDED_TAG = re.compile(
    r"""@.+                                        # a syntactic function
    | \#\d+(->|→)\d+ | ID:\d+ | R:.+:\d+           # a dependency or another relation
    | [A-Z][A-Z_-]{2,}(\(.*\))?:\d+(:.*)?          # the trace of a rule, such as SELECT:12
    | <?\w+[:=]-?\d+\.\d+>? | <?W[:=]-?\d+>?       # a weight""",
    re.VERBOSE,
)


@frozen(eq=False, slots=True)
class Cohort:
    """A word and its readings. A text's equal words mostly share one object, so cohorts compare by identity.

    Attributes:
        form: The word as it is written in the text.
        readings: What it may be. An unknown word has none.
        removed: The readings that rules have removed, where the stream shows those.
        heading: The part of the stream that gives the form, verbatim.
        spellings: The part that gives each reading, verbatim. An unknown word may have some too.
        trailer: What the stream has after those, such as the removed readings.
    """

    form: str
    readings: tuple[Morphemes, ...]
    removed: tuple[Morphemes, ...] = ()
    heading: str = ""
    spellings: tuple[str, ...] = ()
    trailer: str = ""
    ends_sentence: bool = field(init=False)

    def __post_init__(self) -> None:
        is_tagged_so = bool(self.readings) and all(SENTENCE_TAG in reading[-1].tags for reading in self.readings)
        object.__setattr__(self, "ends_sentence", is_tagged_so or bool(FINAL_PUNCTUATION.fullmatch(self.form)))


class Words(NamedTuple):
    """A part of a stream.

    Attributes:
        blanks: What stands before each cohort, verbatim.
        cohorts: The words.
        flushed: If the part ends in a request for an answer, or the stream ends, what stands after the last cohort.
    """

    blanks: list[str]
    cohorts: list[Cohort]
    flushed: str | None = None


class Notation(ABC):
    """How one format writes a stream."""

    EXAMPLE: ClassVar[str]  # a word, for messages

    @abstractmethod
    def read(self, texts: Iterable[str | None], source: str, encoding: str) -> Iterator[Words | None]:
        """Yield the words of a stream that comes in texts of any size. None, which marks a pause, is passed on.

        Raises:
            InputError: The stream is malformed. `source` and `encoding` are for the message.
        """

    @abstractmethod
    def cohort(self, form: str, readings: Sequence[Morphemes]) -> Cohort:
        """Return a new cohort, spelled in this format."""

    @abstractmethod
    def written(self, cohort: Cohort, kept: Sequence[int], shows_form: bool) -> str:
        """Return a cohort with only these of its readings, in this order. An unknown word stays as it is."""

    @abstractmethod
    def blank(self, space: str, ends_sentence: bool) -> str:
        """Return what stands in the stream for the white space after a word."""


def own_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """Return the tags that the analyzer gave, without those that rules or weights added."""
    return tuple([tag for tag in tags if not ADDED_TAG.fullmatch(tag)])
