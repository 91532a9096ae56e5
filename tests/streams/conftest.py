import pytest

import fstmorph
from tests.support import toy_streams as toy


@pytest.fixture(scope="package")
def language(tmp_path_factory):
    """A folder with the toy language's files."""
    folder = tmp_path_factory.mktemp("language")
    corpus = toy.sentences(150, 0)
    files = {
        "tagged.apertium": toy.tagged(corpus),
        "untagged.apertium": toy.ambiguous(corpus),
        "toy.lexc": toy.as_lexc(),
        "toy.dix": toy.as_dix(),
    }
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.fixture(scope="package")
def analyzer(language):
    return fstmorph.compile(language / "toy.lexc")


@pytest.fixture(scope="package")
def chooser(language, analyzer):
    """A model of the tagged stream, with the analyzer."""
    fstmorph.train(language / "tagged.apertium", grammar=analyzer, progress=False).save(language / "model")
    return fstmorph.load(language / "model")
