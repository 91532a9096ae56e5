"""No command writes to a file that it reads, by whatever name."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from fstmorph.pipeline.shipped import BUNDLED
from fstmorph.runtime.errors import OutputError
from fstmorph.runtime.files import read_lines, writing
from fstmorph.runtime.guard import guarding_inputs
from tests.support import toy
from tests.support.processes import started

TEMPLATE = "two {cat} sit\n"
FILES = {
    "t.txt": TEMPLATE,
    "cat.txt": "The cat sleeps.\n",
    "UD/xx-ud-test.conllu": toy.as_conllu(toy.sentences(2, 0)),
    "my.tokens": "include more.tokens\n",
    "more.tokens": "include default\n",
    "tree.dot": "(S (A x))\n",
    "copy.rules": "start (S $all*) -> (S $all)\n",
    "source": "a\n",
    "links": "0-0\n",
    "grammar.xfst": "regex a:b;\n",
    "examples.tsv": "a\tb\n",
}
REFUSAL = "would replace this input"


@pytest.fixture(autouse=True)
def workplace(written, tmp_path, monkeypatch):
    for name, text in FILES.items():
        written(name, text)
    monkeypatch.chdir(tmp_path)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "inflect -i t.txt -o t.txt",
        "inflect -i t.txt -o t.txt --overwrite",
        "inflect -i t.txt -o . --overwrite",
        "analyze -i t.txt -o t.txt",
        "tokenize -i t.txt -o t.txt",
        "lookup -i t.txt -o t.txt",
        "reinflect cat:Number=Plur -i cat.txt -o cat.txt",
        "lattice -i t.txt -o t.txt",
        "lattice -i tree.dot --draw tree.dot",
        "tokenize Go --rules my.tokens -o my.tokens",
        "tokenize Go --rules my.tokens -o more.tokens",
        "evaluate UD/xx-ud-test.conllu -o UD/xx-ud-test.conllu",
        "evaluate UD -o UD/xx-ud-test.conllu",
        "trees words -i t.txt -o t.txt",
        "trees words -i t.txt --tokens my.tokens -o my.tokens",
        "trees draw -i tree.dot -o tree.dot",
        "trees transform copy.rules -i tree.dot -o tree.dot",
        "trees transform copy.rules -i tree.dot -o copy.rules",
        "trees extract source tree.dot links -o model --rules links",
        "trees extract source tree.dot links -o model --dev cat.txt t.txt --rules t.txt",
        "trees extract source tree.dot links -o model --tokens my.tokens --rules more.tokens",
    ],
)
def test_a_command_does_not_replace_its_input(fails, command):
    before = snapshot()
    assert REFUSAL in fails(*shlex.split(command))
    assert snapshot() == before


@pytest.mark.parametrize("name", ["./t.txt", "UD/../t.txt", "missing/../t.txt", "soft", "hard", "here/t.txt"])
def test_another_name_of_the_input_is_seen_through(fails, tmp_path, name):
    Path("soft").symlink_to("t.txt")
    Path("hard").hardlink_to("t.txt")
    Path("here").symlink_to(".")
    assert f"t.txt: the output {Path(name)} {REFUSAL}" in fails("lookup", "-i", tmp_path / "t.txt", "-o", name)
    assert Path("t.txt").read_text() == TEMPLATE


def test_a_file_system_that_does_not_number_its_files_is_judged_by_paths(run, fails, monkeypatch):
    real_stat = os.stat

    def stat_with_no_number(*arguments, **options):
        mode, _, *rest = real_stat(*arguments, **options)
        return os.stat_result([mode, 0, *rest])

    run("trees", "words", "-i", "t.txt")  # loads the kernels, whose cache needs the real times
    monkeypatch.setattr(os, "stat", stat_with_no_number)
    assert run("trees", "words", "-i", "t.txt", "-o", "cat.txt").code == 0
    assert REFUSAL in fails("trees", "words", "-i", "t.txt", "-o", "UD/../t.txt")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "stream", "name", "message"),
    [
        ("lookup -o t.txt", "stdin", "t.txt", f"standard input: the output t.txt {REFUSAL}"),
        ("lookup -i t.txt", "stdout", "t.txt", "t.txt: standard output goes into this input"),
        ("lookup -i t.txt -o /dev/stdout", "stdout", "t.txt", "t.txt: standard output goes into this input"),
        ("test grammar.xfst --examples examples.tsv", "stdout", "grammar.xfst", "goes into this input"),
        ("trees bleu t.txt cat.txt", "stdout", "cat.txt", "goes into this input"),
    ],
)
def test_a_shell_s_redirection_is_seen_through(command, stream, name, message):
    before = snapshot()
    mode = "rb" if stream == "stdin" else "ab"
    with Path(name).open(mode) as file, started(*command.split(), **{stream: file}) as process:
        assert message in process.stderr.read().decode()
        assert process.wait() == 1
    assert snapshot() == before


def test_naming_standard_output_keeps_what_is_appended_to(monkeypatch):
    with Path("t.txt").open("a") as log:
        monkeypatch.setattr("sys.stdout", log)
        with writing(Path(f"/dev/fd/{log.fileno()}")) as output:
            output.write("more\n")
    assert Path("t.txt").read_text() == TEMPLATE + "more\n"


@pytest.mark.parametrize("command", ["lookup cats", "paradigm cat", "info", "lattice {cat}", "evaluate UD"])
def test_the_files_of_a_model_are_inputs_and_others_in_its_folder_are_not(run, fails, command):
    shutil.copytree(BUNDLED, "model")
    before = snapshot()
    for path in (Path("model/manifest.json"), next(Path("model").glob("*.safetensors"))):
        assert REFUSAL in fails(*command.split(), "-m", "model", "-o", path)
    assert snapshot() == before
    Path("model/notes.txt").write_text("old")
    assert run("info", "-m", "model", "-o", "model/notes.txt").code == 0


@pytest.mark.parametrize(
    "command",
    ["train UD/xx-ud-test.conllu --grammar model", "trees extract source tree.dot links --slots --inflector model"],
)
def test_a_model_is_not_replaced_by_what_is_made_of_it(fails, command):
    shutil.copytree(BUNDLED, "model")
    before = snapshot()
    assert REFUSAL in fails(*command.split(), "-o", "model")
    assert snapshot() == before


@pytest.mark.slow
def test_a_picture_does_not_replace_its_grammar(fails):
    Path("picture.dot").symlink_to("grammar.xfst")
    assert REFUSAL in fails("draw", "grammar.xfst", "-o", "picture.dot")
    assert Path("grammar.xfst").read_text() == FILES["grammar.xfst"]


def test_a_device_may_be_both_read_and_written(run):
    assert run("lookup", "-i", os.devnull, "-o", os.devnull) == (0, "", "")


def test_only_a_command_is_guarded_and_not_a_program():
    def rewrite():
        lines = [line.upper() for _, line in read_lines("t.txt")]
        with writing(Path("t.txt")) as output:
            output.writelines(lines)

    with guarding_inputs(), pytest.raises(OutputError):
        rewrite()
    rewrite()
    assert Path("t.txt").read_text() == TEMPLATE.upper()


def test_a_file_that_a_grammar_includes_is_an_input_too(fails, written):
    written("outer.xfst", "source inner.dot\n")
    inner = written("inner.dot", "regex a:b;\n")
    assert REFUSAL in fails("draw", "outer.xfst", "-o", "inner.dot")
    assert inner.read_text() == "regex a:b;\n"
