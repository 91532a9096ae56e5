"""The examples in the README and docs run, in a folder where toy treebanks stand in for real ones.

A `pycon` block is a doctest. A `console` block must print what it shows, and an `sh` block must succeed.
A block after a file's name and a colon is that file. A page's blocks run in order, as a reader would run them.
"""

import doctest
import json
import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import nbclient
import nbformat
import pytest

from tests.support import toy, toy_trees
from tests.support.paths import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
NUMBER = re.compile(r"(-?\d+\.\d+)")
BLOCK = re.compile(r"(?:`(?P<file>[\w/.]+)`:\n\n)?^```(?P<kind>\w*)\n(?P<text>.*?)^```", re.DOTALL | re.MULTILINE)
INSTALLING = ("python3 -m venv", ". .venv/bin/activate", "pip install", "scripts/setup")
RUN_ELSEWHERE = (*INSTALLING, "scripts/test", ".ci/run", ".venv/bin/mkdocs", "python benchmarks/")
APERTIUM_PROGRAMS = ("lt-comp", "apertium-tagger", "cg-comp")  # the tutorial and the notebook on a tagger run them
# These pages train with a grammar, which must know a word of the corpus.
GRAMMAR_SENTENCES = {
    "grammars.md": [("cities", "city", "NOUN", "Number=Plur"), (".", ".", "PUNCT", "_")],
    "languages.md": [("talossa", "talo", "NOUN", "Case=Ine|Number=Sing"), (".", ".", "PUNCT", "_")],
}


def skip_without_programs(path):
    if path.stem == "tagger" and not all(map(shutil.which, APERTIUM_PROGRAMS)):
        pytest.skip("Apertium or CG-3 isn't installed")


def name_of(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    for folder in (tmp_path, tmp_path / "UD_English-EWT"):
        folder.mkdir(exist_ok=True)
        for seed, part in enumerate(("train", "dev", "test")):
            (folder / f"{part}.conllu").write_text(toy.as_conllu(toy.sentences(12, seed)), "utf-8")
    (tmp_path / "other.conllu").write_text(toy.as_conllu(toy.sentences(12, seed=4)), "utf-8")
    raw_text = [" ".join(row[0] for row in rows) + "\n" for rows in toy.sentences(30, seed=3)]
    (tmp_path / "raw.txt").write_text("".join(raw_text), "utf-8")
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


def check_commands(run, block):
    for line in block.replace("\\\n", "").splitlines():
        if not line.startswith(RUN_ELSEWHERE):
            code, _, errors = execute(run, line)
            assert code == 0, errors


def check_console(run, block):
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        line, _, shown = example.partition("\n")
        _, output, errors = execute(run, line)
        assert comparable(output + errors) == pytest.approx(comparable(shown), abs=2e-3), line


def check_python(block, variables, page):
    """Run a doctest with the variables of the page's earlier ones, and add its own to them."""
    examples = doctest.DocTestParser().get_doctest(block, variables, name_of(page), None, None)
    assert doctest.DocTestRunner().run(examples, clear_globs=False).failed == 0
    variables.update(examples.globs)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=name_of)
@pytest.mark.usefixtures("workplace")
def test_the_examples_run(run, page):
    skip_without_programs(page)
    if name_of(page) in GRAMMAR_SENTENCES:
        with Path("train.conllu").open("a", encoding="utf-8") as corpus:
            corpus.write(toy.as_conllu([GRAMMAR_SENTENCES[name_of(page)]]))
    variables = {}
    for block in BLOCK.finditer(page.read_text("utf-8")):
        if block["file"]:
            Path(block["file"]).parent.mkdir(parents=True, exist_ok=True)
            Path(block["file"]).write_text(block["text"], "utf-8")
        if block["kind"] == "sh":
            check_commands(run, block["text"])
        elif block["kind"] == "console":
            check_console(run, block["text"])
        elif block["kind"] == "pycon":
            check_python(block["text"], variables, page)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / (name or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_every_path_in_the_contributors_guide_exists():
    """A path there is code that has a slash or a file's ending. It starts at the repository's root or the package's."""
    guide = BLOCK.sub("", (ROOT / "CONTRIBUTING.md").read_text("utf-8"))
    names = re.findall(r"`([\w./-]+)`", guide)
    paths = {name for name in names if "/" in name or name.endswith((".py", ".md", ".toml", ".yml", ".txt"))}
    assert "pipeline/model.py" in paths
    assert [path for path in paths if not (ROOT / path).exists() and not (ROOT / "fstmorph" / path).exists()] == []


def test_the_contributors_guide_has_the_packages_in_the_order_of_their_layers():
    [contract] = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]["contracts"]
    packages = [name for layer in contract["layers"] for name in layer.split(" | ") if name != "__main__"]
    assert re.findall(r"^\| `(\w+)/` \|", (ROOT / "CONTRIBUTING.md").read_text("utf-8"), re.MULTILINE) == packages


@pytest.mark.parametrize("package", ["fstmorph", "fstmorph.trees"])
def test_the_reference_has_every_public_name(package):
    reference = "".join(page.read_text("utf-8") for page in (ROOT / "docs" / "reference").glob("*.md"))
    documented = {id(pkgutil.resolve_name(path)) for path in re.findall(r"^::: (\S+)", reference, re.MULTILINE)}
    module = import_module(package)
    public = [name for name in module.__all__ if name != "__version__"]
    assert [name for name in public if id(getattr(module, name)) not in documented] == []


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.name)
def test_the_notebook_runs_and_prints_what_it_shows(path):
    def printed(notebook):
        outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
        return comparable("".join(output.text for output in outputs if output.get("name") == "stdout"))

    skip_without_programs(path)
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
