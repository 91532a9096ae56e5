"""The spaCy component, in spaCy itself."""

import pytest
import spacy
from spacy.tokens import Doc

from fstmorph import ConstraintError, ModelError


@pytest.fixture(scope="module")
def nlp():
    pipeline = spacy.blank("en")
    pipeline.add_pipe("fstmorph")  # found by its entry point
    return pipeline


def test_a_token_inflects_in_its_context_and_keeps_its_case(nlp):
    doc = nlp("Geese  fly, and she is the CHILD that I like.")
    assert doc[0]._.inflect("Number=Sing") == "Goose"
    assert doc[2]._.inflect("Tense=Past") == "flew"
    assert doc[6]._.inflect("Tense=Past") == "was"
    assert doc[8]._.inflect("Number=Plur") == "CHILDREN"
    assert doc[10]._.inflect("Number=Plur") == "we"
    assert doc[6]._.inflect("Tense=Pres") == "is"


def test_a_form_that_doesnt_exist_is_refused(nlp):
    with pytest.raises(ConstraintError, match="no form with Degree=Sup"):
        nlp("the dog barks")[1]._.inflect("Degree=Sup")


def test_a_pipeline_and_its_documents_can_be_saved(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    doc = Doc(loaded.vocab).from_bytes(loaded("one ox").to_bytes())
    assert doc[1]._.inflect("Number=Plur") == "oxen"


def test_a_wrong_model_is_reported_at_once(tmp_path):
    with pytest.raises(ModelError):
        spacy.blank("en").add_pipe("fstmorph", config={"model": str(tmp_path / "none")})
