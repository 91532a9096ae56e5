"""The commands whose arguments are symbols and definitions, and no regular expression: `list` and `substitute`."""

import re

from fstmorph.grammar.calculus import operators
from fstmorph.grammar.calculus.labels import EPSILON_LABEL
from fstmorph.grammar.calculus.net import Net, one_of, string
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.regex.evaluation import Environment, quoted_symbol
from fstmorph.grammar.script.statements import Statement
from fstmorph.grammar.source import unescaped
from fstmorph.runtime.errors import GrammarError, did_you_mean, shorten

ARGUMENT = re.compile(r'"[^"\n]+"|(?:[^\s;%]|%.)+')
CHARACTER_RANGE = re.compile(r'(?P<first>[^%"])-(?P<last>.)')
PAIR_COLON = re.compile(r"(?<=[^%]):")  # one that is neither escaped nor first


def defined_net(environment: Environment, name: str) -> Net:
    """Return the network of a definition, or raise an error that offers a near name."""
    if name not in environment.definitions:
        raise GrammarError(f"{shorten(name)} isn't defined.{did_you_mean(name, environment.definitions)}")
    return environment.definitions[name]


def define_list(environment: Environment, statement: Statement) -> None:
    """Carry out `list Vowel a-e o`, which defines the name as any one of the symbols."""
    compilation = environment.compilation
    name, *members = ARGUMENT.findall(statement.argument) or [""]
    labels: list[int] = []
    for member in members:
        if ends := CHARACTER_RANGE.fullmatch(member):
            labels += range(_label(compilation, ends["first"]), _label(compilation, ends["last"]) + 1)
        else:
            labels.append(_label(compilation, member))
    environment.define(name, one_of(labels))


def substitute(environment: Environment, statement: Statement, net: Net) -> Net:
    """Return `net` after one of the three `substitute` commands.

        substitute symbol x y for a       the symbols x and y, wherever either side of an arc has a
        substitute label x y:z for a:b    the pairs x:x and y:z, for each arc a:b
        substitute defined Stem for S     the definition's network, for each arc S:S

    With `NOTHING` for the new symbols or labels, the old arcs are removed.
    """
    compilation = environment.compilation
    arguments = ARGUMENT.findall(statement.argument)
    if len(arguments) < 3 or arguments[-2] != "for":
        raise GrammarError(f"write `{statement.command} NEW for OLD`.")
    *replacements, _for, old = arguments

    if statement.command == "substitute symbol":
        old_label = _label(compilation, old)
        new_labels = [_label(compilation, symbol) for symbol in replacements if symbol != "NOTHING"]
        return operators.substitute_symbol(net, old_label, new_labels)
    if statement.command == "substitute defined":
        old_label = _label(compilation, old)
        definition = defined_net(environment, replacements[0].strip('"'))
        return operators.substitute_net(net, (old_label, old_label), definition)
    old_pair = _label_pair(compilation, old)
    new_pairs = [_label_pair(compilation, pair) for pair in replacements]
    if replacements == ["NOTHING"]:
        new_pairs = []
    new_arcs = operators.union(*(string([upper], [lower]) for upper, lower in new_pairs))
    return operators.substitute_net(net, old_pair, new_arcs)


def _label(compilation: Compilation, written: str) -> int:
    """Return the label of a symbol that may be quoted or escaped, or `0` for epsilon."""
    if written in ("0", '""'):
        return EPSILON_LABEL
    if len(written) > 2 and written.startswith('"') and written.endswith('"'):
        return compilation.labels[quoted_symbol(written[1:-1], compilation.is_hfst)]
    return compilation.labels[unescaped(written)]


def _label_pair(compilation: Compilation, written: str) -> tuple[int, int]:
    """Return the upper and lower labels of `a:b`. A lone `a` is on both sides."""
    sides = PAIR_COLON.split(written, maxsplit=1)
    return _label(compilation, sides[0]), _label(compilation, sides[-1])
