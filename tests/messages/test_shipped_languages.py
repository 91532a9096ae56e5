"""The trained models under models/, as a user names them."""

import tomllib
from functools import cache

import pytest

import fstmorph
from fstmorph.pipeline import shipped
from tests.support.paths import ROOT

CODES = tomllib.loads(shipped.CATALOGUE.read_text("utf-8"))["languages"]
MOST_BYTES = 30_000_000
load = cache(fstmorph.load)


@pytest.mark.parametrize("code", CODES)
def test_each_has_a_card_and_a_package_and_is_small(code):
    folder = ROOT / "models" / code
    assert sum(path.stat().st_size for path in (folder / "model").iterdir()) <= MOST_BYTES
    package = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))
    assert package["tool"]["setuptools"]["package-dir"] == {f"fstmorph_models.{code}": "model"}
    assert (folder / package["project"]["readme"]).exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "template", "one", "several"),
    [
        ("de", "Sie haben N {neu} {Foto}.", "Sie haben N neues Foto.", "Sie haben N neue Fotos."),
        (
            "de",
            "N {Gast} {warten:Tense=Pres} seit N {Tag}.",
            "N Gast wartet seit N Tag.",
            "N Gäste warten seit N Tagen.",
        ),
        ("es", "Tienes N {moneda} {dorado}.", "Tienes N moneda dorada.", "Tienes N monedas doradas."),
        ("es", "{Faltar:Tense=Pres} N {día}.", "Falta N día.", "Faltan N días."),
        ("pt", "Você tem N {mensagem} {novo}.", "Você tem N mensagem nova.", "Você tem N mensagens novas."),
        ("pt", "{Sobrar:Tense=Past} N {pão}.", "Sobrou N pão.", "Sobraram N pães."),
    ],
)
def test_every_count_to_a_thousand(code, template, one, several):
    numbers = range(1001)
    expected = [(one if number == 1 else several).replace("N ", f"{number} ") for number in numbers]
    assert load(code).inflect([template.replace("N ", f"{number} ") for number in numbers]) == expected
    with_values = load(code).template(template.replace("N ", "{$n} "))
    assert with_values.render_all([{"n": number} for number in numbers]) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("template", "singular", "plural"),
    [
        ("Vous avez N {nouveau} {message}.", "Vous avez N nouveau message.", "Vous avez N nouveaux messages."),
        ("N {cheval} {être:Tense=Pres} ici.", "N cheval est ici.", "N chevaux sont ici."),
    ],
)
def test_every_french_count_to_a_thousand(template, singular, plural):
    numbers = range(1001)
    expected = [(singular if number < 2 else plural).replace("N ", f"{number} ") for number in numbers]
    assert load("fr").inflect([template.replace("N ", f"{number} ") for number in numbers]) == expected
    assert load("fr").template(template.replace("N ", "{$n} ")).render_all([{"n": n} for n in numbers]) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "noun", "grammeme"),
    [
        ("Удалено", "файл", "nomn"),
        ("Нет", "письмо", "gent"),
        ("Доступ к", "книга", "datv"),
        ("Я вижу", "книга", "accs"),
        ("Папка с", "файл", "ablt"),
        ("Речь о", "письмо", "loct"),
    ],
)
def test_every_russian_count_to_a_thousand_in_every_case_is_as_pymorphy_has_it(before, noun, grammeme):
    word = pytest.importorskip("pymorphy3").MorphAnalyzer().parse(noun)[0].inflect({grammeme})
    numbers = range(1001)
    expected = [word.make_agree_with_number(number).word for number in numbers]
    rendered = load("ru").template(f"{before} {{$n}} {{{noun}}}.").render_all([{"n": n} for n in numbers])
    assert [sentence.rstrip(".").split()[-1] for sentence in rendered] == expected


@pytest.mark.parametrize(
    ("code", "template", "expected"),
    [
        ("de", "Warum {antworten:Tense=Pres} du nicht?", "Warum antwortest du nicht?"),
        ("de", "Er {hassen:Tense=Pres} Montage.", "Er hasst Montage."),
        ("de", "Alle {offen} {Rechnung:Number=Plur} sind hier.", "Alle offenen Rechnungen sind hier."),
        ("de", "Hier sind ein paar {neu} Fotos.", "Hier sind ein paar neue Fotos."),
        ("de", "Ein sehr {gut}, {günstig} Angebot wartet.", "Ein sehr gutes, günstiges Angebot wartet."),
        ("de", "Die in Bonn {gebaut} Wohnungen sind teuer.", "Die in Bonn gebauten Wohnungen sind teuer."),
        ("de", "{Welcher} in Bonn gebaute Haus ist frei?", "Welches in Bonn gebaute Haus ist frei?"),
        (
            "de",
            "Die Frau, {der} in Bonn {neu} Kunden sucht, ist hier.",
            "Die Frau, die in Bonn neue Kunden sucht, ist hier.",
        ),
        ("es", "Tú {poder:Tense=Fut} cambiarlo.", "Tú podrás cambiarlo."),
        ("es", "Llevas treinta y {uno} {semana} aquí.", "Llevas treinta y una semanas aquí."),
        ("es", "{Suspendido} las clases por la nevada", "Suspendidas las clases por la nevada"),
        ("es", "Tienes {dos} {silla}.", "Tienes dos sillas."),
        ("fr", "Il reste 1 {place}.", "Il reste 1 place."),
        ("fr", "Ils {venir:Tense=Fut} à {le} hôtel.", "Ils viendront à l'hôtel."),
        ("ru", "Удалено 2 {файл}.", "Удалено 2 файла."),
        ("ru", "Он {прийти:Tense=Past} с {новый} {друг:Number=Sing}.", "Он пришёл с новым другом."),
        ("ru", "Они встретили {четыре} {студент} вчера.", "Они встретили четырёх студентов вчера."),
        ("ru", "{книга:Case=Dat}", "книге"),
        ("ru", "{Москва:Case=Gen}", "Москвы"),
        ("ru", "{Анна Смирнова:Case=Dat}", "Анне Смирновой"),
        ("pt", "Tu {poder:Mood=Ind|Tense=Fut} mudar o bilhete.", "Tu poderás mudar o bilhete."),
        ("pt", "Eu não {saber:Tense=Past} disso.", "Eu não soube disso."),
        ("pt", "Use {o} {mesmo} {chave:Number=Sing} aqui.", "Use a mesma chave aqui."),
        ("pt", "O prazo é de vinte e {um} {dia}.", "O prazo é de vinte e um dias."),
        ("pt", "O hóspede {chegar:Tense=Past} 3 {dia} depois.", "O hóspede chegou 3 dias depois."),
    ],
)
def test_sentences(code, template, expected):
    assert load(code).inflect(template) == expected


def test_each_name_of_a_list_is_declined():
    names = ["Ольга", "Сергей", "Гульнара", "Иван Петров"]
    assert (
        load("ru").inflect("Для {$who:Case=Gen}.", values={"who": names})
        == "Для Ольги, Сергея, Гульнары и Ивана Петрова."
    )


def test_a_word_with_no_gender_is_given_none_when_another_slot_is_mended():
    template = "{$who} {cambiar:Tense=Past} {su} datos y {su} foto."
    assert load("es").inflect(template, values={"who": ["Ana", "Luis"]}) == "Ana y Luis cambiaron sus datos y su foto."


@pytest.mark.parametrize("verb", ["{отправить:Tense=Past}", "{отправить:Tense=Past|with=$who}"])
def test_a_russian_name_is_masculine_unless_it_is_declared(verb):
    template = load("ru").template(f"{{$who}} {verb} письмо.")
    assert template.render(who="Иван") == "Иван отправил письмо."
    assert template.render(who=fstmorph.Value("Саша", "Gender=Fem")) == "Саша отправила письмо."


@pytest.mark.parametrize(
    ("code", "text", "change", "expected"),
    [
        ("de", "Der neue Kunde wartet.", "Kunde:Number=Plur", "Die neuen Kunden warten."),
        ("es", "Hablé del libro nuevo.", "libro:Number=Plur", "Hablé de los libros nuevos."),
        ("fr", "Je parle du nouveau livre.", "livre:Number=Plur", "Je parle des nouveaux livres."),
        ("ru", "Новый файл готов.", "файл:Number=Plur", "Новые файлы готовы."),
        ("pt", "Falei do livro novo.", "livro:Number=Plur", "Falei dos livros novos."),
    ],
)
def test_reinflection(run, code, text, change, expected):
    assert run("reinflect", "-m", code, text, change).out == f"{expected}\n"


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("de", "Sie haben 1 Nachrichten.", "Sie haben 1 Nachricht."),
        ("de", "Bitte geben Sie Ihren Namen ein.", "Bitte geben Sie Ihren Namen ein."),
        ("es", "La contraseña es corto.", "La contraseña es corta."),
        ("fr", "Vous avez 1 messages.", "Vous avez 1 message."),
        ("ru", "У вас 2 файлов.", "У вас 2 файла."),
        ("pt", "Você tem 1 mensagens.", "Você tem 1 mensagem."),
    ],
)
def test_checking(code, text, expected):
    assert load(code).fix(text) == expected


@pytest.mark.parametrize(
    ("code", "text", "lemmas"),
    [
        ("de", "Du schläfst im Haus.", "du schlafen in der Haus ."),
        ("fr", "Il a lu des titres des livres.", "lui avoir lire un titre de le livre ."),
        ("ru", "Дети шли к рекам.", "ребенок идти к река ."),
        ("pt", "Inscreveu-se no canal.", "inscrever se em o canal ."),
    ],
)
def test_analysis(code, text, lemmas):
    assert [word.lemma for word in load(code).analyze(text)[0]] == lemmas.split()


@pytest.mark.parametrize("stated", ["", ":with=chevaux"])
def test_a_tag_with_no_number_is_no_way_round_agreement(stated):
    assert load("fr").inflect(f"Les chevaux sont {{beau{stated}}}.") == "Les chevaux sont beaux."


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("La maison est {différent}.", "La maison est différente."),
        ("La maison est {différent:with=maison}.", "La maison est différente."),
        ("Elle en est {certain}.", "Elle en est certaine."),
        ("Voici {différent} options.", "Voici différentes options."),
        ("{Tout} les filles sont là.", "Toutes les filles sont là."),
    ],
)
def test_a_determiner_may_also_be_an_adjective(template, expected):
    assert load("fr").inflect(template) == expected


@pytest.mark.parametrize("noun", ["son", "ton"])
def test_a_noun_that_is_spelled_as_a_possessive_can_be_asked_for(noun):
    assert load("fr").inflect(f"Il y a 3 {{{noun}:NOUN}} {{clair}}.") == f"Il y a 3 {noun}s clairs."


@pytest.mark.slow
def test_a_russian_chat_message_keeps_its_handles_and_smiles_whole():
    words = [word for sentence in load("ru").analyze("Спасибо @ivan-petrov))) Отлично 😀") for word in sentence]
    kinds = {word.form: word.tag.pos for word in words}
    assert [kinds[form] for form in ("@ivan-petrov", ")))", "😀")] == ["PROPN", "SYM", "SYM"]


@pytest.mark.slow
@pytest.mark.parametrize(("form", "lemma"), [("живем", "жить"), ("возьмем", "взять"), ("озерах", "озеро")])
def test_a_russian_word_is_known_without_its_dots(form, lemma):
    [sentence] = load("ru").analyze(f"Мы {form}")
    best = load("ru").lookup(form, guess=False)[0]
    assert (best.form, best.lemma, sentence.words[1].lemma) == (form, lemma, lemma)


def test_a_grammar_names_the_accents_that_may_be_left_out(written):
    written("g/words.tsv", "élan\télans\tNOUN|Number=Plur\n")
    corpus = written("c.conllu", "1\tcats\tcat\tNOUN\t_\tNumber=Plur\t_\t_\t_\t_\n\n")

    def lemmas(setting):
        folder = written("g/grammar.toml", f'sources = ["words.tsv"]\n{setting}').parent
        model = fstmorph.train(corpus, grammar=folder, scorer="hmm")
        return [analysis.lemma for analysis in model.lookup("elans", guess=False)]

    assert (lemmas(""), lemmas('optional_accents = "é"')) == ([], ["elan"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("У меня есть кот. Он упал на пол.", "У меня есть кот . Он упал на пол ."),
        ("Кто-то устал и... я-то нет", "Кто-то устал и ... я - то нет"),
        ("А.С.Пушкин, т.е. 5-6 раз, 5-й, 3кг 😍😍", "А. С. Пушкин , т. е. 5 - 6 раз , 5-й , 3 кг 😍😍"),
    ],
)
def test_russian_is_cut_as_its_treebank_is(text, expected):
    assert fstmorph.load("ru").tokenizer.words(text) == expected.split()


def test_a_russian_pronoun_has_its_own_features_when_it_is_written_with_its_accent():
    [sentence] = fstmorph.load("ru").analyze("Я её видел, это её книга.")
    assert sentence.words[1].lemma == "она"
    assert not any("PronType=Tot" in word.tag.features for word in sentence)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("de", "Prof. Weber zahlt inkl. Versand evtl. Porto."),
        ("es", "El Sr. Pérez y la Dra. Ruiz vienen."),
        ("fr", "Le Pr. Roux habite av. Foch, tél. 01."),
        ("pt", "A Dra. Lima e a Profa. Ana vêm."),
        ("ru", "Офис на ул. Ленина, тел. 123."),
    ],
)
def test_a_usual_abbreviation_ends_no_sentence(code, text):
    [sentence] = fstmorph.load(code).tokenize(text)
    assert [word.form for word in sentence].count(".") == 1


def test_german_has_the_contractions_that_its_treebank_lacks():
    expected = "Danke für das Warten , wie geht 's ?"
    assert fstmorph.load("de").tokenizer.words("Danke fürs Warten, wie geht's?") == expected.split()


@pytest.mark.parametrize("text", ["Wir haben 3 Stück Kuchen.", "Sie spielt 3 Stücke."])
def test_check_takes_a_german_unit_in_either_number(text):
    assert not load("de").check(text)
