"""Two-level rules, against hfst."""

import random

import pytest

from tests.support import peers
from tests.support.paths import GRAMMARS
from tests.support.seeds import seeds

DECLARATIONS = """Alphabet a b c a:b a:c b:0 0:c %>:0 ;
Sets  Early = a b ;  Late = b c ;
Definitions  Gap = [ %>: | b:0 ]* ;
Rules
"""
WORDS = "[a|b|c|z|%>]^<4"  # no rule names z

ATOMS = ["a", "b", "c", "a:", ":b", ":c", "a:b", "?", "Early", "Early:", ":Late", "Gap", "%>:", ".#."]
SHAPES = ["{} {}", "{} | {}", "{}*", "({})", "\\{}", "{} - {}", "{}+", "{}/%>:", "$[ {} ] & ? ?"]
CENTERS_AND_VARIABLES = [("a:b", ""), ("a:c", ""), ("b:0", ""), ("X:Y", "where X in ( a b ) Y in ( c 0 ) matched ;")]
ARROWS = ["<=>", "<=>", "=>", "<=", "/<="]


def random_rules(seed):
    """Return a twolc file with up to three random rules, and one that keeps the insertions finite."""
    rng = random.Random(seed)

    def term(depth):
        if not depth or rng.random() < 0.5:
            return rng.choice(ATOMS)
        shape = rng.choice(SHAPES)
        return f"[ {shape.format(term(depth - 1), term(depth - 1))} ]"

    def context():
        left = rng.choice(["", term(2)])
        right = rng.choice(["", term(2)])
        return f"{left} _ {right} ;"

    def rule(number):
        center, where = rng.choice(CENTERS_AND_VARIABLES)
        contexts = " ".join(context() for _ in range(rng.randint(1, 2)))
        exception = rng.choice(["", "", f" except {context()}"])
        return f'"rule {number}" {center} {rng.choice(ARROWS)} {contexts}{exception} {where}'

    def insertion_rule():
        arrow = rng.choice(["=>", "<=>"])
        left = rng.choice(["a:", "b", "%>:"])
        right = rng.choice(["a:", "b:", ".#."])
        return f'"insertion" 0:c {arrow} {left} _ {right} ;'

    insertion = insertion_rule()
    rules = [rule(number) for number in range(rng.randint(1, 3))]
    return DECLARATIONS + "\n".join([*rules, insertion]) + "\n"


def our_pairs(*paths, **settings):
    transducer, _ = peers.compiled(*paths, **settings)
    return transducer.pairs()


def hfsts_pairs(words_path, rules_path, resolve_conflicts=False):
    """Return the pairs that hfst gives for a regex file and a twolc file in one folder."""
    options = "-R" if resolve_conflicts else ""
    command = (
        f"hfst-twolc -q {options} {rules_path.name} -o rules.hfst && hfst-regexp2fst {words_path.name}"
        " | hfst-compose-intersect -1 - -2 rules.hfst | hfst-minimize | hfst-fst2txt"
    )
    return set(peers.att_pairs(peers.call("sh", "-c", command, cwd=rules_path.parent)))


@peers.needs_hfst
@seeds(30)
def test_random_rules_are_hfsts(seed, written):
    paths = [written("words.regex", WORDS), written("rules.twolc", random_rules(seed))]
    resolves = seed % 3 == 0
    assert set(our_pairs(*paths, resolve_conflicts=resolves)) == hfsts_pairs(*paths, resolve_conflicts=resolves)


@peers.needs_hfst
@pytest.mark.parametrize(
    "rules",
    [
        'Alphabet a b c ; Rules "long" <[ a:b a:b ]> <==> c _ ; "only so" a:b => _ a:b ; a:b _ ;',
        'Alphabet a b c ; Sets S = a b c ; Rules "mixed" X:Y => _ Y ; where X in S Y in S mixed ;',
        'Alphabet a b ; Rules "two blocks" X:c <=> Y _ ; where X in ( a ) and Y in ( a b ) ;',
        'Alphabet a b c ; Diacritics %> ; Rules "past it" a:b <=> _ c ;',
        'Alphabet a b ; Rules "edge" a:b | b:c <=> # _ ; _ { a b }^1,2 ;',
    ],
)
def test_rarer_notation_is_hfsts(rules, written):
    paths = [written("words.regex", WORDS), written("rules.twolc", rules + "\n")]
    assert set(our_pairs(*paths)) == hfsts_pairs(*paths) != set()


def test_rules_look_past_flags_and_keep_other_symbols(written):
    lexicon = (
        "Multichar_Symbols @P.F.A@ @R.F.B@ <n> {A}\nLEXICON Root\nжe@P.F.A@ N ;\nLEXICON N\n%<n%>:{A} # ;\n@R.F.B@ # ;"
    )
    rules = 'Alphabet e %{A%}:a ;\nRules\n"harmony" %{A%}:e <=> e _ ;'
    assert our_pairs(written("n.lexc", lexicon), written("n.twol", rules)) == [("жe<n>", "жee")]


def test_a_folder_in_apertiums_manner(written, tmp_path):
    written("xx.lexc", "Multichar_Symbols [x] <n>\nLEXICON Root\na[x]%<n%>:a # ;\nb[x]%<n%>:b # ;\nba:c # ; ! Dir/LR")
    written("xx.twoc", 'Alphabet %[x%]:0 ;\nRules\n"no x after b" %[x%]:0 /<= b _ ;')
    written("xx.twol", 'Alphabet a ;\nRules\n"raise" a:e <=> _ .#. ;')
    assert our_pairs(tmp_path, omit="Dir/LR") == [("a<n>", "e")]


def test_rules_alone_take_any_word(written):
    transducer, _ = peers.compiled(written("alone.twolc", 'Alphabet y ;\nRules\n"y to i" y:i <=> _ s ;'))
    assert [path.output for path in transducer.apply("жysy")] == ["жisy"]


@peers.needs_hfst
@pytest.mark.slow
def test_our_turkish_is_the_same_in_hfst(tmp_path, written):
    folder = GRAMMARS / "tr"
    lexicon = written("tr.lexc", (folder / "turkish.lexc").read_text("utf-8"))
    command = f"hfst-twolc -q {folder}/turkish.twolc -o r.hfst && hfst-lexc -q {lexicon.name}"
    command += " | hfst-compose-intersect -1 - -2 r.hfst | hfst-fst2fst -w -o tr.hfstol"
    peers.call("sh", "-c", command, cwd=tmp_path)
    lines = (folder / "examples.tsv").read_text("utf-8").splitlines()
    examples = [tuple(line.split("\t")) for line in lines if "<" in line]
    analyses = "".join(f"{analysis}\n" for analysis, _form in examples)
    answers = peers.call("hfst-lookup", "-q", tmp_path / "tr.hfstol", stdin=analyses)
    generated = {tuple(line.split("\t")[:2]) for line in answers.splitlines() if line}  # without the weights
    assert sorted(generated) == sorted(examples)
