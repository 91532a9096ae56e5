"""lexc files, as foma and hfst read them and as people save them."""

import random
import unicodedata

import pytest

import fstmorph
from tests.support import peers
from tests.support.seeds import seeds

LEXICON_NAMES = ["Root", "First", "Second", "Third"]
PIECES = ["a", "b", "ж", "0", "%0", "+Pl", "+P", "%:", "% ", "%!", "ch"]
REGEX_FORM = '< a:b ("+Pl") [{ab} | Vowel] >'


def random_lexc(seed):
    """Return a lexc file in which an entry continues only in a later lexicon, so that its words can be listed."""
    rng = random.Random(seed)

    def side():
        return "".join(rng.choices(PIECES, k=rng.randint(1, 4)))

    lines = ["Multichar_Symbols +Pl +P ch", "Definitions", "Vowel = e | i ;"]
    for index, name in enumerate(LEXICON_NAMES):
        lines.append(f"LEXICON {name}")
        for _ in range(4):
            form = rng.choice([side(), side(), f"{side()}:{side()}", "", REGEX_FORM])
            continuation = rng.choice([*LEXICON_NAMES[index + 1 :], "#"])
            lines.append(f"{form} {continuation} ; ! a comment; really")
    return "\n".join(lines) + "\n"


@peers.needs_foma
@seeds(20)
def test_a_random_lexicon_is_fomas(seed, written, tmp_path):
    transducer = peers.compiled(written("random.lexc", random_lexc(seed))).transducer
    assert set(transducer.pairs()) == set(peers.by_foma("read lexc random.lexc", tmp_path))


@peers.needs_hfst
def test_weights_and_spacing_are_hfsts(written):
    text = """LEXICON Root
        cat N "weight: 1.5" ;  cat:kat N "gloss, weight:2" ;
        dog : hound
            N "weight: 0" ;
        a: N ;  :b N ;
        LEXICON N
        # ;
        < s::0.25 > # "weight: 3" ;
        END
        this is not read
    """
    path = written("weights.lexc", text.replace("gloss, weight:2", "weight: 2").replace("s::0.25", "s"))
    expected = peers.att_pairs(peers.call("sh", "-c", f"hfst-lexc -q {path.name} | hfst-fst2txt", cwd=path.parent))
    transducer = peers.compiled(path).transducer
    costs = {}
    for upper, _ in expected:
        costs |= {(upper, answer.output): answer.cost for answer in transducer.apply(upper)}
    assert costs == expected
    assert len(expected) == 10

    # The text as it stands also has a weight inside a gloss, and one inside a regex.
    transducer = peers.compiled(written("more.lexc", text)).transducer
    assert [answer.cost for answer in transducer.apply("cats")] == [4.75, 5.25]


def test_an_at_sign_is_a_letter_and_a_declared_symbol_is_one(lexc):
    transducer, warnings = lexc("Multichar_Symbols %<n%>\nLEXICON Root\n@home%<n%>:@home # ;")
    assert [answer.output for answer in transducer.apply(["@", "h", "o", "m", "e", "<n>"])] == ["@home"]
    assert warnings == []


def test_several_files_are_one_lexicon(written):
    first = written("root.lexc", "LEXICON Root\nNouns ;\nLEXICON Nouns\ncat N ;")
    second = written("more.lexc", "dog N ;\nMultichar_Symbols +Pl\nLEXICON N\n+Pl:s # ;\nLEXICON Root\nand # ;")
    transducer, warnings = peers.compiled(first, second)
    assert (sorted(transducer.pairs()), warnings) == ([("and", "and"), ("cat+Pl", "cats"), ("dog+Pl", "dogs")], [])


def test_words_that_look_like_keywords_are_entries(lexc):
    words = ["END", "Lexicon", "definitions", "end", "lexicon", "multichar_symbols"]
    transducer = lexc("LEXICON Root\n" + "".join(f"{word} # ;\n" for word in words)).transducer
    assert sorted(upper for upper, _ in transducer.pairs()) == words


def test_a_byte_order_mark_and_crlf(written):
    path = written("es.lexc", "\ufeffLEXICON Root\r\nniño # ;\r\n".encode())
    assert [answer.analysis for answer in fstmorph.compile(path).lookup("niño")] == ["niño"]


@pytest.mark.slow
def test_latin_1_needs_its_name(written, run, fails, tmp_path):
    path = written("es.lexc", "LEXICON Root\nniño # ;\n".encode("latin-1"))
    message = fails("compile", path, "-o", tmp_path / "es")
    assert all(part in message for part in ("es.lexc, line 2", "UTF-8", "--encoding latin-1"))
    assert run("compile", path, "-o", tmp_path / "es", "--encoding", "latin-1").code == 0
    assert run("lookup", "-m", tmp_path / "es", "niño").out == "niño\tniño\n\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("word", "rule", "form"),
    [("café", "é -> E", "cafE"), ("café", "%\u0301 -> 0", "cafe"), ("கொடி", "டி -> x", None)],
    ids=["letter", "accent of its own", "Tamil"],
)
def test_a_decomposed_entry_is_found_by_either_spelling(written, word, rule, form):
    decomposed = unicodedata.normalize("NFD", word)
    spellings = [unicodedata.normalize("NFC", word), decomposed]
    lexicon = written("words.lexc", f"LEXICON Root\n{decomposed} # ;")
    assert all(map(fstmorph.compile(lexicon).lookup, spellings))
    if form:
        grammar = fstmorph.compile([lexicon, written("rule.xfst", f"regex {rule};")])
        for spelling in spellings:
            assert [answer.form for answer in grammar.generate(spelling)] == [form]


@pytest.mark.parametrize(("dialect", "words"), [("foma", ["cat", "dog"]), ("hfst", ["dog"])])
def test_an_undefined_class_does_what_the_dialect_does(lexc, dialect, words):
    transducer = lexc("LEXICON Root\ncat Nuon ;\ndog # ;", dialect=dialect).transducer
    assert sorted(upper for upper, _ in transducer.pairs()) == words


COLON_BEFORE_CLASS = """Multichar_Symbols %<n%> %<sup%>
LEXICON Root
cat N ;
LEXICON N
%<n%>:SUP ;
LEXICON SUP
%<sup%>:est # ;
"""


def test_in_hfst_a_class_may_follow_the_colon_directly(lexc):
    transducer, warnings = lexc(COLON_BEFORE_CLASS, dialect="hfst")
    assert (transducer.pairs(), warnings) == ([("cat<n><sup>", "catest")], [])


def test_a_class_directly_after_the_colon_is_a_warning_if_no_dialect_is_named(lexc):
    transducer, warnings = lexc(COLON_BEFORE_CLASS)
    assert transducer.pairs() == [("cat", "cat")]
    assert "give --dialect hfst" in warnings[0].problem


def test_a_weight_shows_the_dialect_of_the_entries_above_it_too(lexc):
    assert lexc(COLON_BEFORE_CLASS.replace("# ;", '# "weight: 1" ;')).transducer.pairs() == [("cat<n><sup>", "catest")]
    assert lexc(COLON_BEFORE_CLASS + '! # "weight: 1" ;').transducer.pairs() == [("cat", "cat")]


def test_a_second_colon_is_a_letter(lexc):
    transducer, (warning,) = lexc("Multichar_Symbols +X\nLEXICON Root\na%::b:c # ;")
    assert transducer.pairs() == [("a:", "b:c")]
    assert "maps 'a:' to 'b:c'" in warning.problem


def test_a_lexicon_that_is_defined_twice_is_merged_with_a_warning(lexc):
    transducer, (warning,) = lexc("LEXICON Root\nV ;\nLEXICON V\ngo # ;\nLEXICON V\nsee # ;")
    assert sorted(transducer.pairs()) == [("go", "go"), ("see", "see")]
    assert warning.place.line == 5
    assert "already a LEXICON V, on line 3" in warning.problem


def test_two_files_that_define_one_lexicon_are_a_warning(written):
    nouns = written("nouns.lexc", "LEXICON Root\ncat Ending ;\nLEXICON Ending\ns # ;")
    verbs = written("verbs.lexc", "LEXICON Root\nwalk Ending ;\nLEXICON Ending\ned # ;")
    (warning,) = peers.compiled(nouns, verbs).warnings
    assert f"already a LEXICON Ending, on line 3 of {nouns}" in warning.problem


@pytest.mark.parametrize(
    ("entries", "dialect", "pairs", "warning"),
    [
        ("a:N;", "hfst", [("an", "n")], None),
        (":N ;", "hfst", [("n", "n")], None),
        ('a :N "gloss" ;', "hfst", [("an", "n")], None),
        ("a:# ;", "hfst", [("a", "")], None),
        ("a%::N ;", "hfst", [("a:n", "n")], None),
        ("a:b ;\nLEXICON a:b\nc N ;", None, [("cn", "cn")], None),
        ("a::b N ;", None, [("an", ":bn")], "two colons"),
        ("a:b: N ;", None, [("an", "b:n")], "two colons"),
        ("a : b N ;", None, [("an", "bn")], "it is kept"),
        ("a : b N ;", "foma", [("bn", "bn")], "'a :' is dropped"),
        ("ice cream N ;", "foma", [("creamn", "creamn")], "'ice' is dropped"),
        ("a N\nb N ;", "foma", [("bn", "bn")], "'a N' is dropped"),
        ("a N ;\nEND\nb N ;", "foma", [("an", "an"), ("bn", "bn")], "doesn't end the file"),
        ("<a # b> N ;\n<c> N ;", None, [("abn", "abn"), ("cn", "cn")], "'#' is no operator"),
        ("<a ! b> N ;\n<c> N ;", "hfst", [("an", "an"), ("cn", "cn")], "starts a comment"),
        ("<a ! b > c\nd> N ;", None, [("adn", "adn")], None),
        ('a N "heavyweight: boxer" ;', None, [("an", "an")], None),
        ('a N "weight: heavy" ;', "foma", [("an", "an")], "is no weight"),
        ("Multichar_Symbols N ;", "hfst", [("Multichar_Symbolsn", "Multichar_Symbolsn")], None),
        ("M ; Lexicon M\na N ;", None, [("an", "an")], None),
    ],
)
def test_an_odd_entry(lexc, entries, dialect, pairs, warning):
    transducer, warnings = lexc(f"LEXICON N\nn # ;\nLEXICON Root\n{entries}", dialect=dialect)
    assert sorted(transducer.pairs()) == pairs
    assert [warning in issued.problem for issued in warnings if not issued.is_notice] == ([True] if warning else [])


@pytest.mark.parametrize(
    "head",
    [
        "Multichar_Symbols: +X\nDefinitions V = a ;",
        "Multichar_Symbols\nlexicon +X\ndefinitions\nDefinitions\nV = a ;",
        "Multichar_Symbols\nEND\n+X Definitions V = a ;",
        "Definitions\nDeclarations = a ;\nLexicon = Declarations ;\nV = Lexicon ; Multichar_Symbols +X",
    ],
)
def test_symbols_and_names_that_look_like_keywords(lexc, head):
    transducer, warnings = lexc(f"{head}\nLEXICON Root\n<V> # ;\nb+X:b # ;")
    assert (sorted(transducer.pairs()), warnings) == ([("a", "a"), ("b+X", "b")], [])


def test_text_may_follow_the_end(lexc):
    transducer, warnings = lexc('LEXICON Root\na # ;\nEND of the file\nSee "notes". ! b # ;')
    assert (transducer.pairs(), warnings) == ([("a", "a")], [])


def test_a_gloss_may_go_on_after_its_weight(lexc):
    transducer = lexc('LEXICON Root\na # "weight: 1.5, rare" ;\nb # "weight: 2; old" ;').transducer
    assert [answer.cost for word in "ab" for answer in transducer.apply(word)] == [1.5, 2]


def test_undefined_classes_past_the_named_ones_are_counted(lexc):
    entries = "".join(f"a Class{number} ;\n" for number in range(250))
    assert "50 in all" in lexc(f"LEXICON Root\n{entries}").warnings[-1].problem
