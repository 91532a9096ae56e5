"""Tables through the commands: text in a column, and sentence tables that must read back."""

import csv
import io
import json
import random
import re

import conllu
import pytest

import fstmorph
from fstmorph.cli.jobs import feed, tables
from fstmorph.cli.jobs.formats import Formats
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS
from fstmorph.text.corpus import Format
from tests.support.seeds import seeds
from tests.support.ud import assert_valid

LABELLED = "id\ttext\tlabel\n1\tCats sleep. Dogs ran.\tA\n2\tIt isn't here.\tB\n"


def filled(table):
    return re.sub(r"\{(cat|dog)[^}]*\}", r"\1s", table)


def csv_rows(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


@pytest.mark.parametrize("has_header", [True, False])
def test_analyze_finds_the_column_of_text_and_keeps_the_others(run, written, has_header):
    table = LABELLED if has_header else LABELLED.partition("\n")[2]
    rows = csv_rows(run("analyze", "-i", written("x.tsv", table), "--format", "txt").out, delimiter="\t")
    if has_header:
        assert rows.pop(0) == ["id", "text", "label"]
    expected = run("analyze", "Cats sleep. Dogs ran.", "--format", "txt").out
    assert rows[0] == ["1", " ".join(expected.splitlines()), "A"]
    assert (rows[1][0], rows[1][1][:6], rows[1][2]) == ("2", "It/it+", "B")


SAVED = {
    "one row": "1,two {cat} sit,A\n",
    "one word": "1,{cat:Number=Plur},A\n",
    "header": "id,text,label\r\n1,two {cat} sit,A\r\n2,three {dog} sit,B",
    "semicolons": "Nr;Satz;Klasse\n1;two {cat} sit, we hear;A\n2;three {dog} sit, too;B\n",
    "bars": "1|two {cat} sit|A\n2|three {dog} sit|B\n",
    "tabs": '1\t"So two {cat} sit\tA\n2\tthree {dog} sit"\tB\n',
    "an open quotation": 'id\ttext\n1\t"So two {cat} sit\n\n2\tthree {dog} sit"\n',
    "quotes": '"id","text","label"\n1,"two {cat} sit, ""Tom""","A"\n',
    "line breaks": 'id,text,note\n1,"Look:\ntwo {cat} sit","a\r\n\r\nb"\n2,three {dog} sit,\n',
    "line breaks and tabs": 'text\tid\n"Look:\ntwo {cat} sit"\t1\nthree {dog} sit\t2\n',
    "title": "My {draft} messages,,\n,,\nid,text,label\n1,two {cat} sit,A\n,,\n\n2,three {dog} sit,B\n",
    "title and no header": "My messages\t\t\n\t\t\n1\ttwo {cat} sit\tA\n",
    "bare title": "sep=;\nMessages, as of May\n\nid;text\n1;two {cat} sit\n",
    "comments": "# from {x}\nid,text\n1,two {cat} sit\n#later\n2,three {dog} sit\n",
    "index": ",text\n0,two {cat} sit\n1,three {dog} sit\n",
    "typed": "id, text, label\n1, two {cat} sit, A\n",
    "json": 'text,data\ntwo {cat} sit,"{""a"": 1}"\n',
    "one column": "text\ntwo {cat} sit\nthree {dog} sit\n",
    "one column with commas": 'two {cat} sit\n"Well, three {dog} sit"\n',
    "a bar in a slot": "two {cat:NOUN|Number=Plur} sit\n",
    "a hash in the text": "text,label\nthree {dog} sit,A\n# 1: two {cat} sit,B\n",
    "other text": "key,description,en\nk1,shown on the home page,two {cat} sit\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_inflect_fills_a_column_of_text_and_leaves_all_else_as_it_came(run, written, name):
    assert run("inflect", "-i", written("x.csv", SAVED[name])) == (0, filled(SAVED[name]), "")


@pytest.mark.parametrize("column", ["en", "EN", "3"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_a_column_is_picked_by_its_name_or_number(run, column, separator):
    table = "Draft\nid,de,en\n1,zwei {Katze},two {cat} sit\n".replace(",", separator)
    assert run("inflect", "--column", column, stdin=table).out == filled(table)


def test_tokenize_and_reinflect_take_a_column(run, written):
    table = "id,text\n1,The cat doesn't sleep.\n2,\n"
    for options in (["-i", written("x.csv", table)], ["--column", "text"]):
        assert run("tokenize", *options, stdin=table).out == "id,text\n1,The cat does n't sleep .\n2,\n"
        changed = run("reinflect", "cat:Number=Plur", *options, stdin=table).out
        assert changed == "id,text\n1,The cats don't sleep.\n2,\n"


@pytest.mark.parametrize("command", ["analyze", "tokenize", "inflect", "inflect --nbest 2"])
def test_conllu_and_json_have_the_other_cells(run, command):
    table = 'sent_id,text,,text 2\nk 1,Cats sleep. Dogs ran,x,"a\nb"\nsent_id,text,,text 2\nk 2,,y,\nk 3,Go,z,\n'
    arguments = *command.split(), "--column", "text", "--format"
    output = run(*arguments, "conllu", stdin=table).out
    assert_valid(output)
    sentences = [sentence.metadata for sentence in conllu.parse(output)]
    assert [sentence["text"] for sentence in sentences] == ["Cats sleep.", "Dogs ran", "Go"]
    assert [sentences[0][f"meta::{name}"] for name in ("sent_id", "3", "text 2")] == ["k 1", "x", "a b"]
    rows = [json.loads(line)["row"] for line in run(*arguments, "jsonl", stdin=table).out.splitlines()]
    assert rows[0] == {"sent_id": "k 1", "3": "x", "text 2": "a\nb"}
    assert {row["sent_id"] for row in rows} == {"k 1", "k 2", "k 3"}


@pytest.mark.parametrize(
    ("command", "table", "message"),
    [
        ("inflect", "1,two {cat},three {dog}\n", "--column: 2 or 3"),
        ("inflect", "1,two {cat},A\n" * 60 + "2,two,{dog}\n", "line 61: column 3 has a slot too"),
        ("analyze", "id,premise,hypothesis\n1,Cats sleep.,They rest.\n", "--column: 'premise' or 'hypothesis'"),
        ("analyze --column 1", "Satz,Klasse\nCats sleep.,A\nDogs ran.,B\n", "line 1: this row may be a header"),
        ("analyze --column txet", "id,text\n1,Cats sleep.\n", "This row has 'id', 'text'"),
        ("analyze --column 3", "1,Cats sleep.\n", "this table has 2"),
        ("analyze --column 0", "1,Cats sleep.\n", "counted from 1"),
        ("analyze --column text", "text,text\na,b\n", "1 or 2"),
        ("analyze --column text", "id,text\n1,Well, cats sleep.\n", "line 2: expected 2 cells"),
        ("analyze", "id,text\n1,Well, cats sleep.\n2,Oh, dogs ran.\n", "line 2: expected 2 cells"),
        ("analyze --column text", "id,text\n1,Cats\nsleep\n", "line 3: expected 2 cells"),
        ("analyze --column text", 'id,text\n1,"Cats sleep.\n2,"Dogs" ran.\n', "line 2: a cell starts with a quote"),
        ("analyze --column text", 'id,text,label\n1,"Cats sleep.,A', "line 2: a cell starts with a quote"),
        ("analyze --column text", "id,text\n1,Cats\n".encode("utf-16"), "--encoding"),
        ("analyze --column text --input-format txt", "id,text\n", "--column picks a column"),
        ("inflect --nbest 2 --format txt", "1,two {cat},A\n", "no place for alternatives"),
        ("inflect", "two,_,_\n_,cat,_\n\n1,two {cat} sit,A\n", "line 4: 'two {cat} sit' is text with a slot"),
        ("tokenize", "cats,cat,N;PL\ndogs,dog,N;PL\n", "Name one with --column"),
    ],
    ids=range(18),
)
def test_a_table_that_can_t_be_read_is_refused_with_the_cause(fails, written, command, table, message):
    assert message in fails(*command.split(), "-i", written("x.csv", table))


def test_a_quote_that_is_never_closed_takes_in_a_bounded_amount(run):
    table = 'id,text\n1,"two\n' + f"2,{'a' * 998}\n" * (MAX_LINE_CHARACTERS // 1000) + "3,two {cat} sit\n"
    result = run("inflect", "--column", "text", "--keep-going", stdin=table)
    assert result.out == filled(table)
    assert "line 2: a cell starts with a quote" in result.err


@seeds(24)
def test_rows_are_read_and_written_as_the_csv_module_does(run, written, monkeypatch, seed):
    choose = random.Random(seed)
    separator = choose.choice(",;|\t")
    rows = [["id", "text", "note"]]
    for number in range(20):
        before, note = ("".join(choose.choices('ab ,;|""\n', k=choose.randint(0, 6))) for _ in range(2))
        rows.append([str(number), before + " {cat:Number=Plur} sit", note])
    buffer = io.StringIO()
    quoting = choose.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(buffer, delimiter=separator, quoting=quoting).writerows(rows)
    monkeypatch.setattr(feed, "BLOCK", 23)
    monkeypatch.setattr(tables, "MOST_CHARACTERS", {Format.TXT: 100})
    expected = [[number, text.replace("{cat:Number=Plur}", "cats"), note] for number, text, note in rows]
    source = written("in.txt", buffer.getvalue())
    assert csv_rows(run("inflect", "--column", "text", "-i", source).out, delimiter=separator) == expected
    target = source.with_name("out.tsv")
    run("inflect", "--column", "2", "-i", source, "-o", target)
    lines = run("inflect", "--column", "text", "-i", target, "--format", "jsonl").out.splitlines()
    assert [[row["text"], row["row"]["note"]] for row in map(json.loads, lines)] == [row[1:] for row in expected[1:]]


class SlowPipe:
    """Stands in for a `Feed` that pauses after every line, and counts the lines that it has given."""

    name = ""
    encoding = "utf-8"
    has_byte_order_mark = False

    def __init__(self, text):
        self._lines = text.splitlines(keepends=True)
        self.given = 0

    def blocks(self, is_lenient):
        for line in self._lines:
            self.given += 1
            yield from (line, None)


@pytest.mark.parametrize(
    ("column", "table", "lines_needed"),
    [
        (None, "My words\n\nform;lemma;tag\ntwo;_;_\n_;cat;_\n\nsit;_;_\n", 6),
        ("text", "My texts\n\nid;text\n1;Cats\n2;Dogs\n", 3),
    ],
)
def test_a_pause_neither_hurries_the_layout_nor_delays_an_answer(column, table, lines_needed):
    pipe = SlowPipe(table)
    piece = next(filter(None, tables.pieces_or_rows(pipe, Formats(Format.TSV, column=column), is_lenient=False)))
    assert (piece.layout.separator, piece.layout.top, pipe.given) == (";", 3, lines_needed)


def forms_of(path):
    return [word.form for sentence in fstmorph.read_sentences(path) for word in sentence]


@pytest.mark.slow
def test_a_form_of_several_words_reads_back_from_between_spaces(run, written, tmp_path):
    fstmorph.compile(written("adjectives.tsv", "beautiful\tmore beautiful\tADJ;CMPR\n")).save(tmp_path / "model")
    source = written("in.tsv", '" " PUNCT\n_ beautiful ADJ;CMPR\n"so" "so" X\n')
    assert run("inflect", "-m", tmp_path / "model", "-i", source, "-o", tmp_path / "out.tsv").code == 0
    assert forms_of(tmp_path / "out.tsv") == ['"', "more beautiful", '"so"']


def test_a_table_with_every_cell_quoted_reads_back(run, written):
    output = run("inflect", "--format", "tsv", stdin='"two"\t"_"\t"_"\n"_"\t"cat"\t"_"\n"sit"\t"_"\t"_"\n').out
    [sentence] = fstmorph.read_sentences(written("out.tsv", output))
    assert (sentence.words[1].form, sentence.words[1].lemma) == ("cats", "cat")


FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "'=2"]
NO_FORMULAS = ["-5", "-", "'s", "1+1"]


def assert_no_formula(text, separator=","):
    cells = [cell for row in csv_rows(text, delimiter=separator) for cell in row]
    assert {cell for cell in cells if cell.startswith(("=", "+", "-", "@"))} <= set(NO_FORMULAS)


@pytest.mark.parametrize("command", ["inflect", "analyze --format tsv"])
def test_a_word_stays_text_in_a_spreadsheet_and_reads_back(run, written, tmp_path, command):
    forms = FORMULAS + NO_FORMULAS
    source = written("in.tsv", "".join(f"{form}\t{form}\tSYM\n" for form in forms))
    run(*command.split(), "-i", source, "-o", tmp_path / "out.csv")
    output = (tmp_path / "out.csv").read_text()
    assert_no_formula(output)
    assert [row[0] for row in csv_rows(output) if row] == [f"'{form}" for form in FORMULAS] + NO_FORMULAS
    assert forms_of(tmp_path / "out.csv") == forms


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize(
    "table", ["form,lemma,tag,=x\n=1+1,=1+1,SYM,@a\n_,=1+1,SYM,\n", 'id,text\n=1+1,"=2 two {cat} sit"\n-5,=1+1\n']
)
def test_a_formula_that_came_in_csv_is_text_in_the_output_and_is_marked_once(run, written, table, separator):
    output = run("inflect", "-i", written("in.csv", table.replace(",", separator))).out
    assert_no_formula(output, separator)
    assert "'=1+1" in output
    again = written("again.csv", output)
    assert run("inflect", "-i", again).out == output
    assert "'" not in run("inflect", "-i", again, "--format", "jsonl").out


def test_analyze_keeps_the_further_columns_of_a_sentence_table(run):
    table = "form\tlemma\ttag\tnote\n# first\nmice\t{}\t{}\tsure\n"
    output = run("analyze", "--input-format", "tsv", "--format", "tsv", stdin=table.format("_", "_")).out
    assert output == table.format("mouse", "NOUN|Number=Plur")


def test_tokenize_writes_a_table_with_commas_to_a_csv_file(run, tmp_path):
    run("tokenize", "Ask @user", "--format", "tsv", "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "Ask,_,_\n'@user,_,_\n\n"


@pytest.mark.parametrize(
    ("command", "text"),
    [("inflect", "{open"), ("inflect", "{" + "a" * 1001 + "}"), ("reinflect cat:Number=Plur", "Dogs ran.")],
    ids=["brace", "limit", "reinflect"],
)
@pytest.mark.parametrize(("name", "row"), [("out.csv", "1,{},'=1+1"), ("out.tsv", "1\t{}\t=1+1")])
def test_a_row_that_is_passed_through_is_written_as_the_others_are(run, written, command, text, name, row):
    source = written("in.csv", f"id,text,sum\n1,{text},=1+1\n")
    result = run(*command.split(), "-i", source, "-o", source.with_name(name), "--keep-going")
    assert "1 bad sentence" in result.err
    assert source.with_name(name).read_text().splitlines()[1] == row.format(text)


@pytest.mark.parametrize("command", ["inflect", "analyze", "tokenize", "reinflect cat:Number=Plur"])
def test_a_second_column_is_refused_and_does_not_replace_the_first(fails, command):
    columns = "--column", "title", "--column", "body"
    assert "--column takes one column" in fails(*command.split(), *columns, stdin="title,body\na {cat},two {cat}\n")


def test_a_sentence_table_of_numerals_is_not_taken_for_numbered_rows(run):
    assert (
        run("inflect", "--input-format", "tsv", "--format", "txt", stdin="2\ttwo\t_\n\n3\tthree\t_\n").out == "2\n3\n"
    )


MARK = "\ufeff"
EXCEL_CSV = "id,text\r\n1,two {cat} sit in a café\r\n2,two {dog} sit\r\n"


@pytest.mark.parametrize(
    ("command", "table"),
    [
        ("inflect", EXCEL_CSV),
        ("inflect", EXCEL_CSV.replace(",", ";")),
        ("inflect", "text\r\ntwo {cat} sit in a café\r\n"),
        ("inflect", "form,lemma,tag\r\ntwo,_,_\r\n_,café,_\r\n"),
        ("tokenize", filled(EXCEL_CSV)),
        ("analyze --format txt", filled(EXCEL_CSV)),
        ("reinflect two:NumType=Card", filled(EXCEL_CSV)),
    ],
)
def test_csv_keeps_the_byte_order_mark_that_it_came_with(run, written, monkeypatch, command, table):
    plain = run(*command.split(), "-i", written("plain.csv", table)).out
    assert plain.startswith(table[:2])
    monkeypatch.setattr(feed, "BLOCK", 2)  # parts the mark's three bytes
    monkeypatch.setitem(tables.MOST_CHARACTERS, Format.TXT, 1)  # makes a piece of each row
    assert run(*command.split(), "-i", written("marked.csv", MARK + table)).out == MARK + plain


def test_each_of_many_files_keeps_its_own_byte_order_mark(run, written, tmp_path):
    tables_by_name = {"marked.csv": MARK + EXCEL_CSV, "plain.csv": EXCEL_CSV}
    for name, table in tables_by_name.items():
        written(f"in/{name}", table)
    run("inflect", "-i", tmp_path / "in", "-o", tmp_path / "out")
    for name, table in tables_by_name.items():
        assert (tmp_path / "out" / name).read_bytes() == filled(table).encode()


@pytest.mark.parametrize(
    ("source", "text", "target"),
    [
        ("in.csv", EXCEL_CSV, "out.tsv"),
        ("in.csv", EXCEL_CSV, "out.conllu"),
        ("in.csv", EXCEL_CSV, "out.jsonl"),
        ("in.tsv", EXCEL_CSV.replace(",", "\t"), "out.tsv"),
        ("in.txt", "two {cat} sit\n", "out.txt"),
    ],
)
def test_other_formats_get_no_byte_order_mark(run, written, tmp_path, source, text, target):
    run("inflect", "-i", written(source, MARK + text), "-o", tmp_path / target)
    output = (tmp_path / target).read_text("utf-8")
    assert "cats" in output
    assert MARK not in output
