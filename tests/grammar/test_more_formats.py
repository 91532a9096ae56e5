"""Optimized-lookup files, `compile-replace`, and slips of every kind in lexd, .dix and Thrax files."""

import random

import pytest

from fstmorph import GrammarError
from tests.grammar.test_diagnostics import without_caret
from tests.grammar.test_dix import dictionary, random_dictionary
from tests.grammar.test_lexd import random_lexd
from tests.grammar.test_thrax import LIBRARY, random_relation
from tests.support import peers, tools
from tests.support.seeds import seeds

SLIPS_PER_SEED = 40
SLIPS = [*"()[]<>{}:;|*+?\\/#\"'@-,. \n\t0", "é", "\u0301", "PATTERNS", "</e>", "export", "999999999999"]
NOUNS = """
Multichar_Symbols +N +Pl @P.A.B@ @R.A.B@
LEXICON Root
cat Noun "weight: 1.5" ; dog Noun ; fox@P.A.B@ Noun ; < [a | b | c | d | e | f | g]^2 > Noun ;
LEXICON Noun
+N:0 # ; +N+Pl:s # "weight: 0.25" ; @R.A.B@+N+Pl:@R.A.B@es # ;
"""
REDUPLICATING = """
Multichar_Symbols +Pl ^[ ^]
LEXICON Root
0:^[%{ Stem ;
LEXICON Stem
buku End ; anak End ;
LEXICON End
0:%}^] # ; +Pl:%}%^2^] # ;
"""


@peers.needs_hfst
@pytest.mark.parametrize("format", ["olw", "olu"])
@pytest.mark.parametrize("turn", ["cat", "hfst-invert"])
def test_an_optimized_lookup_file_has_its_sources_answers(written, tmp_path, format, turn):
    source = written("nouns.lexc", NOUNS)
    tools.shell(f"hfst-lexc -q nouns.lexc | {turn} | hfst-fst2fst -f {format} -o nouns.hfstol", tmp_path)
    transducer, warnings = peers.compiled(tmp_path / "nouns.hfstol")
    costs = peers.att_pairs(peers.att_of(peers.compiled(source).transducer))
    assert peers.att_pairs(peers.att_of(transducer)) == (costs if format == "olw" else dict.fromkeys(costs, 0))
    assert ["taken as an analyzer" in warning.problem for warning in warnings] == [True] * (turn != "cat")


@peers.needs_hfst
def test_a_cut_optimized_lookup_file_is_refused(written, tmp_path):
    written("nouns.lexc", NOUNS)
    tools.shell("hfst-lexc -q nouns.lexc | hfst-fst2fst -w -o nouns.hfstol", tmp_path)
    content = (tmp_path / "nouns.hfstol").read_bytes()
    for length in range(70, len(content), 97):
        with pytest.raises(GrammarError, match="cut short"):
            peers.compiled(written("cut.hfstol", content[:length]))


@pytest.mark.parametrize("commands", ["compile-replace lower", "invert net\ncompile-replace upper\ninvert net"])
def test_compile_replace_reduplicates(script, written, commands):
    written("stems.lexc", REDUPLICATING)
    transducer, _ = script(f"read lexc stems.lexc\n{commands}\n")
    stems = ("buku", "anak")
    assert set(transducer.pairs()) == {(stem, stem) for stem in stems} | {(f"{stem}+Pl", stem * 2) for stem in stems}


def test_compile_replace_takes_definitions_and_weights_and_leaves_the_rest(script):
    transducer, _ = script('define V a | e;\nregex V [x .x. ["^[" %( "V" %) b "^]"::2]] z;\ncompile-replace lower')
    assert {path.output: path.cost for path in transducer.apply("exz")} == {"ebz": 2, "eabz": 2, "eebz": 2}


@pytest.mark.parametrize(
    ("ending", "text", "advice"),
    [
        ("lexd", "PATTERNS\nA ‸Nuon\nLEXICON Noun\na\nLEXICON A\na", "Did you mean Noun?"),
        ("lexd", "‸Patterns\nA", "Did you mean PATTERNS?"),
        ("lexd", "PATTERNS\nA\nLEXICON A\n‸ice cream", "2 part(s)"),
        ("lexd", "PATTERNS\nA\nLEXICON A\na:b‸:c", "two colons"),
        ("lexd", "PATTERNS\nA\nLEXICON A\n  cat‸<n", "left open"),
        ("lexd", "PATTERNS\nA\nLEXICON A\n/a‸+/", "only a group"),
        ("lexd", "PATTERNS\nA\n‸LEXICON A\n", "is empty"),
        ("lexd", "PATTERNS\n‸A(2)\nLEXICON A\na", "only 1 column"),
        ("lexd", "PATTERNS\nP\nPATTERN P\n[a] ‸P?", "part of itself"),
        ("lexd", "PATTERNS\n‸P:\nPATTERN P\n[a]", "only a lexicon has sides"),
        ("lexd", "PATTERNS\nA |‸\nLEXICON A\na", "is missing"),
        ("dix", dictionary('<e><i>a‸<s n="plural"/></i></e>'), "isn't declared"),
        ("dix", dictionary('<e><i>a</i>‸<par n="house"/></e>'), "no paradigm house"),
        ("dix", dictionary("‸<e>cat<i>s</i></e>"), "in no <i>"),
        ("dix", dictionary("<e>‸<p><l>a</l></p></e>"), "an <l> and then an <r>"),
        ("dix", dictionary("‸<e><re>(a</re></e>"), "left open"),
        ("dix", dictionary('‸<e w="heavy"><i>a</i></e>'), "is no weight"),
        ("dix", dictionary("<e><i>a‸<prm/></i></e>"), ".metadix"),
        ("dix", dictionary("<e><i>a</‸e>"), "mismatched tag"),
        ("grm", 'vowel = "a";\nexport a = ‸vowle;', "Did you mean vowel?"),
        ("grm", 'a = "a"\n‸export b = a;', "; missing"),
        ("grm", 'export a = ‸"a[b";', "no partner"),
        ("grm", 'export a = ‸"a;', "left open"),
        ("grm", "export a = \"a\" ‸'b';", "double quotes"),
        ("grm", 'export a = ‸Optimise["a"];', "Did you mean Optimize?"),
        ("grm", 'export a = ‸CDRewrite["a" : "b", "", ""];', "3 argument(s)"),
        ("grm", 'export a = "a" ‸- ("a" : "b");', "acceptor"),
        ("grm", 'export a = "a";\nb = ‸AssertEqual["a" @ ("a" : "b"), "c"];', "gives 'b', not 'c'"),
        ("grm", "import ‸'other.grm' as other;", "no file 'other.grm'"),
        ("grm", "import ‸'grammar.grm' as self;", "circle"),
        ("grm", 'b = "b"; func F[a] { return a ‸b; } export a = F["a"];', "only its own names"),
        ("grm", 'export a = ‸PdtCompose["a", "a", "a"];', "isn't supported"),
        ("xfst", 'regex "^[" a;\n‸compile-replace lower', "no ^] after it"),
        ("xfst", 'regex "^[" a+ "^]";\n‸compile-replace lower', "endless"),
        ("xfst", 'regex "^[" a %| "^]";\n‸compile-replace lower', "in the expression 'a|'"),
        ("toml", 'sources = [{ file = "grammar.toml", format = ‸"yacc" }]', "unknown format"),
        ("toml", 'sources = ["grammar.toml"]\n‸silence = ["undeclared-tags"]', "Did you mean undeclared-tag?"),
    ],
    ids=lambda value: value[-30:],
)
def test_an_error_shows_its_place(written, ending, text, advice):
    text, place = without_caret(text)
    with pytest.raises(GrammarError) as caught:
        peers.compiled(written(f"grammar.{ending}", text))
    assert advice in caught.value.problem
    assert (caught.value.place.line, caught.value.place.column) == place


@pytest.mark.parametrize("ending", ["lexd", "dix", "grm"])
@seeds(4)
def test_a_file_with_slips_compiles_or_gives_a_located_error(seed, ending, written):
    rng = random.Random(seed)
    written("library.grm", LIBRARY)
    written("data/rows.tsv", "a\tb\n")
    for _ in range(SLIPS_PER_SEED):
        thrax = f"import 'library.grm' as lib;\nexport a = {random_relation(rng, 1)};\n"
        text = {"lexd": random_lexd(rng), "dix": random_dictionary(rng), "grm": thrax}[ending]
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(["", rng.choice(SLIPS)]) + text[at + rng.randint(0, 2) :]
        path = written(f"g.{ending}", text)
        try:
            peers.compiled(path)
        except GrammarError as error:
            place = error.place
            assert place.source, text
