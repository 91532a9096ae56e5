"""Sound rules, in English and in a little Italian."""

import pytest

import fstmorph
from fstmorph import GrammarError

VOWEL_SOUNDS = """hour umbrella MRI unusually heir honest apple Apple SMS HTTP FBI X-ray x-ray mp3 html SUV F
    uninstalled onerous 8 80 800 11 18 11,000 18000 1850 8-hour 11% $80 €18 "old" (optional) @mention LED URGENT HOUR
    unimportant élan yttrium SEO MRIs"""
CONSONANT_SOUNDS = """European username one-time once unique unanimous user UK URL USB UFO U-turn euro ewe ukulele
    NASA SIM NEW hotel house 1 100 110 180 1,100 $1 statement straight McDonald Mr. year NASA's LANs URLs uv #8"""


@pytest.mark.parametrize(
    ("article", "word"),
    [*(("an", word) for word in VOWEL_SOUNDS.split()), *(("a", word) for word in CONSONANT_SOUNDS.split())],
)
def test_the_article_goes_by_the_sound(english, article, word):
    [only] = english.lattice(f"We need {{a:DET}} {word} thing").nbest(5)
    assert only.text == f"We need {article} {word} thing"
    assert only.slots[0].form == article


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("That is {a} 80 percent rise.", "That is an 80 percent rise."),
        ("{A} error occurred.", "An error occurred."),
        ("IT TAKES {A} HOUR OR {A} MINUTE.", "IT TAKES AN HOUR OR A MINUTE."),
        ("It was a {hour:Number=Sing} ago.", "It was an hour ago."),
        ("It was an {historic} day, and a apple.", "It was an historic day, and a apple."),
        ("Option A {be:Tense=Pres} best.", "Option A is best."),
        ("the {dog:Number=Plur}'s bowl", "the dogs' bowl"),
        ("the {dog:Number=Plur}</b>’s bowl", "the dogs</b>’ bowl"),
        ("the {child:Number=Plur}'s bowl", "the children's bowl"),
        ("the {boss:Number=Sing}'s desk", "the boss's desk"),
        ("It{be:Tense=Past} cold.", "It was cold."),
        ("It{be:Tense=Pres} cold.", "It's cold."),
        ("She {will}n't go, and {can:Tense=Past}n't.", "She won't go, and couldn't."),
        ("I {be:Tense=Pres}n't sure.", "I am not sure."),
    ],
)
def test_neighbours(english, template, expected):
    lattice = english.lattice(template)
    assert lattice.best().text == expected
    assert lattice.probability(expected) >= lattice.best().probability - 1e-9


def test_the_article_follows_each_alternative_and_takes_no_probability(english):
    template = "It takes {a:DET} {hour/minute:Number=Sing}."
    with_rules = {one.text: one.probability for one in english.lattice(template).nbest(10)}
    [unruled] = english.parts.decoder.lattices([english.message(template).read])
    shares = unruled.form_probabilities()[3]
    assert with_rules == pytest.approx({"It takes an hour.": shares["hour"], "It takes a minute.": shares["minute"]})


# Italian: il, lo and l'; i and gli; and their contractions with di.

ARTICLES = {
    "gatto": ("il", "i"),
    "libro": ("il", "i"),
    "cane": ("il", "i"),
    "uomo": ("l'", "gli"),
    "anno": ("l'", "gli"),
}
PLURALS = {"gatto": "gatti", "libro": "libri", "cane": "cani", "uomo": "uomini", "anno": "anni"}
WITH_DI = {"il": "del", "i": "dei", "l'": "dell'", "gli": "degli"}
SOUNDS = """
define Space "<space>";
define Article {il} | {lo} | {l'};
define Vowel a | e | i | o | u;
regex [Article Space]:[{l'} "<join>"] Vowel ?* | Article:{il} Space [? - Vowel] ?*
    | [i | {gli}]:{gli} Space Vowel ?* | [i | {gli}]:i Space [? - Vowel] ?*
    | [{di} Space {il}]:{del} | [{di} Space i]:{dei} | [{di} Space {gli}]:{degli} | [{di} Space {l'}]:{dell'} ?*;
"""


def italian_corpus():
    def phrase(noun, is_plural, start, relation, head, is_after_di):
        article = ARTICLES[noun][is_plural]
        features = f"Gender=Masc|Number={'Plur' if is_plural else 'Sing'}"
        spacing = "SpaceAfter=No" if article == "l'" else "_"
        rows = []
        if is_after_di:
            rows.append(f"{start}-{start + 1}\t{WITH_DI[article]}\t_\t_\t_\t_\t_\t_\t_\t{spacing}")
            rows.append(f"{start}\tdi\tdi\tADP\t_\t_\t{start + 2}\tcase\t_\t_")
            start, spacing = start + 1, "_"
        rows.append(f"{start}\t{article}\til\tDET\t_\tDefinite=Def|{features}\t{start + 1}\tdet\t_\t{spacing}")
        form = PLURALS[noun] if is_plural else noun
        return [*rows, f"{start + 1}\t{form}\t{noun}\tNOUN\t_\t{features}\t{head}\t{relation}\t_\tSpaceAfter=No"]

    sentences = []
    for noun in list(ARTICLES) * 6:
        for is_plural in (False, True):
            for verb, lemma, is_after_di in (("Vedo", "vedere", False), ("Parlo", "parlare", True)):
                rows = [f"1\t{verb}\t{lemma}\tVERB\t_\tMood=Ind|Person=1|VerbForm=Fin\t0\troot\t_\t_"]
                rows += phrase(noun, is_plural, 2, "obl" if is_after_di else "obj", 1, is_after_di)
                sentences.append("\n".join([*rows, f"{4 + is_after_di}\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_\n\n"]))
    return "".join(sentences)


@pytest.fixture(scope="module")
def italian_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("italian")
    files = {
        "train.conllu": italian_corpus(),
        "nouns.lexc": "Multichar_Symbols +N +Pl\nLEXICON Root\nuomo+N+Pl:uomini # ;\n",
        "sounds.xfst": SOUNDS,
        "grammar.toml": 'sources = ["nouns.lexc"]\nsounds = ["sounds.xfst"]\nlanguage = "it"\n',
    }
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.fixture(scope="module")
def italian(italian_folder):
    return fstmorph.train(italian_folder / "train.conllu", grammar=italian_folder, scorer="hmm")


@pytest.mark.parametrize(
    ("text", "change", "expected"),
    [
        ("Vedo l'uomo.", "uomo:Number=Plur", "Vedo gli uomini."),
        ("Vedo gli uomini.", "uomini:Number=Sing", "Vedo l'uomo."),
        ("Parlo del gatto.", "gatto:Number=Plur", "Parlo dei gatti."),
        ("Parlo degli anni.", "anni:Number=Sing", "Parlo dell'anno."),
        ("Parlo dell'anno.", "anno:Number=Plur", "Parlo degli anni."),
    ],
)
def test_italian_reinflection(italian, text, change, expected):
    assert italian.reinflect(text, change) == expected


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("di {il} anno", "dell'anno"),
        ("Di {il:Number=Sing} {$x}", "Dell'orso"),
        ("Vedo {il:Number=Sing} <b>{$x}</b>.", "Vedo l'<b>orso</b>."),
        ("Parlo di <b>{il}</b> gatto.", "Parlo di <b>il</b> gatto."),
    ],
)
def test_italian_elision_comes_before_contraction(italian, template, expected):
    assert italian.inflect(template, values={"x": "orso"}) == expected


def test_each_path_has_its_own_spacing(italian):
    lattice = italian.lattice("Parlo di {il:with=anno} {anno}.")
    answers = {hypothesis.text: hypothesis.probability for hypothesis in lattice.nbest(10)}
    assert answers.keys() == {"Parlo dell'anno.", "Parlo degli anni."}
    assert {text: lattice.probability(text) for text in answers} == pytest.approx(answers)
    assert lattice.probability("Parlo di l'anno.") == 0


def test_a_treebank_alone_elides_and_parts_words_again(italian_folder):
    model = fstmorph.train(italian_folder / "train.conllu", scorer="hmm")
    assert model.reinflect("Vedo l'uomo.", "uomo:Number=Plur") in ("Vedo gli uomini.", "Vedo i uomini.")
    texts = {hypothesis.text for hypothesis in model.lattice("Parlo di {il:Number=Sing} anno.").nbest(5)}
    assert "Parlo dell'anno." in texts


def test_rules_that_name_no_boundary_are_refused(written):
    written("g/words.lexc", "LEXICON Root\ncat # ;\n")
    written("g/sounds.xfst", "regex a -> b;\n")
    with pytest.raises(GrammarError, match='no sound rule names "<space>"'):
        fstmorph.compile(written("g/grammar.toml", 'sources = ["words.lexc"]\nsounds = ["sounds.xfst"]\n').parent)


@pytest.mark.parametrize("typed", ["a", "an"])
@pytest.mark.parametrize("slot", ["{$thing}", "{$thing:Number=Sing}"])
@pytest.mark.parametrize(("article", "thing"), [("an", "MRI"), ("an", "SUV"), ("a", "UFO"), ("a", "hotel")])
def test_the_article_typed_before_a_value_expresses_no_preference(english, typed, slot, article, thing):
    assert english.inflect(f"Book {typed} {slot}.", values={"thing": thing}) == f"Book {article} {thing}."
