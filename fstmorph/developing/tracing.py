"""`fstmorph.trace`. The work is done where the grammar is compiled, in `grammar/tracing/`."""

from collections.abc import Sequence
from typing import Any

from fstmorph.grammar.process import trace_project
from fstmorph.grammar.project import Project
from fstmorph.grammar.tracing.report import Trace, TraceRequest
from fstmorph.runtime.files import PathLike


def trace(
    grammar: PathLike | Sequence[PathLike],
    query: str,
    *,
    expect: str | None = None,
    generate: bool | None = None,
    **options: Any,
) -> Trace:
    """Take a word or an analysis through a grammar's sources and rules, and say where it is lost, if it is.

    Args:
        grammar: A file, several in the order that they apply, or a folder.
        query: A word, or an analysis.
        expect: The analysis or the form that the query should give.
        generate: Whether the query is an analysis. By default it is one if it has tags.
        **options: Those of `compile`.

    Raises:
        GrammarError: The grammar is malformed, or outgrows a limit.
    """
    return trace_project(Project.open(grammar, **options), TraceRequest(query, expect, generate))
