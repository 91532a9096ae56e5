"""The small regular expressions in the entries of lexd and .dix files, such as `[0-9]+(,[0-9]+)?`.

The two languages share groups, alternatives, quantifiers and classes of characters. They differ in what else may stand
in a sequence, which each reads in its own `term`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from fstmorph.grammar.calculus.labels import Labels
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.calculus.operators import concat, optional, plus, star, union
from fstmorph.runtime.errors import GrammarError, Place

QUANTIFIERS: dict[str, Callable[[Net], Net]] = {"?": optional, "*": star, "+": plus}
MAX_NESTING = 100  # of groups; a safety bound, well within Python's limit on recursion
SURROGATES = range(0xD800, 0xE000)  # code points that are no characters


class RegexReader(ABC):
    """Reads an expression from its tokens. A token is a sign or a symbol, which may have a backslash before it."""

    def __init__(self, tokens: Sequence[str], labels: Labels, place_of: Callable[[int], Place]) -> None:
        self.tokens = tokens
        self.labels = labels
        self.position = 0
        self._place_of = place_of  # of the token at an index

    @abstractmethod
    def term(self) -> Net:
        """Read the next part of a sequence that is no group."""

    def read(self) -> Net:
        """Return the network of all the tokens."""
        net = self._alternatives(depth=0)
        if self.next:
            raise self.error("this ) closes nothing. Remove it, or write \\) for the character.")
        return net

    @property
    def next(self) -> str:
        """The token that comes next, or "" at the end."""
        return self.tokens[self.position] if self.position < len(self.tokens) else ""

    def takes(self, sign: str) -> bool:
        """Go past this sign if it comes next, and say whether it did."""
        is_next = self.next == sign
        self.position += is_next
        return is_next

    def error(self, problem: str, position: int | None = None) -> GrammarError:
        return GrammarError(problem, self._place_of(self.position if position is None else position))

    def symbol(self) -> str:
        """Take the next token as a symbol."""
        token = self.next
        self.position += 1
        return token[1:] if token.startswith("\\") and len(token) > 1 else token

    def quantified(self, net: Net) -> Net:
        """Apply the quantifier that comes next, if one does."""
        return QUANTIFIERS[self.symbol()](net) if self.next in QUANTIFIERS else net

    def members(self) -> list[str]:
        """Read the rest of a class such as `[a-z_]`, and return its symbols."""
        opening = self.position - 1
        symbols: list[str] = []
        while not self.takes("]"):
            if not self.next:
                raise self.error("this bracket is left open. Close it with ].", opening)
            is_range = bool(symbols) and self.next == "-"
            symbol = self.symbol()
            if is_range and self.next not in ("]", ""):
                symbols += self._range(symbols[-1], self.symbol())
            else:
                symbols.append(symbol)
        return symbols

    def _range(self, first: str, last: str) -> list[str]:
        if len(first) > 1 or len(last) > 1 or first > last:
            raise self.error("a range goes from one character to a later one, as in a-z.", self.position - 1)
        return [chr(point) for point in range(ord(first), ord(last) + 1) if point not in SURROGATES]

    def _alternatives(self, depth: int) -> Net:
        if depth > MAX_NESTING:
            raise self.error(f"the groups are nested over {MAX_NESTING} deep. Flatten them.")
        branches = [self._sequence(depth)]
        while self.takes("|"):
            branches.append(self._sequence(depth))
        return union(*branches) if len(branches) > 1 else branches[0]

    def _sequence(self, depth: int) -> Net:
        parts = []
        while self.next not in ("", "|", ")"):
            opening = self.position
            if self.takes("("):
                group = self._alternatives(depth + 1)
                if not self.takes(")"):
                    raise self.error("this bracket is left open. Close it with ).", opening)
                parts.append(self.quantified(group))
            else:
                parts.append(self.term())
        return parts[0] if len(parts) == 1 else concat(*parts)
