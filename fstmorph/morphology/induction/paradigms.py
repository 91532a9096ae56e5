"""Which tags make up a lemma's paradigm.

The guesser spells any lemma with any tag, but `Haus` has no feminine and `cat` is no numeral. A
feature is lexical in a part of speech if two words of one lemma share it far more often than chance
has it (Cohen's kappa), as with a noun's gender. A tag is productive if many lemmas take it, and a
part of speech is an open class if it has many lemmas.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.runtime.frozen import frozen
from fstmorph.text.features import POS, features_of, has_value, without_features
from fstmorph.text.tags import Tag

# All of these are judgements.
LEXICAL_KAPPA = 0.7  # a feature is lexical above this; 0 is chance, and 1 is no exception
PRODUCTIVE_SHARE = 0.01  # a productive tag's lemmas, as a share of those of its part of speech's commonest tag
OPEN_CLASS_SHARE = 0.05  # an open class's lemmas, as a share of all lemmas

PERSON_AND_NUMBER = frozenset({"person", "number"})


@frozen(slots=True)
class Paradigms:
    """What a corpus shows about the tags that a lemma can take."""

    lexical: Mapping[str, frozenset[str]]  # the lexical features of each part of speech
    productive: frozenset[Tag]
    open_classes: frozenset[str]

    @staticmethod
    def learn(counts: Mapping[Entry, int], tags: Iterable[Tag]) -> "Paradigms":
        """Find the lexical features, the productive ones of `tags`, and the open classes of a corpus."""
        lemmas_by_pos: defaultdict[str, defaultdict[str, Counter[Tag]]] = defaultdict(lambda: defaultdict(Counter))
        for entry, count in counts.items():
            lemmas_by_pos[entry.tag.pos][entry.lemma][entry.tag] += count
        lemma_count = sum(len(lemmas) for lemmas in lemmas_by_pos.values())

        lexical = {}
        productive: set[Tag] = set()
        open_classes = set()
        for pos, lemmas in lemmas_by_pos.items():
            lexical[pos] = _lexical_features(lemmas.values())
            productive.update(_productive_tags(lemmas.values()))
            if len(lemmas) >= OPEN_CLASS_SHARE * lemma_count:
                open_classes.add(pos)
        # A verb has all the persons of its tenses, though news has few in the second.
        tenses = {tense_of(tag) for tag in productive} - {None}
        productive.update(tag for tag in tags if tense_of(tag) in tenses)
        return Paradigms(lexical, frozenset(productive), frozenset(open_classes))

    def select(self, tags: Sequence[Tag], attested: Collection[Tag]) -> list[Tag]:
        """Return those of `tags` that suit a lemma seen with the `attested` ones.

        The tags are narrowed by one test after another, and a test that would leave none is passed over.
        """
        attested_pos = {tag.pos for tag in attested}
        attested_classes = {self.lexical_class(tag) for tag in attested}
        chosen = _narrowed(list(tags), lambda tag: tag.pos in attested_pos)
        chosen = _narrowed(chosen, lambda tag: self.lexical_class(tag) in attested_classes)
        chosen = _narrowed(chosen, lambda tag: tag in attested or tag.pos in self.open_classes)
        return _narrowed(chosen, lambda tag: tag in attested or tag in self.productive)

    def lexical_class(self, tag: Tag) -> tuple[str, frozenset[str]]:
        """Return what all of a lemma's tags share: the part of speech and the lexical features."""
        return tag.pos, tag.parts & self.lexical.get(tag.pos, frozenset())

    def to_json(self) -> dict[str, Any]:
        return {
            "lexical": {pos: sorted(features) for pos, features in self.lexical.items()},
            "productive": sorted(map(str, self.productive)),
            "open_classes": sorted(self.open_classes),
        }

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Paradigms":
        lexical = {pos: frozenset(features) for pos, features in data["lexical"].items()}
        return Paradigms(lexical, frozenset(map(Tag.parse, data["productive"])), frozenset(data["open_classes"]))


def tense_of(tag: Tag) -> Tag | None:
    """Return a verb's tag without its person and number, or None if it is no verb with both."""
    is_conjugated = has_value(tag, POS, "verb") and features_of(tag).keys() >= PERSON_AND_NUMBER
    return without_features(tag, PERSON_AND_NUMBER) if is_conjugated else None


def _narrowed(tags: list[Tag], suits: Callable[[Tag], bool]) -> list[Tag]:
    """Return the tags that suit, or all if none does."""
    return list(filter(suits, tags)) or tags


def _productive_tags(lemmas: Iterable[Counter[Tag]]) -> list[Tag]:
    """Return the tags that many lemmas take, given the tag counts of each lemma of one part of speech."""
    lemma_counts = Counter(tag for tag_counts in lemmas for tag in tag_counts)
    least = PRODUCTIVE_SHARE * max(lemma_counts.values())
    return [tag for tag, count in lemma_counts.items() if count >= least]


def _lexical_features(lemmas: Iterable[Counter[Tag]]) -> frozenset[str]:
    """Return the features that a lemma's words tend to share, given the tag counts of each lemma of one part of speech.

    Each lemma with two words or more counts once, however frequent it is.
    """
    repeated = [tag_counts for tag_counts in lemmas if tag_counts.total() > 1]
    # Summed over lemmas: the chance that one of its words has the feature, and that two different ones both do.
    one_has: defaultdict[str, float] = defaultdict(float)
    both_have: defaultdict[str, float] = defaultdict(float)
    for tag_counts in repeated:
        words = tag_counts.total()
        for feature, count in _feature_counts(tag_counts).items():
            one_has[feature] += count / words
            both_have[feature] += count * (count - 1) / (words * (words - 1))

    lexical = set()
    for feature in one_has:
        observed = both_have[feature] / one_has[feature]  # that a second word has it, if the first does
        by_chance = one_has[feature] / len(repeated)
        if observed - by_chance > LEXICAL_KAPPA * (1 - by_chance):
            lexical.add(feature)
    return frozenset(lexical)


def _feature_counts(tag_counts: Counter[Tag]) -> Counter[str]:
    """Return for each part the summed counts of the tags that have it."""
    counts: Counter[str] = Counter()
    for tag, count in tag_counts.items():
        for feature in tag.parts:
            counts[feature] += count
    return counts
