"""UniMorph tables."""

import gzip
import lzma
import random
from collections import Counter

import pytest

import fstmorph
from fstmorph import GrammarError
from fstmorph.fst.merging import merged
from fstmorph.grammar.row_sample import RowSample, Sampling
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
        "Common nouns singular and plural\n" + table(),
        "Nouns of 2024\n" + table("{}\t{}\t{}\n\n\t\t\n"),
        "# a comment\n" + table(" {} \t{} \t {}\t\n"),
        "tag\tlemma\tform\n" + table("{2}\t{0}\t{1}\n"),
        "lemma,form,tag\n" + table("{},{},{}\n"),
        table('{};{};"{}"\n'),
        table("{};{};{}\n"),
        table('"{}"\t"{}"\t"{}"\n'),
        table().replace("N;PL", "n;pl").replace("ñ", "n\u0303") + "cat\tcats\tPL;N\ndog\t\tN;PL\n",
        # Comments.
        "#dog\tdogz\tN;PL\n" + table() + "# dog\tdogz\tN;PL\n  #dog\tdogz\tN;PL\n#\tdog\tdogz\tN;PL\n",
        table() + "#dog\t#dogz\t#N;PL\n##MeToo\t#MeToos\tN;PL\n###\t###\t###\n",
        "# Made by hand, in May, for a test\n" * 300 + table(),
        '"#dog","dogz","N;PL"\n' + table("{},{},{}\n"),
        table("{}\t{}\t{} # checked\n"),
        # Headers with names that we don't know.
        "Lemma\tWortform\tMerkmale\n" + table() + "Lemma\tWortform\tMerkmale\n",
        "Meine Nomen\t2024\nWort\tWortform\tMerkmale\n" + table(),
        "GRUNDFORM\tFLEXION\tMERKMALE\n" + table(),
        "начальная форма;словоформа;признаки\n" + table("{};{};{}\n"),
        "词元,词形,特征\n" + table("{},{},{}\n"),
        "mot\tforme\tPOS\n" + table(),
        "forme de base\tforme fléchie\ttraits\n" + table(),
        "Column1\tColumn2\tColumn3\n" + table(),
        "palabra\tflexión\trasgos\tnota\n" + table("{}\t{}\t{}\tvisto\n"),
        "Wortform\tLemma\tMerkmale\n" + table("{1}\t{0}\t{2}\n"),
        "#Lemma\tWortform\tMerkmale\n" + table(),
        # Further columns, and tags that hold the separator.
        table("{0}\t{1}\t{2}\t{0}|s\n").replace("N;", "N|"),
        table("{}\t{}\t{}\t3\n"),
        table().replace("SG", "SG\tchecked"),
        table('{};{};"{}";checked\n'),
        "lemma;form;tag;\n" + table("{};{};{};\n"),
        "lemma;form;tag;note\n" + table("{};{};{};\n"),
        "tag;lemma;form\n" + table("{2};{0};{1}\n"),
        table() + "lemma\tform\ttag\n" + table(),
    ],
)
def test_a_table_as_people_save_it(written, text):
    assert sorted(peers.compiled(written("nouns.tsv", text)).transducer.pairs()) == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table() + "dog\tdogs\n", "line 5.*found 2 cell"),
        (table("{}\t{}\t{}\textra\tmore\n"), "line 1.*Name further columns in a header"),
        (table() + "dog\tdogs\tN\tPL\n", "line 5.*found 4 cell"),
        ("big bigger ADJ;CMPR\nbad worse ADJ;CMPR\nugly more ugly ADJ;CMPR\n", "line 3.*found 4 cell"),
        (table().replace(";", "\t"), "the tag seems to go on after the third column"),
        ("cats\tcat\tN;PL\ncat\tcat\tN;SG\nmice\tmouse\tN;PL\n", "the forms seem to come before the lemmas"),
        ("Merkmale\tLemma\tWortform\n" + table("{2}\t{0}\t{1}\n"), "the tag isn't in the third column"),
        ("cat\tkitten\tyoung\n" + table(), "line 1.*may be a header or a row"),
        ("ugly more ugly ADJ;CMPR\nbig bigger ADJ;CMPR\nbig big ADJ\n", "line 1.*found 4 cell.*in quotes"),
        ("big bigger ADJ;CMPR\nugly more ugly ADJ;CMPR\n", "line 2.*found 4 cell.*in quotes"),
        ("Grundform\tFlexion\tKlasse\ncat\tcats\tNcp\ndog\tdogs\tNcp\n", "line 1.*may be a header or a row"),
        (table() + "Lemma\tWortform\tMerkmale\n", "line 5.*may be a header"),
        ("a\tb\t" + "x;" * 28 + " y z\n", "line 1.*has a space in it"),
        (table() + "a\tb\t" + "x|" * 400 + " y z\n", "line 5.*has a space in it"),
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


@pytest.mark.parametrize(
    "text",
    [
        "lemma\tsingular\tplural\nmouse\tmouse\tmice\n",
        "lemma,singular,plural\nmouse,mouse,mice\ncat,cat,cats\n",
        "lemma\tform\tplural\nmouse\tmouse\tmice\ncat\tcat\tcats\n",
        "lemma\tN;SG\tN;PL\nmouse\tmouse\tmice\n",
        "milk\tmilk\t_\nrice\trice\t_\ncat\tcat\tcats\n",
        "infinitive\tpreterite\tparticiple\ngo\twent\tgone\n",
        "be was been\ngo went gone\nsing sang sung\n",
        "GO\tWENT\tGONE\nSEE\tSAW\tSEEN\n",
        "go;goes;went;gone\nsee;sees;saw;seen\n",
        "Infinitiv\tPräteritum\tPartizip\ngehen\tging\tgegangen\nsein\twar\tgewesen\n",
        "слово\tед.\tмн.\nкот\tкот\tкоты\nмолоко\tмолоко\t-\nзолото\tзолото\t-\n",
        "辞書形\t過去\t否定\n食べる\t食べた\t食べない\n行く\t行った\t行かない\n",
        "lemma\tcase\tsingular\tplural\nHaus\tNOM\tHaus\tHäuser\nHaus\tDAT\tHause\tHäusern\n",
        "dream\tdreams\tdreamed;dreamt\nlearn\tlearns\tlearned;learnt\n",
    ],
)
def test_a_table_with_a_column_for_each_form_is_refused(written, text):
    with pytest.raises(GrammarError, match="a column for each form"):
        peers.compiled(written("wide.tsv", text))


@pytest.mark.parametrize(
    "rows",
    [
        [("#MeToo", "#MeToos", "N;PL"), ("#", "#s", "N;PL"), ("#", "hashes", "N;PL"), ("C#", "C#s", "N;PL")],
        [("go", "went", "VBD"), ("cat", "cats", "NNS")],
        [("go", "went", "PAST"), ("be", "was", "V;PST")],
        [("lemma", "lemmata", "N;PL"), ("word", "words", "N;PL"), ("base", "bases", "N;PL")],
        [("Haus", "Häuser", "Mehrzahl"), ("Maus", "Mäuse", "Mehrzahl")],
        [("hiša", "hiše", "Ncfsg"), ("hiša", "hiši", "Ncfsd")],
        [("NASA", "NASAS", "N;PL"), ("USA", "USA", "N;SG")],
        [("axial", "abaxial", "ADJ:ADJ")],
    ],
)
@pytest.mark.parametrize("separator", ["\t", ","])
def test_rows_that_look_like_comments_or_headers_are_kept(written, rows, separator):
    text = "".join(separator.join(row) + "\n" for row in rows)
    pairs = peers.compiled(written("rows.tsv", text)).transducer.pairs()
    assert set(pairs) == {(f"{lemma}+{tag}", form) for lemma, form, tag in rows}


@pytest.mark.parametrize("is_first", [True, False], ids=["first", "last"])
@pytest.mark.parametrize(
    "rows",
    [
        [("!", "!", "."), ("#A", "#A", "FW")],
        [("be", "'s", "_")],
        [("child", "children", "Irregular")],
        [("go", "went", "Preterite")],
        [("gehen", "ging", "Präteritum"), ("sein", "war", "Präteritum")],
    ],
)
def test_a_row_with_a_tag_unlike_the_others_is_kept(written, rows, is_first):
    odd_rows = "".join("\t".join(row) + "\n" for row in rows)
    text = odd_rows + table() if is_first else table() + odd_rows
    pairs = peers.compiled(written("rows.tsv", text)).transducer.pairs()
    assert set(pairs) == {(f"{lemma}+{tag}", form) for lemma, form, tag in rows + ROWS}


@pytest.mark.parametrize(
    "rows",
    [
        [("walk", "walking", "Gerund"), ("big", "bigger", "Comparative"), ("cat", "cats", "Plural")],
        [("go", "gone", "Past participle"), ("go", "went", "Past"), ("go", "going", "Present participle")],
        [("!", "!", "_"), ("and", "and", "_"), ("cat", "cats", "Number=Plur")],
    ],
)
def test_a_tiny_table_may_have_terms_or_nothing_for_tags(written, rows):
    pairs = peers.compiled(written("rows.tsv", "".join("\t".join(row) + "\n" for row in rows))).transducer.pairs()
    assert set(pairs) == {(f"{lemma}+{tag}", form) for lemma, form, tag in rows}


@pytest.mark.parametrize("tables_only", [False, True])
def test_a_packed_table_is_refused_with_the_remedy(written, tables_only):
    with pytest.raises(GrammarError, match="Unpack it"):
        peers.compiled(written("xyz.xz", lzma.compress(table().encode())), tables_only=tables_only)


@pytest.mark.parametrize("separator", ["\t", ",", ";", " "])
@pytest.mark.parametrize("tag", ["V;PST;PASS", "V;NOM(3,SG);ACC(1,PL)", "V;NOM(3;SG)"])
def test_a_tag_keeps_its_separators_without_quotes(written, separator, tag):
    path = written("rows.csv", separator.join(["see", "seen", tag]))
    assert list(peers.compiled(path).transducer.pairs()) == [(f"see+{tag}", "seen")]


def test_what_is_left_out_gets_a_notice(written):
    text = "Lemma\tWortform\tMerkmale\n#dog\tdogz\tN;PL\n" + table("{}\t{}\t{}\tchecked\n")
    notices = [str(warning) for warning in peers.compiled(written("nouns.tsv", text)).warnings]
    assert len(notices) == 3
    assert "line 1: this line is taken for a header" in notices[0]
    assert "line 2: 1 row(s) that start with #" in notices[1]
    assert "line 3: 4 row(s) have more than a lemma" in notices[2]


def test_unimorph_s_files_and_folders_as_published(written, tmp_path):
    written("xyz/README.md", "A language.\n")
    written("xyz/LICENSE", "Use it.\n")
    written("xyz/xyz", "\n" + table())
    written("xyz/xyz.args", "cat\tcats\tN;NOM(PL)\n")
    written("xyz/xyz.segmentations", "cat\tcats\tN|NOM;PL\tcat|s\n")
    written("xyz/xyz.derivations.tsv", "cat\tcatty\tN:ADJ\t-y\n")

    def pairs(name, **settings):
        return sorted(peers.compiled(tmp_path / name, **settings).transducer.pairs())

    assert pairs("xyz/xyz") == pairs("xyz") == pairs("xyz", tables_only=True) == PAIRS
    assert pairs("xyz/xyz.args") == [("cat+N;NOM(PL)", "cats")]
    assert pairs("xyz/xyz.segmentations") == [("cat+N;NOM;PL", "cats")]
    assert pairs("xyz/xyz.derivations.tsv") == [("cat+N:ADJ", "catty")]
    written("xyz/xyz_verbs", "go\twent\tV;PST\n")
    with pytest.raises(GrammarError, match=r"\(xyz, xyz_verbs\)\. Name the files"):
        pairs("xyz")


@pytest.mark.parametrize("text", ["LEXICON Root\ncat\tN\t;\n", "0\t1\ta\tN\n1\t2\tb\tN\n2\n", b"\xff\0\1"])
def test_another_file_with_no_ending_is_no_table(written, text):
    with pytest.raises(GrammarError, match="its ending doesn't say"):
        peers.compiled(written("grammar", text))


def test_a_sample_of_the_rows_has_every_feature():
    sample = RowSample(Sampling(seed=0, most_rows=10))
    for number in range(1000):
        sample.add(f"noun{number}", f"nouns{number}", "N;DU" if number == 500 else "N;PL")
    assert Counter(row.tag for row in sample.rows()) == {"N;PL": 10, "N;DU": 1}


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
    assert fstmorph.compile(path).inflect("{sing:V;PST}") == "sang"
