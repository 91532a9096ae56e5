"""What a trace is asked, and what it finds."""

from dataclasses import dataclass
from typing import NamedTuple

from fstmorph.runtime.errors import Place

INDENT = "      "


class TraceRequest(NamedTuple):
    """A query, and what it should give, if that is known. If `generates` is None, the query itself must show it."""

    query: str
    expected: str | None = None
    generates: bool | None = None


class Remark(NamedTuple):
    """Something that is said about a line of a grammar."""

    text: str
    place: Place

    def __str__(self) -> str:
        where = str(Place(self.place.source, self.place.line))
        return f"{where}: {self.text}" if where else self.text


class TraceStep(NamedTuple):
    """What there is after a source or a rule.

    Attributes:
        name: What the step is, such as "the definition Harmony".
        place: Where it is.
        strings: The first few strings that come out of it. There are none if the query is lost there.
        details: The entries or the two-level rules that gave them.
    """

    name: str
    place: Place
    strings: tuple[str, ...]
    details: tuple[Remark, ...] = ()


class Derivation(NamedTuple):
    """An analysis, and the steps that change it."""

    analysis: str
    steps: tuple[TraceStep, ...]


@dataclass(frozen=True, slots=True)
class Trace:
    """The way of a query through a grammar. Printing it gives what `fstmorph trace` prints.

    Attributes:
        query: The word or the analysis.
        answers: The first few of its forms or analyses. If one was expected, only that.
        derivations: How they come about. After a miss, what the grammar does instead.
        causes: After a miss, where the query was lost, with the likeliest cause first.
    """

    query: str
    answers: tuple[str, ...]
    derivations: tuple[Derivation, ...]
    causes: tuple[Remark, ...] = ()

    def __str__(self) -> str:
        lines = []
        for derivation in self.derivations:
            lines.append(derivation.analysis)
            for step in derivation.steps:
                lines.append(f"  {' / '.join(step.strings) or '(nothing)'}")
                lines.append(f"{INDENT}{Remark(step.name, step.place)}")
                lines += [f"{INDENT}{detail}" for detail in step.details]
        if self.answers:
            lines.append(f"{self.query} gives {' / '.join(self.answers)}.")
        else:
            lines.append(f"{self.query} is lost:")
            lines += [f"  {cause}" for cause in self.causes]
        return "\n".join(lines)
