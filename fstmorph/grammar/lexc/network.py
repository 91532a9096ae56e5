"""Joining lexc entries into one network.

Each lexicon has a state, and each entry is a path from its lexicon's state to that of its continuation class. The root
lexicon's state is the start, and the state of `#` is final.
"""

from collections.abc import Collection, Mapping
from functools import partial

from fstmorph.grammar.calculus.assembly import START, Assembly
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.entry_marks import EntryMarks
from fstmorph.grammar.lexc.continuations import WORD_END, check_continuations
from fstmorph.grammar.lexc.entries import LexcEntry
from fstmorph.grammar.lexc.reading import ROOT, Lexicon
from fstmorph.grammar.lexc.symbols import EntrySplitter
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place


def build_network(
    compilation: Compilation,
    lexicons: Mapping[str, Lexicon],
    declared_symbols: Collection[str],
    place: Place,
    marks: EntryMarks,
) -> Net:
    """Return the network of the lexicons that were read. `place` is for the error that there is none."""
    root = _root_of(compilation, lexicons, place)
    undefined = check_continuations(compilation, lexicons, root)
    assembly = Assembly()
    states = {name: assembly.new_state() for name in (*lexicons, WORD_END, *undefined)} | {root: START}
    compilation.symbols.declared.update(declared_symbols)
    splitter = EntrySplitter(compilation, declared_symbols)
    for name, lexicon in lexicons.items():
        source = states[name]
        for entry in lexicon.entries:
            target = states[entry.continuation]
            mark = _mark_of(entry, marks) if marks.are_wanted else 0
            if entry.net is None:
                assembly.add_string(source, target, *splitter.sides(entry), entry.weight, mark)
            else:
                assembly.add_net(source, target, entry.net, entry.weight, mark)
    # foma ends the word at an undefined class, and hfst loses it.
    ends = [WORD_END] if compilation.is_hfst else [WORD_END, *undefined]
    return assembly.network([states[name] for name in ends], compilation.labels.of(sorted(declared_symbols)))


def _mark_of(entry: LexcEntry, marks: EntryMarks) -> int:
    followed_by = "the word's end" if entry.continuation == WORD_END else f"LEXICON {entry.continuation}"
    return marks.new(partial(entry.source.place, entry.offset), followed_by)


def _root_of(compilation: Compilation, lexicons: Mapping[str, Lexicon], place: Place) -> str:
    """Return the name of the lexicon where words start: Root, or else the first one."""
    if not lexicons:
        raise GrammarError("there is no lexicon. Start one with the line `LEXICON Root`.", place)
    if ROOT in lexicons:
        return ROOT
    first = next(iter(lexicons))
    compilation.notice(Kind.ASSUMED, f"there is no LEXICON Root, so words start in {first}.", lexicons[first].place)
    return first
