"""What a job counts as it runs, and the notices that it makes of that once it is done."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fstmorph.runtime.errors import InputError

if TYPE_CHECKING:
    from fstmorph.lattice.forms import SlotForms

MOST_NAMED = 5  # problems, or unknown features, that the notices name; a judgement


@dataclass(slots=True)
class Tally:
    """The counts of a piece, a file or a whole job.

    Attributes:
        counts: How often each thing happened. `notices` says what each key means.
        unknown_features: The first few in the alphabet. One more is kept than is named, to show that there are more.
        problems: The messages of the first few bad sentences.
        language_notice: Set if the text seems to be in another language than the model's.
    """

    counts: Counter[str] = field(default_factory=Counter)
    unknown_features: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    language_notice: str | None = None

    def add(self, later: Tally) -> None:
        """Add the tally of what came later in the input."""
        self.counts.update(later.counts)
        self.unknown_features = sorted({*self.unknown_features, *later.unknown_features})[: MOST_NAMED + 1]
        self.problems = [*self.problems, *later.problems][:MOST_NAMED]
        self.language_notice = self.language_notice or later.language_notice

    def add_empty_message(self, error: InputError) -> None:
        """Count a row of values that gave no message."""
        self.add(Tally(Counter(empty=1), problems=[str(error)]))

    def add_slot(self, slot: SlotForms) -> None:
        """Count a filled slot, and whatever kept it from getting exactly what it asked for."""
        from fstmorph.lattice.forms import COPIED

        self.counts["slots"] += 1
        if slot.unknown:
            self.add(Tally(Counter(unknown=1), list(slot.unknown)))
        if slot.nearest and COPIED in slot.sources.values():
            self.counts["copied"] += 1
        elif slot.nearest and not slot.unknown:
            self.counts["new"] += 1

    def notices(self) -> Iterator[str]:
        """Yield a line for each thing that the user should know."""
        if self.language_notice:
            yield self.language_notice
        yield from self._bad_sentence_notices()
        yield from self._slot_notices()
        yield from self._tree_notices()
        if count := self.counts["corrected"]:
            yield f"{count:,} {'word was' if count == 1 else 'words were'} corrected"
        if count := self.counts["kept"]:
            yield f"{count:,} of {self.counts['files']:,} files were finished already, and are kept"

    def _bad_sentence_notices(self) -> Iterator[str]:
        yield from self.problems
        if count := self.counts["passed"]:
            named = f"; the first {MOST_NAMED} are named above" if count > MOST_NAMED else ""
            yield f"{count:,} bad {'sentence was' if count == 1 else 'sentences were'} passed through unchanged{named}"
        if count := self.counts["empty"]:
            yield f"{count:,} bad {'row' if count == 1 else 'rows'} gave an empty message"

    def _slot_notices(self) -> Iterator[str]:
        slots = self.counts["slots"]
        if count := self.counts["unknown"]:
            names = ", ".join(self.unknown_features[:MOST_NAMED])
            if len(self.unknown_features) > MOST_NAMED:
                names += ", ..."
            yield f"{count} of {slots} slots had an unknown feature ({names}) and got the nearest tag's form"
        if count := self.counts["new"]:
            yield f"{count} of {slots} slots had a new combination of features, so their forms are guesses"
        if count := self.counts["copied"]:
            yield f"{count} of {slots} slots had no form in the grammar and kept their lemma"

    def _tree_notices(self) -> Iterator[str]:
        if count := self.counts["unparsed"]:
            yield f"{count:,} of {self.counts['sentences']:,} sentences had no parse, and are marked NOPARSE"
        if count := self.counts["guessed"]:
            yield f"{count:,} unknown {'word' if count == 1 else 'words'} got a guessed tag"
        if count := self.counts["untranslated"]:
            yield f"{count:,} unknown {'word was' if count == 1 else 'words were'} copied"
