"""UD's official validator and scorer, run on CoNLL-U in memory."""

import io
from argparse import Namespace
from functools import cache

from udtools import Validator, udeval
from udtools.state import State


@cache
def _validator():
    return Validator(lang="ud", level=2, args=Namespace(no_warnings=True), output=io.StringIO())


def assert_valid(*files):
    """Check that the texts of some files pass the validator at level 2, as one treebank."""
    validator = _validator()
    report = validator.incfg["output"] = io.StringIO()
    state = State()
    for text in files:
        assert text
        validator.validate_file_handle(io.StringIO(text, newline=None), state)
    assert state.passed(), report.getvalue()[:2000]


def scores(gold, system):
    """Return the scorer's F1 for each measure, such as `UPOS` and `LAS`."""
    treebanks = [udeval.load_conllu(io.StringIO(text), "", {}) for text in (gold, system)]
    return {measure: score.f1 for measure, score in udeval.evaluate(*treebanks).items()}
