"""Many items at once: their names in an error, what becomes of a bad one, and the kind of container that goes back."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from fstmorph.messages.values import is_missing, with_declared_features
from fstmorph.runtime.errors import BadItemWarning, InputError

GROUP_CHARACTERS = 20_000  # of texts that are checked or changed together; enough to batch well, by judgement

_Text = TypeVar("_Text")
# Returns a result for each of some texts. For a bad one, it may return the `InputError`, or raise it.
_OfMany = Callable[[Sequence[_Text]], Iterable[Any]]


class Item(NamedTuple):
    """One of a batch. Its name is empty if it came alone, and its content is None for a gap in a Series."""

    name: str
    content: Any


def _is_pandas(container: object, kind: str) -> bool:
    """Tell whether something is a `Series` or a `DataFrame`, without importing pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(container, getattr(pandas, kind))


def is_table(values: object) -> bool:
    """Tell whether values are rows, and not those of one message. A Series is one row, as `apply` gives it."""
    return not (values is None or isinstance(values, Mapping) or _is_pandas(values, "Series"))


def items_of(texts: Any, method: str) -> Iterator[Item]:
    """Return the items of a list, an iterator or a Series, or raise a `TypeError` for anything else."""
    if _is_pandas(texts, "DataFrame"):
        raise TypeError(f'{method} takes one column of a DataFrame, as in {method}(table["text"])')
    if _is_pandas(texts, "Series"):
        return (Item(f"row {label!r}", None if is_missing(text) else text) for label, text in texts.items())
    if isinstance(texts, bytes | Mapping) or not isinstance(texts, Iterable):
        raise TypeError(f"{method} takes strings, not {type(texts).__name__}")

    def checked(index: int, text: Any) -> Item:
        if text is None:
            raise TypeError(f"{method} takes strings, but item {index} is None")
        return Item(f"item {index}", text)

    return (checked(index, text) for index, text in enumerate(texts))


def rows_of(rows: Any) -> Iterator[Item]:
    """Yield the values of each message, from mappings or from a DataFrame."""
    if _is_pandas(rows, "DataFrame"):
        for label, row in zip(rows.index, _with_whole_numbers(rows).to_dict("records"), strict=True):
            yield Item(f"row {label!r}", with_declared_features({str(name): value for name, value in row.items()}))
        return
    for index, row in enumerate(rows):
        if is_table(row) or row is None:
            raise TypeError(f"the values of a message are a mapping, but item {index} is {type(row).__name__}")
        yield Item(f"item {index}", dict(row))


def _with_whole_numbers(table: Any) -> Any:
    """Return a DataFrame whose counts are whole again, where a gap has made pandas turn them into floats."""
    floats = table.select_dtypes("float")
    with_gaps = floats.loc[:, floats.isna().any()]
    return table.astype(with_gaps.convert_dtypes().dtypes.to_dict())


def in_kind(given: Any, results: Iterator[Any]) -> Any:
    """Return results as their items came: as an iterator, as a Series with the same index and gaps, or as a list."""
    if _is_pandas(given, "Series") or _is_pandas(given, "DataFrame"):
        import pandas as pd

        return pd.Series(list(results), index=given.index, name=given.name if given.ndim == 1 else None, dtype=object)
    return results if isinstance(given, Iterator) else list(results)


def named(error: InputError, name: str) -> InputError:
    """Return an error with the name of its item."""
    return type(error)(error.problem, replace(error.place, source=name)) if name else error


def give_up(error: InputError, name: str, keep_going: bool) -> None:
    """Raise the error of a bad item, or only warn of it if the caller keeps going."""
    if not keep_going:
        raise named(error, name) from None
    warnings.warn(BadItemWarning(named(error, name)), stacklevel=2)


def each_text(method: str, texts: Any, keep_going: bool, results_of: _OfMany[str]) -> Any:
    """Return the result for one string, or those for many in the kind of container that they came in."""
    if isinstance(texts, str):
        [result] = results_of([texts])
        if isinstance(result, InputError):
            raise result
        return result

    def results(items: Iterable[Item]) -> Iterator[Any]:
        for group in _groups(items, method):
            outcomes = iter(results_or_errors(results_of, [text for _, text in group if text is not None]))
            for name, text in group:
                result = None if text is None else next(outcomes)
                if isinstance(result, InputError):
                    give_up(result, name, keep_going)
                    result = None
                yield result

    return in_kind(texts, results(items_of(texts, method)))


def results_or_errors(results_of: _OfMany[_Text], texts: Sequence[_Text]) -> list[Any]:
    """Return each text's result or its error. If an error is raised for them all, each is tried by itself."""
    try:
        return list(results_of(texts))
    except InputError as error:
        if len(texts) == 1:
            return [error]
    return [result for text in texts for result in results_or_errors(results_of, [text])]


def _groups(items: Iterable[Item], method: str) -> Iterator[list[Item]]:
    """Yield lists of texts that have about `GROUP_CHARACTERS` together."""
    group = []
    size = 0
    for item in items:
        if not (item.content is None or isinstance(item.content, str)):
            raise TypeError(f"{method} takes strings, but {item.name} is {type(item.content).__name__}")
        group.append(item)
        size += len(item.content or "") + 1  # empty texts must fill a group too
        if size >= GROUP_CHARACTERS:
            yield group
            group = []
            size = 0
    if group:
        yield group
