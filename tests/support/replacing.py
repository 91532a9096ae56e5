"""Replace rules by their definition: try every way to cut a word into replaced and untouched parts.

`Rules` and its parts describe some parallel rules, and `str` of them is their notation. Their languages are
regular expressions, whose members a function `strings` gives. Nothing here uses the compiler.
"""

from itertools import accumulate, combinations, pairwise, product, zip_longest
from typing import NamedTuple


class Mapping(NamedTuple):
    """What a rule replaces, and by what."""

    old: str
    new: str = ""
    dotted: bool = False  # written [. old .]
    markup: tuple = ()  # in place of `new`: the letters to put before the match, and those to put after it

    def written(self, arrow):
        old = self.old
        if self.dotted:
            old = "[..]" if old == "0" else f"[. {old} .]"
        new = " ... ".join(self.markup) if self.markup else self.new
        return f"{new} {arrow} {old}" if "<" in arrow else f"{old} {arrow} {new}"

    def alignments(self, match, strings):
        """Return each way to replace a match, as a tuple of steps."""
        if self.markup:
            before, after = self.markup
            return [(*aligned("", before), *aligned(match, match), *aligned("", after))]
        return [aligned(match, new) for new in strings(self.new)]


class Context(NamedTuple):
    left: str
    at_start: bool  # whether the left must reach back to the word's start
    right: str
    at_end: bool

    def __str__(self):
        left = "" if self.left == "0" else self.left
        right = "" if self.right == "0" else self.right
        start = ".#. " if self.at_start else ""
        end = " .#." if self.at_end else ""
        return f"{start}{left} _ {right}{end}"

    def holds(self, before, after, strings):
        """Tell whether a place with this text before it and this text after it is in the context."""
        lefts = [before] if self.at_start else [before[cut:] for cut in range(len(before) + 1)]
        rights = [after] if self.at_end else [after[:cut] for cut in range(len(after) + 1)]
        return any(left in strings(self.left) for left in lefts) and any(
            right in strings(self.right) for right in rights
        )


class Group(NamedTuple):
    """Mappings that share their contexts."""

    mappings: list
    sides: str  # the sign before the contexts, such as ||, or "" if there are none
    contexts: list

    def written(self, arrow):
        mappings = " , ".join(mapping.written(arrow) for mapping in self.mappings)
        return f"{mappings} {self.sides} {' , '.join(map(str, self.contexts))}"


class Rules(NamedTuple):
    """Parallel rules that all have the same arrow."""

    arrow: str
    groups: list

    def __str__(self):
        return " ,, ".join(group.written(self.arrow) for group in self.groups)

    @property
    def reads_lower(self):
        return "<" in self.arrow


class Step(NamedTuple):
    """A letter that is read and a letter that is written. Either may be missing."""

    read: str
    written: str


class Part(NamedTuple):
    """A stretch of a word, with the group that replaced it. With None, it is one untouched letter."""

    steps: tuple
    group: Group | None


class Span(NamedTuple):
    """The steps from `start` up to `stop`."""

    start: int
    stop: int


def aligned(read, written):
    return tuple(Step(*letters) for letters in zip_longest(read, written, fillvalue=""))


def text_read(steps):
    return "".join(step.read for step in steps)


def text_written(steps):
    return "".join(step.written for step in steps)


def words_up_to(longest, letters):
    """Return every word of at most this many letters, the shortest first."""
    return ["".join(word) for size in range(longest + 1) for word in product(letters, repeat=size)]


def by_definition(rules, strings, letters, longest_upper, longest_lower):
    """Return the rules' pairs of an upper and a lower word, up to these lengths."""
    most_read, most_written = (longest_lower, longest_upper) if rules.reads_lower else (longest_upper, longest_lower)
    pairs = set()
    for word in words_up_to(most_read, letters):
        for parts in _cuts(rules, strings, word, most_written, may_insert=True):
            run = _Run(rules, strings, parts)
            if run.is_right():
                written = text_written(run.steps)
                pairs.add((written, word) if rules.reads_lower else (word, written))
    return pairs


def _cuts(rules, strings, word, room, may_insert):
    """Yield each way to cut the word into parts that write at most `room` letters, with no two insertions in a row."""
    if not word:
        yield ()
    for part in _first_parts(rules, strings, word, may_insert):
        read_count = len(text_read(part.steps))
        room_left = room - len(text_written(part.steps))
        if room_left >= 0:
            for rest in _cuts(rules, strings, word[read_count:], room_left, may_insert=read_count > 0):
                yield (part, *rest)


def _first_parts(rules, strings, word, may_insert):
    """Yield each part that the word may start with, whatever the contexts."""
    if word:
        yield Part(aligned(word[0], word[0]), None)
    shortest = 0 if may_insert else 1
    prefixes = [word[:size] for size in range(shortest, len(word) + 1)]
    for group in rules.groups:
        for mapping, prefix in product(group.mappings, prefixes):
            if prefix in strings(mapping.old):
                for steps in mapping.alignments(prefix, strings):
                    yield Part(steps, group)


class _Run:
    """One way to cut a word into parts, to be judged by the rules."""

    def __init__(self, rules, strings, parts):
        self.rules = rules
        self.strings = strings
        self.steps = [step for part in parts for step in part.steps]
        self.is_replaced = [part.group is not None for part in parts for _ in part.steps]
        self.gaps = [0, *accumulate(len(part.steps) for part in parts)]  # the places between parts
        self.replacements = [
            (Span(*bounds), part.group) for bounds, part in zip(pairwise(self.gaps), parts, strict=True) if part.group
        ]

    def is_right(self):
        arrow = self.rules.arrow
        if not all(self._is_in_context(span, group) for span, group in self.replacements):
            return False
        if arrow.startswith("("):  # an optional rule asks no more
            return True
        if self._lacks_insertion():
            return False
        spans = [Span(*bounds) for bounds in combinations(range(len(self.steps) + 1), 2)]
        matches = [span for span in spans if self._read(span) and self._could_replace(span)]
        if any(not any(self.is_replaced[start:stop]) for start, stop in matches):  # a match is left untouched
            return False
        return "@" not in arrow or self._has_preferred_matches(matches)

    def _read(self, span):
        return text_read(self.steps[span.start : span.stop])

    def _is_in_context(self, span, group):
        before = self._side(self.steps[: span.start], is_lower=group.sides in ("//", "\\/"))
        after = self._side(self.steps[span.stop :], is_lower=group.sides in ("\\\\", "\\/"))
        return not group.contexts or any(context.holds(before, after, self.strings) for context in group.contexts)

    def _side(self, steps, is_lower):
        """Return the upper or lower text of some steps. As in foma, a context's side doesn't turn with the arrow."""
        return text_read(steps) if is_lower == self.rules.reads_lower else text_written(steps)

    def _could_replace(self, span):
        text = self._read(span)
        for group in self.rules.groups:
            if any(text in self.strings(mapping.old) for mapping in group.mappings) and self._is_in_context(
                span, group
            ):
                return True
        return False

    def _lacks_insertion(self):
        """Tell whether the empty string could be replaced between two parts, neither of which is an insertion."""
        beside_insertion = set()
        for span, _ in self.replacements:
            if not self._read(span):
                beside_insertion.update(span)
        return any(self._could_replace(Span(gap, gap)) for gap in self.gaps if gap not in beside_insertion)

    def _has_preferred_matches(self, matches):
        """Tell whether a directed rule took each match that starts first, and of those the longest or the shortest."""
        steps = self.steps
        is_replaced = self.is_replaced
        taken = [span for span, _ in self.replacements]
        if self.rules.arrow.endswith("@"):  # it scans from the right, which is the same seen in a mirror
            matches = [self._mirrored(span) for span in matches]
            taken = [self._mirrored(span) for span in taken]
            steps = steps[::-1]
            is_replaced = is_replaced[::-1]
        prefers_longest = "->" in self.rules.arrow
        for match in matches:
            if not steps[match.stop - 1].read:  # it is a shorter match again, with an insertion after it
                continue
            if not is_replaced[match.start]:
                return False
            rival = next((span for span in taken if span.start == match.start), None)
            if rival is None:
                continue
            if prefers_longest and match.stop > rival.stop:
                return False
            if not prefers_longest and text_read(steps[match.stop : rival.stop]):
                return False
        return True

    def _mirrored(self, span):
        return Span(len(self.steps) - span.stop, len(self.steps) - span.start)
