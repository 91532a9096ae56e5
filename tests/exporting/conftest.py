"""The models that are exported, and their exports, each made once."""

from functools import cache

import pytest

import fstmorph

# It lists `mus`, `bok` and `cha`, whose `ch` is one symbol, and guesses other stems in -ak. One tag is a prefix.
PAIRED_GRAMMAR = """define Stem [? - "+N" - "+Sg" - "+Pl" - "Loc+"]+;
define Listed [{mus}:{mhus} | {bok} | {ch}:"ch" a] "+N":0 ["+Sg":0 | "+Pl":[{en} | {ar}::1]];
regex [Listed .P. [Stem {ak} "+N":0 ["+Sg":0 | "+Pl":{lur}] 0::10]] | "Loc+":{lo} {bok} "+N":0 "+Sg":0;"""
PAIRED_TABLE = "zorm\tzarmun\tV;PL;PST\nbok\tbik\tN;NOM;PL\n"

# An epsilon, a Greek ε, a space, a weight of nine digits, flags, "anything but a", and characters that are markup.
AWKWARD_GRAMMAR = """regex a b:0 | {μέρες} | {ice cream} | {w}::0.123456789
| "@P.F.A@" x ["@R.F.A@" y | "@R.F.B@" z] | c \\a | %0 %@;"""


@pytest.fixture(scope="package")
def paired_model(treebank, tmp_path_factory):
    """A trained model that has a grammar and a table."""
    folder = tmp_path_factory.mktemp("paired")
    (folder / "g.xfst").write_text(PAIRED_GRAMMAR, "utf-8")
    (folder / "grammar.toml").write_text('sources = "g.xfst"\nguess_cost = 10', "utf-8")
    (folder / "t.tsv").write_text(PAIRED_TABLE, "utf-8")
    return fstmorph.train(treebank, grammar=folder, table=folder / "t.tsv", epochs=1, progress=False)


@pytest.fixture(scope="package")
def awkward_model(tmp_path_factory):
    """A small grammar with all that the tools' formats are apt to lose."""
    path = tmp_path_factory.mktemp("awkward") / "awkward.xfst"
    path.write_text(AWKWARD_GRAMMAR, "utf-8")
    return fstmorph.compile(path)


@pytest.fixture(scope="package")
def exported(tmp_path_factory):
    """Return the folder of a model's export for a target."""

    @cache
    def folder_of(model, target):
        folder = tmp_path_factory.mktemp(target)
        fstmorph.export(model, target, folder, alphabet="жук")
        return folder

    return folder_of
