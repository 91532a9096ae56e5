"""What other compilers pass over in silence, and grammars that are malformed or explode."""

import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import time

import psutil
import pytest

import fstmorph
from fstmorph import FstmorphError, GrammarError
from tests.support import peers
from tests.support.processes import heed_interrupts

EXPLODING_SCRIPT = "define Fine a;\ndefine Blowup [a|b]* a [a|b]^40;\nregex Blowup;"
MANGLINGS = 120  # of each sample file
TWOLC_HEAD = "Alphabet a b ;\nSets\nVowels = a ;\nRules\n"
BUSY_BYTES = 1.5e8  # a worker that holds this much is past its imports, and inside OpenFst
RUNAWAY_BYTES = 1e9  # one that nothing ends soon holds this much


def without_caret(marked_text):
    """Return the text without its ‸, and the line and column where that stood."""
    lines_before = marked_text[: marked_text.index("‸")].split("\n")
    return marked_text.replace("‸", ""), (len(lines_before), len(lines_before[-1]) + 1)


def warnings_of(path):
    """Return a grammar's warnings. A Pynini module changes the process that runs it, so it gets a worker."""
    if path.suffix != ".py":
        return peers.compiled(path).warnings
    with pytest.warns(fstmorph.GrammarWarning) as caught:
        fstmorph.compile(path)
    return [record.message for record in caught]


@pytest.mark.parametrize(
    ("ending", "text", "advice"),
    [
        ("xfst", "define Vowel a | e;\nregex b ‸Vowle;", "Did you mean Vowel?"),
        ("xfst", "regex ‸Late;\ndefine Late a;", "Move its definition up"),
        ("xfst", "regex {city} .o. y -> ‸ie;", "`i e` or `{ie}`"),
        ("xfst", "regex {ab} .o. 0 ‸-> x || a _ b;", "--dialect hfst"),
        ("xfst", "regex ‸a <- b || a _;", "--dialect hfst"),
        ("xfst", "regex ‸b ? => _ a , .#. _;", "[? - .#.]"),
        ("xfst", "regex a -> b || c _ , ‸d -> e || f _;", "write ,,"),
        ("xfst", "regex a .#. ‸-> b;", "only has a meaning in a context"),
        ("xfst", 'regex ‸"@P.Case@" a;', "not a flag"),
        ("xfst", "‸set flag-is-epsillon ON\nregex a;", "Did you mean flag-is-epsilon?"),
        ("lexc", "Multichar_Symbols +N\nLEXICON Root\ncat+N‸+Pl:cats # ;", "+Pl isn't declared"),
        ("lexc", "Multichar_Symbols +P\nLEXICON Root\ncat‸+Pl:cats # ;", "Add it under Multichar_Symbols"),
        ("lexc", "LEXICON Root\ncat‸%<n%>:cat # ;", "<n> isn't declared"),
        ("lexc", "LEXICON Root\n2‸010 # ;", "is read as '21'. For the digit, write 2%01%0."),
        ("lexc", "LEXICON Root\nNoun ;\ncat ‸Nuon ;\nLEXICON Noun\n# ;", "Did you mean Noun?"),
        ("lexc", "LEXICON Root\nA‸\nB ;\nA ;\nLEXICON A\n# ;\nLEXICON B\n# ;", "add a ;"),
        ("lexc", "LEXICON Root\ncat‸ :cats # ;", "Remove the space"),
        ("lexc", 'LEXICON Root\nN ;\nN‸\n:s # ;\nLEXICON N\n# "weight: 1" ;', "add a ;"),
        ("lexc", "LEXICON Root\ncat # ;‸;", "ends nothing"),
        ("lexc", "LEXICON Root\n‸\u00a0cat # ;", "U+00A0"),
        ("lexc", "Multichar_Symbols +N‸\u00a0+V\nLEXICON Root\ncat # ;", "U+00A0"),
        ("lexc", "Multichar_Symbols +N\ncat # ‸;\nLEXICON Root\ndog # ;", "put a LEXICON above"),
        ("lexc", "Definitions\nV = a\n‸C = b ;\nLEXICON Root\n<V> # ;", "part of the definition V"),
        ("lexc", "LEXICON Root\ncat # ;\n‸END\ndog # ;", "aren't read"),
        ("lexc", "LEXICON Root\ncat N ;\ndog # ;\nLEXICON ‸N", "N is empty"),
        ("lexc", "LEXICON Root\ncat N ;\ndog # ;\nLEXICON ‸N\ns N ;", "can end"),
        ("lexc", "LEXICON Root\ndog # ;\nLEXICON ‸N\ns N ;\n# ;", "its entries are unused"),
        ("lexc", 'LEXICON Root\ncat # "‸weight=2" ;', 'write "weight: 2"'),
        ("lexc", 'LEXICON Root\ncat # "Weight: ‸1,5" ;', 'Write "weight: 1.5"'),
        ("xfst", "regex a‸^ 2;", "Remove the space"),
        ("xfst", "regex a‸\u00a0b;", "U+00A0"),
        ("twolc", TWOLC_HEAD + '"r" a:b <=> ‸Vowel _ ;', "Did you mean Vowels?"),
        ("twolc", TWOLC_HEAD + '"r" a:b <=> ‸:c _ ;', "never matches"),
        ("twolc", TWOLC_HEAD + '"r" ‸Vowels:c <=> a _ ;', "the rule does nothing"),
        pytest.param("py", 'import pynini\nfst = pynini.accep("cat‸[N]")', "as the letter N", marks=pytest.mark.slow),
    ],
)
def test_a_likely_mistake_is_a_warning(written, ending, text, advice):
    text, place = without_caret(text)
    path = written(f"grammar.{ending}", text)
    (warning,) = warnings_of(path)
    assert (warning.place.source, warning.place.line, warning.place.column) == (str(path), *place)
    assert advice in warning.problem
    assert str(warning).endswith("^")


@pytest.mark.parametrize(
    ("ending", "text", "advice"),
    [
        ("xfst", "regex a ‸.m>. b;", "the merge operator .m>. isn't supported"),
        ("xfst", "regex a\n  ‸.q. b;", "the operator .q. isn't supported"),
        ("xfst", "regex a -> b ‸||| c _;", "|||"),
        ("xfst", "regex ‸_ambdom(a);", "_ambdom isn't supported"),
        ("xfst", "regex (‸∃x)(a);", "first-order logic"),
        ("xfst", 'regex ‸"@E.A.B@";', "E flag"),
        ("xfst", "regex a;\n‸compile-replace lower", "that side has no symbol ^["),
        ("xfst", "define A a‸\ndefine B b;", "Add a ;"),
        ("xfst", "regex a‸", "Add a ;"),
        ("xfst", "regex a ‸[b | c;", "Close it with ]"),
        ("xfst", "regex a‸];", "closes nothing"),
        ("xfst", "regex a | ‸;", "missing after '|'"),
        ("xfst", "regex ‸@P.F.A@ a;", 'Write "@P.F.A@"'),
        ("regex", "a ‸. b;", "As a symbol it is %."),
        ("xfst", "regex [..] ‸-> || a _;", "nothing follows ->"),
        ("xfst", "regex [..] ‸(->) ;", "nothing follows (->)"),
        ("xfst", "regex ‸a:b -> c;", "must be a language"),
        ("xfst", "regex ‸~[a:b];", "must be a language"),
        ("xfst", "regex a ‸-> ;", "To delete, write -> 0"),
        ("xfst", "regex ‸a @-> b ,, c ->@ d;", "opposite directions"),
        ("xfst", "regex ‸a(b);", "put a space before the ("),
        ("xfst", "define F(X) ‸F(X);\nregex F(a);", "calls itself"),
        ("xfst", "regex a‸^{3,2};", "smaller one first"),
        ("xfst", "regex a‸::1e99;", "finite number"),
        ("xfst", "‸defnie A a;", "Did you mean define?"),
        ("xfst", "‸define A;", "needs a network from the stack"),
        ("xfst", "regex ‸" + "(" * 2000 + "a" + ")" * 2000 + ";", "nested too deeply"),
        ("lexc", "LEXICON Root\ncat #‸\ndog # ;", "Add a ;"),
        ("lexc", "LEXICON Root\ncat #‸\nLEXICON Next\ndog # ;", "Add a ;"),
        ("lexc", "LEXICON Root\nice‸ cream # ;", "`% `"),
        ("lexc", 'LEXICON Root\n‸a:b:c # ;\nd # "weight: 1" ;', "two colons"),
        ("lexc", "Definitions\n‸V = a\nLEXICON Root\ncat N ;\nLEXICON N\n# ;", "runs into the next LEXICON"),
        ("lexc", "LEXICON Root\n‸# nouns\ncat # ;", "Write ! for one"),
        ("lexc", "LEXICON Root\n< a > ‸;", "no continuation class"),
        ("lexc", 'LEXICON Root\na # "weight: ‸heavy" ;', "is no weight"),
        ("lexc", "‸# a comment\nLEXICON Root\na # ;", "a comment starts with !"),
        ("lexc", "LEXICON Root\na # ;\n‸lexicon Next\nb # ;", "Write LEXICON"),
        ("twolc", TWOLC_HEAD + '"r" a:b <=> a _ \n‸"s" a:b <=> b _ ;', "A ; may be missing"),
        ("twolc", TWOLC_HEAD + '"r" X:Y <=> a _ ; where X in ( a b ) Y in ( a ) ‸matched ;', "2 and 1"),
        ("twolc", TWOLC_HEAD + '‸"r" a b <=> a _ ;', "center is one pair"),
        ("att", "0\t1\ta\tb\n‸one\ttwo\n", "an AT&T line is"),
        ("toml", '‸source = "a.lexc"', "Did you mean sources?"),
        ("toml", 'sources = [‸"a.lexc"]', "there is no file 'a.lexc'"),
        ("toml", "[features]\n‸+Pl = 1", "need quotes"),
        ("toml", '‸dialect = "xerox"', "foma or hfst"),
    ],
    ids=lambda value: value[:30],
)
def test_an_error_shows_its_place(written, ending, text, advice):
    text, place = without_caret(text)
    with pytest.raises(GrammarError) as caught:
        peers.compiled(written(f"grammar.{ending}", text))
    assert advice in caught.value.problem
    assert (caught.value.place.line, caught.value.place.column) == place


def test_symbols_that_are_meant_are_no_warning(script, written):
    written("n.lexc", "Multichar_Symbols ch +Neg ^Weak\nLEXICON Root\n+Negcat:chat^Weakn # ;\nab:a0 # ;\n1%0 # ;")
    assert script('read lexc n.lexc\ndefine L\nregex L .o. ch -> "sh" .o. sh -> %+Pl x\u0301;').warnings == []


@pytest.mark.slow
def test_the_command_shows_warnings_and_strict_refuses_them(written, run, fails, tmp_path):
    path = written("g.xfst", "regex {city} .o. y -> ie;")
    result = run("compile", path, "-o", tmp_path / "m")
    assert result.code == 0
    assert result.err.startswith(f"fstmorph: warning: {path}, line 1, column 23: ie is one symbol.")
    assert "\n  regex {city} .o. y -> ie;\n" + " " * 24 + "^\n" in result.err
    assert "--strict" in fails("compile", path, "-o", tmp_path / "strict", "--strict")
    assert not (tmp_path / "strict").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "message"), [("--time-limit", "takes over 0.3 seconds"), ("--memory-limit", "needs over 0.3 GB")]
)
def test_a_grammar_that_explodes_stops_at_a_limit(written, fails, tmp_path, limit, message):
    shown = fails("compile", written("g.xfst", EXPLODING_SCRIPT), "-o", tmp_path / "m", limit, 0.3)
    assert f"line 2, column 15: the definition Blowup {message}" in shown
    assert limit in shown
    assert not [child for child in psutil.Process().children() if "worker" in " ".join(child.cmdline())]


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "killed"])
def test_ending_the_command_ends_the_compiler(written, tmp_path, signal_number):
    command = [sys.executable, "-m", "fstmorph", "compile", written("g.xfst", EXPLODING_SCRIPT), "-o", tmp_path / "m"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    process = psutil.Popen(command, stderr=subprocess.PIPE, env=environment, preexec_fn=heed_interrupts)
    while process.poll() is None and not any(child.memory_info().rss > BUSY_BYTES for child in process.children()):
        time.sleep(0.05)
    (worker,) = process.children()
    process.send_signal(signal_number)
    _, stderr = process.communicate(timeout=60)
    assert b"Traceback" not in stderr
    with contextlib.suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert worker.memory_info().rss < RUNAWAY_BYTES
    assert not (tmp_path / "m").exists()


# A sound file of each kind, by its ending, with as much of the syntax as fits.
SAMPLES = {
    "xfst": r"""def V [a|e]^<3;
        define F(X) ~$X;
        regex [{ab} "+Pl":s]::1 .o. V @-> "<" ... ">" || .#. _ F(b) ,, c -> 0 .P. `[?,a,b];
        define G
        push G
        substitute symbol x for a
        regex [..] (->) \c // a _ ;
        compose net
        eliminate flags
        list L a-c;""",
    "lexc": """Multichar_Symbols +Pl @U.A.B@
        Definitions V = a|e ;
        LEXICON Root
        cat:c0t% s N "weight: 1" ;
        <V+ b:c> # ;
        LEXICON N
        +Pl@U.A.B@:s # ; ! x
        END""",
    "twolc": r"""Alphabet a b a:b %>:0 ;
        Diacritics x ;
        Sets S = a b ;
        Definitions D = [ S | :0 ]* ;
        Rules
        "r" X:b <=> D _ \a ; except .#. _ ; where X in ( a S ) matched ;
        "s" <[ a:b ]> ==> ~a _ b^2 ;""",
    "att": "0\t1\ta\t@0@\t0.5\n1\t2\t@_IDENTITY_SYMBOL_@\t@_IDENTITY_SYMBOL_@\n2\t1.5\n--\n0\t1\t97\t98\n1\n",
    "prolog": 'network(n).\nsymbol(n, "x").\narc(n, 0, 1, "a":"0", 1.5).\narc(n, 1, 2, "?").\nfinal(n, 2).\n',
    "bin": "##foma-net 1.0##\n##props##\n2 2 3 4 1 1 1 1 1 1 1 2 A\n##sigma##\n3 a\n4 b\n"
    "##states##\n0 3 4 1 0\n4 1\n1 -1 -1 1\n-1 -1 -1 -1 -1\n##end##\n",
    "tsv": 'lemma\tform\ttag\ncat\tcats\tN;PL\n"a,b"\tc d\tV;PST\n',
    "toml": 'sources = ["*.xfst"]\nguess_cost = 1\ninvert = true\n[features]\n"+Pl" = "Number=Plur"\n',
}
STRAY_PIECES = [*'[](){}<>"%;:,.0_\\\n\t-@ж\u0301²', "9" * 12, ""]


def mangled(text, rng):
    """Return the text with a few words or signs inserted or overwritten, and one time in four cut short."""
    pieces = re.findall(r"\w+| +|\W", text)
    for _ in range(rng.randint(1, 3)):
        position = rng.randrange(len(pieces))
        stray = rng.choice([*pieces, *STRAY_PIECES])
        overwritten = rng.choice((0, 1, 1, 4))
        pieces[position : position + overwritten] = [stray]
    kept = rng.choice([len(pieces), len(pieces), len(pieces), rng.randrange(len(pieces))])
    return "".join(pieces[:kept])


@pytest.mark.slow
@pytest.mark.parametrize("ending", SAMPLES)
def test_a_mangled_file_compiles_or_is_refused(written, ending):
    written("only.xfst", "regex {cat+Pl};")
    peers.compiled(written(f"grammar.{ending}", SAMPLES[ending]))
    refusals = 0
    for seed in range(MANGLINGS):
        try:
            peers.compiled(written(f"grammar.{ending}", mangled(SAMPLES[ending], random.Random(seed))))
        except FstmorphError as error:
            if error.place.source:
                refusals += 1
    assert refusals > MANGLINGS / 10
