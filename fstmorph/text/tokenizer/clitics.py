"""Learning the endings of tokens that a treebank makes words of their own, such as `n't`.

A clitic alone may be no sure sign: `si` is one in `lavarsi`, but not in `classi`. So an ending may also take in the
last letters of the host, and the shortest ending that is reliable gets a rule: `rsi`, whose last two letters split off.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import regex

from fstmorph.text.tokenizer.rules import NO_LETTER, Rule
from fstmorph.text.tokenizer.scanner import HYPHEN, Kind
from fstmorph.text.tokenizer.special_cases import folded, pattern_for
from fstmorph.text.tokenizer.tokens import Token
from fstmorph.text.tokenizer.treebank import Treebank

# These values are judgements. All counts are of distinct forms.
LEAST_PRECISION = 0.8  # the share of the forms with an ending that must split in the same way
LEAST_FORMS = 3  # that must show an ending, unless it has an apostrophe
MOST_HOST_LETTERS = 3  # that an ending takes in before its clitic
SHORTEST_STEM = 2  # characters of a form that must be left before an ending

ANY_HOST = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(['’][\p{L}\p{M}]+)?"  # a word or number, which may have a clitic already
WORD_HOST = r"\p{L}[\p{L}\p{M}]+"  # for an ending with no apostrophe, which is a weaker sign
LETTERS = r"\p{L}[\p{L}\p{M}]*"
HYPHENATED = regex.compile(f"({LETTERS}){HYPHEN}({LETTERS})")


class _Split(NamedTuple):
    """How a treebank splits a form."""

    clitic_length: int  # 0 if there is no clitic
    is_multiword: bool  # whether the parts are words of one token, and not tokens of their own


class _Evidence(NamedTuple):
    """How many forms have each ending, and how many of those split in each way."""

    having: Counter[str]
    splitting: Counter[tuple[str, _Split]]


def clitic_rules(treebank: Treebank, tokens: Sequence[Token]) -> Iterator[Rule]:
    """Yield a rule for each ending that marks a clitic. `tokens` are what the rules so far find in the treebank."""
    evidence = _count_endings(_usual_splits(treebank, tokens))
    splits = _reliable_endings(evidence)
    _add_endings_by_analogy(splits, evidence)
    for ending, split in splits.items():
        stem = ANY_HOST if "'" in ending else WORD_HOST
        host = stem + pattern_for(ending[: -split.clitic_length])
        clitic = pattern_for(ending[-split.clitic_length :])
        if split.is_multiword:
            yield Rule(Kind.TOKEN, f"{host}(?P<clitic>{clitic})")
        else:
            yield Rule(Kind.TOKEN, f"{host}(?={clitic}{NO_LETTER})")


def hyphenated_clitic_rules(treebank: Treebank, tokens: Sequence[Token]) -> Iterator[Rule]:
    """Yield a rule for each word that a hyphen joins to its host, where the treebank makes `chama-se` two words."""
    are_split: defaultdict[str, dict[str, bool]] = defaultdict(dict)  # by the last part, and then by the host
    for token in tokens:
        if token.kind == Kind.TOKEN and not token.words and (match := HYPHENATED.fullmatch(token.form)):
            host, last = match.groups()
            are_split[folded(last)][folded(host)] = tuple(treebank.words(token)) == (host, last)
    for clitic, by_host in sorted(are_split.items()):
        if sum(by_host.values()) >= max(LEAST_FORMS, LEAST_PRECISION * len(by_host)):
            yield Rule(Kind.TOKEN, f"{LETTERS}{HYPHEN}(?P<clitic>{pattern_for(clitic)})")


def _usual_splits(treebank: Treebank, tokens: Sequence[Token]) -> dict[str, _Split]:
    """Return how the treebank mostly splits each form that the rules take for one word."""
    splits: defaultdict[str, Counter[_Split]] = defaultdict(Counter)
    for token in tokens:
        if token.kind != Kind.TOKEN or token.words or not regex.fullmatch(ANY_HOST, folded(token.form)):
            continue
        words = treebank.words(token)
        parts = words or treebank.pieces(token)
        # In `l'acqua` it is the first part that leans, so the second is no clitic.
        has_clitic = len(parts) == 2 and "".join(parts) == token.form and not folded(parts[0]).endswith("'")
        clitic_length = len(parts[1]) if has_clitic else 0
        splits[folded(token.form)][_Split(clitic_length, bool(words))] += 1
    return {form: max(counts, key=lambda split: counts[split]) for form, counts in splits.items()}


def _count_endings(usual_splits: Mapping[str, _Split]) -> _Evidence:
    """Count all endings of the forms, and those that are a form's clitic with up to a few letters before it."""
    evidence = _Evidence(Counter(), Counter())
    for form, split in usual_splits.items():
        longest = len(form) - SHORTEST_STEM
        evidence.having.update(form[-length:] for length in range(1, longest + 1))
        if split.clitic_length:
            for length in range(split.clitic_length, min(split.clitic_length + MOST_HOST_LETTERS, longest) + 1):
                evidence.splitting[form[-length:], split] += 1
    return evidence


def _reliable_endings(evidence: _Evidence) -> dict[str, _Split]:
    """Return the shortest endings whose forms nearly all split in one way, each with that way."""

    def shortest_then_commonest(candidate: tuple[str, _Split]) -> tuple[int, int]:
        ending, _ = candidate
        return len(ending), -evidence.splitting[candidate]

    splits: dict[str, _Split] = {}
    for ending, split in sorted(evidence.splitting, key=shortest_then_commonest):
        count = evidence.splitting[ending, split]
        is_attested = count >= LEAST_FORMS or "'" in ending
        is_precise = count >= LEAST_PRECISION * evidence.having[ending]
        if is_attested and is_precise and not _is_covered(ending, splits):
            splits[ending] = split
    return splits


def _add_endings_by_analogy(splits: dict[str, _Split], evidence: _Evidence) -> None:
    """Add to `splits` that what goes before one clitic may go before any, unless a form speaks against it.

    Only host ends and clitics of two or more letters are paired.
    """
    host_ends = {ending[: -split.clitic_length] for ending, split in splits.items()}
    long_host_ends = sorted(host_end for host_end in host_ends if len(host_end) > 1)
    long_clitics = [(ending, split) for ending, split in evidence.splitting if len(ending) == split.clitic_length > 1]
    for host_end, (clitic, split) in product(long_host_ends, long_clitics):
        ending = host_end + clitic
        is_uncontradicted = evidence.splitting[ending, split] == evidence.having[ending]
        if is_uncontradicted and not _is_covered(ending, splits):
            splits[ending] = split


def _is_covered(ending: str, splits: Mapping[str, _Split]) -> bool:
    """Tell whether this ending, or a shorter one that it ends in, has a rule already."""
    return ending.endswith(tuple(splits))
