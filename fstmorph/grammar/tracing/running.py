"""Tracing a query through a whole project, on every route that it has."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from fstmorph.grammar import cache_folder
from fstmorph.grammar.build import is_inverted, run_sources
from fstmorph.grammar.calculus.labels import Side
from fstmorph.grammar.calculus.memo import Memo
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.history import History
from fstmorph.grammar.project import Project
from fstmorph.grammar.tracing.causes import DIAGNOSES, MOST_NAMED, Miss
from fstmorph.grammar.tracing.report import Derivation, Remark, Trace, TraceRequest
from fstmorph.grammar.tracing.routes import Route, routes_of
from fstmorph.grammar.tracing.tracer import Tracer
from fstmorph.runtime.errors import NOWHERE, Place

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
        as_word = _traced(compilation, routes, request, is_backward)
        as_analysis = as_word if as_word.answers else _traced(compilation, routes, request, not is_backward)
        has_tags = any(Tracer(route, compilation.labels, Side.UPPER).tags for route in routes)
        return as_analysis if as_analysis.answers or not has_tags else as_word
    return _traced(compilation, routes, request, goes_down)


def _has_tag(text: str, routes: Sequence[Route], compilation: Compilation) -> bool:
    tags = (tag for route in routes for tag in Tracer(route, compilation.labels, Side.UPPER).tags)
    return bool(TAG_LIKE.search(text)) or any(tag in text and not tag.islower() and tag.isascii() for tag in tags)


def _traced(compilation: Compilation, routes: Sequence[Route], request: TraceRequest, goes_down: bool) -> Trace:
    query, expected = (text if text is None else _as_read(text, compilation) for text in request[:2])
    analysis, form = (query, expected) if goes_down else (expected, query)
    read = Side.UPPER if goes_down else Side.LOWER
    tracers = [Tracer(route, compilation.labels, read) for route in routes]
    misses = [Miss(tracer, None if analysis is None else tracer.split(analysis), form) for tracer in tracers]

    answers: list[str] = []
    derivations: list[Derivation] = []
    for miss in misses:
        tracer = miss.tracer
        relation = tracer.valid(miss.relations[-1])
        answers += map(tracer.spelled, tracer.strings(relation, read.opposite))
        allowed = tracer.allowed(None if form is None or relation.is_empty else tracer.word(form))
        derivations += [tracer.derivation(symbols, allowed) for symbols in tracer.strings(relation, Side.UPPER)]
    if answers:
        trace = Trace(request.query, tuple(dict.fromkeys(answers)), tuple(dict.fromkeys(derivations)))
    elif analysis is None:
        trace = _lost_word(request.query, misses)
    else:
        trace = _lost_analysis(request.query, analysis, misses)
    return _as_text(trace) if compilation.reads_bytes else trace


def _lost_analysis(query: str, analysis: str, misses: Sequence[Miss]) -> Trace:
    """Explain a miss on the routes whose lexicon has the analysis, or else on those where it gets furthest."""
    reached = [miss for miss in misses if miss.is_in_lexicon]
    causes = [cause for diagnose in DIAGNOSES for miss in reached or misses for cause in diagnose(miss)]
    if not reached:
        in_lexicons = [miss.lexicon_causes() for miss in misses]
        furthest = max(progress for progress, _ in in_lexicons)
        causes += [remark for progress, remarks in in_lexicons if progress == furthest for remark in remarks]
    derivations = [miss.tracer.derivation(miss.tracer.split(analysis), miss.tracer.allowed(None)) for miss in reached]
    fallback = Remark("no one rule is at fault. Check the entries and the rules above.", NOWHERE)
    return Trace(query, (), tuple(dict.fromkeys(derivations)), tuple(dict.fromkeys(causes)) or (fallback,))


def _lost_word(word: str, misses: Sequence[Miss]) -> Trace:
    """Explain why a word has no analysis, and show how the words that are most like it come about."""
    causes = [cause for diagnose in DIAGNOSES for miss in misses for cause in diagnose(miss)]
    near = [(miss.tracer, analysis) for miss in misses for analysis in miss.analyses_but_for_a_rule()][:MOST_NAMED]
    for tracer, analysis in near:
        causes += Miss(tracer, analysis, word).suspect_rules()
    near += [(miss.tracer, analysis) for miss in misses for analysis in miss.near_analyses()][:MOST_NAMED]
    derivations = [tracer.derivation(analysis, tracer.allowed(None)) for tracer, analysis in near]
    problem = f"{'or else, ' if causes else ''}no entries spell it. {'The nearest words are above. ' if near else ''}"
    causes.append(Remark(f"{problem}To learn more, give --expect ANALYSIS.", NOWHERE))
    return Trace(word, (), tuple(dict.fromkeys(derivations)), tuple(dict.fromkeys(causes)))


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
