"""The tools that a model exports to."""

from enum import StrEnum


class Target(StrEnum):
    OPENFST = "openfst"
    FOMA = "foma"
    HFST = "hfst"
    LTTOOLBOX = "lttoolbox"
    KALDI = "kaldi"

    @property
    def is_open(self) -> bool:
        """Whether it has flag diacritics, and symbols for any other character."""
        return self in (Target.FOMA, Target.HFST)

    @property
    def takes_lattices(self) -> bool:
        return self in (Target.OPENFST, Target.KALDI)
