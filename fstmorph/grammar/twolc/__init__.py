"""Two-level rules (Koskenniemi 1983), as hfst-twolc reads them and hfst-compose-intersect applies them."""

from pathlib import Path

from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.twolc.application import apply_rules
from fstmorph.grammar.twolc.constraints import constraints
from fstmorph.grammar.twolc.reading import RuleFile
from fstmorph.grammar.twolc.scanner import read_twolc
from fstmorph.runtime.errors import GrammarError, Place


def compose_twolc(compilation: Compilation, lexicon: Net, path: Path) -> Net:
    """The lexicon, with its lower side spelled as all the rules at once allow."""
    source, place = compilation.read(path), Place(str(path))
    compilation.announce("the rules", place)
    try:
        rules = RuleFile(compilation, source, read_twolc(source))
        allowed = list(constraints(rules))
    except RecursionError:
        raise GrammarError("an expression is nested too deeply. Name some of its parts.", place) from None
    return apply_rules(compilation, lexicon, rules.pairs, allowed, place)
