"""A spaCy component that gives each token `inflect`.

    nlp.add_pipe("fstmorph")
    nlp("She has a goose.")[3]._.inflect("Number=Plur")  # geese

spaCy imports this module whenever it starts, so the model is loaded only once a token asks for it.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc, Token

if TYPE_CHECKING:
    from fstmorph.pipeline.model import Model

MODEL_KEY = "fstmorph_model"  # in a document's `user_data`: the model's folder, or an empty string for the bundled one
CACHED_MODELS = 8  # a bound on memory
REACH = 60  # tokens on each side that are read with the one to inflect


class Component:
    """Marks each document with the model that inflects its tokens."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        if folder:
            _model(folder)  # a wrong path is reported at once
        Token.set_extension("inflect", method=_inflect, force=True)

    def __call__(self, doc: Doc) -> Doc:
        doc.user_data[MODEL_KEY] = self._folder
        return doc


@Language.factory("fstmorph", default_config={"model": ""})
def make_component(nlp: Language, name: str, model: str) -> Component:
    """Make the component. `model` is a model's folder, or empty for the bundled English one."""
    return Component(model)


@lru_cache(CACHED_MODELS)
def _model(folder: str) -> "Model":
    from fstmorph.pipeline.model import load

    return load(folder or None)


def _inflect(token: Token, features: str) -> str:
    """Return the token's form with these features. It keeps its other features, and its letter case.

    Raises:
        ConstraintError: A feature is unknown, or the word has no form with it.
    """
    doc = token.doc
    span = token.sent if doc.has_annotation("SENT_START") else doc[:]
    neighbours = [one for one in span if abs(one.i - token.i) <= REACH and (one == token or not one.is_space)]
    forms = [neighbour.text for neighbour in neighbours]
    model = _model(doc.user_data.get(MODEL_KEY, ""))
    return model.parts.reinflector.changed_form(forms, neighbours.index(token), model.tagset.parse_constraint(features))
