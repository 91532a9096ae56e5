"""Random regular expressions and replace rules, and how ours compare with foma's and hfst's.

Two compilers are compared on the pairs of short words that they give an expression.
"""

import random
from functools import cache, partial
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

from fstmorph.fst.request import Request
from tests.support import peers
from tests.support.replacing import Context, Group, Mapping, Rules, by_definition, words_up_to

LETTERS = "abcz"  # no expression names z, so only the open symbols can match it
ANY_LETTER = f"[{'|'.join(LETTERS)}]"
LONGEST_INPUT = 3
LONGEST_OUTPUT = 4
INPUTS = words_up_to(LONGEST_INPUT, LETTERS)
UNJUDGED = "neither compiles it"

# Shapes of expressions, with places for two operands. One that is listed twice is chosen twice as often.
LANGUAGE_SHAPES = (
    *("{0} {1}", "{0} {1}", "{0} | {1}", "{0} | {1}", "{0} & {1}", "{0} - {1}", "{0}*", "{0}+", "({0})", "~{0}"),
    *("\\{0}", "$[{0}]", "$.[{0}]", "$?[{0}]", "{0} / {1}", "{0}.r", "{0}^2", "{0}^<3", "{0}^>1", "{0}^{{1,2}}"),
    *("{0} < {1}", "{0} > {1}", "{0} <> {1}", "{0} ./. {1}", "{0} /// {1}", "{0} \\\\\\ {1}"),
)
RELATION_SHAPES = (
    *("{0} {1}", "{0} | {1}", "{0} .o. {1}", "{0} .o. {1}", "{0} .O. {1}", "{0} .P. {1}", "{0} .p. {1}"),
    *("{0}*", "({0})", "{0}.i", "{0}.r", "{0}.u", "{0}.l", "$[{0}]", "{0}^2", "[a|b]^2 / {1}"),
)
PATTERN_SHAPES = ("{0} {1}", "{0} | {1}", "{0} {1}", "{0} | {1}", "{0}+", "\\{0}", "{0} ({1})", "{0} {1}*")
ARROWS = ("->", "->", "->", "(->)", "<-", "(<-)", "@->", "@->", "@>", "->@", ">@")


def is_shuffle(word, first, second):
    """Tell whether the word's letters can be dealt into a word of the first language and a word of the second."""
    for goes_first in product((True, False), repeat=len(word)):
        dealt = {True: "", False: ""}
        for letter, is_first in zip(word, goes_first, strict=True):
            dealt[is_first] += letter
        if dealt[True] in first and dealt[False] in second:
            return True
    return False


def has_noise_inside(word, language, noise, start=1):
    """Tell whether the word is in the language once some noise is cut out, from `start` on and not at its end."""
    if word in language:
        return True
    for left, right in combinations(range(start, len(word)), 2):
        if word[left:right] in noise and has_noise_inside(word[:left] + word[right:], language, noise, left):
            return True
    return False


# The operators that mix two languages, each with its definition. hfst has neither.
MIXTURES = {"{0} <> {1}": is_shuffle, "{0} ./. {1}": has_noise_inside}


class Mixture(NamedTuple):
    """A shape of MIXTURES, with its operands."""

    shape: str
    first: str
    second: str

    def __str__(self):
        return self.shape.format(self.first, self.second)


class Maker:
    """Makes random expressions. It keeps the parts that have a definition here, to settle disputes with."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.made_rules = []
        self.made_mixtures = []

    def expression(self):
        make = self.random.choice([self.rules, self.rules, lambda: self.language(3), lambda: self.relation(2)])
        return make()

    def language(self, depth):
        if depth <= 0 or self.random.random() < 0.15:
            return self.random.choice(["a", "b", "c", "a", "b", "?", "0", "{ab}"])
        if self.random.random() < 0.1:
            return f"[{self.pattern(depth - 1)} => {' , '.join(map(str, self.contexts()))}]"
        return self._compound(LANGUAGE_SHAPES, self.language, depth)

    def pattern(self, depth):
        """Return a small language that never matches the empty string."""
        if depth <= 0 or self.random.random() < 0.4:
            return self.random.choice(["a", "b", "c", "a", "b", "a", "?", "{ab}"])
        return self._compound(PATTERN_SHAPES, self.pattern, depth)

    def relation(self, depth):
        chance = self.random.random()
        if depth <= 0 or chance < 0.2:
            return f"[{self.language(1)} .x. {self.language(1)}]" if chance < 0.6 else self.language(1)
        if chance < 0.4:
            return f"[{self.rules()}]"
        return self._compound(RELATION_SHAPES, self.relation, depth)

    def _compound(self, shapes, make_operand, depth):
        shape = self.random.choice(shapes)
        first = make_operand(depth - 1)
        second = make_operand(depth - 1)
        if shape in MIXTURES:
            self.made_mixtures.append(Mixture(shape, first, second))
        return f"[{shape.format(first, second)}]"

    def rules(self):
        """Return the notation of some parallel replace rules. Their description is then the last of `made_rules`."""
        arrow = self.random.choice(ARROWS)
        groups = []
        for _ in range(self._one_or_two()):
            mappings = [self.mapping(arrow) for _ in range(self._one_or_two())]
            sides = self.random.choice(["||", "||", "//", "\\\\", "\\/", "", ""])
            groups.append(Group(mappings, sides, self.contexts() if sides else []))
        rules = Rules(arrow, groups)
        self.made_rules.append(rules)
        return str(rules)

    def mapping(self, arrow):
        chance = self.random.random()
        new = self.random.choice([self.pattern(0), self.pattern(1), "0", "c"])
        if chance < 0.15 and arrow.strip("()") == "->":
            return Mapping(self.random.choice(["0", "0", "(a)", "b*"]), self.pattern(0), dotted=True)
        if chance > 0.88 and "<" not in arrow:
            return Mapping(self.pattern(2), markup=self.random.choice([("c", "b"), ("", "c"), ("c", "")]))
        return Mapping(self.pattern(2), new)

    def contexts(self):
        return [Context(*self._context_side(), *self._context_side()) for _ in range(self._one_or_two())]

    def _context_side(self):
        """Return a language, and whether it must reach the word's edge."""
        free = [(language, False) for language in ("0", "0", self.pattern(1), self.pattern(1), self.language(1))]
        anchored = [(language, True) for language in (self.pattern(0), "0")]
        return self.random.choice(free + anchored)

    def _one_or_two(self):
        return self.random.choice((1, 1, 1, 2))


def bounded(expression):
    """Return an expression for the part of its relation that is short enough to list."""
    return f"{ANY_LETTER}^<{LONGEST_INPUT + 1} .o. [{expression}] .o. {ANY_LETTER}^<{LONGEST_OUTPUT + 1}"


def our_pairs(expression, folder, dialect="foma"):
    """Return the cost that our compiler gives each pair of short words.

    It also checks that looking words up in the open transducer gives the same.
    """

    def compiled(regex):
        path = Path(folder, "ours.xfst")
        path.write_text(f"regex {regex};", "utf-8")
        transducer, _ = peers.compiled(path, dialect=dialect)
        return transducer

    closed = compiled(bounded(expression))
    pairs = {(word, path.output): round(path.cost, 3) for word in INPUTS for path in closed.apply(word)}
    unbounded = compiled(expression)
    for word in INPUTS[::4]:
        result = unbounded.search(Request(unbounded.symbols.encode(word), most_paths=1000))
        outputs = {path.output for path in result.paths if len(path.output) <= LONGEST_OUTPUT}
        if not result.truncated and "?" not in "".join(outputs):
            assert outputs == {lower for upper, lower in pairs if upper == word}, (expression, word)
    return pairs


def fomas_pairs(expression, folder):
    """Return the cost that foma gives each pair of short words, or None if it fails."""
    return peers.by_foma(f"regex {bounded(expression)};", folder)


def defined_pairs(rules, folder):
    """Return the pairs of short words that the rules mean, with foma asked only for the strings of their parts."""

    @cache
    def strings(language):
        pairs = peers.by_foma(f"regex [{language}] .o. {ANY_LETTER}^<{LONGEST_OUTPUT + 1};", folder)
        return {word for word, _ in pairs}

    return by_definition(rules, strings, LETTERS, LONGEST_INPUT, LONGEST_OUTPUT)


def defined_mixture_pairs(mixture, folder):
    """Return the pairs of short words that a mixture means, given what we make of its operands."""
    first = {word for word, _ in our_pairs(mixture.first, folder)}
    second = {word for word, _ in our_pairs(mixture.second, folder)}
    is_member = MIXTURES[mixture.shape]
    return {(word, word) for word in INPUTS if is_member(word, first, second)}


def verdict(seed, folder):
    """Return who agrees with us on the random expression of this seed.

    That is "foma"; or else "hfst"; or else "definition", if that agrees on each part where foma differs.
    It is UNJUDGED if neither tool compiles the expression, and "" if nobody agrees.
    """
    maker = Maker(seed)
    expression = maker.expression()
    by_foma = fomas_pairs(expression, folder)
    if our_pairs(expression, folder) == by_foma:
        return "foma"
    by_hfst = peers.by_hfst(bounded(expression), folder)
    if our_pairs(expression, folder, "hfst") == by_hfst:
        return "hfst"

    definitions = {str(rules): partial(defined_pairs, rules) for rules in maker.made_rules}
    definitions |= {str(mixture): partial(defined_mixture_pairs, mixture) for mixture in maker.made_mixtures}
    ours_by_part = {part: our_pairs(part, folder) for part in definitions if part in expression}
    disputed = [part for part, ours in ours_by_part.items() if ours != fomas_pairs(part, folder)]
    if disputed:
        agrees = all(set(ours_by_part[part]) == definitions[part](folder) for part in disputed)
        return "definition" if agrees else ""
    return UNJUDGED if by_foma is None and by_hfst is None else ""
