"""Which word each word agrees with, in trees that are written out here."""

import pytest

from fstmorph import Tag, Word
from fstmorph.context.agreement.controllers import distances_to_controllers, is_consistent

TAGS = {
    "N": "NOUN|Number=Sing",
    "Ns": "NOUN|Number=Plur",
    "V": "VERB|Number=Sing",
    "Vs": "VERB|Number=Plur",
    "A": "AUX|Number=Sing",
    "As": "AUX|Number=Plur",
    "Ds": "DET|Number=Plur",
    "Rel": "PRON|PronType=Rel",
    "X": "X",
}


def words_of(tree):
    """Read words written as `form/tag/head/relation`, with heads counted from 0."""
    rows = [item.split("/") for item in tree.split()]
    return [Word(form, form, Tag.parse(TAGS[tag]), head=int(head), relation=name) for form, tag, head, name in rows]


@pytest.mark.parametrize(
    ("tree", "controllers"),
    [
        ("key/N/4/nsubj to/X/2/case doors/Ns/0/nmod is/A/4/cop lost/X/-1/root", {"is": "key", "key": "is"}),
        (
            "these/Ds/1/det keys/Ns/3/nsubj:pass were/As/3/aux:pass lost/X/-1/root",
            {"these": "keys", "were": "keys", "keys": "were"},
        ),
        ("keys/Ns/-1/root that/Rel/2/nsubj fit/Vs/0/acl:relcl", {"fit": "keys"}),
        ("keys/Ns/-1/root that/Rel/3/obj Bo/N/3/nsubj has/V/0/acl:relcl", {"has": "Bo", "Bo": "has"}),
        ("Bo/N/1/nsubj sits/V/-1/root and/X/3/cc waits/V/1/conj", {"sits": "Bo", "waits": "Bo", "Bo": "sits"}),
        ("Ann/N/3/nsubj and/X/2/cc Bo/N/0/conj sit/Vs/-1/root", {"sit": "and"}),
        ("Ann/N/3/nsubj and/X/0/cc Bo/N/0/conj sit/Vs/-1/root", {"sit": "and"}),  # as in UD 1
        ("losing/X/2/csubj keys/Ns/0/obj hurts/V/-1/root", {}),
    ],
)
def test_a_word_s_controller(tree, controllers):
    words = words_of(tree)
    distances = distances_to_controllers(words)
    found = {words[at].form: words[at + distance].form for at, distance in enumerate(distances) if distance}
    assert found == controllers
    assert is_consistent(words)


def test_a_conflict_teaches_nothing():
    words = words_of("keys/Ns/1/nsubj fits/V/-1/root")
    assert distances_to_controllers(words) == [None, None]
    assert not is_consistent(words)
