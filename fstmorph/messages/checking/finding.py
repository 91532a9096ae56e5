"""A mistake in a text."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Finding:
    """A word that doesn't agree, from `Model.check`.

    Attributes:
        start: The offset of its first character in the text.
        end: The offset just after its last.
        text: The word as it is written, or two words if they should be joined.
        correction: What should stand there.
        reason: Why, as a sentence.
    """

    start: int
    end: int
    text: str
    correction: str
    reason: str


def corrected(text: str, findings: Iterable[Finding]) -> str:
    """Return a text with the corrections of its findings."""
    pieces = []
    done = 0
    for finding in sorted(findings, key=lambda finding: finding.start):
        pieces += [text[done : finding.start], finding.correction]
        done = finding.end
    return "".join(pieces) + text[done:]
