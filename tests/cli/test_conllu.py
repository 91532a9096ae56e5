"""The CoNLL-U that the commands write, held to UD's validator and scorer."""

import io
import random
import re
import unicodedata

import conllu
import pytest

import fstmorph
from fstmorph.cli.jobs import feed, pieces
from fstmorph.cli.jobs.formats import Formats
from fstmorph.context.agreement.parser import DependencyParser
from fstmorph.text.corpus import Format, patching, read_records
from fstmorph.text.corpus.respelling import respelled
from fstmorph.text.sentence import Sentence
from fstmorph.text.tokenizer import Tokenizer
from tests.support.seeds import seeds
from tests.support.ud import assert_valid, scores


def tabbed(text):
    """Return CoNLL-U that is typed here with spaces between its columns."""
    lines = [line if line.startswith("#") else "\t".join(line.split()) for line in text.strip().split("\n")]
    return "\n".join(lines) + "\n\n"


def column(text, name):
    """Return one column of all the words, as an independent reader sees it."""
    return [token[name] for sentence in conllu.parse(text) for token in sentence if isinstance(token["id"], int)]


def comments(text, name):
    return [sentence.metadata.get(name) for sentence in conllu.parse(text)]


GOLD = tabbed("""
# sent_id = g1
# text = The dogs don't bark.
1 The the DET _ Definite=Def|PronType=Art 2 det _ _
2 dogs dog NOUN _ Number=Plur 5 nsubj _ _
3-4 don't _ _ _ _ _ _ _ _
3 do do AUX _ Mood=Ind|Number=Plur|Person=3|Tense=Pres|VerbForm=Fin 5 aux _ _
4 n't not PART _ Polarity=Neg 5 advmod _ _
5 bark bark VERB _ VerbForm=Inf 0 root _ SpaceAfter=No
6 . . PUNCT _ _ 5 punct _ _
""")
RAW = "The dogs don't bark.\n"
MESSY = ["cats", "don't", "Go", ".", "?", "_", "#", "|", "\\", "=", "cafe\u0301", "\u212b", "\u0301", "👩‍👩‍👧", "中文"]
SPACES = ["", " ", " ", "\t", "\n", "\r\n", "\n\n", "\xa0", "\u3000", "\u2000", "\u2028", "\x0c", "\x1f", "\x85"]


def messy_text(seed):
    choose = random.Random(seed)
    return "".join("".join(choose.choices(SPACES, k=choose.randint(1, 3))) + choose.choice(MESSY) for _ in range(60))


def test_raw_text_is_valid_and_scored_with_the_parser_s_tree(run):
    output = run("analyze", stdin=RAW).out
    assert_valid(output)
    assert "placeholders" not in output
    measures = scores(GOLD, output)
    assert [measures[name] for name in ("Words", "UPOS", "Lemmas", "LAS")] == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("command", "placeholders"),
    [("analyze --no-parse", "HEAD DEPREL"), ("tokenize --format conllu", "UPOS HEAD DEPREL")],
)
def test_what_wasn_t_worked_out_is_a_placeholder_and_is_read_back_as_nothing(run, command, placeholders):
    output = run(*command.split(), stdin=RAW).out
    assert_valid(output)
    assert comments(output, "placeholders") == [placeholders]
    measures = scores(GOLD, output)
    assert (measures["Words"], measures["LAS"]) == (1, 0)
    [sentence] = fstmorph.read_sentences(io.StringIO(output))
    assert {word.head for word in sentence} == {None}
    assert {bool(word.tag) for word in sentence} == {"UPOS" not in placeholders}
    assert run("analyze", "--input-format", "conllu", stdin=output).out == run("analyze", stdin=RAW).out


def test_a_placeholder_tree_that_someone_corrected_is_theirs(run):
    corrected = run("analyze", "--no-parse", stdin=RAW).out.replace("\t1\tdep\t", "\t1\tconj\t", 1)
    output = run("analyze", "--input-format", "conllu", stdin=corrected).out
    assert column(output, "deprel") == ["root", "conj", "dep", "dep", "dep", "dep"]
    assert "placeholders" not in output


@pytest.mark.slow
def test_a_model_with_no_parser_and_no_tag_for_a_word_is_valid(run, grammars, tmp_path):
    grammars("la").save(tmp_path)
    analyzed = run("analyze", "-m", tmp_path, "puella xyz").out
    assert column(analyzed, "upos") == ["NOUN", "X"]
    assert_valid(analyzed)
    assert_valid(run("analyze", "-m", tmp_path, "--input-format", "conllu", stdin=GOLD).out)
    assert_valid(run("inflect", "-m", tmp_path, "xyz {rosa:Case=Acc|Number=Sing}", "--format", "conllu").out)


def test_the_user_s_heads_stay_and_missing_ones_are_filled_on_request(run):
    odd_tree = GOLD.replace("\t2\tdet\t", "\t5\tvocative\t")
    no_tree = re.sub(r"\t\d\t[a-z]+\t_\t", "\t_\t_\t_\t", GOLD)
    command = "analyze", "--input-format", "conllu"
    assert run(*command, stdin=odd_tree + no_tree).out == odd_tree + no_tree
    assert run(*command, "--parse", stdin=odd_tree + no_tree).out == odd_tree + GOLD


@pytest.mark.parametrize("options", ["--format txt", "--format tsv", "--format jsonl", "--no-parse"])
def test_output_with_no_heads_doesn_t_parse(run, monkeypatch, options):
    monkeypatch.delattr(DependencyParser, "parse_all")
    assert "bark" in run("analyze", *options.split(), stdin=RAW).out


def unescaped(spaces):
    """Read the value of `SpacesAfter` as UDPipe does, which takes an unknown escape as it stands."""
    escapes = {r"\s": " ", r"\t": "\t", r"\r": "\r", r"\n": "\n", r"\p": "|", r"\\": "\\"}
    return re.sub(r"\\.", lambda escape: escapes.get(escape[0], escape[0]), spaces)


def rebuilt(output, unescape=unescaped):
    """Put the text together from the tokens and their MISC."""
    text = ""
    words_to_skip = 0
    for line in output.split("\n"):
        if not line or line.startswith("#"):
            continue
        if words_to_skip:
            words_to_skip -= 1
            continue
        token_id, form, *_, misc = line.split("\t")
        if "-" in token_id:
            first, last = map(int, token_id.split("-"))
            words_to_skip = last - first + 1
        attributes = dict(attribute.split("=") for attribute in misc.split("|") if "=" in attribute)
        usual_space = "" if "SpaceAfter" in attributes else " "
        text += (
            unescape(attributes.get("SpacesBefore", "")) + form + unescape(attributes.get("SpacesAfter", usual_space))
        )
    return text


@pytest.mark.parametrize("text", ["Why\xa0not?", "\u3000Why \xa0not\u202f?\xa0\n", "It's\u2009here.\x0cGo\xa0"])
@pytest.mark.parametrize("command", ["analyze", "tokenize"])
def test_a_no_break_space_is_written_as_udpipe_reads_it(run, command, text):
    output = run(command, "--format", "conllu", stdin=text).out
    assert rebuilt(output) == text
    assert_valid(output)


@pytest.mark.parametrize("text", ["cats\u200b", "Cats \u200b sleep.", "Go. \u200e", "a kit\u00adten \u2060ran"])
@pytest.mark.parametrize("command", ["analyze", "tokenize"])
def test_invisible_characters_stay_in_new_conllu(run, command, text):
    output = run(command, "--format", "conllu", stdin=text).out
    assert_valid(output)
    assert rebuilt(output) == text


def test_a_token_of_invisible_characters_is_valid_in_inflect_s_conllu(run):
    output = run("inflect", "So \u200b two {cat} sit", "--format", "conllu").out
    assert_valid(output)
    assert column(output, "form") == ["So", "\u200b", "two", "cats", "sit"]


@seeds(10)
def test_messy_text_is_valid_and_can_be_rebuilt(run, seed):
    def with_code_points(spaces):
        return re.sub(r"\\u(....)", lambda escape: chr(int(escape[1], 16)), unescaped(spaces))

    text = messy_text(seed)
    output = run("analyze", "--input-format", "txt", stdin=text).out
    assert_valid(output)
    assert unicodedata.normalize("NFC", rebuilt(output, with_code_points)) == unicodedata.normalize("NFC", text)
    typed = text.replace("cats", "{cat}") + "\n"
    assert_valid(run("inflect", "--input-format", "txt", "--format", "conllu", stdin=typed).out)


TYPED = "Two {cat} sit. They do{not} care.\n\nNo slot here\n{dog} {be} here. {cat}\n" * 3
TABLE = "# a note\n\ntwo\t_\t_\n_\tcat\t_\nice  cream\t_\tNumber=Sing\n\n\n" * 3


@pytest.mark.parametrize("options", ["", "--nbest 3"])
@pytest.mark.parametrize(("input_format", "text"), [("txt", TYPED), ("tsv", TABLE)], ids=["txt", "tsv"])
def test_inflect_writes_valid_new_conllu(run, options, input_format, text):
    output = run("inflect", "--input-format", input_format, "--format", "conllu", *options.split(), stdin=text).out
    assert_valid(output)
    assert scores(output, output)["LAS"] == 1


def test_typed_text_is_numbered_by_its_lines_and_has_tags_and_trees(run):
    output = run("inflect", "--input-format", "txt", "--format", "conllu", stdin=TYPED).out
    assert comments(output, "sent_id")[:4] == ["1", "1-2", "3", "4"]
    assert column(output, "upos")[:4] == ["NUM", "NOUN", "VERB", "PUNCT"]
    assert column(output, "head")[:9] == [2, 3, 0, 3, 4, 4, 4, 0, 4]


@pytest.mark.parametrize(
    ("command", "text"),
    [("inflect --input-format txt --nbest 2", TYPED), ("analyze --input-format tsv", TABLE)],
    ids=["inflect", "analyze"],
)
def test_ids_depend_on_neither_pieces_nor_workers(run, monkeypatch, command, text):
    arguments = *command.split(), "--format", "conllu"
    whole = run(*arguments, stdin=text).out
    assert_valid(whole)
    monkeypatch.setattr(feed, "BLOCK", 11)
    monkeypatch.setattr(pieces, "MOST_CHARACTERS", dict.fromkeys(Format, 20))
    assert comments(run(*arguments, "--workers", 2, stdin=text).out, "sent_id") == comments(whole, "sent_id")


@pytest.mark.parametrize("command", ["analyze", "inflect --input-format txt --format conllu"])
def test_ids_are_unique_among_many_files(run, written, tmp_path, command):
    for name in ("in/a.txt", "in/b c.txt", "in/deep/a.txt"):
        written(name, "Cats sleep.\n")
    assert run(*command.split(), "-i", tmp_path / "in", "-o", tmp_path / "out").code == 0
    outputs = [path.read_text("utf-8") for path in sorted((tmp_path / "out").rglob("*.conllu"))]
    assert [comments(output, "sent_id") for output in outputs] == [["a.txt:1"], ["b%20c.txt:1"], ["deep%2Fa.txt:1"]]
    assert_valid(*outputs)


def test_a_file_s_name_is_made_fit_for_a_sent_id():
    assert Formats(document="my news/día 1.txt").sent_id(7) == "my%20news%2Fdía%201.txt:7"


def test_a_bad_sentence_that_is_passed_through_is_valid(run):
    arguments = "--format", "conllu", "--keep-going", "--input-format"
    assert_valid(run("inflect", *arguments, "txt", stdin="{open\ntwo {cat}\n{a:Numbr=1}\n").out)
    assert_valid(run("analyze", *arguments, "tsv", stdin="a\t_\t_\n\nb\t_\n\nc\t_\t_\n").out)


MASKED = tabbed("""
# newdoc id = d1
# sent_id = s1
# parallel_id = news/s1
# text = The _ _n't bark.
# text_de = Hunde bellten nicht.
1 The the DET _ _ 2 det 2:det _
2 _ dog NOUN _ _ 5 nsubj 5:nsubj _
3-4 _n't _ _ _ _ _ _ _ Note=1
3 _ do AUX _ Tense=Past 5 aux 5:aux _
4 n't not PART _ _ 5 advmod 5:advmod _
5 bark bark VERB _ _ 0 root 0:root SpaceAfter=No
5.1 _ bark VERB _ _ _ _ 5:conj _
6 . . PUNCT _ _ 5 punct 5:punct _
""")


@pytest.mark.parametrize("old_token", ["_n't", "_", "don't"])
def test_the_text_and_a_range_line_follow_the_filled_slots(run, old_token):
    masked = MASKED.replace("_n't", old_token).replace("NOUN\t_\t_", "NOUN\t_\tNumber=Plur")
    assert_valid(masked)
    output = run("inflect", "--format", "conllu", stdin=masked).out
    assert_valid(output)
    assert comments(output, "text") == ["The dogs didn't bark."]
    changed = [new for old, new in zip(masked.split("\n"), output.split("\n"), strict=True) if old != new]
    assert [line.split()[0] for line in changed] == ["#", "2", "3-4", "3"]
    assert run("inflect", "--input-format", "conllu", "--format", "txt", stdin=masked).out == "The dogs didn't bark.\n"


def test_each_of_the_n_best_has_its_own_id_and_text(run):
    output = run("inflect", "--format", "conllu", "--nbest", 2, stdin=MASKED).out
    assert_valid(output)
    assert comments(output, "sent_id") == ["s1-rank1", "s1-rank2"]
    assert sorted(comments(output, "text")) == ["The dog didn't bark.", "The dogs didn't bark."]
    assert comments(output, "newdoc id") == ["d1", None]


@pytest.mark.parametrize(
    ("old_token", "words", "slot", "expected"),
    [
        ("del", "de el", 1, "del"),
        ("del", "de la", 1, "de la"),
        ("del", "a el", 0, "al"),
        ("_", "de el", 1, "del"),
        ("_", "de los", 1, "de los"),
        ("dámelo", "da me lo", 0, "dámelo"),
        ("darle", "dando le", 0, "dandole"),
        ("zum", "zu der", 1, "zu der"),
    ],
)
def test_a_token_is_spelled_again_or_its_words_stand_apart(written, old_token, words, slot, expected):
    tokenizer = Tokenizer.compile(written("es.tokens", "words del = de el\nwords al = a el\ntoken \\p{L}+\n"))
    forms = words.split()
    lines = ["# sent_id = 1", "# text = x", f"1-{len(forms)} {old_token} _ _ _ _ _ _ _ SpaceAfter=No"]
    for index, form in enumerate([*forms, "!"]):
        attachment = "1 dep" if index else "0 root"
        lines.append(f"{index + 1} {'_' if index == slot else form} {form} X _ _ {attachment} _ _")
    [record] = read_records(io.StringIO(tabbed("\n".join(lines))))
    filled = Sentence(tuple(word.analyzed(word.lemma, word.tag, word.lemma) for word in record.sentence))
    output = patching.filled(record, respelled(record, filled, tokenizer), marked=())
    assert_valid(output)
    assert comments(output, "text") == [f"{expected}!"]
