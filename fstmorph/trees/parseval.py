"""ParseEval (Black et al. 1991), as evalb counts it with Collins's settings.

A parse is scored by the labelled brackets that it shares with the gold tree. The root's wrapper, parts of speech and
punctuation don't count, and PRT is ADVP. So `(ROOT (S (NP (NNS Cats)) (VP (VBP sleep)) (. .)))` has three brackets:
NP over the first word, VP over the second, and S over both.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from fstmorph.runtime.errors import InputError
from fstmorph.trees.brackets import WRAPPERS
from fstmorph.trees.tree import Tree

# Both are from Collins's settings: the tags whose words are not scored, and the labels that count as another.
PUNCTUATION_TAGS = frozenset((",", ":", "``", "''", "."))
EQUIVALENT_LABELS = {"PRT": "ADVP"}


class _Bracket(NamedTuple):
    """A label over a range of words, which are numbered without the punctuation."""

    label: str
    start: int
    stop: int


def parseval(pairs: Iterable[tuple[Tree, Tree]]) -> dict[str, float]:
    """Score parses against gold trees. The gold tags say which words are punctuation.

    Args:
        pairs: For each sentence, its gold tree and its parse.

    Returns:
        Percentages under `precision`, `recall` and `f1` for the brackets, `exact` for the sentences whose brackets
            are all right, and `tags` for the parts of speech; and the number of `sentences`.

    Raises:
        InputError: There is no pair, or a pair's trees differ in their number of words.
    """
    totals = _Totals()
    for number, (gold, parse) in enumerate(pairs, 1):
        if len(gold.words()) != len(parse.words()):
            raise InputError(f"the two trees of sentence {number} differ in their number of words.")
        totals.add_sentence(gold, parse)
    if not totals.sentences:
        raise InputError("there is no tree to score.")
    return {
        "precision": _percentage(totals.right_brackets, totals.parsed_brackets),
        "recall": _percentage(totals.right_brackets, totals.gold_brackets),
        "f1": _percentage(2 * totals.right_brackets, totals.parsed_brackets + totals.gold_brackets),
        "exact": _percentage(totals.exact_sentences, totals.sentences),
        "tags": _percentage(totals.right_tags, totals.scored_words),
        "sentences": totals.sentences,
    }


@dataclass
class _Totals:
    """The counts behind the scores, summed over the sentences so far."""

    sentences: int = 0
    exact_sentences: int = 0
    gold_brackets: int = 0
    parsed_brackets: int = 0
    right_brackets: int = 0
    scored_words: int = 0
    right_tags: int = 0

    def add_sentence(self, gold: Tree, parse: Tree) -> None:
        """Count one parse against its gold tree. Words that the gold tree tags as punctuation aren't scored."""
        gold_tags = _tags(gold)
        is_scored = [tag not in PUNCTUATION_TAGS for tag in gold_tags]
        gold_brackets = _brackets(gold, is_scored)
        parsed_brackets = _brackets(parse, is_scored)

        self.sentences += 1
        if gold_brackets == parsed_brackets:
            self.exact_sentences += 1
        self.gold_brackets += gold_brackets.total()
        self.parsed_brackets += parsed_brackets.total()
        self.right_brackets += (gold_brackets & parsed_brackets).total()
        for gold_tag, parsed_tag in zip(gold_tags, _tags(parse), strict=True):
            if gold_tag not in PUNCTUATION_TAGS:
                self.scored_words += 1
                if parsed_tag == gold_tag:
                    self.right_tags += 1


def _tags(tree: Tree) -> list[str]:
    """Return each word's part of speech, or an empty string if it has none."""
    tags_by_position = {start: node.label for node, start, _ in tree.spans() if node.is_tag}
    return [tags_by_position.get(position, "") for position in range(len(tree.words()))]


def _brackets(tree: Tree, is_scored: Sequence[bool]) -> Counter[_Bracket]:
    """Count the tree's brackets over the words that are scored. A bracket over none of them is left out."""
    scored_before = list(accumulate(is_scored, initial=0))
    brackets: Counter[_Bracket] = Counter()
    for node, start, stop in tree.spans():
        if node.is_tag or node.label in WRAPPERS or scored_before[start] == scored_before[stop]:
            continue
        label = EQUIVALENT_LABELS.get(node.label, node.label)
        brackets[_Bracket(label, scored_before[start], scored_before[stop])] += 1
    return brackets


def _percentage(part: int, whole: int) -> float:
    return round(100 * part / whole, 2) if whole else 0.0
