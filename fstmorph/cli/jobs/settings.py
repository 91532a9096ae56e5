"""The values that `--set` gives."""

from collections.abc import Sequence
from typing import Any

from fstmorph.messages.values import Typed, with_declared_features
from fstmorph.runtime.errors import InputError, shorten
from fstmorph.text.corpus.text import value_name


def values_of(settings: Sequence[str]) -> dict[str, Any]:
    """Read settings such as `n=3` and `user.Gender=Fem`. A name that is set several times has a list."""
    texts: dict[str, list[str]] = {}
    for setting in settings:
        key, equals, text = setting.partition("=")
        key = key.strip().removeprefix("$")
        if not (equals and value_name(f"${key.partition('.')[0]}")):
            raise InputError(f"{shorten(setting)} sets no value. Write a name and its value, as in --set n=3.")
        texts.setdefault(key, []).append(text)
    flat: dict[str, Any] = {}
    for key, of_key in texts.items():
        if "." in key:
            flat[key] = of_key[-1]
            if key.partition(".")[0] not in texts:
                raise InputError(f"{shorten(key)} is a feature of a value that isn't set. Set that too.")
        else:
            flat[key] = Typed(of_key[0]) if len(of_key) == 1 else of_key
    return with_declared_features(flat)
