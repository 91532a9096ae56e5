"""Lookup accepts just the grammar's language, however the accents of the grammar and of the query are typed."""

import re
import unicodedata
from itertools import product

import pynini
import pytest
from pynini.lib import byte, utf8

import fstmorph
from fstmorph import TruncatedLookup
from fstmorph.grammar.build import build
from fstmorph.grammar.project import Project
from fstmorph.morphology import GrammarMorphology
from fstmorph.morphology.equivalents import Equivalents
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.listing import Listing
from fstmorph.morphology.tag_symbols import Meaning
from fstmorph.runtime.texts import Texts
from tests.support import expressions, peers
from tests.support.peers import needs_foma, needs_hfst
from tests.support.seeds import seeds

ACUTE = "\u0301"
CIRCUMFLEX = "\u0302"
DOT_BELOW = "\u0323"
NUKTA = "\u093c"
DDA = "\u0921"
DDA_WITH_NUKTA = "\u095c"  # one character, which both normal forms take apart
ALPHA_WITH_OXIA = "\u1f71"  # both normal forms turn it into alpha with tonos
GREEK_QUESTION_MARK = "\u037e"  # and this into a semicolon
BEH = "\u0628"
SHADDA = "\u0651"  # people type it before a vowel, and both normal forms put it after
FATHA = "\u064e"
EXPRESSIONS_PER_SEED = 6


def composed(text):
    return unicodedata.normalize("NFC", text)


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def typings(word):
    """Return the word as it is, composed, decomposed, and composed only in its first half."""
    half = len(word) // 2
    return list(
        dict.fromkeys([word, composed(word), decomposed(word), composed(word[:half]) + decomposed(word[half:])])
    )


def grammar_of(path, guess_symbols=(), **settings):
    compiled = build(Project.open([path], **settings), report=lambda _: None, announce=lambda *_: None)
    return Grammar(compiled.transducer, Meaning(guess_symbols=guess_symbols, reads_bytes=compiled.reads_bytes))


def answers(grammar, word, generates=True):
    """Return the word's answers, composed. Check that each typing gets the same, from Python and from the command."""
    morphology = GrammarMorphology([grammar])
    look_up = morphology.look_up_analysis if generates else morphology.look_up_form
    candidates = look_up(word)
    outputs = [candidate.form if generates else candidate.analysis for candidate in candidates]
    queries = typings(word)
    assert all(look_up(query) == candidates for query in queries)

    listing = Listing(morphology, generates, guesses=True, with_weights=False).of(Texts.of(queries))
    expected_lines = [f"{query}\t{output}" for query in queries for output in outputs or ["+?"]]
    assert sorted(filter(None, listing.points.tobytes().decode().split("\n"))) == sorted(expected_lines)
    return sorted(map(composed, outputs))


@pytest.fixture
def regex(written):
    return lambda expression, **settings: grammar_of(written("g.xfst", f"regex {expression};"), **settings)


@pytest.fixture
def imported(written):
    """Import an AT&T machine with a path for each word, a symbol for each character, and the word's tag if any."""

    def grammar(*entries):
        lines = []
        for entry in entries:
            word, plus, tag = entry.partition("+")
            state = 0
            for upper, lower in [*zip(word, word, strict=True), *([(plus + tag, "@0@")] if tag else [])]:
                lines.append(f"{state}\t{len(lines) + 1}\t{upper}\t{lower}\n")
                state = len(lines)
            lines.append(f"{state}\n")
        return grammar_of(written("g.att", "".join(lines)))

    return grammar


@pytest.mark.slow
def test_a_forbidden_letter_is_not_let_in_by_another_spelling(written, run, tmp_path):
    model = fstmorph.compile(written("g.xfst", "regex ~$[é];"))
    model.save(tmp_path / "model")
    for word in typings("café"):
        assert model.lookup(word) == model.generate(word) == []
        for options in ([], ["--generate"], ["--weights"]):
            assert run("lookup", "-m", tmp_path / "model", *options, word).out == f"{word}\t+?\n\n"
    assert run("lookup", "-m", tmp_path / "model", "cafè").out == "cafè\tcafè\n\n"


@pytest.mark.parametrize(
    ("expression", "accepted", "rejected"),
    [
        ("~$[é]", "cafè", "café"),
        (f"~$[e{ACUTE}]", "cafè", "café"),
        (f"~$[e {ACUTE}]", "cafá", "café"),
        (f"~$[{ACUTE}]", "cafè", "café"),
        (f"~$[é] .o. ~$[x {ACUTE}] .o. ~$[e e]", "cafá", "café"),
        (f"~[?* é] .o. {ACUTE} -> {ACUTE} || e _", "été!", "été"),
        (f"[c|a|f|e|é|{ACUTE}]* & ~[?* é]", "féca", "café"),
        ("[\\é]*", "cafè", "café"),
        ("?", "é", "ée"),
        ("? ?", "ée", "é"),
        ("? ? ?", "각각각", "각"),
        ("e ?", "eé", "é"),
        ("~$[e]", "é", "e"),
        ("~$[é]", f"ẹ{ACUTE}", "é"),
        ("~$[ệ]", "viêt", "việt"),
        ("~$[ê]", "việt", "viêt"),
        (f"~$[ê {DOT_BELOW}]", "viẹt", "việt"),
        (f"~$[e {CIRCUMFLEX} {DOT_BELOW}]", "viêt", "việt"),
        ("~$[한]", "하글", "한글"),
        ("~$[\u11ab]", "하글", "한글"),
        (f"~$[{DDA_WITH_NUKTA}]", DDA, DDA_WITH_NUKTA),
        (f"~$[{DDA} {NUKTA}]", DDA, DDA_WITH_NUKTA),
        ("~$[\u0bbe]", "கொடி", "காடி"),
        (f"~$[{ALPHA_WITH_OXIA}]", "α", ALPHA_WITH_OXIA),
        (f"~$[{GREEK_QUESTION_MARK}]", "a", f"a{GREEK_QUESTION_MARK}"),
        (f"~$[{SHADDA} {FATHA}]", BEH + FATHA, BEH + SHADDA + FATHA),
    ],
)
def test_an_open_language_has_the_same_words_in_every_typing(regex, expression, accepted, rejected):
    grammar = regex(expression)
    for generates in (True, False):
        assert answers(grammar, accepted, generates) == [composed(accepted)]
        assert answers(grammar, rejected, generates) == []


@pytest.mark.parametrize(
    ("rule", "word", "form"),
    [
        ("e -> x", "été", "été"),
        ("? -> x", "việt", "xxxx"),
        (f"{ACUTE} -> 0", "ếté", "ête"),
        (f"{DOT_BELOW} -> 0", "việt", "viêt"),
        (f"é -> E .o. {ACUTE} -> 0 || [a|e] _", "áé", "aE"),
        (f"e {ACUTE} -> E .o. x -> é", "éx", "Eé"),
        ("\u11ab -> 0", "한글", "하글"),
        (f"{NUKTA} -> 0", DDA_WITH_NUKTA + "\u0929", DDA + "\u0928"),
        (f"{SHADDA} {FATHA} -> x", BEH + SHADDA + FATHA, BEH + "x"),
        (f"{SHADDA} -> x || _ {FATHA}", BEH + SHADDA + FATHA, BEH + "x" + FATHA),
        (f"{FATHA} -> x || {SHADDA} _", BEH + SHADDA + FATHA, BEH + SHADDA + "x"),
        (f"{SHADDA} -> x || {FATHA} _", BEH + SHADDA + FATHA, BEH + FATHA + "x"),
    ],
)
def test_a_rule_sees_the_spelling_that_it_names(regex, rule, word, form):
    assert answers(regex(rule), word) == [form]


@pytest.mark.parametrize("lexicon", ["{café}", "?*"])
def test_the_two_sides_may_spell_differently(regex, lexicon):
    grammar = regex(f"{lexicon} .o. é -> e {ACUTE}")
    assert [reading.candidate.form for reading in grammar.forms(f"cafe{ACUTE}")] == [f"cafe{ACUTE}"]
    assert set(answers(grammar, "café", generates=False)) == {"café"}


def test_a_letter_that_a_rule_removes_is_in_no_form(regex):
    assert answers(regex("é -> e"), "café", generates=False) == []


@pytest.mark.parametrize(
    "words",
    [
        ["café", f"the{ACUTE}", f"e{ACUTE}té"],
        ["việt", f"mê{DOT_BELOW}t", f"hẹ{CIRCUMFLEX}t", f"de{CIRCUMFLEX}{DOT_BELOW}t", decomposed("lệ")],
        ["한글", decomposed("한국"), "하\u11ab" + decomposed("글") + "날"],
        [f"ब{DDA_WITH_NUKTA}ा", f"ल{DDA}{NUKTA}का", f"{DDA}{NUKTA}{NUKTA}"],
        [BEH + SHADDA + FATHA, BEH * 2 + FATHA + SHADDA],
        ["\u03acν", f"κ{ALPHA_WITH_OXIA}", f"τι{GREEK_QUESTION_MARK}"],
        ["\u0f43", "\u0f40\u0f73"],
    ],
    ids=["French", "Vietnamese", "Hangul", "nukta", "Arabic", "Greek", "Tibetan"],
)
def test_every_word_of_a_lexicon_with_mixed_spellings_is_found(imported, words):
    grammar = imported(*(f"{word}+N" for word in words))
    for word in words:
        assert answers(grammar, word, generates=False) == [composed(f"{word}+N")]
        assert answers(grammar, f"{word}+N") == [composed(word)]
        assert answers(grammar, word + word, generates=False) == []
        for lemma in typings(word):
            assert [reading.candidate.form for reading in grammar.paradigm(lemma).readings] == [word]


def test_entries_that_differ_only_in_spelling_are_one_word(imported):
    grammar = imported("café+N", f"cafe{ACUTE}+N", f"cafe{ACUTE}+V")
    assert answers(grammar, "café", generates=False) == ["café+N", "café+V"]
    assert [reading.symbols for reading in grammar.paradigm("café").readings] == [("+N",), ("+V",)]


def test_a_tag_keeps_its_own_spelling(imported):
    grammar = imported(f"été+Pre{ACUTE}s", decomposed("ça") + "+Façon")
    assert answers(grammar, "été+Prés") == ["été"]
    assert answers(grammar, "ça+Façon") == ["ça"]


def test_an_accent_may_follow_a_digraph(regex):
    assert answers(regex(f'b "aa" {ACUTE} | á | a'), "baá") == ["baá"]


def test_a_guesser_hides_no_entry_and_guesses_once(regex):
    grammar = regex(f'[x {DDA_WITH_NUKTA} | y {DDA} {NUKTA}] "+N":0 | ?+ "+Guess":0', guess_symbols=["+Guess"])
    for initial, tags in (("x", ["+Guess", "+N"]), ("y", ["+Guess", "+N"]), ("z", ["+Guess"])):
        word = initial + DDA + NUKTA
        assert answers(grammar, word, generates=False) == [word + tag for tag in tags]


@pytest.mark.parametrize("open_class", ["?+", "?+ {ing}", "%# ?+"])
def test_a_wildcard_that_isnt_marked_as_a_guess_hides_no_entry(regex, open_class):
    grammar = regex(f'[{{café}} | t h e {ACUTE} | ó {ACUTE}] "+N":0 | {open_class} "+X":0')
    for word in ("café", "thé"):
        guesses = [f"{word}+X"] if open_class == "?+" else []
        assert answers(grammar, word, generates=False) == [f"{word}+N", *guesses]
        assert answers(grammar, f"{word}+N") == [word]


def test_too_many_spellings_are_reported(regex):
    grammar = regex(f"[é x | e {ACUTE} y]+")
    assert answers(grammar, "éxéy" * 2) == ["éxéy" * 2]
    with pytest.warns(TruncatedLookup, match="more spellings than are tried"):
        assert grammar.forms("éy" * 100)


def test_a_pile_of_marks_is_looked_up(regex):
    word = "e" + (ACUTE + DOT_BELOW) * 100
    assert answers(regex(f"{DOT_BELOW} -> 0"), word) == [composed("e" + ACUTE * 100)]


def test_a_query_that_starts_with_an_accent_leaves_the_one_before_alone(regex):
    listing = Listing(GrammarMorphology([regex("e | é")]), generates=False, guesses=True, with_weights=False)
    assert listing.of(Texts.of(["e", ACUTE, ""])).points.tobytes().decode() == f"e\te\n\n{ACUTE}\t+?\n\n\t+?\n\n"


@pytest.mark.parametrize(
    ("old", "word", "form"),
    [
        ("é", "cafés", "cafXs"),
        (f"e{ACUTE}", "cafés", "cafXs"),
        (ACUTE, "cafés", "cafeXs"),
        ("e", "cafés", "cafés"),
        ("ê", "việt", "việt"),
        (DDA_WITH_NUKTA, DDA_WITH_NUKTA, "X"),
        (SHADDA + FATHA, BEH + SHADDA + FATHA, BEH + "X"),
    ],
)
def test_a_rule_over_bytes_sees_the_spelling_that_it_names(tmp_path, old, word, form):
    pynini.cdrewrite(pynini.cross(old, "X"), "", "", byte.BYTE.star).write(str(tmp_path / "g.fst"))
    assert answers(grammar_of(tmp_path / "g.fst", labels="bytes"), word) == [form]


@pytest.mark.slow
@pytest.mark.parametrize("forbidden", ["é", f"e{ACUTE}"], ids=["composed", "decomposed"])
def test_a_machine_over_bytes_may_forbid_a_letter(tmp_path, forbidden):
    anything = utf8.VALID_UTF8_CHAR.star.optimize()
    (anything - (anything + forbidden + anything).optimize()).optimize().write(str(tmp_path / "g.fst"))
    grammar = grammar_of(tmp_path / "g.fst")
    assert grammar.meaning.reads_bytes
    assert answers(grammar, "café") == []
    assert answers(grammar, "cafè") == ["cafè"]


@pytest.mark.slow
def test_slots_and_paradigms_keep_to_the_language(written):
    model = fstmorph.compile(written("g.xfst", 'regex [[\\["+Sg"|"+Pl"]]+ & ~$[é]] ["+Sg":0 | "+Pl":s];'))
    for lemma in typings("café"):
        assert model.paradigm(lemma).empty
        with pytest.raises(fstmorph.ConstraintError, match="has no lemma"):
            model.inflect(f"{{{lemma}:+Pl}}")
    assert {model.inflect(f"{{{lemma}:+Pl}}") for lemma in typings("cafè")} == {"cafès"}


@pytest.mark.slow
def test_a_slot_is_filled_alike_however_its_lemma_is_typed(written):
    lexicon = f'[c a f e {ACUTE} | {decomposed("가")[0]} {decomposed("가")[1]}] "+Pl":s'
    model = fstmorph.compile(written("g.xfst", f"regex {lexicon};"))
    for word in ("café", "Café", "가"):
        assert {composed(model.inflect(f"{{{lemma}:+Pl}}")) for lemma in typings(word)} == {f"{word}s"}


@pytest.mark.slow
def test_a_grammar_behind_a_trained_model_keeps_to_its_language(written, treebank):
    written("g/g.xfst", 'regex [[\\["+N"|"+Sg"|"+Pl"]]+ & ~$[é]] "+N":0 ["+Sg":0 | "+Pl":s];')
    features = '[features]\n"+N" = "NOUN|Case=Nom"\n"+Sg" = "Number=Sing"\n"+Pl" = "Number=Plur"\n'
    project = written("g/grammar.toml", f'sources = ["g.xfst"]\n{features}')
    model = fstmorph.train(treebank, grammar=project.parent, scorer="hmm", progress=False)
    for word, has_answers in (("purés", False), ("purès", True)):
        for typed in typings(word):
            assert bool(model.lookup(typed, guess=False)) == has_answers
            assert (
                bool(model.morphology.look_up_analysis(f"{typed}+NOUN|Case=Nom|Number=Plur", guess=False))
                == has_answers
            )


@pytest.mark.parametrize("letter", ["é", "ệ", "ᾷ", "각"])
def test_a_letter_has_all_the_spellings_that_enumeration_finds(letter):
    parts = set(decomposed(letter))
    blocks = (range(0x61, 0x400), range(0x1100, 0x1200), range(0x1E00, 0x2000), range(0xAC00, 0xAC10))
    characters = [chr(point) for block in blocks for point in block if set(decomposed(chr(point))) <= parts]
    strings = ("".join(string) for length in (1, 2, 3) for string in product(characters, repeat=length))
    expected = {string for string in strings if composed(string) == letter}
    assert set(Equivalents(characters).of(letter)) == expected


def check_respelled(expression, folder, letters, source_typing):
    """Give an expression other letters for a, b, c and z, and compare lookup with what foma or hfst makes of that."""
    respelling = str.maketrans(expressions.LETTERS, letters)
    bounded = expressions.bounded(expression).translate(respelling)
    source = folder / "g.xfst"
    opened = f"?^<{expressions.LONGEST_INPUT + 1} .o. [{expression}] .o. ?^<{expressions.LONGEST_OUTPUT + 1}"
    source.write_text(source_typing(f"regex {opened};".translate(respelling)), "utf-8")

    def agrees_with(pairs, dialect):
        grammar = grammar_of(source, dialect=dialect)
        for word in (word.translate(respelling) for word in expressions.INPUTS):
            forms = answers(grammar, word)
            expected = sorted(composed(lower) for upper, lower in pairs if upper == word)
            if not (expected if "?" in "".join(forms) else forms == expected):
                return False
        return True

    by_foma = peers.by_foma(f"regex {bounded};", folder)
    assert agrees_with(by_foma, "foma") or agrees_with(peers.by_hfst(bounded, folder), "hfst"), (expression, letters)


@needs_foma
@needs_hfst
@seeds(6, quick=0)
def test_random_expressions_with_accents_mean_what_they_do_elsewhere(seed, tmp_path):
    """The tools get the one spelling that the grammar has, and we get every typing."""
    checked = 0
    for number in range(EXPRESSIONS_PER_SEED * seed, EXPRESSIONS_PER_SEED * (seed + 1)):
        expression = expressions.Maker(number).expression()
        if expressions.our_pairs(expression, tmp_path) != expressions.fomas_pairs(expression, tmp_path):
            continue  # test_calculus.py settles such disputes
        check_respelled(expression, tmp_path, "éệeñ", decomposed if number % 2 else composed)
        check_respelled(expression, tmp_path, "한하ệ글", composed)
        if re.search(r"\bb\b", expression):  # a bare accent shows that the grammar's letters are decomposed
            check_respelled(expression, tmp_path, f"e{ACUTE}xq", decomposed)
        checked += 1
    assert checked >= EXPRESSIONS_PER_SEED // 2


def test_a_slot_is_filled_composed_though_its_grammar_writes_the_accent_apart(written):
    model = fstmorph.compile(written("g.xfst", f'regex {{cafe}} "+Pl":["{ACUTE}" s];'))
    assert model.generate("cafe")[0].form == f"cafe{ACUTE}s"
    assert model.inflect("two {cafe:Pl}") == "two caf\u00e9s"
    assert model.lattice("two {cafe:Pl}").probability(f"two cafe{ACUTE}s") == pytest.approx(1)
