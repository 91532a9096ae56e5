"""Exports, run by the real tools."""

import copy
import itertools
import math
import random
import re
import shutil
import sys
from functools import cache
from pathlib import Path

import pytest

import fstmorph
from fstmorph import InputError, OutputError
from fstmorph.exporting import tools as writers
from fstmorph.grammar.calculus import flags, operators
from fstmorph.grammar.calculus.labels import Labels
from fstmorph.grammar.calculus.net import Net
from tests.support import peers, tools, toy
from tests.support.paths import GRAMMARS
from tests.support.tools import TARGETS, differences, shell

NOUNS = [*dict.fromkeys(toy.NOUNS), *toy.stems(500, 7, "k"), "жук", "s"]
VERBS = [*toy.VERBS, *toy.stems(60, 8, "m")]
# Its tags come first and last, it lists `mus` and `bok`, and it guesses the other stems in -ak.
GRAMMAR = """define Stem [? - "+N" - "+Sg" - "+Pl" - "Loc+"]+;
define Listed [{mus}:{mhus} | {bok} | {ch}:"ch" a] "+N":0 ["+Sg":0 | "+Pl":[{en} | {ar}::1]];
regex [Listed .P. [Stem {ak} "+N":0 ["+Sg":0 | "+Pl":{lur}] 0::10]] | "Loc+":{lo} {bok} "+N":0 "+Sg":0;"""
needs_openfst = pytest.mark.skipif(not shutil.which("farextract"), reason="OpenFst's tools aren't installed")


@pytest.fixture(scope="module")
def models(treebank, toy_model, grammars, tmp_path_factory):
    @cache
    def model(name):
        if name != "paired":
            return toy_model if name == "toy" else grammars(name)
        folder = tmp_path_factory.mktemp("paired")
        (folder / "g.xfst").write_text(GRAMMAR, "utf-8")
        (folder / "grammar.toml").write_text('sources = "g.xfst"\nguess_cost = 10', "utf-8")
        (folder / "t.tsv").write_text("zorm\tzarmun\tV;PL;PST\nbok\tbik\tN;NOM;PL\n", "utf-8")
        return fstmorph.train(treebank, grammar=folder, table=folder / "t.tsv", epochs=1, progress=False)

    return model


@pytest.fixture(scope="module")
def exported(models, tmp_path_factory):
    @cache
    def folder(name, target):
        fstmorph.export(models(name), target, path := tmp_path_factory.mktemp(target), alphabet="жук")
        return path

    return folder


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", ["toy", "paired"])
def test_a_tool_gives_a_trained_model_s_answers_and_costs(models, exported, name, target):
    model, folder, rng = models(name), exported(name, target), random.Random(0)
    lemmas = {"NOUN": [*NOUNS, "bok", "cha"], "VERB": [*VERBS, "zorm"]}
    analyses = [f"{lemma}+{tag}" for tag in model.tagset.tags for lemma in lemmas.get(tag.pos, ["dua", "en"])]
    analyses = [own for own in analyses if rng.random() < 0.5 or len(own.partition("+")[0]) < 5]
    forms = sorted({found.form for own in analyses for found in model.morphology.look_up_analysis(own)[:2]})
    assert min(len(analyses), len(forms)) > 1000
    sources = {found.source for form in forms for found in model.lookup(form)}
    assert sources == {"lexicon", "guesser", *["grammar", "table"] * (name == "paired")}
    assert differences(model, target, folder, "generator", analyses) == []
    assert differences(model, target, folder, "analyzer", forms) == []


@pytest.mark.parametrize("target", TARGETS)
def test_a_tool_gives_a_grammar_s_answers(models, exported, target):
    pairs = random.Random(0).sample(sorted(models("fi").pairs()), 1000)
    for name, queries in zip(
        ("generator", "analyzer"), zip(*pairs, ("kattu+N+Sg+Nom", "kattu"), strict=True), strict=True
    ):
        assert differences(models("fi"), target, exported("fi", target), name, sorted(set(queries))) == []


@pytest.mark.parametrize("target", TARGETS)
def test_a_tool_tokenizes_as_we_do(cases, target, tmp_path):
    model, rng = copy.copy(cases), random.Random(0)
    model.tokenizer = fstmorph.Tokenizer.compile(GRAMMARS / "en" / "english.tokens")
    pieces = [
        "do",
        "n't",
        "'s",
        "'",
        "Dr",
        "U",
        ".",
        ".",
        "3",
        ",",
        "-",
        " ",
        " ",
        "  ",
        "!",
        "(",
        "a",
        "e.g",
        ":",
        "’",
    ]
    lines = sorted({"".join(rng.choices(pieces, k=rng.randint(1, 8))).strip() for _ in range(1200)} - {""})
    fstmorph.export(model, target, tmp_path)
    assert differences(model, target, tmp_path, "tokenizer", lines) == []


@pytest.mark.parametrize("target", TARGETS)
def test_the_commands_in_the_readme_run_and_answer(exported, target, monkeypatch):
    folder = exported("toy", target)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    block = re.search(r"## Commands\n\n((?:    .*\n)+)", (folder / "README.md").read_text("utf-8"))[1]
    outputs = [shell(command, folder) for command in block.splitlines()]
    assert sum(bool(output.strip()) for output in outputs) >= 3
    assert not re.search(r"\+\?|\?\?\?|/\*|^[#@]", "".join(outputs).replace("# of", ""), re.MULTILINE)


@needs_openfst
def test_openfst_finds_our_viterbi_path(english, toy_model, tmp_path):
    texts = ["two {cat} {be} sitting", '{she} {blick} "<eps>" {ice cream} \\', "a {big/large} {dog}"]
    lattices = [*map(english.lattice, texts), english.analysis_lattice("She saw cats."), toy_model.lattice("dua {mus}")]
    fstmorph.export(toy_model, "openfst", tmp_path, lattices=[*lattices[:-1], "dua {mus}"])
    shell("for own in tags generators surfaces; do farextract --filename_prefix=$own lattice-$own.far; done", tmp_path)
    for number, lattice in enumerate(lattices, 1):
        best = lattice.viterbi()
        for start in ("fstcompose tags{0} generators{0}", "cat surfaces{0}"):
            text = shell(f"{start} | fstshortestpath | fsttopsort | fstprint".format(f"s{number:09}"), tmp_path)
            rows = [[*line.split("\t"), 0] for line in text.splitlines()[:-1]]
            assert [row[2].rpartition("+")[2].partition("#")[0] for row in rows] == [*map(str, best.tags)]
            assert sum(float(row[4]) for row in rows) == pytest.approx(-best.log_probability, abs=1e-3)
            if not lattice.is_analysis:
                assert [row[3] for row in rows] == [word.form for word in best.sentence.words]


def test_kaldi_text_holds_the_whole_distribution(english, toy_model, tmp_path):
    lattice = english.lattice("{ice cream} {be} #0").prune(0.001)
    fstmorph.export(toy_model, "kaldi", tmp_path, lattices=[lattice])
    words = dict(line.split(" ")[::-1] for line in (tmp_path / "lattice-words.txt").read_text("utf-8").splitlines())
    key, *lines = (tmp_path / "lattices.txt").read_text("utf-8").removesuffix("\n\n").split("\n")
    paths, ended = [("0", "", 1.0)], {}
    for state, text, probability in paths:
        if state in lines:
            ended[text] = ended.get(text, 0) + probability
        for _, target, _, word, costs in (line.split("\t") for line in lines if line.startswith(f"{state}\t")):
            paths.append((target, text + words[word], probability * math.exp(-sum(map(float, costs.split(","))))))
    expected = {
        "".join(word.form for word in own.sentence.words).replace(" ", "\\x20"): own.probability
        for own in lattice.nbest(1000)
    }
    assert (key, ended) == ("s000000001 ", pytest.approx(expected, abs=1e-5))


def relation(transducer, labels):
    net = flags.eliminate(Net.from_transducer(transducer, labels), labels.flags)
    return operators.unweighted(net)


FILES = [
    ("openfst", "generator.fst"),
    ("openfst", "generator.att"),
    ("openfst", "model.far"),
    ("foma", "generator.att"),
    ("foma", "analyzer.bin"),
    ("hfst", "generator.att"),
    ("hfst", "generator.hfst"),
]


@pytest.mark.parametrize(("target", "name"), FILES)
@pytest.mark.parametrize("language", ["tr", "la"])
def test_a_grammar_comes_back_equivalent(models, exported, language, target, name):
    labels, back = Labels(), peers.compiled(exported(language, target) / name)[0]
    assert operators.equivalent(
        *(relation(own, labels) for own in (models(language).morphology.grammars[0].transducer, back))
    )


@pytest.mark.parametrize(("target", "name"), [own for own in FILES if own[0] != "foma"])
def test_a_trained_model_comes_back_with_its_costs(toy_model, exported, target, name):
    back = peers.compiled(exported("toy", target) / name)[0]
    for lemma, tag in itertools.product(["mus", *NOUNS[::40], "жук"], toy_model.tagset.tags):
        expected = {own.form: own.cost for own in toy_model.morphology.look_up_analysis(f"{lemma}+{tag}")}
        assert {own.output: own.cost for own in back.apply(f"{lemma}+{tag}")} == pytest.approx(expected, abs=1e-4)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    path = tmp_path_factory.mktemp("cases") / "cases.xfst"
    path.write_text(
        "regex a b:0 | {μέρες} | {ice cream} | {w}::0.123456789"
        ' | "@P.F.A@" x ["@R.F.A@" y | "@R.F.B@" z] | c \\a | %0 %@;',
        "utf-8",
    )
    return fstmorph.compile(path)


@pytest.mark.parametrize("target", TARGETS)
def test_epsilon_spaces_flags_and_unused_symbols_survive(cases, target, tmp_path):
    fstmorph.export(cases, target, tmp_path)
    queries = ["ab", "μέρες", "ice cream", "xy", "xz", "ca", "cq", "0@", "w"]
    found = tools.RUNNERS[target](tmp_path, "generator", queries)
    assert [list(own) for own in found] == [["a"], ["μέρες"], ["ice cream"], ["xy"], [], [], ["cq"], ["0@"], ["w"]]
    assert found[-1]["w"] == pytest.approx(0 if target == "foma" else 0.1235, abs=1e-3)


@peers.needs_foma
@peers.needs_hfst
def test_att_text_is_in_each_tool_s_own_dialect(cases, written, tmp_path):
    reads = {
        "foma": "foma -q -e 'read att generator.att' -e 'save stack g.bin' -s >&2 && flookup -i g.bin",
        "hfst": "hfst-txt2fst generator.att -o g.hfst && hfst-lookup -q g.hfst",
    }
    for target, command in reads.items():
        fstmorph.export(cases, target, tmp_path / target)
        found = tools.lookup(command, tmp_path / target, ["ab", "ice cream", "xz", "cж"])
        assert [list(own) for own in found] == [["a"], ["ice cream"], [], ["cж"]]
        assert {
            len(line.split("\t")) for line in (tmp_path / target / "generator.att").read_text("utf-8").splitlines()
        } == ({1, 4} if target == "foma" else {2, 5})
        fstmorph.export(fstmorph.compile(written("not.xfst", "regex \\a;")), target, tmp_path / target)
        assert [list(own) for own in tools.lookup(command, tmp_path / target, ["a", "b"])] == [[], ["b"]]
    fstmorph.export(cases, "hfst", tmp_path / "hfst")
    assert "\t0.123456791\n" in (tmp_path / "hfst" / "generator.att").read_text("utf-8")


@pytest.mark.parametrize(("target", "name"), FILES)
def test_a_symbol_that_looks_like_markup_comes_back(written, tmp_path, target, name):
    model = fstmorph.compile(written("p.xfst", 'regex 0:"<p>" a | b:"<eps>" | c:"<space>" | d:"x y";'))
    fstmorph.export(model, target, tmp_path / "out")
    assert sorted(peers.compiled(tmp_path / "out" / name)[0].pairs()) == sorted(model.pairs())


@peers.needs_foma
def test_listed_lemmas_get_just_their_likely_forms(run, toy_model, toy_folder, written, tmp_path):
    lemma, tag = toy.UNSEEN_NOUNS[0], "NOUN|Case=Nom|Number=Plur"
    lemmas = written("lemmas.csv", f"\ufeffMy words,\r\nLemma,Note\r\n\r\n{lemma},new\r\n")
    assert run("export", "--for", "FOMA", "-m", toy_folder, "-o", tmp_path / "out", "--lemmas", lemmas).code == 0
    [found] = tools.foma(tmp_path / "out", "generator", [f"{lemma}+{tag}"])
    assert set(found) == {own.form for own in toy_model.generate(lemma, tag)}
    assert len(found) < len(toy_model.morphology.look_up_analysis(f"{lemma}+{tag}"))


def test_a_failed_export_leaves_nothing_behind(cases, fails, toy_folder, written, tmp_path, monkeypatch):
    sentences = written("in/sentences.txt", "dua {mus}\ndua {mus\n")
    assert "line 2" in fails(
        "export", "--for", "kaldi", "-m", toy_folder, "-o", tmp_path / "out", "--lattices", sentences
    )
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
    fstmorph.export(cases, "foma", tmp_path / "out")
    before = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(writers.formats, "hfst_binary", full_disk)
    with pytest.raises(OutputError, match="No space left"):
        fstmorph.export(cases, "hfst", tmp_path / "out")
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_only_an_earlier_export_s_files_are_replaced(cases, written, tmp_path):
    with pytest.raises(OutputError, match="isn't an earlier export"):
        fstmorph.export(cases, "foma", written("mine/README.md", "Mine").parent)
    fstmorph.export(cases, "foma", tmp_path / "out")
    written("out/notes.txt", "Mine")
    fstmorph.export(cases, "kaldi", tmp_path / "out")
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".fst", ".md", ".txt"}


def test_what_a_target_cant_take_is_refused(cases, tmp_path):
    for options, message in [
        ({"target": "xfst"}, "Choose one of"),
        ({"target": "foma", "lattices": ["a"]}, "no format for lattices"),
        ({"target": "foma", "lemmas": ["a"]}, "exported whole"),
    ]:
        with pytest.raises(InputError, match=message):
            fstmorph.export(cases, folder=tmp_path / "out", **options)


def test_importing_the_package_leaves_room_for_hfst_s_own_openfst(python):
    assert (
        python("import sys, fstmorph; fstmorph.export; print({'pynini', 'pywrapfst'} & set(sys.modules))") == "set()\n"
    )
