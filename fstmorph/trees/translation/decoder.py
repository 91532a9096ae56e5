"""A chart over the source words, with cube pruning for the n-gram model (Chiang 2007).

A variable may take a part of another label than its rule saw, at a cost, so that every sentence has a translation.
"""

import heapq
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, kernel, unnamed, wide
from fstmorph.trees.translation.extraction import MOST_GAPS
from fstmorph.trees.translation.ngrams import END, ORDER, START, Ngrams, log_probability, mixed
from fstmorph.trees.translation.table import COPY, GAP, GLUE, NO_LABEL, RULE_FEATURES, Table

FEATURES = (*RULE_FEATURES, "ngrams", "rules", "words", "labels", "mismatches", "glue")
NGRAMS, RULES, WORDS, LABELS, MISMATCHES, GLUED, SCORE, GUESS = range(len(RULE_FEATURES), len(FEATURES) + 2)
LONGEST_SPAN, EDGE, LONGEST_TEXT = 16, ORDER - 1, 64
# A match has its span, its range of rules, its number of gaps, and then the cell of each.
FIRST, LAST, RULE_START, RULE_STOP, GAPS, CELLS = range(6)
# A part has these, and then its children, its place in the cube, and its first and its last words.
RULE, VARIANT, LABEL, LENGTH, WORD, MATCH, AXIS, CHILDREN = range(8)
PLACES = CHILDREN + MOST_GAPS
LEFT, RIGHT = PLACES + 1 + MOST_GAPS, PLACES + 1 + MOST_GAPS + EDGE
_mixed = kernel(mixed)


class Decoded(NamedTuple):
    parts: Ints
    values: Floats  # the features, the score, and the n-gram score that is only a guess without words before it
    roots: Ints  # best first


def decode(table: Table, ngrams: Ngrams, words: Ints, weights: Floats, beam: int) -> Decoded:
    """An unknown word is -1."""
    room = 400 * len(words)
    while (
        count := _match(table.arcs, table.rule_starts, words, matches := np.empty((room, CELLS + MOST_GAPS), np.int64))
    ) == room:
        room *= 4
    matches = matches[:count][np.lexsort((matches[:count, FIRST], matches[:count, LAST] - matches[:count, FIRST]))]
    _, counts = np.unique(matches[:, FIRST] * (len(words) + 1) + matches[:, LAST], return_counts=True)
    size = len(counts) * beam + counts.max() + (1 + MOST_GAPS) * beam
    parts, values = np.zeros((size, RIGHT + EDGE), np.int32), np.zeros((size, GUESS + 1))
    cells = np.zeros(((len(words) + 1) ** 2, 2), np.int64)
    _fill(unnamed(table), *ngrams, weights, matches, len(words), beam, len(counts) * beam, parts, values, cells)
    return Decoded(parts, values, np.arange(*cells[len(words)]))


@kernel
def _match(arcs: Ints, rule_starts: Ints, words: Ints, matches: Ints) -> int:
    """Every way that a source side covers a span. Glue joins the sentence's start to any part after it."""
    count, width = 0, len(words) + 1
    for first in range(len(words)):
        pending, is_covered = [(0, first, 0, 0, 0, 0)], False
        while pending:
            state, last, gaps, one, two, three = pending.pop()
            if state and rule_starts[state] < rule_starts[state + 1] and count < len(matches):
                is_covered |= last == first + 1
                matches[count], count = (
                    np.array([first, last, rule_starts[state], rule_starts[state + 1], gaps, one, two, three]),
                    count + 1,
                )
            for symbol in range(2 if last < min(len(words), first + LONGEST_SPAN) else 0):
                key = state << 32 | (words[last] if symbol else GAP)
                arc = int(np.searchsorted(arcs, key))
                if arc < len(arcs) and arcs[arc] == key:
                    for stop in range(last + 1, last + 2 if symbol else min(len(words), first + LONGEST_SPAN) + 1):
                        cell = last * width + stop
                        pending.append(
                            (
                                arc + 1,
                                stop,
                                gaps + 1 - symbol,
                                one if gaps else cell,
                                two if gaps > 1 else cell,
                                three if gaps > 2 else cell,
                            )
                        )
        if not is_covered and count < len(matches):
            matches[count], count = np.array([first, first + 1, COPY, COPY + 1, 0, 0, 0, 0]), count + 1
        for last in range(first + 1, min(len(words), first + LONGEST_SPAN) + 1 if first else 0):
            if count < len(matches):
                matches[count], count = (
                    np.array([0, last, GLUE, GLUE + 1, 2, first, first * width + last, 0]),
                    count + 1,
                )
    return count


@kernel
def _fill(
    table: Table,
    grams: Ints,
    gram_scores: Floats,
    weights: Floats,
    matches: Ints,
    length: int,
    beam: int,
    scratch: int,
    parts: Ints,
    values: Floats,
    cells: Ints,
) -> None:
    """Each cell gets a run of parts, best first. The rows from `scratch` on hold the candidates of the current one."""
    _, _, target_starts, targets, features, variant_starts, labels, variant_scores, _ = table
    text, places, used, start = np.zeros(LONGEST_TEXT, np.int64), np.zeros(1 + MOST_GAPS, np.int64), 0, 0

    def make(row: int, match: int, axis: int, is_whole: bool) -> bool:
        rule, gaps = matches[match, RULE_START] + places[0], matches[match, GAPS]
        if rule >= matches[match, RULE_STOP]:
            return False
        for feature in range(GUESS + 1):
            values[row, feature] = features[rule, feature] if feature < NGRAMS else 0.0
        for gap in range(gaps):
            child = cells[matches[match, CELLS + gap], 0] + places[1 + gap]
            if child >= cells[matches[match, CELLS + gap], 1]:
                return False
            parts[row, CHILDREN + gap] = child
            for feature in range(SCORE):
                values[row, feature] += values[child, feature]
            values[row, NGRAMS] -= values[child, GUESS]

        best, chosen, fewest = -np.inf, 0, 0
        for variant in range(variant_starts[rule], variant_starts[rule + 1]):
            misses = 0
            for gap in range(0 if rule == GLUE else gaps):
                misses += labels[variant, 1 + gap] != parts[parts[row, CHILDREN + gap], LABEL]
            score = weights[LABELS] * variant_scores[variant] + weights[MISMATCHES] * misses
            if score > best:
                best, chosen, fewest = score, variant, misses
            if not misses and weights[LABELS] >= 0 >= weights[MISMATCHES]:
                break
        values[row, LABELS] += variant_scores[chosen]
        values[row, MISMATCHES] += fewest
        values[row, GLUED if rule == GLUE else RULES] += 1

        # `text` has the words, but for a long child's middle. Only a child's first words get new scores.
        text[0], size, total = START, int(is_whole), 0
        for symbol in range(target_starts[rule], target_starts[rule + 1]):
            child = parts[row, CHILDREN - 1 - targets[symbol]] if targets[symbol] < 0 else -1
            count = parts[child, LENGTH] if child >= 0 else 1
            for at in range(min(count, EDGE)):
                text[size] = parts[child, LEFT + at] if child >= 0 else targets[symbol]
                score = log_probability(grams, gram_scores, text, size)
                values[row, NGRAMS] += score
                values[row, GUESS] += score if size < EDGE else 0.0
                size += 1
            for at in range(EDGE if count > EDGE else 0):
                text[size + at] = parts[child, RIGHT + at]
            size, total = size + EDGE * (count > EDGE), total + count
        text[size] = END
        values[row, NGRAMS] += log_probability(grams, gram_scores, text, size) if is_whole else 0.0
        for at in range(EDGE):
            parts[row, LEFT + at], parts[row, RIGHT + at] = text[min(at, size)], text[max(0, size - EDGE + at)]
        values[row, WORDS] = total
        for feature in range(SCORE):
            values[row, SCORE] += weights[feature] * values[row, feature]
        parts[row, RULE], parts[row, VARIANT], parts[row, LENGTH] = rule, chosen, total
        parts[row, LABEL] = NO_LABEL if rule == GLUE else labels[chosen, 0]
        parts[row, WORD], parts[row, MATCH], parts[row, AXIS] = matches[match, FIRST], match, axis
        for at in range(len(places)):
            parts[row, PLACES + at] = places[at]
        return True

    while start < len(matches):
        first, last = matches[start, FIRST], matches[start, LAST]
        is_whole, row, stop = last - first == length, scratch, start
        agenda, taken = [(0.0, 0)][:0], [(0.0, 0)][:0]
        while stop < len(matches) and matches[stop, FIRST] == first and matches[stop, LAST] == last:
            stop += 1
        # First each match's best corner. Then the neighbours of the best candidate, along its own axis and later ones.
        tasks, best = [(match, -1) for match in range(start, stop)], -1
        while True:
            for match, axis in tasks:
                for at in range(len(places)):
                    places[at] = parts[best, PLACES + at] + (at == axis) if axis >= 0 else 0
                if make(row, match, max(axis, 0), is_whole):
                    heapq.heappush(agenda, (-values[row, SCORE], row))
                    row += 1
            if not agenda:
                break
            taken.append(heapq.heappop(agenda))
            if len(taken) == beam:
                break
            best = taken[-1][1]
            match = wide(parts[best, MATCH])
            tasks = [(match, axis) for axis in range(parts[best, AXIS], matches[match, GAPS] + 1)]
        taken.sort()
        cells[first * (length + 1) + last, 0], seen = used, {0}
        for _, own in taken:
            key = _mixed(wide(parts[own, LABEL]), wide(min(parts[own, LENGTH], ORDER)))
            for at in range(2 * EDGE):
                key = _mixed(key, wide(parts[own, LEFT + at]))
            if is_whole or key not in seen:  # of parts that no context can tell apart, the best will do
                seen.add(key)
                parts[used], values[used] = parts[own], values[own]
                used += 1
        cells[first * (length + 1) + last, 1], start = used, stop
