"""Applying changes to finished text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from fstmorph.context.analysis import Analyzer
from fstmorph.lattice import Hypothesis
from fstmorph.messages.message import Message
from fstmorph.messages.reinflection.changes import Change, parse_change
from fstmorph.messages.reinflection.spreading import Spreader
from fstmorph.messages.reinflection.writing import Writer, casing_of
from fstmorph.text.casing import first_word
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

ANALYSES = 24  # how many of a sentence's likeliest analyses are parsed, to find one with a usual tree
TREE_WEIGHT = 2.5  # of a tree's oddness, against the log probability of its tags
REACH = 60  # words on each side that may agree; it bounds the time for a long sentence


@dataclass(frozen=True, eq=False)
class Reinflector:
    """Analyzes a text, changes its words' tags, and has it written anew."""

    analyzer: Analyzer
    spreader: Spreader
    writer: Writer

    def changed(self, passages: Sequence[Message], typed_changes: Sequence[str]) -> str:
        """Return the text of the passages after the changes, each of which names a word as it was before any."""
        analyzed = [list(sentence.words) for sentence in self.analyzer.analyzed([one.read for one in passages])]
        as_typed = [
            replace(word, form=passage.text_at(position))
            for passage, words in zip(passages, analyzed, strict=True)
            for position, word in enumerate(words)
        ]
        changes = [parse_change(change, as_typed, self.analyzer.tagset) for change in typed_changes]
        needed = [change for change in changes if not as_typed[change.position].tag.satisfies(change.wanted)]
        texts = []
        for passage, words, offset in zip(passages, analyzed, accumulate(map(len, analyzed), initial=0), strict=False):
            new = list(words)
            for start, stop in passage.read.spans:
                inside = [one for one in needed if start <= one.position - offset < stop]
                if inside:
                    words[start:stop] = self._plausible(words[start:stop])
                    in_sentence = [Change(position - offset - start, wanted) for position, wanted in inside]
                    new[start:stop] = self._with_changes(words[start:stop], in_sentence)
            texts.append(passage.written.text if new == words else self.writer.written(passage, words, new))
        return "".join(texts)

    def changed_form(self, forms: Sequence[str], position: int, wanted: Tag) -> str:
        """Return one of a sentence's words with the wanted features, and leave the others be."""
        read = Sentence(tuple(map(Word, forms)), typed=True)
        [analyzed] = self.analyzer.analyzed([read])
        old = self._plausible(list(analyzed.words))
        if old[position].tag.satisfies(wanted):
            return forms[position]
        new = self.spreader.changed_target(old, position, wanted)
        casing = casing_of(old[position], read, is_first=position == first_word(read))
        return self.writer.morphology.alphabet.apply(casing, new.form)

    def _plausible(self, words: list[Word]) -> list[Word]:
        """Return the one of a sentence's likeliest analyses that also makes a usual tree."""
        agreement = self.spreader.agreement
        if agreement is None or len(words) > 2 * REACH:
            return words

        def score(analysis: Hypothesis) -> float:
            return analysis.log_probability - TREE_WEIGHT * agreement.oddness(analysis.sentence.words)

        return list(max(self.analyzer.lattice(Sentence(tuple(words))).nbest(ANALYSES), key=score).sentence.words)

    def _with_changes(self, words: list[Word], changes: Sequence[Change]) -> list[Word]:
        words = list(words)
        for position, wanted in changes:
            window = slice(max(0, position - REACH), position + REACH + 1)
            words[window] = self.spreader.changed(words[window], position - window.start, wanted)
        return words
