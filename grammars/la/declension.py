"""The five Latin declensions, in Pynini.

The lesson here is that a grammar can be a program: paradigms are data, and loops build the transducer.
Pynini reads `[Gen]` as one symbol, and fstmorph keeps its name; a single letter in brackets would be
just that letter. fstmorph takes the FST called `generator`.

    rex[Noun][Masc][Sg][Gen]  ->  reg+is  ->  regis
    rex[Noun][Masc][Sg][Nom]  ->  reg+s   ->  rex
"""

from itertools import product
from string import ascii_lowercase

import pynini
from pynini.lib import pynutil

NUMBERS = ["Sg", "Pl"]
CASES = ["Nom", "Gen", "Dat", "Acc", "Abl", "Voc"]
CELLS = [f"[{number}][{case}]" for number, case in product(NUMBERS, CASES)]
LEMMA = "="  # in place of an ending: this cell is the lemma itself

# Each declension's endings, in the order of CELLS.
FIRST = "a ae ae am a a           ae arum is as is ae"
SECOND = "us i o um o e           i orum is os is i"
SECOND_IN_R = "= i o um o =       i orum is os is i"
SECOND_NEUTER = "um i o um o um   a orum is a is a"
THIRD_IN_S = "s is i em e s       es um ibus es ibus es"
THIRD = "= is i em e =            es um ibus es ibus es"
THIRD_I_STEM = "= is i em e =     es ium ibus es ibus es"
THIRD_NEUTER = "= is i = e =      a um ibus a ibus a"
THIRD_NEUTER_I = "= is i = i =    ia ium ibus ia ibus ia"
FOURTH = "us us ui um u us        us uum ibus us ibus us"
FOURTH_NEUTER = "u us u u u u     ua uum ibus ua ibus ua"
FIFTH = "es ei ei em e es         es erum ebus es ebus es"

# Declension, gender, and each noun as lemma:stem.
NOUNS = [
    (FIRST, "Fem", "puella:puell rosa:ros aqua:aqu terra:terr via:vi porta:port stella:stell mensa:mens"),
    (FIRST, "Masc", "nauta:naut poeta:poet agricola:agricol"),
    (SECOND, "Masc", "dominus:domin servus:serv amicus:amic equus:equ filius:fili lupus:lup hortus:hort"),
    (SECOND_IN_R, "Masc", "puer:puer ager:agr liber:libr vir:vir magister:magistr"),
    (SECOND_NEUTER, "Neut", "bellum:bell verbum:verb donum:don templum:templ"),
    (THIRD_IN_S, "Masc", "rex:reg dux:duc pes:ped sacerdos:sacerdot"),
    (THIRD_IN_S, "Fem", "lex:leg vox:voc pax:pac civitas:civitat virtus:virtut"),
    (THIRD, "Masc", "homo:homin miles:milit pater:patr consul:consul amor:amor"),
    (THIRD, "Fem", "mater:matr soror:soror ratio:ration"),
    (THIRD_I_STEM, "Masc", "civis:civ hostis:host mons:mont"),
    (THIRD_I_STEM, "Fem", "urbs:urb nox:noct navis:nav"),
    (THIRD_NEUTER, "Neut", "corpus:corpor nomen:nomin tempus:tempor caput:capit"),
    (THIRD_NEUTER_I, "Neut", "mare:mar animal:animal"),
    (FOURTH, "Masc", "fructus:fruct exercitus:exercit"),
    (FOURTH, "Fem", "manus:man"),
    (FOURTH_NEUTER, "Neut", "cornu:corn genu:gen"),
    (FIFTH, "Masc", "dies:di"),
    (FIFTH, "Fem", "res:r"),
]


def decline(endings, gender, nouns):
    """Return an FST from the analyses of these nouns to their stems and endings, as in `reg+is`."""
    lemma_to_stem = pynini.string_map(noun.split(":") for noun in nouns.split())
    lemmas = pynini.project(lemma_to_stem, "input")
    forms = []
    for cell, ending in zip(CELLS, endings.split(), strict=True):
        tags = f"[Noun][{gender}]{cell}"
        if ending == LEMMA:
            forms.append(lemmas + pynutil.delete(tags))
        else:
            forms.append(lemma_to_stem + pynini.cross(tags, f"+{ending}"))
    return pynini.union(*forms)


def rewrite(old, new, before=""):
    """Return a rule that replaces `old` with `new` wherever `before` follows it."""
    # A Pynini rule knows only the alphabet that it is given, and drops a word with any other letter.
    any_string = pynini.union(*ascii_lowercase, "+").closure()
    return pynini.cdrewrite(pynini.cross(old, new), "", before, any_string)


generator = pynini.optimize(
    pynini.union(*(decline(endings, gender, nouns) for endings, gender, nouns in NOUNS))
    @ rewrite(pynini.union("g+s", "c+s"), "x")  # reg+s -> rex
    @ rewrite(pynini.union("t+s", "d+s"), "s")  # ped+s -> pes
    @ rewrite("li+e", "li", before="[EOS]")  # the vocative fili
    @ rewrite("+", "")
)
