"""How usual a tree is, by which to choose among a sentence's analyses: a verb has a subject, and takes no article."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from fstmorph.context.agreement.parser import ROOT
from fstmorph.text.features import POS, features_of
from fstmorph.text.sentence import Word

CORE = ("nsubj", "csubj", "expl", "obj", "det", "case", "mark", "cop", "aux", "cc")
UNSEEN_COST = 9.0
Tree = Sequence[tuple[int, str]]


def learn_costs(trees: Iterable[tuple[Sequence[Word], Tree]]) -> dict[str, float]:
    """-log p(outcome | condition) for each event that isn't rare."""
    events = Counter(event for words, tree in trees for event in _events(words, tree))
    totals: Counter[str] = Counter()
    for (condition, _), count in events.items():
        totals[condition] += count
    costs = {
        f"{condition}: {outcome}": round(math.log((totals[condition] + 1) / count), 1)
        for (condition, outcome), count in events.items()
    }
    return {event: cost for event, cost in costs.items() if cost < UNSEEN_COST}


def cost_of(words: Sequence[Word], tree: Tree, costs: Mapping[str, float]) -> float:
    return sum(costs.get(f"{condition}: {outcome}", UNSEEN_COST) for condition, outcome in _events(words, tree))


def _events(words: Sequence[Word], tree: Tree) -> Iterator[tuple[str, str]]:
    """For each word, its kind given its relation, and its function words and arguments given both."""
    frames = defaultdict(set)
    for head, relation in tree:
        if relation in CORE:
            frames[head].add(relation)
    for at, (word, (head, relation)) in enumerate(zip(words, tree, strict=True)):
        features = features_of(word.tag)
        kind = " ".join(value for name in (POS, "verbform") for value in sorted(features.get(name, ())))
        role = f"root {words[-1].is_spelled}" if head == ROOT else relation
        yield role, kind
        yield f"{role} {kind}", " ".join(sorted(frames[at]))
