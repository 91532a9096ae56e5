"""Values on the command line, and in the rows of a file."""

import json

import conllu
import pytest

TEMPLATE = "{$user} {have:Tense=Pres} {$n} {file}."
MESSAGES = "Will has 1 file.\nTax documents, {old} has 1200 files.\n"


@pytest.mark.parametrize(
    ("template", "settings", "expected"),
    [
        ("You have {$n} new {message}.", ["n=1"], "You have 1 new message."),
        ("{$n} {be:Tense=Pres} online", ["n=3"], "3 are online"),
        ("{$user} {have:Tense=Pres|with=$user} joined.", ["user=Will"], "Will has joined."),
        ("{$user} {have:Tense=Pres} joined.", ["user=007"], "007 has joined."),
        ("{$user} {have:Tense=Pres} joined.", ["user=a=b", "user=Bo"], "a=b and Bo have joined."),
        ("{$u} hurt {they:Reflex=Yes|with=$u}.", ["u=Al", "u.Gender=Fem"], "Al hurt herself."),
        ("I know that she\n{like:Tense=Pres} it.", [], "I know that she\nlikes it."),
    ],
)
def test_set(run, template, settings, expected):
    options = [part for setting in settings for part in ("--set", setting)]
    assert run("inflect", template, *options, "--strict").out == expected + "\n"


def test_a_file_s_lines_stay_apart(run):
    assert run("inflect", stdin="I know that she\n{like:Tense=Pres} it.\n").out.endswith("\nLike it.\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{$n} {cat}"], "column 1: $n has no value. Give it one, as in --set n="),
        (["{n} {cat}", "--set", "n=1"], "write {$n}"),
        (["{$n}", "--set", "n"], "sets no value"),
        (["{$n}", "--set", "m.Gender=Fem"], "isn't set"),
        (["The {cat} sat.", "--strict"], "leaves it open"),
        (["--values", "rows.csv"], "fills one text"),
    ],
)
def test_a_mistake_says_how_to_mend_it(fails, arguments, message):
    assert message in fails("inflect", *arguments)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.csv", 'user,n\nWill,1\n"Tax documents, {old}",1200\n'),
        ("rows.csv", "\ufeffOur users;;\r\n\r\nid;N;User\r\n1;1;Will\r\n;;\r\n2; 1200 ;Tax documents, {old}"),
        ("rows.tsv", "n\tuser\n1\tWill\n1200\tTax documents, {old}\n"),
        ("rows.jsonl", '{"user": "Will", "n": 1}\n\n{"user": "Tax documents, {old}", "n": 1200}'),
    ],
)
def test_each_row_gives_a_message(run, written, name, content):
    assert run("inflect", TEMPLATE, "--values", written(name, content)).out == MESSAGES
    assert run("inflect", TEMPLATE, "--values", "-", stdin=content).out == MESSAGES


def test_json_has_lists_features_and_exact_decimals(run):
    row = '{"a": ["Al", "Bo"], "b": {"text": "Cy", "features": "Gender=Masc"}, "n": 1.50}'
    template = "{$a} {owe:Tense=Pres} {he:with=$b} {$n} {dollar}."
    answer = json.loads(run("inflect", template, "--values", "-", "--format", "jsonl", stdin=row).out)
    assert (answer["text"], answer["row"]["a"]) == ("Al and Bo owe him 1.50 dollars.", ["Al", "Bo"])


def test_messages_go_into_a_new_column_and_stay_text(run, written, tmp_path):
    rows = written("rows.csv", "user,n\n=1+1,2\n")
    run("inflect", TEMPLATE, "--values", rows, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "user,n,message\n'=1+1,2,'=1+1 has 2 files.\n"


def test_a_bad_row_is_named_and_the_rest_can_be_kept(run, fails, written):
    rows = written("rows.csv", "user,n\nAl,1\nBo,\nCy,2\n")
    assert "rows.csv, line 3: the value of $n is empty" in fails("inflect", TEMPLATE, "--values", rows)
    result = run("inflect", TEMPLATE, "--values", rows, "--keep-going")
    assert result.out == "Al has 1 file.\n\nCy has 2 files.\n"
    assert "1 bad row gave an empty message" in result.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("usr,n\nAl,1\n", "no column is called 'user'. Did you mean usr?"),
        ("user,n,N\nAl,1,2\n", "several columns are called 'n'"),
        ("user,n,file\nAl,1,a.txt\n", "write {$file}"),
        ('[{"user": "Al", "n": 1}]', "one JSON list"),
        ('{"user": "Al", "n": 1}\n{"user": ', "line 2: this isn't a JSON object"),
    ],
)
def test_a_file_that_doesnt_fit_says_why(fails, content, message):
    assert message in fails("inflect", TEMPLATE, "--values", "-", stdin=content)


def test_a_column_of_templates_takes_values_from_its_row(run, written):
    table = written("all.csv", "n,file,text\n1,a,{$n} {file}\n2,b,{$n} {goose} for {$who}\n")
    assert run("inflect", "-i", table, "--set", "who=Bo").out == "n,file,text\n1,a,1 file\n2,b,2 geese for Bo\n"


def test_a_value_is_one_word_of_conllu(run):
    output = run("inflect", "<b>{$x}</b> {be:Tense=Pres} here", "--set", "x=a\tb\nc", "--format", "conllu").out
    [sentence] = conllu.parse(output)
    assert [token["form"] for token in sentence] == ["a b c", "is", "here"]
    assert sentence.metadata["text"] == "a b c is here"
