"""lexd files, compared with what the `lexd` command makes of them."""

import random
import subprocess

import pytest

from tests.support import peers
from tests.support.seeds import seeds

GRAMMARS_PER_SEED = 6
TAGS = ["x", "y", "z"]
SYMBOLS = ["a", "b", "c", "é", "<n>", "{A}", r"\:", r"\ "]
REGEXES = ["/a(b|c)?/", "/[a-c]:d/", "/(a:b)+c/", "/<n>:(b)*/"]


def pairs_of(written, text, most=12):
    return set(peers.att_pairs(peers.att_of(peers.compiled(written("g.lexd", text)).transducer), most))


def random_segment(rng):
    upper, lower = ("".join(rng.choices(SYMBOLS, k=rng.randint(0, 2))) for _ in range(2))
    tags = rng.sample(TAGS, rng.choice([0, 0, 1, 2]))
    return (upper if upper and rng.random() < 0.4 else f"{upper}:{lower}") + (f"[{','.join(tags)}]" if tags else "")


def random_filter(rng):
    first, second = rng.sample(TAGS, 2)
    filters = [f"[{first}]", f"[-{first}]", f"[{first},-{second}]", f"[|[{first},{second}]]", f"[^[{first},{second}]]"]
    return rng.choice(filters) if rng.random() < 0.25 else ""


def random_element(rng, patterns, depth):
    kind = rng.random()
    if kind < 0.1:
        element = f"[{rng.choice('abc')}:{rng.choice(['', 'd'])}]"
    elif kind < 0.25 and depth < 2:
        element = f"({random_line(rng, patterns, depth + 1)}){random_filter(rng)}"
    elif kind < 0.4 and patterns:
        element = rng.choice(patterns) + random_filter(rng)
    else:
        mentions = ["A", "B", "Other", "A:", ":A", ":B", "A:B", "Two(1)", "Two(2)", ":Two(2)", "Maybe?(1)", "Regex"]
        element = rng.choice(mentions) + random_filter(rng)
    return element + rng.choice(["", "", "", "", "", "?", "?", "*", "+"])


def random_line(rng, patterns, depth=0):
    signs = sorted(rng.choices([" ", " ", " ", " ", "|", " < ", " > "], k=rng.randint(0, 3 - depth)), key=" > ".__eq__)
    return "".join(random_element(rng, patterns, depth) + sign for sign in [*signs, ""])


def random_lexd(rng):
    lines = []
    for name, patterns in (("PATTERN P", []), ("PATTERN Q", ["P"]), ("PATTERNS", ["P", "Q"])):
        lines += [name, *(random_line(rng, patterns) for _ in range(rng.randint(1, 2)))]
    for heading, columns in (("A", 1), ("B[x]", 1), ("Two(2)", 2), ("Maybe", 1)):
        lines += [f"LEXICON {heading}", *(" ".join(random_segment(rng) for _ in range(columns)) for _ in range(2))]
    return "\n".join([*lines, "ALIAS A Other", "LEXICON Regex", rng.choice(REGEXES), ""])


@peers.needs("lexd")
@seeds(25)
def test_random_grammars_give_what_lexd_gives(seed, written):
    rng = random.Random(seed)
    compared = 0
    while compared < GRAMMARS_PER_SEED:
        text = random_lexd(rng)
        path = written("g.lexd", text)
        by_lexd = subprocess.run(["lexd", path], capture_output=True, encoding="utf-8", check=False)
        if not by_lexd.returncode:  # lexd 1.3.1 refuses some filters and pairings that have a plain meaning
            compared += 1
            assert peers.have_same_paths(peers.att_of(peers.compiled(path).transducer), by_lexd.stdout), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "PATTERNS\nC(1) :V(1) C(2) V(2)\nLEXICON C(2)\nk t\nLEXICON V(2)\na <v>:\ni <n>:u\n",
            {("kt<v>", "kat"), ("kt<n>", "kitu")},
        ),
        ("PATTERNS\n:R R [<pl>:]\nLEXICON R\nba\nki\n", {("ba<pl>", "baba"), ("ki<pl>", "kiki")}),
        ("PATTERNS\nN[count] [:s]\nLEXICON N[count]\ncat\nrice[mass,-count]\n", {("cat", "cats")}),
        ("PATTERNS\n[a] < [b] > [c]\n", {("b", "b"), ("ab", "ab"), ("bc", "bc"), ("abc", "abc")}),
        ("PATTERNS # words\r\n\r\n\tN  \r\nLEXICON\tN\r\nice\\ cream\\#  # a comment\r\n", {("ice cream#",) * 2}),
        ("PATTERNS\nN\nLEXICON N\n:\u05b6\nx\\\u05b7\n", {("", "\u05b6"), ("x\u05b7", "x\u05b7")}),
    ],
)
def test_words(written, text, expected):
    assert pairs_of(written, text) == expected


def test_a_letter_with_its_mark_is_one_symbol_to_the_rules(written):
    lexicon = written("g.lexd", "PATTERNS\nN\nLEXICON N\nकि\n")
    assert peers.compiled(lexicon, written("r.xfst", 'regex "कि" -> x;')).transducer.pairs() == [("कि", "x")]


@pytest.mark.parametrize(
    ("line", "remedy", "extra"),
    [("([p])+ [x]\n[y]", "(([p])+) [x]\n[y]", "py"), ("([a] [b]*)? [x]", "([a] [b]*)|[:] [x]", "bx")],
)
def test_where_lexd_lets_more_through_there_is_a_warning_with_a_remedy(written, line, remedy, extra):
    transducer, [warning] = peers.compiled(written("g.lexd", f"PATTERNS\n{line}\n"))
    assert (warning.kind, warning.place.line) == ("lexd-quirk", 2)
    assert transducer.apply(extra)
    transducer, warnings = peers.compiled(written("g.lexd", f"PATTERNS\n{remedy}\n"))
    assert not warnings
    assert not transducer.apply(extra)
