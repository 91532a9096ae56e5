"""Machines that other tools compiled, and Pynini modules."""

import gzip
import random

import pynini
import pytest

import fstmorph
from fstmorph import GrammarError
from tests.support import peers

# It has what formats spell differently: a space, a Greek ε, epsilon, any other symbol, and a literal 0 and ?.
RULE = '[{ice cream} | μ έ ρ %ε ς | 0:"<p>" a | "+Pl":s | b:0 c] | \\[a|b|c|μ|i|"+Pl"] %0:%?'
ANSWERS = {
    "ice cream": ["ice cream"],
    "μέρες": ["μέρες"],
    "a": ["<p>a"],
    "+Pl": ["s"],
    "bc": ["c"],
    "ж0": ["ж?"],
    "a0": [],
}


def answers(transducer, words):
    return {word: [answer.output for answer in transducer.apply(word)] for word in words}


@peers.needs_foma
@pytest.mark.parametrize(
    "command", ["save stack m.bin", "save stack m.fst", "write att > m.att", "write prolog > m.prolog"]
)
def test_what_foma_writes(command, tmp_path, script):
    peers.call("foma", "-q", "-e", f"regex {RULE};", "-e", command, "-s", cwd=tmp_path)
    file_name = command.split()[-1]
    assert answers(peers.compiled(tmp_path / file_name).transducer, ANSWERS) == ANSWERS
    if "save" in command:
        assert answers(script(f'regex @"{file_name}";').transducer, ANSWERS) == ANSWERS


@peers.needs_foma
def test_fomas_saved_definitions(tmp_path, script):
    peers.call("foma", "-q", "-e", "define A \\a;", "-e", "define B b;", "-e", "save defined d.bin", "-s", cwd=tmp_path)
    assert answers(script("load defined d.bin\nregex A B;").transducer, ["ab", "жb"]) == {"ab": [], "жb": ["жb"]}
    assert peers.compiled(tmp_path / "d.bin", entry="B").transducer.pairs() == [("b", "b")]


@peers.needs_hfst
@pytest.mark.parametrize("command", ["cat > m.hfst", "hfst-fst2txt > m.att", "hfst-fst2txt -f prolog > m.prolog"])
def test_what_hfst_writes(command, tmp_path):
    peers.call("sh", "-c", f"hfst-regexp2fst | {command}", stdin=f"[{RULE}]::1.5\n", cwd=tmp_path)
    transducer = peers.compiled(tmp_path / command.split()[-1]).transducer
    assert answers(transducer, ANSWERS) == ANSWERS
    assert transducer.apply("a")[0].cost == 1.5


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("3 1 a <eps> 0.5\r\n\r\n1 2 b c\r\n2\r\n1\tInfinity\r\n", [("ab", "c")]),
        ("0\t1\ta\n1\n", [("a", "a")]),
        ("0\t1\ta\tε\t0.0\t\n1\t0.0\n--\n0\t1\tb\tb\t0.0\t\n1\t0.0\n", [("a", ""), ("b", "b")]),
        ("0\t1\tε\t@0@\n1\t2\t<eps>\t \n2\n", [("ε<eps>", " ")]),
        ("0\t1\t97\t195\n1\t2\t0\t164\n2\n", [("a", "ä")]),
    ],
    ids=["OpenFst", "acceptor", "lttoolbox", "literal", "numbers"],
)
def test_att_text(written, text, pairs):
    assert peers.compiled(written("m.att", text)).transducer.pairs() == pairs
    assert peers.compiled(written("m.att.gz", gzip.compress(text.encode()))).transducer.pairs() == pairs


@pytest.mark.parametrize("token_type", ["byte", "utf8"])
@pytest.mark.parametrize("words", [("käsi", "kädet"), ("ёж", "ежи🙂"), ("Ñandú", "¿sí?")], ids=lambda words: words[0])
def test_openfst_labels_are_bytes_or_code_points(tmp_path, token_type, words):
    pynini.cross(*(pynini.accep(word, token_type=token_type) for word in words)).write(str(tmp_path / "m.fst"))
    assert peers.compiled(tmp_path / "m.fst").transducer.pairs() == [words]


def test_symbol_tables_name_the_labels(english, tmp_path):
    original = english.morphology.transducers["guesser-generator"]
    original.to_fst().write(str(tmp_path / "guesser.fst"))
    imported = peers.compiled(tmp_path / "guesser.fst").transducer
    query = "жy+NOUN|Number=Plur"
    expected = answers(original, [query])
    assert expected[query]
    assert answers(imported, [query]) == expected


def write_archive(path, fsts):
    """Write FSTs to a FAR, whose keys must come in order, and return its path."""
    with pynini.Far(str(path), "w") as far:
        for name in sorted(fsts):
            far[name] = fsts[name]
    return path


def test_a_thrax_archive_names_its_symbols(tmp_path):
    plural = pynini.cross("cat[Plural]", "cats")
    holder = pynini.accep("").set_input_symbols(pynini.generated_symbols().copy())
    fsts = {"*StringFstSymbolTable": holder, "NOUNS": plural, "OTHER": pynini.accep("x")}
    with pytest.raises(GrammarError, match=r"holds NOUNS, OTHER\. Name the one to use with --entry"):
        peers.compiled(write_archive(tmp_path / "g.far", fsts))
    assert peers.compiled(tmp_path / "g.far", entry="NOUNS").transducer.pairs() == [("cat[Plural]", "cats")]
    without_symbols = peers.compiled(write_archive(tmp_path / "bare.far", {"NOUNS": plural}))
    assert "--save_symbols" in without_symbols.warnings[0].problem


@pytest.mark.parametrize(
    "code",
    [
        'print("noise")\nother = pynini.accep("x")\ngenerator = pynini.cross("kät[Pl]", "käts")\nlater = other',
        'from helper import ENDING\nstem = pynini.accep("kät")\nnouns = stem + pynini.cross("[Pl]", ENDING)',
        'def build():\n    return pynini.cross("kät[Pl]", "käts")\nif __name__ == "__main__":\n    raise SystemExit(3)',
        'def generator_main(exporter):\n    exporter["NOUN"] = pynini.cross("kät[Pl]", "käts")',
    ],
    ids=["usual name", "last FST", "function", "exporter"],
)
@pytest.mark.filterwarnings("ignore::fstmorph.GrammarWarning")
def test_a_pynini_module(written, code, tmp_path):
    written("helper.py", 'import pynini\npynini.accep("[Taken][First]")\nENDING = "s"')
    fstmorph.compile(written("nouns.py", f"import pynini\n{code}")).save(tmp_path / "model")
    assert fstmorph.load(tmp_path / "model").pairs() == [("kät[Pl]", "käts")]
    assert not list(tmp_path.glob("__pycache__"))


@pytest.mark.slow
def test_a_rule_over_any_byte_takes_any_character(written):
    code = "import pynini\nfrom pynini.lib import byte\n"
    code += 'fst = pynini.cdrewrite(pynini.cross("é", "e"), "", "", byte.BYTE.star)'
    grammar = fstmorph.compile(written("rule.py", code))
    assert [answer.form for answer in grammar.generate("жé🙂")] == ["жe🙂"]


def test_a_modules_failure_names_its_line(written):
    with pytest.raises(
        GrammarError, match=r"bad.py, line 2, column 7: the module stopped with FstStringCompilationError"
    ):
        fstmorph.compile(written("bad.py", 'import pynini\nfst = pynini.accep("[")'))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["m.fst", "m.far"])
def test_a_damaged_file_is_an_error_and_no_crash(tmp_path, name):
    fst = pynini.union("cat", "dog", "cow").optimize()
    path = tmp_path / name
    if path.suffix == ".far":
        write_archive(path, {"A": fst})
    else:
        fst.write(str(path))
    whole = path.read_bytes()
    cut_early = whole[:30]
    cut_late = whole[:-9]
    scrambled = whole[:60] + random.Random(0).randbytes(len(whole) - 60)
    for content in (cut_early, cut_late, scrambled):
        path.write_bytes(content)
        with pytest.raises(GrammarError, match=name):
            fstmorph.compile(path, time_limit=2, memory_limit=1)


def test_a_module_s_build_function_is_taken_and_finds_its_files(written):
    written("module/stems.tsv", "cat[Pl]\tcats\n")
    code = "import pynini\nsigma = pynini.accep('a').star\ndef build(): return pynini.string_file('stems.tsv')"
    assert fstmorph.compile(written("module/g.py", code)).pairs() == [("cat[Pl]", "cats")]


def test_an_acceptor_s_fourth_column_is_its_weight(written):
    transducer = peers.compiled(written("a.att", "0 1 a 0.5\n1 2 b\n2\n")).transducer
    assert [(answer.output, answer.cost) for answer in transducer.apply("ab")] == [("ab", 0.5)]
    assert peers.compiled(written("b.att", "0\t1\ta\t1\n1\t2\t \t2\n2\n")).transducer.pairs() == [("a ", "12")]
