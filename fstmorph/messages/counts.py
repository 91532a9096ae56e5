"""What a number asks of the words that it governs.

Each plural category has a table, and so may a particular number. In a language with cases, a table may hold only for
some phrases. Russian's `few` takes a plural, but a genitive singular where the phrase is a subject:

    few              noun: Number=Plur               в 2 файлах
    few Case=Nom     noun: Case=Gen|Number=Sing      2 файла
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from fstmorph.messages.language import Language
from fstmorph.text.features import Features, features_of
from fstmorph.text.tags import Tag

ROLES = ("noun", "modifier", "verb")  # of the words that a count governs
FORMS = "forms"  # beside the roles: nouns that have a form of their own when counted, each as `lemma form`
CASE = "case"

# By a category or a number, with any condition after a space; and then by role: the tags of which a word must have one.
Counts = Mapping[str, Mapping[str, list[str]]]


class _Table(NamedTuple):
    condition: Features  # what the phrase must have
    roles: Mapping[str, tuple[Features, ...]]
    forms: Mapping[str, str]

    def holds_for(self, phrase: Features) -> bool:
        return all(not values.isdisjoint(phrase.get(name, ())) for name, values in self.condition.items())


class CountTables:
    """Looks up one language's tables.

    A *phrase* is given as the features that its noun would have if it weren't counted.
    """

    def __init__(self, counts: Counts, language: Language | None) -> None:
        self._language = language
        self._tables: defaultdict[str, list[_Table]] = defaultdict(list)
        for key, entries in counts.items():
            name, _, condition = key.partition(" ")
            roles = {role: tuple(map(_features, entries[role])) for role in ROLES if role in entries}
            forms = dict(pair.split(" ", 1) for pair in entries.get(FORMS, ()))
            self._tables[name].append(_Table(_features(condition), roles, forms))
        self.depend_on_phrase = any(table.condition for tables in self._tables.values() for table in tables)

    def demands(self, number: Decimal | None, role: str, phrase: Features | None = None) -> tuple[Features, ...]:
        """Return the features of which a word in this role must have one set. There are none if nothing is certain.

        A noun or a modifier has its phrase's case, unless a table gives another. With no phrase, any table may hold.
        """
        tables = [table for table in self._tables_for(number, phrase) if role in table.roles]
        if phrase is None:
            # They come with the most particular first, and one with no condition hides the rest.
            stop = next((index + 1 for index, table in enumerate(tables) if not table.condition), 0)
            return tuple(option for table in tables[:stop] for option in table.roles[role])
        options = tables[0].roles[role] if tables else ()
        if role == "verb" or CASE not in phrase:
            return options
        return tuple({CASE: phrase[CASE], **option} for option in options)

    def demands_before(self, number: Decimal, phrase: Features | None) -> tuple[Features, ...]:
        """Return the demands on a modifier that stands before the numeral, where no table for a phrase reaches."""
        options = self.demands(number, "modifier", {})
        return tuple({**option, CASE: phrase[CASE]} for option in options) if phrase and CASE in phrase else options

    def form_of(self, lemma: str, number: Decimal, phrase: Features) -> str:
        """Return the form that a noun has only when it is counted, or an empty string."""
        tables = (table for table in self._tables_for(number, phrase) if "noun" in table.roles)
        table = next(tables, None)
        return table.forms.get(lemma, "") if table else ""

    def has_own_table(self, number: Decimal) -> bool:
        """Tell whether a number is treated apart from the others of its category."""
        return str(abs(number)) in self._tables

    def _tables_for(self, number: Decimal | None, phrase: Features | None) -> Sequence[_Table]:
        """Return the tables that hold: those with more conditions first, and a number's before its category's."""
        if self._language is None or number is None:
            return ()
        tables = [*self._tables.get(str(abs(number)), ()), *self._tables.get(self._language.category(number), ())]
        holding = [table for table in tables if phrase is None or table.holds_for(phrase)]
        return sorted(holding, key=lambda table: -len(table.condition))


def _features(text: str) -> Features:
    return features_of(Tag.parse(text))
