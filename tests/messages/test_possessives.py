"""A possessive follows its owner in its stem, and its noun in its ending."""

import json
import tomllib

import pytest

from fstmorph import Value, load
from tests.support.paths import ROOT

OWNERS = [Value("Max", "Gender=Masc"), Value("Eva", "Gender=Fem"), ["Max", "Eva"], "Kim"]


@pytest.mark.parametrize(
    ("code", "before", "typed", "after", "expected"),
    [
        ("de", "Wir sehen ", "sein", " Profil.", "sein ihr ihr sein"),
        ("de", "Wir sehen ", "ihr", " Termin.", "seinen ihren ihren ihren"),
        ("de", "Wir sprechen mit ", "sein", " neuen Kollegin.", "seiner ihrer ihrer seiner"),
        ("de", "", "Sein", " Bestellung ist da.", "Seine Ihre Ihre Seine"),
        ("fr", "Nous voyons ", "son", " voiture.", "sa sa leur sa"),
        ("fr", "Nous voyons ", "leur", " photos.", "ses ses leurs ses"),
        ("es", "Vemos ", "su", " datos.", "sus sus sus sus"),
        ("pt", "Vemos ", "seu", " senha.", "sua sua sua sua"),
        ("ru", "Мы видим ", "его", " заказ.", "его её их его"),
        ("ru", "Надо взять ", "свой", " книгу.", "свою свою свою свою"),
    ],
)
def test_a_value_chooses_the_possessive(code, before, typed, after, expected):
    template = load(code).template(f"{before}{{{typed}:with=$owner}}{after}")
    assert [template.render(owner=owner) for owner in OWNERS] == [before + form + after for form in expected.split()]


@pytest.mark.parametrize(
    ("code", "template", "expected"),
    [
        ("de", "Die Firma hat {sein:with=Firma} Namen geändert.", "Die Firma hat ihren Namen geändert."),
        ("de", "Wir haben {sein:with=Wir} Preise gesenkt.", "Wir haben unsere Preise gesenkt."),
        ("fr", "Les clients ont reçu {son:with=clients} facture.", "Les clients ont reçu leur facture."),
        ("ru", "Там 2 {клиент} и {его:with=клиент} дети.", "Там 2 клиента и их дети."),
    ],
)
def test_a_word_chooses_the_possessive(code, template, expected):
    assert load(code).inflect(template) == expected


@pytest.mark.parametrize("owner", ["$n", "Kunde"])
def test_a_counted_owner(owner):
    template = load("de").template(f"{{$n}} {{Kunde}} {{haben:Tense=Pres}} {{ihr:with={owner}}} Konto gelöscht.")
    assert template.render(n=1) == "1 Kunde hat sein Konto gelöscht."
    assert template.render(n=2) == "2 Kunden haben ihr Konto gelöscht."


def test_an_owner_that_is_a_slot_fits_its_possessive_on_every_path():
    lattice = load("de").lattice("Wir sehen {der} {Kunde} und {sein:with=Kunde} Hund.")
    for hypothesis in lattice.nbest(20):
        _, owner, possessive = hypothesis.slots
        assert ("Number=Plur" in owner.tag.parts) == (possessive.lemma == "ihr")


@pytest.mark.parametrize(
    ("code", "template", "expected"),
    [
        ("ru", "Это {мой:with=$thing} {$thing}.", "Это моя Eva."),
        ("ru", "Эта книга {мой:with=книга}.", "Эта книга моя."),
        ("de", "Hier sind {mein:with=$n} {$n} {Datei}.", "Hier sind meine 2 Dateien."),
        ("de", "Hier ist {mein:with=Datei} neue Datei.", "Hier ist meine neue Datei."),
        ("de", "{$thing} {sein:Tense=Pres|with=$thing} Lehrerin.", "Eva ist Lehrerin."),
    ],
)
def test_what_names_no_owner_is_plain_agreement(code, template, expected):
    assert load(code).inflect(template, values={"thing": OWNERS[1], "n": 2}) == expected


@pytest.mark.parametrize("code", ["de", "es", "fr", "pt", "ru"])
def test_a_model_has_the_possessives_that_its_grammar_states(code):
    stated = tomllib.loads((ROOT / "grammars" / code / "messages.toml").read_text("utf-8"))["possessives"]
    [saved] = (ROOT / "models" / code / "model").glob("rules.*.json")
    as_lists = {word: [owners] if isinstance(owners, str) else owners for word, owners in stated.items()}
    assert json.loads(saved.read_bytes())["possessives"] == as_lists
