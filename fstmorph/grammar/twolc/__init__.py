"""Two-level rules (Koskenniemi 1983), as hfst-twolc reads them and hfst-compose-intersect applies them.

A word is a string of pairs, each of a lexical symbol and its spelling: `t r y:i 0:e s`. Only the pairs that the
file names are feasible. Each rule allows some strings of them, and a word must be allowed by all the rules at once.

`scanner` and `reading` give the file's pairs and rules, `constraints` turns each rule into the language that it
allows, and `application` spells a lexicon by those languages.
"""

from functools import partial
from pathlib import Path

from fstmorph.grammar.calculus.net import Net, one_of
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.history import Spelled
from fstmorph.grammar.twolc.application import TwoLevelRules, apply_rules
from fstmorph.grammar.twolc.constraints import constraints
from fstmorph.grammar.twolc.reading import RuleFile
from fstmorph.grammar.twolc.scanner import read_twolc
from fstmorph.runtime.errors import GrammarError, Place


def compose_twolc(compilation: Compilation, lexicon: Net, path: Path) -> Net:
    """Return the lexicon with its lower side spelled as all the rules in the file allow."""
    source = compilation.read(path)
    place = Place(str(path))
    compilation.announce("the rules", place)
    try:
        rules = RuleFile(compilation, source, read_twolc(source))
        compiled = TwoLevelRules(source, rules.pairs, list(constraints(rules)))
    except RecursionError:
        raise GrammarError("an expression is nested too deeply. Name some of its parts.", place) from None
    apply = partial(apply_rules, compilation, lexicon, compiled)
    if compilation.history:
        return compilation.history.deferred(Spelled(lexicon, compiled), [lexicon, one_of(compiled.named)], apply)
    return apply()
