"""Applying changes to finished text."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from fstmorph.context.analysis import Analyzer
from fstmorph.messages.message import Message
from fstmorph.messages.reinflection.changes import Change, parse_change
from fstmorph.messages.reinflection.spreading import Spreader
from fstmorph.messages.reinflection.writing import Rewriting, Writer, casing_of
from fstmorph.runtime.errors import InputError, value_or_error
from fstmorph.runtime.frozen import frozen
from fstmorph.text.casing import first_word
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

ANALYSES = 24  # how many of a sentence's likeliest analyses are parsed, to find one with a usual tree
TREE_WEIGHT = 2.5  # of a tree's oddness, against the log probability of its tags
REACH = 60  # words on each side that may agree; it bounds the time for a long sentence


class _Revision(NamedTuple):
    """A passage, and what is to change in it."""

    passage: Message
    words: list[Word]  # with their lemmas and tags
    changes: dict[tuple[int, int], list[Change]]  # by the span of a sentence, with positions in that sentence


@frozen(eq=False)
class Reinflector:
    """Analyzes a text, changes its words' tags, and has it written anew."""

    analyzer: Analyzer
    spreader: Spreader
    writer: Writer

    def changed(self, texts: Sequence[Sequence[Message]], typed_changes: Sequence[str]) -> list[str | InputError]:
        """Return each text after the changes, or else why they can't be made in it. Many at once are much faster.

        A text is given as its passages. Each change names a word as it was before any.
        """
        analyzed = self.analyzer.analyzed([passage.read for passages in texts for passage in passages])
        revisions = [
            value_or_error(self._revisions, passages, list(islice(analyzed, len(passages))), typed_changes)
            for passages in texts
        ]
        self._choose_analyses([revision for text in revisions if isinstance(text, list) for revision in text])
        rewritten = [value_or_error(self._rewritten, text) if isinstance(text, list) else text for text in revisions]
        written = self.writer.written([passage for text in rewritten if isinstance(text, list) for passage in text])
        return ["".join(islice(written, len(text))) if isinstance(text, list) else text for text in rewritten]

    def _revisions(
        self, passages: Sequence[Message], analyzed: Sequence[Sentence], typed_changes: Sequence[str]
    ) -> list[_Revision]:
        """Find the words of one text that the changes name, and return each passage with those that it needs."""
        as_typed = [
            word.analyzed(word.lemma, word.tag, passage.text_at(position))
            for passage, sentence in zip(passages, analyzed, strict=True)
            for position, word in enumerate(sentence)
        ]
        changes = [parse_change(change, as_typed, self.analyzer.tagset) for change in typed_changes]
        needed = [change for change in changes if not as_typed[change.position].tag.satisfies(change.wanted)]
        revisions = []
        offset = 0
        for passage, sentence in zip(passages, analyzed, strict=True):
            by_span = {}
            for start, stop in passage.read.spans:
                if inside := [one for one in needed if start <= one.position - offset < stop]:
                    by_span[start, stop] = [Change(position - offset - start, wanted) for position, wanted in inside]
            revisions.append(_Revision(passage, list(sentence.words), by_span))
            offset += len(sentence.words)
        return revisions

    def _choose_analyses(self, revisions: Sequence[_Revision]) -> None:
        """Give each sentence that is to change its most plausible analysis."""
        sentences = [(revision.words, slice(*span)) for revision in revisions for span in revision.changes]
        plausible = self._plausible([words[span] for words, span in sentences])
        for (words, span), chosen in zip(sentences, plausible, strict=True):
            words[span] = chosen

    def _rewritten(self, revisions: Sequence[_Revision]) -> list[Rewriting]:
        """Return each passage of one text with its words' new tags."""
        rewritings = []
        for passage, old, changes_by_span in revisions:
            new = list(old)
            for (start, stop), changes in changes_by_span.items():
                new[start:stop] = self._with_changes(old[start:stop], changes)
            rewritings.append(Rewriting(passage, old, new))
        return rewritings

    def changed_form(self, forms: Sequence[str], position: int, wanted: Tag) -> str:
        """Return one of a sentence's words with the wanted features, and leave the others be."""
        read = Sentence(tuple(map(Word, forms)), typed=True)
        [analyzed] = self.analyzer.analyzed([read])
        [old] = self._plausible([analyzed.words])
        if old[position].tag.satisfies(wanted):
            return forms[position]
        new = self.spreader.changed_target(old, position, wanted)
        casing = casing_of(old[position], read, is_first=position == first_word(read))
        return self.writer.morphology.alphabet.apply(casing, new.form)

    def _plausible(self, sentences: Sequence[Sequence[Word]]) -> Iterator[Sequence[Word]]:
        """Yield for each sentence the one of its likeliest analyses that also makes a usual tree."""
        agreement = self.spreader.agreement
        lattices = self.analyzer.lattices([Sentence(tuple(words)) for words in sentences if len(words) <= 2 * REACH])
        for words in sentences:
            if agreement is None or len(words) > 2 * REACH:
                yield words
                continue
            analyses = next(lattices).nbest(ANALYSES)
            candidates = [analysis.sentence.words for analysis in analyses]
            handicaps = [-analysis.log_probability / TREE_WEIGHT for analysis in analyses]
            yield candidates[agreement.least_odd(candidates, handicaps)]

    def _with_changes(self, words: list[Word], changes: Sequence[Change]) -> list[Word]:
        words = list(words)
        for position, wanted in changes:
            window = slice(max(0, position - REACH), position + REACH + 1)
            words[window] = self.spreader.changed(words[window], position - window.start, wanted)
        return words
