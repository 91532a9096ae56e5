"""What phrases, subjects, prepositions and governors settle in the shipped languages, and where they must keep out."""

import re
import tomllib
from functools import cache

import pytest

import fstmorph
from fstmorph import Value
from fstmorph.messages.governors import Governors
from fstmorph.messages.rules import OPTIONAL, Rules
from tests.support.paths import ROOT

pytestmark = pytest.mark.slow
load = cache(fstmorph.load)
SLOT = re.compile(r"\{([^{}]*)=>([^{}]*)\}")


def check(code, line):
    """Inflect a line whose slots hold their right forms: `{le=>la}`."""
    assert load(code).inflect(SLOT.sub(r"{\1}", line)) == SLOT.sub(r"\2", line)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("fr", "Effacez {tout=>toutes} {le=>les} {alerte:Number=Plur=>alertes}."),
        ("es", "Quedan {trescientos=>trescientas} {plaza=>plazas}."),
        ("es", "Son {quinientos:Gender=Fem=>quinientas}."),
        ("de", "{Dein=>Deine} Probleme sind gelöst."),
        ("de", "Einige {alt=>alte} {Datei:Number=Plur=>Dateien} fehlen."),
        ("ru", "Мы ценим {наш=>наших} {клиент:Number=Plur=>клиентов}."),
        ("ru", "Мы нашли {три=>трёх} {кот=>котов}."),
        ("ru", "{Какой=>Какую} вы хотите купить {книга:Number=Sing=>книгу}?"),
    ],
)
def test_a_phrase_agrees_with_its_noun(code, line):
    check(code, line)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("de", "Wir danken {unser=>unseren} {Spender:Number=Plur=>Spendern}."),
        ("de", "Stimmen Sie {der=>dem} {Vorschlag:Number=Sing=>Vorschlag} zu?"),
        ("de", "Mia ist neu und folgt 3 {Kanal=>Kanälen}."),
        ("de", "Der Kanal, {der=>dem} du folgst, ist neu."),
        ("de", "Der Brief, auf {der=>den} Sie warten, ist da."),
        ("de", "Der Preis {der=>des} {neu=>neuen} {Modell:Number=Sing=>Modells} sinkt."),
        ("de", "Das Wasser kocht bei 100 {Grad=>Grad}."),
        ("de", "Heute sind es 5 {Grad=>Grad}."),
        ("de", "3 {Stück=>Stück} {sein=>sind} übrig."),
        ("de", "Sie spielt 3 {Stück:Number=Plur=>Stücke}."),
        ("ru", "Положите товар в {корзина:Number=Sing=>корзину}."),
        ("ru", "Управляйте {свой=>своей} {подписка:Number=Sing=>подпиской}."),
        ("ru", "Проверьте адрес перед {каждый=>каждым} {заказ:Number=Sing=>заказом}."),
        ("ru", "Цена выросла на 3 {рубль=>рубля}."),
        ("ru", "В папке 2 {новый=>новые} {задача=>задачи}."),
        ("ru", "Это займёт не более {два=>двух} {час=>часов}."),
        ("ru", "Напишите {наш=>нашему} {менеджер:Number=Sing=>менеджеру}."),
        ("ru", "Письмо отправлено {автор:Number=Sing=>автору}."),
    ],
)
def test_a_case_is_governed(code, line):
    check(code, line)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("de", "Um {der=>dem} {Kunde:Number=Sing=>Kunden} zu helfen, brauchen wir Zeit."),
        ("de", "Was für {ein=>ein} {schön=>schöner} {Tag:Number=Sing=>Tag}!"),
        ("de", "Dem Gast fehlt {ein=>ein} {gültig=>gültiger} {Ausweis:Number=Sing=>Ausweis}."),
        ("de", "Wir helfen {jeder=>jeden} {Tag:Number=Sing=>Tag}."),
        ("de", "Das Paket kommt in 3 {Tag=>Tagen}."),
        ("de", "Wir warten auf {dieser=>diesem} {Bahnsteig:Case=Dat|Number=Sing=>Bahnsteig}."),
        ("ru", "Он приедет во {второй=>второй} половине дня."),
        ("ru", "Напишите {короткий=>короткую} {статья:Number=Sing=>статью}."),
        ("fr", "Je sais bien que vous {être:Tense=Pres=>êtes} là."),
        ("fr", "La boutique sera {fermé=>fermée} lundi."),
        ("fr", "Marie est {un=>un} {bon=>bon} médecin."),
        ("es", "Los jóvenes {querer:Person=1|Tense=Pres=>queremos} votar."),
    ],
)
def test_a_rule_keeps_out_where_the_structure_is_another(code, line):
    check(code, line)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("fr", "Inès vous {attendre:Tense=Pres=>attend} à l'entrée."),
        ("en", "Coach Dana Reyes and I {talk:Tense=Pres=>talk} often about our shared love for everything you do."),
        ("fr", "Hugo et toi {avoir:Tense=Pres=>avez} gagné."),
        ("de", "Anna und du {sein:Tense=Pres=>seid} jetzt Freunde."),
        ("de", "Es ging nicht, weil die Zimmer schon voll {sein:Mood=Ind|Tense=Past=>waren}."),
        ("es", "¿Cuánto {costar:Tense=Pres=>cuestan} los billetes?"),
        ("es", "Esta noche {llegar:Tense=Fut=>llegarán} 3 {pedido=>pedidos}."),
        ("ru", "Сколько {стоить:Tense=Pres=>стоят} билеты?"),
        ("fr", "Zoé et Clara sont {arriver=>arrivées}."),
        ("fr", "Mme Durand est {absent=>absente}."),
        ("fr", "Julie est {le=>la} {nouveau=>nouvelle} responsable."),
        ("fr", "Marquer les alertes comme {lu=>lues}"),
        ("es", "La mesa y el sofá están {agotado=>agotados}."),
        ("es", "La cocina y la terraza están {cerrado=>cerradas}."),
        ("es", "José María está {cansado=>cansado}."),
        ("es", "¡{Bienvenido=>Bienvenida}, Pilar!"),
        ("pt", "{Prezado=>Prezada} senhora Lima,"),
        ("fr", "{Cher=>Chers} Luc et Anne,"),
    ],
)
def test_verbs_and_predicates_agree(code, line):
    check(code, line)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("en", "How many {seat=>seats} {do:Tense=Pres=>does} the car have?"),
        ("en", "How many seats {do:Tense=Pres=>does} a bus have?"),
        ("en", "Which plan {do:Tense=Pres=>do} your colleagues use?"),
        ("en", "How many days {have:Tense=Pres=>has} the parcel been in transit?"),
        ("en", "Which files {do:Tense=Pres=>does} the team need"),
        ("en", "Who {have:Tense=Pres=>has} the keys?"),
        ("en", "Which team {own:Tense=Pres=>owns} the servers?"),
        ("en", "When 3 {file=>files} {have:Tense=Pres=>have} the same name, what happens?"),
        ("es", "¿Cuántos asientos {tener:Tense=Pres=>tiene} el coche?"),
        ("es", "¿Cuántos usuarios {tener:Tense=Pres=>tienen} una licencia?"),
        ("es", "¿Quién {tener:Tense=Pres=>tiene} las llaves?"),
        ("fr", "Quels fichiers {utiliser:Tense=Pres=>utilise} votre équipe ?"),
        ("fr", "Qui {avoir:Tense=Pres=>a} les clés ?"),
        ("pt", "Quantos lugares {ter:Tense=Pres=>tem} o carro?"),
    ],
)
def test_what_a_question_asks_for_may_be_its_subject_or_its_object(code, line):
    check(code, line)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("fr", "Il est nécessaire que vous {valider:Tense=Pres=>validiez} la commande."),
        ("fr", "Bien que la page {être:Tense=Pres=>soit} vide, elle compte."),
        ("pt", "Avisaremos assim que as fotos {ficar:Tense=Fut=>ficarem} prontas."),
        ("de", "Du wurdest in einem Beitrag {markieren=>markiert}."),
    ],
)
def test_a_mood_or_a_participle_is_governed(code, line):
    check(code, line)


@pytest.mark.parametrize(
    ("code", "line"),
    [("ru", "{Платёж:Number=Plur=>Платежи} проходят быстро."), ("pt", "{Águia:Number=Plur=>Águias} voam alto.")],
)
def test_the_capital_of_a_first_word_makes_no_name(code, line):
    check(code, line)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("ru", "Счёт выставлен 5 {март=>марта}, оплатите его к 21 {апрель=>апреля}."),
        ("es", "Entrega: 12 {octubre=>octubre}"),
        ("ru", "Мы привезём 6 {стул=>стульев} и 2 {кресло=>кресла}."),
        ("ru", "До конца акции {остаться:Tense=Past=>остался} 21 {час=>час}."),
    ],
)
def test_a_number_is_read_with_the_words_around_it(code, line):
    check(code, line)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("ru", "Заявка {принять=>принята}."),
        ("ru", "Письмо не {доставить=>доставлено}."),
        ("ru", "Посылка {прийти=>пришла}."),
        ("ru", "Ошибка {исправить=>исправлена} в новой версии."),
        ("ru", "Оплата не {пройти=>прошла}."),
        ("ru", "Команда {выиграть=>выиграла}."),
        ("ru", "Проверка {показать=>показала}, что всё верно."),
        ("ru", "Программа {обновить=>обновила} данные."),
        ("fr", "Le fichier est créé et {fonctionner=>fonctionne}."),
        ("ru", "Приложение установлено и {работать=>работает}."),
        ("de", "Ich habe die Hinweise {lesen=>gelesen} und {verstehen=>verstanden}."),
    ],
)
def test_a_bare_verb_is_a_participle_only_where_its_place_asks(code, line):
    check(code, line)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("fr", "La carte avec {lequel=>laquelle} vous payez a expiré."),
        ("es", "El autor, {cuyo=>cuyas} obras lees, está aquí."),
        ("ru", "Откройте ссылку, {указанный=>указанную} в {письмо=>письме}."),
        ("ru", "Товары, {добавленный=>добавленные} в {корзина=>корзину}, сохранены."),
        ("ru", "{Сохранённый=>Сохранённая} вами на прошлой неделе {статья:Number=Sing=>статья} удалена."),
        ("de", "Wir danken {du=>dir} für alles."),
    ],
)
def test_a_pronoun_or_a_participle_goes_by_its_noun_and_its_verb(code, line):
    check(code, line)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("fr", "Il est {partir=>parti} hier."),
        ("pt", "A encomenda foi {entregar=>entregue}."),
        ("ru", "Ключи лежат в {шкаф=>шкафу}, а речь о {шкаф=>шкафе}."),
        ("de", "Sie haben 41 {Vokabel=>Vokabeln} gelernt."),
    ],
)
def test_the_usual_one_of_several_forms_is_taken(code, line):
    check(code, line)


def test_a_run_of_bare_slots_stays_singular_where_nothing_asks_for_a_plural():
    check("fr", "{Le=>Le} {président=>président} de {le=>la} {commission=>commission} {être=>est} {absent=>absent}.")


def test_a_greeting_goes_by_a_value_s_declared_gender_and_never_by_its_letters():
    greeting = load("es").template("¡{Bienvenido}, {$name}!")
    names = [Value("Pablo", "Gender=Fem"), "Carmen", Value("Carmen", "Gender=Fem")]
    expected = ["¡Bienvenida, Pablo!", "¡Bienvenido, Carmen!", "¡Bienvenida, Carmen!"]
    assert [greeting.render(name=name) for name in names] == expected


def test_a_value_before_the_verb_is_the_subject_beside_a_governed_object():
    following = load("de").template("{$user} folgt jetzt {$n} {Kanal}.")
    assert following.render(user="Mia", n=3) == "Mia folgt jetzt 3 Kanälen."


def test_a_count_and_not_its_misspelled_noun_gives_the_verb_s_number():
    assert fstmorph.load().fix("Both printer are offline.") == "Both printers are offline."


def test_a_table_for_one_link_goes_before_a_shared_one():
    tables = {"in": {"Case=Dat": "legen"}, "an in": {"Case=Acc": "legen"}}
    for complements in (tables, dict(reversed(tables.items()))):
        governors = Governors({}, complements)
        assert [governors.of_complement(["legen"], link)["case"] for link in ("in", "an")] == [{"dat"}, {"acc"}]


@pytest.mark.parametrize("code", ["de", "es", "fr", "pt", "ru"])
def test_a_shipped_model_has_the_tables_of_its_grammar(code):
    stated = tomllib.loads((ROOT / "grammars" / code / "messages.toml").read_text("utf-8"))
    rules = load(code).parts.rules
    for name in ("links", "names", "months"):
        assert getattr(rules, name) == {tag: " ".join(words.split()) for tag, words in stated.get(name, {}).items()}
    assert rules.complements == {
        link: {tag: " ".join(words.split()) for tag, words in table.items()}
        for link, table in stated["complements"].items()
    }
    assert rules.feminines == {word.lower(): form.lower() for word, form in stated["feminines"].items()}
    again = Rules.from_data(*rules.to_data())
    assert all(getattr(again, name) == getattr(rules, name) for name in OPTIONAL)
