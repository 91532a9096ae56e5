"""Reusing the network of a source that hasn't changed, without reading it again.

Reading a source also gives warnings, declares symbols and may define names. So it is read in a compilation of its
own, and all that this comes to is kept together. Then it is added to the real compilation, whether it is new or kept.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fstmorph.grammar.calculus.memo import key_of
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.compilation import Compilation, checksum_of
from fstmorph.grammar.entry_marks import NO_MARKS, LexiconBuilder
from fstmorph.grammar.regex.evaluation import Environment
from fstmorph.grammar.spelling import SymbolCheck
from fstmorph.grammar.stems import Stem
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarWarning, Place


@dataclass(frozen=True, slots=True)
class _Outcome:
    """All that came of reading a source."""

    net: Net
    checksums: Mapping[Path, str | None]  # of the files that were read
    labels: Mapping[str, int]  # of the symbols that it used
    definitions: Mapping[str, Net]
    warnings: Sequence[GrammarWarning]
    symbols: SymbolCheck
    stems: Sequence[tuple[str, str, str]]
    merged_accents: set[str]
    looks_like_hfst: bool


def lexicon_of(
    environment: Environment, paths: Sequence[Path], read: Callable[[Environment], LexiconBuilder], uses: object = ()
) -> Net:
    """Return the network of the lexicon that `read` reads. `uses` is what it may take from the environment."""
    compilation = environment.compilation
    project = compilation.project
    settings = project.dialect, project.encoding, project.omit, project.variant, project.alt, project.silence
    state = compilation.composes_accents, compilation.looks_like_hfst, environment.flag_is_epsilon
    key = key_of(([(str(path), str(path.resolve()), project.kind_of(path)) for path in paths], settings, state, uses))
    if compilation.history:
        silent = _apart(environment, lambda _: None)
    outcome: _Outcome | None = compilation.memo.load(key)
    if outcome is None or not _still_holds(outcome, compilation):
        outcome = _outcome_of(environment, read)
        if _still_holds(outcome, compilation) and len(outcome.checksums) == len(paths):  # it included no other file
            compilation.memo.save(key, outcome)
    _take_over(outcome, environment)
    if compilation.history:
        compilation.history.note_lexicon(outcome.net, Place(str(paths[0])), lambda marks: read(silent)(marks))
    return outcome.net


def _apart(environment: Environment, report: Callable[[GrammarWarning], None]) -> Environment:
    """Return a copy of an environment, with a compilation that shares only its labels."""
    outer = environment.compilation
    compilation = Compilation(outer.project, report, outer.announce, outer.composes_accents, labels=outer.labels)
    compilation.looks_like_hfst = outer.looks_like_hfst
    compilation.include_stack = outer.include_stack.copy()
    return replace(environment, compilation=compilation, definitions=environment.definitions.copy())


def _outcome_of(environment: Environment, read: Callable[[Environment], LexiconBuilder]) -> _Outcome:
    warnings: list[GrammarWarning] = []
    inner = _apart(environment, warnings.append)
    compilation = inner.compilation
    try:
        net = read(inner)(NO_MARKS)
    finally:  # the warnings before an error may explain it
        _warn_again(warnings, environment.compilation)
    definitions = {name: inner.definitions[name] for name in compilation.symbols.definitions}
    used = net.sigma.union(*(defined.sigma for defined in definitions.values()))
    return _Outcome(
        net,
        compilation.checksums,
        {compilation.labels.name(label): label for label in sorted(used)},
        definitions,
        warnings,
        compilation.symbols,
        [stem[:] for stem in compilation.stems],  # plain tuples load several times as fast
        compilation.merged_accents,
        compilation.looks_like_hfst,
    )


def _still_holds(outcome: _Outcome, compilation: Compilation) -> bool:
    has_same_files = all(checksum and checksum == checksum_of(path) for path, checksum in outcome.checksums.items())
    return has_same_files and all(compilation.labels[name] == label for name, label in outcome.labels.items())


def _take_over(outcome: _Outcome, environment: Environment) -> None:
    compilation = environment.compilation
    for path in outcome.checksums:
        compilation.files[path.resolve()] = path
    environment.definitions |= outcome.definitions
    _warn_again(outcome.warnings, compilation)
    compilation.symbols.add(outcome.symbols)
    compilation.stems += map(Stem._make, outcome.stems)
    compilation.merged_accents |= outcome.merged_accents
    compilation.looks_like_hfst = outcome.looks_like_hfst


def _warn_again(warnings: Sequence[GrammarWarning], compilation: Compilation) -> None:
    for warning in warnings:
        compilation.warn(Kind(warning.kind), warning.problem, warning.place, is_notice=warning.is_notice)
