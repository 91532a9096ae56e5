"""The kinds of tags that get special treatment: those of function words, of personal pronouns, and of slips."""

from fstmorph.text.features import POS, features_of, has_value
from fstmorph.text.tags import NO_TAG, Tag

FUNCTION_CLASSES = ("pron", "det")  # and auxiliaries, whose features are those of verbs
AUXILIARY = "AUX"
NONSTANDARD = frozenset({"abbr", "typo", "style", "foreign"})  # features of Universal Dependencies


def is_nonstandard(tag: Tag, constraint: Tag = NO_TAG) -> bool:
    """Tell whether a tag marks an abbreviation, a slip, slang or the like, which the constraint doesn't ask for."""
    return not NONSTANDARD.isdisjoint(features_of(tag).keys() - features_of(constraint).keys())


def is_function_word(tag: Tag) -> bool:
    return tag.pos == AUXILIARY or has_value(tag, POS, *FUNCTION_CLASSES)


def is_personal(tag: Tag) -> bool:
    """Tell whether a tag is that of a personal, possessive or reflexive pronoun."""
    return has_value(tag, POS, *FUNCTION_CLASSES) and "person" in features_of(tag)
