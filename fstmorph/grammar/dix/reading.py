"""The paradigms and entries of a dictionary, as `lt-comp` reads them.

`lt-comp` makes an analyzer and a generator, and an entry may be for just one of them. Here they are one transducer.
Such an entry gets a flag that always fails, on the side that the other direction reads.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fstmorph.grammar.calculus.assembly import aligned
from fstmorph.grammar.calculus.labels import EPSILON_LABEL
from fstmorph.grammar.calculus.net import Net, one_of
from fstmorph.grammar.calculus.operators import optional
from fstmorph.grammar.compilation import Compilation, located
from fstmorph.grammar.dix.document import Document
from fstmorph.grammar.entry_regex import QUANTIFIERS, RegexReader
from fstmorph.grammar.stems import Stem, is_lemma
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.grammar.weights import parse_weight
from fstmorph.runtime.errors import NOWHERE, GrammarError, did_you_mean, shorten
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS

ONLY_ANALYZED = "@R.Direction.Analysis@"
ONLY_GENERATED = "@R.Direction.Generation@"
SIGNS = {"b": " ", "j": "+", "a": "~", "m": "", "g": "#"}  # by the elements that stand for them
REGEX_TOKEN = re.compile(r"\\.|.", re.DOTALL)
LATIN_1 = [chr(point) for point in range(1, 256)]  # all that a negated class can match in lttoolbox


class Strings(NamedTuple):
    """Two strings of labels, equally long."""

    upper: list[int]
    lower: list[int]
    weight: float


@dataclass(frozen=True, eq=False)
class Paradigm:
    name: str
    entries: list["DixEntry"]


Part = Strings | Paradigm | Net


class DixEntry(NamedTuple):
    parts: list[Part]  # with no two `Strings` in a row
    element: Element


class DixReader:
    """Reads one dictionary."""

    def __init__(self, compilation: Compilation, document: Document) -> None:
        self._compilation = compilation
        self._labels = compilation.labels
        self._document = document
        self._tags: dict[str, int] = {}
        self._paradigms: dict[str, Paradigm] = {}
        self._regex = cache(self._compile_regex)

    def read(self) -> list[DixEntry]:
        """Return the entries of all the sections."""
        root = self._document.root
        if root.tag != "dictionary":
            raise self._document.error(f"a dictionary starts with <dictionary>, and not with <{root.tag}>.", root)
        if root.get("type") in ("separable", "sequential"):
            raise self._document.error("a dictionary for lsx-proc isn't supported.", root)
        entries = []
        for element in self._children(root, "alphabet", "sdefs", "pardefs", "section"):
            if element.tag == "sdefs":
                for definition in self._children(element, "sdef"):
                    self._declare_tag(self._name_of(definition))
            elif element.tag == "pardefs":
                for definition in self._children(element, "pardef"):
                    self._define_paradigm(definition)
            elif element.tag == "section":
                entries += self._entries(element)
        self._note_stems(entries)
        return entries

    def _children(self, parent: Element, *allowed: str) -> Element:
        """Return an element, to be looped over, once it is known to have only such children."""
        for child in parent:
            if child.tag not in allowed:
                raise self._misplaced(child, parent)
        return parent

    def _misplaced(self, child: Element, parent: Element) -> GrammarError:
        is_template = child.tag in ("prm", "sa")
        advice = " This is a .metadix; give the .dix that is made from it." if is_template else ""
        return self._document.error(f"<{child.tag}> can't stand in <{parent.tag}>.{advice}", child)

    def _name_of(self, element: Element) -> str:
        if name := element.get("n"):
            return name
        raise self._document.error(f'<{element.tag}> needs a name, as in n="name".', element)

    def _declare_tag(self, name: str) -> None:
        symbol = self._compilation.composed(f"<{name}>")
        self._tags[name] = self._labels[symbol]
        self._compilation.symbols.declared.add(symbol)

    def _define_paradigm(self, definition: Element) -> None:
        name = self._name_of(definition)
        entries = self._entries(definition)
        if earlier := self._paradigms.get(name):
            problem = f"there is already a paradigm {name}. They are merged, as in lt-comp. Rename one, or join them."
            self._compilation.warn(Kind.REPEATED_LEXICON, problem, self._document.place(definition))
            entries = earlier.entries + entries
        self._paradigms[name] = Paradigm(name, entries)

    def _entries(self, parent: Element) -> list[DixEntry]:
        entries = []
        for element in self._children(parent, "e"):
            is_plain = element.attrib.keys() <= {"lm", "a", "c"}
            parts = [] if is_plain else self._direction_flag(element)
            if parts is not None:
                self._read_parts(element, parts)
                entries.append(DixEntry(parts, element))
        return entries

    def _direction_flag(self, entry: Element) -> list[Part] | None:
        """Return the flag that keeps an entry to one direction, if it needs one, or None if it is for neither."""
        project = self._compilation.project

        def allows(attribute: str, chosen: str) -> bool:
            values = entry.get(attribute, "").split()
            return not values or chosen in values

        direction = entry.get("r", "")
        if direction not in ("", "LR", "RL"):
            problem = f'r is "LR" or "RL". With {shorten(direction)}, the entry is left out, as in lt-comp.'
            self._compilation.warn(Kind.SLIP, problem, self._document.place(entry))
        is_other_variant = bool(project.variant) and not allows("v", project.variant)
        if entry.get("i") == "yes" or is_other_variant or not allows("alt", project.alt):
            return None
        is_analyzed = direction in ("", "LR") and allows("vr", project.variant)
        is_generated = direction in ("", "RL") and allows("vl", project.variant)
        if is_analyzed and is_generated:
            return []
        if is_analyzed:
            return [Strings([self._labels[ONLY_ANALYZED]], [EPSILON_LABEL], 0.0)]
        return [Strings([EPSILON_LABEL], [self._labels[ONLY_GENERATED]], 0.0)] if is_generated else None

    def _read_parts(self, entry: Element, parts: list[Part]) -> None:
        """Add an entry's parts to those that it has so far."""
        weight = 0.0
        if written_weight := entry.get("w"):
            with located(lambda: self._document.place(entry)):
                weight = parse_weight(written_weight, NOWHERE)
        self._refuse_text(entry)
        for element in entry:
            if element.tag == "par":
                parts.append(self._paradigm(element))
            elif element.tag == "re":
                with located(lambda: self._document.place(entry)):
                    parts.append(self._regex(self._children(element).text or ""))
            else:
                upper, lower = self._sides(element, entry)
                strings = Strings(upper, lower, weight if upper else 0.0)  # lt-comp weighs each part that has text
                if parts and isinstance(last := parts[-1], Strings):
                    parts[-1] = Strings(last.upper + upper, last.lower + lower, last.weight + strings.weight)
                else:
                    parts.append(strings)

    def _refuse_text(self, parent: Element) -> None:
        for text in (parent.text, *[child.tail for child in parent]):
            if text and not text.isspace():
                problem = f"the text {shorten(text.strip())} is in no <i>, <l> or <r>. Put it in one, or remove it."
                raise self._document.error(problem, parent)

    def _paradigm(self, element: Element) -> Paradigm:
        name = self._name_of(element)
        if name not in self._paradigms:
            advice = did_you_mean(name, self._paradigms) or " A <pardef> must stand above its first use."
            raise self._document.error(f"there is no paradigm {name} so far.{advice}", element)
        return self._paradigms[name]

    def _sides(self, element: Element, entry: Element) -> tuple[list[int], list[int]]:
        """Return the analysis and the form in an `<i>`, an `<ig>` or a `<p>`, aligned."""
        if element.tag == "i":
            labels = self._text(element)
            return labels, labels
        if element.tag == "ig":
            labels = self._text(element)
            return aligned([self._labels["#"], *labels], labels)
        if element.tag != "p":
            raise self._misplaced(element, entry)
        if len(element) != 2 or element[0].tag != "l" or element[1].tag != "r":
            raise self._document.error("a <p> holds an <l> and then an <r>.", element)
        self._refuse_text(element)
        return aligned(self._text(element[1]), self._text(element[0]))

    def _text(self, parent: Element, is_group: bool = False) -> list[int]:
        """Return the labels of an element's letters, tags and signs."""
        labels = self._letters(parent.text) if parent.text else []
        for element in parent:
            if element.tag == "s":
                labels.append(self._tags.get(element.get("n", "")) or self._refuse_tag(element))
            elif element.tag in SIGNS and not (is_group and element.tag == "g"):
                labels += self._letters(SIGNS[element.tag])
            else:
                raise self._misplaced(element, parent)
            if element.tag == "g":
                labels += self._text(element, is_group=True)
            elif element.text or len(element):
                raise self._document.error(f"<{element.tag}> must be empty. End it with />.", element)
            if element.tail:
                labels += self._letters(element.tail)
        if len(labels) > MAX_WORD_CHARACTERS:
            raise self._document.error(f"the entry has over {MAX_WORD_CHARACTERS:,} symbols. Shorten it.", parent)
        return labels

    def _letters(self, text: str) -> list[int]:
        return list(map(self._labels.__getitem__, self._compilation.composed(text)))

    def _refuse_tag(self, element: Element) -> int:
        name = self._name_of(element)
        advice = did_you_mean(name, self._tags) or f' Add <sdef n="{name}"/> to <sdefs>.'
        raise self._document.error(f"the tag {name} isn't declared.{advice}", element)

    def _compile_regex(self, text: str) -> Net:
        if not text:
            raise GrammarError("the <re> is empty. Remove it.")
        return _DixRegex(REGEX_TOKEN.findall(self._compilation.composed(text)), self._labels, lambda _: NOWHERE).read()

    def _note_stems(self, entries: list[DixEntry]) -> None:
        for parts, element in entries:
            if len(element) == 2 and element[0].tag == "i" and isinstance(parts[-1], Paradigm):
                stem = element[0].text or ""
                if is_lemma(lemma := element.get("lm", stem)):
                    self._compilation.stems.append(Stem(lemma, stem, parts[-1].name))


class _DixRegex(RegexReader):
    def term(self) -> Net:
        """Read a character or a class, with its quantifier."""
        if self.next in (*QUANTIFIERS, "]", "^", "-", "\\"):
            raise self.error(f"{self.next} can't come there in the <re>. Write \\{self.next} for the character.")
        if not self.takes("["):
            return self.quantified(one_of([self.labels[self.symbol()]]))
        if not self.takes("^"):
            return self.quantified(one_of(self.labels.of(self.members())))
        others = set(LATIN_1).difference(self.members())
        return self.quantified(optional(one_of(self.labels.of(others))))  # lttoolbox counts from 0, which is nothing
