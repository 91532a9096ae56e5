"""An invented language whose every form follows from its context, so that a test knows the right answer.

Nouns take -lar or -ler by vowel harmony after the numeral `dua`, and an h after their first letter
following `en`. Verbs agree in number, and take -d after the adverb `ayer`. `mus` has the plural `mys`.

A sentence is a list of rows, and a corpus a list of sentences. The same seed always gives the same corpus.
"""

import random
from typing import NamedTuple

CONSONANTS = "bdgkmnprst"


class Row(NamedTuple):
    """A word, with its features as CoNLL-U has them. The writers below take a plain tuple as well."""

    form: str
    lemma: str
    pos: str
    features: str = "_"


def stems(count, seed, ending):
    """Return `count` sorted stems of two or three syllables and the ending. All of a stem's vowels are the same."""
    rng = random.Random(seed)
    made = set()
    while len(made) < count:
        vowel = rng.choice("ae")
        syllables = [rng.choice(CONSONANTS) + vowel for _ in range(rng.choice((2, 3)))]
        made.add("".join(syllables) + ending)
    return sorted(made)


# The irregular noun and the accented one are listed three times, so that a small corpus has them.
NOUNS = stems(60, 1, "k") + ["mus", "kéké"] * 3
VERBS = stems(25, 2, "m")
UNSEEN_NOUNS = sorted(set(stems(40, 3, "k")) - set(NOUNS))


def noun_form(lemma, plural, locative=False):
    """Return the right form of a noun."""
    if not plural:
        form = lemma
    elif lemma == "mus":
        form = "mys"
    else:
        form = lemma + ("lar" if "a" in lemma else "ler")
    return form[0] + "h" + form[1:] if locative else form


def _number(plural):
    return "Number=Plur" if plural else "Number=Sing"


def _noun_phrase(rng, nouns, plural, locative=False):
    """Return the rows of a numeral and a random noun."""
    lemma = rng.choice(nouns)
    numeral = "dua" if plural else "un"
    case = "Case=Loc" if locative else "Case=Nom"
    noun = Row(noun_form(lemma, plural, locative), lemma, "NOUN", f"{case}|{_number(plural)}")
    return [Row(numeral, numeral, "NUM"), noun]


def _verb(lemma, plural, past):
    stem = lemma + "d" if past else lemma
    tense = "Tense=Past" if past else "Tense=Pres"
    return Row(stem + ("un" if plural else "i"), lemma, "VERB", f"{_number(plural)}|{tense}")


def _sentence(rng, nouns):
    """Return the rows of a random sentence: perhaps `ayer`, a subject, a verb, and perhaps a phrase with `en`."""
    past = rng.random() < 0.5
    plural = rng.random() < 0.5
    verb = rng.choice(VERBS)
    rows = [Row("ayer", "ayer", "ADV")] if past else []
    rows += _noun_phrase(rng, nouns, plural)
    rows.append(_verb(verb, plural, past))
    if rng.random() < 0.6:
        rows.append(Row("en", "en", "ADP"))
        rows += _noun_phrase(rng, nouns, plural=rng.random() < 0.5, locative=True)
    rows.append(Row(".", ".", "PUNCT"))
    rows[0] = rows[0]._replace(form=rows[0].form.capitalize())
    return rows


def sentences(count, seed, nouns=NOUNS):
    """Return a corpus of random sentences about these nouns."""
    rng = random.Random(seed)
    return [_sentence(rng, nouns) for _ in range(count)]


def _attachment(rows, number):
    """Return the head and the relation of a word. Words are numbered from 1, as in CoNLL-U."""
    parts_of_speech = [pos for _, _, pos, _ in rows]
    verb = parts_of_speech.index("VERB") + 1
    match parts_of_speech[number - 1]:
        case "VERB":
            return 0, "root"
        case "NUM":
            return number + 1, "nummod"
        case "ADP":
            return number + 2, "case"
        case "NOUN":
            return verb, "nsubj" if number < verb else "obl"
    return verb, "dep"


def as_conllu(corpus, with_trees=False):
    """Write a corpus as CoNLL-U, with no space before a sentence's last word, which is its full stop."""
    lines = []
    for rows in corpus:
        for number, (form, lemma, pos, features) in enumerate(rows, 1):
            head, relation = _attachment(rows, number) if with_trees else ("_", "_")
            misc = "SpaceAfter=No" if number == len(rows) - 1 else "_"
            lines.append(f"{number}\t{form}\t{lemma}\t{pos}\t_\t{features}\t{head}\t{relation}\t_\t{misc}\n")
        lines.append("\n")
    return "".join(lines)


def as_table(corpus):
    """Write a corpus as a sentence table, with tags in UniMorph's manner: `NOUN;NOM;PLUR`."""
    lines = []
    for rows in corpus:
        for form, lemma, pos, features in rows:
            values = [feature.partition("=")[2].upper() for feature in features.split("|") if feature != "_"]
            lines.append(f"{form}\t{lemma}\t{';'.join([pos, *values])}\n")
        lines.append("\n")
    return "".join(lines)
