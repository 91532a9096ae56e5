"""Unicode has several ways to type what a reader takes for one word, and a model must know the word in all of them.

- An accent can be part of its letter, or a mark after it.
- Editors and web pages leave invisible characters in text, which steer line breaks and direction but spell nothing.
- An apostrophe has many look-alikes. Some of those are letters in other words, so only a model can say which is meant.
"""

import os
import unicodedata

from fstmorph.runtime.patterns import lazy_pattern

LAYOUT_MARKS = (
    "\u00ad"  # soft hyphen
    "\u200b"  # zero-width space
    "\u2060\ufeff"  # word joiner, and the byte order mark, which is its older form
    "\u200e\u200f\u061c"  # direction marks
    "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"  # direction embeddings, overrides and isolates
    "\u2061\u2062\u2063\u2064"  # invisible operators
)
JOINERS = "\u200c\u200d"  # zero-width non-joiner and joiner
INVISIBLES = LAYOUT_MARKS + JOINERS
# Beside these, a joiner is spelling. They are emoji, and nearly all scripts but the Latin, Greek and Cyrillic ones.
JOINABLE = "[^\x00-\u058f\u1d00-\u20ff]"  # naming the others compiles ten times as fast
# Invisible characters that spell nothing: any run with nothing joinable beside it, and layout marks anywhere.
IGNORABLE = lazy_pattern(f"(?<!{JOINABLE}|[{INVISIBLES}])[{INVISIBLES}]++(?!{JOINABLE})|[{LAYOUT_MARKS}]+")

MODIFIER_APOSTROPHE = "\u02bc"  # ʼ, which Unicode counts as a letter
# What is typed for an apostrophe besides ' and ’. The first three may be one anywhere: ʼ, ´ and the full-width one.
LOOK_ALIKES_ANYWHERE = MODIFIER_APOSTROPHE + "\u00b4\uff07"
# These are quotes, primes or letters at a word's end, so they count only before a letter: ‘ ‛ ` ′ ʹ ʻ ʽ.
LOOK_ALIKES_BEFORE_LETTER = "\u2018\u201b`\u2032\u02b9\u02bb\u02bd"
LOOK_ALIKES = LOOK_ALIKES_ANYWHERE + LOOK_ALIKES_BEFORE_LETTER
LETTER = r"[^\W\d_]"
ANY_APOSTROPHE = lazy_pattern(f"['’{LOOK_ALIKES_ANYWHERE}]|[{LOOK_ALIKES_BEFORE_LETTER}](?={LETTER})")
CORPUS_APOSTROPHES = "'’" + MODIFIER_APOSTROPHE  # those that corpora and grammars are written with


def normalize(text: str) -> str:
    """Return the text as models hold it: without invisible characters, and with its accents composed (NFC)."""
    if text.isascii():
        return text
    return compose_accents(without_invisibles(text))


def compose_accents(text: str) -> str:
    """Return the text in NFC. Unlike `normalize`, this suits a compiled grammar, which may read any character."""
    return unicodedata.normalize("NFC", text)


def shared_start(first: str, second: str) -> int:
    """Return the length of what two texts start with alike."""
    return len(os.path.commonprefix([first, second]))  # noqa: RUF071 (these are no paths)


def only_adds_accents(plain: str, accented: str) -> bool:
    """Tell whether two words in NFC differ at most in accents that the second has, as `пришел` and `пришёл` do."""
    return len(plain) == len(accented) and all(
        unicodedata.normalize("NFD", marked).startswith(unicodedata.normalize("NFD", letter))
        for letter, marked in zip(plain, accented, strict=True)
    )


def without_accent(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]


def with_one_accent(word: str, letters: str) -> list[str]:
    """Return the word with one plain letter turned into one of these accented ones, in each way: `еще` to `ещё`."""
    plain_letters = [(without_accent(letter), letter) for letter in letters]
    return [
        word[:index] + accented + word[index + 1 :]
        for index, letter in enumerate(word)
        for plain, accented in plain_letters
        if letter == plain
    ]


def without_invisibles(text: str) -> str:
    """Return the text less the invisible characters that spell nothing, or as it is if it has no others."""
    if text.isprintable():  # nearly every word is, and this is much faster than a search
        return text
    return IGNORABLE.sub("", text) or text


def with_apostrophe(word: str, apostrophe: str) -> str:
    """Return the word with this character for each apostrophe or look-alike."""
    return ANY_APOSTROPHE.sub(apostrophe, word)


def apostrophe_spellings(word: str) -> list[str]:
    """Return the word, and then its spelling with each other apostrophe that a model may know it by."""
    if not ANY_APOSTROPHE.search(word):
        return [word]
    return list(dict.fromkeys([word, *(with_apostrophe(word, apostrophe) for apostrophe in CORPUS_APOSTROPHES)]))
