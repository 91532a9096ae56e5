"""Weighted tree automata and tree transducers, with a parser and a translator made of them.

The plan is that of Maletti's 2015 lectures, Finite-State Technology in Natural Language Processing.
"""

from fstmorph.trees.automaton import TreeAutomaton
from fstmorph.trees.brackets import parse_tree, read_trees
from fstmorph.trees.derivations import Derivation, Rule
from fstmorph.trees.parser import Parse, Parser, load_parser, train_parser
from fstmorph.trees.parseval import parseval
from fstmorph.trees.transducers.transducer import TreeTransducer, apply_in_turn
from fstmorph.trees.transforming import Transformed, transform
from fstmorph.trees.translation.corpus import Pair, read_pairs
from fstmorph.trees.translation.minimal import MbotRule, mbot_rules, minimal_rules
from fstmorph.trees.translator import Translation, Translator, load_translator, train_translator
from fstmorph.trees.tree import Tree

__all__ = [
    "Derivation",
    "MbotRule",
    "Pair",
    "Parse",
    "Parser",
    "Rule",
    "Transformed",
    "Translation",
    "Translator",
    "Tree",
    "TreeAutomaton",
    "TreeTransducer",
    "apply_in_turn",
    "load_parser",
    "load_translator",
    "mbot_rules",
    "minimal_rules",
    "parse_tree",
    "parseval",
    "read_pairs",
    "read_trees",
    "train_parser",
    "train_translator",
    "transform",
]
