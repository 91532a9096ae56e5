"""The examples in the README and docs run, in a folder where toy treebanks stand in for real ones.

A `pycon` block is a doctest. A `console` block must print what it shows, and an `sh` block must succeed.
A block after a file's name and a colon is that file.
"""

import doctest
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import nbclient
import nbformat
import pytest

from tests.support import toy, toy_trees
from tests.support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NUMBER = re.compile(r"(-?\d+\.\d+)")
FILE = re.compile(r"`([\w/.]+)`:\n\n```\w*\n(.*?)^```", re.DOTALL | re.MULTILINE)
RUN_ELSEWHERE = ("scripts/test", ".ci/run", "pip install", "python benchmarks/")


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    for folder in (tmp_path, tmp_path / "UD_English-EWT"):
        folder.mkdir(exist_ok=True)
        for seed, part in enumerate(("train", "dev", "test")):
            (folder / f"{part}.conllu").write_text(toy.as_conllu(toy.sentences(12, seed)), "utf-8")
    toy_trees.write(tmp_path)
    shutil.copytree(ROOT / "grammars", tmp_path / "grammars")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def execute(run, line):
    words = shlex.split(line.removeprefix("scripts/"), comments=True)
    if words[0] == "fstmorph" and not {"|", "&&", ">"} & set(words):
        return run(*words[1:])
    done = subprocess.run(line, shell=True, capture_output=True, encoding="utf-8", timeout=300)
    return done.returncode, done.stdout, done.stderr


def comparable(text):
    """The last digits of a probability differ between processors."""
    return [float(piece) if index % 2 else piece for index, piece in enumerate(NUMBER.split(text.strip()))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.usefixtures("workplace")
def test_the_examples_run(run, page):
    for name, content in FILE.findall(page.read_text("utf-8")):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content, "utf-8")
    for block in blocks(page, "sh"):
        for line in block.replace("\\\n", "").splitlines():
            if not line.startswith(RUN_ELSEWHERE):
                code, _, errors = execute(run, line)
                assert code == 0, errors
    for block in blocks(page, "console"):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            line, _, shown = example.partition("\n")
            _, output, errors = execute(run, line)
            assert comparable(output + errors) == pytest.approx(comparable(shown), abs=2e-3)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, None)
    assert doctest.DocTestRunner().run(examples).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / (name or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.name)
def test_the_notebook_runs_and_prints_what_it_shows(path):
    def printed(notebook):
        outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
        return comparable("".join(output.text for output in outputs if output.get("name") == "stdout"))

    notebook = nbformat.read(path, as_version=4)
    shown = printed(notebook)
    nbclient.execute(notebook, cwd=path.parent, timeout=300)
    assert printed(notebook) == pytest.approx(shown, abs=2e-3)


def test_the_results_page_is_what_the_benchmark_writes(monkeypatch):
    sweep = ROOT / "benchmarks" / "sweep"
    monkeypatch.syspath_prepend(sweep)
    results = json.loads((sweep / "results.json").read_bytes())
    assert import_module("page").written(results) == (ROOT / "docs" / "results.md").read_text("utf-8")


def test_the_speed_page_is_what_the_benchmark_writes(monkeypatch):
    monkeypatch.syspath_prepend(speed := ROOT / "benchmarks" / "speed")
    results = json.loads((speed / "results.json").read_bytes())
    assert import_module("speed_page").written(results) == (ROOT / "docs" / "speed.md").read_text("utf-8")
