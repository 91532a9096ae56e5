"""Putting a model's parts together. This is the only place that asks what kind of model it has.

The kinds differ in their morphology, proposer and tagger, and trained models among themselves in their scorer. All
then share one `Decoder` and one `Analyzer`.
"""

from fstmorph.morphology import GrammarMorphology
from fstmorph.pipeline import packing
from fstmorph.pipeline.grammar_parts import ChoosingParts, GrammarParts
from fstmorph.pipeline.parts import Origin, Parts
from fstmorph.pipeline.trained_parts import TrainedParts
from fstmorph.runtime.extras import require


def assemble(origin: Origin) -> Parts:
    """Make the parts of a model from its files."""
    language_model = None
    if origin.lm:
        require("lm")
        from fstmorph.context.language_model import LanguageModel

        language_model = LanguageModel(origin.lm, origin.device)
    if origin.device != "cpu":
        require("train")  # which has torch
    with origin.unpacking():
        core = packing.unpack(origin.files)
        if core.learned is None:
            parts_class = ChoosingParts if "chooser.json" in origin.files else GrammarParts
            return parts_class(origin, GrammarMorphology(core.grammars), core.tokenizer, language_model)
        return TrainedParts(origin, core.learned, core.tokenizer, core.bound_forms, language_model)
