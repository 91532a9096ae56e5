"""The five Latin declensions, in Pynini.

The lesson here is that a grammar can be a program: paradigms are data, and loops build the transducer.
Pynini reads `[Gen]` as one symbol, and fstmorph keeps its name; a single letter in brackets would be
just that letter. fstmorph takes the FST called `generator`.

    rex[Noun][Masc][Sg][Gen]  ->  reg+is  ->  regis
    rex[Noun][Masc][Sg][Nom]  ->  reg+s   ->  rex
"""

from string import ascii_lowercase

import pynini
from pynini.lib import pynutil

CELLS = [f"[{number}][{case}]" for number in ("Sg", "Pl") for case in ("Nom", "Gen", "Dat", "Acc", "Abl", "Voc")]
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


def declined(endings, gender, nouns):
    stems = pynini.string_map(noun.split(":") for noun in nouns.split())
    lemmas = pynini.project(stems, "input")
    cells = []
    for cell, ending in zip(CELLS, endings.split(), strict=True):
        tags = f"[Noun][{gender}]{cell}"
        cells.append(lemmas + pynutil.delete(tags) if ending == LEMMA else stems + pynini.cross(tags, f"+{ending}"))
    return pynini.union(*cells)


def rule(old, new, right=""):
    """A Pynini rule knows only the alphabet that it is given, and drops a word with any other letter."""
    return pynini.cdrewrite(pynini.cross(old, new), "", right, pynini.union(*ascii_lowercase, "+").closure())


generator = pynini.optimize(
    pynini.union(*(declined(*row) for row in NOUNS))
    @ rule(pynini.union("g+s", "c+s"), "x")  # reg+s -> rex
    @ rule(pynini.union("t+s", "d+s"), "s")  # ped+s -> pes
    @ rule("li+e", "li", right="[EOS]")  # the vocative fili
    @ rule("+", "")
)
