"""The words of a sentence that a parser or a translator is given."""

from collections.abc import Sequence

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import check_line
from fstmorph.runtime.limits import MAX_PARSED_WORDS
from fstmorph.text.tokenizer import Tokenizer


def checked_words(sentence: str | Sequence[str], tokenizer: Tokenizer, place: Place, task: str) -> list[str]:
    """Return the words of a text, or the given words, and refuse a sentence that is empty or too long for a chart.

    `task` is the verb for the error message, such as "parse".
    """
    if isinstance(sentence, str):
        check_line(sentence, place)
        words = tokenizer.words(sentence)
    else:
        words = list(sentence)
    if len(words) > MAX_PARSED_WORDS:
        raise InputError(f"the sentence has over {MAX_PARSED_WORDS} words. Put each sentence on a line.", place)
    if not (words and all(words)):
        raise InputError(f"there is no word to {task}, or one is empty.", place)
    return words
