"""What is certain in a language's messages: what its words govern, and how neighbouring words are respelled.

A grammar's folder states them, and what it leaves out of the counts is learned from the treebank.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, field, fields
from decimal import Decimal
from functools import cached_property
from typing import Any

from fstmorph.fst import Transducer
from fstmorph.messages.counts import Counts, CountTables
from fstmorph.messages.governors import Complements, Governors, WordsByTag, features_by_word
from fstmorph.messages.language import Customs, Language
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays
from fstmorph.text.features import Features, features_of
from fstmorph.text.tags import Tag

SOUNDS = "sounds"  # the transducer's name
# The settings that are saved only where a language has them.
OPTIONAL = (
    *("declensions", "possessives", "links", "complements", "names", "months", "feminines"),
    *("attribute", "objectless", "joins_as_you"),
)


@frozen(slots=True)
class WordLists:
    """Words, in small letters, that change what a rule does. docs/messages.md describes each list."""

    labels: frozenset[str] = frozenset()
    measures: frozenset[str] = frozenset()
    fractions: frozenset[str] = frozenset()
    units: frozenset[str] = frozenset()
    adverbial_nouns: frozenset[str] = frozenset()
    approximators: frozenset[str] = frozenset()
    correlatives: frozenset[str] = frozenset()
    expletives: frozenset[str] = frozenset()
    collectives: frozenset[str] = frozenset()
    mandatives: frozenset[str] = frozenset()
    people: frozenset[str] = frozenset()
    tolerated: frozenset[str] = frozenset()
    presentatives: frozenset[str] = frozenset()
    times: frozenset[str] = frozenset()
    locatives: frozenset[str] = frozenset()
    clitics: frozenset[str] = frozenset()
    copulas: frozenset[str] = frozenset()
    degrees: frozenset[str] = frozenset()
    agents: frozenset[str] = frozenset()
    intransitives: frozenset[str] = frozenset()
    containers: frozenset[str] = frozenset()


WORD_LISTS = tuple(word_list.name for word_list in fields(WordLists))


@frozen(eq=False)
class Rules:
    """A language's rules. A model that knows nothing of its language has the empty ones.

    Attributes:
        code: The language's code in CLDR, or an empty string.
        counts: What each plural category asks of the words that it governs.
        numbers: The words that count as numerals do, each with a number that takes the same forms.
        lemmas: For a lemma as a writer types it, the treebank's lemma, and after a colon the features that it means.
        declensions: By the features of a determiner, or `none`, the grammar's features for the adjectives after it.
        possessives: For each possessive that agrees with its noun, the features of the owners that it is for.
        links: By the features that they ask of what follows, prepositions and conjunctions.
        complements: By a link, and then by the features that they ask for, the words that govern it.
        names: By their features, first names and titles.
        months: By the features that they have after the number of a day, the months.
        feminines: For the masculine of a noun, or for its ending after a hyphen, the feminine.
        attribute: The features of a phrase that depends on the noun before it, or an empty string.
        objectless: The features of a verb that follows a thing and has no object, or an empty string.
        joins_as_you: Whether a subject such as `Ann and you` is of the second person.
        counts_last_noun: Whether a numeral counts the last of several nouns in a row, and not the first.
        backshifts: Whether reported speech follows its verb into the past.
        words: The words that are exceptions.
        saved_customs: What CLDR said of the language when the rules were saved.
        sounds: From two neighbouring words to how they are written.
    """

    code: str = ""
    counts: Counts = field(default_factory=dict)
    numbers: Mapping[str, int] = field(default_factory=dict)
    lemmas: Mapping[str, str] = field(default_factory=dict)
    counts_last_noun: bool = False
    backshifts: bool = False
    words: WordLists = WordLists()
    sounds: Transducer | None = None
    declensions: Mapping[str, str] = field(default_factory=dict)
    possessives: Mapping[str, Sequence[str]] = field(default_factory=dict)
    links: WordsByTag = field(default_factory=dict)
    complements: Complements = field(default_factory=dict)
    names: WordsByTag = field(default_factory=dict)
    months: WordsByTag = field(default_factory=dict)
    feminines: Mapping[str, str] = field(default_factory=dict)
    attribute: str = ""
    objectless: str = ""
    joins_as_you: bool = False
    saved_customs: Customs | None = None

    def __bool__(self) -> bool:
        return bool(self.code or self.sounds)

    @cached_property
    def language(self) -> Language | None:
        return Language(self.code, self.saved_customs) if self.code else None

    @property
    def facts(self) -> dict[str, Any]:
        """What `fstmorph info` shows of the rules."""
        counts = {category: " or ".join(roles.get("noun", ["any"])) for category, roles in self.counts.items()}
        facts = {"language": self.code, "counts": counts, "sound_rules": self.sounds is not None}
        return {name: fact for name, fact in facts.items() if fact}

    @cached_property
    def tables(self) -> CountTables:
        return CountTables(self.counts, self.language)

    @cached_property
    def governors(self) -> Governors:
        return Governors(self.links, self.complements)

    @cached_property
    def features_by_name(self) -> Mapping[str, Features]:
        return features_by_word(self.names)

    @cached_property
    def features_of_attribute(self) -> Features:
        return features_of(Tag.parse(self.attribute))

    @cached_property
    def features_by_month(self) -> Mapping[str, Features]:
        return features_by_word(self.months)

    @cached_property
    def features_of_objectless(self) -> Features:
        return features_of(Tag.parse(self.objectless))

    def class_of(self, number: Decimal) -> Hashable:
        """Return what is equal for two numbers that the scorer and the counts treat alike."""
        if self.language is None or self.tables.has_own_table(number):
            return number.as_tuple()
        return self.language.sample_like(number)

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        """Return the settings and the arrays that a model's folder holds."""
        settings = {
            "code": self.code,
            "customs": self.language.customs if self.language else None,
            "counts": self.counts,
            "numbers": self.numbers,
            "lemmas": self.lemmas,
            "counts_last_noun": self.counts_last_noun,
            "backshifts": self.backshifts,
            "words": {name: sorted(words) for name, words in asdict(self.words).items()},
            "symbols": self.sounds.symbols.names if self.sounds else None,
        }
        settings |= {name: getattr(self, name) for name in OPTIONAL if getattr(self, name)}
        return settings, self.sounds.to_arrays(SOUNDS) if self.sounds else {}

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays) -> "Rules":
        """Rebuild what `to_data` gave."""
        return Rules(
            settings["code"],
            settings["counts"],
            settings["numbers"],
            settings["lemmas"],
            settings["counts_last_noun"],
            settings["backshifts"],
            WordLists(**{name: frozenset(words) for name, words in settings["words"].items()}),
            Transducer.from_arrays(SOUNDS, settings["symbols"], arrays) if settings["symbols"] else None,
            saved_customs=settings.get("customs"),
            **{name: settings[name] for name in OPTIONAL if name in settings},
        )
