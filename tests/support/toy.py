"""An invented language whose every form follows from its context, so that a test knows the right answer.

Nouns take -lar or -ler by vowel harmony after the numeral `dua`, and an h after their first letter
following `en`. Verbs agree in number, and take -d after the adverb `ayer`. `mus` has the plural `mys`.
"""

import random


def stems(count, seed, ending):
    rng = random.Random(seed)
    made = set()
    while len(made) < count:
        vowel = rng.choice("ae")
        made.add("".join(rng.choice("bdgkmnprst") + vowel for _ in range(rng.choice((2, 3)))) + ending)
    return sorted(made)


NOUNS, VERBS = [*stems(60, 1, "k"), *["mus", "kéké"] * 3], stems(25, 2, "m")
UNSEEN_NOUNS = sorted(set(stems(40, 3, "k")) - set(NOUNS))


def noun_form(lemma, plural, locative=False):
    form = lemma
    if plural:
        form = "mys" if lemma == "mus" else lemma + ("lar" if "a" in lemma else "ler")
    return form[0] + "h" + form[1:] if locative else form


def _noun_phrase(rng, nouns, plural, locative=False):
    lemma, numeral = rng.choice(nouns), "dua" if plural else "un"
    features = f"Case={'Loc' if locative else 'Nom'}|Number={'Plur' if plural else 'Sing'}"
    return [(numeral, numeral, "NUM", "_"), (noun_form(lemma, plural, locative), lemma, "NOUN", features)]


def sentence(rng, nouns=NOUNS):
    """Rows of form, lemma, part of speech and features."""
    past, plural, verb = rng.random() < 0.5, rng.random() < 0.5, rng.choice(VERBS)
    rows = [("ayer", "ayer", "ADV", "_")] if past else []
    rows += _noun_phrase(rng, nouns, plural)
    features = f"Number={'Plur' if plural else 'Sing'}|Tense={'Past' if past else 'Pres'}"
    rows.append((verb + "d" * past + ("un" if plural else "i"), verb, "VERB", features))
    if rng.random() < 0.6:
        rows += [("en", "en", "ADP", "_"), *_noun_phrase(rng, nouns, rng.random() < 0.5, locative=True)]
    rows[0] = (rows[0][0].capitalize(), *rows[0][1:])
    return [*rows, (".", ".", "PUNCT", "_")]


def sentences(count, seed, nouns=NOUNS):
    rng = random.Random(seed)
    return [sentence(rng, nouns) for _ in range(count)]


def attachment(rows, number):
    """A word's head and relation."""
    verb = 1 + [row[2] for row in rows].index("VERB")
    noun = "nsubj" if number < verb else "obl"
    kinds = {"VERB": (0, "root"), "NUM": (number + 1, "nummod"), "ADP": (number + 2, "case"), "NOUN": (verb, noun)}
    return kinds.get(rows[number - 1][2], (verb, "dep"))


def as_conllu(corpus, with_trees=False):
    lines = []
    for rows in corpus:
        for number, (form, lemma, pos, features) in enumerate(rows, 1):
            misc = "SpaceAfter=No" if number == len(rows) - 1 else "_"
            tree = "\t".join(map(str, attachment(rows, number))) if with_trees else "_\t_"
            lines.append(f"{number}\t{form}\t{lemma}\t{pos}\t_\t{features}\t{tree}\t_\t{misc}\n")
        lines.append("\n")
    return "".join(lines)


def as_table(corpus):
    """With tags in UniMorph's manner: `NOUN;NOM;PLUR`."""

    def tag(pos, features):
        return ";".join(
            [pos, *(feature.partition("=")[2].upper() for feature in features.split("|") if feature != "_")]
        )

    return "".join("".join(f"{form}\t{lemma}\t{tag(*rest)}\n" for form, lemma, *rest in rows) + "\n" for rows in corpus)
