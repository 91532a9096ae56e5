"""Reading a recipe: a TOML file that holds the options of `train`, so that one command rebuilds a model.

    corpus = "ud/de_gsd"
    grammar = "../../grammars/de"
    text = "text/de.txt.gz"

The paths of data are relative to a folder that the user names, since data isn't kept with the recipe. Those of our own
sources are relative to the recipe.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from fstmorph.grammar.toml_files import check_keys, place_in_toml, read_toml
from fstmorph.runtime.errors import InputError, Place
from fstmorph.training.dictionaries import FORMATS, Dictionary

PATH_LISTS = ("corpus", "text", "table", "grammar")
PATHS = ("dev", "vectors", "tokens")
OWN_SOURCES = ("grammar", "tokens")
TEXTS = ("name", "credit", "license", "language", "teacher", "split_by", "scorer", "preset", "format", "encoding")
NUMBERS = ("seed", "epochs")
DICTIONARY = "dictionary"
DICTIONARY_KEYS = ("path", "format", "tag", "columns", "leave_out", "labels")


class Recipe(NamedTuple):
    """The arguments for `train`, and the dictionaries that become further tables."""

    arguments: dict[str, Any]
    dictionaries: list[Dictionary]


def read_recipe(path: Path, data: Path | None) -> Recipe:
    """Read a recipe. Without a folder of `data`, the recipe's own folder is that.

    Raises:
        InputError: A key is unknown or has the wrong type, or a file that it names is missing.
    """
    return _RecipeReader(path, data or path.parent).recipe()


class _RecipeReader:
    def __init__(self, path: Path, data: Path) -> None:
        self._path = path
        self._data = data
        self._table, self._lines = read_toml(path)

    def recipe(self) -> Recipe:
        check_keys(self._table, (*PATH_LISTS, *PATHS, *TEXTS, *NUMBERS, DICTIONARY), "a recipe", self._place_of)
        arguments = {key: self._argument(key, value) for key, value in self._table.items() if key != DICTIONARY}
        dictionaries = self._table.get(DICTIONARY, [])
        if not (isinstance(dictionaries, list) and all(isinstance(table, Mapping) for table in dictionaries)):
            raise self._error(DICTIONARY, "start each dictionary with a line [[dictionary]].")
        return Recipe(arguments, [self._dictionary(table) for table in dictionaries])

    def _argument(self, key: str, value: Any) -> Any:
        if key in PATH_LISTS:
            return [self._existing(key, text) for text in self._texts(key, value)]
        if key in PATHS:
            return self._existing(key, self._text(key, value))
        if key in TEXTS:
            return self._text(key, value)
        if type(value) is not int:  # isinstance would let True pass
            raise self._error(key, f"{key} must be a whole number, with no quotes.")
        return value

    def _dictionary(self, table: Mapping[str, Any]) -> Dictionary:
        check_keys(table, DICTIONARY_KEYS, "a dictionary", self._place_of)
        if table.get("format") not in FORMATS or "path" not in table or not isinstance(table.get("labels"), Mapping):
            problem = f"a dictionary needs a path, a format ({', '.join(FORMATS)}) and a table of labels."
            raise self._error(DICTIONARY, problem)
        if table["format"] == "pymorphy" and "text" not in self._table:
            raise self._error(
                "pymorphy", "a pymorphy dictionary gives the lemmas of the recipe's text. Name some text."
            )
        return Dictionary(
            self._existing("path", self._text("path", table["path"])),
            table["format"],
            {label: self._text(label, features) for label, features in table["labels"].items()},
            self._text("tag", table.get("tag", "")),
            self._texts("columns", table["columns"]) if "columns" in table else (),
            self._texts("leave_out", table["leave_out"]) if "leave_out" in table else (),
        )

    def _text(self, key: str, value: Any) -> str:
        if not isinstance(value, str):
            raise self._error(key, f"{key} must be text in quotes.")
        return value

    def _texts(self, key: str, value: Any) -> list[str]:
        return [self._text(key, item) for item in (value if value and isinstance(value, list) else [value])]

    def _existing(self, key: str, text: str) -> Path:
        path = (self._path.parent if key in OWN_SOURCES else self._data) / text
        if not path.exists():
            advice = "Check the path." if key in OWN_SOURCES else "Name the folder that holds the data with --data."
            raise self._error(text, f"there is no {path}. {advice}")
        return path

    def _error(self, key: str, problem: str) -> InputError:
        return InputError(problem, self._place_of(key))

    def _place_of(self, key: str) -> Place:
        return place_in_toml(key, self._path, self._lines)
