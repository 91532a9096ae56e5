"""An entry of a lexd lexicon. It has a segment for each column, such as `<pl>:s[count]` or `/[0-9]/`."""

from itertools import product, zip_longest
from typing import NamedTuple

from fstmorph.fst.symbols import EPSILON_NAME
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, Labels
from fstmorph.grammar.calculus.net import Net, graph
from fstmorph.grammar.entry_regex import QUANTIFIERS, RegexReader
from fstmorph.grammar.lexd.lines import SPACE, Line, LineStart
from fstmorph.grammar.lexd.tags import NO_FILTER, Tags, read_tags
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS

CLOSERS = {"<": ">", "{": "}"}  # what stands between them is one symbol
SIGNS = frozenset({SPACE, ":", "[", "]", *CLOSERS})


class Segment(NamedTuple):
    """One column of an entry. A regular expression has `net`, and no strings."""

    upper: list[int]
    lower: list[int]
    net: Net | None
    tags: Tags


class LexdEntry(NamedTuple):
    segments: tuple[Segment, ...]
    start: LineStart


def read_segment(line: Line, labels: Labels, default_tags: Tags) -> Segment:
    """Read a segment, up to the next space or closing bracket."""
    start = line.position
    net = _read_regex(line, labels) if line.next == "/" else None
    sides: list[list[int]] = [[]]
    change = NO_FILTER
    tokens = line.tokens
    while line.position < len(tokens):
        token = tokens[line.position]
        if token not in SIGNS:
            sides[-1].append(labels[token[1:] if token[0] == "\\" else token])
            line.position += 1
        elif token in CLOSERS:
            sides[-1].append(labels[_bracketed_symbol(line)])
        elif token == "[":
            change = read_tags(line)  # as in lexd, the lower side's list takes the place of the upper side's
        elif token != ":":
            break
        elif len(sides) > 1:
            raise line.error("the entry has two colons. Write \\: for a colon in a word.")
        else:
            sides.append([])
            line.position += 1
    if net and any(sides):
        raise line.error("an entry is a regular expression or text, not both. Write \\/ for a slash.", start)
    if max(map(len, sides)) > MAX_WORD_CHARACTERS:
        raise line.error(f"the entry has over {MAX_WORD_CHARACTERS:,} symbols. Shorten it.", start)
    if unknown := change.forbidden - default_tags:
        raise line.error(f"-{min(unknown)} takes away a tag that the lexicon's heading doesn't give.", start)
    tags = default_tags if change is NO_FILTER else default_tags - change.forbidden | change.required
    return Segment(sides[0], sides[-1], net, tags)


def _bracketed_symbol(line: Line) -> str:
    """Read a symbol such as `<pl>` or `{A}`."""
    start = line.position
    opener = line.next
    try:
        line.position = line.tokens.index(CLOSERS[opener], start) + 1
    except ValueError:
        problem = f"this symbol is left open. Close it with {CLOSERS[opener]}, or write \\{opener} for the character."
        raise line.error(problem) from None
    return "".join(line.tokens[start : line.position])


def _read_regex(line: Line, labels: Labels) -> Net:
    """Read an expression between two slashes."""
    opening = line.position
    line.position += 1
    tokens = []
    positions = []
    is_in_class = False
    while is_in_class or not line.takes("/"):
        token = line.next
        if not token:
            raise line.error("this regular expression doesn't end. Add a /, or write \\/ for a slash.", opening)
        positions.append(line.position)
        is_in_class = token == "[" or (is_in_class and token != "]")
        if token in CLOSERS:
            token = _bracketed_symbol(line)
        else:
            line.position += 1
        tokens.append(token)
    positions.append(line.position - 1)
    return _LexdRegex(tokens, labels, lambda index: line.place(positions[index])).read()


class _LexdRegex(RegexReader):
    def term(self) -> Net:
        """Read symbols and classes up to the next bracket or bar. A colon among them parts the two sides."""
        uppers = self._side()
        is_pair = self.takes(":")
        lowers = self._side() if is_pair else uppers
        if self.next == ":":
            raise self.error("this is a second colon. Put each pair in parentheses, or write \\: for the character.")
        arcs = []
        nothing = [EPSILON_LABEL]
        for state, (upper, lower) in enumerate(zip_longest(uppers, lowers, fillvalue=nothing)):
            pairs = product(upper, lower) if is_pair else zip(upper, upper, strict=True)
            arcs += [(state, read, written, state + 1) for read, written in pairs]
        sigma = frozenset(label for choices in (*uppers, *lowers) for label in choices) - {EPSILON_LABEL}
        fst = graph(arcs, finals=[max(len(uppers), len(lowers))])
        return Net(fst, sigma).with_fst(fst)

    def _side(self) -> list[list[int]]:
        """Return the labels that may stand at each position."""
        choices = []
        while self.next not in ("", "(", ")", "|", ":"):
            if self.next in QUANTIFIERS:
                raise self.error(f"{self.next} repeats only a group in parentheses, as in (a){self.next}.")
            if self.next == "]":
                raise self.error("this ] closes nothing. Remove it, or write \\] for the character.")
            symbols = self.members() if self.takes("[") else [self.symbol()]
            choices.append(self.labels.of(symbols or [EPSILON_NAME]))
        return choices
