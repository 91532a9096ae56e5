"""Thrax's functions that read files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pynini
import pywrapfst

from fstmorph.fst.openfst import Fst
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.thrax.builtins import Value
from fstmorph.grammar.thrax.modules import Module, Modules
from fstmorph.grammar.weights import parse_weight
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean

MOST_CELLS = 3  # of a row: its input, its output and its weight


@dataclass(frozen=True, slots=True)
class FileReader:
    """Reads the files that a module names at some place."""

    compilation: Compilation
    modules: Modules
    module: Module
    place: Place

    def functions(self) -> dict[str, Callable[..., Value]]:
        return {
            "LoadFst": self._load,
            "LoadFstFromFar": self._load_from_archive,
            "StringFile": self._string_file,
            "SymbolTable": self._symbol_table,
        }

    def _found(self, name: str) -> Path:
        return self.modules.find(name, self.module, self.place)

    def _load(self, name: str) -> Fst:
        return _checked(pynini.Fst.read_from_string(self.compilation.bytes_of(self._found(name))))

    def _load_from_archive(self, name: str, *words: str) -> Fst:
        path = self._found(name)
        self.compilation.bytes_of(path, 0)  # so that it counts among the files that were read
        machines = dict(iter(pywrapfst.FarReader.open(str(path))))
        key = " ".join(words)
        if key not in machines:
            raise GrammarError(f"{name} has no machine {key!r}.{did_you_mean(key, machines)}")
        return _checked(pynini.Fst.from_pywrapfst(machines[key]))

    def _symbol_table(self, name: str) -> Value:
        path = self._found(name)
        table = pywrapfst.SymbolTable()
        for number, line in self.compilation.lines_of(path):
            cells = line.replace("\t", " ").split(" ")
            if cells := list(filter(None, cells)):
                if len(cells) != 2 or not (cells[1].isascii() and cells[1].isdecimal() and int(cells[1]) < 2**31):
                    raise GrammarError("a line of a symbol table is a symbol and its number.", Place(str(path), number))
                table.add_symbol(cells[0], int(cells[1]))
        return table

    def _string_file(self, name: str, input_mode: Value = "byte", output_mode: Value = "byte") -> Fst:
        """Return the union of a file's rows. A row is a string, or two with a tab between, and may have a weight."""
        path = self._found(name)
        rows = {}
        for number, line in enumerate(self.compilation.read(path).text.split("\n"), 1):
            place = Place(str(path), number, 1, line)
            if cells := _cells(line, place):
                rows[place] = cells
        try:
            fst = pynini.string_map(rows.values(), input_token_type=input_mode, output_token_type=output_mode)
        except pywrapfst.FstError:
            place = next(place for place, cells in rows.items() if not _is_row(cells, input_mode, output_mode))
            problem = "this row has a bracket with no partner, or a symbol that its table lacks."
            raise GrammarError(f"{problem} Write \\[ and \\] for the characters.", place) from None
        fst.set_input_symbols(None if isinstance(input_mode, str) else input_mode)
        return fst.set_output_symbols(None if isinstance(output_mode, str) else output_mode)


def _checked(fst: Fst) -> Fst:
    if fst.arc_type() != "standard" or not fst.verify():
        raise GrammarError("the machine is malformed, or its weights aren't tropical. Build it again.")
    return fst


def _cells(line: str, place: Place) -> list[str]:
    """Return a row's cells, without its comment."""
    text, has_comment, _ = line.replace("\\#", "\0").partition("#")
    text = (text.rstrip() if has_comment else text).replace("\0", "#")
    cells = text.split("\t") if text else []
    # Older releases of Thrax took several tabs as one, and files that are aligned with them are still in use.
    if len(cells) >= MOST_CELLS and not (len(cells) == MOST_CELLS and _is_number(cells[-1])):
        cells = [cells[0], *filter(None, cells[1:])]
    if len(cells) > MOST_CELLS:
        raise GrammarError("a row is an input, an output and a weight, with tabs between them.", place)
    if len(cells) == MOST_CELLS:
        cells[-1] = str(parse_weight(cells[-1], place))
    return cells


def _is_number(text: str) -> bool:
    return text.lstrip("-").replace(".", "", 1).isdecimal()


def _is_row(cells: list[str], input_mode: Value, output_mode: Value) -> bool:
    try:
        pynini.string_map([cells], input_token_type=input_mode, output_token_type=output_mode)
    except pywrapfst.FstError:
        return False
    return True
