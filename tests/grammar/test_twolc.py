"""Two-level rules, against hfst."""

import random

import pytest

from tests.support import peers
from tests.support.paths import GRAMMARS

HEAD = """Alphabet a b c a:b a:c b:0 0:c %>:0 ;
Sets  Early = a b ;  Late = b c ;
Definitions  Gap = [ %>: | b:0 ]* ;
Rules
"""
WORDS = "[a|b|c|z|%>]^<4"


def random_rules(seed):
    rng = random.Random(seed)

    def term(depth):
        if not depth or rng.random() < 0.5:
            return rng.choice(
                ["a", "b", "c", "a:", ":b", ":c", "a:b", "?", "Early", "Early:", ":Late", "Gap", "%>:", ".#."]
            )
        shape = rng.choice(["{} {}", "{} | {}", "{}*", "({})", "\\{}", "{} - {}", "{}+", "{}/%>:", "$[ {} ] & ? ?"])
        return f"[ {shape.format(term(depth - 1), term(depth - 1))} ]"

    def context():
        return f"{rng.choice(['', term(2)])} _ {rng.choice(['', term(2)])} ;"

    def rule(number):
        center, where = rng.choice(
            [("a:b", ""), ("a:c", ""), ("b:0", ""), ("X:Y", "where X in ( a b ) Y in ( c 0 ) matched ;")]
        )
        contexts = " ".join(context() for _ in range(rng.randint(1, 2))) + rng.choice(["", "", f" except {context()}"])
        return f'"rule {number}" {center} {rng.choice(["<=>", "<=>", "=>", "<=", "/<="])} {contexts} {where}'

    arrow, left, right = map(rng.choice, (["=>", "<=>"], ["a:", "b", "%>:"], ["a:", "b:", ".#."]))
    insertion = f'"insertion" 0:c {arrow} {left} _ {right} ;'
    return HEAD + "\n".join([*map(rule, range(rng.randint(1, 3))), insertion]) + "\n"


def by_hfst(folder, lexicon, rules, options=""):
    command = (
        f"hfst-twolc -q {options} {rules} -o rules.hfst && {lexicon} | hfst-compose-intersect -1 - -2 rules.hfst"
        " | hfst-minimize | hfst-fst2txt"
    )
    return set(peers.att_pairs(peers.call("sh", "-c", command, cwd=folder)))


@peers.needs_hfst
@pytest.mark.parametrize("seed", range(30))
def test_random_rules_are_hfsts(seed, written, tmp_path):
    paths = written("words.regex", WORDS), written("rules.twolc", random_rules(seed))
    resolves = seed % 3 == 0
    expected = by_hfst(tmp_path, "hfst-regexp2fst words.regex", "rules.twolc", "-R" * resolves)
    assert set(peers.compiled(*paths, resolve_conflicts=resolves)[0].pairs()) == expected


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
def test_rarer_notation_is_hfsts(rules, written, tmp_path):
    paths = written("words.regex", WORDS), written("rules.twolc", rules + "\n")
    expected = by_hfst(tmp_path, "hfst-regexp2fst words.regex", "rules.twolc")
    assert set(peers.compiled(*paths)[0].pairs()) == expected != set()


def test_rules_look_past_flags_and_keep_other_symbols(written):
    lexicon = (
        "Multichar_Symbols @P.F.A@ @R.F.B@ <n> {A}\nLEXICON Root\nжe@P.F.A@ N ;\nLEXICON N\n%<n%>:{A} # ;\n@R.F.B@ # ;"
    )
    rules = 'Alphabet e %{A%}:a ;\nRules\n"harmony" %{A%}:e <=> e _ ;'
    assert peers.compiled(written("n.lexc", lexicon), written("n.twol", rules))[0].pairs() == [("жe<n>", "жee")]


def test_a_folder_in_apertiums_manner(written, tmp_path):
    written("xx.lexc", "Multichar_Symbols [x] <n>\nLEXICON Root\na[x]%<n%>:a # ;\nb[x]%<n%>:b # ;\nba:c # ; ! Dir/LR")
    written("xx.twoc", 'Alphabet %[x%]:0 ;\nRules\n"no x after b" %[x%]:0 /<= b _ ;')
    written("xx.twol", 'Alphabet a ;\nRules\n"raise" a:e <=> _ .#. ;')
    assert peers.compiled(tmp_path, omit="Dir/LR")[0].pairs() == [("a<n>", "e")]


def test_rules_alone_take_any_word(written):
    transducer, _ = peers.compiled(written("alone.twolc", 'Alphabet y ;\nRules\n"y to i" y:i <=> _ s ;'))
    assert [found.output for found in transducer.apply("жysy")] == ["жisy"]


@peers.needs_hfst
def test_our_turkish_is_the_same_in_hfst(tmp_path, written):
    folder = GRAMMARS / "tr"
    lexicon = written("tr.lexc", (folder / "turkish.lexc").read_text("utf-8"))
    command = f"hfst-twolc -q {folder}/turkish.twolc -o r.hfst && hfst-lexc -q {lexicon.name}"
    command += " | hfst-compose-intersect -1 - -2 r.hfst | hfst-fst2fst -w -o tr.hfstol"
    peers.call("sh", "-c", command, cwd=tmp_path)
    rows = [line.split("\t") for line in (folder / "examples.tsv").read_text("utf-8").splitlines() if "<" in line]
    answers = peers.call("hfst-lookup", "-q", tmp_path / "tr.hfstol", stdin="".join(f"{row[0]}\n" for row in rows))
    assert sorted({tuple(line.split("\t")[:2]) for line in answers.splitlines() if line}) == sorted(map(tuple, rows))
