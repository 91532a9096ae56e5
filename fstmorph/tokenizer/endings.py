"""Where sentences end.

By the rules, one ends after a stop and any closers, unless a small letter follows. A corpus adds weights for the
tokens around each gap, by logistic regression, and so finds the ends that have no stop or that hide in an abbreviation.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from fstmorph.kernels import Floats, Ints, kernel
from fstmorph.tokenizer.scanner import Kind
from fstmorph.tokenizer.tokens import Token

RULE_WEIGHT = 3.0
LEAST_COUNT, LEAST_WEIGHT = 2, 0.06
EPOCHS, LEARNING_RATE, DECAY = 12, 0.25, 2e-4
CONTEXT = 3  # tokens on each side of a gap
NONE = Token("", 0, Kind.TOKEN, "")


def score(before: Sequence[Token], after: Sequence[Token], weights: Mapping[str, float]) -> float:
    """The log odds that the sentence `before` ends here."""
    if not _is_candidate(before, after):
        return -np.inf
    return _by_rule(before, after) + (sum(weights.get(own, 0) for own in _features(before, after)) if weights else 0)


def _is_candidate(before: Sequence[Token], after: Sequence[Token]) -> bool:
    last, following = before[-1], after[0]
    if not last.space:  # only Chinese and the like go on at once
        return (
            has_stop(before)
            and following.kind not in (Kind.STOP, Kind.CLOSER)
            and not (last.form + following.form).isascii()
        )
    return not (last.form.isalpha() and following.form.islower())


def has_stop(tokens: Sequence[Token]) -> bool:
    return next((token.kind for token in reversed(tokens[-5:]) if token.kind != Kind.CLOSER), None) == Kind.STOP


def _by_rule(before: Sequence[Token], after: Sequence[Token]) -> float:
    return RULE_WEIGHT if has_stop(before) and not after[0].form[0].islower() else -RULE_WEIGHT


def _features(before: Sequence[Token], after: Sequence[Token]) -> list[str]:
    window = [*[NONE] * CONTEXT, *before[-CONTEXT:]][-CONTEXT:] + [*after, *[NONE] * CONTEXT][:CONTEXT]
    (_, shape3), (far, shape2), (last, shape1), (new, next1), (later, next2), (_, next3) = (
        _seen(own.form) for own in window
    )
    length, first, case = len(before).bit_length(), _seen(before[0].form)[0], after[0].form[0].isupper()
    kinds = f"{window[1].kind[0]}{window[2].kind[0]}{bool(before[-1].space)}{_by_rule(before, after) > 0}"
    features = [
        *(
            kinds,
            f"{kinds} {next1}",
            last,
            f"{last} {next1}",
            f"{far} {last}",
            f"{far} {last} {case}",
            f"{shape2} {last} {next1}",
        ),
        *(
            f"{new} {case}",
            f"{new} {case} {kinds}",
            f"{new} {case} {shape1}",
            f"{last} {new} {case}",
            f"{new} {later} {case}",
        ),
        *(
            f"{shape1} {next1}",
            f"{shape2} {shape1} {next1} {next2}",
            f"{shape3} {shape2} {shape1} {kinds}",
            f"{next1} {later}",
        ),
        *(
            f"{next1} {next2} {next3} {kinds}",
            f"{length} {kinds} {case}",
            f"{length} {shape1} {next1}",
            f"{first} {length} {case} {kinds}",
        ),
    ]
    return [f"{index} {own}" for index, own in enumerate(features)]


@lru_cache(1 << 16)
def _seen(form: str) -> tuple[str, str]:
    """A token's plain spelling and its shape."""
    kinds = "".join(
        "A" if own.isupper() else "a" if own.isalpha() else "0" if own.isdigit() else own for own in form[:40]
    )
    return re.sub(r"\d", "0", form[:12].lower()), re.sub(
        r"(.)\1+", r"\1\1", kinds.replace("aa", "a").replace("aa", "a")
    )[:7]


def learn(paragraphs: Iterable[Sequence[Sequence[Token]]]) -> dict[str, float]:
    """From paragraphs of sentences."""
    gaps = []
    for sentences in paragraphs:
        for own, following in zip(sentences, [*sentences[1:], []], strict=True):
            tokens = [*own, *following[:CONTEXT]]
            for stop in range(1, min(len(own) + 1, len(tokens))):
                if _is_candidate(before := tokens[:stop], after := tokens[stop : stop + CONTEXT]):
                    gaps.append((_features(before, after), _by_rule(before, after), stop == len(own)))
    if not gaps:
        return {}
    features, priors, ends = zip(*gaps, strict=True)
    counts = Counter(name for own in features for name in own)
    numbers = {name: number for number, name in enumerate((name for name in counts if counts[name] >= LEAST_COUNT), 1)}
    rows, weights = np.array([[numbers.get(name, 0) for name in own] for own in features]), np.zeros(len(numbers) + 1)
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
