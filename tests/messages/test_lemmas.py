"""Slots whose lemma stands for other words: a phrase, or the noun for a woman."""

from functools import cache

import pytest

import fstmorph
from fstmorph import ConstraintError, Value

pytestmark = pytest.mark.slow
load = cache(fstmorph.load)


@pytest.mark.parametrize(
    ("code", "count", "item", "expected"),
    [
        ("ru", 1, "зубная щётка", "зубная щётка"),
        ("ru", 2, "рабочий день", "рабочих дня"),
        ("ru", 3, "банковская карта", "банковские карты"),
        ("ru", 5, "большая синяя кружка", "больших синих кружек"),
        ("ru", 5, "входящий звонок", "входящих звонков"),
        ("ru", 2, "пачка чая", "пачки чая"),
        ("ru", 3, "чехол для iPhone", "чехла для iPhone"),
        ("de", 1, "rotes T-Shirt", "rotes T-Shirt"),
        ("de", 3, "offener Punkt", "offene Punkte"),
        ("de", 2, "Haus am See", "Häuser am See"),
        ("de", 2, "Flasche Wein", "Flaschen Wein"),
        ("de", 2, "Online Shop", "Online Shops"),
        ("de", 2, "lila Hose", "lila Hosen"),
        ("fr", 2, "petit pain", "petits pains"),
        ("fr", 2, "petite robe noire", "petites robes noires"),
        ("fr", 2, "sac à dos", "sacs à dos"),
        ("es", 2, "gran sofá", "grandes sofás"),
        ("pt", 2, "cabo USB", "cabos USB"),
        ("en", 2, "new credit card", "new credit cards"),
    ],
)
def test_a_phrase_is_counted_as_a_value_and_as_a_typed_slot(code, count, item, expected):
    model = load(code)
    assert model.template("{$n} {$item:}").render(n=count, item=item) == f"{count} {expected}"
    assert model.inflect(f"{count} {{{item}}}") == f"{count} {expected}"


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("ru", "Отправьте по {электронная почта}.", "Отправьте по электронной почте."),
        ("ru", "Филиал находится в {Нижний Новгород}.", "Филиал находится в Нижнем Новгороде."),
        ("ru", "Рейс из {Ростов-на-Дону} задержан.", "Рейс из Ростова-на-Дону задержан."),
        ("ru", "Письмо от {Вера Иванова}.", "Письмо от Веры Ивановой."),
        ("ru", "{беспроводные наушники:Case=Dat}", "беспроводным наушникам"),
        ("ru", "к {КРАСНАЯ РУЧКА:Case=Dat|Number=Sing}", "к КРАСНОЙ РУЧКЕ"),
        ("ru", "к {мой заказ:Case=Dat|Number=Sing}", "к моему заказу"),
        ("de", "Die 3 {offener Punkt} sind weg.", "Die 3 offenen Punkte sind weg."),
        ("de", "Sie wohnt in {der} {Vereinigte Staaten}.", "Sie wohnt in den Vereinigten Staaten."),
    ],
)
def test_a_phrase_declines(code, text, expected):
    assert load(code).inflect(text) == expected


def test_each_phrase_of_a_list_declines():
    items = ["электронная книга", "красная ручка"]
    text = load("ru").inflect("Спасибо за {$items:Case=Acc}.", values={"items": items})
    assert text == "Спасибо за электронную книгу и красную ручку."


def test_markup_values_and_sounds_keep_their_places_after_a_phrase():
    template = load("ru").template("О <b>{$topic:Case=Loc|Number=Sing}</b>\u00a0писали. {$user} с {$other}.")
    texts = [template.render(topic="интересная  книга", user="Аня", other=other) for other in ["Олегом", "Стасом"] * 2]
    start = "Об <b>интересной  книге</b>\u00a0писали. Аня"
    assert texts == [f"{start} с Олегом.", f"{start} со Стасом."] * 2


def test_stated_agreement_goes_by_a_phrase_s_noun():
    text = "{новая учётная запись:Number=Sing} {создать:Variant=Short|with=новая учётная запись}"
    assert load("ru").inflect(text) == "новая учётная запись создана"


def test_strict_mode_points_at_the_brace_of_a_phrase():
    with pytest.raises(ConstraintError) as caught:
        load("ru").inflect("Мы видели {новый глокздр:Case=Dat|Number=Plur}", strict=True)
    assert caught.value.place.column == len("Мы видели {")


@pytest.mark.parametrize(
    ("code", "template", "woman", "man"),
    [
        ("de", "{Lieb:with=$u} {Kunde:with=$u},", "Liebe Kundin,", "Lieber Kunde,"),
        ("de", "Hallo, {Hausarzt:with=$u}!", "Hallo, Hausärztin!", "Hallo, Hausarzt!"),
        ("es", "Eres {el:with=$u} {ganador:with=$u}.", "Eres la ganadora.", "Eres el ganador."),
        ("fr", "{Cher:with=$u} {utilisateur:with=$u},", "Chère utilisatrice,", "Cher utilisateur,"),
        ("pt", "Você é {autor:with=$u}.", "Você é autora.", "Você é autor."),
        ("ru", "{Уважаемый:with=$u} {участник:with=$u}!", "Уважаемая участница!", "Уважаемый участник!"),
    ],
)
def test_a_noun_for_a_person_follows_a_value_s_gender(code, template, woman, man):
    rendered = load(code).template(template)
    assert [rendered.render(u=Value("Kim", f"Gender={gender}")) for gender in ("Fem", "Masc")] == [woman, man]


@pytest.mark.parametrize(
    ("code", "lemma", "expected"),
    [
        ("es", "actor", "actriz"),
        ("es", "flor", "flor"),
        ("es", "mejor", "mejor"),
        ("fr", "couleur", "couleur"),
        ("fr", "meilleur", "meilleure"),
        ("de", "KUNDE", "KUNDIN"),
        ("de", "Nummer", "Nummer"),
        ("de", "Urkunde", "Urkunde"),
        ("pt", "Professor", "Professora"),
    ],
)
def test_an_ending_is_exchanged_only_in_a_masculine_noun(code, lemma, expected):
    assert load(code).inflect(f"{{{lemma}:Gender=Fem|Number=Sing}}") == expected
