"""One word with no context: its forms and its analyses, from what a corpus taught, from grammars, or from both.

`interface.py` says what every morphology answers. `learned.py` is the one behind a trained model, and
`standalone.py` the one behind a compiled grammar.
"""

from fstmorph.morphology.candidate import Candidate
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.interface import Morphology
from fstmorph.morphology.learned import LearnedMorphology
from fstmorph.morphology.standalone import GrammarMorphology

__all__ = ["Candidate", "Grammar", "GrammarMorphology", "LearnedMorphology", "Morphology"]
