"""lexc files, as foma and hfst read them and as people save them."""

import random
import unicodedata

import pytest

import fstmorph
from tests.support import peers


def random_lexc(seed):
    rng = random.Random(seed)
    names = ["Root", "First", "Second", "Third"]

    def side():
        return "".join(
            rng.choices(["a", "b", "ж", "0", "%0", "+Pl", "+P", "%:", "% ", "%!", "ch"], k=rng.randint(1, 4))
        )

    def entry(level):
        form = rng.choice([side(), side(), f"{side()}:{side()}", "", '< a:b ("+Pl") [{ab} | Vowel] >'])
        return f"{form} {rng.choice([*names[level + 1 :], '#'])} ; ! a comment; really"

    sections = (f"LEXICON {name}\n" + "\n".join(entry(level) for _ in range(4)) for level, name in enumerate(names))
    return "Multichar_Symbols +Pl +P ch\nDefinitions\nVowel = e | i ;\n" + "\n".join(sections) + "\n"


@peers.needs_foma
@pytest.mark.parametrize("seed", range(20))
def test_a_random_lexicon_is_fomas(seed, written, tmp_path):
    transducer, _ = peers.compiled(written("random.lexc", random_lexc(seed)))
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
    transducer, _ = peers.compiled(path)
    assert {(upper, own.output): own.cost for upper, _ in expected for own in transducer.apply(upper)} == expected
    assert len(expected) == 10
    assert [own.cost for own in peers.compiled(written("more.lexc", text))[0].apply("cats")] == [4.75, 5.25]


def test_an_at_sign_is_a_letter_and_a_declared_symbol_is_one(lexc):
    transducer, warnings = lexc("Multichar_Symbols %<n%>\nLEXICON Root\n@home%<n%>:@home # ;")
    assert [found.output for found in transducer.apply(["@", "h", "o", "m", "e", "<n>"])] == ["@home"]
    assert warnings == []


def test_several_files_are_one_lexicon(written):
    first = written("root.lexc", "LEXICON Root\nNouns ;\nLEXICON Nouns\ncat N ;")
    second = written("more.lexc", "dog N ;\nMultichar_Symbols +Pl\nLEXICON N\n+Pl:s # ;\nLEXICON Root\nand # ;")
    transducer, warnings = peers.compiled(first, second)
    assert (sorted(transducer.pairs()), warnings) == ([("and", "and"), ("cat+Pl", "cats"), ("dog+Pl", "dogs")], [])


def test_words_that_look_like_keywords_are_entries(lexc):
    words = ["END", "Lexicon", "definitions", "end", "lexicon", "multichar_symbols"]
    transducer, _ = lexc("LEXICON Root\n" + "".join(f"{word} # ;\n" for word in words))
    assert sorted(upper for upper, _ in transducer.pairs()) == words


def test_a_byte_order_mark_and_crlf(written):
    path = written("es.lexc", "\ufeffLEXICON Root\r\nniño # ;\r\n".encode())
    assert [found.analysis for found in fstmorph.compile(path).lookup("niño")] == ["niño"]


def test_latin_1_needs_its_name(written, run, fails, tmp_path):
    path = written("es.lexc", "LEXICON Root\nniño # ;\n".encode("latin-1"))
    message = fails("compile", path, "-o", tmp_path / "es")
    assert all(part in message for part in ("es.lexc, line 2", "UTF-8", "--encoding latin-1"))
    assert run("compile", path, "-o", tmp_path / "es", "--encoding", "latin-1").code == 0
    assert run("lookup", "-m", tmp_path / "es", "niño").out == "niño\tniño\n\n"


@pytest.mark.parametrize(
    ("word", "rule", "form"),
    [("café", "é -> E", "cafE"), ("café", "%\u0301 -> 0", "cafe"), ("கொடி", "டி -> x", None)],
    ids=["letter", "accent of its own", "Tamil"],
)
def test_a_decomposed_entry_is_found_by_either_spelling(written, word, rule, form):
    spellings = [unicodedata.normalize(accents, word) for accents in ("NFC", "NFD")]
    lexicon = written("words.lexc", f"LEXICON Root\n{spellings[1]} # ;")
    assert all(map(fstmorph.compile(lexicon).lookup, spellings))
    if form:
        grammar = fstmorph.compile([lexicon, written("rule.xfst", f"regex {rule};")])
        assert [[found.form for found in grammar.generate(own)] for own in spellings] == [[form], [form]]


@pytest.mark.parametrize(("dialect", "words"), [("foma", ["cat", "dog"]), ("hfst", ["dog"])])
def test_an_undefined_class_does_what_the_dialect_does(lexc, dialect, words):
    transducer, _ = lexc("LEXICON Root\ncat Nuon ;\ndog # ;", dialect=dialect)
    assert sorted(upper for upper, _ in transducer.pairs()) == words
