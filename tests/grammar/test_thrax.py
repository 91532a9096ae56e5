"""Thrax grammars, compared with what `thraxcompiler` makes of them."""

import random
from itertools import product

import pynini
import pytest

import fstmorph
from tests.support import peers, tools
from tests.support.seeds import seeds

QUERIES = ["".join(letters) for length in range(4) for letters in product("abé", repeat=length)]
LIBRARY = """
export letter = "a" | "b" | "é";
export anything = letter*;
func Inserted[text] { nothing = ""; return nothing : text; }
"""
EXPORTS_PER_SEED = 6


def random_language(rng, depth):
    if not depth:
        return rng.choice(['"a"', '"b"', '"é"', '"ab"', '""', "lib.letter"])
    first, second = random_language(rng, depth - 1), random_language(rng, depth - 1)
    forms = [
        "({} | {})",
        "({} {})",
        "({}? {})",
        "({}{{1,2}} {})",
        "({} - Optimize[{}])",
        '({} Reverse["ab"] {})',
        "Optimize[{} | {}]",
    ]
    return rng.choice(forms).format(first, second)


def random_relation(rng, depth):
    def language():
        return random_language(rng, rng.randint(0, 1))

    if depth:
        first, second = random_relation(rng, depth - 1), random_relation(rng, depth - 1)
        forms = ["({} | {} <1.5>)", "({} {})", "({} @ {})", "Optimize[{} @ {} | {0}]", "({} | RmWeight[{}])"]
        forms += ["LenientlyCompose[Optimize[RmWeight[{}]], Optimize[RmWeight[{}]], lib.anything]"]
        return rng.choice(forms).replace("{}", "{0}", 1).replace("{}", "{1}").format(first, second)
    left, right = (rng.choice([language(), edge, '""']) for edge in ('"[BOS]"', '"[EOS]"'))
    how = f"'{rng.choice(['ltr', 'rtl', 'sim'])}', '{rng.choice(['obl', 'opt'])}'"
    return rng.choice(
        [
            f"({language()} : {language()} <{rng.choice(['0.5', '-1', '2'])}>)",
            f'CDRewrite[("a" | "é") : {language()} <0.25>, {left}, {right}, lib.anything, {how}]',
            f"(lib.letter+ lib.Inserted[{language()}])",
            f"Invert[{language()} : {language()}]",
            "StringFile['data/rows.tsv']",
        ]
    )


def answers(model, query):
    return {candidate.form: candidate.cost for candidate in model.morphology.look_up_analysis(query)}


@peers.needs("thraxcompiler")
@seeds(8)
def test_random_grammars_give_what_thraxcompiler_gives(seed, written, tmp_path):
    rng = random.Random(seed)
    written("data/library.grm", LIBRARY)
    written("data/rows.tsv", "# rows\na\tb\t0.5\nab\t\né\nb\ta # a comment\n")
    exports = [f"export e{number} = {random_relation(rng, 2)};\n" for number in range(EXPORTS_PER_SEED)]
    path = written("en/main.grm", "".join(["import 'data/library.grm' as lib;\n", *exports]))
    for name in ("data/library", "en/main"):
        tools.shell(f"timeout 60 thraxcompiler --input_grammar={name}.grm --output_far={name}.far", tmp_path)
    archive = pynini.Far(str(path.with_suffix(".far")))
    for number, export in enumerate(exports):
        transducer, _ = peers.compiled(path, entry=f"e{number}")
        for query in QUERIES:
            paths = (query @ archive[f"e{number}"]).project("output").optimize().paths()
            expected = tools.least_costs((output, float(cost)) for _, output, cost in paths.items())
            assert {path.output: path.cost for path in transducer.apply(query)} == pytest.approx(expected, abs=1e-3), (
                export
            )


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ('export a = "a" "b"* - "ab" | "c" : "x" <2>;', "abb", {"x": 2}),
        ('export a = "é".utf8 : "[Pl]" "\\[\\"";', "é", {'[Pl]["': 0}),
        ('export a = ("a"{2} : "[98]")?;', "aa", {"b": 0}),
        (
            "case = Feature['case', 'nom', 'gen']; number = Feature['num', 'sg', 'pl'];\n"
            'export a = "rex" (FeatureVector[Category[number, case], \'case=gen\'] : "");',
            "rex[case=gen][num=pl]",
            {"rex": 0},
        ),
        ('export a = Replace["[Root][Part]", "a[Part]", "b" : "c"];', "ab", {"ac": 0}),
        ('words = SymbolTable[\'words.txt\']; export a = "one two".words : "2";', "onetwo", {"2": 0}),
        ("export a = StringFile['aligned.tsv'];", "am", {"a m": 0}),
        ('one = "a" : "b"; check = AssertEqual["a" @ one, "b"]; export a = one;', "a", {"b": 0}),
    ],
)
def test_answers(written, text, query, expected):
    written("words.txt", "<eps> 0\none 1\ntwo 2\n")
    written("aligned.tsv", "am\t\ta m\r\n")
    transducer, _ = peers.compiled(written("g.grm", text))
    assert {path.output: path.cost for path in transducer.apply(query)} == expected


def test_a_rule_over_any_byte_takes_any_text(written):
    any_byte = " | ".join(f'"[{byte}]"' for byte in range(1, 256))
    model = fstmorph.compile(written("g.grm", f'export a = CDRewrite["é" : "e", "", "", ({any_byte})*];'))
    assert answers(model, "café ж") == {"cafe ж": 0}
