"""Tracing a query through a whole project, on every route that it has."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from fstmorph.grammar import cache_folder
from fstmorph.grammar.build import is_inverted, run_sources
from fstmorph.grammar.calculus.labels import Side
from fstmorph.grammar.calculus.memo import Memo
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.calculus.operators import union
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.history import History
from fstmorph.grammar.project import Project
from fstmorph.grammar.tracing.causes import Attempt, broken_by_word
from fstmorph.grammar.tracing.nearby import Words
from fstmorph.grammar.tracing.report import Derivation, Remark, Trace, TraceRequest
from fstmorph.grammar.tracing.routes import Route, routes_of
from fstmorph.grammar.tracing.tracer import MOST_STRINGS, Tracer
from fstmorph.runtime.errors import NOWHERE, Place

# Of the words that are like an unknown one. Both are judgements.
MOST_TRIED = 8
MOST_SHOWN = 2
TAG_LIKE = re.compile(r"\+\w|\w\+|<\w[^<>]*>|\[\w[^\[\]]*\]")


def trace(project: Project, request: TraceRequest, announce: Callable[[str, Place], None]) -> Trace:
    """Compile a project's parts in this process, and take a query through them. `compile` gives the warnings."""
    memo = Memo(cache_folder.folder_of(project))
    compilation, net = run_sources(Compilation(project, lambda _: None, announce, memo=memo, history=History()))
    assert compilation.history is not None
    routes = routes_of(compilation, compilation.history, net)
    announce("the trace", Place(str(project.sources[0])))
    # The steps are shown in their own order, so in an analyzer it is the word that goes down them.
    is_backward = is_inverted(compilation, net)
    if request.generates is not None:
        goes_down = request.generates != is_backward
    elif _has_tag(request.query, routes, compilation) or _has_tag(request.expected or "", routes, compilation):
        goes_down = _has_tag(request.query, routes, compilation) != is_backward
    else:  # nothing shows what the query is, so it is a word unless only the other direction has an answer
        as_word = _traced(compilation, net, routes, request, is_backward)
        as_analysis = as_word if as_word.answers else _traced(compilation, net, routes, request, not is_backward)
        has_tags = any(Tracer(route, compilation.labels, Side.UPPER).tags for route in routes)
        return as_analysis if as_analysis.answers or not has_tags else as_word
    return _traced(compilation, net, routes, request, goes_down)


def _has_tag(text: str, routes: Sequence[Route], compilation: Compilation) -> bool:
    tags = (tag for route in routes for tag in Tracer(route, compilation.labels, Side.UPPER).tags)
    return bool(TAG_LIKE.search(text)) or any(tag in text and not tag.islower() and tag.isascii() for tag in tags)


def _traced(
    compilation: Compilation, whole: Net, routes: Sequence[Route], request: TraceRequest, goes_down: bool
) -> Trace:
    query, expected = (text if text is None else _as_read(text, compilation) for text in request[:2])
    tracers = [Tracer(route, compilation.labels, Side.UPPER if goes_down else Side.LOWER) for route in routes]
    if goes_down or expected is not None:
        analysis, form = (query, expected) if goes_down else (expected, query)
        trace = _of_analyses(request.query, [analysis or ""], form, tracers)
    else:
        trace = _of_word(request.query, query or "", Words(whole, compilation.labels), tracers)
    return _as_text(trace) if compilation.reads_bytes else trace


def _attempts(analysis: str, form: str | None, tracers: Sequence[Tracer]) -> list[Attempt]:
    return [Attempt(tracer, tracer.split(analysis), form) for tracer in tracers]


def _of_analyses(query: str, analyses: Sequence[str], form: str | None, tracers: Sequence[Tracer]) -> Trace:
    """Take some analyses down every route, to a given form or to any."""
    attempts = [attempt for analysis in analyses for attempt in _attempts(analysis, form, tracers)]
    answers: list[str] = []
    derivations = []
    for attempt in attempts:
        tracer = attempt.tracer
        relation = tracer.valid(attempt.relations[-1])
        if not relation.is_empty:
            answers += map(tracer.spelled, tracer.strings(relation, tracer.read.opposite))
            derivations.append(tracer.derivation(attempt.analysis, attempt.allowed))
    if answers:
        return _trace(query, answers, derivations, [])

    # A miss is explained on the routes whose lexicon has the analysis, or else on those where it gets furthest.
    reached = [attempt for attempt in attempts if attempt.is_in_lexicon]
    causes = _causes(reached or attempts)
    causes += [cause for attempt in reached for cause in attempt.misspelling_entries()]
    if not reached and not causes:
        in_lexicons = [attempt.lexicon_causes() for attempt in attempts]
        furthest = max(progress for progress, _ in in_lexicons)
        causes += [remark for progress, remarks in in_lexicons if progress == furthest for remark in remarks]
    fallback = Remark("no one rule is at fault. Check the entries and the rules above.", NOWHERE)
    return _trace(query, [], [attempt.what_happens() for attempt in reached], causes or [fallback])


def _of_word(query: str, word: str, words: Words, tracers: Sequence[Tracer]) -> Trace:
    """Trace a word's analyses. If it has none, try those that it would have but for flags, and those of like words."""
    spellings = union(*(tracer.word(word, with_flags=False) for tracer in tracers))
    if analyses := [analysis for _, analysis in words.analyses(spellings)]:
        trace = _of_analyses(query, analyses[:MOST_STRINGS], word, tracers)
        return replace(trace, answers=tuple(analyses))
    causes: list[Remark] = []
    near: list[Attempt] = []
    if barred := words.analyses(spellings, obeys_flags=False):
        attempts = [attempt for _, analysis in barred[:MOST_SHOWN] for attempt in _attempts(analysis, word, tracers)]
        causes = [cause for attempt in attempts for cause in attempt.failing_flags()]
    causes = causes or [cause for tracer in tracers for cause in broken_by_word(tracer, word)]
    if not causes and word:
        similar, starting = words.similar(word)[:MOST_TRIED], words.starting(word)[:1]
        tried = {
            one: [attempt for attempt in _attempts(one, word, tracers) if attempt.is_in_lexicon]
            for one in similar + starting
        }
        by_analysis = {analysis: _causes(attempts) for analysis, attempts in tried.items()}
        shown = list(filter(by_analysis.get, tried))[:MOST_SHOWN]
        causes = [cause for analysis in shown for cause in by_analysis[analysis]]
        near = [
            attempt
            for analysis in dict.fromkeys([*shown, *similar[:MOST_SHOWN], *starting])
            for attempt in tried[analysis]
        ]
    problem = f"{'or else, ' if causes else ''}no entries spell it. {'The nearest words are above. ' if near else ''}"
    causes.append(Remark(f"{problem}To learn more, give --expect ANALYSIS.", NOWHERE))
    return _trace(query, [], [attempt.what_happens() for attempt in near], causes)


def _causes(attempts: Sequence[Attempt]) -> list[Remark]:
    diagnoses = Attempt.failing_flags, Attempt.broken_two_level_rules, Attempt.suspect_rules
    return [cause for diagnose in diagnoses for attempt in attempts for cause in diagnose(attempt)]


def _trace(query: str, answers: Sequence[str], derivations: Sequence[Derivation], causes: Sequence[Remark]) -> Trace:
    return Trace(query, tuple(dict.fromkeys(answers)), tuple(dict.fromkeys(derivations)), tuple(dict.fromkeys(causes)))


def _as_read(text: str, compilation: Compilation) -> str:
    """Return a query as the grammar spells text."""
    return text.encode().decode("latin-1") if compilation.reads_bytes else compilation.composed(text)


def _as_text(trace: Trace) -> Trace:
    """Return the trace of a machine over bytes, with its strings as text."""

    def decoded(text: str) -> str:
        return text.encode("latin-1", "replace").decode(errors="replace")

    derivations = [
        Derivation(decoded(analysis), tuple(step._replace(strings=tuple(map(decoded, step.strings))) for step in steps))
        for analysis, steps in trace.derivations
    ]
    return replace(trace, answers=tuple(map(decoded, trace.answers)), derivations=tuple(derivations))
