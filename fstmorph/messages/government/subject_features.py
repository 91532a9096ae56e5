"""The person, number and gender of a subject: `Léa et Manon` is plural, and feminine since both names are."""

from fstmorph.messages.government.plain_subjects import Subject
from fstmorph.messages.government.requirement import THIRD_PERSON, controlling_features
from fstmorph.messages.government.tagged import TaggedSentence
from fstmorph.messages.rules import Rules
from fstmorph.text.features import Features, features_of, only

SINGULAR = frozenset({"sing"})
PLURAL = frozenset({"plur"})
MASCULINE = frozenset({"masc"})


def features_of_subject(subject: Subject, sentence: TaggedSentence, rules: Rules) -> Features:
    """Return the person, and the number and gender as far as they are known."""
    of_heads = [_features_of_head(head, sentence, rules) for head in subject.heads]
    if subject.is_counted:  # its number is for the count to say
        return only(of_heads[0], "person", "gender")
    if len(of_heads) == 1:
        return of_heads[0]
    joint = {"number": PLURAL}
    person = min(person for features in of_heads for person in features["person"])
    if person != "2" or rules.joins_as_you:
        joint["person"] = frozenset({person})
    genders = {features.get("gender") for features in of_heads}
    if MASCULINE in genders:
        joint["gender"] = MASCULINE
    elif len(genders) == 1 and (gender := genders.pop()):
        joint["gender"] = gender
    return joint


def _features_of_head(head: int, sentence: TaggedSentence, rules: Rules) -> Features:
    word = sentence.words[head]
    if given := sentence.given(head):
        features = given.features
    elif word.is_slot:
        gender = sentence.shown_features(head, "gender")
        features = {**gender, **sentence.inherent_features(word), **features_of(word.tag)}
    elif sentence.is_a(head, "pron"):
        is_polite = "polite" in sentence.features(head)  # it is of the second person only in its meaning
        features = {} if is_polite else sentence.features(head)
    elif name := listed_name(head, sentence, rules):
        features = {"number": SINGULAR, **name}
    else:
        features = _features_of_noun(head, sentence)
    return only(controlling_features({"person": THIRD_PERSON, **features}), "person", "number", "gender")


def _features_of_noun(noun: int, sentence: TaggedSentence) -> Features:
    """Return what a typed noun or name shows. The scorer's guess at its gender doesn't count, but an article's does."""
    features: Features = {}
    if sentence.is_a(noun - 1, "det") and not sentence.is_slot(noun - 1):
        features = only(sentence.features(noun - 1), "gender", "number")
    if sentence.is_a(noun, "propn"):
        is_plural = sentence.has_value(noun, "number", "plur")  # which a verb may well ignore: `Reuters says`
        return features if is_plural else {"number": SINGULAR, **features}
    shown = sentence.shown_features(noun, "gender", "number")
    if not (sentence.possible_values(noun, "number") or sentence.forms[noun].isupper()):  # `AWS` is no plural
        shown = only(sentence.features(noun), "number")
    return {**shown, **sentence.inherent_features(sentence.words[noun]), **features}


def listed_name(position: int, sentence: TaggedSentence, rules: Rules) -> Features:
    """Return the features of a name or a title that the rules list. `Marie-Pierre` goes by its first part."""
    if sentence.given(position):
        return {}
    return rules.features_by_name.get(sentence.text(position).rstrip(".").partition("-")[0], {})


def names_a_person(position: int, sentence: TaggedSentence, rules: Rules) -> bool:
    """Tell whether a word is a value, or a listed name or title. A listed name with an article is a country's."""
    is_a_country = sentence.is_a(position - 1, "det") and sentence.is_a(position, "propn")
    return bool(sentence.given(position) or listed_name(position, sentence, rules)) and not is_a_country
