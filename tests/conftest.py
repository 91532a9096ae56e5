import io
import os
import signal
import subprocess
import sys
from functools import cache
from typing import NamedTuple
from unittest import mock

import pytest

import fstmorph
from fstmorph.cli import main
from fstmorph.runtime import dispatch
from tests.support import peers, toy
from tests.support.paths import GRAMMARS, ROOT

PREBUILT_CALLS = (ROOT / "fstmorph" / "runtime" / "prebuilt_calls.jsonl").read_text("utf-8").splitlines()


@pytest.fixture(scope="session", autouse=True)
def _own_cache_folder(tmp_path_factory):
    """Keep compiled grammars out of the user's cache folder."""
    with mock.patch.dict(os.environ, FSTMORPH_CACHE=str(tmp_path_factory.mktemp("cache"))):
        yield


@pytest.fixture(autouse=True)
def _only_listed_kernel_calls(request):
    """Fail a test in which a kernel got types that no install compiles. A plain install couldn't make that call."""
    yield
    calls, dispatch.unbuilt_calls[:] = set(dispatch.unbuilt_calls), []
    if request.node.get_closest_marker("calls_kernels"):
        return
    unlisted = calls.difference(PREBUILT_CALLS)
    assert not unlisted, "Add to fstmorph/runtime/prebuilt_calls.jsonl:\n" + "\n".join(unlisted)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that need the toy model as slow, since training it takes half a minute."""
    for item in items:
        if "toy_model" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


class Result(NamedTuple):
    code: int
    out: str
    err: str


def _run(*arguments, stdin=b""):
    data = io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin)
    streams = [io.TextIOWrapper(raw, "utf-8", write_through=True) for raw in (data, io.BytesIO(), io.BytesIO())]
    handler = signal.getsignal(signal.SIGTERM)
    argv = ["fstmorph", *map(str, arguments)]
    with (
        mock.patch.multiple(sys, argv=argv, stdin=streams[0], stdout=streams[1], stderr=streams[2]),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    signal.signal(signal.SIGTERM, handler)
    return Result(ending.value.code or 0, *(stream.buffer.getvalue().decode() for stream in streams[1:]))


@pytest.fixture(scope="session")
def run():
    """The command, in this process. An error that it doesn't catch fails the test."""
    return _run


@pytest.fixture(scope="session")
def fails():
    """Run a command that must end with one error message, and return that."""

    def message(*arguments, stdin=b""):
        result = _run(*arguments, stdin=stdin)
        assert result.code == 1
        assert result.err.count("fstmorph: error: ") == 1
        return result.err

    return message


@pytest.fixture(scope="session")
def python():
    """Run code in a fresh process, and return what it prints."""

    def output(code, *arguments, **options):
        command = [sys.executable, "-X", "utf8", "-c", code, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return output


@pytest.fixture(scope="session")
def english():
    return fstmorph.load()


@pytest.fixture(scope="session")
def grammars():
    """Each of ours, compiled once."""
    return cache(lambda language: fstmorph.compile(GRAMMARS / language))


@pytest.fixture(scope="session")
def treebank(tmp_path_factory):
    folder = tmp_path_factory.mktemp("UD_Toy")
    parts = {
        "train": toy.sentences(400, 0),
        "dev": toy.sentences(40, 1),
        "test": toy.sentences(40, 2, toy.NOUNS + toy.UNSEEN_NOUNS),
    }
    for part, corpus in parts.items():
        (folder / f"xx_toy-ud-{part}.conllu").write_text(toy.as_conllu(corpus), "utf-8")
    return folder


@pytest.fixture(scope="session")
def toy_model(treebank):
    return fstmorph.train(treebank, progress=False)


@pytest.fixture(scope="session")
def toy_folder(toy_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "toy"
    toy_model.save(folder)
    return folder


@pytest.fixture(scope="session")
def teacher_folder(tmp_path_factory):
    """A small encoder with random weights, whose pieces are letters."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("teacher")
    letters = "abcdefghijklmnopqrstuvwxyz."
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    transformers.BertTokenizerFast(str(folder / "vocab.txt")).save_pretrained(folder)
    sizes = {"hidden_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 64}
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        transformers.BertForMaskedLM(transformers.BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture
def written(tmp_path):
    """Write text or bytes to a file of this name, and return its path."""

    def path_of(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return path_of


@pytest.fixture
def script(written):
    """Compile an xfst script in this process, to its transducer and its warnings."""
    return lambda text, **settings: peers.compiled(written("grammar.xfst", text), **settings)


@pytest.fixture
def lexc(written):
    return lambda text, **settings: peers.compiled(written("grammar.lexc", text), **settings)
