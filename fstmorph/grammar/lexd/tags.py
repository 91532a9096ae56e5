"""Tags of entries, as in `rice[mass]`, and the filters that pick entries by them, as in `Noun[mass,-proper]`."""

from typing import NamedTuple

from fstmorph.grammar.lexd.lines import SPACE, Line

Tags = frozenset[str]
NO_TAGS: Tags = frozenset()
NAME_ENDS = frozenset(" :?|()<>[]*+")  # no name has one of these
TAG_ENDS = NAME_ENDS | {","}
MAX_FILTERS = 10_000  # that one list stands for; a safety bound


class Filter(NamedTuple):
    """The tags that an entry must have, and those that it must not."""

    required: Tags = NO_TAGS
    forbidden: Tags = NO_TAGS

    def passes(self, tags: Tags) -> bool:
        return self.required <= tags and self.forbidden.isdisjoint(tags)

    def joined(self, other: "Filter") -> "Filter":
        return Filter(self.required | other.required, self.forbidden | other.forbidden)

    @property
    def is_possible(self) -> bool:
        return self.required.isdisjoint(self.forbidden)


NO_FILTER = Filter()


def read_filters(line: Line, filters: list[Filter]) -> list[Filter]:
    """Read the list in square brackets that comes next, if one does, and narrow the filters by it.

    `|[a,b]` and `^[a,b]` each give a filter for every tag in them. With `^`, it forbids the others.
    """
    opening = line.position
    if not line.takes("["):
        return filters
    while True:
        choices = _choices(line)
        filters = [both for one in filters for choice in choices if (both := one.joined(choice)).is_possible]
        if not filters:
            raise line.error("these tags contradict each other, so no entry can have them.", opening)
        if len(filters) > MAX_FILTERS:
            raise line.error(f"these tags make over {MAX_FILTERS:,} combinations. Use fewer.", opening)
        if not _goes_on(line, opening):
            return filters


def read_tags(line: Line) -> Filter:
    """Read the list that comes next, in which a tag may be taken away with `-`, but there are no operators."""
    opening = line.position
    first, *others = read_filters(line, [NO_FILTER])
    if others:
        raise line.error("| and ^ pick among entries, so they belong in a pattern.", opening)
    return first


def _choices(line: Line) -> list[Filter]:
    """Read one member of a list, and return the filters that it stands for."""
    operator = line.next
    if not (line.takes("|") or line.takes("^")):
        return [Filter(forbidden=_tag(line)) if line.takes("-") else Filter(required=_tag(line))]
    opening = line.position
    if not line.takes("["):
        raise line.error(f"{operator} needs a list of tags, as in {operator}[a,b].")
    tags = NO_TAGS
    while True:
        if line.next == "-":
            raise line.error(f"the tags of {operator} can't be negated.")
        tags |= _tag(line)
        if not _goes_on(line, opening):
            break
    return [Filter(frozenset({tag}), tags - {tag} if operator == "^" else NO_TAGS) for tag in sorted(tags)]


def _tag(line: Line) -> Tags:
    name = line.take_until(TAG_ENDS)
    if not name:
        raise line.error("a tag is missing here. A list looks like [count,-proper].")
    return frozenset({name})


def _goes_on(line: Line, opening: int) -> bool:
    """Go past what follows a member of a list, and say whether another member comes."""
    has_separator = line.takes(",")
    has_separator |= line.takes(SPACE)
    if line.takes("]"):
        return False
    if not line.next:
        raise line.error("this list of tags is left open. Close it with ], or write \\[ for the character.", opening)
    if not has_separator:
        raise line.error(f"a tag can't have {line.next} in it. For a bracket in a word, write \\[.")
    return True
