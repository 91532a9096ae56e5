"""From running text to tokens and sentences."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain, compress, count, pairwise
from pathlib import Path
from typing import Any, cast

from fstmorph.fst import Transducer
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike
from fstmorph.runtime.limits import MAX_TOKEN_CHARACTERS
from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence
from fstmorph.text.tokenizer.rules import DEFAULT, Rule, read_rules
from fstmorph.text.tokenizer.scanner import Kind, Scanner
from fstmorph.text.tokenizer.segmenter import word_ends
from fstmorph.text.tokenizer.splitting import PARAGRAPH, Progress, Splitter, gap_of
from fstmorph.text.tokenizer.tokens import Columns, Passage, Token

PIECE = 2 * MAX_TOKEN_CHARACTERS
LOOKAHEAD = 64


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
        from fstmorph.text.tokenizer.automaton import compile_rules

        active = tuple(replace(rule, condition="") for rule in rules if not rule.is_off)
        listed = {rule.words: rule.pattern for rule in reversed(active) if rule.words}
        return Tokenizer(compile_rules(active), list(map(str, rules)), contractions=Contractions.of(listed))

    def columns(self, text: str, offset: int = 0, most: int | None = None) -> Columns:
        starts, stops, labels = self._spans(text, most)
        forms = [text[start:stop] for start, stop in zip(starts, stops, strict=True)]
        spaces = [text[stop:start] for stop, start in zip(stops, [*starts[1:], len(text)], strict=False)]
        words = list[tuple[str, ...]]([()]) * len(forms)
        for at in compress(count(), map(self._is_multiword.__getitem__, labels)):
            words[at] = self._words(forms[at], labels[at])
        kinds = list(map(self._kinds.__getitem__, labels))
        return Columns(forms, [offset + start for start in starts] if offset else starts, kinds, spaces, words)

    def tokens(self, text: str) -> list[Token]:
        return list(map(Token, *self.columns(text)))

    def words(self, text: str) -> list[str]:
        starts, stops, labels = self._spans(text, None)
        words, taken = list[str](), 0
        forms = [text[start:stop] for start, stop in zip(starts, stops, strict=True)]
        for at in compress(count(), map(self._is_multiword.__getitem__, labels)):
            words += [*forms[taken:at], *(self._words(forms[at], labels[at]) or [forms[at]])]
            taken = at + 1
        return words + forms[taken:] if taken else forms

    def _spans(self, text: str, most: int | None) -> list[list[int]]:
        """The tokens' starts, stops and actions. That of a piece of an unspaced run is -1."""
        rows = self.scanner.scan(text)[:most]
        if not self.segmenter:
            return cast(list[list[int]], rows.T.tolist())
        spans = []
        for start, stop, label in rows.tolist():
            if self._kinds[label] == Kind.UNSPACED:
                cuts = [start + end for end in (0, *word_ends(self.segmenter, text[start:stop]))]
                spans += [(left, right, -1) for left, right in pairwise(cuts[:-1])]
                start = cuts[-2]
            spans.append((start, stop, label))
        return [[span[column] for span in spans] for column in range(3)]

    def _words(self, form: str, label: int) -> tuple[str, ...]:
        _, _, clitic, words = self.scanner.actions[label]
        return (form[:-clitic], form[-clitic:]) if 0 < clitic < len(form) else words

    @cached_property
    def _kinds(self) -> list[Kind]:
        return [*(action.kind for action in self.scanner.actions), Kind.UNSPACED]

    @cached_property
    def _is_multiword(self) -> list[bool]:
        return [*(bool(action.clitic or action.words) for action in self.scanner.actions), False]

    @cached_property
    def _splitter(self) -> Splitter:
        return Splitter(self.endings)

    def __getstate__(self) -> dict[str, Any]:
        """Another process hashes strings differently, so the splitter stays behind."""
        return {own.name: getattr(self, own.name) for own in fields(self)}

    def sentences(self, text: str | Iterable[str], *, by_line: bool = False) -> Iterator[Sentence]:
        """Of a text, whole or in pieces. Their `text`s add up to it, if it has a token.

        A line break ends a sentence, unless the line is plainly wrapped. With `by_line`, it always does.
        """
        passages = self.passages([text] if isinstance(text, str) else text, by_line)
        return (sentence for passage in passages if passage for sentence in passage.sentences())

    def passages(self, pieces: Iterable[str | None], by_line: bool) -> Iterator[Passage | None]:
        """None among the pieces is a pause: it ends the sentence, and is passed on."""
        held, spaces, space_before, gap_before = Columns([], [], [], [], []), list[str](), "", ""
        progress = Progress()
        for space, tokens, is_last in self._settled_tokens(pieces):
            spaces.append(space)
            if tokens.forms or (is_last and held.forms):
                if held.forms:
                    held.spaces[-1] += "".join(spaces)
                else:
                    space_before, progress.line_start = "".join(spaces), tokens.starts[0] - len("".join(spaces))
                    gap_before += space_before if gap_before else ""
                held, spaces = held.plus(tokens), []
                if ends := self._splitter.ends(held, progress, is_last, by_line):
                    gaps = [gap_before, *(held.spaces[end - 1] for end in ends)]
                    paragraphs = [gap != " " and gap_of(gap) == PARAGRAPH for gap in gaps[:-1]]
                    yield Passage(held.part(0, ends[-1]), ends, paragraphs, space_before)
                    held, space_before, gap_before = held.part(ends[-1], None), "", gaps[-1]
            if is_last:
                yield None

    def _settled_tokens(self, pieces: Iterable[str | None]) -> Iterator[tuple[str, Columns, bool]]:
        """Some space, the tokens after it, and whether the text stops there. Tokens that more text may change wait."""
        rest, offset = "", 0
        for piece in chain(chain.from_iterable(map(_cut, pieces)), [None]):
            rest += piece or ""
            if piece and len(rest) < PIECE:
                continue
            tokens = self.columns(rest, offset)
            settled = _settled(rest, tokens.starts, offset) if piece else len(rest)
            tokens = tokens.part(0, bisect_left(tokens.starts, offset + settled))
            if tokens.forms:
                tokens.spaces[-1] = rest[tokens.starts[-1] + len(tokens.forms[-1]) - offset : settled]
            yield rest[: tokens.starts[0] - offset if tokens.forms else settled], tokens, not piece
            rest, offset = rest[settled:], offset + settled


def _cut(piece: str | None) -> Iterable[str | None]:
    return [None] if piece is None else (piece[at : at + PIECE] for at in range(0, len(piece), PIECE))


def _settled(text: str, starts: Sequence[int], offset: int) -> int:
    """How much of the text is tokenized for good: up to a space well before its end, or else a token's start."""
    late = range(len(text) - LOOKAHEAD, max(0, len(text) - LOOKAHEAD - MAX_TOKEN_CHARACTERS), -1)
    in_reach = (start - offset for start in reversed(starts) if start - offset in late)
    return next(chain((at for at in late if text[at].isspace()), in_reach), len(text))
