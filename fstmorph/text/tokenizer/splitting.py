"""Finding the sentence ends among many tokens at once.

It scores the gap after each token as `endings` does, which is the definition. But where `endings` names a feature with
a string, such as `2 dr`, this hashes the parts of that name and looks the hash up, so that one kernel scores all gaps.

A blank line always ends a sentence. So does a single line break, unless the line is plainly wrapped.
"""

import struct
from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.caching import CACHED_WORDS
from fstmorph.runtime.hashing import build_table, find_slot, mixed, mixed_in_kernel
from fstmorph.runtime.kernels import Floats, Ints, as_plain_tuple, kernel, offsets
from fstmorph.runtime.limits import MAX_RAW_SENTENCE_TOKENS
from fstmorph.runtime.span_memo import SpanMemo
from fstmorph.runtime.unicode import without_invisibles
from fstmorph.text.tokenizer import scanner
from fstmorph.text.tokenizer.endings import CONTEXT, FIELDS, RULE_WEIGHT, STOP_REACH, TEMPLATES, kinds_name, seen
from fstmorph.text.tokenizer.scanner import LINE_BREAK, Kind
from fstmorph.text.tokenizer.spans import KIND_NUMBERS, Spans

PARAGRAPH_SEPARATOR = "\u2029"
NO_SPACE, SPACE, ONE_BREAK, PARAGRAPH = range(4)  # the kinds of gap after a token

# A line counts as wrapped if its last token starts this far in, and its sentence looks unfinished: it ends in a comma,
# or its log odds of ending there are below these. Both are judgements.
LONG_LINE_CHARACTERS = 50
WRAPPED_LOG_ODDS = -6.0

# A token's traits are the hashes of its plain spelling and its shape, and a set of bits for some facts about it.
TRAIT_COLUMNS = 3
PLAIN, SHAPE, FACTS = range(TRAIT_COLUMNS)
IS_ALPHA, IS_LOWER, STARTS_LOWER, STARTS_UPPER, IS_ASCII, IS_COMMA = (1 << bit for bit in range(6))
# The traits of longer tokens aren't cached. A safety bound, so that they can't fill the memory.
LONGEST_CACHED = 200

TOKEN = KIND_NUMBERS[Kind.TOKEN]
STOP = KIND_NUMBERS[Kind.STOP]
CLOSER = KIND_NUMBERS[Kind.CLOSER]

# The fields of a gap that come after those of the tokens around it.
LENGTH_FIELD = FIELDS.index("length")
FIRST_FIELD = FIELDS.index("first")
CASE_FIELD = FIELDS.index("case")
KINDS_FIELD = FIELDS.index("kinds")
NO_FIELD = -1
NO_TOKEN_HASH = hash("")  # the spelling and shape of a token outside the sentence or the text

# A feature's name has numbers below this: that of its template, and the bits in a sentence's length.
HASHED_NUMBERS = 64
# The search for a feature with no weight ends sooner in a sparser table, but less of that fits the processor's cache.
SLOTS_PER_WEIGHT = 2


class Progress:
    """What is known of one text: of the words so far, and of the open sentence, which the next piece may continue."""

    def __init__(self) -> None:
        self.passed = 0  # how many of the open sentence's tokens are known not to end it
        self.line_start = 0  # the offset of the current line in the text
        # Of its tokens, so that long ones and long spaces aren't read again with each piece.
        self.traits: Ints = np.zeros((0, TRAIT_COLUMNS), np.int64)
        self.gaps: Ints = np.zeros(0, np.int8)
        self.traits_memo = SpanMemo(_cached_if_short, TRAIT_COLUMNS)
        self.gaps_memo = SpanMemo(lambda space: struct.pack("q", gap_of(space)), 1)


class Ends(NamedTuple):
    """Where some sentences end."""

    counts: list[int]  # of the tokens before each end
    end_paragraphs: list[bool]


class _Tokens(NamedTuple):
    """What the kernel knows of each token."""

    traits: Ints  # [tokens, TRAIT_COLUMNS]
    kinds: Ints
    gaps: Ints  # the kind of gap after it
    starts: Ints  # its offset in the text


class _Model(NamedTuple):
    """The weights of the features, and the hashes of those parts of their names that come from no token."""

    keys: Ints  # a hash table of the features
    weights: Floats  # by slot of that table
    templates: Ints  # [templates, most fields]: the fields that each joins, and then `NO_FIELD`
    number_hashes: Ints
    truth_hashes: Ints  # of "False" and "True"
    kinds_hashes: Ints  # by the four arguments of `kinds_name`


class Splitter:
    """Finds sentence ends by the rules, and by the weights of the features that `endings` learned."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        table = build_table(_feature_keys(list(weights)), np.array(list(weights.values()), float), SLOTS_PER_WEIGHT)
        templates = np.full((len(TEMPLATES), max(map(len, TEMPLATES))), NO_FIELD)
        for number, fields in enumerate(TEMPLATES):
            templates[number, : len(fields)] = [FIELDS.index(field) for field in fields]
        truths = (False, True)
        kinds_hashes = [hash(kinds_name(*arguments)) for arguments in product(Kind, Kind, truths, truths)]
        self._model = _Model(
            keys=table.keys,
            weights=table.values,
            templates=templates,
            number_hashes=np.array([hash(str(number)) for number in range(HASHED_NUMBERS)]),
            truth_hashes=np.array([hash(str(truth)) for truth in truths]),
            kinds_hashes=np.reshape(kinds_hashes, (len(Kind), len(Kind), len(truths), len(truths))),
        )

    def ends(self, tokens: Spans, progress: Progress, is_last: bool, by_line: bool) -> Ends:
        """Return the ends of the sentences. The tokens start with those of the open sentence.

        Unless `is_last` says that the text stops here, the last few stay undecided, and `progress` notes how far it
        got. With `by_line`, every line break ends a sentence, and no line has a say in the one before.
        """
        arrays = _as_arrays(tokens, progress)
        ends = np.empty(len(tokens.rows), np.int64)
        end_count, progress.passed, progress.line_start = _split(
            as_plain_tuple(arrays),
            as_plain_tuple(self._model),
            progress.passed,
            progress.line_start,
            is_last,
            by_line,
            ends,
        )
        sentence_ends: list[int] = ends[:end_count].tolist()
        open_start = sentence_ends[-1] if sentence_ends else 0
        # The last token is left to be read again, since the space after it may yet grow.
        progress.traits = arrays.traits[open_start:-1]
        progress.gaps = arrays.gaps[open_start:-1]
        return Ends(sentence_ends, (arrays.gaps[ends[:end_count] - 1] == PARAGRAPH).tolist())


def _feature_keys(names: list[str]) -> Ints:
    """Return the key of each feature, which is mixed from the hashes of its name's parts."""
    sizes = np.array([name.count(" ") + 1 for name in names], np.int64)
    hashes = np.fromiter(map(hash, " ".join(names).split(" ")), np.int64)
    starts = offsets(sizes)[:-1]
    keys = np.zeros(len(names), np.int64)
    for index in range(sizes.max(initial=0)):
        has_part = sizes > index
        keys[has_part] = mixed(keys[has_part], hashes[starts[has_part] + index])
    return keys


def _as_arrays(tokens: Spans, progress: Progress) -> _Tokens:
    """Return the tokens as the kernel takes them, reading only those that `progress` doesn't have."""
    unread = tokens.part(len(progress.gaps), len(tokens.rows))
    starts, stops, _ = unread.rows.T.copy()
    traits = progress.traits_memo.rows(unread.text, starts, stops)
    gaps = progress.gaps_memo.rows(unread.text, stops, unread.space_stops())
    return _Tokens(
        np.concatenate([progress.traits, traits]),
        tokens.actions.kind_numbers[tokens.rows[:, scanner.ACTION]],
        np.concatenate([progress.gaps, gaps.ravel().astype(np.int8)]),
        tokens.rows[:, scanner.START] + tokens.offset,
    )


def gap_of(space: str) -> int:
    """Return which kind of gap this white space is."""
    if not space:
        return NO_SPACE
    break_count = len(LINE_BREAK.findall(space))
    if break_count > 1 or PARAGRAPH_SEPARATOR in space:
        return PARAGRAPH
    return ONE_BREAK if break_count else SPACE


def _traits(form: str) -> bytes:
    """Return a token's row of traits as bytes, which are joined into an array faster than numbers are."""
    form = without_invisibles(form)
    facts = (
        IS_ALPHA * form.isalpha()
        + IS_LOWER * form.islower()
        + STARTS_LOWER * form[0].islower()
        + STARTS_UPPER * form[0].isupper()
        + IS_ASCII * form.isascii()
        + IS_COMMA * (form == ",")
    )
    plain, shape = seen(form)
    return struct.pack("3q", hash(plain), hash(shape), facts)


_cached_traits = lru_cache(CACHED_WORDS)(_traits)


def _cached_if_short(form: str) -> bytes:
    return _cached_traits(form) if len(form) <= LONGEST_CACHED else _traits(form)


@kernel
def _split(
    tokens: _Tokens, model: _Model, passed: int, line_start: int, is_last: bool, by_line: bool, ends: Ints
) -> tuple[int, int, int]:
    """Write the sentence ends to `ends`. Return how many there are, and the new `passed` and `line_start`.

    In the inner functions, `first` is the first token of a sentence, and `last` is the token before the gap in
    question. Numba inlines them, where handing the arrays to another kernel would take time.
    """
    traits, kinds, gaps, starts = tokens
    keys, weights, templates, number_hashes, truth_hashes, kinds_hashes = model
    token_count = len(kinds)
    fields = np.zeros(len(FIELDS), np.int64)  # the hash of each field of one gap
    feature_keys = np.zeros(len(templates), np.int64)  # likewise, of each feature

    def has(token: int, fact: int) -> bool:
        return bool(traits[token, FACTS] & fact)

    def ends_in_stop(first: int, last: int) -> bool:
        """Return whether the tokens end in a stop, or in a stop and a few closers."""
        token = last
        while token > max(first, last + 1 - STOP_REACH) and kinds[token] == CLOSER:
            token -= 1
        return bool(kinds[token] == STOP)

    def is_near_line_end(last: int) -> bool:
        """Return whether the line has fewer than `CONTEXT` tokens after the gap."""
        for token in range(last + 1, last + CONTEXT):  # noqa: SIM110 (numba has no generators in `any`)
            if token + 1 >= token_count or gaps[token] >= ONE_BREAK:
                return True
        return False

    def is_candidate(last: int, has_stop: bool) -> bool:
        """Return whether the gap is worth scoring."""
        if gaps[last] == NO_SPACE:  # only Chinese and the like go on at once
            is_ascii = has(last, IS_ASCII) and has(last + 1, IS_ASCII)
            return has_stop and kinds[last + 1] not in (STOP, CLOSER) and not is_ascii
        if by_line and not has_stop and is_near_line_end(last):  # with so little to go by, the weights cut up names
            return False
        return not (has(last, IS_ALPHA) and has(last + 1, IS_LOWER))

    def fill_fields(first: int, last: int, ends_by_rule: bool) -> None:
        stop = token_count  # of the tokens that may be looked at
        for index in range(2 * CONTEXT):
            token = last + 1 - CONTEXT + index
            plain = shape = NO_TOKEN_HASH
            if first <= token < stop:
                plain = traits[token, PLAIN]
                shape = traits[token, SHAPE]
                if by_line and gaps[token] >= ONE_BREAK:
                    stop = token + 1
            fields[2 * index] = plain
            fields[2 * index + 1] = shape
        length_bits = 0
        while (last + 1 - first) >> length_bits:
            length_bits += 1
        fields[LENGTH_FIELD] = number_hashes[length_bits]
        fields[FIRST_FIELD] = traits[first, PLAIN]
        fields[CASE_FIELD] = truth_hashes[int(has(last + 1, STARTS_UPPER))]
        kind_before = kinds[last - 1] if last > first else TOKEN
        fields[KINDS_FIELD] = kinds_hashes[kind_before, kinds[last], int(gaps[last] != NO_SPACE), int(ends_by_rule)]

    def log_odds_of_end(first: int, last: int, has_stop: bool) -> float:
        """Return the sum of the weights of the gap's features, and the weight for or against it by the rules."""
        ends_by_rule = has_stop and not has(last + 1, STARTS_LOWER)
        fill_fields(first, last, ends_by_rule)
        for template in range(len(templates)):
            key = mixed_in_kernel(0, number_hashes[template])
            for index in range(templates.shape[1]):
                if templates[template, index] != NO_FIELD:
                    key = mixed_in_kernel(key, fields[np.uint64(templates[template, index])])
            feature_keys[template] = key
        total = 0.0
        for template in range(len(templates)):  # in so short a loop, the processor fetches many slots at once
            total += weights[np.uint64(find_slot(keys, feature_keys[template]))]
        return total + RULE_WEIGHT if ends_by_rule else total - RULE_WEIGHT

    def ends_sentence(first: int, last: int, column: int) -> bool:
        """Return whether the sentence ends at a gap that leaves a choice. `column` is that of `last` in its line."""
        has_stop = ends_in_stop(first, last)
        looks_unfinished = has(last, IS_COMMA)
        if is_candidate(last, has_stop):
            log_odds = log_odds_of_end(first, last, has_stop)
            if log_odds > 0:
                return True
            looks_unfinished |= log_odds < WRAPPED_LOG_ODDS
        if gaps[last] != ONE_BREAK:
            return False
        # A small letter shows a wrapped line only if the writer starts sentences with capitals.
        goes_on_in_lower_case = has(last + 1, STARTS_LOWER) and not has(first, STARTS_LOWER) and not has_stop
        is_wrapped = goes_on_in_lower_case or (column >= LONG_LINE_CHARACTERS and looks_unfinished)
        return not is_wrapped

    end_count = 0
    first = 0
    for last in range(passed, token_count):
        gap = gaps[last]
        must_end = gap == PARAGRAPH or (gap == ONE_BREAK and by_line) or last + 1 - first == MAX_RAW_SENTENCE_TOKENS
        tokens_needed = 1 if must_end else CONTEXT  # after the gap, to decide it
        if not is_last and last + tokens_needed >= token_count:
            return end_count, last - first, line_start
        if must_end or last + 1 == token_count or ends_sentence(first, last, starts[last] - line_start):
            ends[end_count] = last + 1
            end_count += 1
            first = last + 1
        if gap >= ONE_BREAK and last + 1 < token_count:
            line_start = starts[last + 1]
    return end_count, 0, line_start
