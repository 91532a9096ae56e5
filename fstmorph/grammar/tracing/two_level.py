"""Two-level rules as a step of a trace. They apply all at once, so each is judged by what it forbids."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pywrapfst
from lark import Token

from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import BOUNDARY, EPSILON_LABEL, IDENTITY_LABEL, LabelPair, Labels
from fstmorph.grammar.calculus.net import ONLY_IDENTITY, Net, graph, string
from fstmorph.grammar.calculus.operators import invert
from fstmorph.grammar.calculus.optimizing import fst_of_arcs, optimized
from fstmorph.grammar.parsing import offset_of
from fstmorph.grammar.tracing.report import Remark
from fstmorph.grammar.tracing.steps import Step, kept_to, past_flags
from fstmorph.grammar.twolc.application import Constraint, Spellings, TwoLevelRules
from fstmorph.grammar.twolc.reading import EDGE_PAIR, UNNAMED_PAIR
from fstmorph.runtime.errors import Place

ALPHABET = re.compile(r"^[ \t]*(?P<word>Alphabet)\b", re.MULTILINE)
MOST_BLAMED = 3  # sets of rules, any one of which would let a word through if it were dropped; a judgement


@dataclass(eq=False)
class TwoLevelStep(Step):
    """The rules of one file. Its `net` spells a string in every feasible way."""

    rules: TwoLevelRules
    labels: Labels

    @staticmethod
    def of(rules: TwoLevelRules, labels: Labels) -> "TwoLevelStep":
        arcs = [(0, pair.upper, pair.lower, 0) for pair in rules.pairs if BOUNDARY not in pair]
        speller = Net(graph(arcs, [0]), rules.named, ONLY_IDENTITY)
        return TwoLevelStep("the two-level rules", Place(str(rules.source.path)), speller, rules, labels)

    def applied(self, so_far: Net, allowed: Net | None = None) -> Net:
        spellings, fst = self._candidates(so_far, allowed)
        return kept_to(spellings.decoded(from_fst(_obeying(fst, self.rules.constraints))), allowed)

    def broken_rules(self, so_far: Net, allowed: Net | None) -> Iterator[tuple[list[Constraint], Net]]:
        """Yield some rules that forbid all the spellings, each time with what the relation would be without them."""
        spellings, candidates = self._candidates(so_far, allowed)
        constraints = list(self.rules.constraints)
        blamed: list[Constraint] = []
        for _ in range(MOST_BLAMED if candidates.num_states() else 0):
            fst = _obeying(candidates, blamed)  # this time they must hold, which shows any rule that they clash with
            broken = []
            for constraint in constraints if fst.num_states() else ():
                narrowed = _obeying(fst, [constraint])
                if narrowed.num_states():
                    fst = narrowed
                else:
                    broken.append(constraint)
            if not broken:
                return
            blamed += broken
            yield broken, kept_to(spellings.decoded(from_fst(fst)), allowed)

    def missing_pairs(self, lexical: Sequence[int], allowed: Net | None) -> Remark | None:
        """Say so if no feasible pairs spell a string, or spell it as is wanted."""
        if self._candidates(string(lexical), allowed)[1].num_states():
            return None
        unreadable = (set(lexical) & self.rules.named) - {pair.upper for pair in self.rules.pairs}
        names = " ".join(sorted(map(self.labels.name, unreadable)))
        problem = f"the Alphabet has no pair that reads {names}."
        if not unreadable:
            problem = (
                f"no pairs of the Alphabet or the rules spell {''.join(map(self.labels.name, lexical))} as is wanted."
            )
        heading = ALPHABET.search(self.rules.source.text)
        return Remark(problem, self.rules.source.place(heading.start("word") if heading else 0))

    def deciding_rules(self, lexical: Sequence[int], form: Sequence[int]) -> list[Remark]:
        """Return the rules that make a string's symbols come out as they do in a form, and not otherwise."""
        flags = self.labels.flags
        _, candidates = self._candidates(string(lexical), past_flags(string(form), flags))
        path = pywrapfst.shortestpath(_obeying(candidates, self.rules.constraints)).topsort()
        chosen = [arc.olabel for state in path.states() for arc in path.arcs(state) if arc.olabel]
        pair_of = {label: pair for pair, label in self.rules.pairs.items()}
        pairs_by_title: dict[tuple[int, str], dict[str, None]] = {}
        for index, label in enumerate(chosen):
            pair = pair_of[label]
            rivals = [[other] for rival, other in self.rules.pairs.items() if rival.upper == pair.upper != BOUNDARY]
            rivals += [[]] if pair.upper == EPSILON_LABEL else []
            if pair.upper == pair.lower or len(rivals) == 1:
                continue
            others = [
                string([*chosen[:index], *rival, *chosen[index + 1 :]]).fst for rival in rivals if rival != [label]
            ]
            for constraint in self._calling_for(label, others):
                for title in constraint.titles:
                    pairs_by_title.setdefault((offset_of(title), title), {})[self._written(pair)] = None
        return [
            Remark(f"{' '.join(pairs)} by {title}", self.rules.source.place(offset))
            for (offset, title), pairs in sorted(pairs_by_title.items())
        ]

    def remark_on(self, title: Token, text: str) -> Remark:
        return Remark(f"the rule {title} {text}", self.rules.source.place(offset_of(title)))

    def _calling_for(self, chosen: int, others: Sequence[Fst]) -> list[Constraint]:
        """Return the rules for a pair that forbid other spellings in its place, or else the => rules that allow it."""
        own = [constraint for constraint in self.rules.constraints if chosen in constraint.center]
        demanding = [one for one in own if not one.only_allows]
        forbidding = [one for one in demanding if any(not _obeying(other, [one]).num_states() for other in others)]
        return forbidding or [constraint for constraint in own if constraint.only_allows]

    def _written(self, pair: LabelPair) -> str:
        return ":".join(self.labels.name(label) or "0" for label in pair)

    def _candidates(self, so_far: Net, allowed: Net | None) -> tuple[Spellings, Fst]:
        """Return every feasible spelling of the relation's strings that may be among the allowed ones."""
        spellings = Spellings(so_far, self.rules, self.labels.flags)
        every_spelling = fst_of_arcs(spellings.arcs).connect()
        if allowed is None:
            return spellings, every_spelling
        # Each pair is turned into its lower symbol, so that the allowed strings can be turned into strings of pairs.
        unnamed = (allowed.sigma - self.rules.named - self.labels.flags.keys()) | {IDENTITY_LABEL}
        arcs = [(0, self.rules.pairs[UNNAMED_PAIR], symbol, 0) for symbol in unnamed]
        for pair, label in self.rules.pairs.items():
            if pair != UNNAMED_PAIR:
                arcs.append((0, label, EPSILON_LABEL if pair == EDGE_PAIR else pair.lower, 0))
        to_pairs = invert(Net(graph(arcs, [0]))).fst
        pair_strings = optimized(pywrapfst.compose(allowed.widened(self.rules.named).fst, to_pairs).project("output"))
        return spellings, optimized(pywrapfst.compose(every_spelling, pair_strings))


def _obeying(fst: Fst, constraints: Sequence[Constraint]) -> Fst:
    for constraint in constraints:
        composed = pywrapfst.compose(fst, constraint.language.fst)
        fst = optimized(composed) if composed.num_states() > fst.num_states() else composed
    return fst
