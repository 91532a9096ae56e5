"""From lexc entries to one network."""

import re
from array import array
from collections.abc import Collection, Iterator, Mapping
from itertools import chain

import numpy as np

from fstmorph.fst.symbols import EPSILON, IDENTITY, UNKNOWN, splitter
from fstmorph.grammar.calculus.labels import EPS, FIRST_SCRATCH
from fstmorph.grammar.calculus.net import Net, harmonized, machine
from fstmorph.grammar.calculus.operators import joined_arcs
from fstmorph.grammar.calculus.strings import Strings, word_graph
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.lexc.reading import Entry, Lexicon
from fstmorph.grammar.source import unescaped
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean, shorten
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS

ROOT, END = "Root", "#"
DIGIT_ZERO = "\0"  # stands for %0 once the escapes are gone; no source holds a NUL
TAG_LIKE = re.compile(r"\+\w[\w/]*|<[^<>\s]+>|\{[^{}\s]+\}|\[[^\[\]\s]+\]|\^[A-Z]\w+|@[A-Z]\.[^@\s]+@")
ZERO_IN_NUMBER = re.compile(r"[1-9\0]0|0[1-9\0]")
MAX_NAMED = 200


def build(compilation: Compilation, lexicons: Mapping[str, Lexicon], symbols: Collection[str], place: Place) -> Net:
    """State 0 is the start, and each lexicon has a state that its entries leave and its continuations reach."""
    if not lexicons:
        raise GrammarError("there is no lexicon. Start one with the line `LEXICON Root`.", place)
    root = ROOT if ROOT in lexicons else next(iter(lexicons))
    if root != ROOT:
        compilation.notice(f"there is no LEXICON Root, so words start in {root}.", lexicons[root].place)
    undefined = _check_continuations(compilation, lexicons, root)
    numbers = {name: number for number, name in enumerate(dict.fromkeys([root, *lexicons, END, *undefined]))}
    entries = [(numbers[name], entry) for name, lexicon in lexicons.items() for entry in lexicon.entries]
    words = [(number, entry) for number, entry in entries if entry.net is None]
    endings: dict[tuple[int, float], int] = {}
    lasts = [endings.setdefault((numbers[entry.continuation], entry.weight), len(endings)) for _, entry in words]
    uppers, lowers = _Speller(compilation, symbols).strings([entry for _, entry in words])
    graph = word_graph(
        uppers,
        lowers,
        FIRST_SCRATCH + np.array([number for number, _ in words], np.int32),
        FIRST_SCRATCH + len(numbers) + np.array(lasts, np.int32),
    )

    sources, inputs, outputs, targets, weights = graph.columns()
    inputs, weights = inputs.copy(), weights.copy()
    sources, targets = sources + len(numbers), targets + len(numbers)
    marks = inputs - FIRST_SCRATCH
    first, last = (marks >= 0) & (marks < len(numbers)), marks >= len(numbers)
    sources[first] = marks[first]
    targets[last], weights[last] = np.array(list(endings)).reshape(-1, 2)[marks[last] - len(numbers)].T
    inputs[first | last] = EPS
    parts, states = [(sources, inputs, outputs, targets, weights)], len(numbers) + len(graph.finals)

    sigma = frozenset([*np.union1d(inputs, outputs).tolist(), *compilation.labels.of(symbols)]) - {EPS}
    regexes = [(number, entry) for number, entry in entries if entry.net is not None]
    nets, shared = harmonized([Net(machine(graph), sigma), *(entry.net for _, entry in regexes if entry.net)])
    for (number, entry), net in zip(regexes, nets[1:], strict=True):
        own, ends = net.arcs.columns(), np.flatnonzero(net.arcs.finals < np.inf)
        silent = np.zeros(len(ends) + 1, np.int32)
        onward = [states, *[numbers[entry.continuation]] * len(ends)]
        parts.append((own[0] + states, own[1], own[2], own[3] + states, own[4]))
        parts.append(
            (
                np.array([number, *ends + states]),
                silent,
                silent,
                np.array(onward),
                np.array([entry.weight, *net.arcs.finals[ends]]),
            )
        )
        states += len(net.arcs.finals)
    finals = np.full(states, np.inf)
    finals[[numbers[name] for name in (END, *([] if compilation.is_hfst else undefined))]] = 0
    return shared.like(machine(joined_arcs(parts, finals)))


def _check_continuations(compilation: Compilation, lexicons: Mapping[str, Lexicon], root: str) -> list[str]:
    """Return the classes that are named but not defined."""
    used: dict[str, Entry] = {}
    for entry in chain.from_iterable(lexicon.entries for lexicon in lexicons.values()):
        used.setdefault(entry.continuation, entry)
    undefined = [name for name in used if name != END and name not in lexicons]
    outcome = "its entries are lost, as in hfst" if compilation.is_hfst else "the word ends there, as in foma"
    for name in undefined[:MAX_NAMED]:
        advice = did_you_mean(name, lexicons) or " Define it, or end the entry with #."
        entry = used[name]
        compilation.warn(
            f"there is no LEXICON {name}, so {outcome}.{advice}", entry.source.place(entry.continuation_offset)
        )
    for name, lexicon in lexicons.items():
        if name not in used and name != root and lexicon.entries:
            compilation.notice(f"no entry continues in LEXICON {name}, so its entries are unused.", lexicon.place)
    return undefined


class _Speller:
    """Splits entries into symbols, and notes those that look as if they were meant otherwise."""

    def __init__(self, compilation: Compilation, symbols: Collection[str]) -> None:
        self._compilation = compilation
        compilation.symbols.declared.update(symbols)
        declared = [name for name in symbols if len(name) > 1 and name not in (IDENTITY, UNKNOWN)]
        self._names = {variant: name for name in declared for variant in (name, name.replace("0", DIGIT_ZERO))}
        self._names |= dict.fromkeys(("0", "@0@", "@_EPSILON_SYMBOL_@"), EPSILON) | {DIGIT_ZERO: "0"}
        self._split = splitter(name for name in self._names if len(name) > 1)
        self._fine = set(self._names)

    def strings(self, entries: list[Entry]) -> Iterator[Strings]:
        """The upper sides, then the lower sides."""
        for texts in ([entry.upper for entry in entries], [entry.lower for entry in entries]):
            labels, lengths = array("i"), array("i")
            for text, entry in zip(texts, entries, strict=True):
                symbols = self._symbols(text, entry)
                labels.extend(map(self._compilation.labels.__getitem__, map(self._names.get, symbols, symbols)))
                lengths.append(len(symbols))
            yield np.array(labels, np.int32), np.array(lengths, np.int32)

    def _symbols(self, written: str, entry: Entry) -> list[str]:
        text = (
            re.sub("%(.)", lambda match: DIGIT_ZERO if match[1] == "0" else match[1], written)
            if "%" in written
            else written
        )
        symbols = self._split(text)
        if len(symbols) > MAX_WORD_CHARACTERS:
            raise GrammarError(
                f"the entry has over {MAX_WORD_CHARACTERS:,} symbols. Shorten it.", entry.source.place(entry.offset)
            )
        if not text.isalpha():
            self._check(text, symbols, written, entry)
        return symbols

    def _check(self, text: str, symbols: list[str], written: str, entry: Entry) -> None:
        for tag in TAG_LIKE.findall(text):
            if tag[0] == "+" and tag.islower() and written != entry.upper:  # a morpheme boundary and a suffix
                continue
            if tag not in self._fine and not self._is_covered(tag, symbols):
                self._fine.add(tag)
                name, place = (
                    tag.replace(DIGIT_ZERO, "0"),
                    self._place(entry, "".join(f"%?{re.escape(letter)}" for letter in tag)),
                )
                self._compilation.symbols.spelled_out.setdefault(name, place)
        if "0" in symbols and ZERO_IN_NUMBER.search("".join(symbol if len(symbol) == 1 else " " for symbol in symbols)):
            read = "".join(map(self._names.get, symbols, symbols))
            escaped = re.sub("%.|0", lambda match: "%0" if match[0] == "0" else match[0], written)
            self._compilation.warn(
                f"a 0 stands for nothing, so {shorten(unescaped(written))} is read as {shorten(read)}. "
                f"For the digit, write {escaped}.",
                self._place(entry, r"(?<!%)0"),
            )

    def _is_covered(self, tag: str, symbols: list[str]) -> bool:
        """Whether it is in a declared symbol, or is one and what may follow it: `+Sg0`, `+Neg` `cat`."""
        if any(tag in symbol for symbol in symbols):
            return True
        parts = self._split(tag.rstrip("0"))
        return len(parts[0]) > 1 and not (tag[0] == "+" and 0 < sum(len(part) == 1 for part in parts) < 3)

    def _place(self, entry: Entry, pattern: str) -> Place:
        match = re.compile(pattern).search(entry.source.text, entry.offset, entry.continuation_offset)
        return entry.source.place(match.start() if match else entry.offset)
