"""The rules of each language's folder, with its grammar alone."""

import json
import random
from decimal import Decimal

import pymorphy3
import pytest
from babel import Locale

from fstmorph import ConstraintError
from fstmorph.messages.rules import Rules

CASES = {"Nom": "nomn", "Gen": "gent", "Dat": "datv", "Acc": "accs", "Ins": "ablt", "Loc": "loct"}
NUMBERS = [*range(26), 100, 101, 111, 112, 1000, *random.Random(0).sample(range(26, 1000), 10)]


@pytest.fixture(scope="module")
def pymorphy():
    return pymorphy3.MorphAnalyzer()


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("noun", ["файл", "день", "сообщение"])
def test_a_russian_count_is_as_pymorphy_has_it(grammars, pymorphy, noun, case):
    word = pymorphy.parse(noun)[0].inflect({"sing", CASES[case]})
    expected = [f"{number} {word.make_agree_with_number(number).word}" for number in NUMBERS]
    rows = [{"n": number} for number in NUMBERS]
    assert grammars("ru").inflect(f"{{$n}} {{{noun}:Case={case}}}", values=rows) == expected


@pytest.mark.parametrize(
    ("code", "template", "expected"),
    [
        ("ru", "2 {новый} {файл}, 2 {новый} {книга}", "2 новых файла, 2 новые книги"),
        ("ru", "21 {новый} {книга:Case=Acc}", "21 новую книгу"),
        ("ru", "2 {друг:Case=Acc}, 22 {друг:Case=Acc}", "2 друзей, 22 друга"),
        ("ru", "5 {год}, 5 {человек}, 5 {человек:Case=Ins}", "5 лет, 5 человек, 5 людьми"),
        ("ru", "1,5 {час:Case=Loc}", "1,5 часа"),
        ("ru", "о {ошибка:Case=Loc|Number=Sing}", "об ошибке"),
        ("de", "2 {Haus:Case=Dat}", "2 Häusern"),
        ("de", "zu {der:DET|Case=Dat|Gender=Fem|Number=Sing} {Kasse:Case=Dat|Number=Sing}", "zur Kasse"),
        ("es", "21 {lápiz}, 1 {lápiz}", "21 lápices, 1 lápiz"),
        ("es", "{el:DET|Number=Sing} {mano:Number=Sing}", "la mano"),
        ("es", "{el:DET|Number=Sing} {agua:Number=Sing}", "el agua"),
        ("fr", "0 {journal}, 2 {journal}", "0 journal, 2 journaux"),
        ("fr", "{le:DET|Number=Sing} {hôtel:Number=Sing}", "l'hôtel"),
        ("fr", "{notre:Number=Plur} {ami:Number=Plur}", "nos amis"),
        ("pt", "0 {pão}, 1 {pão}, vinte e um {pão}", "0 pães, 1 pão, vinte e um pães"),
        ("pt", "{um:DET|Number=Sing} {senha:Number=Sing}", "uma senha"),
    ],
)
def test_counts_genders_and_sounds(grammars, code, template, expected):
    assert grammars(code).inflect(template) == expected


def test_a_noun_s_gender_alone_settles_no_slot(grammars):
    with pytest.raises(ConstraintError):
        grammars("ru").inflect("{новый} {книга:Case=Dat|Number=Sing}")


@pytest.mark.parametrize("code", ["ar", "br", "cy", "en", "fr", "ga", "he", "lt", "lv", "pl", "pt_PT", "ru", "zh"])
def test_saved_rules_give_the_plural_categories_that_babel_gives(code):
    settings, arrays = Rules(code).to_data()
    language = Rules.from_data(json.loads(json.dumps(settings)), arrays).language
    numbers = [Decimal(whole) for whole in (*range(130), 1000, 10**6)]
    numbers += [Decimal(f"{whole}.{fraction}") for whole in range(4) for fraction in ("0", "1", "5", "10", "11")]
    assert list(map(language.category, numbers)) == list(map(Locale.parse(code).plural_form, numbers))
