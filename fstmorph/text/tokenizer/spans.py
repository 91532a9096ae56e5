"""Tokens as offsets into their text. No string is made of a token until something asks for it."""

from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Ints, as_text, code_points, kernel
from fstmorph.runtime.texts import LINE_FEED, Texts
from fstmorph.text.sentence import Sentence
from fstmorph.text.tokenizer.plain_text import VisibleText
from fstmorph.text.tokenizer.scanner import ACTION, HYPHEN, SPAN_COLUMNS, START, STOP, Action, Kind
from fstmorph.text.tokenizer.tokens import Columns

# Stands in for the action of a word that the segmenter cut from a run. The tables by label end with an entry for it.
SEGMENTED = -1
SPACE = ord(" ")
KIND_NUMBERS = {kind: number for number, kind in enumerate(Kind)}


class Actions:
    """What a scanner's actions make of a token. Each table is by the action's label."""

    def __init__(self, actions: Sequence[Action]) -> None:
        self._actions = [*actions, Action(Kind.UNSPACED)]
        self.kinds = [action.kind for action in self._actions]
        self.kind_numbers = np.array([KIND_NUMBERS[kind] for kind in self.kinds], np.int8)
        self.is_multiword = [bool(action.clitic or action.words) for action in self._actions]

    def multiword_indices(self, labels: list[int]) -> Iterator[int]:
        """Yield the index of each token whose action gives it several words."""
        return compress(count(), map(self.is_multiword.__getitem__, labels))  # a hot path, so no Python loop

    def words_of(self, form: str, label: int) -> tuple[str, ...]:
        """Return the words that an action makes of a token. There are none unless it is longer than its clitic."""
        action = self._actions[label]
        if not action.clitic:
            return action.words
        offsets = range(len(form) + 1) if form.isprintable() else VisibleText.of(form).written_offsets.tolist()
        if action.clitic >= len(offsets) - 1:
            return ()
        clitic_start = offsets[-1 - action.clitic]
        host = form[:clitic_start]
        return host.removesuffix(HYPHEN) or host, form[clitic_start:]


class Spans(NamedTuple):
    """Some tokens, one after another.

    Attributes:
        text: The text that they are in. It ends with the last one's space.
        offset: Where that starts in the whole text.
        rows: The start and the stop of each in `text`, and the label of its action.
        actions: What those labels mean.
    """

    text: str
    offset: int
    rows: Ints
    actions: Actions

    def part(self, start: int, stop: int) -> "Spans":
        """Return a slice of the tokens, with only their own text."""
        text_start, text_stop = self._start_of(start), self._start_of(stop)
        rows = _shifted(self.rows[start:stop], -text_start)
        return Spans(self.text[text_start:text_stop], self.offset + text_start, rows, self.actions)

    def followed_by(self, space: str, later: "Spans") -> "Spans":
        """Return these tokens, of which there must be some, with more white space and then the later ones."""
        rows = np.concatenate([self.rows, _shifted(later.rows, len(self.text) + len(space))])
        return self._replace(text=self.text + space + later.text, rows=rows)

    def space_stops(self) -> Ints:
        """Return where the white space after each token stops."""
        return np.append(self.rows[1:, START], len(self.text))

    def space_after(self, index: int) -> str:
        """Return the white space after one token."""
        return self.text[self.rows[index, STOP] : self._start_of(index + 1)]

    def _start_of(self, index: int) -> int:
        return int(self.rows[index, START]) if index < len(self.rows) else len(self.text)

    def columns(self) -> Columns:
        """Return the tokens as strings."""
        text = self.text
        starts, stops, labels = self.rows.T.tolist()
        forms = [text[start:stop] for start, stop in zip(starts, stops, strict=True)]
        next_starts = [*starts[1:], len(text)]
        spaces = [text[stop:next_start] for stop, next_start in zip(stops, next_starts, strict=False)]
        kinds = list(map(self.actions.kinds.__getitem__, labels))  # a hot path, where `map` beats a comprehension
        words: list[tuple[str, ...]] = [()] * len(forms)
        for index in self.actions.multiword_indices(labels):
            words[index] = self.actions.words_of(forms[index], labels[index])
        if self.offset:
            starts = [self.offset + start for start in starts]
        return Columns(forms, starts, kinds, spaces, words)


def _shifted(rows: Ints, shift: int) -> Ints:
    """Return rows whose tokens lie so much further on. Numpy is far quicker along a column than across short rows."""
    rows = rows.astype(np.int64, copy=bool(shift))
    if shift:
        rows[:, START] += shift
        rows[:, STOP] += shift
    return rows


NO_TOKENS = Spans("", 0, np.zeros((0, SPAN_COLUMNS), np.int64), Actions([]))


class Passage(NamedTuple):
    """The tokens of some whole sentences.

    Attributes:
        tokens: Those of all the sentences, end to end.
        ends: For each sentence, the index after its last token.
        starts_paragraph: For each sentence, whether it starts a paragraph.
        space_before: The white space before the first token, unless an earlier passage has it after its last.
    """

    tokens: Spans
    ends: list[int]
    starts_paragraph: list[bool]
    space_before: str

    def sentences(self) -> Iterator[Sentence]:
        """Yield each sentence, with its words."""
        columns = self.tokens.columns()
        for (start, stop), starts_paragraph in zip(pairwise([0, *self.ends]), self.starts_paragraph, strict=True):
            space_before = self.space_before if start == 0 else ""
            yield columns.part(start, stop).as_sentence(space_before, starts_paragraph)

    def lines(self) -> str:
        """Return a line for each sentence, with spaces between its words."""
        text, _, rows, actions = self.tokens
        multiword = np.flatnonzero(np.array(actions.is_multiword)[rows[:, ACTION]])
        forms = [(text[start:stop], label) for start, stop, label in rows[multiword].tolist()]
        spelled_out = Texts.of([" ".join(actions.words_of(form, label)) or form for form, label in forms])

        # The words of the multiword tokens go after the text, and those tokens are taken from there.
        rows = rows.astype(np.int64)
        rows[multiword, START] = len(text) + spelled_out.bounds[:-1]
        rows[multiword, STOP] = len(text) + spelled_out.bounds[1:]
        points = np.concatenate([code_points(text), spelled_out.points])
        separators = np.full(len(rows), SPACE, np.int32)
        separators[np.array(self.ends) - 1] = LINE_FEED
        joined = np.empty(len(points) + len(rows), np.int32)
        return as_text(joined[: _join(points, rows, separators, joined)])


@kernel
def _join(points: Ints, rows: Ints, separators: Ints, joined: Ints) -> int:
    """Write each token and its separator to `joined`, and return how much of it they take."""
    used = 0
    for token in range(len(rows)):
        for position in range(rows[token, START], rows[token, STOP]):
            joined[np.uint64(used)] = points[np.uint64(position)]
            used += 1
        joined[np.uint64(used)] = separators[token]
        used += 1
    return used
