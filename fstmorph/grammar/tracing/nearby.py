"""The analyses of a word, and of the words that are most like it, by the whole of a grammar."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import islice

from fstmorph.fst.shortest import NO_FLAGS, shortest_paths
from fstmorph.fst.symbols import spelling_of
from fstmorph.grammar.calculus.composition import compose
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, IDENTITY_LABEL, Labels
from fstmorph.grammar.calculus.net import ONLY_IDENTITY, Net, graph
from fstmorph.grammar.calculus.optimizing import optimized
from fstmorph.grammar.tracing.steps import past_flags
from fstmorph.runtime.unicode import shared_start

# These are judgements.
MOST_CHANGES = 2  # letters by which a word may differ
MOST_PATHS = 300  # that are looked at, for each number of changes
SHORTEST_START = 3  # in letters, that is worth naming as a word itself


class Words:
    """Looks words up in a network. Only this makes a trace compose the whole grammar."""

    def __init__(self, whole: Net, labels: Labels) -> None:
        self._whole = whole
        self._labels = labels

    def analyses(self, forms: Net, obeys_flags: bool = True) -> list[tuple[str, str]]:
        """Return the shortest analyses of some forms, each after its form."""
        flags = self._whole.sigma & self._labels.flags.keys()
        analyzer = compose(self._whole, past_flags(forms, flags)).to_transducer(self._labels).inverse
        arcs, names = analyzer.arcs, list(map(spelling_of, analyzer.symbols.names))
        pairs: dict[tuple[str, str], None] = {}
        for path in islice(shortest_paths(arcs, analyzer.symbols.flags if obeys_flags else NO_FLAGS), MOST_PATHS):
            form, analysis = ("".join(names[label] for label in side[path]) for side in (arcs.inputs, arcs.outputs))
            pairs[form, analysis] = None
        return list(pairs)

    def similar(self, word: str) -> list[str]:
        """Return an analysis of each word that is a letter or two off, the likeliest first."""
        changed = (_changed(self._labels.of(word), count + 1) for count in range(MOST_CHANGES))
        return _by_likeness([pair for forms in changed for pair in self.analyses(forms)], word)

    def starting(self, word: str) -> list[str]:
        """Return an analysis of each word that starts this one, the longest first."""
        return _by_likeness(self.analyses(_starts_of(self._labels.of(word))), word)


def _by_likeness(pairs: Sequence[tuple[str, str]], word: str) -> list[str]:
    by_form = dict(reversed(pairs))
    return [by_form[form] for form in sorted(by_form, key=lambda form: -_likeness(form, word))]


def _likeness(form: str, word: str) -> float:
    """Return how alike two words are. A shared start counts a little more, as it is likely the stem."""
    return SequenceMatcher(None, form, word).ratio() + shared_start(form, word) / len(word) / 2


def _starts_of(letters: Sequence[int]) -> Net:
    arcs = [(index, letter, letter, index + 1) for index, letter in enumerate(letters)]
    return Net(graph(arcs, range(SHORTEST_START, len(letters))).connect(), frozenset(letters))


def _changed(letters: Sequence[int], count: int) -> Net:
    """Return the strings with so many letters added, dropped or replaced. Each change leads to a new row of states."""
    row = len(letters) + 1
    arcs = []
    for state in range(row * (count + 1)):
        index = state % row
        has_next = index < len(letters)
        if has_next:
            arcs.append((state, letters[index], letters[index], state + 1))
        if state < row * count:
            for letter in {*letters, IDENTITY_LABEL}:
                arcs += [(state, letter, letter, state + row + step) for step in range(1 + has_next)]
            arcs += [(state, EPSILON_LABEL, EPSILON_LABEL, state + row + 1)] * has_next
    return Net(optimized(graph(arcs, [row * (count + 1) - 1])), frozenset(letters), ONLY_IDENTITY)
