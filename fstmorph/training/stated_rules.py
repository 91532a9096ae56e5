"""The rules for messages that a grammar's folder states: its language, its `messages` file and its `sounds`."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from fstmorph.fst import Transducer
from fstmorph.grammar.process import compile_project
from fstmorph.grammar.project import Project
from fstmorph.grammar.toml_files import check_keys, place_in_toml, read_toml
from fstmorph.messages.counts import FORMS, ROLES, Counts
from fstmorph.messages.feminines import ENDING_MARK
from fstmorph.messages.language import CATEGORIES, Language, checked_code
from fstmorph.messages.rules import WORD_LISTS, Rules, WordLists
from fstmorph.messages.sounds import JOIN, SPACE
from fstmorph.runtime.errors import GrammarError, InputError, Place
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import AGREEING, features_of
from fstmorph.text.tags import Tag

SWITCHES = ("counts_last_noun", "backshifts", "joins_as_you")
TABLES = (
    *("counts", "numbers", "lemmas", "feminines", "declensions", "possessives"),
    *("links", "complements", "names", "months", "words"),
)
KEYS = (*SWITCHES, "attribute", "objectless", *TABLES)
GOVERNED = ("case", "mood", "verbform")  # what a link or a governor may ask for
NUMBERS = re.compile(r"[0-9]+( [0-9]+)*")  # the key of a table for particular numbers

_PlaceOf = Callable[[str], Place]


def stated_rules(project: Project) -> Rules:
    """Read and compile what the project says of messages.

    Raises:
        GrammarError: The language is unknown, or a file is malformed.
    """
    try:
        code = checked_code(project.language, project.place_of("language")) if project.language else ""
    except InputError as error:
        raise GrammarError(error.problem, error.place) from None
    rules = Rules(code, sounds=_compiled_sounds(project) if project.sounds else None)
    if project.messages is None:
        return rules
    if not code:
        raise GrammarError('counts need a language. Add a line such as language = "en".', project.place_of("messages"))

    table, lines = read_toml(project.messages)

    def place_of(key: str) -> Place:
        return place_in_toml(key, project.messages, lines)

    check_keys(table, KEYS, "the file", place_of)
    for key in SWITCHES:
        if not isinstance(table.get(key, False), bool):
            raise GrammarError(f"{key} must be true or false.", place_of(key))
    return replace(
        rules,
        counts=_counts(table.get("counts", {}), Language(code), place_of),
        numbers=_numbers(table.get("numbers", {}), place_of),
        lemmas=_text_table(table.get("lemmas", {}), "lemmas", place_of),
        declensions=_text_table(table.get("declensions", {}), "declensions", place_of),
        possessives=_possessives(table.get("possessives", {}), place_of),
        words=_word_lists(table.get("words", {}), place_of),
        links=_words_by_tag(table.get("links", {}), "links", GOVERNED, place_of),
        complements=_complements(table.get("complements", {}), place_of),
        names=_words_by_tag(table.get("names", {}), "names", ("gender", "number"), place_of),
        months=_words_by_tag(table.get("months", {}), "months", ("number", "case"), place_of),
        feminines=_feminines(table.get("feminines", {}), place_of),
        attribute=_single_tag(table, "attribute", "Case=Gen", place_of),
        objectless=_single_tag(table, "objectless", "VerbForm=Part", place_of),
        **{key: table.get(key, False) for key in SWITCHES},
    )


def _compiled_sounds(project: Project) -> Transducer:
    sounds = Project(
        project.sounds,
        dialect=project.dialect,
        encoding=project.encoding,
        time_limit=project.time_limit,
        memory_limit=project.memory_limit,
    )
    transducer = compile_project(sounds, meanwhile=lambda: None).transducer
    if transducer.readable.isdisjoint((SPACE, JOIN)):
        problem = f'no sound rule names "{SPACE}" or "{JOIN}", one of which stands between the two words.'
        raise GrammarError(f"{problem} Put it in each rule's context.", Place(os.fspath(project.sounds[-1])))
    return transducer


def _texts(value: Any, key: str, place_of: _PlaceOf) -> list[str]:
    texts = [value] if isinstance(value, str) else value
    if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
        raise GrammarError(f"{key} must be text in quotes, or a list of such.", place_of(key))
    return texts


def _counts(table: Any, language: Language, place_of: _PlaceOf) -> Counts:
    """Read the tables of categories and of numbers, such as `[counts."2 3 4"]`, and those for phrases within them."""
    categories = [category for category in CATEGORIES if category in language.categories]
    of_numbers = [key for key in table if NUMBERS.fullmatch(key)] if isinstance(table, Mapping) else []
    check_keys(table, [*categories, *of_numbers], "counts", place_of)
    counts: dict[str, dict[str, list[str]]] = {}
    for key, entries in table.items():
        conditions = [condition for condition in entries if "=" in condition] if isinstance(entries, Mapping) else []
        check_keys(entries, [*ROLES, FORMS, *conditions], key, place_of)
        plain = {name: value for name, value in entries.items() if name not in conditions}
        for name in key.split():
            if plain:
                counts[name] = _count_table(plain, key, place_of)
            for condition in conditions:
                _check_agrees(condition, place_of)
                counts[f"{name} {condition}"] = _count_table(entries[condition], condition, place_of)
    return counts


def _count_table(table: Any, name: str, place_of: _PlaceOf) -> dict[str, list[str]]:
    check_keys(table, [*ROLES, FORMS], name, place_of)
    entries = {role: _texts(table[role], role, place_of) for role in ROLES if role in table}
    for text in (text for texts in entries.values() for text in texts):
        _check_agrees(text, place_of)
    if FORMS in table:
        entries[FORMS] = [f"{lemma} {form}" for lemma, form in _text_table(table[FORMS], FORMS, place_of).items()]
    return entries


def _check_agrees(tag: str, place_of: _PlaceOf) -> None:
    if AGREEING.isdisjoint(features_of(Tag.parse(tag))):
        raise GrammarError(f"{tag!r} has no feature that agrees, such as Number=Plur.", place_of(tag))


def _text_table(table: Any, name: str, place_of: _PlaceOf) -> dict[str, str]:
    if not (isinstance(table, Mapping) and all(isinstance(text, str) and text for text in table.values())):
        raise GrammarError(f'{name} must be a table of lines such as word = "text".', place_of(name))
    return {normalize(word): normalize(text) for word, text in table.items()}


def _possessives(table: Any, place_of: _PlaceOf) -> dict[str, list[str]]:
    if not isinstance(table, Mapping):
        problem = 'possessives must be a table of lines such as unser = "Number=Plur|Person=1".'
        raise GrammarError(problem, place_of("possessives"))
    owners_by_word = {normalize(word).lower(): _texts(owners, word, place_of) for word, owners in table.items()}
    for owners in owners_by_word.values():
        for owner in filter(None, owners):  # an empty one fits any owner
            _check_agrees(owner, place_of)
    return owners_by_word


def _check_has(tag: str, names: Sequence[str], place: Place) -> None:
    if features_of(Tag.parse(tag)).keys().isdisjoint(names):
        raise GrammarError(f"{tag!r} must have a feature for {' or '.join(names)}.", place)


def _single_tag(table: Mapping[str, Any], key: str, example: str, place_of: _PlaceOf) -> str:
    """Read a setting that is one tag, which must have the example's feature."""
    tag = table.get(key, "")
    if not isinstance(tag, str):
        raise GrammarError(f'{key} must be features in quotes, such as "{example}".', place_of(key))
    if tag:
        _check_has(tag, list(features_of(Tag.parse(example))), place_of(key))
    return tag


def _feminines(table: Any, place_of: _PlaceOf) -> dict[str, str]:
    feminines = _text_table(table, "feminines", place_of)
    for masculine, feminine in feminines.items():
        if masculine.startswith(ENDING_MARK) != feminine.startswith(ENDING_MARK):
            problem = f"{masculine} and {feminine} must both be words, or both be endings that start with a hyphen."
            raise GrammarError(problem, place_of(masculine))
    return {masculine.lower(): feminine.lower() for masculine, feminine in feminines.items()}


def _words_by_tag(table: Any, name: str, features: Sequence[str], place_of: _PlaceOf) -> dict[str, str]:
    """Read a table whose keys are features, and whose values are lists of words. No word may be in two lists."""
    if not isinstance(table, Mapping):
        raise GrammarError(f'{name} must be a table of lines such as "Feature=Value" = "word word".', place_of(name))
    tags_by_word: dict[str, str] = {}
    words_by_tag = {}
    for tag, texts in table.items():
        _check_has(tag, features, place_of(tag))
        words = _words_in(texts, tag, place_of)
        for word in words:
            if tags_by_word.setdefault(word, tag) != tag:
                problem = f"in {name}, {word!r} is under both {tags_by_word[word]} and {tag}. List it once."
                raise GrammarError(problem, place_of(name))
        words_by_tag[tag] = " ".join(words)
    return words_by_tag


def _complements(table: Any, place_of: _PlaceOf) -> dict[str, dict[str, str]]:
    if not isinstance(table, Mapping):
        raise GrammarError("complements must be tables such as [complements.none].", place_of("complements"))
    return {normalize(links).lower(): _words_by_tag(table[links], links, GOVERNED, place_of) for links in table}


def _words_in(value: Any, key: str, place_of: _PlaceOf) -> list[str]:
    return normalize(" ".join(_texts(value, key, place_of))).lower().split()


def _numbers(table: Any, place_of: _PlaceOf) -> dict[str, int]:
    if not isinstance(table, Mapping):
        raise GrammarError("numbers must be a table of lines such as both = 2.", place_of("numbers"))
    for word, number in table.items():
        if type(number) is not int:  # isinstance would let True pass
            raise GrammarError(f"the number for {word!r} must be whole, and have no quotes.", place_of(word))
    # The `M` of `2.5M` keeps its capital.
    return {normalize(word if len(word) == 1 else word.lower()): number for word, number in table.items()}


def _word_lists(table: Any, place_of: _PlaceOf) -> WordLists:
    check_keys(table, WORD_LISTS, "words", place_of)
    return WordLists(**{name: frozenset(_words_in(words, name, place_of)) for name, words in table.items()})
