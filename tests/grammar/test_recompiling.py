"""The cache between compilations. Whatever was edited, the result must be that of a compilation with no cache."""

import random
import shutil

import pytest

from fstmorph.grammar import cache_folder
from fstmorph.grammar.calculus import cascade, memo
from fstmorph.grammar.lexc.reading import LexcReader
from fstmorph.grammar.project import Project
from fstmorph.grammar.tracing.report import TraceRequest
from fstmorph.grammar.tracing.running import trace
from tests.support import peers
from tests.support.seeds import seeds

FILES = {
    "grammar.toml": 'sources = ["first.xfst", "nouns.lexc", "spelling.twolc", "last.xfst"]\n',
    "first.xfst": "define Name {ann};\ndefine Front i;\ndefine Voiced(X) [X | v] - X;\n",
    "nouns.lexc": """Multichar_Symbols +Pl
        LEXICON Root
        city N ; fox N ;
        < Name > N ;
        LEXICON N
        # ; +Pl:^s # ; +Du:n # ;""",
    "spelling.twolc": """Alphabet e i n x y y:i %^:0 %^:e ;
        Sets Hiss = x ;
        Rules
        "y" y:i <=> _ %^: ;
        "e" %^:e <=> [ Hiss | y:i ] _ ;""",
    "last.xfst": "regex c -> k || _ Front .o. f -> Voiced(f) .o. n n -> n;\n",
}
EDITS = [
    ("first.xfst", "ann", "bob"),
    ("first.xfst", "Front i", "Front e"),
    ("first.xfst", "| v", "| w"),
    ("last.xfst", "n n ->", "n n | ie ->"),
    ("nouns.lexc", "fox", "box"),
    ("nouns.lexc", "Symbols", "Symbols +Du"),
    ("nouns.lexc", "LEXICON Root", "\nLEXICON Root"),
    ("spelling.twolc", "Hiss = x", "Hiss = n"),
    ("spelling.twolc", "y:i <=>", "y:i =>"),
    ("spelling.twolc", "y y:i", "y y:i o:u"),
    ("last.xfst", "-> k", "-> z"),
    ("last.xfst", "n n", "t i"),
    ("grammar.toml", "sources", 'omit = "city"\nsources'),
]


@pytest.fixture
def project(written, tmp_path, monkeypatch):
    """A small grammar, of which everything is kept however quick it was."""
    for name in ("LEAST_SECONDS", "CHECKPOINT_SECONDS", "LEAST_TOTAL_SECONDS"):
        monkeypatch.setattr(memo, name, -1)
    monkeypatch.setenv("FSTMORPH_CACHE", str(tmp_path / "cache"))
    for name, text in FILES.items():
        written(f"g/{name}", text)
    return tmp_path / "g"


def outcome(project, **settings):
    transducer, warnings = peers.compiled(project, **settings)
    return sorted(transducer.pairs()), list(map(str, warnings))


@seeds(4)
def test_each_edit_shows_in_the_result_and_in_the_warnings(seed, project):
    before = outcome(project)
    assert before[1]
    for name, old, new in random.Random(seed).sample(EDITS, len(EDITS)):
        (project / name).write_text((project / name).read_text().replace(old, new))
        assert outcome(project) == outcome(project, uses_cache=False)
    assert outcome(project) != before


def test_an_unchanged_lexicon_is_not_read_again(project, monkeypatch):
    peers.compiled(project)
    (project / "last.xfst").write_text("regex c -> z;")
    monkeypatch.delattr(LexcReader, "read")
    assert ("city+Pl", "zities") in peers.compiled(project).transducer.pairs()


def test_a_damaged_or_unwritable_cache_changes_nothing(project, tmp_path):
    expected = outcome(project)
    kept = list((tmp_path / "cache").glob("*/*/*"))
    assert kept
    for path in kept:
        path.write_bytes(path.read_bytes()[:-3])
    assert outcome(project) == expected
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert outcome(project) == expected


def test_the_cache_keeps_to_its_size(project, tmp_path, monkeypatch):
    monkeypatch.setattr(cache_folder, "MOST_BYTES", 1)
    peers.compiled(project)
    peers.compiled(shutil.copytree(project, tmp_path / "copy"))
    assert len(list((tmp_path / "cache").glob("*/*"))) == 1


def test_a_trace_keeps_rules_that_wait_for_a_lexicon(project, monkeypatch):
    monkeypatch.setattr(cascade, "MAX_BATCH_STATES", 0)
    (project / "last.xfst").write_text("define Two c -> k .o. f -> v;\ndefine Three Two .o. x -> z;\nregex Three;")
    request = TraceRequest("fox+Pl", None)
    traces = [trace(Project.open(project), request, announce=lambda *_: None) for _ in range(2)]
    assert traces[0].answers
    assert traces[0] == traces[1]
