"""How usual a tree is, by which to choose among a sentence's analyses: a verb has a subject, and takes no article.

A word's frame is the set of its arguments and function words. In `The cat sleeps.`, the word `cat` gives two events:
that a subject is a noun, `nsubj: noun`, and that such a subject has just a determiner, `nsubj noun: det`.
A tree costs the sum of its events' costs.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from fstmorph.context.agreement.parser import Tree
from fstmorph.text.features import POS, features_of
from fstmorph.text.sentence import ROOT, Word
from fstmorph.text.tags import CACHED_TAGS, Tag

FRAME_RELATIONS = ("nsubj", "csubj", "expl", "obj", "det", "case", "mark", "cop", "aux", "cc")
UNSEEN_COST = 9.0  # in nats, of an event that training never or hardly showed: about 1 in 8,000, by judgement


_Event = tuple[str, str]  # a condition and an outcome


def learn_costs(trees: Iterable[tuple[Sequence[Word], Tree]]) -> dict[str, float]:
    """Return -log p(outcome | condition) for each event that costs less than an unseen one."""
    event_counts: Counter[_Event] = Counter()
    for words, tree in trees:
        event_counts.update(_events(words, tree))
    condition_counts: Counter[str] = Counter()
    for (condition, _), count in event_counts.items():
        condition_counts[condition] += count
    costs = {
        _key(condition, outcome): round(math.log((condition_counts[condition] + 1) / count), 1)
        for (condition, outcome), count in event_counts.items()
    }
    return {key: cost for key, cost in costs.items() if cost < UNSEEN_COST}


def cost_of(words: Sequence[Word], tree: Tree, costs: Mapping[str, float]) -> float:
    """Return the cost of a tree, given the `costs` from `learn_costs`."""
    return sum(costs.get(_key(condition, outcome), UNSEEN_COST) for condition, outcome in _events(words, tree))


def _key(condition: str, outcome: str) -> str:
    """Return an event's name in a saved model."""
    return f"{condition}: {outcome}"


def _events(words: Sequence[Word], tree: Tree) -> Iterator[_Event]:
    """Yield two events for each word: its kind given its role, and its frame given both."""
    frames = defaultdict(set)
    for head, relation in tree:
        if relation in FRAME_RELATIONS:
            frames[head].add(relation)
    for position, (word, (head, relation)) in enumerate(zip(words, tree, strict=True)):
        kind = _kind(word.tag)
        # The root's role tells whether the sentence lacks final punctuation, as a heading does.
        role = f"root {words[-1].is_spelled}" if head == ROOT else relation
        yield role, kind
        yield f"{role} {kind}", " ".join(sorted(frames.get(position, ())))


@lru_cache(CACHED_TAGS)
def _kind(tag: Tag) -> str:
    features = features_of(tag)
    return " ".join([*sorted(features.get(POS, ())), *sorted(features.get("verbform", ()))])
