"""Checking and changing finished texts, many at once."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from fstmorph.messages.checking import Finding, corrected
from fstmorph.messages.message import Message
from fstmorph.pipeline.parts import Parts
from fstmorph.runtime.errors import NOWHERE, InputError
from fstmorph.text.corpus.text import passages


def changed(parts: Parts, changes: Sequence[str], texts: Sequence[str]) -> list[str | InputError]:
    """Return each text after the changes, or else why they can't be made in it."""
    return parts.reinflector.changed([_passages(parts, text, is_wrapped=True) for text in texts], changes)


def findings(parts: Parts, texts: Sequence[str]) -> list[list[Finding]]:
    """Return each text's findings, with offsets in that text."""
    passages_by_text = [_passages(parts, text, is_wrapped=False) for text in texts]
    by_passage = parts.checker.findings(list(chain.from_iterable(passages_by_text)))
    by_text = []
    for messages in passages_by_text:
        of_text = []
        offset = 0
        for message in messages:
            of_text += [replace(one, start=one.start + offset, end=one.end + offset) for one in next(by_passage)]
            offset += len(message.written.text)
        by_text.append(of_text)
    return by_text


def fixed(parts: Parts, texts: Sequence[str]) -> list[str]:
    """Return each text with the corrections of its findings."""
    return list(map(corrected, texts, findings(parts, texts)))


def _passages(parts: Parts, text: str, is_wrapped: bool) -> list[Message]:
    return [parts.drafter.finished_text(passage, place, is_wrapped) for passage, place in passages(text, NOWHERE)]
