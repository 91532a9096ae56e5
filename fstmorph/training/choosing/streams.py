"""The streams that a chooser learns from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from fstmorph.morphology.cohorts import CohortFinder
from fstmorph.pipeline.disambiguating import stretch_of_readings
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import Source, format_suffix, name_of, read_lines
from fstmorph.text.morphemes import Morphemes
from fstmorph.text.streams import NOTATIONS, Cohort, read_stream
from fstmorph.text.tokenizer import Tokenizer

TAGGED_SHARE = 0.95  # of a file's known words must have one reading, for it to count as tagged; a judgement
MOST_TEXT_WORDS = 2_000_000  # of each file of text are read, which bounds memory and time
SENTENCES_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class Stream:
    """The sentences of one file. Equal words share one cohort, so that a word takes the room of a pointer.

    Attributes:
        name: The file's, without its folder.
        sentences: Its words.
        is_tagged: Whether its readings are taken to be the right ones. Otherwise they only hold the right one.
    """

    name: str
    sentences: list[list[Cohort]]
    is_tagged: bool

    @staticmethod
    def of(name: str, sentences: Iterable[Sequence[Cohort]], most_words: float = float("inf")) -> "Stream":
        shared: dict[tuple[str, tuple[Morphemes, ...], tuple[Morphemes, ...]], Cohort] = {}
        kept = []
        words = known = decided = 0
        for sentence in sentences:
            if words >= most_words:
                break
            kept.append([shared.setdefault((word.form, word.readings, word.removed), word) for word in sentence])
            words += len(sentence)
            known += sum(bool(word.readings) for word in sentence)
            decided += sum(len(word.readings) == 1 for word in sentence)
        return Stream(name, kept, is_tagged=decided >= TAGGED_SHARE * known)

    def words(self) -> Iterator[Cohort]:
        return chain.from_iterable(self.sentences)

    @property
    def size(self) -> int:
        return sum(map(len, self.sentences))


def stream_format(source: object, format: str | None) -> str | None:
    """Return the format of a corpus that is a stream, by the option or its name, and None for any other."""
    named = format_suffix(name_of(source))  # type: ignore[arg-type]
    stated = named if named in NOTATIONS else format
    return stated if stated in NOTATIONS else None


def read_corpus(source: Source, format: str, encoding: str) -> Stream:
    name = name_of(source)
    stream = Stream.of(Path(name).name, read_stream(source, format, encoding))
    if not any(word.readings for word in stream.words()):
        example = NOTATIONS[format].EXAMPLE
        raise InputError(f"the stream has no word with a reading, as in {example}. Check its format.", Place(name))
    return stream


def read_text(path: Path, encoding: str, tokenizer: Tokenizer, finder: CohortFinder | None) -> Stream:
    """Read a file of `--text`: a stream if its ending says so, and else raw text, which the grammar analyzes."""
    if format := stream_format(path, None):
        sentences: Iterable[Sequence[Cohort]] = read_stream(path, format, encoding)
    elif finder:
        sentences = _analyzed(path, encoding, tokenizer, finder)
    else:
        problem = "raw text needs an analyzer. Give --grammar, or analyze it first and name it .apertium or .cg."
        raise InputError(problem, Place(str(path)))
    stream = Stream.of(path.name, sentences, MOST_TEXT_WORDS)
    return Stream(stream.name, stream.sentences, is_tagged=False)


def _analyzed(path: Path, encoding: str, tokenizer: Tokenizer, finder: CohortFinder) -> Iterator[list[Cohort]]:
    sentences = tokenizer.sentences(line for _, line in read_lines(path, encoding, in_pieces=True))
    while some := [sentence for _, sentence in zip(range(SENTENCES_AT_ONCE), sentences, strict=False)]:
        yield from stretch_of_readings(some, finder, NOTATIONS["apertium"]).sentences()
