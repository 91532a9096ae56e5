"""Reading CoNLL-U and sentence tables as people save them, and writing them back untouched."""

import gzip
import io

import pytest

from fstmorph import InputError, Tag, read_sentences
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS, MAX_SENTENCE_WORDS
from fstmorph.text.corpus import read_records


def row(number, form, lemma="_", upos="_", feats="_", misc="_"):
    """Return a line of CoNLL-U."""
    return f"{number}\t{form}\t{lemma}\t{upos}\t_\t{feats}\t_\t_\t_\t{misc}\n"


# Comments, a multiword token and an empty node.
ODD = "#\n# note\n" + row("1-2", "del") + row(1, "di", "di", "ADP") + row("1.1", "va") + row(2, "il", "il") + "\n"
PLAIN = row(1, "two", "two", "NUM") + row(2, "cafés", "café", "NOUN", "Number=Plur") + "\n"
TABLE = 'two\ttwo\tNUM\n"\t"\tPUNCT\ncafés\tcafé\tN;PL\n\nice cream\tice cream\tN;SG\n\n'


def read(text, format=None):
    """Return the sentences of a file with this text, whose line ends are left as they are."""
    return list(read_sentences(io.StringIO(text, newline=""), format=format))


@pytest.mark.parametrize("text", [ODD, ODD.replace("\n", "\r\n"), f"\n\n{ODD}\n{PLAIN}".rstrip(), ODD + "# end\n"])
def test_ranges_empty_nodes_and_comments_are_written_back_byte_for_byte(run, text):
    assert run("inflect", "--format", "conllu", stdin=text) == (0, text, "")


def test_ranges_and_empty_nodes_are_not_words():
    [sentence] = read(ODD)
    assert [word.form for word in sentence.words] == ["di", "il"]
    assert sentence.text.strip() == "del"


@pytest.mark.parametrize(
    ("broken", "line", "cause"),
    [
        (row(1, "a") + row("2-2", "b") + row(2, "b"), 5, "range 2-2"),
        (row(1, "a") + row(2, "b").replace("\t_\n", "\n"), 5, "expected 10 columns, found 9"),
        (row(1, "a").replace("\n", "\tmore\n"), 4, "found 11"),
        (row(1, "a") + row(1, "b"), 5, "blank line between sentences"),
        (row(1, "a") + row(3, "b"), 5, "word 2 comes next"),
        (row("1-3", "ab") + row(1, "a") + row(2, "b"), 4, "ends at word 3"),
        (row(1, ""), 4, "FORM column is empty"),
        (row("one", "a"), 4, "isn't an ID"),
        (row(1, "a").replace("\t", " "), 4, "spaces part the columns"),
        (row(1, "a").replace("\t", ";"), 4, "semicolons part the columns"),
        ("a\ta\tDET\n", 4, "sentence table"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, broken, line, cause):
    path = tmp_path / "bad.conllu"
    path.write_text(f"{PLAIN}{broken}\n{PLAIN}", "utf-8")
    with pytest.raises(InputError, match=rf"bad\.conllu, line {line}: .*{cause}"):
        list(read_sentences(path))


def test_a_path_an_open_file_and_gzip_give_the_same_sentences(tmp_path):
    path = tmp_path / "a.conllu"
    path.write_text(ODD + PLAIN, "utf-8")
    zipped = tmp_path / "a.CoNLLU.GZ"
    zipped.write_bytes(gzip.compress(path.read_bytes()))
    expected = list(read_sentences(path))
    assert len(expected) == 2
    with path.open(encoding="utf-8") as text, path.open("rb") as binary:
        for source in (str(path), zipped, text, binary):
            assert list(read_sentences(source)) == expected
        assert not binary.closed


def test_a_cut_off_gzip_file_is_named(tmp_path):
    path = tmp_path / "a.conllu.gz"
    path.write_bytes(gzip.compress(PLAIN.encode() * 100)[:-12])
    with pytest.raises(InputError, match=r"a\.conllu\.gz: .*whole gzip"):
        list(read_sentences(path))


def test_a_wrong_encoding_names_the_line_and_the_option():
    latin = PLAIN.encode("latin-1")
    with pytest.raises(InputError, match=r"line 2: this isn't UTF-8 .*--encoding"):
        list(read_sentences(io.BytesIO(latin)))
    assert list(read_sentences(io.BytesIO(latin), encoding="latin-1")) == read(PLAIN)
    assert list(read_sentences(io.BytesIO(PLAIN.encode("utf-16")), encoding="utf-16")) == read(PLAIN)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TABLE,
        TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.rstrip(),
        TABLE.replace("\n\n", "\n\t\t\n\n"),
        TABLE.replace("\n", "\t\n"),
        TABLE.replace("\t", " \t"),
        "Form\tLemma\tTag\n" + TABLE,
        "My corpus\n\nform\tlemma\ttag\n" + TABLE,
        "My corpus\t\t\nform\tlemma\ttag\n" + TABLE,
        TABLE.replace('"', '""""').replace("N;PL", '"N;PL"'),
        TABLE.replace("N;PL", "PL;N"),
        "My corpus\t\t\n\t\t\nform\tlemma\ttag\n" + TABLE,
        "# form\tlemma\ttag\n" + TABLE,
        "text\tlemma\tpos\n" + TABLE,
        "Wort\tGrundform\tMerkmale\n" + TABLE,
        "My corpus\tMay\nform\tlemma\ttag\n" + TABLE,
        "form\tlemma\ttag\n" + TABLE.replace("ice cream\t", "form\tlemma\ttag\nice cream\t", 1),
        "# sent_id = 1\n" + TABLE.replace("cafés", "# was\tbe\tV;PST\ncafés") + "#end\n",
    ],
)
def test_a_table_as_people_save_it(saved):
    clean = read(TABLE, "tsv")
    assert [[word.form for word in sentence.words] for sentence in clean] == [["two", '"', "cafés"], ["ice cream"]]
    assert read(saved, "tsv") == clean


@pytest.mark.parametrize(
    "saved",
    [
        'two,two,NUM\n",",",",\tPUNCT\n_,cat,N;PL\n,,\nsit,_,_\n',
        'My corpus;;\r\nForm;Lemma;Tag\r\ntwo;two;NUM\r\n,;,;PUNCT\r\n_;cat;"N;PL"\r\n;;\r\nsit;;\r\n',
        "My little corpus\nform lemma tag\ntwo  two  NUM\n,    ,    PUNCT\n_    cat  N;PL\n\nsit  _    _\n",
        "form\tlemma\ttag\tnote\ntwo\ttwo\tNUM\tsure\n,\t,\tPUNCT\n_\tcat\tN;PL\t\n\nsit\t_\t_\t?\n",
        'form,lemma,tag,note\ntwo,two,NUM,I am sure\n",",",",PUNCT,\n_,cat,N;PL,\n\nsit,_,_,?\n',
        "# a COMMENT\ntwo two NUM\n, , PUNCT\n_ cat N;PL\n\nsit _ _\n",
    ],
)
def test_a_table_with_another_separator_or_named_columns(saved):
    assert read(saved, "tsv") == read("two\ttwo\tNUM\n,\t,\tPUNCT\n_\tcat\tN;PL\n\nsit\t_\t_\n", "tsv")


def test_a_hash_sign_a_hashtag_and_a_form_of_several_words_are_words():
    [sentence] = read("#\t#\tSYM\n#cats\t#cat\tX\nhad been going\tgo\tV;PST\n5\tfive\tNUM\n", "tsv")
    assert [word.form for word in sentence] == ["#", "#cats", "had been going", "5"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id\ttext\tlabel\n1\tCats sleep.\tA\n2\tDogs ran.\tB\n", "line 2: this is no sentence table"),
        ("cats\tcat\tN;PL\n#dogs\tdog\tN;PL\n", "line 2: '#dogs' may be a word or a comment"),
        ("cats\tcat\tN;PL\nform\tlemma\ttag\n", "line 2: this header comes after other rows"),
        ("My corpus,,\n,,\ncats,cat,N;PL\n", "line 1: this may be a title"),
        ("Lemma\tWortform\tMerkmale\ncat\tcats\tN;PL\n", "Put them in that order"),
        ("form\tlemma\tnote\ttag\ncats\tcat\tsure\tN;PL\n", "Put them in that order"),
        ("form\tlemma\tupos\tfeats\ncats\tcat\tNOUN\tNumber=Plur\n", "whole tag in its third column"),
    ],
)
def test_no_text_header_or_comment_is_taken_for_a_word(table, cause):
    with pytest.raises(InputError, match=cause):
        read(table, "tsv")


def test_a_separator_inside_a_cell_is_named():
    with pytest.raises(InputError, match=r"line 3: expected 3 columns parted by ';'.* found 4"):
        read("two;two;NUM\nbig;big;ADJ\ncats;cat;N;PL\n", "tsv")


def test_three_words_of_text_are_no_row():
    with pytest.raises(InputError, match="--input-format txt"):
        read("two {cat} sit\n", "tsv")


def test_a_table_is_written_back_with_the_separator_it_came_with(run, tmp_path):
    (tmp_path / "in.csv").write_text('Form,Lemma,Tag\ntwo,,\n_,cat,_\n",",,\n,,\n')
    expected = 'Form,Lemma,Tag\ntwo,,\ncats,cat,NOUN|Number=Plur\n",",,\n,,\n'
    assert run("inflect", "-i", tmp_path / "in.csv").out == expected


def test_a_slot_s_other_cells_stay_as_they_came(run):
    table = 'form\tlemma\ttag\tnote\ntwo\t_\t_\n{}\tcat \t{}\t"sic, ""ok"""\nsit\t_\t_\n'
    with_slot = table.format("_", "_")
    filled = table.format("cats", "NOUN|Number=Plur")
    assert run("inflect", "--format", "tsv", stdin=with_slot).out == filled


def test_a_table_in_unimorph_s_order_is_refused():
    with pytest.raises(InputError, match="form, lemma and tag"):
        read("lemma\tform\ttag\ncat\tcats\tN;PL\n", "tsv")


def test_an_underscore_for_the_form_is_a_slot_only_with_a_lemma():
    [sentence] = read(row(1, "_") + row(2, "_", "cat", "NOUN") + row(3, "#", "#"))
    assert [(word.form, word.lemma) for word in sentence.words] == [("_", ""), ("", "cat"), ("#", "#")]
    assert sentence.slots == [1]
    assert sentence.words[1].tag == Tag.parse("NOUN")


def test_a_folder_gives_the_files_of_one_part(tmp_path):
    for name, text in {"x-ud-train-a.conllu": PLAIN, "x-ud-train-b.conllu": ODD, "x-ud-dev.conllu": ODD}.items():
        (tmp_path / name).write_text(text, "utf-8")
    (tmp_path / "x-ud-train.txt").write_text("raw text")
    assert list(read_sentences(tmp_path)) == read(PLAIN + ODD)
    assert list(read_sentences(tmp_path, part="dev")) == read(ODD)
    with pytest.raises(InputError, match="'test' in its name"):
        list(read_sentences(tmp_path, part="test"))


def test_sentences_are_read_as_they_are_needed():
    records = read_records(io.StringIO(PLAIN + "broken\n"))
    assert len(next(records).sentence.words) == 2
    with pytest.raises(InputError):
        next(records)


def test_a_sentence_or_line_past_its_limit_is_refused():
    with pytest.raises(InputError, match="over 10,000 words"):
        read("".join(row(number, "a") for number in range(1, MAX_SENTENCE_WORDS + 2)))
    with pytest.raises(InputError, match="over 10,000 words"):
        read("a\ta\tX\n" * (MAX_SENTENCE_WORDS + 1), "tsv")
    with pytest.raises(InputError, match="over 1,000,000 characters"):
        read("a" * (MAX_LINE_CHARACTERS + 1))
