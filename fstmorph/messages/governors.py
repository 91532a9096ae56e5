"""The words that ask something of what follows them: `mit` a dative, `warten auf` an accusative, `pour que` a mood.

A *link* is a preposition or a conjunction. It may ask for features by itself, or only as the complement of a verb,
a noun or an adjective, which is then its *governor*. A governor's direct object has no link.
"""

from collections.abc import Collection, Mapping

from fstmorph.text.features import Features, features_of
from fstmorph.text.tags import Tag

NO_LINK = "none"

WordsByTag = Mapping[str, str]  # by the features that they ask for, words with spaces between them
Complements = Mapping[str, WordsByTag]  # by links with spaces between them, the governors


def features_by_word(table: WordsByTag) -> dict[str, Features]:
    """Turn a table round: return the features of each of its words."""
    return {word: features_of(Tag.parse(tag)) for tag, words in table.items() for word in words.split()}


class Governors:
    """Looks up one language's tables. A word is given as all that it may be called: its form and its lemmas.

    Attributes:
        oblique_cases: All the cases that prepositions ask for.
    """

    def __init__(self, links: WordsByTag, complements: Complements) -> None:
        self._by_link = features_by_word(links)
        self._by_governor: dict[str, dict[str, Features]] = {}
        for key, governors in complements.items():
            features = features_by_word(governors)
            for link in key.split():
                # A table for one link goes before a table that it shares with others.
                earlier = self._by_governor.get(link, {})
                self._by_governor[link] = earlier | features if link == key else features | earlier
        asked = (features.get("case", frozenset()) for features in self._by_link.values())
        self.oblique_cases: frozenset[str] = frozenset().union(*asked) - {"nom"}

    def __bool__(self) -> bool:
        return bool(self._by_link or self._by_governor)

    def of_link(self, link: str) -> Features:
        """Return what a preposition or a conjunction asks for by itself."""
        return self._by_link.get(link, {})

    def has_governors(self, link: str) -> bool:
        return link in self._by_governor

    def of_complement(self, governor: Collection[str], link: str) -> Features:
        """Return what a word asks of its complement with this link."""
        table = self._by_governor.get(link, {})
        return next((table[name] for name in governor if name in table), {})
