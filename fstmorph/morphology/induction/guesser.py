"""Transducers for words that the corpus didn't show.

Each path edits the start of the word, copies its middle, edits its end, and reads or writes a tag:

    ──► [edit at the start] ──► (copy any) ──► [context] [edit at the end] ──► tag ──►

From `city` to `cities` and `lady` to `ladies`, the generator learns that a last `y` becomes `ies`, and so it
gives `rubies` for `ruby`. The costs come from `backoff`, so they compare the answers for one word and are
not yet normalized.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from fstmorph.fst import EPSILON_NAME, Builder, Transducer
from fstmorph.fst.builder import COPY_ANY, NOTHING
from fstmorph.morphology.induction.backoff import Observation, RuleCost, rule_costs
from fstmorph.morphology.induction.edits import NO_EDIT, Edit, edits_between, in_context, letters_read
from fstmorph.morphology.induction.lexicon import Entry, tag_symbol
from fstmorph.morphology.induction.syncretism import Neighbour
from fstmorph.text.tags import Tag

# All of these are judgements.
START_CONTEXT = 2  # letters of a lemma that choose the edit at its start
END_CONTEXT = 6  # letters of a lemma that choose the edit at its end
FALLBACK_CONTEXT = 2  # the same, for a tag that a grammar's rules spell, where few lemmas are left to the guesser
ANALYZER_CONTEXT = 4  # last letters of a form that choose its analysis
SMOOTHING = 1.5  # how much a context trusts the shorter one: the θ of `backoff`
LEAST_FORM_PROBABILITY = 0.002  # a less likely rule stays out of the generator
LEAST_ANALYSIS_PROBABILITY = 0.01  # a less likely rule stays out of the analyzer
LEAST_START_SHARE = 0.01  # a tag edits the start of words only if more of its examples than this do
BORROWING_POWER = 5  # a neighbour's example weighs the two tags' agreement to this power
ENOUGH_EXAMPLES = 300  # a tag with this many borrows only from close neighbours
CLOSE_AGREEMENT = 0.9  # what makes a neighbour close
COPY_COST = 8.0  # of leaving the lemma as it is: the last resort, so that every lemma has a form for every tag
UNEDITED_START_COST = COPY_COST / 2  # the same last resort, for the start alone
RARE_COUNT = 5  # unseen words are like lemmas seen at most this often
COST_STEPS = 16  # costs are rounded to this many steps in each nat


class EditExample(NamedTuple):
    """A word to learn from: what the transducer reads, and the edits that make what it should write."""

    source: str
    start: Edit
    end: Edit


class _AnalysisRule(NamedTuple):
    """The edits that turn a form into its lemma, and the tag that the form then has."""

    start: Edit
    end: Edit
    tag: Tag


def generator(
    counts: Mapping[Entry, int], neighbours: Mapping[Tag, Sequence[Neighbour]], ruled_tags: Collection[Tag] = ()
) -> Transducer:
    """Build a transducer from any lemma, with any tag that is a key of `neighbours`, to its likely forms.

    Each tag learns from its own words and, by how alike they are, from its neighbours'. A grammar's rules spell the
    `ruled_tags`, so those get only coarse rules here, which keeps the transducer small.
    """
    examples = _examples({entry: (entry.lemma, entry.form) for entry in counts})
    general = _general_edits(examples.values())
    examples_by_tag = _weighted_by_tag(examples, counts)

    builder = Builder()
    after_unedited_start = _add_middle(builder, builder.follow(builder.START, [NOTHING]))
    for tag, tag_neighbours in neighbours.items():
        pool = _pooled_examples(examples_by_tag, tag, tag_neighbours)
        if _edits_starts(pool):
            after_middle = _add_middle(builder, _add_start_edits(builder, pool, general))
        else:
            after_middle = after_unedited_start
        read_tag = (tag_symbol(tag), EPSILON_NAME)
        observations = [Observation(example.source[::-1], example.end, weight) for example, weight in pool.items()]
        longest_context = FALLBACK_CONTEXT if tag in ruled_tags else END_CONTEXT
        for context, edit, cost in _edit_costs(observations, longest_context, general):
            word_end = _add_end_edit(builder, after_middle, edit, context)
            builder.arc(word_end, read_tag, builder.FINAL, _rounded(cost))
        builder.arc(after_unedited_start, read_tag, builder.FINAL, COPY_COST)
    return builder.build()


def analyzer(counts: Mapping[Entry, int]) -> Transducer:
    """Build a transducer from any form to its likely lemmas and tags.

    A form's ending picks both edits and the tag. Only rare words teach it, which keeps it to open classes.
    """
    examples = _examples({entry: (entry.form, entry.lemma) for entry in _rare_entries(counts)})
    general = _general_edits(examples.values())
    observations = [
        Observation(example.source[::-1], _AnalysisRule(example.start, example.end, entry.tag), 1.0)
        for entry, example in examples.items()
    ]
    costs = rule_costs(
        observations,
        longest_context=ANALYZER_CONTEXT,
        smoothing=SMOOTHING,
        least_probability=LEAST_ANALYSIS_PROBABILITY,
    )

    builder = Builder()
    after_middle: dict[Edit, int] = {}  # by the edit at the start
    for context, rule, cost in costs:
        if rule.start not in after_middle:
            after_middle[rule.start] = _add_middle(builder, _add_form_start(builder, rule.start, examples.values()))
        if _applies(rule.end, context, general):
            word_end = _add_end_edit(builder, after_middle[rule.start], rule.end, context)
            builder.arc(word_end, (EPSILON_NAME, tag_symbol(rule.tag)), builder.FINAL, _rounded(cost))
    return builder.build()


def _rare_entries(counts: Mapping[Entry, int]) -> list[Entry]:
    """Return the entries of rare lemmas, or all entries if no lemma is rare."""
    lemma_counts: Counter[str] = Counter()
    for entry, count in counts.items():
        lemma_counts[entry.lemma] += count
    return [entry for entry in counts if lemma_counts[entry.lemma] <= RARE_COUNT] or list(counts)


def _examples(words: Mapping[Entry, tuple[str, str]]) -> dict[Entry, EditExample]:
    """Make an example of each entry's source and target.

    Words that change at the start as no other lemma does, like `be` to `were`, are irregular and left out.
    """
    examples = {}
    lemmas_by_start: defaultdict[Edit, set[str]] = defaultdict(set)
    for entry, (source, target) in words.items():
        if edits := edits_between(source, target):
            examples[entry] = EditExample(source, edits.start, edits.end)
            lemmas_by_start[edits.start].add(entry.lemma)
    return {
        entry: example
        for entry, example in examples.items()
        if example.start == NO_EDIT or len(lemmas_by_start[example.start]) > 1
    }


def _general_edits(examples: Collection[EditExample]) -> set[Edit]:
    """Return the edits that several words have, at either edge."""
    words_by_edit: defaultdict[Edit, set[str]] = defaultdict(set)
    for example in examples:
        words_by_edit[example.start].add(example.source)
        words_by_edit[example.end].add(example.source)
    return {edit for edit, words in words_by_edit.items() if len(words) > 1}


def _applies(edit: Edit, context: str, general: set[Edit]) -> bool:
    """Return whether the edit is a rule in this context.

    An edit that only one word has applies only where all the letters that it reads match that word's.
    """
    return edit in general or len(context) >= letters_read(edit)


def _weighted_by_tag(
    examples: Mapping[Entry, EditExample], counts: Mapping[Entry, int]
) -> defaultdict[Tag, dict[EditExample, float]]:
    """Group the examples by tag. A lemma weighs 1 in a tag, however frequent it is, and its variants share that."""
    totals: Counter[tuple[str, Tag]] = Counter()
    for entry, count in counts.items():
        totals[entry.lemma, entry.tag] += count
    by_tag: defaultdict[Tag, dict[EditExample, float]] = defaultdict(dict)
    for entry, example in examples.items():
        by_tag[entry.tag][example] = counts[entry] / totals[entry.lemma, entry.tag]
    return by_tag


def _pooled_examples(
    by_tag: Mapping[Tag, dict[EditExample, float]], tag: Tag, neighbours: Sequence[Neighbour]
) -> dict[EditExample, float]:
    """Return the tag's weighted examples, with lighter ones borrowed from its neighbours, the closest first."""
    pool = dict(by_tag[tag])
    for neighbour in neighbours:
        if len(pool) >= ENOUGH_EXAMPLES and neighbour.agreement < CLOSE_AGREEMENT:
            break
        for example, weight in by_tag[neighbour.tag].items():
            pool.setdefault(example, weight * neighbour.agreement**BORROWING_POWER)
    return pool


def _edits_starts(pool: Mapping[EditExample, float]) -> bool:
    """Return whether enough of a tag's examples change at the start."""
    edited = sum(weight for example, weight in pool.items() if example.start != NO_EDIT)
    return edited > LEAST_START_SHARE * sum(pool.values())


def _edit_costs(
    observations: Sequence[Observation[Edit]], longest_context: int, general: set[Edit]
) -> list[RuleCost[Edit]]:
    """Return the generator's rules for one edge of a lemma."""
    costs = rule_costs(
        observations, longest_context=longest_context, smoothing=SMOOTHING, least_probability=LEAST_FORM_PROBABILITY
    )
    return [RuleCost(context, edit, cost) for context, edit, cost in costs if _applies(edit, context, general)]


def _add_start_edits(builder: Builder, pool: Mapping[EditExample, float], general: set[Edit]) -> int:
    """Add a branch of the generator with one tag's edits at the start, and return the state where they meet."""
    before_edit = builder.state()
    after_edit = builder.state()
    builder.arc(builder.START, NOTHING, before_edit)
    observations = [Observation(example.source, example.start, weight) for example, weight in pool.items()]
    rules = _edit_costs(observations, START_CONTEXT, general)
    rules.append(RuleCost("", NO_EDIT, UNEDITED_START_COST))
    for context, edit, cost in rules:
        builder.arc(builder.follow(before_edit, in_context(edit, context)), NOTHING, after_edit, _rounded(cost))
    return after_edit


def _add_form_start(builder: Builder, edit: Edit, examples: Collection[EditExample]) -> int:
    """Add a branch of the analyzer with one edit at the start, and return the state after it."""
    after_edit = builder.state()
    # Few words can take a start edit that reads letters, and for those it is that much likelier.
    fitting_share = sum(_fits_start(edit, example.source) for example in examples) / len(examples)
    builder.arc(builder.follow(builder.START, edit), NOTHING, after_edit, _rounded(math.log(fitting_share)))
    return after_edit


def _fits_start(edit: Edit, word: str) -> bool:
    """Return whether the word starts with the letters that the edit reads, as far as both go."""
    reading_steps = ((read, written) for read, written in edit if read != EPSILON_NAME)
    return all(
        read == letter or (read, written) == COPY_ANY
        for (read, written), letter in zip(reading_steps, word, strict=False)
    )


def _add_middle(builder: Builder, state: int) -> int:
    """Let the state copy any number of letters, and return the state after them, where the endings begin."""
    builder.arc(state, COPY_ANY, state)
    return builder.follow(state, [NOTHING])


def _add_end_edit(builder: Builder, after_middle: int, edit: Edit, context: str) -> int:
    """Add a path for an edit at the end of a word, and return its last state."""
    steps_inward = list(in_context(edit, context))
    return builder.follow(after_middle, reversed(steps_inward))


def _rounded(cost: float) -> float:
    """Round the cost, because equal costs let minimization merge states."""
    return round(cost * COST_STEPS) / COST_STEPS
