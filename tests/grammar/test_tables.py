"""UniMorph tables."""

import gzip
import random

import pytest

import fstmorph
from fstmorph import GrammarError
from fstmorph.fst.merging import merged
from tests.support import peers
from tests.support.seeds import seeds

ROWS = [("cat", "cats", "N;PL"), ("cat", "cat", "N;SG"), ("ice cream", "ice creams", "N;PL"), ("niño", "niños", "N;PL")]
PAIRS = sorted((f"{lemma}+{tag}", form) for lemma, form, tag in ROWS)


def table(row_format="{}\t{}\t{}\n"):
    """Return ROWS as text. The format is given each row's lemma, form and tag."""
    return "".join(row_format.format(*cells) for cells in ROWS)


@pytest.mark.parametrize(
    "text",
    [
        table(),
        "\ufeff" + table("{}\t{}\t{}\r\n"),
        "Lemma\tForm\tFeatures\n" + table() + "lemma\tform\ttag\n",
        "My nouns\t\t\n\t\t\nlemma\tword form\ttag\tnote\n" + table("{}\t{}\t{}\tchecked\n"),
        "Nouns of 2024\n" + table("{}\t{}\t{}\n\n\t\t\n"),
        "# a comment\n" + table(" {} \t{} \t {}\t\n"),
        "tag\tlemma\tform\n" + table("{2}\t{0}\t{1}\n"),
        "lemma,form,tag\n" + table("{},{},{}\n"),
        table('{};{};"{}"\n'),
        table("{};{};{}\n"),
        table('"{}"\t"{}"\t"{}"\n'),
        table().replace("N;PL", "n;pl").replace("ñ", "n\u0303") + "cat\tcats\tPL;N\ndog\t\tN;PL\n",
    ],
)
def test_a_table_as_people_save_it(written, text):
    assert sorted(peers.compiled(written("nouns.tsv", text)).transducer.pairs()) == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table() + "dog\tdogs\n", "line 5.*found 2 cell"),
        (table("{}\t{}\t{}\textra\n"), "line 1.*Name further columns in a header"),
        (table() + "dog\tdogs\t\n", "line 5.*no tag"),
        (table("{0}\t{2}\t{1}\n"), "the tag isn't in the third column"),
        ("lemma\tform\ttag\n", "no rows"),
        ("", "no rows"),
        (table() + f"{'a' * 1001}\tb\tN\n", "1,000 characters"),
        (table().encode("utf-16-le"), "--encoding"),
    ],
)
def test_a_table_that_is_unclear_is_refused(written, text, message):
    with pytest.raises(fstmorph.InputError, match=message):
        peers.compiled(written("nouns.tsv", text))


@seeds(10)
def test_a_random_table_is_exactly_its_rows_and_minimal(written, seed):
    rng = random.Random(seed)

    def word():
        return "".join(rng.choices("ab[0%ж", k=rng.randint(1, 5)))

    rows = {(word(), word(), rng.choice(["N;SG", "N;PL"])) for _ in range(200)}
    text = "".join("\t".join(row) + "\n" for row in rows)
    transducer = peers.compiled(written("rows.tsv.gz", gzip.compress(text.encode()))).transducer
    assert set(transducer.pairs()) == {(f"{lemma}+{tag}", form) for lemma, form, tag in rows}
    assert len(merged(transducer.arcs).finals) == len(transducer.arcs.finals)


@pytest.mark.slow
def test_a_table_alone_is_a_model(written, run, tmp_path):
    path = written(
        "verbs.tsv", "sing\tsang\tV;PST\nsing\tsung\tV;V.PTCP;PST\ngo\tgone\tV;V.PTCP;PST\nC+V;PST\tx\tV;PST\n"
    )
    assert run("compile", path, "-o", tmp_path / "m").code == 0
    model = fstmorph.load(tmp_path / "m")
    assert model.inflect("{sing:V;PST} {sing:PST;V.PTCP} {sing:VerbForm=Part}") == "sang sung sung"
    generated = run("lookup", "-m", tmp_path / "m", "--generate", "sing+PST;V", "C+V;PST+V;PST")
    forms = generated.out.split()[1::2]
    assert forms == ["sang", "x"]
    with pytest.raises(fstmorph.ConstraintError, match="no form of 'go'"):
        model.inflect("{go:V;PST}")
    path = path.rename(tmp_path / "verbs.txt")
    assert fstmorph.train(table=path, epochs=1, progress=False).inflect("{sing:V;PST} {sing:PST;V.PTCP}") == "sang sung"
    with pytest.raises(GrammarError, match="its ending doesn't say"):
        fstmorph.compile(path)
