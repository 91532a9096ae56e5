"""A paradigm as a person reads it."""

import re

import pytest


def cells_of(grid):
    return [re.split(r"  +", line) for line in grid.splitlines()]


def test_a_noun_has_its_numbers_side_by_side(run):
    assert cells_of(run("paradigm", "goose", "--grid").out) == [["NOUN", "Sing", "Plur"], ["", "goose", "geese"]]


def test_a_verb_has_a_row_for_each_tense_and_person(english):
    rows = cells_of(english.paradigm("be").as_grid())
    assert rows[0][1:] == ["Sing", "Plur"]
    for row in (
        ["Inf", "be"],
        ["Ind Pres 1", "am", "are"],
        ["Ind Past 3", "was", "were"],
        ["Part Past", "been"],
    ):
        assert row in rows


def test_cases_come_in_the_order_of_a_grammar_book(grammars):
    rows = cells_of(grammars("la").paradigm("rosa").as_grid())
    assert [row[0] for row in rows[1:3]] == ["Nom", "Acc"]


@pytest.mark.parametrize(
    ("lemma", "forms"),
    [
        ("be", "be am is are was were been being"),
        ("good", "good goods better best"),
        ("she", "she her hers herself they them their theirs themselves"),
    ],
)
def test_only_standard_forms_are_listed(english, lemma, forms):
    assert set(english.paradigm(lemma).form) == set(forms.split())


def test_a_notebook_shows_the_grid_with_the_user_s_text_as_text(english):
    paradigm = english.paradigm("<b>", "NOUN")
    assert "<th>Plur</th>" in paradigm._repr_html_()
    assert "<b>" not in paradigm._repr_html_()
    assert "probability" in paradigm.head()._repr_html_()


def test_a_feature_that_the_column_settles_is_in_its_heading(english):
    rows = cells_of(english.paradigm("he").as_grid())
    assert rows[0][1:] == ["Sing Masc", "Plur"]
    assert rows[1] == ["Nom", "he", "they"]
