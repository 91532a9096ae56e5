"""A count fixes what it governs, every time."""

import random

import pytest

import fstmorph
from fstmorph import GrammarError, InputError
from fstmorph.messages.language import Language, code_of_treebank
from tests.support import toy
from tests.support.seeds import seeds

NOUNS = dict(
    pair.split(":")
    for pair in [
        "file:files",
        "message:messages",
        "child:children",
        "person:people",
        "sheep:sheep",
        "goose:geese",
        "box:boxes",
        "entry:entries",
        "analysis:analyses",
        "knife:knives",
        "status:statuses",
        "series:series",
        "like:likes",
        "build:builds",
        "match:matches",
        "test:tests",
        "run:runs",
        "light:lights",
        "day:days",
        "night:nights",
        "room:rooms",
        "order:orders",
        "fish:fish",
        "criterion:criteria",
        "wug:wugs",
        "emoji:emojis",
        "playlist:playlists",
        "webhook:webhooks",
        "upload:uploads",
        "try:tries",
        "can:cans",
        "saw:saws",
        "mouse:mice",
        "hero:heroes",
        "photo:photos",
        "quiz:quizzes",
        "woman:women",
        "foot:feet",
        "PDF:PDFs",
        "iPhone:iPhones",
    ]
)
VERBS = dict(
    pair.split(":")
    for pair in [
        "remain:remains",
        "match:matches",
        "fail:fails",
        "need:needs",
        "expire:expires",
        "apply:applies",
        "go:goes",
        "do:does",
        "have:has",
        "work:works",
        "like:likes",
        "run:runs",
        "blick:blicks",
        "test:tests",
        "change:changes",
        "cost:costs",
    ]
)
# Each frame is a template, and then its sentence for one and for any other number.
FRAMES = [
    ("You have N <noun>.", "You have N noun.", "You have N nouns."),
    ("Delete N old <noun>?", "Delete N old noun?", "Delete N old nouns?"),
    ("N <noun> <verb>.", "N noun verbs.", "N nouns verb."),
    ("Only N new <noun> still <verb> here.", "Only N new noun still verbs here.", "Only N new nouns still verb here."),
    ("N <noun> in your lists <verb> now.", "N noun in your lists verbs now.", "N nouns in your lists verb now."),
    ("N <noun> of the team <verb> it.", "N noun of the team verbs it.", "N nouns of the team verb it."),
    ("There {be:Tense=Pres} N <noun> left.", "There is N noun left.", "There are N nouns left."),
    ("{This} N <noun> {be:Tense=Past} lost.", "This N noun was lost.", "These N nouns were lost."),
    ("We found N <noun> that <verb>.", "We found N noun that verbs.", "We found N nouns that verb."),
    ("The N <noun> {have:Tense=Pres} gone.", "The N noun has gone.", "The N nouns have gone."),
    ("{Do:Tense=Pres} N <noun> fit?", "Does N noun fit?", "Do N nouns fit?"),
]


def case_of(frame, number, noun, verb):
    """Return a frame's template, with N where the number goes, and its sentence."""
    template = frame[0].replace("<noun>", f"{{{noun}}}").replace("<verb>", f"{{{verb}:Tense=Pres}}")
    sentence = frame[1 if number == 1 else 2].replace("N ", f"{number} ")
    for name, form in (("nouns", NOUNS[noun]), ("noun", noun), ("verbs", VERBS[verb]), ("verb", verb)):
        sentence = sentence.replace(name, form)
    return template, sentence


@pytest.mark.parametrize("frame", FRAMES, ids=lambda frame: frame[0])
@seeds(1)
def test_any_integer_with_any_noun_and_verb(english, frame, seed):
    chance = random.Random(seed)
    typed, given, values, expected = [], [], [], []
    for noun in NOUNS:
        for number in (1, chance.choice([0, 2, 11, 21, 101, 1001, 2024, 10_000]), chance.randint(0, 10_000)):
            template, sentence = case_of(frame, number, noun, chance.choice(list(VERBS)))
            typed.append(template.replace("N ", f"{number} "))
            given.append(template.replace("N ", "{$n} "))
            values.append({"n": number})
            expected.append(sentence)
    assert english.inflect(typed) == expected
    assert english.inflect(given, values=values) == expected


@pytest.mark.slow
def test_every_integer_to_ten_thousand(english):
    messages = english.template("{$n} {file} {be:Tense=Past} deleted.").render_all({"n": n} for n in range(10_001))
    assert list(messages) == [f"{n} {'file was' if n == 1 else 'files were'} deleted." for n in range(10_001)]


def test_a_count_leaves_no_other_answer(english):
    lattice = english.lattice("1 {sheep} {be:Tense=Pres} lost")
    assert [hypothesis.text for hypothesis in lattice.nbest(20)] == ["1 sheep is lost"]
    assert lattice.probability("1 sheep are lost") == 0
    assert {hypothesis.text for hypothesis in lattice.sample(50, seed=0)} == {"1 sheep is lost"}


@pytest.mark.parametrize(
    ("code", "text", "category"),
    [
        ("en", "1", "one"),
        ("en", "1.0", "other"),
        ("en", "1,001", "other"),
        ("de", "1.001", "other"),
        ("de", "1,0", "other"),
        ("fr", "0", "one"),
        ("fr", "1,5", "one"),
        ("ru", "21", "one"),
        ("ru", "1\u00a0022", "few"),
        ("ru", "111", "many"),
        ("ru", "1.5", "other"),
    ],
)
def test_a_numeral_s_category_is_cldr_s(code, text, category):
    language = Language(code)
    number = language.number_in(text)
    assert language.category(number) == category
    assert language.category(language.number_in(language.sample_like(number))) == category


@pytest.mark.parametrize(
    ("name", "code"),
    [("UD_English-EWT", "en"), ("ru_taiga-ud-train", "ru"), ("eu-ud-dev", "eu"), ("pt_bosque", "pt"), ("train", None)],
)
def test_a_treebank_s_name_gives_its_language(name, code):
    assert code_of_treebank([name]) == code


# A language of our own, whose nouns after 2 to 4 are genitive singular, and after 5 or more genitive plural.

ENDINGS = {"Case=Nom|Number=Sing": "", "Case=Gen|Number=Sing": "a", "Case=Gen|Number=Plur": "ov"}


def counting_corpus():
    chance = random.Random(0)
    rows = []
    for _ in range(200):
        numeral, number = chance.choice([("dva", 2), *((str(n), n) for n in (1, 2, 3, 5, 7, 11, 21, 24))])
        features = list(ENDINGS)[0 if number in (1, 21) else 1 if number in (2, 3, 24) else 2]
        noun = chance.choice(toy.NOUNS)
        rows.append(f"1\t{numeral}\t{numeral}\tNUM\t_\t_\t2\tnummod\t_\t_\n")
        rows.append(f"2\t{noun}{ENDINGS[features]}\t{noun}\tNOUN\t_\t{features}\t0\troot\t_\t_\n\n")
    return "".join(rows)


@pytest.mark.parametrize(("name", "language"), [("ru_toy-ud-train.conllu", None), ("my_data.conllu", "Russian")])
def test_what_a_category_takes_is_learned_from_the_treebank(written, tmp_path, name, language):
    fstmorph.train(written(name, counting_corpus()), language=language, scorer="hmm").save(tmp_path / "model")
    model = fstmorph.load(tmp_path / "model")
    noun = toy.NOUNS[0]
    # After 101 only the number is fixed, since the phrase may be in any case.
    for number, endings in [(101, ["", "a"]), (1032, ["a"]), (12, ["ov"]), (0, ["ov"]), ("dva", ["a"])]:
        [forms] = model.lattice(f"{number} {{{noun}}}").form_probabilities().values()
        assert set(forms) == {noun + ending for ending in endings}
    assert model.inflect("{$all}", values={"all": ["a", "b", "c"]}) == "a, b и c"
    assert model.about["language"] == "ru"


def test_a_name_that_only_looks_like_a_code_gives_no_language(written):
    assert "language" not in fstmorph.train(written("my_data.conllu", counting_corpus()), scorer="hmm").about


def test_an_unknown_language_is_refused_before_training(written):
    with pytest.raises(InputError, match="CLDR has no language 'klingonese'"):
        fstmorph.train(written("train.conllu", counting_corpus()), language="klingonese")


def test_a_grammar_alone_counts(grammars):
    assert grammars("en").inflect("{$n} {goose}", values={"n": 3}) == "3 geese"


@pytest.mark.parametrize(
    ("manifest", "rules", "message"),
    [
        ('language = "xx"', "", "line 3.*CLDR has no language"),
        ("", "", "counts need a language"),
        ('language = "en"', "[counts.few]\nnoun = 'Number=Plur'", "line 1.*counts has no key 'few'"),
        ('language = "en"', "[counts.one]\nnuon = 'Number=Sing'", "line 2.*Did you mean noun"),
        ('language = "en"', "[counts.one]\nnoun = 'Numbr=Sng'", "no feature that agrees"),
        ('language = "en"', "[numbers]\ntwo = '2'", "must be whole"),
        ('language = "en"', "words = 3", "words must be a table"),
        ('language = "en"', "backshifts = yes", "isn't TOML"),
        ('language = "en"', 'possessives = "my"', "possessives must be a table"),
        ('language = "en"', '[possessives]\nmy = "mine"', "has no feature that agrees"),
        ('language = "en"', 'links = "of"', "line 1.*links must be a table"),
        ('language = "en"', '[links]\n"Number=Plur" = "of"', "line 2.*must have a feature for case or mood"),
        ('language = "en"', '[links]\n"Case=Acc" = "of to"\n"Case=Dat" = "To"', "'to' is under both"),
        ('language = "en"', '[complements]\nnone = "help"', "none must be a table"),
        ('language = "en"', "complements = 3", "complements must be tables"),
        ('language = "en"', '[names]\nfemale = "Ann"', "must have a feature for gender or number"),
        ('language = "en"', '[names]\n"Gender=Fem" = 3', "must be text in quotes"),
        ('language = "en"', "attribute = true", "attribute must be features in quotes"),
        ('language = "en"', 'objectless = "Voice=Pass"', "must have a feature for verbform"),
        ('language = "en"', '[months]\n"Gender=Fem" = "may"', "must have a feature for number or case"),
        ('language = "en"', '[feminines]\n"-or" = "actress"', "line 2.*must both be words"),
    ],
)
def test_malformed_rules_are_an_error_with_their_place(written, manifest, rules, message):
    written("g/words.lexc", "LEXICON Root\ncat # ;\n")
    written("g/messages.toml", rules)
    folder = written("g/grammar.toml", f'sources = ["words.lexc"]\nmessages = "messages.toml"\n{manifest}\n').parent
    with pytest.raises(GrammarError, match=message):
        fstmorph.compile(folder)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("3 {uusi} {talo}", "3 uutta taloa"),
        ("3 {uusi} {talo:Case=Nom}", "3 uutta taloa"),
        ("3 {uusi} {talo:Case=Ine}", "3 uudessa talossa"),
        ("3 {uusi:Case=Ine} {talo}", "3 uudessa talossa"),
        ("{uusi} 3 {talo:Case=Gen}", "uuden 3 talon"),
        ("1 {uusi} {talo}", "1 uusi talo"),
    ],
)
def test_a_count_goes_by_its_phrase_s_case(grammars, template, expected):
    assert grammars("fi").inflect(template) == expected


@pytest.fixture(scope="module")
def small_language(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grammar")
    rows = ["man man N;SG", "man folk N;PL", "man men N;PL", "son notre DET;PL;1", "son ses DET;PL;3"]
    (folder / "words.tsv").write_text("".join(row.replace(" ", "\t") + "\n" for row in rows), "utf-8")
    (folder / "grammar.toml").write_text('sources = ["words.tsv"]\nlanguage = "pt"\nmessages = "messages.toml"')
    (folder / "messages.toml").write_text("""
        counts.one.noun = "Number=Sing"
        counts.other = { noun = "Number=Plur", forms.man = "men" }
        counts."0 7" = { noun = "Number=Plur", forms.man = "folk" }
        lemmas = { notre = "son:Person=1", son = "son:Person=3" }
    """)
    return fstmorph.compile(folder)


def test_a_number_may_have_its_own_table_and_a_noun_its_own_form(small_language):
    rows = [{"n": number} for number in (0, 1, 2, 7)]
    assert small_language.inflect("{$n} {man}", values=rows) == ["0 folk", "1 man", "2 men", "7 folk"]


def test_a_typed_lemma_stands_for_the_treebank_s(small_language):
    assert small_language.inflect("{notre} {Notre} {son} {son:Person=1}") == "notre Notre ses notre"


@pytest.mark.parametrize("template", ["Ann and {$n} other {person} liked it.", "About {$n} {person} work here."])
def test_a_counted_person_is_people(english, template):
    [only] = english.lattice(template, values={"n": 4}).nbest(5)
    assert " people " in only.text
