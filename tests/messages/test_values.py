"""Values are inert, whatever they hold."""

import datetime
import pickle
import random
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from fstmorph import BadItemWarning, ConstraintError, InputError, Value
from tests.support.seeds import seeds

AWKWARD = [
    "", " ", "\n", "Will", "Tax documents", "they", "I", "a", "and", "3", "1", "007", "{cat}", "{", "}}", "{$user}",
    "<b>", "</a>", "&amp;", "%s", "Hi. Bye!", "3 dogs and 2 cats", "é", "e\u0301", "\u200b", "🙂", "'s", "\t\r\n",
    "<space>", "+DET", "\ue000", "THE END", "x" * 5000,
]  # fmt: skip
FRAMES = [
    ("{$user} {have:Tense=Pres} sent 2 {file}.", "@ has sent 2 files."),
    ("{$user} {like:Tense=Pres|with=$user} {you} post", "@ likes your post"),
    ("The {photo:Number=Plur} of {$user} {be:Tense=Past} sent to {we}.", "The photos of @ were sent to us."),
    ('Open <a title="{$user}">1 {link}</a> for {$user}{$user}', 'Open <a title="@">1 link</a> for @@'),
]


@pytest.mark.parametrize(("template", "frame"), FRAMES)
@seeds(1)
def test_any_string_comes_out_as_it_went_in_and_changes_nothing_else(english, template, frame, seed):
    chance = random.Random(seed)
    mixed = ["".join(chance.choices(AWKWARD, k=chance.randint(2, 4))) for _ in range(40)]
    random_text = ["".join(chr(chance.randrange(0xD800)) for _ in range(chance.randint(1, 9))) for _ in range(40)]
    strings = AWKWARD + mixed + random_text
    messages = english.template(template).render_all([{"user": string} for string in strings])
    assert messages == [frame.replace("@", string) for string in strings]


def test_a_value_changes_no_probability(english):
    template = english.template("{$user} {see} the {cat}.")
    all_odds = [template.lattice(user=user).form_probabilities() for user in ("Will", "Tax documents", "", "they")]
    assert all(odds == all_odds[0] for odds in all_odds)


@pytest.mark.parametrize(
    ("template", "value", "expected"),
    [
        ("{$x} {be:Tense=Pres} here.", ["Ann"], "Ann is here."),
        ("{$x} {be:Tense=Pres} here.", ("Ann", "Bo"), "Ann and Bo are here."),
        ("{$x} {be:Tense=Pres} here.", {"Cy", "Ann", "Bo"}, "Ann, Bo, and Cy are here."),
        ("{$x} {be:Tense=Pres} here.", Value("The Smiths", "Number=Plur"), "The Smiths are here."),
        ("{$x} {be:Tense=Pres} here.", Value("I", "Person=1"), "I am here."),
        ("{$x} and {$x} {be:Tense=Pres} here.", "Bo", "Bo and Bo are here."),
        ("{$x} {be:Tense=Pres} online.", 3, "3 are online."),
        ("{$x} {file}", "1", "1 file"),
        ("{$x} {file}", "1,200", "1,200 files"),
        ("{$x} {star}", 1.0, "1.0 stars"),
        ("{$x} {star}", np.int64(1), "1 star"),
        ("{$x} {star}", Decimal("1E+3"), "1000 stars"),
        ("${$x} {be:Tense=Pres|with=$x} due", 1, "$1 is due"),
        ("Due on {$x}", datetime.date(2030, 1, 2), "Due on 2030-01-02"),
        ("We sell {$x:Number=Plur}.", "gift card", "We sell gift cards."),
        ("We sell {$x:Number=Plur}.", "and/or {x}", "We sell and/or {x}s."),
        ("We sell {$x:Number=Plur}.", ["goose", "box"], "We sell geese and boxes."),
        ("You found a {$x}.", "apple", "You found an apple."),
        ('You found {a} "{$x}".', "<i>8-ball</i>", 'You found an "<i>8-ball</i>".'),
        ("{$x}'s files", Value("The Smiths", "Number=Plur"), "The Smiths' files"),
        ("{$x}'s files", "James", "James's files"),
        ("{$x} hour", "a", "a hour"),
    ],
)
def test_a_value(english, template, value, expected):
    assert english.inflect(template, values={"x": value}) == english.template(template).render(x=value) == expected


@pytest.mark.parametrize(
    ("template", "values", "message"),
    [
        ("You have {$n} {file}", {}, r"column 10: \$n has no value. Give it one, as in --set n="),
        ("{$user}", {"usr": "Bo"}, "Did you mean usr?"),
        ("{$n}", {"n": None}, "is empty"),
        ("{$n}", {"n": float("nan")}, "is empty"),
        ("{$n}", {"n": float("inf")}, "must be finite"),
        ("{$n}", {"n": True}, "can't be shown"),
        ("{$n}", {"n": []}, "the list is empty"),
        ("{$n}", {"n": Value("Bo", "Gendr=Masc")}, "Did you mean Gender?"),
        ("Hello {name}", {"name": "Bo"}, r"column 7: .* write \{\$name\}. For the word, write \{name:\}"),
        ("{$user.name}", {}, "isn't the name of a value"),
    ],
)
def test_a_bad_value_is_an_error_with_its_place_and_remedy(english, template, values, message):
    with pytest.raises(InputError, match=message):
        english.inflect(template, values=values)


def test_a_word_may_share_its_name_with_a_value(english):
    assert english.inflect("1 {file:}: {$file}", values={"file": "a.txt"}) == "1 file: a.txt"


def test_a_template_is_checked_before_it_has_values(english):
    assert english.template("{$user} sent {$n} {file:with=$total}").names == ["user", "n", "total"]
    with pytest.raises(ConstraintError, match="Did you mean Number"):
        english.template("{$user:Numbr=Plur}")


def test_a_value_may_have_any_name(english):
    assert english.template("{$self} {$values} {$strict}").render(self=1, values=2, strict=3) == "1 2 3"


def test_a_template_goes_to_another_process(english):
    assert pickle.loads(pickle.dumps(english.template("{$n} {cat}"))).render(n=2) == "2 cats"


def test_a_bad_item_is_named_and_the_rest_can_be_kept(english):
    texts = ["2 {cat}", "2 {cat", "{cat:Number=Plur} {a:with=cat}", "3 {dog}"]
    with pytest.raises(InputError, match=r"^item 1, column 3: this brace"):
        english.inflect(texts)
    with pytest.warns(BadItemWarning) as caught:
        assert english.inflect(texts, keep_going=True) == ["2 cats", None, None, "3 dogs"]
    assert [warning.message.error.place.source for warning in caught] == ["item 1", "item 2"]


def test_a_series_gives_a_series_with_its_gaps(english):
    result = english.inflect(pd.Series(["2 {cat}", None, np.nan, "1 {dog}"], index=list("wxyz"), name="text"))
    assert (result.name, list(result.index), list(result.isna())) == ("text", list("wxyz"), [False, True, True, False])
    assert list(result.dropna()) == ["2 cats", "1 dog"]
    assert list(english.reinflect(pd.Series(["The cat sleeps.", pd.NA]), "cat:Number=Plur")) == [
        "The cats sleep.",
        None,
    ]


def test_a_dataframe_is_values_and_no_texts(english):
    table = pd.DataFrame(
        {"n": [1, None, 3], "user": ["Al", "Bo", "Cy"], "user.Gender": ["Fem", None, None]}, index=[7, 8, 9]
    )
    with pytest.raises(TypeError, match="one column of a DataFrame"):
        english.inflect(table)
    template = "{$user} sold {$n} of {they:Poss=Yes|with=$user} {car:Number=Plur}"
    with pytest.raises(InputError, match=r"row 8, column 14: the value of \$n is empty"):
        english.inflect(template, values=table)
    with pytest.warns(BadItemWarning):
        result = english.inflect(template, values=table, keep_going=True)
    assert result.to_dict() == {7: "Al sold 1 of her cars", 8: None, 9: "Cy sold 3 of their cars"}


def test_texts_and_rows_must_be_as_many(english):
    with pytest.raises(InputError, match="one row for each"):
        english.inflect(["{$n}", "{$n}"], values=[{"n": 1}])


@pytest.mark.parametrize(("count", "expected"), [(1, "1 knife was sent."), (2, "2 knives were sent.")])
def test_a_bare_colon_leaves_a_value_to_its_context(english, count, expected):
    assert english.inflect("{$n} {$item:} {be:Tense=Past} sent.", values={"n": count, "item": "knife"}) == expected
