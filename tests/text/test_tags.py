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


NESTED_TAGS = ["V;NOM(3;SG);ACC(1;PL)", "V;NOM(3;PL);ACC(1;SG)", "V;NOM(3,SG)", "N;ABL(PL;PSS(1,SG))"]
NESTED = Tagset([Tag.parse(text) for text in NESTED_TAGS], weights={})


def test_nested_features_keep_their_structure():
    assert len(NESTED.numbers) == len(NESTED_TAGS)
    assert Tag.parse("ACC(PL, 1);V;NOM(SG,3)") == Tag.parse("V;NOM(3;SG);ACC(1;PL)")
    assert Tag.parse("V;ACC(1,SG);ACC(3,PL)") != Tag.parse("V;ACC(1,PL);ACC(3,SG)")
    assert Tag.parse("N;NOM(SG;PSS(PL))") != Tag.parse("N;NOM(PL;PSS(SG))")
    assert Tag.parse("V;SG;NOM(SG)") != Tag.parse("V;NOM(SG)")
    assert Tag.from_columns(*Tag.parse("V;NOM(3;SG);ACC(3;SG)").columns()).text == "V;NOM(3;SG);ACC(3;SG)"


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("End=a(b|End1=)", {"End=a(b", "End1=)"}),
        ("$(", {"$("}),
        ("V;NOM(3;SG);ACC(1", {"V", "NOM(3)", "NOM(SG)", "3", "SG", "ACC(1"}),
    ],
)
def test_other_brackets_are_ordinary_characters(text, parts):
    assert Tag.parse(text).parts == parts


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("V;NOM(3,SG)", [0, 2]),
        ("v, nom(sg, 3), acc(1)", [0]),
        ("ACC(SG)", [1]),
        ("V;3;PL", [1]),
        ("N;ABL;PL;PSS(1;SG)", [3]),
        ("ABL(PSS(SG))", [3]),
    ],
)
def test_a_constraint_names_nested_features(typed, numbers):
    match = NESTED.match(NESTED.parse_constraint(typed))
    assert (match.numbers.tolist(), match.exact) == (numbers, True)


@pytest.mark.parametrize(
    ("typed", "message"),
    [("V;NOM(3,SG", "don't pair up"), ("NOM(3,GS)", r"unknown feature 'NOM\(GS\)'"), ("A(" * 50_000, "pair up")],
    ids=["open", "misspelt", "long"],
)
def test_a_wrong_nested_feature_is_explained(typed, message):
    with pytest.raises(ConstraintError, match=message):
        NESTED.parse_constraint(typed)


def test_a_tagset_saved_without_nesting_keeps_the_inputs_of_its_networks():
    tagset = Tagset.from_json({"tags": ["V;NOM(3;SG)", "V;NOM(1,PL)"], "weights": {}})
    assert tagset.parts == ["NOM(1,PL)", "NOM(3", "SG)", "V"]
    assert tagset.part_numbers(Tag.parse("V;NOM(3;SG)")) == [tagset.parts.index(part) for part in tagset.tags[0].parts]
    assert tagset.match(tagset.parse_constraint("V;NOM(1,PL)")).numbers.tolist() == [1]
    assert Tagset.from_json(NESTED.to_json()).parts == NESTED.parts


def test_an_overlong_feature_stays_in_one_piece():
    assert len(Tag.parse("a" * 5000 + "=" + ",".join(map(str, range(5000)))).parts) == 1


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
