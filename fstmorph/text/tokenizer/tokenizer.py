"""The tokenizer that users hold, which turns running text into tokens, words and sentences.

>>> Tokenizer.compile().words("See docs.example.org (it's short).")
['See', 'docs.example.org', '(', "it's", 'short', ')', '.']
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike
from fstmorph.runtime.kernels import Ints
from fstmorph.runtime.limits import MAX_TOKEN_CHARACTERS
from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence
from fstmorph.text.tokenizer.plain_text import scan_as_read, segment_as_read
from fstmorph.text.tokenizer.rules import DEFAULT_RULES, Rule, read_rules
from fstmorph.text.tokenizer.scanner import SPAN_COLUMNS, START, Kind, Scanner
from fstmorph.text.tokenizer.spans import SEGMENTED, Actions, Passage, Spans
from fstmorph.text.tokenizer.tokens import Columns, Token

if TYPE_CHECKING:  # what finds sentence ends is imported on use, as `inflect` and `lookup` need none of it
    from fstmorph.text.tokenizer.splitting import Splitter
    from fstmorph.text.tokenizer.streaming import SettledTokens

PIECE = 2 * MAX_TOKEN_CHARACTERS  # characters that are gathered before scanning, so that the longest token fits well


@dataclass(frozen=True, eq=False)
class Tokenizer:
    """Splits text into words and sentences. Make one with `Tokenizer.compile`, or use a model's `tokenizer`.

    Attributes:
        scanner: The transducer that finds the tokens.
        rules: The lines of the rules that `scanner` was compiled from.
        segmenter: The transducer that finds the words in a script with no spaces, if a treebank taught one.
        endings: The weights that a treebank taught for finding sentence ends.
        contractions: The pairs of words that are written as one token.
    """

    scanner: Scanner
    rules: Sequence[str] = ()
    segmenter: Transducer | None = None
    endings: Mapping[str, float] = field(default_factory=dict)
    contractions: Contractions = field(default_factory=Contractions)

    @staticmethod
    def compile(rules: PathLike = DEFAULT_RULES, encoding: str = DEFAULT_ENCODING) -> Tokenizer:
        """Compile a file of token rules.

        Args:
            rules: The file's path. The default rules suit any language.
            encoding: The encoding of the file, and of those that it includes.

        Raises:
            GrammarError: A rule is malformed, unsupported or too large.
            InputError: A file can't be read.
        """
        return Tokenizer.of_rules(read_rules(Path(rules), encoding))

    @staticmethod
    def of_rules(rules: Sequence[Rule]) -> Tokenizer:
        """Compile rules that have been read. Those that are off are kept as text only, for training to switch on."""
        from fstmorph.text.tokenizer.automaton import compile_rules  # a loaded model needn't wait for `regex`

        active = tuple(replace(rule, condition="") for rule in rules if not rule.is_off)
        # In reverse, so that the first rule for some words replaces the later ones.
        multiword_tokens = {rule.words: rule.pattern for rule in reversed(active) if rule.words}
        lines = [str(rule) for rule in rules]
        return Tokenizer(compile_rules(active), lines, contractions=Contractions.of(multiword_tokens))

    def words(self, text: str) -> list[str]:
        """Split a text into words, with no regard to sentences. A multiword token gives each of its words."""
        starts, stops, labels = self._rows(text, None).T.tolist()
        forms = [text[start:stop] for start, stop in zip(starts, stops, strict=True)]
        words: list[str] = []
        taken = 0
        for index in self._actions.multiword_indices(labels):
            words += forms[taken:index]
            words += self._actions.words_of(forms[index], labels[index]) or [forms[index]]
            taken = index + 1
        return words + forms[taken:] if words else forms

    def tokens(self, text: str) -> list[Token]:
        """Split a text into tokens, each with its offset, its kind, the space after it and any words."""
        return list(map(Token, *self.columns(text)))

    def sentences(self, text: str | Iterable[str], *, by_line: bool = False) -> Iterator[Sentence]:
        """Split a text into sentences, in bounded memory.

        Args:
            text: The whole text, or its pieces in order, such as the lines of an open file.
            by_line: Whether every line break ends a sentence. By default, that of a plainly wrapped line doesn't.

        Yields:
            Each sentence, with its words' offsets in the whole text. The sentences' `text`s add up to the whole text,
            if that has a token.
        """
        pieces = [text] if isinstance(text, str) else text
        for passage in self.passages(pieces, by_line):
            if passage:
                yield from passage.sentences()

    def columns(self, text: str, offset: int = 0, most: int | None = None) -> Columns:
        """Split a text into tokens, field by field.

        Args:
            text: The text.
            offset: What to add to each token's start.
            most: The number of matches after which the rest is left out.
        """
        return Spans(text, offset, self._rows(text, most), self._actions).columns()

    def passages(self, pieces: Iterable[str | None], by_line: bool) -> Iterator[Passage | None]:
        """Split a text that comes in pieces into passages of whole sentences.

        None among the pieces is a pause in the input: it ends the sentence, and is passed on. None also comes last.
        With `by_line`, each line is split as if it stood alone, so a pause after one changes no token or sentence.
        """
        from fstmorph.text.tokenizer.streaming import SentenceBuffer

        buffer = SentenceBuffer(self._splitter, by_line)
        tokenizer = self._line_by_line if by_line else self
        for settled in tokenizer._settled_tokens(pieces):
            passage = buffer.add(settled)
            if passage:
                yield passage
            if settled.is_last:
                yield None

    def _settled_tokens(self, pieces: Iterable[str | None]) -> Iterator[SettledTokens]:
        """Tokenize the pieces. Tokens that more text may change wait, and are scanned again with that text."""
        from fstmorph.text.tokenizer.streaming import SettledTokens, settled_length

        text = ""
        offset = 0  # of `text` in all the pieces
        for piece in _short_pieces(pieces):
            if piece is not None:
                text += piece
                if len(text) < PIECE:
                    continue
            is_last = piece is None
            rows = self._rows(text, None)
            length = len(text) if is_last else settled_length(text, rows[:, START])
            settled_count = int(np.searchsorted(rows[:, START], length))
            # The rest of the last token's space stays with the unsettled text.
            tokens = Spans(text[:length], offset, rows[:settled_count], self._actions).part(0, settled_count)
            yield SettledTokens(text[: tokens.offset - offset], tokens, is_last)
            text = text[length:]
            offset += length

    def _rows(self, text: str, most: int | None) -> Ints:
        """Return the rows of `Spans`: scan the text, and cut each run with no spaces into its words."""
        scanned = scan_as_read(self.scanner, text)[:most]
        if not self.segmenter:
            return scanned
        rows = []
        for start, stop, label in scanned.tolist():
            if self._actions.kinds[label] == Kind.UNSPACED:
                *earlier_words, (last_start, _) = pairwise(segment_as_read(self.segmenter, text[start:stop]))
                rows += [(start + word_start, start + word_stop, SEGMENTED) for word_start, word_stop in earlier_words]
                start += last_start  # a clitic belongs to the run's last word
            rows.append((start, stop, label))
        return np.array(rows, scanned.dtype).reshape(-1, SPAN_COLUMNS)

    @cached_property
    def _actions(self) -> Actions:
        return Actions(self.scanner.actions)

    @cached_property
    def _line_by_line(self) -> Tokenizer:
        """This tokenizer, with lookaheads that stop at the end of their line."""
        return replace(self, scanner=replace(self.scanner, by_line=True))

    @cached_property
    def _splitter(self) -> Splitter:
        from fstmorph.text.tokenizer.splitting import Splitter

        return Splitter(self.endings)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle only the fields. The splitter holds hashes of strings, which differ in another process."""
        return {attribute.name: getattr(self, attribute.name) for attribute in fields(self)}


def _short_pieces(pieces: Iterable[str | None]) -> Iterator[str | None]:
    """Cut the pieces to at most PIECE characters, drop empty ones, and add a pause at the end.

    A cut comes after a line feed if it can. So where a token past the limit is cut depends on its line alone.
    """
    for piece in pieces:
        if piece is None:
            yield None
            continue
        start = 0
        while start < len(piece):
            stop = start + PIECE
            if stop < len(piece):
                stop = piece.rfind("\n", start, stop) + 1 or stop
            yield piece[start:stop]
            start = stop
    yield None
