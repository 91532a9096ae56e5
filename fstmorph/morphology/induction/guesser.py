"""Transducers for words that the corpus didn't show.

Each path edits the start of the word, copies its middle, edits its end, and reads or writes a tag:

    ──► [edit at the start] ──► (copy any) ──► [context] [edit at the end] ──► tag ──►

The costs come from `backoff`, so they compare the answers for one word and are not yet normalized.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from fstmorph.fst import EPSILON, Builder, Transducer
from fstmorph.fst.builder import COPY_ANY, NOTHING
from fstmorph.morphology.induction.backoff import rule_costs
from fstmorph.morphology.induction.edits import NO_EDIT, Edit, edits_between, in_context, width
from fstmorph.morphology.induction.lexicon import Entry, tag_symbol
from fstmorph.text.tags import Tag

START_CONTEXT, END_CONTEXT = 2, 6
ANALYZER_CONTEXT = 4
SMOOTHING = 1.5
LEAST_FORM_PROBABILITY = 0.002
LEAST_ANALYSIS_PROBABILITY = 0.01
LEAST_START_SHARE = 0.01
BORROWING_POWER = 5
BORROWED_EXAMPLES = 300
COPY_COST = 8.0  # the last resort, so that every lemma has a form for every tag
RARE = 5  # unseen words are like lemmas seen at most this often


class Example(NamedTuple):
    source: str
    start: Edit
    end: Edit


def generator(counts: Mapping[Entry, int], neighbours: Mapping[Tag, Sequence[tuple[Tag, float]]]) -> Transducer:
    """Each tag learns from its own words and, by how alike they are, from its neighbours'."""
    examples = _examples({entry: (entry.lemma, entry.form) for entry in counts})
    general = _general_edits(examples.values())
    totals: Counter[tuple[str, Tag]] = Counter()
    for entry, count in counts.items():
        totals[entry.lemma, entry.tag] += count
    by_tag: defaultdict[Tag, dict[Example, float]] = defaultdict(dict)
    for entry, example in examples.items():
        by_tag[entry.tag][example] = counts[entry] / totals[entry.lemma, entry.tag]

    builder = Builder()
    plain_ends = _middle(builder, builder.follow(builder.START, [NOTHING]))
    for tag, others in neighbours.items():
        pool = _pool(by_tag, tag, others)
        ends = _edited_starts(builder, pool, general) or plain_ends
        observed = [(example.source[::-1], example.end, weight) for example, weight in pool.items()]
        rules = rule_costs(observed, longest=END_CONTEXT, smoothing=SMOOTHING, least=LEAST_FORM_PROBABILITY)
        for context, edit, cost in rules:
            if _applies(edit, context, general):
                end = builder.follow(ends, reversed([*in_context(edit, context)]))
                builder.arc(end, (tag_symbol(tag), EPSILON), builder.FINAL, _rounded(cost))
        builder.arc(plain_ends, (tag_symbol(tag), EPSILON), builder.FINAL, COPY_COST)
    return builder.build()


def analyzer(counts: Mapping[Entry, int]) -> Transducer:
    """A form's ending picks both edits and the tag. Only rare words teach it, which keeps it to open classes."""
    frequency: Counter[str] = Counter()
    for entry, count in counts.items():
        frequency[entry.lemma] += count
    rare = [entry for entry in counts if frequency[entry.lemma] <= RARE] or counts
    examples = _examples({entry: (entry.form, entry.lemma) for entry in rare})
    general = _general_edits(examples.values())
    observed = [(seen.source[::-1], (seen.start, seen.end, entry.tag), 1.0) for entry, seen in examples.items()]
    rules = rule_costs(observed, longest=ANALYZER_CONTEXT, smoothing=SMOOTHING, least=LEAST_ANALYSIS_PROBABILITY)

    builder = Builder()
    ends: dict[Edit, int] = {}
    for context, (start, edit, tag), cost in rules:
        if start not in ends:
            loop = builder.state()
            # Few words can take a start edit that reads letters, and for those it is that much likelier.
            fitting = sum(_fits(start, example.source) for example in examples.values()) / len(examples)
            edited = builder.follow(builder.START, in_context(start, ""))
            builder.arc(edited, NOTHING, loop, _rounded(math.log(fitting)))
            ends[start] = _middle(builder, loop)
        if _applies(edit, context, general):
            end = builder.follow(ends[start], reversed([*in_context(edit, context)]))
            builder.arc(end, (EPSILON, tag_symbol(tag)), builder.FINAL, _rounded(cost))
    return builder.build()


def _examples(pairs: Mapping[Entry, tuple[str, str]]) -> dict[Entry, Example]:
    """Words that change at the start as no other lemma does, like `be` to `were`, are irregular and left out."""
    found = {entry: Example(pair[0], *edits) for entry, pair in pairs.items() if (edits := edits_between(*pair))}
    lemmas = Counter(start for start, _ in {(example.start, entry.lemma) for entry, example in found.items()})
    return {entry: example for entry, example in found.items() if not example.start or lemmas[example.start] > 1}


def _general_edits(examples: Collection[Example]) -> set[Edit]:
    """Edits that several words have."""
    uses = {(edit, example.source) for example in examples for edit in (example.start, example.end)}
    return {edit for edit, words in Counter(edit for edit, _ in uses).items() if words > 1}


def _applies(edit: Edit, context: str, general: set[Edit]) -> bool:
    """An edit that only one word has applies only where all the letters that it reads match."""
    return edit in general or len(context) >= width(edit)


def _pool(
    by_tag: Mapping[Tag, dict[Example, float]], tag: Tag, others: Sequence[tuple[Tag, float]]
) -> dict[Example, float]:
    pool = dict(by_tag[tag])
    for other, agreement in others:
        if len(pool) >= BORROWED_EXAMPLES and agreement < 0.9:
            break
        for example, weight in by_tag[other].items():
            pool.setdefault(example, weight * agreement**BORROWING_POWER)
    return pool


def _edited_starts(builder: Builder, pool: Mapping[Example, float], general: set[Edit]) -> int | None:
    """Add a branch for a tag that changes the start of words, and return where its endings go."""
    if sum(weight for example, weight in pool.items() if example.start) <= LEAST_START_SHARE * sum(pool.values()):
        return None
    root, loop = builder.state(), builder.state()
    builder.arc(builder.START, NOTHING, root)
    observed = [(example.source, example.start, weight) for example, weight in pool.items()]
    rules = rule_costs(observed, longest=START_CONTEXT, smoothing=SMOOTHING, least=LEAST_FORM_PROBABILITY)
    for context, edit, cost in [*rules, ("", NO_EDIT, COPY_COST / 2)]:
        if _applies(edit, context, general):
            builder.arc(builder.follow(root, in_context(edit, context)), NOTHING, loop, _rounded(cost))
    return _middle(builder, loop)


def _middle(builder: Builder, loop: int) -> int:
    builder.arc(loop, COPY_ANY, loop)
    return builder.follow(loop, [NOTHING])


def _fits(start: Edit, word: str) -> bool:
    reads = [pair for pair in start if pair[0] != EPSILON]
    return all(pair == COPY_ANY or pair[0] == letter for pair, letter in zip(reads, word, strict=False))


def _rounded(cost: float) -> float:
    """Equal costs let minimization merge states."""
    return round(cost * 16) / 16
