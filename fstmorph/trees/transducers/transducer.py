"""Weighted extended top-down tree transducers (Graehl, Knight and May 2008).

A rule matches the top of a tree in some state, writes a new top, and hands the parts that its variables matched on to
other states. These two rules turn `(S (A x) (B y))` into `(S (C y) (A x))`, with weight 0.5:

    start (S $a $b) -> (S rename.$b $a)
    rename (B $word) -> (C $word) @ 0.5

A tree's outputs are a regular tree language, so they come as a tree automaton.
"""

import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from fstmorph.runtime.errors import GrammarError, InputError, did_you_mean
from fstmorph.runtime.files import DEFAULT_ENCODING, Source, name_of, read_lines
from fstmorph.trees.automaton import TreeAutomaton
from fstmorph.trees.transducers.application import apply_rules
from fstmorph.trees.transducers.composition import composed_rules
from fstmorph.trees.transducers.forests import Forest, automaton_of
from fstmorph.trees.transducers.reading import read_rules
from fstmorph.trees.transducers.rules import TreeRule
from fstmorph.trees.tree import Tree

# How many states an error lists, so that it stays short.
MAX_LISTED_STATES = 8


class TreeTransducer:
    """Weighted rules that rewrite trees. Make one with `read` or `parse`; `str` gives its rule file.

    Attributes:
        rules: The rules, in their given order.
        states: The rules' states. The first is where the transducer starts, unless another is asked for.
    """

    def __init__(self, rules: Iterable[TreeRule]) -> None:
        self.rules = tuple(rules)
        self.states = tuple(dict.fromkeys(rule.state for rule in self.rules))
        self._rules_by_state_and_label: defaultdict[tuple[str, str], list[TreeRule]] = defaultdict(list)
        for rule in self.rules:
            for label in dict.fromkeys(rule.left.labels):
                self._rules_by_state_and_label[rule.state, label].append(rule)

    @staticmethod
    def read(source: Source, encoding: str = DEFAULT_ENCODING) -> "TreeTransducer":
        """Read a transducer from a rule file.

        Args:
            source: A path or an open file.
            encoding: The file's encoding.

        Raises:
            GrammarError: There is no rule, or one is malformed. The message names its line and column.
        """
        return TreeTransducer(read_rules(read_lines(source, encoding), name_of(source)))

    @staticmethod
    def parse(text: str) -> "TreeTransducer":
        """Read a transducer from the text of a rule file, such as `start (S $a $b) -> (S $b $a)`.

        Raises:
            GrammarError: There is no rule, or one is malformed.
        """
        return TreeTransducer.read(io.StringIO(text))

    def __repr__(self) -> str:
        return f"<TreeTransducer: {len(self.states):,} states, {len(self.rules):,} rules>"

    def __str__(self) -> str:
        return "".join(f"{rule}\n" for rule in self.rules)

    def start_state(self, state: str | None) -> str:
        """Return the state to start in: `state`, or by default the first rule's.

        Raises:
            GrammarError: No rule has that state.
        """
        state = state or self.states[0]
        if state not in self.states:
            hint = did_you_mean(state, self.states) or f" The first are {', '.join(self.states[:MAX_LISTED_STATES])}."
            raise GrammarError(f"no rule has the state {state}.{hint}")
        return state

    def apply(self, tree: Tree, state: str | None = None, lemmas: Sequence[str] | None = None) -> TreeAutomaton:
        """Return all that the rules make of a tree. Slots stay slots; `transform` also inflects them.

        Args:
            tree: The input.
            state: The state to start in. By default it is the first rule's.
            lemmas: A lemma for each word, for the rules' slots. By default it is the word in small letters.

        Returns:
            An automaton of the outputs, with each run weighted by the rules that it took. It accepts nothing if no
                rule fits. An output of several trees has a ROOT over them.

        Raises:
            GrammarError: No rule has that state.
            InputError: The lemmas and the words differ in number, or the rules take too many steps on the tree.
        """
        return apply_in_turn([self], tree, [state], lemmas)

    def compose(
        self, second: "TreeTransducer", state: str | None = None, second_state: str | None = None
    ) -> "TreeTransducer":
        """Return one transducer that gives the trees and weights of this one and then the second.

        Args:
            second: The transducer that reads this one's outputs.
            state: The state that this one starts in. By default it is the first rule's.
            second_state: The same for the second.

        Raises:
            GrammarError: A rule prevents it, which the message names. `apply_in_turn` runs any two.
        """
        starts = self.start_state(state), second.start_state(second_state)
        return TreeTransducer(composed_rules(self.rules, second.rules, second._rules_by_state_and_label, *starts))


def apply_in_turn(
    transducers: Sequence[TreeTransducer],
    tree: Tree,
    states: Sequence[str | None] = (),
    lemmas: Sequence[str] | None = None,
) -> TreeAutomaton:
    """Return all that some transducers make of a tree, where each reads all the outputs of the one before.

    Args:
        transducers: The transducers, in order.
        tree: The input.
        states: The state that each starts in. For None, or past the end, it is that of its first rule.
        lemmas: A lemma for each word. By default it is the word in small letters, as it is for one that a rule writes.

    Raises:
        GrammarError: No rule has a state.
        InputError: There are more states than transducers, the lemmas and the words differ in number, or the rules
            take too many steps on the tree.
    """
    words = tree.words()
    if lemmas is None:
        lemmas = [word.lower() for word in words]
    if len(lemmas) != len(words):
        raise InputError(f"there are {len(lemmas)} lemmas for {len(words)} words.")
    outputs = [(Forest.of(tree, lemmas), 1.0)]
    for transducer, state in zip(transducers, start_states(transducers, states), strict=True):
        inputs = Forest(choice.times(weight) for forest, weight in outputs for choice in forest.choices)
        outputs = apply_rules(transducer._rules_by_state_and_label, state, inputs)
    return automaton_of(outputs)


def start_states(transducers: Sequence[TreeTransducer], states: Sequence[str | None]) -> list[str]:
    """Return the state that each transducer starts in, given those of the first few."""
    if len(states) > len(transducers):
        raise InputError("there are more states than rule files. Give at most one for each, in their order.")
    return [transducer.start_state(state) for transducer, state in zip_longest(transducers, states)]
