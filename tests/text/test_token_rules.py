"""Token rules: their matches against Python's `regex`, and their files and error messages."""

import random
from typing import NamedTuple

import pytest
import regex

from fstmorph import GrammarError, Tokenizer
from fstmorph.text.tokenizer.rules import Rule, parse_rules
from fstmorph.text.tokenizer.scanner import Kind
from tests.support.seeds import seeds

SETS = ["a", "b", "a", "b", "ж", ".", "[ab]", "[^a]", r"\d", r"\p{Lu}", r"\W", "(?i:b)", r"\.", r"[\p{L}--a]"]
# Ways to make a pattern of one or two smaller ones. A lookahead must have a bounded length.
BOUNDED_SHAPES = ["{0}{1}", "{0}{1}", "({0}|{1})"]
SHAPES = [*BOUNDED_SHAPES, "({0})*", "({0})+", "({0})?", "({0}){{2}}", "({0}){{1,3}}", "({0}){{2,}}"]


class PlainRule(NamedTuple):
    """A rule in two parts that `regex` can match one at a time. Its kind shows which rule a token came from."""

    kind: Kind
    token: str
    lookahead: str = ""


class Match(NamedTuple):
    """A way to match at some start. The least one wins: the longest, by the first rule, with the least lookahead."""

    minus_end: int
    rank: int
    minus_token_stop: int


def random_pattern(rng, depth, shapes=SHAPES):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(SETS)
    shape = rng.choice(shapes)
    return shape.format(random_pattern(rng, depth - 1, shapes), random_pattern(rng, depth - 1, shapes))


def random_rules(rng):
    rules = []
    for kind in list(Kind)[: rng.randint(1, 3)]:
        token = random_pattern(rng, 3)
        lookahead = rng.choice(["", "", random_pattern(rng, 1, BOUNDED_SHAPES)])
        rules.append(PlainRule(kind, token, lookahead))
    return rules


def matches_at(rules, text, start):
    """Yield every match, by trying all lengths. A token has no white space, and a lookahead sees a final line end."""
    with_line_end = text + "\n"
    next_space = start + len(text[start:].split()[0])
    for rank, rule in enumerate(rules):
        for stop in range(start + 1, next_space + 1):
            if not regex.fullmatch(f"(?V1){rule.token}", text[start:stop]):
                continue
            for end in range(stop, len(with_line_end) + 1):
                if regex.fullmatch(f"(?V1){rule.lookahead}", with_line_end[stop:end]):
                    yield Match(-end, rank, -stop)


def tokens_by_regex(rules, text):
    """Return the form and kind of each token. A character that no rule matches is a token alone."""
    tokens = []
    start = 0
    while start < len(text):
        stop = start + 1
        if not text[start].isspace():
            kind = Kind.TOKEN
            best = min(matches_at(rules, text, start), default=None)
            if best:
                stop = -best.minus_token_stop
                kind = rules[best.rank].kind
            tokens.append((text[start:stop], kind))
        start = stop
    return tokens


def forms_and_kinds(tokenizer, text):
    return [(token.form, token.kind) for token in tokenizer.tokens(text)]


@seeds(120)
def test_random_rules_match_as_regex_does(seed):
    rng = random.Random(seed)
    rules = random_rules(rng)
    tokenizer = Tokenizer.of_rules([Rule(rule.kind, f"{rule.token}(?={rule.lookahead})") for rule in rules])
    for _ in range(15):
        text = "".join(rng.choices("aaabbBж1.🙂 ", k=rng.randint(0, 10)))
        assert forms_and_kinds(tokenizer, text) == tokens_by_regex(rules, text), (rules, text)


def test_remembered_failures_change_no_match():
    """The runs of `a` are just long enough for the scanner to remember where they led to no match."""
    rules = [PlainRule(Kind.TOKEN, "(aa)+b"), PlainRule(Kind.ABBREVIATION, "a+c")]
    tokenizer = Tokenizer.of_rules([Rule(rule.kind, rule.token) for rule in rules])
    rng = random.Random(0)
    text = "".join("a" * rng.randint(85, 100) + rng.choice("bd ") for _ in range(4))
    assert forms_and_kinds(tokenizer, text) == tokens_by_regex(rules, text)


def test_a_long_failing_match_and_a_counted_repeat_finish():
    never_matching = Tokenizer.of_rules(parse_rules(["token a+b"]))
    assert len(never_matching.scanner.scan("a" * 1_000_000)) == 1_000_000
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
        ("maybe include default", "can't go before `include`"),
        ("Usually define digit [0-9]", "can't go before `define`"),
    ],
)
def test_a_bad_rule_is_refused_by_name_and_line(written, rule, message):
    with pytest.raises(GrammarError, match=f"my.tokens, line 2.*{message}"):
        Tokenizer.compile(written("my.tokens", f"define word a+\n{rule}\n"))


def test_a_rule_file_as_windows_saves_it(run, written):
    lines = ["\ufeff# Mine", "", "WORDS del = di il", r"Token [a-z]+ \+", r"  \+  # C++", "include default"]
    rules = written("my.tokens", "".join(line + "\r\n" for line in lines))
    assert run("tokenize", "--rules", rules, "Del c++. DEL della").out == "Di il c++ .\nDI IL della\n"


@pytest.mark.parametrize("keyword", ["token", "Token", "TOKEN", "Usually token"])
def test_an_indented_keyword_starts_a_rule(keyword):
    assert [rule.pattern for rule in parse_rules(["token a", f"  {keyword} b"])] == ["a", "b"]


def test_an_indented_list_may_go_on_with_a_keyword():
    [rule] = parse_rules(["token Start |", "  Stop | Go"])
    assert rule.pattern == "Start | Stop | Go"
