"""Possessives whose `with=` names their owner.

In `{$user} hat {sein:with=$user} Profil geändert`, the possessive has two sources. Its owner chooses the word, `sein`
or `ihr`, and the noun after it chooses the ending. So such a slot isn't made to agree with its owner. It is replaced by
the possessive that the language's rules give for the owner, and is then inflected as any other slot is.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from fstmorph.lattice import Hypothesis
from fstmorph.messages.government.noun_phrases import MOST_MODIFIERS
from fstmorph.messages.government.requirement import Requirement, controlling_features
from fstmorph.messages.government.tagged import NOUNS
from fstmorph.messages.message import Given, Kind, Message
from fstmorph.messages.rules import Rules
from fstmorph.text.features import POS, Features, conflict, features_of, has_value
from fstmorph.text.tags import Tag

Owners = Mapping[int, int | Given]  # by the position of a possessive, the position of its owner or a value


def owners_in(message: Message, best: Hypothesis) -> Owners:
    """Return what `with=` names at each possessive that stands before a noun, unless it names that noun."""
    owners = {}
    for position in message.possessives:
        target = message.stated[position].target
        owned = _noun_after(position, message, best.tags)
        is_verb = has_value(best.tags[position], POS, "verb")  # German `sein` is one too
        if owned is not None and not is_verb and not _stands_for(target, owned, position, message):
            owners[position] = target
    return owners


def without_ties(message: Message, positions: Collection[int]) -> Message:
    """Return the message without the `with=` of these slots."""
    return replace(message, stated={at: stated for at, stated in message.stated.items() if at not in positions})


def with_possessives_of(owners: Owners, message: Message, best: Hypothesis, rules: Rules) -> Message:
    """Return the message with the first possessive that fits each owner. The typed one is tried first."""
    words = list(message.read.words)
    for position, owner in owners.items():
        features = _owner_features(owner, message, best.tags, rules)
        fitting = (one.word for one in message.possessives[position] if not conflict(one.owner, features))
        words[position] = next(fitting, words[position])
    return replace(message, read=replace(message.read, words=tuple(words)))


def requirements_on(owners: Owners, message: Message, best: Hypothesis) -> dict[int, list[Requirement]]:
    """Return what keeps each owner that is a slot as it was when its possessive was chosen."""
    requirements = {}
    for position, owner in owners.items():
        if isinstance(owner, int) and message.read.words[owner].is_slot:
            deciding = {name for possessive in message.possessives[position] for name in possessive.owner}
            features = {name: values for name, values in features_of(best.tags[owner]).items() if name in deciding}
            requirements[owner] = [Requirement((features,), may_lack=True)]
    return requirements


def _noun_after(position: int, message: Message, tags: Sequence[Tag]) -> int | None:
    """Return the noun or the value that follows a slot, with only its modifiers between them."""
    for following in range(position + 1, min(len(tags), position + 1 + MOST_MODIFIERS)):
        given = message.givens.get(following)
        is_text = following in message.inflected or (given and given.kind in (Kind.TEXT, Kind.PLACEHOLDER))
        if is_text or has_value(tags[following], POS, *NOUNS):
            return following
        is_participle = has_value(tags[following], "verbform", "part")
        if not (given or is_participle or has_value(tags[following], POS, "adj", "adv", "num")):
            break
    return None


def _stands_for(target: int | Given, owned: int, position: int, message: Message) -> bool:
    """Tell whether `with=` names what is owned: the noun itself, or a number that has counted nothing before it."""
    if isinstance(target, int):
        return target == owned
    if target.kind is Kind.NUMBER:
        return not any(at < position and given == target for at, given in message.givens.items())
    if owned in message.inflected:
        return message.written.words[owned].lemma == target.text.strip()
    return message.givens.get(owned) == target


def _owner_features(owner: int | Given, message: Message, tags: Sequence[Tag], rules: Rules) -> Features:
    """Return an owner's features. A count has its noun's gender, and the number that its verb would show.

    The noun's own number may mislead, as Russian has a singular after 2.
    """
    for position, given in message.givens.items():
        noun = _noun_after(position, message, tags) if given.kind in (Kind.NUMBER, Kind.NUMERAL) else None
        if noun is not None and owner in (given, noun):
            return {**controlling_features(features_of(tags[noun])), **_verb_features(given, rules)}
    if isinstance(owner, int):
        return controlling_features(features_of(tags[owner]))
    return _verb_features(owner, rules) if owner.kind is Kind.NUMBER else owner.features


def _verb_features(count: Given, rules: Rules) -> Features:
    return next(iter(rules.tables.demands(count.number, "verb")), {})
