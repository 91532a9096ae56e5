"""Learning where sentences end.

By the rules, one ends after a stop and any closers, unless a small letter follows. A corpus adds weights for the
tokens around each gap, by logistic regression, and so finds the ends that have no stop or that hide in an abbreviation.

This module defines a gap's features one gap at a time, and fits their weights. `splitting` computes the same features
for many gaps at once. Here a gap is given as `before`, its sentence's tokens so far, and `after`, the next few tokens.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, kernel
from fstmorph.text.tokenizer.scanner import Kind
from fstmorph.text.tokenizer.tokens import Token

# What a gap's features are. The values are judgements, and the weights of saved models depend on them.
RULE_WEIGHT = 3.0  # the log odds that the rules give for an end, or against one
CONTEXT = 3  # tokens on each side of a gap
STOP_REACH = 5  # tokens that a stop and its closers may take up
SPELLING_LENGTH = 12  # characters of a token that its plain spelling keeps
SHAPED_LENGTH = 40  # characters of a token that its shape is made from
SHAPE_LENGTH = 7  # characters of that shape that are kept

# How the weights are fitted. These values are judgements too.
LEAST_COUNT = 2  # a rarer feature gets no weight
LEAST_WEIGHT = 0.06  # a smaller weight isn't kept
EPOCHS = 12
LEARNING_RATE = 0.25
DECAY = 2e-4  # pulls each weight toward 0
RARE = 0  # the number that all rare features share

DIGIT = re.compile(r"\d")
SPARE_IN_RUN = re.compile(r"(.)(?=\1\1)")  # matches all but two characters of a run
CACHED_FORMS = 1 << 14  # a bound on memory
PADDING = Token("", 0, Kind.TOKEN, "")  # stands for the tokens before a sentence's start, or after the text's end

# What is known of a gap. First come the plain spelling and the shape of each token around it, from the left:
# -1 is the last token before the gap, and +1 the first after it.
FIELDS = (
    "word-3", "shape-3", "word-2", "shape-2", "word-1", "shape-1",
    "word+1", "shape+1", "word+2", "shape+2", "word+3", "shape+3",
    "length",  # of the sentence so far, on a log scale
    "first",  # the plain spelling of its first token
    "case",  # whether the token after the gap starts with a capital
    "kinds",  # see `kinds_name`
)  # fmt: skip

# The fields that make up each feature. Saved weights name a template by its index, so the order must stay.
TEMPLATES = [
    ["kinds"],
    ["kinds", "shape+1"],
    ["word-1"],
    ["word-1", "shape+1"],
    ["word-2", "word-1"],
    ["word-2", "word-1", "case"],
    ["shape-2", "word-1", "shape+1"],
    ["word+1", "case"],
    ["word+1", "case", "kinds"],
    ["word+1", "case", "shape-1"],
    ["word-1", "word+1", "case"],
    ["word+1", "word+2", "case"],
    ["shape-1", "shape+1"],
    ["shape-2", "shape-1", "shape+1", "shape+2"],
    ["shape-3", "shape-2", "shape-1", "kinds"],
    ["shape+1", "word+2"],
    ["shape+1", "shape+2", "shape+3", "kinds"],
    ["length", "kinds", "case"],
    ["length", "shape-1", "shape+1"],
    ["first", "length", "case", "kinds"],
]


class _Gap(NamedTuple):
    """A gap in the corpus at which a sentence might end."""

    features: list[str]
    rule_odds: float
    is_end: bool


def is_candidate(before: Sequence[Token], after: Sequence[Token]) -> bool:
    """Tell whether a sentence could end at this gap at all. None does between a word and one in small letters."""
    last = before[-1]
    following = after[0]
    if last.space:
        return not (last.form.isalpha() and following.form.islower())
    # Only Chinese and the like start the next sentence with no space.
    is_ascii = (last.form + following.form).isascii()
    return _ends_in_stop(before) and following.kind not in (Kind.STOP, Kind.CLOSER) and not is_ascii


def _ends_in_stop(tokens: Sequence[Token]) -> bool:
    """Tell whether the last token, closers aside, is a stop."""
    for token in reversed(tokens[-STOP_REACH:]):
        if token.kind != Kind.CLOSER:
            return token.kind == Kind.STOP
    return False


def rule_odds(before: Sequence[Token], after: Sequence[Token]) -> float:
    """Return the log odds of an end by the rules alone, to which the features' weights are added."""
    small_letter_follows = after[0].form[0].islower()
    return RULE_WEIGHT if _ends_in_stop(before) and not small_letter_follows else -RULE_WEIGHT


def features(before: Sequence[Token], after: Sequence[Token]) -> list[str]:
    """Return a gap's features: for each template, its index and its fields' values, as in `3 dr. Aa` after `Dr.`."""
    padding = [PADDING] * CONTEXT
    left = [*padding, *before[-CONTEXT:]][-CONTEXT:]
    right = [*after, *padding][:CONTEXT]
    values: list[str] = []
    for token in left + right:
        values += _cached_seen(token.form)
    length = str(len(before).bit_length())
    first, _ = _cached_seen(before[0].form)
    case = str(after[0].form[0].isupper())
    kinds = kinds_name(left[-2].kind, left[-1].kind, bool(left[-1].space), rule_odds(before, after) > 0)
    fields = dict(zip(FIELDS, [*values, length, first, case, kinds], strict=True))
    # This runs for every gap of a corpus, and `map` beats a comprehension.
    return [f"{index} {' '.join(map(fields.__getitem__, template))}" for index, template in enumerate(TEMPLATES)]


def kinds_name(second_last: Kind, last: Kind, has_space: bool, ends_by_rule: bool) -> str:
    """Return the field `kinds`, which has the initials of the last two tokens' kinds, and two facts about the gap."""
    return f"{second_last[0]}{last[0]}{has_space}{ends_by_rule}"


def seen(form: str) -> tuple[str, str]:
    """Return what the features see of a token: its plain spelling and its shape.

    The plain spelling is in small letters, with 0 for each digit. The shape has A for a capital, a for other letters
    and 0 for a digit, with runs shortened. `B52s` gives `b00s` and `A00a`.
    """
    spelling = form[:SPELLING_LENGTH].lower()
    if form.isascii() and form.isalpha() and form[1:].islower():
        # Most tokens are such plain words. This is what the general way below gives for them, only faster.
        if form[0].islower():
            return spelling, "aa" if len(form) > 4 else "a"
        return spelling, "Aaa" if len(form) > 5 else "Aa"
    shape = "".join(map(_shape_of_character, form[:SHAPED_LENGTH]))
    shape = shape.replace("aa", "a").replace("aa", "a")  # up to four small letters become one
    shape = SPARE_IN_RUN.sub("", shape)  # and any run is cut to two
    return DIGIT.sub("0", spelling), shape[:SHAPE_LENGTH]


_cached_seen = lru_cache(CACHED_FORMS)(seen)


def _shape_of_character(character: str) -> str:
    if character.isupper():
        return "A"
    if character.isalpha():
        return "a"
    return "0" if character.isdigit() else character


def learn(paragraphs: Iterable[Sequence[Sequence[Token]]]) -> dict[str, float]:
    """Return the weights of the features that matter, fitted to paragraphs that are given as their sentences."""
    gaps = [gap for paragraph in paragraphs for gap in _candidate_gaps(paragraph)]
    if not gaps:
        return {}
    counts = Counter(feature for gap in gaps for feature in gap.features)
    common = [feature for feature, count in counts.items() if count >= LEAST_COUNT]
    numbers = {feature: number for number, feature in enumerate(common, RARE + 1)}

    gap_features = np.array([[numbers.get(feature, RARE) for feature in gap.features] for gap in gaps])
    priors = np.array([gap.rule_odds for gap in gaps])
    is_end = np.array([gap.is_end for gap in gaps], float)
    order = np.concatenate([np.random.default_rng(epoch).permutation(len(gaps)) for epoch in range(EPOCHS)])
    weights = np.zeros(len(numbers) + 1)
    _fit(gap_features, priors, is_end, order, weights)
    return {
        feature: round(weights[number].item(), 2)
        for feature, number in numbers.items()
        if abs(weights[number]) >= LEAST_WEIGHT
    }


def _candidate_gaps(paragraph: Sequence[Sequence[Token]]) -> Iterator[_Gap]:
    """Yield the gaps where a sentence could end. The paragraph's own end is certain, and so teaches nothing."""
    for sentence, next_sentence in zip(paragraph, [*paragraph[1:], []], strict=True):
        tokens = [*sentence, *next_sentence[:CONTEXT]]
        last_gap = len(sentence) if next_sentence else len(sentence) - 1
        for stop in range(1, last_gap + 1):
            before = tokens[:stop]
            after = tokens[stop : stop + CONTEXT]
            if is_candidate(before, after):
                yield _Gap(features(before, after), rule_odds(before, after), is_end=stop == len(sentence))


@kernel
def _fit(gap_features: Ints, priors: Floats, is_end: Floats, order: Ints, weights: Floats) -> None:
    """Fit `weights` in place by AdaGrad, visiting the gaps in the given order. That of RARE stays 0."""
    squared_errors = np.ones(len(weights))
    for gap in order:
        log_odds = priors[gap] + weights[gap_features[gap]].sum()
        error = 1 / (1 + np.exp(-log_odds)) - is_end[gap]
        for feature in gap_features[gap]:
            if feature != RARE:
                squared_errors[feature] += error**2
                gradient = error + DECAY * weights[feature]
                weights[feature] -= LEARNING_RATE * gradient / np.sqrt(squared_errors[feature])
