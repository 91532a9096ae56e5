"""A token of running text."""

from typing import NamedTuple

from fstmorph.tokenizer.scanner import Kind


class Token(NamedTuple):
    """`words` is empty unless the token is several. `space` is the white space after it."""

    form: str
    start: int
    kind: Kind
    space: str
    words: tuple[str, ...] = ()
