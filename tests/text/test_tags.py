"""Tags in both spellings, and the tags that a constraint selects."""

import pytest

from fstmorph import ConstraintError, Tag
from fstmorph.text.tagset import Tagset

UD_TAGS = ["NOUN|Case=Nom|Number=Sing", "NOUN|Case=Acc,Nom|Number=Plur", "NOUN|Case=Gen|Number=Sing", "VERB|Tense=Past"]
UD = Tagset([Tag.parse(text) for text in UD_TAGS], weights={"Case=Gen": 3.0, "Number=Plur": 0.5})
UNIMORPH = Tagset([Tag.parse(text) for text in ("N;SG", "N;PL", "V;V.PTCP;PST")], weights={})


def test_a_tag_is_a_set():
    assert Tag.parse("Number=Plur|NOUN|Case=Nom") == Tag.from_columns("NOUN", "Case=Nom|Number=Plur")
    assert Tag.parse("Number=Plur|NOUN|Case=Nom").columns() == ("NOUN", "Case=Nom|Number=Plur")
    assert Tag.parse("PL;N") == Tag.parse("N;PL")
    assert Tag.parse("PST;V.PTCP;V").pos == "V"
    assert not Tag.parse("_")


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("", [0, 1, 2, 3]),
        ("Case=Nom", [0, 1]),
        ("noun|number=sing", [0, 2]),
        ("Case=Nom,Number=Plur", [1]),
        (" Case = Acc,Nom ; NOUN ", [1]),
    ],
)
def test_a_constraint_selects_tags(typed, numbers):
    match = UD.match(UD.parse_constraint(typed))
    assert (match.numbers.tolist(), match.exact) == (numbers, True)


def test_unimorph_constraints():
    assert UNIMORPH.match(UNIMORPH.parse_constraint("pl")).numbers.tolist() == [1]
    assert UNIMORPH.match(UNIMORPH.parse_constraint("V;V.PTCP")).numbers.tolist() == [2]


def test_the_nearest_tag_keeps_the_feature_that_matters_most():
    match = UD.match(Tag.parse("NOUN|Case=Gen|Number=Plur"))
    assert (match.numbers.tolist(), match.exact, match.unknown) == ([2], False, ())
    match = UD.match(Tag.parse("VERB|Mood=Opt|Tense=Past"))
    assert (match.numbers.tolist(), match.exact, match.unknown) == ([3], False, ("Mood=Opt",))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("Plur", "Did you mean Number=Plur"),
        ("Number", "needs a value. Its values are Plur, Sing"),
        ("Number=Sing|Number=Plur", "exclude each other"),
        ("NOUN|VERB", "exclude each other"),
        ("30", "colon is part of the lemma"),
    ],
)
def test_a_wrong_constraint_is_explained(typed, message):
    with pytest.raises(ConstraintError, match=message):
        UD.parse_constraint(typed)
