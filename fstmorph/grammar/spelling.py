"""Symbols that were likely meant as something else. They are judged at the end, when every file has been read."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from fstmorph.fst.flags import FLAG
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean, near_name

MAX_JUDGED = 200  # looking for near names is slow, and nobody reads more
LIKENESS = 0.75


@dataclass(slots=True)
class SymbolCheck:
    definitions: set[str] = field(default_factory=set)
    declared: set[str] = field(default_factory=set)  # under Multichar_Symbols, in an alphabet, or in a compiled file
    marked: dict[str, Place] = field(default_factory=dict)  # in a regex, with quotes or an escape
    bare: dict[str, Place] = field(default_factory=dict)  # in a regex, as a definition's name would be
    spelled_out: dict[str, Place] = field(default_factory=dict)  # like a tag, but letter by letter in a lexc entry
    false_flags: dict[str, Place] = field(default_factory=dict)

    def check_flag(self, symbol: str, place: Place) -> None:
        if re.fullmatch(r"@E\.[^@]+@", symbol):
            raise GrammarError(f"the E flag {symbol} isn't supported. Use P, N, R, D, C or U.", place)
        if re.fullmatch(r"@[A-Za-z]\.[^@]+@", symbol) and not FLAG.fullmatch(symbol):
            self.false_flags.setdefault(symbol, place)

    def problems(self) -> Iterator[tuple[str, Place]]:
        for name, place in self.false_flags.items():
            shapes = "@P.Feature.Value@ (or N, U, R, D) and @C.Feature@ (or R, D)"
            yield f"{name} is an ordinary symbol, not a flag. Flags look like {shapes}.", place
        bare = [
            (name, place) for name, place in self.bare.items() if name not in self.declared and _has_two_letters(name)
        ]
        for name, place in bare[:MAX_JUDGED]:
            if name in self.definitions:
                yield f"{name} isn't defined at this point, so it is one symbol. Move its definition up.", place
            elif near := near_name(name, self.definitions, LIKENESS):
                yield f"{name} isn't defined, so it is one symbol. Did you mean {near}?", place
            elif name not in self.marked:
                yield (
                    f"{name} is one symbol. For its letters write `{' '.join(name)}` or `{{{name}}}`; "
                    f'if a symbol is meant, write "{name}".',
                    place,
                )
        for name, place in list(self.spelled_out.items())[:MAX_JUDGED]:
            unseen = ", and the rule that names it won't see it" if name in self.marked or name in self.bare else ""
            yield (
                f"{name} isn't declared, so it is several symbols{unseen}. Add it under Multichar_Symbols."
                + did_you_mean(name, self.declared, LIKENESS),
                place,
            )
        strays = [name for name in self.marked if name not in self.declared and name not in self.spelled_out]
        folded = {name.casefold(): name for name in self.declared}
        for name in strays:
            if near := folded.get(name.casefold()):
                yield f"{name} isn't among the lexicon's symbols. Did you mean {near}?", self.marked[name]


def _has_two_letters(name: str) -> bool:
    """A letter with accents is one."""
    return sum(unicodedata.category(character)[0] != "M" for character in name) > 1
