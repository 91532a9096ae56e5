"""The folders of the checkout that tests read."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
GRAMMARS = ROOT / "grammars"
SAVED_MODELS = ROOT / "tests" / "models"
