"""Replace rules by their definition: try every way to cut a word into replaced and untouched parts."""

from itertools import product, zip_longest
from typing import NamedTuple


class Mapping(NamedTuple):
    old: str
    new: str = ""
    dotted: bool = False
    markup: tuple = ()


class Context(NamedTuple):
    left: str
    at_start: bool
    right: str
    at_end: bool

    def __str__(self):
        left, right = ("" if side == "0" else side for side in (self.left, self.right))
        return f"{'.#. ' * self.at_start}{left} _ {right}{' .#.' * self.at_end}"


class Group(NamedTuple):
    mappings: list
    sides: str
    contexts: list


class Rules(NamedTuple):
    arrow: str
    groups: list

    def __str__(self):
        def written(own):
            old, new = f"[. {own.old} .]" if own.dotted else own.old, " ... ".join(own.markup) or own.new
            return (
                f"{new} {self.arrow} {old}"
                if "<" in self.arrow
                else f"{old.replace(' 0 ', '') if own.old == '0' else old} {self.arrow} {new}"
            )

        return " ,, ".join(
            f"{' , '.join(map(written, group.mappings))} {group.sides} {' , '.join(map(str, group.contexts))}"
            for group in self.groups
        )


class Part(NamedTuple):
    """Pairs of what is read and what is written, with the group that replaced them, if any."""

    pairs: tuple
    group: Group | None


def by_definition(rules, strings, letters, longest_upper, longest_lower):
    """`strings` gives a language's members. As in foma, a context's side doesn't turn with the arrow."""
    reads_lower = "<" in rules.arrow
    most_read, most_written = (longest_lower, longest_upper) if reads_lower else (longest_upper, longest_lower)
    found = set()
    for word in ("".join(own) for size in range(most_read + 1) for own in product(letters, repeat=size)):
        for parts in _cuts(rules, strings, word, most_written, may_insert=True):
            if _is_right(rules, strings, parts):
                written = "".join(new for part in parts for _, new in part.pairs)
                found.add((written, word) if reads_lower else (word, written))
    return found


def _cuts(rules, strings, word, room, may_insert):
    if not word:
        yield ()
    options = [Part(((word[0], word[0]),), None)] if word else []
    for group in rules.groups:
        for own, size in product(group.mappings, range(not may_insert, len(word) + 1)):
            if (old := word[:size]) in strings(own.old):
                if own.markup:
                    before, after = ([("", letter) for letter in side] for side in own.markup)
                    options.append(Part((*before, *zip(old, old, strict=True), *after), group))
                else:
                    options += [Part(tuple(zip_longest(old, new, fillvalue="")), group) for new in strings(own.new)]
    for part in options:
        read, written = (sum(len(pair[side]) for pair in part.pairs) for side in (0, 1))
        if written <= room:
            yield from ((part, *rest) for rest in _cuts(rules, strings, word[read:], room - written, read > 0))


def _is_right(rules, strings, parts):
    pairs = [pair for part in parts for pair in part.pairs]
    owners = [number if part.group else None for number, part in enumerate(parts) for _ in part.pairs]
    starts = [sum(len(part.pairs) for part in parts[:number]) for number in range(len(parts) + 1)]
    spans = [(start, stop) for start, stop, part in zip(starts, starts[1:], parts, strict=False) if part.group]

    def text(start, stop, side=0):
        return "".join(pair[side] for pair in pairs[start:stop])

    def in_context(group, start, stop):
        lower = (group.sides in ("//", "\\/"), group.sides in ("\\\\", "\\/"))
        left_side, right_side = (int(own != ("<" in rules.arrow)) for own in lower)
        before, after = text(0, start, left_side), text(stop, None, right_side)
        return not group.contexts or any(
            any(before[cut:] in strings(own.left) for cut in ([0] if own.at_start else range(len(before) + 1)))
            and any(after[:cut] in strings(own.right) for cut in ([None] if own.at_end else range(len(after) + 1)))
            for own in group.contexts
        )

    def could_replace(start, stop):
        return any(
            any(text(start, stop) in strings(own.old) for own in group.mappings) and in_context(group, start, stop)
            for group in rules.groups
        )

    if not all(
        in_context(part.group, *span) for part, span in zip(filter(lambda own: own.group, parts), spans, strict=True)
    ):
        return False
    if rules.arrow.startswith("("):
        return True
    insertions = {edge for span in spans if not text(*span) for edge in span}
    if any(could_replace(gap, gap) for gap in starts if gap not in insertions):
        return False
    matches = [
        (i, j) for i in range(len(pairs)) for j in range(i + 1, len(pairs) + 1) if text(i, j) and could_replace(i, j)
    ]
    if any(all(owner is None for owner in owners[i:j]) for i, j in matches):
        return False
    if "@" not in rules.arrow:
        return True
    if rules.arrow.endswith("@"):  # the same, seen in a mirror
        matches, spans = ([(len(pairs) - j, len(pairs) - i) for i, j in own] for own in (matches, spans))
        pairs, owners = pairs[::-1], owners[::-1]
    for i, j in ((i, j) for i, j in matches if pairs[j - 1][0]):
        ends = [stop for start, stop in spans if start == i]
        if owners[i] is None or (ends and (j > ends[0] if "->" in rules.arrow else text(j, ends[0]))):
            return False
    return True
