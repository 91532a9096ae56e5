"""ParseEval (Black et al. 1991), as evalb counts it with Collins's settings.

Labelled brackets are compared. The root's wrapper, parts of speech and punctuation don't count, and PRT is ADVP.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from fstmorph.runtime.errors import InputError
from fstmorph.trees.brackets import WRAPPERS
from fstmorph.trees.tree import Tree

PUNCTUATION = frozenset((",", ":", "``", "''", "."))
SAME_LABELS = {"PRT": "ADVP"}


def parseval(pairs: Iterable[tuple[Tree, Tree]]) -> dict[str, float]:
    """Percentages, from gold trees and their parses. What is punctuation goes by the gold tags."""
    totals: Counter[str] = Counter()
    for number, (gold, parse) in enumerate(pairs, 1):
        if len(gold.words()) != len(parse.words()):
            raise InputError(f"the two trees of sentence {number} differ in their number of words.")
        tags, found_tags = _tags(gold), _tags(parse)
        counts = [tag not in PUNCTUATION for tag in tags]
        wanted, found = (_brackets(tree, [0, *accumulate(counts)]) for tree in (gold, parse))
        right_tags = sum(own and tag == other for own, tag, other in zip(counts, tags, found_tags, strict=True))
        totals.update(sentences=1, wanted=wanted.total(), found=found.total(), right=(wanted & found).total())
        totals.update(exact=int(wanted == found), words=sum(counts), tags=right_tags)
    if not totals["sentences"]:
        raise InputError("there is no tree to score.")
    shares = {
        "precision": (totals["right"], totals["found"]),
        "recall": (totals["right"], totals["wanted"]),
        "f1": (2 * totals["right"], totals["found"] + totals["wanted"]),
        "exact": (totals["exact"], totals["sentences"]),
        "tags": (totals["tags"], totals["words"]),
    }
    percentages = {name: round(100 * part / max(1, whole), 2) for name, (part, whole) in shares.items()}
    return percentages | {"sentences": totals["sentences"]}


def _tags(tree: Tree) -> list[str]:
    tags = {start: node.label for node, start, _ in tree.spans() if node.is_tag}
    return [tags.get(at, "") for at in range(len(tree.words()))]


def _brackets(tree: Tree, counted_before: list[int]) -> Counter[tuple[str, int, int]]:
    return Counter(
        (SAME_LABELS.get(node.label, node.label), counted_before[start], counted_before[stop])
        for node, start, stop in tree.spans()
        if not (node.is_tag or node.label in WRAPPERS) and counted_before[start] < counted_before[stop]
    )
