"""A long chain of compositions, as a lexicon and its rules are, with few passes over the lexicon.

A rule that can't change any of the lexicon's symbols is skipped. Rules that are small beside the
lexicon are composed with each other first. The result is minimized only when it has grown. Rules
with no lexicon yet may be vast together, so they wait in batches until one comes.
"""

from collections.abc import Collection, Sequence
from functools import cached_property, reduce

import numpy as np
import pywrapfst

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.composition import compose
from fstmorph.grammar.calculus.labels import BOUNDARY, EPS, IDENTITY_LABEL
from fstmorph.grammar.calculus.net import NONE, Alphabet, Copies, Net, machine, optimized, with_copies

BATCH_SHARE = 0.1  # of the lexicon's arcs
GROWTH = 1.5
MAX_BATCH_STATES = 500


class Waiting(Net):
    """Rules that are composed with each other only if that can't be avoided."""

    def __init__(self, batches: Sequence[Net]) -> None:
        self.__dict__.update(batches=batches, sigma=NONE.union(*(batch.sigma for batch in batches)))

    batches: Sequence[Net]

    @cached_property
    def _whole(self) -> Net:
        return reduce(compose, self.batches)

    @property
    def fst(self) -> Fst:
        return self._whole.fst

    @property
    def open(self) -> Alphabet:
        return self._whole.open


def batches_of(net: Net) -> Sequence[Net]:
    return net.batches if isinstance(net, Waiting) else [net]


def waiting(rules: Sequence[Net]) -> Net:
    """For networks with no flags, all of them open."""
    batches = [rules[0]]
    for rule in rules[1:]:
        if max(batches[-1].fst.num_states(), rule.fst.num_states()) > MAX_BATCH_STATES:
            batches.append(rule)
        else:
            batches[-1] = compose(batches[-1], rule)
    return Waiting(batches) if len(batches) > 1 else batches[0]


def cascade(nets: Sequence[Net], transparent: Collection[int] = ()) -> Net:
    """The same as composing them one by one."""
    net, *rules = nets
    while rules and (net.open or transparent or len(rules) == 1 or rules[0].open - {IDENTITY_LABEL}):
        net = compose(net, rules.pop(0), transparent)
    if not rules:
        return net
    plain = rules[: next((index for index, rule in enumerate(rules) if rule.open - {IDENTITY_LABEL}), len(rules))]
    sigma = NONE.union(net.sigma, *(rule.sigma for rule in plain))
    return cascade([Net(_through(net, plain), sigma), *rules[len(plain) :]])


def _through(lexicon: Net, rules: Sequence[Net]) -> Fst:
    fst, tidy_states, most_arcs = lexicon.fst.copy(), lexicon.fst.num_states(), BATCH_SHARE * len(lexicon.arcs.inputs)
    alphabet, batch = frozenset(np.unique(lexicon.arcs.outputs).tolist()), None
    for rule in rules:
        if rule.open:
            arcs = _limited(rule, alphabet)
            if _changes_nothing(arcs, alphabet):
                continue
        else:
            arcs = rule.arcs
        alphabet = frozenset(np.unique(arcs.outputs).tolist())
        if batch is not None and batch.num_states() * len(alphabet) + len(arcs.inputs) < most_arcs:
            batch = optimized(pywrapfst.compose(batch.arcsort("olabel"), machine(arcs)))
            continue
        if batch is not None:
            fst = pywrapfst.compose(fst, batch)
            if fst.num_states() > GROWTH * tidy_states:
                fst = optimized(fst)
                tidy_states = fst.num_states()
        batch = machine(arcs)
    return optimized(fst if batch is None else pywrapfst.compose(fst, batch))


def _limited(rule: Net, alphabet: Alphabet) -> Arcs:
    """The rule for just these input symbols."""
    arcs, new = rule.arcs, sorted(alphabet - rule.sigma - {EPS, BOUNDARY})
    copies = [Copies(arcs.inputs == IDENTITY_LABEL, new, new)]
    return from_fst(machine(with_copies(arcs, copies, np.isin(arcs.inputs, [EPS, *alphabet]))))


def _changes_nothing(arcs: Arcs, alphabet: Alphabet) -> bool:
    """Its arcs are deterministic, so a state with as many as there are symbols reads them all."""
    is_complete = (np.diff(arcs.starts) == len(alphabet - {EPS})).all()
    return bool(
        is_complete and (arcs.inputs == arcs.outputs).all() and not arcs.weights.any() and not arcs.finals.any()
    )
