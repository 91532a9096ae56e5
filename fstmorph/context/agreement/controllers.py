"""The word that each word agrees with, by a sentence's tree: its *controller*.

In `The keys that open the door are lost`, `keys` controls `open` and `are`. A subject has no controller of its own, so
it is given its verb, which shows its number just as well. Nothing here is particular to a language.
Universal Dependencies' relations say which word it could be, and the two words' features say whether it is.
"""

from collections.abc import Sequence
from functools import lru_cache

from fstmorph.text.features import AGREEING, POS, Features, conflict, features_of, has_value
from fstmorph.text.sentence import ROOT, Word
from fstmorph.text.tags import CACHED_TAGS, Tag

# Relations, by how their names start.
MODIFIERS = ("det", "amod", "nummod", "acl")
AUXILIARIES = ("aux", "cop")
SUBJECT = "nsubj"
JOINED = "conj"


def distances_to_controllers(words: Sequence[Word]) -> list[int | None]:
    """Return how far after each word its controller is, which is negative for one before it, and 0 if it has none.

    It is None where there is nothing to learn: the sentence has no tree, the word has no feature that agrees, or it
    conflicts with its controller, as where the tree is wrong.
    """
    if not all(word.head is not None and ROOT <= word.head < len(words) for word in words):
        return [None] * len(words)
    tree = Controllers(words)
    return [tree.distance_from(position) if _agreeing(word.tag) else None for position, word in enumerate(words)]


def is_consistent(words: Sequence[Word]) -> bool:
    """Return whether a sentence has a tree in which no word conflicts with its controller."""
    distances = distances_to_controllers(words)
    return all(distance is not None for word, distance in zip(words, distances, strict=True) if _agreeing(word.tag))


@lru_cache(CACHED_TAGS)
def _agreeing(tag: Tag) -> Features:
    return {name: values for name, values in features_of(tag).items() if name in AGREEING}


class Controllers:
    """Finds the controllers in a sentence that has a tree."""

    def __init__(self, words: Sequence[Word]) -> None:
        self._words = words
        self._heads = [word.head or 0 for word in words]
        self._joined = {word.head for word in words if word.relation == JOINED}
        self._subjects: dict[int, int] = {}  # by the position of their heads
        self._auxiliaries: dict[int, list[int]] = {}  # likewise
        self._conjunctions: dict[int, int] = {}  # by the position of the first word that they join
        for position, (word, head) in enumerate(zip(words, self._heads, strict=True)):
            if word.relation.startswith((SUBJECT, "csubj")):
                self._subjects[head] = position
            elif word.relation.startswith(AUXILIARIES):
                self._auxiliaries.setdefault(head, []).append(position)
            elif word.relation == "cc" and head != ROOT:
                # Releases of UD differ in whether it hangs on the first of the words or on the last.
                self._conjunctions[self._heads[head] if words[head].relation == JOINED else head] = position

    def distance_from(self, position: int) -> int | None:
        """Return one word's part of `distances_to_controllers`."""
        word = self._words[position]
        controller = self.subject_of(position)
        if controller is not None:
            if (conjunction := self.conjunction_of(controller)) is not None:
                # In `Ann and Bo are`, the plural is that of `and`.
                return conjunction - position
        elif word.relation.startswith(MODIFIERS) and self._heads[position] != ROOT:
            controller = self._heads[position]
        elif (controller := self._verb_of(position)) is None:
            return 0
        own, other = _agreeing(word.tag), _agreeing(self._words[controller].tag)
        if conflict(own, other):
            return None
        return 0 if own.keys().isdisjoint(other) else controller - position

    def conjunction_of(self, position: int) -> int | None:
        """Return the conjunction that joins later words to this one, if there is any."""
        return self._conjunctions.get(position) if position in self._joined else None

    def _verb_of(self, position: int) -> int | None:
        """Return the verb that agrees with this word, if the word is a subject by itself."""
        predicate = self._heads[position]
        if not self._words[position].relation.startswith(SUBJECT) or predicate == ROOT or position in self._joined:
            return None
        for verb in (*self._auxiliaries.get(predicate, ()), predicate):
            tag = self._words[verb].tag
            if has_value(tag, POS, "verb") and _agreeing(tag):
                return verb
        return None

    def subject_of(self, position: int) -> int | None:
        """Return the subject of a predicate or an auxiliary, or the noun that its relative pronoun stands for."""
        words = self._words
        if words[position].relation.startswith(AUXILIARIES):
            predicate = self._heads[position]
        elif has_value(words[position].tag, POS, "verb", "aux", "adj"):
            predicate = position
        else:
            return None
        if predicate != ROOT and predicate not in self._subjects and words[predicate].relation == JOINED:
            predicate = self._heads[predicate]
        subject = self._subjects.get(predicate)
        if subject is None or predicate == ROOT or not words[subject].relation.startswith(SUBJECT):
            return None
        is_relative = words[predicate].relation.startswith("acl") and has_value(words[subject].tag, "prontype", "rel")
        return self._heads[predicate] if is_relative and self._heads[predicate] != ROOT else subject
