"""Token rules against Python's `regex`, and the tokenizers that a treebank teaches."""

import io
import itertools
import json
import random
import tracemalloc
from itertools import repeat
from unittest import mock

import conllu
import pytest
import regex

import fstmorph
from fstmorph import GrammarError, Sentence, Tag, Tokenizer, Word
from fstmorph.text.sentence import MultiwordToken
from fstmorph.text.tokenizer import endings, splitting
from fstmorph.text.tokenizer import tokenizer as streaming
from fstmorph.text.tokenizer.learning import learn_tokenizer
from fstmorph.text.tokenizer.rules import Rule, parse_rules, read_rules
from fstmorph.text.tokenizer.scanner import Kind
from tests.support import tools
from tests.support.paths import GRAMMARS

ENGLISH = GRAMMARS / "en" / "english.tokens"
SETS = ["a", "b", "a", "b", "ж", ".", "[ab]", "[^a]", r"\d", r"\p{Lu}", r"\W", "(?i:b)", r"\.", r"[\p{L}--a]"]
SHAPES = ["{0}{1}", "{0}{1}", "({0}|{1})", "({0})*", "({0})+", "({0})?", "({0}){{2}}", "({0}){{1,3}}", "({0}){{2,}}"]


def pattern(rng, depth, shapes=SHAPES):
    if not depth or rng.random() < 0.2:
        return rng.choice(SETS)
    return rng.choice(shapes).format(pattern(rng, depth - 1, shapes), pattern(rng, depth - 1, shapes))


def by_regex(rules, text):
    """The longest match with its lookahead; of equal ones the first rule's, with its shortest lookahead."""
    start, seen = 0, text + "\n"
    while start < len(text):
        if text[start].isspace():
            start += 1
            continue
        matches = [
            (end, -rank, stop)
            for rank, (token, ahead) in enumerate(rules)
            for stop in range(start + 1, start + len(text[start:].split()[0]) + 1)
            if regex.fullmatch(f"(?V1){token}", text[start:stop])
            for end in range(stop, len(seen) + 1)
            if regex.fullmatch(f"(?V1){ahead}", seen[stop:end])
        ]
        _, rank, stop = max(matches, default=(0, None, start + 1))
        yield text[start:stop], Kind.TOKEN if rank is None else list(Kind)[-rank]
        start = stop


@pytest.mark.parametrize("seed", range(120))
def test_random_rules_match_as_regex_does(seed):
    rng = random.Random(seed)
    rules = [(pattern(rng, 3), rng.choice(["", "", pattern(rng, 1, SHAPES[:3])])) for _ in range(rng.randint(1, 3))]
    tokenizer = Tokenizer.of_rules(
        [Rule(kind, f"{token}(?={ahead})") for kind, (token, ahead) in zip(Kind, rules, strict=False)]
    )
    for _ in range(15):
        text = "".join(rng.choices("aaabbBж1.🙂 ", k=rng.randint(0, 10)))
        assert [(own.form, own.kind) for own in tokenizer.tokens(text)] == list(by_regex(rules, text)), (rules, text)


def test_remembered_failures_change_no_match():
    rules, rng = [("(aa)+b", ""), ("a+c", "")], random.Random(0)
    tokenizer = Tokenizer.of_rules([Rule(kind, token) for kind, (token, _) in zip(Kind, rules, strict=False)])
    text = "".join("a" * rng.randint(85, 100) + rng.choice("bd ") for _ in range(4))
    assert [(own.form, own.kind) for own in tokenizer.tokens(text)] == list(by_regex(rules, text))


def test_a_long_failing_match_and_a_counted_repeat_finish():
    assert len(Tokenizer.of_rules(parse_rules(["token a+b"])).scanner.scan("a" * 1_000_000)) == 1_000_000
    mail = Tokenizer.of_rules(parse_rules(["token [a-z._]{1,64}@[a-z.]+"]))
    assert mail.words("a.b@c.d !") == ["a.b@c.d", "!"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (r"token (a)\1", r"\\1 can't be compiled: a back-reference isn't regular"),
        ("token (a|b)*a(a|b){16}", r"the pattern '\(a\|b\)\*a.* needs over 10,000 states"),
        ("token (a{999}){999}", "over 20,000 characters"),
        ("token (?<=a)b", "can't look behind"),
        ("token a(?=b+)", "bounded length"),
        ("token (a(?=b))+", "must end the whole pattern"),
        ("token a+?", "never lazy"),
        ("token (a", "left open"),
        ("token [z-a]", "no class of characters"),
        (r"token \p{Lettre}", "no class of characters"),
        ("token {wrod}", "Did you mean word"),
        ("tokn a", "Did you mean token"),
        ("words del di il", "words del = di il"),
        ("include my.tokens", "include itself"),
    ],
)
def test_a_bad_rule_is_refused_by_name_and_line(written, rule, message):
    with pytest.raises(GrammarError, match=f"my.tokens, line 2.*{message}"):
        Tokenizer.compile(written("my.tokens", f"define word a+\n{rule}\n"))


def test_a_rule_file_as_windows_saves_it(run, written):
    rules = written(
        "my.tokens", "\ufeff# Mine\r\n\r\nWORDS del = di il\r\nToken [a-z]+ \\+\r\n  \\+  # C++\r\ninclude default\r\n"
    )
    assert run("tokenize", "--rules", rules, "Del c++. DEL della").out == "Di il c++ .\nDI IL della\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\xa0b\tc  d", "a b c d"),
        ("See docs.example.org.", "See docs.example.org ."),
        ("Dr. Li isn't in the U.S. now...", "Dr. Li is n't in the U.S. now ..."),
        ("WE’LL say 'sorry', can't we?!", "WE ’LL say ' sorry ' , ca n't we ?!"),
        ("O'Neil's $1,200.50 (12:30)", "O'Neil 's $ 1,200.50 ( 12:30 )"),
        ("cafe\u0301 नमस्ते 👍🏽🙂👩‍👩‍👧🇫🇮🇸🇪", "cafe\u0301 नमस्ते 👍🏽 🙂 👩‍👩‍👧 🇫🇮 🇸🇪"),
        ("(https://a.org/b?c=1), or j.doe+x@mail.co.uk.", "( https://a.org/b?c=1 ) , or j.doe+x@mail.co.uk ."),
        (
            "On 3/14/2015 or 2015-03-14, the 21st, call 555-867-5309.",
            "On 3/14/2015 or 2015-03-14 , the 21st , call 555-867-5309 .",
        ),
        ("a well-known non-profit e-mail", "a well - known non-profit e-mail"),
    ],
)
def test_english_tokens(english, text, expected):
    for tokenizer in (english.tokenizer, Tokenizer.compile(ENGLISH)):
        assert tokenizer.words(text) == expected.split(" ")


def test_the_default_rules_keep_clitics_hyphens_and_ordinals(toy_model):
    assert toy_model.tokenizer.words("isn't well-known am 3. des") == ["isn't", "well-known", "am", "3.", "des"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Dr. Li left. "Why?" she asked. Fine!', ["Dr. Li left.", '"Why?" she asked.', "Fine!"]),
        *(
            (f"A title{end}The text is{end}wrapped here.", ["A title", f"The text is{end}wrapped here."])
            for end in ("\n", "\r\n", "\r", "\x85", "\u2028", "\f")
        ),
        ("no capitals\nno stops", ["no capitals", "no stops"]),
        ("It is\n\nnot one", ["It is", "not one"]),
        ("你好。再见！", ["你好。", "再见！"]),
    ],
)
def test_sentences(english, toy_model, text, expected):
    for model in (english, toy_model) if "Dr" not in text else (english,):
        assert [own.text.strip() for own in model.tokenize(text)] == expected


def test_by_line_ends_a_wrapped_line_too(run):
    assert run("tokenize", "--by-line", stdin="The text is\nwrapped.").out == "The text is\nwrapped .\n"


@pytest.mark.parametrize("seed", range(20))
def test_any_text_comes_back_whole_however_it_is_cut(english, seed, monkeypatch):
    rng = random.Random(seed)
    pieces = [*"aZ9.,'’-_@ \t\r\n\xa0\0\\[]İßж你🙂\u200d\u0301\u2028\x1f", "n't", "'s", "Dr.", " " * 300]
    text = "".join(rng.choices(pieces, k=400))
    whole = english.tokenize(text)
    assert "".join(own.text for own in whole) == english.parse(text).text == text
    assert all(
        text[word.start : word.end] == word.form and not word.space_after.strip() for own in whole for word in own
    )
    monkeypatch.setattr(streaming, "PIECE", 200)
    assert list(english.tokenizer.sentences(text[at : at + 7] for at in range(0, len(text), 7))) == whole


@pytest.mark.parametrize(("unit", "pieces"), [("word ", 18), ("a", 4000), ("a,", 18)])
def test_text_with_no_line_break_takes_no_more_memory_as_it_grows(toy_model, unit, pieces, monkeypatch):
    """There are enough pieces to fill the longest sentence."""
    monkeypatch.setattr(streaming, "PIECE", 2000)
    monkeypatch.setattr(streaming, "MAX_TOKEN_CHARACTERS", 1000)

    def peak(count):
        tracemalloc.start()
        lengths = [len(own.words) for own in toy_model.tokenizer.sentences(repeat(unit * (1000 // len(unit)), count))]
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert max(lengths) <= 1000
        return size

    peak(1)
    assert peak(2 * pieces) < 1.3 * peak(pieces)


@pytest.mark.parametrize(("unit", "reader"), [("a" * 500 + " ", "_traits"), ("a" + " " * 500, "gap_of")])
def test_an_open_sentence_is_not_read_again_with_each_piece(english, unit, reader, monkeypatch):
    monkeypatch.setattr(streaming, "PIECE", 2000)
    with mock.patch.object(splitting, reader, wraps=getattr(splitting, reader)) as counted:
        assert len(list(english.tokenizer.sentences(repeat(unit, 300)))) == 1
    assert 300 <= counted.call_count < 600


@pytest.mark.parametrize("seed", range(5))
def test_sentences_end_where_the_features_that_training_saw_say(english, seed):
    choose, tokenizer = random.Random(seed).choice, english.tokenizer
    words = ["The", "cat", "I", "Dr.", "U.S.", "said", ".", "!", '"', ")", "12", "THANKS", "-", "。", "你", "and", ","]
    text = "".join(choose(words) + choose([" ", " ", " ", ""]) for _ in range(600))
    tokens, start, expected = tokenizer.tokens(text), 0, []
    for stop in range(1, len(tokens)):
        gap = tokens[start:stop], tokens[stop : stop + endings.CONTEXT]
        odds = endings.by_rule(*gap) + sum(tokenizer.endings.get(name, 0) for name in endings.features(*gap))
        if endings.is_candidate(*gap) and odds > 0:
            expected.append(tokens[start := stop].start)
    assert [own.words[0].start for own in tokenizer.sentences(text)][1:] == expected != []


def test_a_plain_word_has_the_shape_of_an_accented_one():
    for first, length in itertools.product("aA", range(1, 45)):
        assert endings.seen(first + "b" * length)[1] == endings.seen(first + "é" * length)[1]


def test_the_command_writes_offsets_and_valid_conllu(run):
    text = " I can't\tgo.\r\n\r\nWhy\xa0not?"
    first, second = conllu.parse(run("tokenize", "--format", "conllu", stdin=text).out)
    assert [own["misc"] for own in first][:2] == [{"SpacesBefore": r"\s"}, {"SpacesAfter": r"\t"}]
    assert (first[1]["id"], first[-1]["misc"], second[0]["misc"]) == (
        (2, "-", 3),
        {"SpacesAfter": r"\r\n\r\n"},
        {"SpacesAfter": r"\u00A0"},
    )
    words = [
        word
        for line in io.StringIO(run("tokenize", "--format", "jsonl", stdin=text).out)
        for word in json.loads(line)["words"]
    ]
    assert [text[own["start"] : own["end"]] for own in words] == ["I", "ca", "n't", "go", ".", "Why", "not", "?"]


def treebank(lines):
    """A `+` joins tokens with no space, and `del=di_il` is a multiword token."""
    for line in lines:
        words, multiword = [], []
        for token, joiner in regex.findall(r"([^ +]+)(\+?)", line):
            form, *parts = regex.split("[=_]", token)
            multiword += [MultiwordToken(len(words), len(words) + len(parts), form)] * bool(parts)
            words += [
                Word(own, own.lower(), Tag.parse(f"X|Kind={own[0].lower()}"), "" if joiner else " ")
                for own in parts or [form]
            ]
        yield Sentence(tuple(words), multiword_tokens=tuple(multiword))


@pytest.fixture(scope="module")
def italian():
    nouns, verbs = ["acqua", "arte", "uva", "ora", "erba", "isola"], ["lavar", "alzar", "fermar", "girar"]
    lines = [f"Il sig. Rossi parla del=di_il gatto e l'+{noun}+." for noun in nouns]
    lines += [f"Deve {verb}si={verb}_si nel=in_il nord+-+est con classi+." for verb in verbs]
    return fstmorph.train(list(treebank(lines)), scorer="hmm", progress=False)


def test_a_treebank_teaches_abbreviations_clitics_hyphens_and_multiword_tokens(italian):
    [sentence] = italian.tokenize("Del sig. Bianchi, un'altra sud-ovest: amarsi nel passi.")
    assert [word.form for word in sentence] == [
        "Di",
        "il",
        "sig.",
        "Bianchi",
        ",",
        "un'",
        "altra",
        "sud",
        "-",
        "ovest",
        ":",
        "amar",
        "si",
        "in",
        "il",
        "passi",
        ".",
    ]
    assert [(word.start, word.end) for word in sentence][:2] == [(0, 3), (0, 3)]


def test_words_contract_on_the_way_out(italian):
    assert (
        italian.inflect("{Di} il gatto, del {gatto}, in {il} nord, di il gatto")
        == "Del gatto, del gatto, nel nord, di il gatto"
    )
    lattice = italian.lattice("parla di {il} gatto")
    assert lattice.probability("parla del gatto") == pytest.approx(lattice.best().probability)
    assert lattice.probability("parla di il gatto") == 0


@pytest.fixture(scope="module")
def chinese():
    rng, words = random.Random(0), ["研究", "研究生", "生命", "起源", "的", "我们", "喜欢", "大学"]
    lines = ["+".join([*rng.choices(words, k=5), "。"]) for _ in range(150)]
    return fstmorph.train(list(treebank(lines)), scorer="hmm", progress=False)


def test_text_without_spaces_takes_the_best_path_and_not_the_longest_match(chinese):
    assert chinese.tokenizer.words("我们研究生命的起源，ok") == ["我们", "研究", "生命", "的", "起源", "，", "ok"]
    for text in ("研究生命喜欢猫猫猫大学", "鸟的研究生"):
        assert chinese.tokenizer.segmenter.apply(text)[0].output.split() == chinese.tokenizer.words(text)


@pytest.mark.parametrize("target", [tools.TARGETS[0]])
def test_the_export_segments_and_splits_too(chinese, italian, target, tmp_path):
    fstmorph.export(chinese, target, tmp_path / "zh")
    [found] = tools.openfst(tmp_path / "zh", "tokenizer", ["我们研究生命。"])
    assert min(found, key=found.get) == "我们 研究 生命 。"
    fstmorph.export(italian, target, tmp_path / "it")
    assert tools.differences(italian, target, tmp_path / "it", "tokenizer", ["Del sig. l'ora amarsi, DEL della"]) == []


def test_a_corpus_without_spacing_still_teaches_its_clitics():
    lines = [f"{subject} {verb} n't know ." for subject in ("I", "We") for verb in ("do", "did", "could")]
    assert learn_tokenizer(list(treebank(lines)), read_rules()).words("He doesn't.") == ["He", "does", "n't", "."]
