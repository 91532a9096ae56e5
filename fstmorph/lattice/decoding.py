"""From a lattice's paths to hypotheses: the best ones, and random ones.

The decoder, which makes lattices from sentences, is in `context/decoding.py`.

Many paths can give one answer, as the present and the past of `put` give one text. So the n best are sought among
groups of paths, and each group is shown by its best path.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fstmorph.lattice.best import Route, best_forms, best_path, best_paths_among
from fstmorph.lattice.paths import Paths
from fstmorph.lattice.results import Hypothesis
from fstmorph.lattice.search import BEAM, search
from fstmorph.lattice.trellis import draw_from_each_row
from fstmorph.runtime.kernels import Floats, Ints

NO_GROUP = -1  # for a form that the row's tag doesn't have


class _Selection(NamedTuple):
    """One group at each slot, with the summed probability of the paths through those."""

    groups: list[int]
    log_probability: float


def viterbi(paths: Paths) -> Hypothesis:
    """Return the single best path."""
    return _hypothesis_of(paths, best_path(paths))


def best_texts(paths: Paths, count: int) -> list[Hypothesis]:
    """Return the likeliest distinct texts, each with its probability summed over tags."""
    if count == 1 and _has_one_way_to_each_text(paths):
        route = best_forms(paths)
        if route is not None:
            return [_hypothesis_of(paths, route)]

    forms = {position: [slot.forms] * len(slot.probabilities) for position, slot in paths.slots.items()}
    grouping = _Grouping(paths, forms)
    gaps = _gaps_before_slots(paths)
    # Different forms can spell one text, as `a` `bc` and `ab` `c` do in slots that touch.
    by_text: dict[str, _Selection] = {}
    for selection in grouping.ranked(count):
        text = "".join(gap + str(form) for gap, form in zip(gaps, grouping.keys_of(selection), strict=True))
        if text in by_text:
            likelier = by_text[text]
            total = float(np.logaddexp(likelier.log_probability, selection.log_probability))
            by_text[text] = _Selection(likelier.groups, total)
        else:
            by_text[text] = selection
    ranked = sorted(by_text.values(), key=lambda selection: -selection.log_probability)
    return grouping.hypotheses_of(ranked[:count])


def best_tags(paths: Paths, count: int) -> list[Hypothesis]:
    """Return the likeliest distinct lemmas and tags of the slots, each with its probability summed over forms."""
    keys = {}
    for position, slot in paths.slots.items():
        keys[position] = [[(tag, lemma) for lemma in slot.lemmas] for tag in paths.tags_at(position)]
    grouping = _Grouping(paths, keys)
    return grouping.hypotheses_of(grouping.ranked(count)[:count])


def samples(paths: Paths, count: int, random: "np.random.Generator") -> list[Hypothesis]:
    """Draw paths independently: first their nodes, and then each slot's column given its node."""
    nodes, log_probabilities = paths.trellis.sample(count, random)
    rows = nodes - paths.trellis.node_starts[:-1]
    columns = np.zeros_like(nodes)
    for position, slot in paths.slots.items():
        with np.errstate(divide="ignore"):
            log_weights = np.log(slot.probabilities[rows[:, position]])
        columns[:, position] = draw_from_each_row(log_weights, random)
        log_probabilities += log_weights[np.arange(count), columns[:, position]]
    routes = map(Route, nodes.tolist(), rows.tolist(), columns.tolist(), log_probabilities.tolist())
    return [_hypothesis_of(paths, route) for route in routes]


def _has_one_way_to_each_text(paths: Paths) -> bool:
    """Return True if different columns are sure to spell different texts.

    Two choices spell one text only if a slot has a form twice, or has a form that is another plus what follows it.
    """
    words = paths.sentence.words
    for slot_number, (position, slot) in enumerate(paths.slots.items(), 1):
        forms = set(slot.forms)
        if len(forms) < len(slot.forms):
            return False
        if slot_number == len(paths.slots):
            break  # no later slot can make up for a difference in the last one
        next_character = (words[position].space_after or words[position + 1].form)[:1]
        if not next_character:
            return False  # the slot touches another
        for form in forms:
            if next_character in form and _extends_another(form, next_character, forms):
                return False
    return True


def _extends_another(form: str, separator: str, forms: Collection[str]) -> bool:
    """Return whether the form starts with one of `forms` and then the separator, as `look up` does with `look`."""
    return any(character == separator and form[:offset] in forms for offset, character in enumerate(form))


def _gaps_before_slots(paths: Paths) -> list[str]:
    """Return, for each slot, the fixed text since the slot before. The first one's is left empty."""
    if not paths.slots:
        return []
    gaps = [""]
    for start, stop in pairwise(paths.slots):
        gaps.append("".join(word.form + word.space_after for word in paths.sentence.words[start:stop]))
    return gaps


class _Grouping:
    """The cells of each slot's matrix in numbered groups, so that `search` can sum over a group as over a column."""

    def __init__(self, paths: Paths, keys: Mapping[int, Sequence[Sequence[Hashable]]]) -> None:
        """Put the cells of a slot that have equal `keys[position][row][column]` in one group."""
        self._paths = paths
        self._keys: list[list[Hashable]] = []  # for each slot, the key of each group
        self._cell_groups: list[Ints] = []  # for each slot, [rows, columns]
        self._weights: dict[int, Floats] = {}  # by position, p(group | row)
        for position, slot in paths.slots.items():
            group_numbers: dict[Hashable, int] = {}
            cell_groups = np.full(slot.probabilities.shape, NO_GROUP)
            for row, column in slot.sources:
                cell_groups[row, column] = group_numbers.setdefault(keys[position][row][column], len(group_numbers))
            rows, columns = np.nonzero(cell_groups != NO_GROUP)
            weights = np.zeros((len(slot.probabilities), len(group_numbers)))
            np.add.at(weights, (rows, cell_groups[rows, columns]), slot.probabilities[rows, columns])

            self._keys.append(list(group_numbers))
            self._cell_groups.append(cell_groups)
            self._weights[position] = weights

    def ranked(self, count: int) -> list[_Selection]:
        """Return the likeliest selections, best first: all that are in a beam wide enough for `count` of them."""
        groups, log_probabilities = search(self._paths.trellis, self._weights, max(BEAM, 2 * count))
        return list(map(_Selection, groups.tolist(), log_probabilities.tolist()))

    def keys_of(self, selection: _Selection) -> list[Hashable]:
        """Return the key of the selected group at each slot."""
        return [keys[group] for keys, group in zip(self._keys, selection.groups, strict=True)]

    def hypotheses_of(self, selections: Sequence[_Selection]) -> list[Hypothesis]:
        """Return the best path through each selection's groups, with the probability of all paths through them."""
        cell_groups = np.concatenate([np.zeros(0, np.int64), *self._cell_groups], axis=None)
        cell_counts = np.array([groups.size for groups in self._cell_groups], np.int64)
        choices = (cell_groups == np.repeat(selection.groups, cell_counts) for selection in selections)
        return [
            _hypothesis_of(self._paths, route._replace(log_probability=selection.log_probability))
            for selection, route in zip(selections, best_paths_among(self._paths, choices), strict=True)
        ]


def _hypothesis_of(paths: Paths, route: Route) -> Hypothesis:
    """Return the hypothesis that has the tags of a route's nodes, and the forms of its columns."""
    nodes, rows, columns, log_probability = route
    tags = list(map(paths.tags.__getitem__, nodes))  # a hot path: this runs for every word of every answer
    fillings = []
    for position, slot in paths.slots.items():
        column = columns[position]
        source = slot.sources[rows[position], column]
        fillings.append((position, slot.lemmas[column], slot.forms[column], tags[position], source, slot.nearest))
    return Hypothesis(paths.sentence, fillings, tags, log_probability, paths.joints)
