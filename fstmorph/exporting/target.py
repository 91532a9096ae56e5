"""The tools that a model exports to."""

from enum import StrEnum


class Target(StrEnum):
    """A tool, by the name that `export --for` takes."""

    OPENFST = "openfst"
    FOMA = "foma"
    HFST = "hfst"
    LTTOOLBOX = "lttoolbox"
    KALDI = "kaldi"

    @property
    def is_open(self) -> bool:
        """Whether it has flag diacritics, and the open symbols, which stand for any character outside the alphabet."""
        return self in (Target.FOMA, Target.HFST)

    @property
    def takes_lattices(self) -> bool:
        """Whether it is made for finding best paths. Such a tool also gets the HMM tagger and the segmenter."""
        return self in (Target.OPENFST, Target.KALDI)
