"""A chart over the source words, with cube pruning for the n-gram model (Chiang 2007).

A part is one translation of a span: a rule, with a smaller part in each of its gaps. Each span has a cell with its
best few parts, and the cells are filled from short spans to long ones. An MBOT's part may be in pieces, and a span
has a cell for each number of them. The n-gram model reads each piece apart, until a rule puts words between them.

A match offers a cube of candidates, with one axis for its rules and one for the parts in each gap's cell. Every axis
is sorted best first, so the good candidates lie near the corner. The search starts at the corner of each of the span's
cubes, and only tries the neighbours of the candidates that it takes.

A variable may take a part of another label than its rule saw, at a cost, so that every sentence has a translation.
"""

import heapq
from functools import partial
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.hashing import mixed_in_kernel
from fstmorph.runtime.kernels import Floats, Ints, as_int64, kernel
from fstmorph.trees.translation.extraction import MOST_GAPS
from fstmorph.trees.translation.frontier import MOST_PIECES
from fstmorph.trees.translation.matching import Record, Records, cell_of, find_matches
from fstmorph.trees.translation.ngrams import END, ORDER, START, Ngrams, log_probability
from fstmorph.trees.translation.table import BREAK, GLUE, NO_LABEL, RULE_FEATURES, Table, gap_of

# A part's score is a weighted sum of these. Each is summed over the part's rules.
FEATURES = (
    *RULE_FEATURES,
    "ngrams",  # the log probability of its words under the n-gram model
    "rules",  # how many it has, without glue
    "words",  # how many it has
    "labels",  # the scores of its rules' variants
    "mismatches",  # how many variables hold a part of another label than their variant's
    "glue",  # how often parts were only put side by side
)
FEATURE_COUNT = len(FEATURES)
RULE_FEATURE_COUNT = len(RULE_FEATURES)
# The places of the decoder's own features, which `FEATURES` describes.
NGRAMS = FEATURES.index("ngrams")
RULES = FEATURES.index("rules")
WORDS = FEATURES.index("words")
LABELS = FEATURES.index("labels")
MISMATCHES = FEATURES.index("mismatches")
GLUED = FEATURES.index("glue")

AXES = 1 + MOST_GAPS  # of a cube: the rules, and then each gap
CONTEXT = ORDER - 1  # how many words before it a word's n-gram score depends on
LONGEST_TEXT = 64  # a safety bound on what `_score_words` lays out: a rule's words, and both ends of each child

PART = np.dtype(
    [
        ("features", np.float64, FEATURE_COUNT),
        ("score", np.float64),
        ("guess", np.float64),  # the n-gram score of each piece's first words, which changes after other words
        ("rule", np.int32),
        ("variant", np.int32),
        ("label", np.int32),
        ("start", np.int32),  # of its source words
        ("children", np.int32, MOST_GAPS),  # the row of the part in each gap
        ("piece_count", np.int32),
        ("lengths", np.int32, MOST_PIECES),  # in target words
        ("first_words", np.int32, (MOST_PIECES, CONTEXT)),
        ("last_words", np.int32, (MOST_PIECES, CONTEXT)),
        ("match", np.int32),  # whose cube it is from
        ("ranks", np.int32, AXES),  # its place along each axis of that cube
        ("axis", np.int32),  # along which the search stepped to it
    ],
    align=True,
)

_gap_of = kernel(gap_of)
# For the steps that take many arrays, whose references numba would otherwise count at each call.
_inlined_kernel = partial(kernel, inline="always")


class Decoded(NamedTuple):
    """All the parts of a sentence, as PART records, and the rows of those that cover the whole of it, best first."""

    parts: Records
    roots: Ints


class _Chart(NamedTuple):
    """The parts of cell n are the rows from `starts[n]` to `stops[n]`, best first."""

    parts: Records
    starts: Ints
    stops: Ints


def decode(table: Table, ngrams: Ngrams, words: Ints, weights: Floats, beam: int) -> Decoded:
    """Translate a sentence of numbered words, with at most `beam` parts in a cell. `weights` are those of FEATURES."""
    matches = find_matches(table, words)
    _, matches_per_cell = np.unique(matches["cell"], return_counts=True)
    cell_count = cell_of(0, len(words) + 1, 1)
    parts = np.zeros(len(matches_per_cell) * beam, PART)
    chart = _Chart(parts, np.zeros(cell_count, np.int64), np.zeros(cell_count, np.int64))
    candidates = np.zeros(matches_per_cell.max() + AXES * beam, PART)  # for one cell at a time
    _fill_chart(table, ngrams, weights, matches, len(words), beam, chart, candidates)
    whole_sentence = cell_of(0, len(words), 1)
    return Decoded(parts, np.arange(chart.starts[whole_sentence], chart.stops[whole_sentence]))


@kernel
def _fill_chart(
    table: Table,
    ngrams: Ngrams,
    weights: Floats,
    matches: Records,
    length: int,
    beam: int,
    chart: _Chart,
    candidates: Records,
) -> None:
    """Fill each cell that has a match. Matches of one cell are adjacent, and short spans come first."""
    # The steps are given single arrays, since numba counts a reference to every array of a tuple that is passed on.
    _, _, target_starts, targets, rule_features, variant_starts, labels, variant_scores, _ = table
    gram_keys, gram_scores = ngrams
    parts, cell_starts, cell_stops = chart
    text = np.zeros(LONGEST_TEXT, np.int64)

    def complete(candidate: Record, is_whole: bool) -> bool:
        """Build and score a candidate from its match and ranks. Return False if those are outside the cube."""
        match = matches[candidate["match"]]
        if not _choose_rule_and_children(candidate, match, cell_starts, cell_stops):
            return False
        _sum_features(candidate, match["gap_count"], rule_features, parts)
        _choose_variant(candidate, match["gap_count"], parts, weights, variant_starts, labels, variant_scores)
        _score_words(candidate, is_whole, parts, target_starts, targets, gram_keys, gram_scores, text)
        score = 0.0
        for feature in range(FEATURE_COUNT):
            score += weights[feature] * candidate["features"][feature]
        candidate["score"] = score
        return True

    part_count = 0
    next_match = 0
    while next_match < len(matches):
        cell = matches[next_match]["cell"]
        is_whole = cell == cell_of(0, length, 1)
        # Both lists hold (minus the score, the candidate's row). The slice gives numba an empty list's type.
        agenda = [(0.0, 0)][:0]
        taken = [(0.0, 0)][:0]
        row = 0

        while next_match < len(matches) and matches[next_match]["cell"] == cell:
            _place_at_corner(candidates[row], next_match)
            if complete(candidates[row], is_whole):
                heapq.heappush(agenda, (-candidates[row]["score"], row))
                row += 1
            next_match += 1

        while agenda:
            cost, best_row = heapq.heappop(agenda)
            taken.append((cost, best_row))
            if len(taken) == beam:
                break
            best = candidates[best_row]
            # A step goes along the last step's axis or a later one, so that no candidate is reached twice.
            for axis in range(best["axis"], 1 + matches[best["match"]]["gap_count"]):
                _place_beside(candidates[row], best, axis)
                if complete(candidates[row], is_whole):
                    heapq.heappush(agenda, (-candidates[row]["score"], row))
                    row += 1

        cell_starts[cell] = part_count
        part_count = _store_parts(candidates, taken, is_whole, parts, part_count)
        cell_stops[cell] = part_count


@kernel
def _place_at_corner(candidate: Record, match: int) -> None:
    candidate["match"] = match
    candidate["axis"] = 0
    for axis in range(AXES):
        candidate["ranks"][axis] = 0


@kernel
def _place_beside(candidate: Record, neighbour: Record, step_axis: int) -> None:
    """Put a candidate one step further along an axis of the cube than its neighbour."""
    candidate["match"] = neighbour["match"]
    candidate["axis"] = step_axis
    for axis in range(AXES):
        candidate["ranks"][axis] = neighbour["ranks"][axis]
    candidate["ranks"][step_axis] += 1


@kernel
def _choose_rule_and_children(part: Record, match: Record, cell_starts: Ints, cell_stops: Ints) -> bool:
    """Set the rule and the children that a part's ranks stand for. Return False if a rank is past its axis's end."""
    part["start"] = match["start"]
    part["rule"] = match["rule_start"] + part["ranks"][0]
    if part["rule"] >= match["rule_stop"]:
        return False
    for gap in range(match["gap_count"]):
        cell = match["gap_cells"][gap]
        part["children"][gap] = cell_starts[cell] + part["ranks"][1 + gap]
        if part["children"][gap] >= cell_stops[cell]:
            return False
    return True


@kernel
def _sum_features(part: Record, gap_count: int, rule_features: Floats, parts: Records) -> None:
    """Set a part's features to those of its rule and its children, less the children's guessed n-gram scores."""
    features = part["features"]
    for feature in range(FEATURE_COUNT):
        features[feature] = rule_features[part["rule"], feature] if feature < RULE_FEATURE_COUNT else 0.0
    for gap in range(gap_count):
        child = parts[part["children"][gap]]
        for feature in range(FEATURE_COUNT):
            features[feature] += child["features"][feature]
        features[NGRAMS] -= child["guess"]
    features[GLUED if part["rule"] == GLUE else RULES] += 1


@_inlined_kernel
def _choose_variant(
    part: Record,
    gap_count: int,
    parts: Records,
    weights: Floats,
    variant_starts: Ints,
    labels: Ints,
    variant_scores: Floats,
) -> None:
    """Give a part the variant of its rule that suits its children's labels best, and that variant's features."""
    rule = part["rule"]
    labelled_gaps = 0 if rule == GLUE else gap_count  # glue takes any labels
    # Variants come commonest first, so with weights of the usual signs none can beat the first that fits.
    is_first_fit_best = weights[LABELS] >= 0 >= weights[MISMATCHES]
    best_score = -np.inf
    best_variant = 0
    best_mismatches = 0
    for variant in range(variant_starts[rule], variant_starts[rule + 1]):
        mismatches = 0
        for gap in range(labelled_gaps):
            if labels[variant, 1 + gap] != parts[part["children"][gap]]["label"]:
                mismatches += 1
        score = weights[LABELS] * variant_scores[variant] + weights[MISMATCHES] * mismatches
        if score > best_score:
            best_score = score
            best_variant = variant
            best_mismatches = mismatches
        if mismatches == 0 and is_first_fit_best:
            break
    part["variant"] = best_variant
    part["label"] = NO_LABEL if rule == GLUE else labels[best_variant, 0]
    part["features"][LABELS] += variant_scores[best_variant]
    part["features"][MISMATCHES] += best_mismatches


@_inlined_kernel
def _score_words(
    part: Record,
    is_whole: bool,
    parts: Records,
    target_starts: Ints,
    targets: Ints,
    gram_keys: Ints,
    gram_scores: Floats,
    text: Ints,
) -> None:
    """Add the n-gram scores that are new in a part, and set each piece's length and its first and last words.

    A piece's words are laid out in `text`, all but the middle of a long child. New scores are those of the rule's
    words and of each child's first words, and in a whole sentence that of its end.
    """

    def append_scored(size: int, word: int) -> int:
        """Put a word after the first `size` of the text, add its score, and return the new size."""
        text[size] = word
        score = log_probability(gram_keys, gram_scores, text, size)
        part["features"][NGRAMS] += score
        if size < CONTEXT:
            part["guess"] += score
        return size + 1

    def end_piece(size: int, length: int) -> None:
        """Note the piece that is the first `size` words of the text."""
        piece = part["piece_count"]
        text[size] = END  # it also pads the first and last words of a short piece
        for position in range(CONTEXT):
            part["first_words"][piece, position] = text[min(position, size)]
            part["last_words"][piece, position] = text[max(0, size - CONTEXT + position)]
        part["lengths"][piece] = length
        part["features"][WORDS] += length
        part["piece_count"] += 1

    part["guess"] = 0.0
    part["piece_count"] = 0
    part["features"][WORDS] = 0
    length = 0
    size = 0
    if is_whole:
        text[0] = START
        size = 1
    first_index = target_starts[part["rule"]]
    for index in range(first_index, target_starts[part["rule"] + 1]):
        symbol = targets[index]
        if symbol >= 0:
            size = append_scored(size, symbol)
            length += 1
            continue
        if symbol == BREAK:
            end_piece(size, length)
            size = 0
            length = 0
            continue
        child = parts[part["children"][_gap_of(symbol)]]
        child_piece = 0
        for earlier in range(first_index, index):
            child_piece += targets[earlier] == symbol
        child_length = child["lengths"][child_piece]
        for position in range(min(child_length, CONTEXT)):
            size = append_scored(size, child["first_words"][child_piece, position])
        if child_length > CONTEXT:
            for position in range(CONTEXT):
                text[size + position] = child["last_words"][child_piece, position]
            size += CONTEXT
        length += child_length
    end_piece(size, length)
    if is_whole:
        part["features"][NGRAMS] += log_probability(gram_keys, gram_scores, text, size)


@kernel
def _store_parts(
    candidates: Records, taken: list[tuple[float, int]], is_whole: bool, parts: Records, count: int
) -> int:
    """Write the taken candidates after the first `count` parts, best first, and return the new count.

    Of those that no context can tell apart, the best will do. Whole sentences are all kept, for tuning to choose from.
    """
    taken.sort()
    signatures = {0}  # no signature is 0, and this gives numba the set's type
    for _, row in taken:
        signature = _signature(candidates[row])
        if is_whole or signature not in signatures:
            signatures.add(signature)
            parts[count] = candidates[row]
            count += 1
    return count


@kernel
def _signature(part: Record) -> int:
    """Return a hash of what a larger part sees of this one: its label, and each piece's ends and shortness."""
    signature: int = as_int64(part["label"])
    for piece in range(part["piece_count"]):
        signature = mixed_in_kernel(signature, as_int64(min(part["lengths"][piece], ORDER)))
        for position in range(CONTEXT):
            signature = mixed_in_kernel(signature, as_int64(part["first_words"][piece, position]))
            signature = mixed_in_kernel(signature, as_int64(part["last_words"][piece, position]))
    return signature
