"""One entry of a lexicon.

An entry is a form, a continuation class, a gloss and a semicolon: `+Pl:s # "weight: 1" ;`. The form may be left out, or
be a regex between `<` and `>`, and the gloss may be left out.

foma and hfst agree on that much, and differ on what strays from it. foma splits an entry at its spaces, keeps the last
two words, and splits the form at its first colon. hfst takes a colon as a token by itself, with or without spaces.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.lexc.tokens import (
    FALSE_SPACE,
    GAP,
    TOKEN,
    WORD,
    Token,
    follows_line_break,
    start_of,
    text_of,
    warn_of_false_space,
)
from fstmorph.grammar.project import Dialect
from fstmorph.grammar.regex.evaluation import Environment
from fstmorph.grammar.source import SourceText, unescaped
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.grammar.weights import parse_weight
from fstmorph.runtime.errors import GrammarError, shorten

SIDE = r"(?:[^:%]++|%.)*+"  # up to a colon that isn't escaped
PAIR = re.compile(rf"(?P<upper>{SIDE})(?::(?P<lower>{SIDE}))?")
CLASS_AFTER_COLON = re.compile(rf"(?P<form_end>{SIDE}:)(?P<name>(?:[^:%]|%.)++)")  # as in `+Sg:Case ;`
FINAL_COLON = re.compile(r"(?<!%)(%%)*:$")  # one that isn't escaped
REGEX_BRACKET = re.compile(r"(?<!%)[<>]")
LEXICON_HEADING = re.compile(rf"L(?:EXICON|exicon)[ \t]+({WORD})")
PLAIN_SIDE = r'(?:[^\s!;"%:]++|%[^\n])*+'
# An entry on one line, with at most one colon, no weight and no word that may be a heading.
PLAIN_ENTRY = re.compile(
    rf"{GAP}(?!<|END|(?i:lexicon|multichar|alphabets|definitions|declarations|noflags))"
    rf"(?P<entry>(?:(?P<upper>{PLAIN_SIDE})(?::(?P<lower>{PLAIN_SIDE}))?[ \t]++)?"
    r'(?!LEXICON)(?P<continuation>[^\s!;"%:]++)[ \t]*+(?:"(?![^"\n]*(?i:weight))[^"\n]*+"[ \t]*+)?;)'
)
PLAIN_ENTRY_WORDS = 2  # a form and a continuation class

NUMBER = r"[-+]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:e[-+]?\d+)?"
WEIGHT = re.compile(rf"weight\s*:\s*(?P<number>{NUMBER})", re.IGNORECASE)
WEIGHT_AS_HFST_READS_IT = re.compile(r"weight:\s*[^,]+")
WEIGHT_WITHOUT_NUMBER = re.compile(r'\bweight\s*:\s*(?P<text>[^\s"]*)', re.IGNORECASE)
WEIGHT_WITHOUT_COLON = re.compile(rf"\bweight[\s=]+(?P<number>{NUMBER})", re.IGNORECASE)


class LexcEntry(NamedTuple):
    """An entry of a lexicon. `upper` and `lower` still have their escapes. A regex entry has `net` in their place."""

    upper: str
    lower: str
    net: Net | None
    continuation: str
    weight: float
    source: SourceText
    offset: int
    continuation_offset: int


@dataclass(slots=True)
class _EntryTokens:
    """The tokens of what should be an entry."""

    words: list[Token]
    gloss: Token | None
    following: Token | None  # a semicolon if all is well, and None at the file's end
    end: int  # the offset after the words and the gloss


class EntryReader:
    """Reads the entries of some lexc files, and warns of those that look like slips."""

    def __init__(self, environment: Environment, sources: Sequence[SourceText]) -> None:
        self._environment = environment
        self._compilation = environment.compilation
        # A file that merely may be foma's loses no text. The user has to ask for that with `--dialect foma`.
        self._drops_as_foma = self._compilation.project.dialect == Dialect.FOMA
        self._lexicon_names = {name for source in sources for name in LEXICON_HEADING.findall(source.text)}
        self._sources_with_false_spaces = {source for source in sources if FALSE_SPACE.search(source.text)}

    def read_plain(self, source: SourceText, offset: int, entries: list[LexcEntry]) -> int:
        """Add the entries from an offset on that need no second look, and return where they end.

        Nearly all entries are such, and one pattern reads them several times as fast as `read` would.
        """
        while match := PLAIN_ENTRY.match(source.text, offset):
            upper, lower, continuation = match.group("upper", "lower", "continuation")
            start, continuation_start = match.start("entry"), match.start("continuation")
            lower = upper if lower is None else lower
            entries.append(
                LexcEntry(upper or "", lower or "", None, continuation, 0.0, source, start, continuation_start)
            )
            offset = match.end()
        return offset

    def read(self, source: SourceText, first: Token, start: int) -> tuple[LexcEntry, int]:
        """Return the entry whose first token is at `start`, and the offset after its semicolon."""
        net = None
        if source.text[start] == "<":
            net, regex_end = self._environment.read(source, start + 1, "a regex entry", closer=">")
            tokens = _scan_entry(source, TOKEN.match(source.text, regex_end), regex_end)
        else:
            tokens = _scan_entry(source, first, start)
        words = tokens.words
        if not (words and tokens.following and tokens.following["semicolon"]):
            raise _malformed_entry_error(source, tokens)
        if self._drops_as_foma and len(words) > (1 if net else PLAIN_ENTRY_WORDS):
            words = self._last_two_words(source, tokens, start)
            net = None
            start = start_of(words[0])

        *form_parts, continuation = [word["word"] for word in words]
        if ":" in continuation and not net:
            form_parts, continuation = self._split_at_colon(source, form_parts, words[-1])
        if (net and form_parts) or (len(form_parts) > 1 and not _is_spaced_pair(form_parts)):
            raise _malformed_entry_error(source, tokens)
        upper, lower = self._sides(source, "".join(form_parts), start)
        self._warn_of_spacing(source, words)

        weight = self._weight_in(source, tokens.gloss) if tokens.gloss else 0.0
        continuation_offset = words[-1].end() - len(continuation)
        entry = LexcEntry(upper, lower, net, unescaped(continuation), weight, source, start, continuation_offset)
        return entry, tokens.following.end()

    def _last_two_words(self, source: SourceText, tokens: _EntryTokens, start: int) -> list[Token]:
        """Return the words that foma takes for an entry's form and class, and warn that it drops those before them."""
        kept = tokens.words[-PLAIN_ENTRY_WORDS:]
        if any(REGEX_BRACKET.search(word["word"]) for word in tokens.words):  # to foma these are no words
            raise _malformed_entry_error(source, tokens)
        dropped = " ".join(source.text[start : kept[0].start()].split())
        problem = f"{shorten(dropped)} is dropped, as in foma, which keeps only the last two words before a ;."
        advice = "Add a missing ;, remove the spaces around a colon, or write a space in a word as `% `."
        self._compilation.warn(Kind.SLIP, f"{problem} {advice}", source.place(start))
        return kept

    def _split_at_colon(self, source: SourceText, form_parts: list[str], last_word: Token) -> tuple[list[str], str]:
        """Return the form's parts and the class of an entry whose last word has a colon, as in `+Sg:Case ;`."""
        word = last_word["word"]
        split = CLASS_AFTER_COLON.fullmatch(word)
        if not split or word in self._lexicon_names:
            return form_parts, word
        hfst_form_parts = [*form_parts, split["form_end"]]
        if not (_is_spaced_pair(hfst_form_parts) and PAIR.fullmatch("".join(hfst_form_parts))):
            return form_parts, word
        self._compilation.warn_dialects_differ(
            f"to foma {word} is the name of a lexicon, and to hfst the name is {split['name']}. "
            "With a space after the colon, both read it as hfst does.",
            source.place(last_word.start("word") + split.start("name")),
        )
        if self._compilation.is_hfst:
            return hfst_form_parts, split["name"]
        return form_parts, word

    def _sides(self, source: SourceText, form: str, start: int) -> tuple[str, str]:
        """Return a form's upper and lower text. foma takes every colon after the first as a letter."""
        pair = PAIR.match(form)
        assert pair is not None, "the pattern also matches the empty string"
        upper, lower = pair.groups(default=pair["upper"])
        if pair.end() == len(form):
            return upper, lower
        advice = "Write %: for a colon in a word."
        if self._compilation.is_hfst:
            raise GrammarError(f"the entry has two colons, which hfst refuses. {advice}", source.place(start))
        lower += form[pair.end() :]
        reading = f"{shorten(unescaped(upper))} to {shorten(unescaped(lower))}"
        problem = f"the entry has two colons. As in foma, the first one parts its sides, so it maps {reading}."
        self._compilation.warn(Kind.SLIP, f"{problem} {advice}", source.place(start))
        return upper, lower

    def _warn_of_spacing(self, source: SourceText, words: list[Token]) -> None:
        """Warn of an entry that may be two with a ; missing, that foma reads otherwise, or that has a false space."""
        for word, next_word in pairwise(words):
            if follows_line_break(next_word):
                problem = f"this is read as an entry that goes on with {next_word['word']}, on a later line."
                self._compilation.warn(Kind.SLIP, f"{problem} If it ends here, add a ;.", source.place(word.end()))
        if len(words) > PLAIN_ENTRY_WORDS and not self._compilation.is_hfst:
            problem = "foma would drop what comes before this space. As in hfst, it is kept. Remove the space."
            self._compilation.warn(Kind.SLIP, problem, source.place(words[-PLAIN_ENTRY_WORDS].start()))
        if source in self._sources_with_false_spaces:
            for word in words:
                warn_of_false_space(self._compilation, source, word)

    def _weight_in(self, source: SourceText, gloss: Token) -> float:
        """Return the weight in a gloss such as "weight: 1.5", or 0 if it has none."""
        span = gloss.span("gloss")
        if weight := WEIGHT.search(source.text, *span):
            place = source.place(weight.start("number"))
            if not WEIGHT_AS_HFST_READS_IT.fullmatch(weight[0]):
                spelling = f"weight: {weight['number'].replace(',', '.')}"
                self._compilation.warn(Kind.WEIGHT, f'hfst would misread this weight. Write "{spelling}".', place)
            return parse_weight(weight["number"], place)
        if slip := WEIGHT_WITHOUT_NUMBER.search(source.text, *span):
            problem = f"{shorten(slip['text'])} is no weight. Give a finite number, such as 1.5."
            if not self._drops_as_foma:
                raise GrammarError(problem, source.place(slip.start("text")))
            self._compilation.warn(Kind.WEIGHT, problem, source.place(slip.start("text")))
        elif slip := WEIGHT_WITHOUT_COLON.search(source.text, *span):
            problem = f'this gloss gives the entry no weight. For one, write "weight: {slip["number"]}".'
            self._compilation.warn(Kind.WEIGHT, problem, source.place(slip.start()))
        return 0.0


def _scan_entry(source: SourceText, token: Token | None, start: int) -> _EntryTokens:
    """Take an entry's words and its gloss, from `token` at the offset `start` on."""
    words: list[Token] = []
    gloss = None
    end = start
    while token and token["word"] and token["word"] != "LEXICON":
        words.append(token)
        end = token.end()
        token = TOKEN.match(source.text, end)
    if words and token and token["gloss"]:
        gloss = token
        end = token.end()
        token = TOKEN.match(source.text, end)
    return _EntryTokens(words, gloss, token, end)


def _is_spaced_pair(form_parts: list[str]) -> bool:
    """Return whether each space in a form is beside a colon, as in `dog : hound`, which hfst allows."""
    return all(after.startswith(":") or FINAL_COLON.search(before) for before, after in pairwise(form_parts))


def _malformed_entry_error(source: SourceText, tokens: _EntryTokens) -> GrammarError:
    """Return the error that best explains why these tokens are no entry."""
    words = tokens.words
    following = tokens.following
    if words and words[0]["word"].lower() == "lexicon":
        return GrammarError("a heading is written in capitals. Write LEXICON.", source.place(start_of(words[0])))
    if len(words) > 1 and words[0]["word"].startswith("#"):
        problem = "a # starts no comment in lexc. Write ! for one, or add a missing ;."
        return GrammarError(problem, source.place(start_of(words[0])))

    unended = "the entry doesn't end. Add a ; here."
    for word, next_word in pairwise(words):
        if follows_line_break(next_word):
            return GrammarError(unended, source.place(word.end()))
    if following and (following["stray"] or (following["gloss"] and not words)):
        sign = text_of(following)[0]
        return GrammarError(f"a {sign} in an entry must be escaped. Write %{sign}.", source.place(start_of(following)))
    if not following or (not following["semicolon"] and len(words) <= PLAIN_ENTRY_WORDS):
        return GrammarError(unended, source.place(tokens.end))

    if not words:
        problem = "the entry has no continuation class. Name a lexicon before the ;, or # to end the word."
        return GrammarError(problem, source.place(start_of(following)))
    problem = "the entry has more than a form and a continuation class."
    return GrammarError(f"{problem} Write a space in a word as `% `, or add a missing ;.", source.place(words[0].end()))
