"""Published accuracies, in percent."""

# Vylomova et al. 2019: the joint model, the best of its four systems, the direct model, and forms from gold tags.
PAPER = {
    "bg": ("Bulgarian", 78.8, 78.8, 71.5, 91.9),
    "en": ("English", 90.4, 90.4, 86.8, 95.6),
    "eu": ("Basque", 61.1, 61.2, 59.7, 82.2),
    "fi": ("Finnish", 59.3, 59.3, 51.2, 86.5),
    "ga": ("Irish", 69.5, 69.5, 64.5, 84.5),
    "hi": ("Hindi", 81.4, 87.5, 85.4, 88.3),
    "it": ("Italian", 80.4, 90.5, 85.2, 85.1),
    "la": ("Latin", 75.7, 75.7, 71.4, 89.7),
    "pl": ("Polish", 74.8, 74.8, 61.8, 96.1),
    "sv": ("Swedish", 82.5, 82.5, 75.4, 96.0),
}

# Cotterell et al. 2018: the best system for each language and setting.
SIZES = ("high", "medium", "low")
CONTEXT_LANGUAGES = {"de": "German", "en": "English", "fi": "Finnish", "ru": "Russian"}
CONTEXT = {
    ("1", "high"): (73.21, 77.84, 55.27, 77.91),
    ("1", "medium"): (63.90, 68.08, 35.71, 63.05),
    ("1", "low"): (60.06, 68.08, 24.90, 40.76),
    ("2", "high"): (65.72, 71.90, 34.82, 56.73),
    ("2", "medium"): (60.26, 68.08, 27.06, 54.02),
    ("2", "low"): (59.15, 68.08, 24.40, 28.11),
}
TABLE_LANGUAGES = ("arabic", "english", "finnish", "german", "navajo", "russian", "spanish", "turkish")
TABLE = {
    "high": (93.7, 97.1, 95.4, 90.2, 91.0, 94.4, 98.1, 98.5),
    "medium": (79.4, 94.5, 82.8, 80.1, 54.3, 86.9, 92.0, 90.7),
    "low": (45.2, 91.8, 25.7, 67.1, 20.8, 53.5, 73.2, 39.5),
}
