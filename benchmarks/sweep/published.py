"""Published accuracies, in percent."""

from typing import NamedTuple


class PaperResults(NamedTuple):
    """The accuracies of Vylomova et al. 2019 in one language."""

    language: str
    joint: float  # their joint model
    best: float  # the best of their four systems
    direct: float  # their direct model
    gold_tags: float  # forms made from gold tags


PAPER = {
    "bg": PaperResults("Bulgarian", 78.8, 78.8, 71.5, 91.9),
    "en": PaperResults("English", 90.4, 90.4, 86.8, 95.6),
    "eu": PaperResults("Basque", 61.1, 61.2, 59.7, 82.2),
    "fi": PaperResults("Finnish", 59.3, 59.3, 51.2, 86.5),
    "ga": PaperResults("Irish", 69.5, 69.5, 64.5, 84.5),
    "hi": PaperResults("Hindi", 81.4, 87.5, 85.4, 88.3),
    "it": PaperResults("Italian", 80.4, 90.5, 85.2, 85.1),
    "la": PaperResults("Latin", 75.7, 75.7, 71.4, 89.7),
    "pl": PaperResults("Polish", 74.8, 74.8, 61.8, 96.1),
    "sv": PaperResults("Swedish", 82.5, 82.5, 75.4, 96.0),
}

# The languages in which the model's parts are measured one by one.
PART_LANGUAGES = ("eu", "ga")
# The paper's baselines, with its figure in each of those languages.
BASELINES = {"sm": (61.2, 68.9), "cph": (60.2, 66.9), "direct": (59.7, 64.5)}

# The rest is from SIGMORPHON 2018 (Cotterell et al. 2018): the best system for each language and setting.
SIZES = ("high", "medium", "low")
TRACKS = ("1", "2")

# Task 2, forms in context. For each track and size of training data, a figure for each language, in this order.
CONTEXT_LANGUAGES = {"de": "German", "en": "English", "fi": "Finnish", "ru": "Russian"}
CONTEXT = {
    ("1", "high"): (73.21, 77.84, 55.27, 77.91),
    ("1", "medium"): (63.90, 68.08, 35.71, 63.05),
    ("1", "low"): (60.06, 68.08, 24.90, 40.76),
    ("2", "high"): (65.72, 71.90, 34.82, 56.73),
    ("2", "medium"): (60.26, 68.08, 27.06, 54.02),
    ("2", "low"): (59.15, 68.08, 24.40, 28.11),
}

# Task 1, words alone. For each size of training table, a figure for each language, in this order.
TABLE_LANGUAGES = ("arabic", "english", "finnish", "german", "navajo", "russian", "spanish", "turkish")
TABLE = {
    "high": (93.7, 97.1, 95.4, 90.2, 91.0, 94.4, 98.1, 98.5),
    "medium": (79.4, 94.5, 82.8, 80.1, 54.3, 86.9, 92.0, 90.7),
    "low": (45.2, 91.8, 25.7, 67.1, 20.8, 53.5, 73.2, 39.5),
}
