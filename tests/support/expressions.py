"""Random regular expressions and replace rules, and how ours compare with foma's and hfst's."""

import random
from functools import cache, partial
from itertools import product
from pathlib import Path

from fstmorph.fst.request import Request
from tests.support import peers
from tests.support.replacing import Context, Group, Mapping, Rules, by_definition

LETTERS = "abcz"  # no expression names z, so only the open symbols can match it
LONGEST_INPUT, LONGEST_OUTPUT = 3, 4
INPUTS = ["".join(word) for size in range(LONGEST_INPUT + 1) for word in product(LETTERS, repeat=size)]
UNJUDGED = "neither compiles it"
LANGUAGES = (
    *("{0} {1}", "{0} {1}", "{0} | {1}", "{0} | {1}", "{0} & {1}", "{0} - {1}", "{0}*", "{0}+", "({0})", "~{0}"),
    *("\\{0}", "$[{0}]", "$.[{0}]", "$?[{0}]", "{0} / {1}", "{0}.r", "{0}^2", "{0}^<3", "{0}^>1", "{0}^{{1,2}}"),
    *("{0} < {1}", "{0} > {1}", "{0} <> {1}", "{0} ./. {1}", "{0} /// {1}", "{0} \\\\\\ {1}"),
)
RELATIONS = (
    *("{0} {1}", "{0} | {1}", "{0} .o. {1}", "{0} .o. {1}", "{0} .O. {1}", "{0} .P. {1}", "{0} .p. {1}"),
    *("{0}*", "({0})", "{0}.i", "{0}.r", "{0}.u", "{0}.l", "$[{0}]", "{0}^2", "[a|b]^2 / {1}"),
)
SMALL = ("{0} {1}", "{0} | {1}", "{0} {1}", "{0} | {1}", "{0}+", "\\{0}", "{0} ({1})", "{0} {1}*")
ARROWS = ("->", "->", "->", "(->)", "<-", "(<-)", "@->", "@->", "@>", "->@", ">@")


def is_shuffle(word, first, second):
    def side(picks, wanted):
        return "".join(letter for letter, pick in zip(word, picks, strict=True) if pick == wanted)

    return any(side(picks, 0) in first and side(picks, 1) in second for picks in product((0, 1), repeat=len(word)))


def has_noise_inside(word, language, noise, start=1):
    cuts = [(left, right) for right in range(len(word)) for left in range(start, right) if word[left:right] in noise]
    return word in language or any(
        has_noise_inside(word[:left] + word[right:], language, noise, left) for left, right in cuts
    )


MIXTURES = {"{0} <> {1}": is_shuffle, "{0} ./. {1}": has_noise_inside}  # hfst has neither


class Maker:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.made_rules = []
        self.made_mixtures = []

    def _of(self, shapes, part, depth):
        shape, operands = self.random.choice(shapes), (part(depth - 1), part(depth - 1))
        if shape in MIXTURES:
            self.made_mixtures.append((shape, *operands))
        return "[" + shape.format(*operands) + "]"

    def language(self, depth):
        if depth <= 0 or self.random.random() < 0.15:
            return self.random.choice(["a", "b", "c", "a", "b", "?", "0", "{ab}"])
        if self.random.random() < 0.1:
            return f"[{self.pattern(depth - 1)} => {' , '.join(map(str, self.contexts()))}]"
        return self._of(LANGUAGES, self.language, depth)

    def pattern(self, depth):
        """It never matches the empty string."""
        if depth <= 0 or self.random.random() < 0.4:
            return self.random.choice(["a", "b", "c", "a", "b", "a", "?", "{ab}"])
        return self._of(SMALL, self.pattern, depth)

    def relation(self, depth):
        chance = self.random.random()
        if depth <= 0 or chance < 0.2:
            return f"[{self.language(1)} .x. {self.language(1)}]" if chance < 0.6 else self.language(1)
        return f"[{self.rules()}]" if chance < 0.4 else self._of(RELATIONS, self.relation, depth)

    def contexts(self):
        def side():
            options = [("0", False), ("0", False), (self.pattern(1), False), (self.pattern(1), False)]
            return self.random.choice([*options, (self.language(1), False), (self.pattern(0), True), ("0", True)])

        return [Context(*side(), *side()) for _ in range(self.random.choice((1, 1, 1, 2)))]

    def mapping(self, arrow):
        chance, target = self.random.random(), self.random.choice([self.pattern(0), self.pattern(1), "0", "c"])
        if chance < 0.15 and arrow.strip("()") == "->":
            return Mapping(self.random.choice(["0", "0", "(a)", "b*"]), self.pattern(0), dotted=True)
        if chance > 0.88 and "<" not in arrow:
            return Mapping(self.pattern(2), markup=self.random.choice([("c", "b"), ("", "c"), ("c", "")]))
        return Mapping(self.pattern(2), target)

    def rules(self):
        arrow, groups = self.random.choice(ARROWS), []
        for _ in range(self.random.choice((1, 1, 1, 2))):
            mappings = [self.mapping(arrow) for _ in range(self.random.choice((1, 1, 1, 2)))]
            sides = self.random.choice(["||", "||", "//", "\\\\", "\\/", "", ""])
            groups.append(Group(mappings, sides, self.contexts() if sides else []))
        self.made_rules.append(Rules(arrow, groups))
        return str(self.made_rules[-1])

    def expression(self):
        return self.random.choice([self.rules, self.rules, lambda: self.language(3), lambda: self.relation(2)])()


def bounded(expression):
    """The part of its relation that is short enough to list."""
    letter = f"[{'|'.join(LETTERS)}]"
    return f"{letter}^<{LONGEST_INPUT + 1} .o. [{expression}] .o. {letter}^<{LONGEST_OUTPUT + 1}"


def our_pairs(expression, folder, dialect="foma"):
    """Also checks that looking words up in the open transducer gives the same."""
    path = Path(folder, "ours.xfst")
    path.write_text(f"regex {bounded(expression)};", "utf-8")
    closed = peers.compiled(path, dialect=dialect)[0]
    pairs = {(word, found.output): round(found.cost, 3) for word in INPUTS for found in closed.apply(word)}
    path.write_text(f"regex {expression};", "utf-8")
    transducer = peers.compiled(path, dialect=dialect)[0]
    for word in INPUTS[::4]:
        found = transducer.search(Request(transducer.symbols.encode(word), most_paths=1000))
        outputs = {own.output for own in found.paths if len(own.output) <= LONGEST_OUTPUT}
        if not found.truncated and "?" not in "".join(outputs):
            assert outputs == {lower for upper, lower in pairs if upper == word}, (expression, word)
    return pairs


def defined_pairs(rules, folder):
    """What the rules mean, with foma asked only for the strings of their parts."""

    @cache
    def strings(language):
        pairs = peers.by_foma(f"regex [{language}] .o. [{'|'.join(LETTERS)}]^<{LONGEST_OUTPUT + 1};", folder)
        return {word for word, _ in pairs}

    return by_definition(rules, strings, LETTERS, LONGEST_INPUT, LONGEST_OUTPUT)


def defined_mixture(shape, first, second, folder):
    operands = [{word for word, _ in our_pairs(own, folder)} for own in (first, second)]
    return {(word, word) for word in INPUTS if MIXTURES[shape](word, *operands)}


def verdict(seed, folder):
    """Who agrees with us: foma; or else hfst; or else the definition, on each part where foma differs; or nobody."""
    maker = Maker(seed)
    expression = maker.expression()
    ours = our_pairs(expression, folder)
    if ours == (by_foma := peers.by_foma(f"regex {bounded(expression)};", folder)):
        return "foma"
    if our_pairs(expression, folder, "hfst") == (by_hfst := peers.by_hfst(bounded(expression), folder)):
        return "hfst"
    parts = {str(own): partial(defined_pairs, own) for own in maker.made_rules}
    parts |= {shape.format(*own): partial(defined_mixture, shape, *own) for shape, *own in maker.made_mixtures}
    found = {part: our_pairs(part, folder) for part in parts if part in expression}
    disputed = [part for part in found if found[part] != peers.by_foma(f"regex {bounded(part)};", folder)]
    if disputed:
        return "definition" if all(set(found[part]) == parts[part](folder) for part in disputed) else ""
    return UNJUDGED if by_foma is None and by_hfst is None else ""
