"""A long chain of compositions, as a lexicon and its rules are, with few passes over the lexicon.

A rule that can't change any of the lexicon's symbols is skipped. Rules that are small beside the
lexicon are composed with each other first, into a batch. The result is minimized only when it has grown.
Rules with no lexicon yet may be vast together, so they wait in batches until one comes.

A network is *open* if it has arcs for symbols outside its alphabet, as a rule that copies them does. It is *closed* if
it has none, as a lexicon usually is. `net.py` has the details.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, partial, reduce
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.composing import composed
from fstmorph.fst.openfst import Fst
from fstmorph.fst.trimming import trimmed
from fstmorph.grammar.calculus.composition import compose
from fstmorph.grammar.calculus.labels import BOUNDARY, EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.memo import NO_MEMO, Memo, key_of
from fstmorph.grammar.calculus.net import NO_SYMBOLS, Alphabet, Copies, Net, with_copies
from fstmorph.grammar.calculus.optimizing import optimized_arcs

# These three are judgements. They change the time and memory that compiling takes, and not the relation.
BATCH_SHARE = 0.1  # a batch takes more rules while it has less than this share of the lexicon's arcs
MAX_GROWTH = 2.5  # the result is minimized again when its states have multiplied by more than this
MAX_BATCH_STATES = 500  # a waiting batch, or a rule, with more states is composed with no other


class WaitingRules(Net):
    """The composition of some batches of rules, which is carried out only if the machine is asked for.

    When a lexicon comes, `batches_of` hands over the batches instead, to be composed with it one by one.
    """

    batches: Sequence[Net]

    def __init__(self, batches: Sequence[Net]) -> None:
        sigma = NO_SYMBOLS.union(*(batch.sigma for batch in batches))
        self.__dict__.update(batches=batches, sigma=sigma)  # a Net is frozen, and refuses plain assignment

    @cached_property
    def _composed(self) -> Net:
        return reduce(compose, self.batches)

    @cached_property
    def key(self) -> str:
        return key_of(("waiting", self.batches))

    @property
    def fst(self) -> Fst:
        return self._composed.fst

    @property
    def open(self) -> Alphabet:
        return self._composed.open


class Growing(NamedTuple):
    """A machine in a chain of compositions."""

    arcs: Arcs
    minimal_states: int  # how many it had when it was last minimized

    def composed_with(self, rules: Arcs) -> "Growing":
        """Compose it with a machine, after minimizing it if it has grown."""
        if len(self.arcs.finals) <= MAX_GROWTH * self.minimal_states:
            return Growing(composed(self.arcs, rules), self.minimal_states)
        minimal = optimized_arcs(self.arcs)
        return Growing(composed(minimal, rules), len(minimal.finals))


def batches_of(net: Net) -> Sequence[Net]:
    """Return the networks that this one is the composition of: its waiting batches, or else just itself."""
    return net.batches if isinstance(net, WaitingRules) else [net]


def compose_lazily(rules: Sequence[Net], memo: Memo = NO_MEMO) -> Net:
    """Compose the rules as far as they stay small, and let the rest wait. They must be open, and have no flags."""
    batches = memo.result(("waiting batches", rules), partial(_waiting_batches, rules))
    return WaitingRules(batches) if len(batches) > 1 else batches[0]


def _waiting_batches(rules: Sequence[Net]) -> list[Net]:
    first, *later = (rule.over(rule.sigma) for rule in rules)  # a trace's deferred networks can't be kept as they are
    batches = [first]
    for rule in later:
        if max(batches[-1].state_count, rule.state_count) > MAX_BATCH_STATES:
            batches.append(rule)
        else:
            batches[-1] = compose(batches[-1], rule)
    return batches


def cascade(nets: Sequence[Net], transparent: Collection[int] = (), memo: Memo = NO_MEMO) -> Net:
    """Compose the networks in order. The relation is the one that `compose` gives, one by one."""
    net, *rules = nets
    while rules:
        # The short cuts are for a closed lexicon and several rules, where nothing is transparent.
        if net.open or transparent or len(rules) == 1 or not _is_plain(rules[0]):
            rule = rules.pop(0)
            net = memo.result(("composition", net, rule, set(transparent)), partial(compose, net, rule, transparent))
        else:
            plain_rules = list(takewhile(_is_plain, rules))
            del rules[: len(plain_rules)]
            net = _compose_in_batches(net, plain_rules, memo)
    return net


def _is_plain(rule: Net) -> bool:
    """Tell whether the rule at most copies the symbols outside its alphabet, so that a closed lexicon stays closed."""
    return UNKNOWN_LABEL not in rule.open


def _compose_in_batches(lexicon: Net, rules: Sequence[Net], memo: Memo) -> Net:
    """Compose a closed lexicon with plain rules."""
    start = Growing(lexicon.arcs, len(lexicon.arcs.finals))
    arcs = memo.folded("cascade", start, list(_batches(lexicon, rules)), Growing.composed_with).arcs
    return lexicon.over(lexicon.sigma.union(*(rule.sigma for rule in rules))).with_arcs(arcs)


def _batches(lexicon: Net, rules: Sequence[Net]) -> Iterator[Arcs]:
    """Yield the rules as closed machines, leaving out the idle ones and composing neighbours that are small."""
    most_arcs = BATCH_SHARE * len(lexicon.arcs.inputs)
    alphabet = _written_symbols(lexicon.arcs)  # all that can reach the next rule
    batch: Arcs | None = None
    for rule in rules:
        arcs = _limited_to(rule, alphabet) if rule.open else rule.arcs
        if rule.open and _changes_nothing(arcs, alphabet):
            continue
        alphabet = _written_symbols(arcs)
        if batch is None:
            batch = arcs
        elif len(batch.finals) * len(alphabet) + len(arcs.inputs) < most_arcs:
            batch = optimized_arcs(composed(batch, arcs))
        else:
            yield batch
            batch = arcs
    if batch is not None:
        yield batch


def _written_symbols(arcs: Arcs) -> Alphabet:
    return frozenset(np.unique(arcs.outputs).tolist())


def _limited_to(rule: Net, alphabet: Alphabet) -> Arcs:
    """Return the rule's arcs for just these input symbols, with IDENTITY spelled out and dead states removed."""
    arcs = rule.arcs
    copied = sorted(alphabet - rule.sigma - {EPSILON_LABEL, BOUNDARY})
    copies = [Copies(arcs.inputs == IDENTITY_LABEL, copied, copied)]
    return trimmed(with_copies(arcs, copies, kept=np.isin(arcs.inputs, [EPSILON_LABEL, *alphabet])))


def _changes_nothing(arcs: Arcs, alphabet: Alphabet) -> bool:
    """Tell whether a rule copies every string over the alphabet, at no cost."""
    # The arcs are deterministic, so a state with as many as there are symbols reads them all.
    reads_everything = (np.diff(arcs.starts) == len(alphabet - {EPSILON_LABEL})).all()
    return bool(
        reads_everything
        and (arcs.inputs == arcs.outputs).all()
        and (arcs.weights == 0).all()
        and (arcs.finals == 0).all()
    )
