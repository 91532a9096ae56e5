"""Filling the slots of any number of messages, in chunks, so that memory doesn't grow with the input."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from fstmorph.context.batching import check_sentence, chunks
from fstmorph.lattice import Hypothesis, Lattice
from fstmorph.messages.message import Message
from fstmorph.messages.strictness import check_strictly
from fstmorph.messages.typed import Draft
from fstmorph.pipeline.batches import Item, give_up
from fstmorph.pipeline.parts import Parts
from fstmorph.runtime.errors import InputError, Place
from fstmorph.text.corpus.text import passages
from fstmorph.text.sentence import Sentence

NO_SENTENCE = Sentence(())


class Answer(NamedTuple):
    """A message's lattice, and its best hypotheses."""

    lattice: Lattice
    hypotheses: list[Hypothesis]


def drafts_of(parts: Parts, text: str, place: Place) -> list[Draft]:
    """Read a string of any length."""
    return [parts.drafter.draft(passage, passage_place) for passage, passage_place in passages(text, place)]


def answers(
    parts: Parts, messages: Sequence[Message], count: int | None, strict: bool
) -> Iterator[Answer | InputError]:
    """Yield each message's answer, or its error, which doesn't stop the others. With a `count`, list that many."""
    for message, lattice in zip(messages, each_or_error(parts.composer.lattices, messages), strict=True):
        if isinstance(lattice, InputError):
            yield lattice
            continue
        try:
            hypotheses = lattice.nbest(count) if count else [lattice.answer()]
            if strict:
                check_strictly(message, lattice, hypotheses[0], parts.is_regular)
        except InputError as error:
            yield error
        else:
            yield Answer(lattice, hypotheses)


def each_or_error(
    lattices_of: Callable[[Sequence[Message]], Iterator[Lattice]], messages: Sequence[Message]
) -> Iterator[Lattice | InputError]:
    """Yield each message's lattice, or its error, which doesn't stop the others."""
    lattices = lattices_of(messages)
    for index in range(len(messages)):
        try:
            lattice = next(lattices)
        except InputError as error:
            yield error
            lattices = lattices_of(messages[index + 1 :])  # the error may have ended the decoder's generator
        else:
            yield lattice


class _Reading(NamedTuple):
    """An item as far as it could be read."""

    name: str
    content: list[Message] | Sentence | InputError | None


def filled_texts(parts: Parts, items: Iterable[Item], strict: bool, keep_going: bool) -> Iterator[Any]:
    """Yield each item with its slots filled, or None for a gap and for a bad item that the caller lets pass.

    An item's content is a `Sentence`, or a function that returns the messages of a text.
    """
    outcomes: list[Sentence | str | InputError] = []
    for chunk in chunks(_messages_of(items)):
        open_ones = [message for (message, _), _ in chunk if message and message.has_choices]
        answered = answers(parts, open_ones, None, strict) if open_ones else iter(())
        for (message, ended), _ in chunk:
            if message and message.has_choices:
                answer = next(answered)
                is_whole = ended is not None and isinstance(ended.content, Sentence)
                if isinstance(answer, InputError):
                    outcomes.append(answer)
                else:
                    outcomes.append(answer.hypotheses[0].sentence if is_whole else answer.hypotheses[0].text)
            elif message:
                outcomes.append(
                    message.written if ended and isinstance(ended.content, Sentence) else message.written.text
                )
            if ended:
                yield _result(ended, outcomes, keep_going)
                outcomes = []


def _messages_of(items: Iterable[Item]) -> Iterator[tuple[tuple[Message | None, _Reading | None], Sentence]]:
    """Yield each message of each item, the last with its item. An item that has none is yielded by itself."""
    for name, content in items:
        messages: list[Message] = []
        try:
            if content is not None:
                messages = [Message.of(content)] if isinstance(content, Sentence) else content()
            for message in messages:
                if message.has_choices:
                    check_sentence(message.read)  # scored with the others, it would stop them too
        except InputError as error:
            yield (None, _Reading(name, error)), NO_SENTENCE
            continue
        reading = _Reading(name, messages if callable(content) else content)
        for message in messages[:-1]:
            yield (message, None), message.read
        yield ((messages[-1], reading), messages[-1].read) if messages else ((None, reading), NO_SENTENCE)


def _result(reading: _Reading, outcomes: Sequence[Sentence | str | InputError], keep_going: bool) -> Any:
    for outcome in (reading.content, *outcomes):
        if isinstance(outcome, InputError):
            give_up(outcome, reading.name, keep_going)
            return None
    if isinstance(reading.content, list):
        return "".join(map(str, outcomes))
    return outcomes[0] if outcomes else None
