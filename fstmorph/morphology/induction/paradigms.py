"""Which tags make up a lemma's paradigm.

The guesser spells any lemma with any tag, but `Haus` has no feminine and `cat` is no numeral. A
feature is lexical in a part of speech if two words of one lemma share it far more often than chance
has it (Cohen's kappa). A tag is productive if many lemmas take it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.text.tags import Tag

LEXICAL_KAPPA = 0.7
PRODUCTIVE_SHARE = 0.01  # of the lemmas that the commonest tag of its part of speech has
OPEN_CLASS_SHARE = 0.05  # of all lemmas


@dataclass(frozen=True, slots=True)
class Paradigms:
    lexical: Mapping[str, frozenset[str]]  # by part of speech
    productive: frozenset[Tag]
    open_classes: frozenset[str]

    @staticmethod
    def learn(counts: Mapping[Entry, int]) -> "Paradigms":
        by_pos: defaultdict[str, defaultdict[str, Counter[Tag]]] = defaultdict(lambda: defaultdict(Counter))
        for entry, count in counts.items():
            by_pos[entry.tag.pos][entry.lemma][entry.tag] += count
        productive: set[Tag] = set()
        for lemmas in by_pos.values():
            takers = Counter(tag for tags in lemmas.values() for tag in tags)
            least = PRODUCTIVE_SHARE * max(takers.values())
            productive.update(tag for tag, count in takers.items() if count >= least)
        least = OPEN_CLASS_SHARE * sum(map(len, by_pos.values()))
        return Paradigms(
            {pos: _lexical_features(list(lemmas.values())) for pos, lemmas in by_pos.items()},
            frozenset(productive),
            frozenset(pos for pos, lemmas in by_pos.items() if len(lemmas) >= least),
        )

    def select(self, tags: Sequence[Tag], attested: Collection[Tag]) -> list[Tag]:
        """Those of the tags that suit a lemma seen with the `attested` ones. If none does, the nearest kind."""
        own_pos = {tag.pos for tag in attested}
        kinds = {self._kind(tag) for tag in attested}
        chosen = list(tags)
        for suits in (
            lambda tag: tag.pos in own_pos,
            lambda tag: self._kind(tag) in kinds,
            lambda tag: tag in attested or tag.pos in self.open_classes,
            lambda tag: tag in attested or tag in self.productive,
        ):
            chosen = list(filter(suits, chosen)) or chosen
        return chosen

    def _kind(self, tag: Tag) -> tuple[str, frozenset[str]]:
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


def _lexical_features(lemmas: Sequence[Counter[Tag]]) -> frozenset[str]:
    """Each lemma counts once, however frequent it is."""
    repeated = [tags for tags in lemmas if tags.total() > 1]
    has: defaultdict[str, float] = defaultdict(float)
    both_have: defaultdict[str, float] = defaultdict(float)
    for tags in repeated:
        words = tags.total()
        for part in {part for tag in tags for part in tag.parts}:
            count = sum(count for tag, count in tags.items() if part in tag.parts)
            has[part] += count / words
            both_have[part] += count * (count - 1) / (words * (words - 1))
    chance = {part: share / len(repeated) for part, share in has.items()}
    return frozenset(p for p in has if both_have[p] / has[p] - chance[p] > LEXICAL_KAPPA * (1 - chance[p]))
