"""Learning from a treebank what each plural category asks of the words that a numeral governs.

Hungarian shows a singular after every numeral, and Russian a genitive singular after `2` but a plural after `5`. Only
what nearly always holds is kept, since it becomes a rule.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from fstmorph.context.agreement.controllers import Controllers
from fstmorph.messages.counts import ROLES
from fstmorph.messages.language import WHOLE_SAMPLES, Language
from fstmorph.messages.rules import Rules
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import POS, conflict, features_of, has_value, only_features
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.spacing import has_space_after
from fstmorph.text.tags import Tag

# These are judgements.
LEAST_EXAMPLES = 8  # of a category in one role
LEAST_SHARE = 0.85  # of those that must have one number, or one of the usual pairs of number and case
LEAST_PAIR_SHARE = 0.04  # for a pair of number and case to be a usual one
LEAST_WORD_EXAMPLES = 3  # of a number word
LONGEST_PHRASE = 4  # in words after the numeral, in a corpus with no trees


class _Example(NamedTuple):
    """A numeral, and the tags of the words that it governs."""

    numeral: str
    tags: dict[str, list[Tag]]  # by role
    is_last_noun: bool | None  # whether the counted noun is the last of several in a row; None if it is alone


def with_learned_counts(rules: Rules, sentences: Sequence[Sentence]) -> Rules:
    """Return the rules with what the corpus shows of the categories, unless they state their own."""
    language = rules.language
    if language is None or rules.counts:
        return rules
    examples = [example for sentence in sentences for example in _examples(sentence.words)]
    by_category: defaultdict[str, list[_Example]] = defaultdict(list)
    by_word: defaultdict[str, list[_Example]] = defaultdict(list)
    for example in examples:
        number = language.number_in(example.numeral)
        if number is None and example.numeral in rules.numbers:
            number = Decimal(rules.numbers[example.numeral])
        if number is not None:
            by_category[language.category(number)].append(example)
        elif example.numeral.isalpha():
            by_word[example.numeral].append(example)

    counts = {category: _demands(of_category) for category, of_category in by_category.items()}
    counts = {category: demands for category, demands in counts.items() if "noun" in demands}
    # Few texts write `1` in digits. Where the others take a plural, it takes the singular.
    singulars = (word.tag for sentence in sentences for word in sentence if has_value(word.tag, "number", "sing"))
    if counts and "one" in language.categories - counts.keys() and (singular := next(singulars, None)):
        counts["one"] = {role: [str(only_features(singular, {"number"}))] for role in ROLES}
    learned = replace(rules, counts=counts)
    alike = {word: _number_like(of_word, learned, language) for word, of_word in by_word.items()}
    numbers = {word: like for word, like in alike.items() if like is not None}
    orders = Counter(example.is_last_noun for example in examples)
    counts_last_noun = rules.counts_last_noun or orders[True] > orders[False]
    return replace(learned, numbers={**numbers, **rules.numbers}, counts_last_noun=counts_last_noun)


def _examples(words: Sequence[Word]) -> Iterator[_Example]:
    has_tree = all(word.head is not None and word.head < len(words) for word in words)
    for position, word in enumerate(words):
        stands_free = has_space_after(word) and (
            position == 0 or not has_value(words[position - 1].tag, POS, "num", "sym")
        )
        if not (has_value(word.tag, POS, "num") and stands_free):
            continue
        noun = _noun_in_tree(words, position) if has_tree else _next_noun(words, position)
        if noun is None:
            continue
        tags = {"noun": [words[noun].tag]}
        tags["modifier"] = [other.tag for other in words[position + 1 : noun] if has_value(other.tag, POS, "adj")]
        if has_tree and (controllers := Controllers(words)).conjunction_of(noun) is None:
            verbs = (at for at, other in enumerate(words) if has_value(other.tag, "verbform", "fin"))
            tags["verb"] = [words[at].tag for at in verbs if controllers.subject_of(at) == noun]
        is_after_noun, is_before_noun = (_is_noun(words, at) for at in (noun - 1, noun + 1))
        is_last_noun = None if is_after_noun == is_before_noun else is_after_noun
        yield _Example(normalize(word.form).lower(), tags, is_last_noun if has_tree else None)


def _is_noun(words: Sequence[Word], position: int) -> bool:
    return position < len(words) and has_value(words[position].tag, POS, "noun")


def _noun_in_tree(words: Sequence[Word], numeral: int) -> int | None:
    noun = words[numeral].head
    if noun is None or noun < numeral or not words[numeral].relation.startswith("nummod") or not _is_noun(words, noun):
        return None
    is_abbreviation = "abbr" in features_of(words[noun].tag) or len(words[noun].form) <= 2
    return None if is_abbreviation or words[noun].relation.startswith(("compound", "amod")) else noun


def _next_noun(words: Sequence[Word], numeral: int) -> int | None:
    for position in range(numeral + 1, min(len(words), numeral + 1 + LONGEST_PHRASE)):
        if _is_noun(words, position):
            return None if _is_noun(words, position + 1) else position
        if not has_value(words[position].tag, POS, "adj"):
            break
    return None


def _demands(examples: Sequence[_Example]) -> dict[str, list[str]]:
    """Return, by role, the tags of which nearly every word has one. A role is left out where there are none such."""
    demands = {}
    for role in ROLES:
        tags = [tag for example in examples for tag in example.tags.get(role, ()) if "number" in features_of(tag)]
        if len(tags) < LEAST_EXAMPLES:
            continue
        [(number, count)] = Counter(only_features(tag, {"number"}) for tag in tags).most_common(1)
        pairs = Counter(only_features(tag, {"number", "case"}) for tag in tags)
        usual = {pair: count for pair, count in pairs.most_common() if count >= LEAST_PAIR_SHARE * len(tags)}
        has_cases = all("case" in features_of(pair) for pair in usual)
        is_as_in_nominative = any(has_value(pair, "case", "nom") and pair.satisfies(number) for pair in usual)
        if count >= LEAST_SHARE * len(tags) and (is_as_in_nominative or not has_cases):
            demands[role] = [str(number)]
        elif has_cases and sum(usual.values()) >= LEAST_SHARE * len(tags):
            demands[role] = [str(pair) for pair in usual]
    if len(demands.get("noun", ())) == 1:  # with too few of their own, the others go as the noun does
        for role in ROLES:
            if sum(len(example.tags.get(role, ())) for example in examples) < LEAST_EXAMPLES:
                demands[role] = demands["noun"]
    return demands


def _number_like(examples: Sequence[_Example], rules: Rules, language: Language) -> int | None:
    """Return a number of the one category whose nouns are like those of a number word, or None if there is no such."""
    nouns = [features_of(tag) for example in examples for tag in example.tags["noun"]]
    if len(nouns) < LEAST_WORD_EXAMPLES:
        return None
    fitting = {}  # by what a category asks of its noun, the usual number of that category
    for number in map(int, reversed(WHOLE_SAMPLES)):
        demands = rules.tables.demands(Decimal(number), "noun")
        agreeing = sum(any(not conflict(noun, demand) for demand in demands) for noun in nouns)
        if agreeing >= LEAST_SHARE * len(nouns):
            fitting[tuple(frozenset(demand.items()) for demand in demands)] = number
    # A genitive singular is a singular too, but the category that asks for more is the word's.
    most_features = max((len(demands[0]) for demands in fitting), default=0)
    numbers = [number for demands, number in fitting.items() if len(demands[0]) == most_features]
    return numbers[0] if len(numbers) == 1 else None
