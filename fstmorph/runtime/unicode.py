"""Unicode normalization. An accent can be typed as part of its letter or as a mark after it, and both must match."""

import unicodedata


def normalize(text: str) -> str:
    """Return the text in NFC, which is the one spelling of accents that models hold."""
    return unicodedata.normalize("NFC", text)
