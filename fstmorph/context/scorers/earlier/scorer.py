"""The CRF of formats 1 to 3, read from a model's files."""

from collections.abc import Mapping, Sequence
from typing import Any

from fstmorph.context.scorers.crf.batch import Encoder
from fstmorph.context.scorers.crf.scorer import with_prefix
from fstmorph.context.scorers.crf.tagging import TaggingCrf, Temperatures
from fstmorph.context.scorers.crf.vocabulary import Statistics, Vocabulary
from fstmorph.context.scorers.earlier.counts import Counts
from fstmorph.context.scorers.earlier.marks import Marks
from fstmorph.context.scorers.earlier.network import EarlierReader, Sizes
from fstmorph.context.scorers.earlier.reranker import EarlierReranker
from fstmorph.context.scorers.earlier.sounds import Sounds
from fstmorph.runtime.kernels import Arrays
from fstmorph.text.tagset import Tagset


class EarlierCrf(TaggingCrf):
    """Raises `ValueError` or `KeyError` if what was saved doesn't fit together."""

    def __init__(self, settings: dict[str, Any], arrays: Arrays, tagset: Tagset) -> None:
        self._settings = settings
        self._arrays = arrays
        sizes = Sizes(**settings["sizes"])
        vocabulary = Vocabulary(settings["cues"], settings["keys"], settings.get("with_vectors", []), sees_digits=False)
        if sizes.cues != len(vocabulary.cues):
            raise ValueError("the scorer doesn't fit its vocabulary")
        self.encoder = Encoder(vocabulary, Statistics.from_arrays(arrays, len(tagset)), tagset, dictionary=None)
        # All the members of an ensemble use the first one's temperature and word vectors.
        first = with_prefix("weights.", arrays)
        others = [first | with_prefix(f"weights{number}.", arrays) for number in range(1, settings.get("networks", 1))]
        self._temperature = float(first["temperature"])
        self._readers = [EarlierReader(sizes, weights, tagset) for weights in (first, *others)]

    @property
    def temperatures(self) -> Temperatures:
        return Temperatures(self._temperature, self._temperature)

    @property
    def readers(self) -> Sequence[EarlierReader]:
        return self._readers

    def reranker(self, settings: Mapping[str, Any], arrays: Arrays) -> EarlierReranker:
        """Return the reranker that was saved beside this scorer."""
        marks = Marks(self._settings["marks"])
        return EarlierReranker(marks, Counts(**arrays), Sounds(settings["sounds"]), settings["weights"])

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        return self._settings, self._arrays
