"""From running text to tokens and sentences."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise
from pathlib import Path

from fstmorph.contractions import Contractions
from fstmorph.files import DEFAULT_ENCODING, PathLike
from fstmorph.fst import Transducer
from fstmorph.limits import MAX_RAW_SENTENCE_TOKENS, MAX_TOKEN_CHARACTERS
from fstmorph.sentence import MultiwordToken, Sentence, Word
from fstmorph.tokenizer import endings
from fstmorph.tokenizer.rules import DEFAULT, Rule, read_rules
from fstmorph.tokenizer.scanner import Kind, Scanner
from fstmorph.tokenizer.segmenter import word_ends
from fstmorph.tokenizer.tokens import Token

LINE_BREAK = re.compile(r"\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
PIECE = 2 * MAX_TOKEN_CHARACTERS
LOOKAHEAD = 64
LONG_LINE, WRAPPED_ODDS = 50, -6.0


@dataclass(frozen=True, eq=False)
class Tokenizer:
    """`rules` are the lines that `scanner` was compiled from, and `endings` the weights for sentence ends."""

    scanner: Scanner
    rules: Sequence[str] = ()
    segmenter: Transducer | None = None
    endings: Mapping[str, float] = field(default_factory=dict)
    contractions: Contractions = field(default_factory=Contractions)

    @staticmethod
    def compile(rules: PathLike = DEFAULT, encoding: str = DEFAULT_ENCODING) -> "Tokenizer":
        """From a rule file, by default the language-neutral one."""
        return Tokenizer.of_rules(read_rules(Path(rules), encoding))

    @staticmethod
    def of_rules(rules: Sequence[Rule]) -> "Tokenizer":
        from fstmorph.tokenizer.automaton import compile_rules

        active = tuple(replace(rule, condition="") for rule in rules if not rule.is_off)
        listed = {rule.words: rule.pattern for rule in reversed(active) if rule.words}
        return Tokenizer(compile_rules(active), list(map(str, rules)), contractions=Contractions.of(listed))

    def tokens(self, text: str, offset: int = 0, most: int | None = None) -> list[Token]:
        actions, rows, tokens = self.scanner.actions, self.scanner.scan(text, most), []
        for (start, stop, label), (following, _, _) in pairwise([*rows, [len(text), 0, 0]]):
            kind, _, clitic, words = actions[label]
            if kind == Kind.UNSPACED and self.segmenter:
                cuts = [start + end for end in (0, *word_ends(self.segmenter, text[start:stop]))]
                tokens += [Token(text[left:right], offset + left, kind, "") for left, right in pairwise(cuts[:-1])]
                start = cuts[-2]
            form = text[start:stop]
            parts = (form[:-clitic], form[-clitic:]) if 0 < clitic < len(form) else words
            tokens.append(Token(form, offset + start, kind, text[stop:following], parts))
        return tokens

    def words(self, text: str) -> list[str]:
        return [word for token in self.tokens(text) for word in token.words or (token.form,)]

    def sentences(self, text: str | Iterable[str], *, by_line: bool = False) -> Iterator[Sentence]:
        """Of a text, whole or in pieces. Their `text`s add up to it, if it has a token.

        A line break ends a sentence, unless the line is plainly wrapped. With `by_line`, it always does.
        """
        pieces = (
            own[at : at + PIECE]
            for own in ([text] if isinstance(text, str) else text)
            for at in range(0, len(own), PIECE)
        )
        stream = self._stream(pieces)
        space_before = next(stream).space
        before: list[Token] = []
        after, starts_paragraph, line_start = deque[Token](), False, 0
        while last := after.popleft() if after else next(stream, None):
            before.append(last)
            breaks = len(LINE_BREAK.findall(last.space)) + ("\u2029" in last.space) if last.space != " " else 0
            is_over = breaks > 1 or (breaks and by_line) or len(before) == MAX_RAW_SENTENCE_TOKENS
            while not is_over and len(after) < endings.CONTEXT and (token := next(stream, None)):
                after.append(token)
            if is_over or not after or self._ends(before, list(after), last.start - line_start if breaks else None):
                yield as_sentence(before, space_before, starts_paragraph)
                before, space_before, starts_paragraph = [], "", breaks > 1
            line_start = last.start + len(last.form + last.space) if breaks else line_start

    def _ends(self, before: Sequence[Token], after: Sequence[Token], line_length: int | None) -> bool:
        odds = endings.score(before, after, self.endings)
        if line_length is None or odds > 0:
            return odds > 0
        goes_on = after[0].form[0].islower() and not before[0].form[0].islower() and not endings.has_stop(before)
        is_unfinished = before[-1].form == "," or (-float("inf") < odds < WRAPPED_ODDS)
        return not (goes_on or (line_length >= LONG_LINE and is_unfinished))

    def _stream(self, pieces: Iterable[str]) -> Iterator[Token]:
        """An empty token comes first, with the leading space. The last ones wait, as more text may change them."""
        rest, offset, held, spaces = "", 0, Token("", 0, Kind.TOKEN, ""), list[str]()
        for piece in chain(pieces, [""]):
            rest += piece
            if piece and len(rest) < PIECE:
                continue
            tokens = self.tokens(rest, offset)
            settled = _settled(rest, tokens, offset) if piece else len(rest)
            tokens = [token for token in tokens if token.start < offset + settled]
            spaces.append(rest[: tokens[0].start - offset if tokens else settled])
            if tokens:
                yield held._replace(space="".join(spaces))
                yield from tokens[:-1]
                held = tokens[-1]
                spaces = [rest[held.start + len(held.form) - offset : settled]]
            rest, offset = rest[settled:], offset + settled
        yield held._replace(space="".join(spaces))


def _settled(text: str, tokens: Sequence[Token], offset: int) -> int:
    """How much of the text is tokenized for good: up to a space well before its end, or else a token's start."""
    late = range(len(text) - LOOKAHEAD, max(0, len(text) - LOOKAHEAD - MAX_TOKEN_CHARACTERS), -1)
    starts = (own.start - offset for own in reversed(tokens) if own.start - offset in late)
    return next(chain((at for at in late if text[at].isspace()), starts), len(text))


def as_sentence(tokens: Iterable[Token], space_before: str = "", starts_paragraph: bool = False) -> Sentence:
    """Words that spell their token have offsets of their own, and others the whole token's."""
    words: list[Word] = []
    multiword = []
    for form, start, _, space, parts in tokens:
        if not parts:
            words.append(Word(form, space_after=space, start=start, end=start + len(form)))
            continue
        multiword.append(MultiwordToken(len(words), len(words) + len(parts), form))
        is_spelled = "".join(parts) == form
        spans = (
            pairwise(accumulate(map(len, parts), initial=start))
            if is_spelled
            else [(start, start + len(form))] * len(parts)
        )
        spaces = [*["" if is_spelled else " "] * (len(parts) - 1), space]
        words += [
            Word(own, space_after=after, start=left, end=right)
            for own, after, (left, right) in zip(parts, spaces, spans, strict=True)
        ]
    return Sentence(tuple(words), space_before, tuple(multiword), typed=True, starts_paragraph=starts_paragraph)
