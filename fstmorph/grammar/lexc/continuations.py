"""Checks on how lexicons lead to each other. An entry is in no word unless Root leads to it, and it leads to `#`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.lexc.entries import LexcEntry
from fstmorph.grammar.lexc.reading import Lexicon
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import did_you_mean

WORD_END = "#"
MAX_UNDEFINED_WARNINGS = 200  # a judgement, as looking for near names is slow and nobody reads more

Links = defaultdict[str, set[str]]  # from the name of a lexicon to the names of others


def check_continuations(compilation: Compilation, lexicons: Mapping[str, Lexicon], root: str) -> list[str]:
    """Report every way in which entries are left out of all words. Return the classes that aren't defined."""
    first_uses: dict[str, LexcEntry] = {}
    successors: Links = defaultdict(set)
    predecessors: Links = defaultdict(set)
    for name, lexicon in lexicons.items():
        for entry in lexicon.entries:
            if entry.continuation not in successors[name]:
                first_uses.setdefault(entry.continuation, entry)
                successors[name].add(entry.continuation)
                predecessors[entry.continuation].add(name)

    undefined = [name for name in first_uses if name != WORD_END and name not in lexicons]
    _warn_of_undefined(compilation, [first_uses[name] for name in undefined], lexicons)

    # Undefined and empty lexicons get warnings of their own, so the lexicons that lead to them need none.
    empty = [name for name, lexicon in lexicons.items() if name != WORD_END and not lexicon.entries]
    can_end = _reachable([WORD_END, *undefined, *empty], predecessors)
    used = _reachable([root], successors)
    for name, lexicon in lexicons.items():
        if name not in used:
            if lexicon.entries:
                cause = "no word from the root gets to" if name in first_uses else "no entry continues in"
                compilation.notice(
                    Kind.UNUSED_LEXICON, f"{cause} LEXICON {name}, so its entries are unused.", lexicon.place
                )
        elif name not in can_end:
            problem = f"no word that gets to LEXICON {name} can end, so its entries are lost."
            compilation.warn(Kind.DEAD_END, f"{problem} Give it an entry that leads to #.", lexicon.place)
        elif not lexicon.entries and name in first_uses and name != WORD_END:
            problem = f"LEXICON {name} is empty, so the entries that continue in it are lost."
            compilation.warn(
                Kind.DEAD_END, f"{problem} To end their words here, give it the entry `# ;`.", lexicon.place
            )
    return undefined


def _warn_of_undefined(compilation: Compilation, first_uses: Sequence[LexcEntry], defined: Iterable[str]) -> None:
    """Warn at the first entry that continues in each undefined class. Past a bound, the classes are only counted."""
    outcome = "its entries are lost, as in hfst" if compilation.is_hfst else "the word ends there, as in foma"
    for entry in first_uses[:MAX_UNDEFINED_WARNINGS]:
        advice = did_you_mean(entry.continuation, defined) or " Define it, or end the entry with #."
        place = entry.source.place(entry.continuation_offset)
        compilation.warn(
            Kind.UNDEFINED_CLASS, f"there is no LEXICON {entry.continuation}, so {outcome}.{advice}", place
        )
    if unnamed := first_uses[MAX_UNDEFINED_WARNINGS:]:
        place = unnamed[0].source.place(unnamed[0].continuation_offset)
        compilation.warn(
            Kind.UNDEFINED_CLASS,
            f"more continuation classes aren't defined, starting here: {len(unnamed):,} in all.",
            place,
        )


def _reachable(starts: Iterable[str], links: Links) -> set[str]:
    """Return the starts, and every name that a chain of links leads to from one of them."""
    reached = set(starts)
    pending = list(reached)
    while pending:
        new_names = links[pending.pop()] - reached
        reached |= new_names
        pending += new_names
    return reached
