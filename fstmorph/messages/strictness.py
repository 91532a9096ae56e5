"""Strict mode: an answer is refused where a form is a guess, or where its context leaves the choice open."""

from collections.abc import Callable, Sequence

from fstmorph.lattice import Hypothesis, Lattice
from fstmorph.lattice.results import Filling
from fstmorph.lattice.tables import WordChoice, choices_at
from fstmorph.messages.message import Kind, Message
from fstmorph.runtime.errors import ConstraintError, shorten
from fstmorph.text.features import POS, feature_name, features_of, has_value, only_features
from fstmorph.text.tags import Tag

# Of a form, for its choice not to be open. Habit alone often gives 0.9, as it does the singular in `the {cat} sat`.
LEAST_CERTAINTY = 0.98
MOST_FEATURES = 3  # that a message suggests
# Of features that settle a choice equally well, a writer would rather state the earlier.
PREFERRED = ("number", "tense", "degree", "verbform", "poss", "case", "gender", "person", "mood", POS)
COUNT_REACH = 3  # words after a placeholder for a number, among which is the noun that it counts


def check_strictly(message: Message, lattice: Lattice, best: Hypothesis, is_regular: Callable[[Filling], bool]) -> None:
    """Raise a `ConstraintError` for the first slot that isn't certain, which says what would make it so.

    `is_regular` tells whether a form that isn't listed follows from a grammar's rules for a lemma that is.
    """
    for filling in best.slots:
        if message.read.words[filling.position].is_slot:
            problem = _unknown_count(message, filling) or _open_choice(message, lattice, filling)
            if problem := problem or _guess(message, filling, is_regular):
                raise ConstraintError(problem, message.place_of(filling.position))


def _slot_with(message: Message, position: int, addition: str) -> str:
    """Return the slot as it would be typed with more in its constraint."""
    word = message.read.words[position]
    constraint = f"{word.tag}|{addition}" if word.tag else addition
    typed = message.inflected[position].name if position in message.inflected else word.lemma
    return f"{{{typed}:{constraint}}}"


def _guess(message: Message, filling: Filling, is_regular: Callable[[Filling], bool]) -> str | None:
    form = filling.form
    vouched = (text.casefold() for text in (filling.lemma, *message.known.get(filling.position, ())))
    if not (filling.is_guess or filling.nearest) or form.casefold() in vouched or is_regular(filling):
        return None
    remedy = _slot_with(message, filling.position, f"known={form}")
    problem = f"{shorten(form)} is a guess, as the model doesn't know {shorten(filling.lemma)}."
    return f"{problem} If it is right, write {remedy}."


def _unknown_count(message: Message, filling: Filling) -> str | None:
    """Return the problem with `%d {file}`, whose number comes too late to choose the form."""
    word = message.read.words[filling.position]
    if not has_value(filling.tag, POS, "noun", "propn") or "number" in features_of(word.tag):
        return None
    for position in range(filling.position - COUNT_REACH, filling.position):
        if (given := message.givens.get(position)) and given.kind is Kind.UNKNOWN_NUMBER:
            return (
                f"{given.text} may be any number, so {shorten(word.lemma)} has no one form. Give it as a value: {{$n}}."
            )
    return None


def _open_choice(message: Message, lattice: Lattice, filling: Filling) -> str | None:
    """Return the problem if other forms are likely too. Variants of one tag, as `dreamt` is, are no open choice."""
    choices = choices_at(lattice, filling.position)
    own = [choice for choice in choices if choice.form == filling.form]
    own_cells = {(choice.lemma, choice.tag) for choice in own}
    rivals = [choice for choice in choices if (choice.lemma, choice.tag) not in own_cells]
    if _total(rivals) <= 1 - LEAST_CERTAINTY:
        return None
    rival = rivals[0]
    problem = f"context leaves it open whether this is {shorten(filling.form)} or {shorten(rival.form)}."
    if rival.lemma != filling.lemma:
        return f"{problem} Keep one of the alternatives."
    own_features = _settling_features(own[0].tag, own, rivals)
    rival_choices = [choice for choice in choices if choice.form == rival.form]
    rival_features = _settling_features(rival.tag, rival_choices, [one for one in choices if one.form != rival.form])
    first, second = (_slot_with(message, filling.position, str(tag)) for tag in (own_features, rival_features))
    return f"{problem} Write {first} or {second}, or name what it agrees with, by with=."


def _total(choices: Sequence[WordChoice]) -> float:
    return sum(choice.probability for choice in choices)


def _settling_features(tag: Tag, own: Sequence[WordChoice], rivals: Sequence[WordChoice]) -> Tag:
    """Return a few of a tag's features which, as a constraint, would leave its form the only likely one."""
    names = [feature_name(part) for part in sorted(tag.parts)]
    names.sort(key=lambda name: PREFERRED.index(name) if name in PREFERRED else len(PREFERRED))
    chosen: list[str] = []

    def certainty(*more: str) -> float:
        constraint = only_features(tag, {*chosen, *more})
        kept, lost = (_total([one for one in side if one.tag.satisfies(constraint)]) for side in (own, rivals))
        return kept / (kept + lost)

    while names and len(chosen) < MOST_FEATURES and certainty() < LEAST_CERTAINTY:
        name = next((name for name in names if certainty(name) >= LEAST_CERTAINTY), None) or max(names, key=certainty)
        names.remove(name)
        chosen.append(name)
    return only_features(tag, chosen)
