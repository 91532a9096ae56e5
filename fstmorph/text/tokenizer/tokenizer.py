"""The tokenizer that users hold, which turns running text into tokens, words and sentences.

>>> Tokenizer.compile().words("See docs.example.org (it's short).")
['See', 'docs.example.org', '(', "it's", 'short', ')', '.']
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import compress, count, pairwise
from pathlib import Path
from typing import Any

from fstmorph.fst import Transducer
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike
from fstmorph.runtime.limits import MAX_TOKEN_CHARACTERS
from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence
from fstmorph.text.tokenizer.plain_text import VisibleText, scan_as_read, segment_as_read
from fstmorph.text.tokenizer.rules import DEFAULT_RULES, Rule, read_rules
from fstmorph.text.tokenizer.scanner import HYPHEN, Kind, Scanner
from fstmorph.text.tokenizer.splitting import Splitter
from fstmorph.text.tokenizer.streaming import SentenceBuffer, SettledTokens, settled_length
from fstmorph.text.tokenizer.tokens import Columns, Passage, Token

PIECE = 2 * MAX_TOKEN_CHARACTERS  # characters that are gathered before scanning, so that the longest token fits well
# Stands in for the action of a word that the segmenter cut from a run. The tables by label end with an entry for it.
SEGMENTED = -1

Spans = tuple[list[int], list[int], list[int]]  # the tokens' starts, their stops, and the labels of their actions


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
    def compile(rules: PathLike = DEFAULT_RULES, encoding: str = DEFAULT_ENCODING) -> "Tokenizer":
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
    def of_rules(rules: Sequence[Rule]) -> "Tokenizer":
        """Compile rules that have been read. Those that are off are kept as text only, for training to switch on."""
        from fstmorph.text.tokenizer.automaton import compile_rules  # a loaded model needn't wait for `regex`

        active = tuple(replace(rule, condition="") for rule in rules if not rule.is_off)
        # In reverse, so that the first rule for some words replaces the later ones.
        multiword_tokens = {rule.words: rule.pattern for rule in reversed(active) if rule.words}
        lines = [str(rule) for rule in rules]
        return Tokenizer(compile_rules(active), lines, contractions=Contractions.of(multiword_tokens))

    def words(self, text: str) -> list[str]:
        """Split a text into words, with no regard to sentences. A multiword token gives each of its words."""
        starts, stops, labels = self._spans(text, None)
        forms = [text[start:stop] for start, stop in zip(starts, stops, strict=True)]
        words: list[str] = []
        taken = 0
        for index in self._multiword_indices(labels):
            words += forms[taken:index]
            words += self._words_of(forms[index], labels[index]) or [forms[index]]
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
        starts, stops, labels = self._spans(text, most)
        forms = [text[start:stop] for start, stop in zip(starts, stops, strict=True)]
        next_starts = [*starts[1:], len(text)]
        spaces = [text[stop:next_start] for stop, next_start in zip(stops, next_starts, strict=False)]
        kinds = list(map(self._kinds.__getitem__, labels))  # a hot path, where `map` beats a comprehension
        words: list[tuple[str, ...]] = [()] * len(forms)
        for index in self._multiword_indices(labels):
            words[index] = self._words_of(forms[index], labels[index])
        if offset:
            starts = [offset + start for start in starts]
        return Columns(forms, starts, kinds, spaces, words)

    def passages(self, pieces: Iterable[str | None], by_line: bool) -> Iterator[Passage | None]:
        """Split a text that comes in pieces into passages of whole sentences.

        None among the pieces is a pause in the input: it ends the sentence, and is passed on. None also comes last.
        With `by_line`, each line is split as if it stood alone, so a pause after one changes no token or sentence.
        """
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
        text = ""
        offset = 0  # of `text` in all the pieces
        for piece in _short_pieces(pieces):
            if piece is not None:
                text += piece
                if len(text) < PIECE:
                    continue
            is_last = piece is None
            tokens = self.columns(text, offset)
            length = len(text) if is_last else settled_length(text, tokens.starts, offset)
            tokens = tokens.part(0, bisect_left(tokens.starts, offset + length))
            if tokens.forms:
                space_before = text[: tokens.starts[0] - offset]
                last_stop = tokens.starts[-1] - offset + len(tokens.forms[-1])
                tokens.spaces[-1] = text[last_stop:length]  # the rest of this space stays with the unsettled text
            else:
                space_before = text[:length]
            yield SettledTokens(space_before, tokens, is_last)
            text = text[length:]
            offset += length

    def _spans(self, text: str, most: int | None) -> Spans:
        """Scan the text, and cut each run with no spaces into its words."""
        rows = scan_as_read(self.scanner, text)[:most]
        if not self.segmenter:
            starts, stops, labels = rows.T.tolist()
            return starts, stops, labels
        starts, stops, labels = [], [], []
        for start, stop, label in rows.tolist():
            if self._kinds[label] == Kind.UNSPACED:
                for word_start, word_stop in pairwise(segment_as_read(self.segmenter, text[start:stop])):
                    starts.append(start + word_start)
                    stops.append(start + word_stop)
                    labels.append(SEGMENTED)
                labels[-1] = label  # a clitic belongs to the run's last word
            else:
                starts.append(start)
                stops.append(stop)
                labels.append(label)
        return starts, stops, labels

    def _multiword_indices(self, labels: list[int]) -> Iterator[int]:
        """Yield the index of each token whose action gives it several words."""
        return compress(count(), map(self._is_multiword.__getitem__, labels))  # a hot path, so no Python loop

    def _words_of(self, form: str, label: int) -> tuple[str, ...]:
        """Return the words that an action makes of a token. There are none unless it is longer than its clitic."""
        action = self.scanner.actions[label]
        if not action.clitic:
            return action.words
        offsets = range(len(form) + 1) if form.isprintable() else VisibleText.of(form).written_offsets.tolist()
        if action.clitic >= len(offsets) - 1:
            return ()
        clitic_start = offsets[-1 - action.clitic]
        host = form[:clitic_start]
        return host.removesuffix(HYPHEN) or host, form[clitic_start:]

    @cached_property
    def _kinds(self) -> list[Kind]:
        """The token's kind for each label, and last for SEGMENTED."""
        return [*(action.kind for action in self.scanner.actions), Kind.UNSPACED]

    @cached_property
    def _is_multiword(self) -> list[bool]:
        """Whether the token has several words, for each label, and last for SEGMENTED."""
        return [*(bool(action.clitic or action.words) for action in self.scanner.actions), False]

    @cached_property
    def _line_by_line(self) -> "Tokenizer":
        """This tokenizer, with lookaheads that stop at the end of their line."""
        return replace(self, scanner=replace(self.scanner, by_line=True))

    @cached_property
    def _splitter(self) -> Splitter:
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
