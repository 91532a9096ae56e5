"""The distribution over a sentence's tags and forms: p(forms, tags) = p(tags) · Π p(form | lemma, tag)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from fstmorph.errors import ConstraintError, InputError, shorten
from fstmorph.fst.openfst import Fst
from fstmorph.kernels import Floats, Ints
from fstmorph.lattice import stages
from fstmorph.lattice.forms import SlotForms
from fstmorph.lattice.search import search
from fstmorph.lattice.trellis import Trellis
from fstmorph.limits import MAX_NBEST
from fstmorph.sentence import Sentence
from fstmorph.tags import Tag
from fstmorph.tagset import Tagset

if TYPE_CHECKING:
    import pandas as pd

BEAM = 128


@dataclass(frozen=True, slots=True)
class Filling:
    """What went into a slot. `nearest` is true if the form is that of another tag than the one asked for."""

    position: int
    lemma: str
    form: str
    tag: Tag
    source: str
    nearest: bool

    @property
    def is_guess(self) -> bool:
        return self.source not in ("lexicon", "grammar", "table")


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """One way to finish the sentence. `tags` has every word's, from the best path that spells it."""

    text: str
    tags: tuple[Tag, ...]
    log_probability: float
    slots: tuple[Filling, ...]
    sentence: Sentence = field(repr=False)

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False, repr=False)
class Lattice:
    """Immutable. A position is a word's index in the sentence, from 0."""

    sentence: Sentence
    trellis: Trellis
    tags: Sequence[Tag]  # of each node
    slots: Mapping[int, SlotForms]
    tagset: Tagset

    def __repr__(self) -> str:
        return f"<Lattice {self.sentence.text[:60]!r}: {len(self.trellis)} words, {len(self.tags)} tags>"

    def best(self) -> Hypothesis:
        """The likeliest sentence."""
        return self.nbest(1)[0]

    def answer(self) -> Hypothesis:
        """`best`, unless nothing but the order of a grammar's tags would decide a slot."""
        for position, slot in self.slots.items():
            if slot.is_open:
                lemma, example = self.sentence.words[position].lemma, self.tags[self.trellis.at(position)][0]
                raise ConstraintError(
                    f"a grammar alone can't choose a form of {shorten(lemma)} from its context. "
                    f"Give features, as in {{{lemma}:{example}}}, or train it with a corpus.",
                    self.sentence.place,
                )
        return self.best()

    def nbest(self, count: int) -> list[Hypothesis]:
        """Up to `count` distinct sentences, best first, each with its probability summed over tags."""
        if not 1 <= count <= MAX_NBEST:
            raise InputError(f"cannot list {count} sentences. Ask for 1 to {MAX_NBEST:,}.")
        choices, log_probabilities = search(self.trellis, self.slots, max(BEAM, 2 * count))
        # Different forms can spell one text, as `a` `bc` and `ab` `c` do in slots that touch.
        between = self._between_slots()
        by_text: dict[str, tuple[list[int], float]] = {}
        for choice, log_probability in zip(choices.tolist(), log_probabilities.tolist(), strict=True):
            forms = (slot.forms[column] for slot, column in zip(self.slots.values(), choice, strict=True))
            text = "".join(gap + form for gap, form in zip(between, forms, strict=True))
            if text in by_text:
                choice, log_probability = by_text[text][0], float(np.logaddexp(by_text[text][1], log_probability))
            by_text[text] = choice, log_probability
        ranked = sorted(by_text.values(), key=lambda found: -found[1])[:count]
        return [self._hypothesis(self._best_path(choice)[0], choice, total) for choice, total in ranked]

    def viterbi(self) -> Hypothesis:
        """The single best path, with that path's probability."""
        columns = [slot.probabilities.argmax(1) for slot in self.slots.values()]
        path, score = self._best_path(columns)
        rows = [path[position] - self.trellis.node_starts[position] for position in self.slots]
        choice = [int(best[row]) for best, row in zip(columns, rows, strict=True)]
        return self._hypothesis(path, choice, score - self.trellis.log_partition)

    def form_probabilities(self) -> dict[int, dict[str, float]]:
        """For each slot, its forms and their marginal probabilities, best first."""
        totals = {position: joint.sum(0) for position, joint in self._joint().items()}
        return {
            position: {self.slots[position].forms[i]: float(own[i]) for i in np.argsort(-own, kind="stable") if own[i]}
            for position, own in totals.items()
        }

    def marginals(self) -> "pd.DataFrame":
        """A row for each slot, form and tag. Each slot's probabilities sum to 1."""
        import pandas as pd

        rows = []
        for position, joint in self._joint().items():
            slot, lemma = self.slots[position], self.sentence.words[position].lemma
            tags = self.tags[self.trellis.at(position)]
            rows += [
                (position, lemma, slot.forms[column], str(tags[row]), joint[row, column], source)
                for (row, column), source in slot.sources.items()
                if joint[row, column]
            ]
        frame = pd.DataFrame(rows, columns=["position", "lemma", "form", "tag", "probability", "source"])
        return frame.sort_values(["position", "probability"], ascending=[True, False], ignore_index=True)

    def require(self, position: int, constraint: str) -> "Lattice":
        """The lattice of the paths where this word has these features, with probabilities given that."""
        if not 0 <= position < len(self.trellis):
            raise ConstraintError(
                f"there is no word {position}: the sentence has {len(self.trellis)}, counted from 0, "
                f"with slots at {list(self.slots)}."
            )
        wanted, nodes = self.tagset.parse_constraint(constraint), self.trellis.at(position)
        penalties = np.zeros(len(self.tags))
        penalties[nodes] = [0 if self.tagset.satisfies(tag, wanted) else -np.inf for tag in self.tags[nodes]]
        narrowed = self.trellis.plus(penalties)
        if narrowed.log_partition == -np.inf:
            word, marginals = self.sentence.words[position], self.trellis.marginals()[nodes]
            likeliest = [str(self.tags[nodes][row]) for row in np.argsort(-marginals)[:5] if marginals[row]]
            raise ConstraintError(
                f"word {position} ({word.form or word.lemma!r}) has no tag with {wanted} in this lattice. "
                f"Its likeliest are {', '.join(likeliest)}. A constraint typed in a slot reaches pruned tags too."
            )
        return replace(self, trellis=narrowed)

    def tag_fst(self) -> Fst:
        """The tag lattice, a `pynini.Fst` acceptor of `position:word+TAG` symbols. Costs are -log p(tags)."""
        return stages.tag_lattice(self.trellis, self._node_names())

    def inflection_fst(self) -> Fst:
        """The transducer from `tag_fst`'s symbols to forms. Costs are -log p(form | lemma, tag)."""
        return stages.inflection(self.trellis, self._node_names(), self.sentence, self.slots)

    def to_fst(self) -> Fst:
        """The surface lattice: `tag_fst` composed with `inflection_fst`."""
        return self.tag_fst() @ self.inflection_fst()

    def _node_names(self) -> list[str]:
        return [
            f"{position}:{word.form or word.lemma}+{tag}"
            for position, word in enumerate(self.sentence.words)
            for tag in self.tags[self.trellis.at(position)]
        ]

    def _joint(self) -> dict[int, Floats]:
        marginals = self.trellis.marginals()
        return {at: marginals[self.trellis.at(at), None] * slot.probabilities for at, slot in self.slots.items()}

    def _between_slots(self) -> list[str]:
        """The text before each slot, back to the slot before it."""
        words, positions = self.sentence.words, list(self.slots)
        return [
            "".join(word.form + word.space_after for word in words[start:stop])
            for start, stop in zip(positions[:1] + positions, positions, strict=False)
        ]

    def _best_path(self, columns: Sequence[int | Ints]) -> tuple[Ints, float]:
        scores = np.zeros(len(self.tags))
        for (position, slot), column in zip(self.slots.items(), columns, strict=True):
            scores[self.trellis.at(position)] = slot.log_probabilities(column)
        return self.trellis.plus(scores).viterbi()

    def _hypothesis(self, path: Ints, choice: Sequence[int], log_probability: float) -> Hypothesis:
        words = self.sentence.words
        tags = [
            word.tag if word.form and word.tag else self.tags[node]
            for word, node in zip(words, path.tolist(), strict=True)
        ]
        fillings = []
        for (position, slot), column in zip(self.slots.items(), choice, strict=True):
            source = slot.sources[int(path[position] - self.trellis.node_starts[position]), column]
            form = slot.forms[column]
            fillings.append(Filling(position, words[position].lemma, form, tags[position], source, slot.nearest))
        sentence = self.sentence.filled({filling.position: (filling.form, filling.tag) for filling in fillings})
        return Hypothesis(sentence.text, tuple(tags), min(log_probability, 0.0), tuple(fillings), sentence)
