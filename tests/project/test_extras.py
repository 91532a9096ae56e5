"""A plain install runs models, and names the extra that anything else needs. Here the extras' imports are blocked."""

import os
import re
import subprocess
import sys
import tomllib

import pytest

from fstmorph.runtime.extras import MODULES_BY_EXTRA
from tests.support.paths import GRAMMARS, ROOT, SAVED_MODELS

EXTRA_MODULES = sorted({module for modules in MODULES_BY_EXTRA.values() for module in modules})
BLOCKING = f"import sys; sys.modules.update(dict.fromkeys({EXTRA_MODULES}))\n"


def plainly(*arguments, stdin="", **options):
    command = [sys.executable, "-c", BLOCKING + "from fstmorph.cli import main; main()", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=300, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["inflect", "--nbest", 3, "two {cat} and a {blorf} {be} here"], ""),
        (["inflect", "-m", "ru", "5 {файл}"], ""),
        (["inflect", "-m", SAVED_MODELS / "format-1", "{cat}"], ""),
        (["inflect", "-m", SAVED_MODELS / "format-2", "{cat}"], ""),
        (["inflect", "-m", SAVED_MODELS / "format-3-ensemble", "{cat}"], ""),
        (["reinflect", "The cat sleeps.", "cat:Number=Plur"], ""),
        (["check", "Two cat is here."], ""),
        (["analyze"], "The cats weren't blorfing.\n"),
        (["tokenize"], "Don't go. Stay!\n"),
        (["paradigm", "blorf"], ""),
        (["lookup", "cats", "blorfs"], ""),
        (["lattice", "two {cat}"], ""),
        (["coverage"], "cats blorfs\n"),
        (["info"], ""),
        (["trees", "parse", "-m", SAVED_MODELS / "format-3-parser"], "the dog sleeps\n"),
    ],
)
def test_a_plain_install_runs_a_model_as_a_whole_one_does(run, arguments, stdin):
    expected = run(*arguments, stdin=stdin)
    done = plainly(*arguments, stdin=stdin)
    assert expected.out
    assert (done.returncode, done.stdout) == (expected.code, expected.out), done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        (["compile", GRAMMARS / "la", "-o", "new"], "compile"),
        (["trace", GRAMMARS / "la", "rex"], "compile"),
        (["export", "--for", "foma", "-o", "new"], "compile"),
        (["train", "--grammar", GRAMMARS / "la", "-o", "new"], "train"),
        (["inflect", "--device", "cuda", "{cat}"], "train"),
        (["inflect", "--lm", "any", "{cat}"], "lm"),
    ],
)
def test_a_command_that_lacks_an_extra_prints_the_line_to_run(arguments, extra, tmp_path):
    done = plainly(*arguments, cwd=tmp_path)
    assert done.returncode == 1
    assert re.fullmatch(rf"fstmorph: error: .*pip install '\.\[{extra}\]'\n", done.stderr)
    assert not list(tmp_path.iterdir())


def test_every_public_name_is_there_in_a_plain_install(python):
    code = """
from fstmorph import *
from fstmorph.trees import *
try: train("corpus.conllu")
except DependencyError as error: print(error)"""
    assert "pip install '.[train]'" in python(BLOCKING + code)


def test_each_extra_that_a_message_names_exists():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert MODULES_BY_EXTRA.keys() <= project["optional-dependencies"].keys()


@pytest.mark.slow
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="only x86 has levels of vector instructions")
def test_a_processor_without_the_newer_vector_instructions_gives_the_same_sentence(python):
    code = """
from fstmorph.runtime import processor
processor.LEVEL = sys.argv[1]
import fstmorph
print(fstmorph.load().inflect("The {key} to these {cabinet} {be} lost"))"""
    usual = python(BLOCKING + code.replace("processor.LEVEL = sys.argv[1]", ""))
    assert python(BLOCKING + code, "generic") == usual
