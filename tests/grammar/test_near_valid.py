"""Lexicons and expressions with a slip or two in them, compared with what foma and hfst make of them."""

import random
import re
from itertools import product
from typing import NamedTuple

from fstmorph import GrammarError
from tests.support import peers
from tests.support.seeds import seeds

TEXTS_PER_SEED = 8
# A slip can make a cycle, so only strings up to these lengths are compared.
MAX_WORD = 24
MAX_MATCH = 6

LEXICON_NAMES = ["Root", "Noun", "Case"]
MARKERS = "бвгдеж"  # each entry gets a letter of its own, which shows whether it is in any word
# The shapes of entries, as tokens. An M stands for the entry's marker.
FORMS = [
    ["M"],
    ["Ma+Pl"],
    ["M", ":", "b"],
    ["a0M", ":", "%0b"],
    ["M%:% ", ":"],
    [":", "M"],
    ["<", " M ", "(a:b) ", '"+Pl" ', ">"],
    ["<", "M V", ">"],
]
GLOSSES = [[], [], [], [" ", '"a gloss"'], [" ", '"weight: 1.5, rare"']]
LEXC_SLIPS = [
    *'::::;;  \n\n%0"!#<>',
    " : ",
    "END",
    "\nEND\n",
    "Lexicon ",
    "lexicon ",
    "Definitions",
    "\nLEXICON Root\n",
    "%;",
]

EXPRESSIONS = [
    "a ^ 2 b",
    "[ a | b ] ^{ 1,2 } c",
    "a : b ( c : 0 ) {de}",
    '"+Pl" : s | %+ %0',
    "{ab} .x. c .o. c -> d",
    "{aba} .o. a -> c || .#. _ b , b _",
    "{ab} .o. [..] -> c || a _",
    "{ab} .o. a @-> c ... d",
    "[ a : b c ] .i .u - a",
]
REGEX_SLIPS = [*"^^.@}:,|_0%[]()-", "{2}", "{}", "::", "..", "->", "||", "[..]"]


class Reading(NamedTuple):
    att: str
    messages: list


def with_slips(tokens, slips, rng):
    """Return the tokens with one or two of them dropped, doubled, replaced by a slip, or preceded by one."""
    tokens = list(tokens)
    for _ in range(rng.choice([1, 1, 2])):
        position = rng.randrange(len(tokens))
        token = tokens[position]
        slip = rng.choice(slips)
        tokens[position] = rng.choice(["", token + token, slip, slip + token, slip + token])
    return tokens


def near_valid_lexc(rng):
    """Return a lexicon in which every entry would be part of some word, but for its slips."""
    markers = iter(MARKERS)
    tokens = ["Multichar_Symbols", " ", "+Pl", "\n", "Definitions", "\n", "V = e | i ;", "\n"]
    for name, next_name in zip(LEXICON_NAMES, [*LEXICON_NAMES[1:], "#"], strict=True):
        tokens += [f"LEXICON {name}\n"]
        for continuation in (next_name, rng.choice([next_name, "#"])):
            marker = next(markers)
            form = [token.replace("M", marker) for token in rng.choice(FORMS)]
            gloss = [] if "<" in form else rng.choice(GLOSSES)  # hfst 3.16 mixes up the weights of regex entries
            tokens += [*form, " ", continuation, *gloss, rng.choice([" ", ""]), ";"]
            tokens.append(rng.choice(["\n", "\n", " ! a note\n"]))
    text = "".join(with_slips(tokens, LEXC_SLIPS, rng)) + "\n"
    return re.sub("%(?=Root|Noun|Case|#)", "", text)  # to the tools, and not to us, %Noun is another name than Noun


def near_valid_regex(rng):
    tokens = with_slips(rng.choice(EXPRESSIONS).split(), REGEX_SLIPS, rng)
    return " ".join(tokens).replace(" ^ 2", "^2").replace("^{ 1,2 }", "^{1,2}")


def our_reading(path, dialect):
    """Compile a file. A refusal must name the file, and any other exception fails the test."""
    try:
        transducer, warnings = peers.compiled(path, dialect=dialect)
    except GrammarError as error:
        place = error.place
    else:
        return Reading(peers.att_of(transducer), [warning.problem for warning in warnings])
    assert place.source == str(path)
    return None


def lexicons(seed):
    rng = random.Random(seed)
    return [near_valid_lexc(rng) for _ in range(TEXTS_PER_SEED)]


@seeds(20, quick=2)
def test_no_entry_is_lost_in_silence(seed, written):
    for text, dialect in product(lexicons(seed), [None, "foma", "hfst"]):
        ours = our_reading(written("slips.lexc", text), dialect)
        if ours and not ours.messages:
            markers = re.findall(f"[{MARKERS}]", re.sub("!.*", "", text))
            assert set(markers) <= set(ours.att), text


@peers.needs_foma
@peers.needs_hfst
@seeds(20, quick=1)
def test_a_lexicon_that_foma_takes_is_read_as_foma_reads_it(seed, written, tmp_path):
    for text in lexicons(seed):
        ours = our_reading(written("slips.lexc", text), "foma")
        theirs = peers.att_by_foma("read lexc slips.lexc", tmp_path)
        if theirs is None:
            continue
        if ours is None:  # foma alone takes such things as words that no ; follows
            assert peers.att_by_hfst("hfst-lexc -q slips.lexc", tmp_path) is None, text
        elif not any("END" in message for message in ours.messages):  # foma can make an END part of the next entry
            assert set(peers.att_pairs(ours.att, MAX_WORD)) == set(peers.att_pairs(theirs, MAX_WORD)), text


@peers.needs_hfst
@seeds(20, quick=1)
def test_a_lexicon_that_hfst_takes_is_read_as_hfst_reads_it(seed, written, tmp_path):
    for text in lexicons(seed):
        ours = our_reading(written("slips.lexc", text), "hfst")
        if theirs := peers.att_by_hfst("hfst-lexc -q slips.lexc", tmp_path):
            assert ours, text
            assert peers.att_pairs(ours.att, MAX_WORD) == peers.att_pairs(theirs, MAX_WORD), text


@peers.needs_foma
@peers.needs_hfst
@seeds(10, quick=1)
def test_an_expression_is_refused_or_read_as_the_dialect_reads_it(seed, written, tmp_path):
    rng = random.Random(seed)
    for _ in range(TEXTS_PER_SEED):
        regex = near_valid_regex(rng)
        path = written("slips.regex", f"{regex};\n")
        if ours := our_reading(path, "foma"):
            assert_same_pairs(ours.att, peers.att_by_foma(f"regex {regex};", tmp_path), regex)
        if ours := our_reading(path, "hfst"):
            assert_same_pairs(ours.att, peers.att_by_hfst("hfst-regexp2fst -S slips.regex", tmp_path), regex)


def assert_same_pairs(ours, theirs, regex):
    """Compare two machines, unless the tool has refused the expression, as it does the other dialect's notation."""
    if theirs is not None:
        assert set(peers.att_pairs(ours, MAX_MATCH)) == set(peers.att_pairs(theirs, MAX_MATCH)), regex
