"""Finding the word that doesn't agree in finished text, with its correction and the reason.

`checker.py` hides each word that `suspects.py` finds doubtful, and fills it in again as a template's slot would be. It
reports a word only if a rule excludes it, or if the scorer finds another form overwhelmingly more likely.
"""

from fstmorph.messages.checking.checker import Checker
from fstmorph.messages.checking.finding import Finding, corrected

__all__ = ["Checker", "Finding", "corrected"]
