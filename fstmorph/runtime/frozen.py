"""A frozen dataclass that is quick to define, for the classes that users don't see.

`dataclass(frozen=True)` compiles six methods for each class, and that took a seventh of the time of a short command.
Here only `__init__` is compiled. The other methods are shared, and it is mypy that bars a change of a field.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class", bound=type)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(*, eq: bool = True, slots: bool = False, kw_only: bool = False) -> Callable[[_Class], _Class]:
    """Return a decorator that stands for `dataclass(frozen=True)` with these options."""

    def decorate(plain: _Class) -> _Class:
        made: Any = dataclass(eq=False, repr=False, slots=slots, kw_only=kw_only)(plain)
        methods: dict[str, Callable[..., object]] = {"__repr__": _shown}
        if eq:
            values = attrgetter("__class__", *(entry.name for entry in fields(made) if entry.compare))
            methods["__eq__"] = lambda self, other: type(other) is type(self) and values(other) == values(self)
            methods["__hash__"] = lambda self: hash(values(self))
        for name in methods.keys() - vars(made).keys():
            setattr(made, name, methods[name])
        return made  # type: ignore[no-any-return]

    return decorate


def _shown(instance: Any) -> str:
    shown = [f"{entry.name}={getattr(instance, entry.name)!r}" for entry in fields(instance) if entry.repr]
    return f"{type(instance).__qualname__}({', '.join(shown)})"
