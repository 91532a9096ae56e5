"""Forms and analyses of single words: from what a corpus taught, from grammars, or from both."""

from fstmorph.morphology.candidate import Candidate
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.learned import Morphology
from fstmorph.morphology.standalone import GrammarMorphology

__all__ = ["Candidate", "Grammar", "GrammarMorphology", "Morphology"]
