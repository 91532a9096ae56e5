"""The tags for the persons of a verb that a grammar spells and a corpus happens to lack.

A treebank of news may have no future in the second person, and then no slot could become `podrás`. Messages are full
of such forms, and raw text shows how they are used, once the tag set has them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.induction.paradigms import tense_of
from fstmorph.morphology.pairing import Pairing, has_large_paradigms
from fstmorph.morphology.tag_kinds import is_nonstandard
from fstmorph.text.features import features_of, joined_tag, only_features
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

# These are judgements.
LEAST_WORDS = 3  # of a tense; one with fewer may be an annotator's slip
TRIED_LEMMAS = 20  # the commonest of each tense


def missing_persons(counts: Mapping[Entry, int], tags: Sequence[Tag], grammars: Sequence[Grammar]) -> list[Tag]:
    """Return the tags to add: each is a tense of the corpus in another person, and gives some verb a new form."""
    lemmas_by_tense: defaultdict[Tag, Counter[str]] = defaultdict(Counter)
    for entry, count in counts.items():
        if (tense := tense_of(entry.tag)) and not is_nonstandard(tense):
            lemmas_by_tense[tense][entry.lemma] += count
    tenses = [tense for tense, lemmas in lemmas_by_tense.items() if lemmas.total() >= LEAST_WORDS]
    persons = _persons_in(tags)
    known = set(tags)
    tags_by_tense = {tense: [joined_tag([tense, person]) for person in persons] for tense in tenses}
    lacking = [tag for of_tense in tags_by_tense.values() for tag in of_tense if tag not in known]
    verbs = [lemma for lemmas in lemmas_by_tense.values() for lemma, _ in lemmas.most_common(TRIED_LEMMAS)]
    listable = [grammar for grammar in grammars if not has_large_paradigms(grammar, verbs)]
    pairings = [Pairing(grammar, Tagset([*tags, *lacking], {}), frozenset(), {}) for grammar in listable]

    def forms(lemma: str, of_tags: Iterable[Tag]) -> set[str]:
        return {form.form for tag in of_tags for pairing in pairings for form in pairing.forms(lemma, tag)}

    missing: dict[Tag, None] = {}
    for tense, of_tense in tags_by_tense.items():
        for lemma, _ in lemmas_by_tense[tense].most_common(TRIED_LEMMAS):
            known_forms = forms(lemma, known.intersection(of_tense))
            missing |= {tag: None for tag in of_tense if tag not in known and forms(lemma, [tag]) - known_forms}
    return list(missing)


def _persons_in(tags: Iterable[Tag]) -> list[Tag]:
    """Return each person that the verbs' tags have, in each of their numbers."""
    conjugated = [tag for tag in tags if tense_of(tag)]
    persons, numbers = (
        {only_features(tag, {name}): None for tag in conjugated if len(features_of(tag)[name]) == 1}
        for name in ("person", "number")
    )
    return [joined_tag([person, number]) for person in persons for number in numbers]
