"""Agreement as paths in the tree, such as from a subject up to its predicate and down to the copula.

A path carries a feature if the words at its ends share that far more often than chance has it (Cohen's kappa).

A path is named by its two sides, each a kind of word and the steps from it up to where the sides meet. In
`The cats are small.`, the path between `cats` and `are` is `nominal nsubj | verb cop`.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from fstmorph.context.agreement import frames
from fstmorph.context.agreement.parser import Attachment, DependencyParser, Tree, relation_of
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays
from fstmorph.text.features import AGREEING, POS, Features, conflict, features_of, has_value
from fstmorph.text.sentence import ROOT, Sentence, Word
from fstmorph.text.tags import CACHED_TAGS, Tag

# These six are judgements.
LONGEST_PATH = 3  # in arcs of the tree
LEAST_KAPPA = 0.78  # for a path to carry a feature; 0 is chance, and 1 is agreement without exception
LEAST_TREES = 50  # with fewer, no agreement is learned
TREE_WEIGHT = 0.5  # how much the cost of the tree counts in `least_odd`
CLASH_COST = 3.0  # in nats, for two linked words that disagree
FRAGMENT_COST = 2.5  # in nats, for a sentence with a full stop and no finite verb

Links = dict[tuple[int, int], Sequence[str]]  # by two words' positions, in both orders, the features that they share
_ValuePairs = Counter[tuple[frozenset[str], frozenset[str]]]  # how often the ends of a path had these values


class _Climb(NamedTuple):
    """The way from a word up to one of its ancestors, or to itself."""

    start: int
    passed: list[int]  # the words whose arcs it follows, from `start` up


@frozen(eq=False)
class Agreement:
    """A treebank's agreement, with a parser to find it in new sentences."""

    parser: DependencyParser
    paths: Mapping[str, Sequence[str]]  # by a path's name, the features that it carries
    costs: Mapping[str, float]  # of the events in `frames`

    def links(self, words: Sequence[Word]) -> Links:
        """Parse the words, and return the features in which each two must agree."""
        return self._links(words, self.parser.parse(words))

    def _links(self, words: Sequence[Word], tree: Tree) -> Links:
        """Return the features in which each two words must agree, by their path in this tree. Pairs go both ways."""
        links: Links = {}
        for later, earlier, path in _paths(words, tree):
            if path in self.paths:
                links[later, earlier] = self.paths[path]
                links[earlier, later] = self.paths[path]
        return links

    def least_odd(self, sentences: Sequence[Sequence[Word]], handicaps: Sequence[float]) -> int:
        """Return the index of the first sentence whose tags cost least, with its handicap added.

        The cost is that of its tree, of having no verb, and of words that should agree and don't.
        """
        best, least = 0, math.inf
        for index, (words, tree) in enumerate(zip(sentences, self.parser.parse_each(sentences), strict=True)):
            cost = handicaps[index] + TREE_WEIGHT * frames.cost_of(words, tree, self.costs)
            if not words[-1].is_spelled and not any(has_value(word.tag, "verbform", "fin") for word in words):
                cost += FRAGMENT_COST
            if cost < least:  # finding the links takes longest
                cost += CLASH_COST * self._clashes(words, tree)
            if cost < least:
                best, least = index, cost
        return best

    def _clashes(self, words: Sequence[Word], tree: Tree) -> int:
        """Count the pairs of words that should agree and don't."""
        features = [features_of(word.tag) for word in words]
        return sum(
            first < second and _disagree(features[first], features[second], names)
            for (first, second), names in self._links(words, tree).items()
        )

    @staticmethod
    def learn(sentences: Sequence[Sentence]) -> "Agreement | None":
        """Learn from the sentences that have trees. Return None if too few have."""
        parsed = [sentence for sentence in sentences if _has_tree(sentence)]
        if len(parsed) < LEAST_TREES:
            return None
        costs = frames.learn_costs((sentence.words, _tree_of(sentence)) for sentence in parsed)
        return Agreement(DependencyParser.learn(parsed), _learn_paths(parsed), costs)

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        """Return the settings and the arrays that a model's folder holds."""
        settings = {
            "relations": self.parser.relations,
            "words": self.parser.words,
            "paths": self.paths,
            "costs": self.costs,
        }
        return settings, {"weights": self.parser.weights}

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays) -> "Agreement":
        """Rebuild what `to_data` gave."""
        parser = DependencyParser(settings["relations"], settings["words"], arrays["weights"])
        return Agreement(parser, settings["paths"], settings["costs"])


def _disagree(first: Features, second: Features, names: Sequence[str]) -> bool:
    return any(conflict({name: first[name]}, second) for name in names if name in first)


def _has_tree(sentence: Sentence) -> bool:
    return all(word.head is not None and word.head < len(sentence.words) for word in sentence)


def _tree_of(sentence: Sentence) -> Tree:
    """Return the treebank's tree for a sentence that has one."""
    return [Attachment(word.head or 0, relation_of(word)) for word in sentence]


def _learn_paths(sentences: Sequence[Sentence]) -> dict[str, list[str]]:
    """Return the features that each path carries, for the paths that carry any."""
    value_pairs: defaultdict[tuple[str, str], _ValuePairs] = defaultdict(Counter)  # by path and feature
    for sentence in sentences:
        features = [features_of(word.tag) for word in sentence]
        for later, earlier, path in _paths(sentence.words, _tree_of(sentence)):
            for name in AGREEING & features[later].keys() & features[earlier].keys():
                value_pairs[path, name][features[later][name], features[earlier][name]] += 1
    carried: dict[str, list[str]] = {}
    for path, name in sorted(value_pairs):
        if _kappa(value_pairs[path, name]) >= LEAST_KAPPA:
            carried.setdefault(path, []).append(name)
    return carried


def _kappa(value_pairs: _ValuePairs) -> float:
    """Return Cohen's kappa, shrunk toward 0 by one more disagreement, so that a few examples show nothing."""
    first_counts: Counter[frozenset[str]] = Counter()
    second_counts: Counter[frozenset[str]] = Counter()
    agreeing = 0
    for (first, second), count in value_pairs.items():
        first_counts[first] += count
        second_counts[second] += count
        if first == second:
            agreeing += count
    total = value_pairs.total()
    by_chance = sum(count * second_counts[value] for value, count in first_counts.items()) / total
    return (agreeing - by_chance) / (total - by_chance + 1)


def _paths(words: Sequence[Word], tree: Tree) -> Iterator[tuple[int, int, str]]:
    """Yield the later position, the earlier one and the path's name, for each two near words that could agree."""
    step_names = _step_names(words, tree)
    kinds = [_kind(word.tag) for word in words]
    for climbs in _climbs_by_ancestor(words, tree).values():
        if len(climbs) == 1:
            continue
        sides = {
            climb.start: " ".join([kinds[climb.start], *(step_names[at] for at in climb.passed)]) for climb in climbs
        }
        for index, later in enumerate(climbs):
            for earlier in climbs[:index]:
                is_near = len(later.passed) + len(earlier.passed) <= LONGEST_PATH
                # Two climbs that end with the same arc have met lower down already.
                if is_near and later.passed[-1:] != earlier.passed[-1:]:
                    yield later.start, earlier.start, " | ".join(sorted([sides[later.start], sides[earlier.start]]))


def _step_names(words: Sequence[Word], tree: Tree) -> list[str]:
    """Name the arc from each word to its head: its relation, and what subject the word has or if it is a joint one.

    That tells a verb which shares a subject from one that has a subject to itself, and `Ann and Bo` from `Ann`.
    """
    names = [attachment.relation for attachment in tree]
    for word, (head, relation) in zip(words, tree, strict=True):
        if head == ROOT:
            continue
        if relation.startswith(("nsubj", "csubj")):
            is_relative = has_value(word.tag, "prontype", "rel", "int")
            names[head] += "+relative" if is_relative else "+subject"
        elif relation == "conj" and tree[head].relation.startswith("nsubj") and "+and" not in names[head]:
            names[head] += "+and"
    return names


def _climbs_by_ancestor(words: Sequence[Word], tree: Tree) -> dict[int, list[_Climb]]:
    """Return, for each word, the short climbs that end there and start at a word with an agreeing feature."""
    climbs = defaultdict(list)
    for position, word in enumerate(words):
        if AGREEING.isdisjoint(features_of(word.tag)):
            continue
        ancestor = position
        passed: list[int] = []
        while ancestor != ROOT and len(passed) <= LONGEST_PATH:
            climbs[ancestor].append(_Climb(position, passed))
            passed = [*passed, ancestor]
            ancestor = tree[ancestor].head
    return climbs


@lru_cache(CACHED_TAGS)
def _kind(tag: Tag) -> str:
    """Return the tag's part of speech, with nouns, names and pronouns as one, and reflexives apart."""
    features = features_of(tag)
    if "reflex" in features:
        return "reflexive"
    pos = ",".join(sorted(features.get(POS, ())))
    return "nominal" if pos in ("noun", "propn", "pron") else pos
