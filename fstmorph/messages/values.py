"""The values that go into a message, as a program gives them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fstmorph.runtime.errors import InputError, shorten
from fstmorph.runtime.frozen import frozen

Values = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Value:
    """A value that declares its features, so that the words which agree with it can: `Value("Саша", "Gender=Fem")`.

    A plain string is a name in the third person singular. Declare only what differs from that.

    Attributes:
        text: A string, a number or a list, as any value may be.
        features: Written as in a slot.
    """

    text: Any
    features: str = ""


def is_missing(value: object) -> bool:
    """Tell whether a value is None, or one of the marks for a gap in a table: NaN, NA or NaT."""
    if isinstance(value, str | int):
        return False
    return value is None or type(value).__name__ in ("NAType", "NaTType") or str(value) in ("nan", "NaN")


def with_declared_features(flat: Values) -> dict[str, Any]:
    """Return values from a command line or a file, where `user.Gender` declares a feature of `user`.

    So does an object such as `{"text": "Ann", "features": "Gender=Fem"}`. A feature that is empty declares nothing.
    """
    values = {name: _unpacked(name, value) for name, value in flat.items() if "." not in name}
    for key, feature_value in flat.items():
        name, dot, feature = key.partition(".")
        if dot and name in values and not is_missing(feature_value) and str(feature_value).strip():
            value = values[name] if isinstance(values[name], Value) else Value(values[name])
            values[name] = Value(value.text, f"{value.features} {feature}={feature_value}")
    return values


def _unpacked(name: str, value: Any) -> Any:
    if isinstance(value, list):
        return [_unpacked(name, item) for item in value]
    if not (isinstance(value, Mapping) and "text" in value):
        return value
    if not isinstance(value.get("features", ""), str):
        raise InputError(f'the features of {shorten(name)} must be a string, such as "Gender=Fem".')
    return Value(value["text"], value.get("features", ""))


@frozen(slots=True)
class Typed:
    """A value from a command line or a table, which has no type. It is a number if it is written as one."""

    text: str
