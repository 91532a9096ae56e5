"""Where sentences end.

By the rules, one ends after a stop and any closers, unless a small letter follows. A corpus adds weights for the
tokens around each gap, by logistic regression, and so finds the ends that have no stop or that hide in an abbreviation.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, kernel
from fstmorph.text.tokenizer.scanner import Kind
from fstmorph.text.tokenizer.tokens import Token

RULE_WEIGHT = 3.0
LEAST_COUNT, LEAST_WEIGHT = 2, 0.06
EPOCHS, LEARNING_RATE, DECAY = 12, 0.25, 2e-4
CONTEXT = 3  # tokens on each side of a gap
STOP_REACH = 5  # a stop and its closers
NONE = Token("", 0, Kind.TOKEN, "")
# A gap's fields: the plain spelling and the shape of each token around it, from the left, and then four more.
FIELDS = (
    *("third", "shape3", "far", "shape2", "last", "shape1", "new", "next1", "later", "next2", "latest", "next3"),
    *("length", "first", "case", "kinds"),
)
TEMPLATES = [
    template.split()
    for template in (
        *("kinds", "kinds next1", "last", "last next1", "far last", "far last case", "shape2 last next1"),
        *("new case", "new case kinds", "new case shape1", "last new case", "new later case"),
        *("shape1 next1", "shape2 shape1 next1 next2", "shape3 shape2 shape1 kinds", "next1 later"),
        *("next1 next2 next3 kinds", "length kinds case", "length shape1 next1", "first length case kinds"),
    )
]


def is_candidate(before: Sequence[Token], after: Sequence[Token]) -> bool:
    last, following = before[-1], after[0]
    if not last.space:  # only Chinese and the like go on at once
        return (
            _has_stop(before)
            and following.kind not in (Kind.STOP, Kind.CLOSER)
            and not (last.form + following.form).isascii()
        )
    return not (last.form.isalpha() and following.form.islower())


def _has_stop(tokens: Sequence[Token]) -> bool:
    return (
        next((token.kind for token in reversed(tokens[-STOP_REACH:]) if token.kind != Kind.CLOSER), None) == Kind.STOP
    )


def by_rule(before: Sequence[Token], after: Sequence[Token]) -> float:
    return RULE_WEIGHT if _has_stop(before) and not after[0].form[0].islower() else -RULE_WEIGHT


def features(before: Sequence[Token], after: Sequence[Token]) -> list[str]:
    window = [*[NONE] * CONTEXT, *before[-CONTEXT:]][-CONTEXT:] + [*after, *[NONE] * CONTEXT][:CONTEXT]
    values = [
        *(value for token in window for value in _seen(token.form)),
        *(str(len(before).bit_length()), _seen(before[0].form)[0], str(after[0].form[0].isupper())),
        kinds_name(window[1].kind, window[2].kind, bool(before[-1].space), by_rule(before, after) > 0),
    ]
    fields = dict(zip(FIELDS, values, strict=True))
    return [f"{index} {' '.join(map(fields.__getitem__, own))}" for index, own in enumerate(TEMPLATES)]


def kinds_name(far: Kind, last: Kind, has_space: bool, ends_by_rule: bool) -> str:
    return f"{far[0]}{last[0]}{has_space}{ends_by_rule}"


def seen(form: str) -> tuple[str, str]:
    """A token's plain spelling and its shape."""
    if form.isascii() and form.isalpha() and form[1:].islower():
        return form[:12].lower(), "a" * (1 + (len(form) > 4)) if form[0].islower() else "Aa" + "a" * (len(form) > 5)
    kinds = "".join("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in form[:40])
    shape = re.sub(r"(.)\1+", r"\1\1", kinds.replace("aa", "a").replace("aa", "a"))
    return re.sub(r"\d", "0", form[:12].lower()), shape[:7]


_seen = lru_cache(1 << 14)(seen)


def learn(paragraphs: Iterable[Sequence[Sequence[Token]]]) -> dict[str, float]:
    """From paragraphs of sentences."""
    gaps = []
    for sentences in paragraphs:
        for own, following in zip(sentences, [*sentences[1:], []], strict=True):
            tokens = [*own, *following[:CONTEXT]]
            for stop in range(1, min(len(own) + 1, len(tokens))):
                if is_candidate(before := tokens[:stop], after := tokens[stop : stop + CONTEXT]):
                    gaps.append((features(before, after), by_rule(before, after), stop == len(own)))
    if not gaps:
        return {}
    named, priors, ends = zip(*gaps, strict=True)
    counts = Counter(name for own in named for name in own)
    numbers = {name: number for number, name in enumerate((name for name in counts if counts[name] >= LEAST_COUNT), 1)}
    rows, weights = np.array([[numbers.get(name, 0) for name in own] for own in named]), np.zeros(len(numbers) + 1)
    order = np.concatenate([np.random.default_rng(epoch).permutation(len(rows)) for epoch in range(EPOCHS)])
    _fit(rows, np.array(priors), np.array(ends, float), order, weights)
    return {
        name: round(weights[number].item(), 2)
        for name, number in numbers.items()
        if abs(weights[number]) >= LEAST_WEIGHT
    }


@kernel
def _fit(rows: Ints, priors: Floats, ends: Floats, order: Ints, weights: Floats) -> None:
    """AdaGrad. Feature 0 stands for the rare ones, and has no weight."""
    squares = np.ones(len(weights))
    for row in order:
        error = 1 / (1 + np.exp(-priors[row] - weights[rows[row]].sum())) - ends[row]
        for feature in rows[row]:
            if feature:
                squares[feature] += error**2
                weights[feature] -= LEARNING_RATE * (error + DECAY * weights[feature]) / np.sqrt(squares[feature])
