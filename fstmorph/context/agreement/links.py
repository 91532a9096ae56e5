"""Agreement as paths in the tree, such as from a subject up to its predicate and down to the copula.

A path carries a feature if the words at its ends share that far more often than chance has it (Cohen's kappa).
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fstmorph.context.agreement import frames
from fstmorph.context.agreement.frames import Tree
from fstmorph.context.agreement.parser import ROOT, Parser, relation_of
from fstmorph.runtime.kernels import Arrays
from fstmorph.text.features import POS, conflict, features_of
from fstmorph.text.sentence import Sentence, Word

AGREEING = frozenset({"number", "person", "gender", "case", "definite", "animacy", "nounclass"})
LONGEST_PATH, LEAST_KAPPA, LEAST_TREES = 3, 0.78, 50
TREE_WEIGHT, CLASH_COST, FRAGMENT_COST = 0.5, 3.0, 2.5
Links = dict[tuple[int, int], Sequence[str]]


@dataclass(frozen=True, eq=False)
class Agreement:
    parser: Parser
    paths: Mapping[str, Sequence[str]]  # the features that each carries
    costs: Mapping[str, float]

    def links(self, words: Sequence[Word]) -> Links:
        """The features in which each two words agree."""
        return self._links(words, self.parser.parse(words))

    def _links(self, words: Sequence[Word], tree: Tree) -> Links:
        found = ((one, two, self.paths[path]) for one, two, path in _paths(words, tree) if path in self.paths)
        return {pair: names for one, two, names in found for pair in ((one, two), (two, one))}

    def oddness(self, words: Sequence[Word]) -> float:
        """A cost for these tags: that of their tree, of words that should agree and don't, and of having no verb."""
        tree, features = self.parser.parse(words), [features_of(word.tag) for word in words]
        clashes = sum(
            any(conflict({name: features[one][name]}, features[two]) for name in features[one].keys() & names)
            for (one, two), names in self._links(words, tree).items()
            if one < two
        )
        is_fragment = not any("fin" in own.get("verbform", ()) for own in features)
        return (
            TREE_WEIGHT * frames.cost_of(words, tree, self.costs) + CLASH_COST * clashes + FRAGMENT_COST * is_fragment
        )

    @staticmethod
    def learn(sentences: Sequence[Sentence]) -> "Agreement | None":
        """None if too few sentences have trees."""
        trees = [own for own in sentences if all(word.head is not None and word.head < len(own.words) for word in own)]
        if len(trees) < LEAST_TREES:
            return None
        pairs: defaultdict[tuple[str, str], Counter[tuple[frozenset[str], frozenset[str]]]] = defaultdict(Counter)
        for sentence in trees:
            features = [features_of(word.tag) for word in sentence]
            for one, two, path in _paths(sentence.words, _tree_of(sentence)):
                for name in AGREEING & features[one].keys() & features[two].keys():
                    pairs[path, name][features[one][name], features[two][name]] += 1
        paths = defaultdict(list)
        for path, name in sorted(key for key, counts in pairs.items() if _kappa(counts) >= LEAST_KAPPA):
            paths[path].append(name)
        costs = frames.learn_costs((own.words, _tree_of(own)) for own in trees)
        return Agreement(Parser.learn(trees), dict(paths), costs) if paths else None

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        return {
            "relations": self.parser.relations,
            "words": self.parser.words,
            "paths": self.paths,
            "costs": self.costs,
        }, {"weights": self.parser.weights}

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays) -> "Agreement":
        return Agreement(
            Parser(settings["relations"], settings["words"], arrays["weights"]), settings["paths"], settings["costs"]
        )


def _tree_of(sentence: Sentence) -> Tree:
    return [(word.head or 0, relation_of(word)) for word in sentence]


def _kappa(counts: Counter[tuple[frozenset[str], frozenset[str]]]) -> float:
    """Shrunk toward 0, so that a few examples show nothing."""
    firsts, seconds = Counter[frozenset[str]](), Counter[frozenset[str]]()
    for (first, second), count in counts.items():
        firsts[first] += count
        seconds[second] += count
    by_chance = sum(count * seconds[value] for value, count in firsts.items()) / counts.total()
    return (sum(count for (one, two), count in counts.items() if one == two) - by_chance) / (
        counts.total() - by_chance + 1
    )


def _paths(words: Sequence[Word], tree: Tree) -> Iterator[tuple[int, int, str]]:
    """Between each two near words that have agreeing features. A step also says what subject its lower word has."""
    steps = [relation for _, relation in tree]
    for word, (head, relation) in zip(words, tree, strict=True):
        if head != ROOT and relation.startswith(("nsubj", "csubj")):
            steps[head] += "+relative" if features_of(word.tag).get("prontype", set()) & {"rel", "int"} else "+subject"
        elif head != ROOT and relation == "conj" and tree[head][1].startswith("nsubj") and "+and" not in steps[head]:
            steps[head] += "+and"
    below = defaultdict(list)  # for each word, the marked words under it with their ways up
    for at, word in enumerate(words):
        top, way = at, list[int]()
        while top != ROOT and len(way) <= LONGEST_PATH and not AGREEING.isdisjoint(features_of(word.tag)):
            below[top].append((at, way))
            top, way = tree[top][0], [*way, top]
    for members in below.values():
        for index, (one, up) in enumerate(members):
            for two, down in members[:index]:
                if len(up) + len(down) <= LONGEST_PATH and up[-1:] != down[-1:]:
                    sides = (
                        " ".join([_kind(words[end]), *(steps[own] for own in way)])
                        for end, way in ((one, up), (two, down))
                    )
                    yield one, two, " | ".join(sorted(sides))


def _kind(word: Word) -> str:
    features = features_of(word.tag)
    pos = ",".join(sorted(features.get(POS, ())))
    return "reflexive" if "reflex" in features else "nominal" if pos in ("noun", "propn", "pron") else pos
