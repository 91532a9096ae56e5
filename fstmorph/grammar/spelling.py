"""Symbols that were likely meant as something else.

This is about slips in a grammar's source. Spelling rules are compiled in `calculus/replace.py` and `twolc/`.

In `y -> ie`, the letters `ie` are one symbol, and so is `Vowle` where `Vowel` was meant. Neither is an error, and
either is fine if some lexicon declares it. So the readers only note what they see, and the symbols are judged at the
end, when every file has been read.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from fstmorph.fst.flags import FLAG
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean, near_name

MAX_JUDGED = 200  # symbols of each kind; a judgement, as looking for near names is slow and nobody reads more
LIKENESS = 0.75  # the least difflib ratio at which a name is offered as the one that was meant; a judgement

Problems = Iterator[tuple[Kind, str, Place]]


@dataclass(slots=True)
class SymbolCheck:
    """The names that a grammar's readers have seen, by how they were written, with the first place of each."""

    definitions: set[str] = field(default_factory=set)
    declared: set[str] = field(default_factory=set)  # under Multichar_Symbols, in an alphabet, or in a compiled file
    marked: dict[str, Place] = field(default_factory=dict)  # in a regex, with quotes or an escape
    bare: dict[str, Place] = field(default_factory=dict)  # in a regex, as a definition's name would be
    spelled_out: dict[str, Place] = field(default_factory=dict)  # like a tag, but letter by letter in a lexc entry
    false_flags: dict[str, Place] = field(default_factory=dict)  # like a flag diacritic, but malformed

    def add(self, later: "SymbolCheck") -> None:
        """Add what was seen in a later source."""
        self.definitions |= later.definitions
        self.declared |= later.declared
        for name in ("marked", "bare", "spelled_out", "false_flags"):
            for symbol, place in getattr(later, name).items():
                getattr(self, name).setdefault(symbol, place)

    def check_flag(self, symbol: str, place: Place) -> None:
        """Note a symbol that looks like a flag diacritic and is none. An E flag is an error."""
        if re.fullmatch(r"@E\.[^@]+@", symbol):
            raise GrammarError(f"the E flag {symbol} isn't supported. Use P, N, R, D, C or U.", place)
        if re.fullmatch(r"@[A-Za-z]\.[^@]+@", symbol) and not FLAG.fullmatch(symbol):
            self.false_flags.setdefault(symbol, place)

    def problems(self) -> Problems:
        """Yield a warning's kind, text and place for each likely mistake."""
        yield from self._malformed_flags()
        yield from self._undefined_names()
        yield from self._undeclared_tags()
        yield from self._miscapitalized_symbols()

    def _malformed_flags(self) -> Problems:
        shapes = "@P.Feature.Value@ (or N, U, R, D) and @C.Feature@ (or R, D)"
        for name, place in self.false_flags.items():
            yield Kind.MALFORMED_FLAG, f"{name} is an ordinary symbol, not a flag. Flags look like {shapes}.", place

    def _undefined_names(self) -> Problems:
        """Judge bare names, each of which may be a definition, a misspelt one, or letters run together."""
        suspects = [name for name in self.bare if name not in self.declared and _has_several_letters(name)]
        for name in suspects[:MAX_JUDGED]:
            place = self.bare[name]
            if name in self.definitions:
                problem = f"{name} isn't defined at this point, so it is one symbol. Move its definition up."
                yield Kind.UNKNOWN_NAME, problem, place
            elif meant := near_name(name, self.definitions, LIKENESS):
                yield Kind.UNKNOWN_NAME, f"{name} isn't defined, so it is one symbol. Did you mean {meant}?", place
            elif name not in self.marked:
                as_letters = f"For its letters write `{' '.join(name)}` or `{{{name}}}`"
                yield (
                    Kind.ONE_SYMBOL,
                    f'{name} is one symbol. {as_letters}; if a symbol is meant, write "{name}".',
                    place,
                )

    def _undeclared_tags(self) -> Problems:
        """Yield a problem for each tag that a lexicon spells out letter by letter because it isn't declared."""
        for name, place in islice(self.spelled_out.items(), MAX_JUDGED):
            problem = f"{name} isn't declared, so it is several symbols"
            if name in self.marked or name in self.bare:
                problem += ", and the rule that names it won't see it"
            suggestion = did_you_mean(name, self.declared, LIKENESS)
            yield Kind.UNDECLARED_TAG, f"{problem}. Add it under Multichar_Symbols.{suggestion}", place

    def _miscapitalized_symbols(self) -> Problems:
        """Find a rule's symbols that differ from a declared one only in case, as "+PL" does from +Pl."""
        declared_by_folded = {name.casefold(): name for name in self.declared}
        for name, place in self.marked.items():
            if name in self.declared or name in self.spelled_out:
                continue
            if meant := declared_by_folded.get(name.casefold()):
                yield Kind.UNKNOWN_NAME, f"{name} isn't among the lexicon's symbols. Did you mean {meant}?", place


def _has_several_letters(name: str) -> bool:
    """Return whether a name has more than one character, not counting combining accents."""
    letters = [character for character in name if not unicodedata.category(character).startswith("M")]
    return len(letters) > 1
