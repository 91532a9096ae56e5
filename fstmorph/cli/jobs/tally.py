"""What a job has to tell once it is done."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from fstmorph.lattice.forms import COPIED, SlotForms

SHOWN = 5


@dataclass(slots=True)
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    unknown_features: list[str] = field(default_factory=list)  # the first few in the alphabet
    problems: list[str] = field(default_factory=list)  # the first few

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.unknown_features = sorted({*self.unknown_features, *other.unknown_features})[: SHOWN + 1]
        self.problems = [*self.problems, *other.problems][:SHOWN]

    def add_slot(self, slot: SlotForms) -> None:
        self.counts["slots"] += 1
        if slot.unknown:
            self.add(Tally(Counter(unknown=1), list(slot.unknown)))
        if slot.nearest and COPIED in slot.sources.values():
            self.counts["copied"] += 1
        elif slot.nearest and not slot.unknown:
            self.counts["new"] += 1

    def notices(self) -> Iterator[str]:
        yield from self.problems
        if count := self.counts["passed"]:
            shown = f"; the first {SHOWN} are named above" * (count > SHOWN)
            yield f"{count:,} bad {'sentence was' if count == 1 else 'sentences were'} passed through unchanged{shown}"
        slots = self.counts["slots"]
        if count := self.counts["unknown"]:
            names = ", ".join(self.unknown_features[:SHOWN]) + ", ..." * (len(self.unknown_features) > SHOWN)
            yield f"{count} of {slots} slots had an unknown feature ({names}) and got the nearest tag's form"
        if count := self.counts["new"]:
            yield f"{count} of {slots} slots had a new combination of features, so their forms are guesses"
        if count := self.counts["copied"]:
            yield f"{count} of {slots} slots had no form in the grammar and kept their lemma"
        if count := self.counts["unparsed"]:
            yield f"{count:,} of {self.counts['sentences']:,} sentences had no parse, and are marked NOPARSE"
        if count := self.counts["guessed"]:
            yield f"{count:,} unknown {'word' if count == 1 else 'words'} got a guessed tag"
        if count := self.counts["untranslated"]:
            yield f"{count:,} unknown {'word was' if count == 1 else 'words were'} copied"
        if count := self.counts["kept"]:
            yield f"{count:,} of {self.counts['files']:,} files were finished already, and are kept"
