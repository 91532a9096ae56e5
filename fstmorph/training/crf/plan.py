"""The sizes and the schedule for a corpus, so that nobody has to tune them. The values were chosen on dev sets."""

from dataclasses import dataclass, replace

import numpy as np

from fstmorph.context.scorers.crf.network import Sizes
from fstmorph.runtime.kernels import Floats

LOG_WORDS = (3, 4, 5, 6, 7)  # a setting is given for 1,000 words, for 10,000, and so on
READ_WORDS = 2_000_000  # of a corpus, over all epochs, within the next two bounds. It bounds the time.
LEAST_EPOCHS = 6
MOST_EPOCHS = 30
# What one network learns from a small corpus is much a matter of chance, so that gets an ensemble.
MOST_NETWORKS = 5
ENSEMBLE_WORDS = 30_000  # all members together read at most this many words in an epoch
MEMBER_READ_WORDS = 130_000  # by each, over all epochs. The time is better spent on more members than on more epochs.
LEAST_MEMBER_EPOCHS = 14
LEAST_DEEP_WORDS = 500_000  # with fewer, a second layer gains nothing
REVISION_EPOCHS = 2

# Each row is a way that users ask: (share of sentences, least and greatest share of words that are slots).
MASKING = np.array([(0.6, 0.0, 0.15), (0.25, 0.15, 0.8), (0.15, 1.0, 1.0)])
REVISION_MASKING = np.array([(0.35, 0.0, 0.15), (0.5, 0.1, 0.6), (0.15, 1.0, 1.0)])  # more slots, so more ties


@dataclass(frozen=True, slots=True)
class Noise:
    """How much is hidden from the network in training, so that it can't learn the corpus by heart."""

    units: float  # the share of each layer's outputs
    affixes: float  # the share of words' affixes
    words: float  # the share of whole words
    counts: float  # the share of words that seem new, with no count of any tag


@dataclass(frozen=True, slots=True)
class Plan:
    """How large the networks are, and how they are trained."""

    sizes: Sizes
    networks: int
    batch_words: int
    epochs: int
    usual_epochs: int
    noise: Noise
    learning_rate: float  # at its peak
    decay: float
    warm_up_steps: int  # in which the learning rate rises to its peak
    masking: Floats
    recombined_share: float  # recombined words, for each word that is read of the treebank
    link_weight: float  # of the loss of a slot's link to its controller, beside that of its tag

    @staticmethod
    def for_corpus(corpus_words: int, text_words: int, cues: int, has_trees: bool, epochs: int | None) -> "Plan":
        """Return the plan. The number of epochs follows from the corpus's size, and the rest from that of all data."""
        words = corpus_words + text_words

        def by_size(*values: float) -> float:
            return float(np.interp(np.log10(words), LOG_WORDS, values))

        networks = 1 if text_words else min(MOST_NETWORKS, max(1, ENSEMBLE_WORDS // corpus_words))
        usual_epochs = _usual_epochs(corpus_words, networks)
        is_hurried = epochs is not None and epochs < usual_epochs
        return Plan(
            _sizes_for(words, cues, has_trees),
            networks=1 if is_hurried else networks,
            batch_words=round(by_size(100, 250, 800, 1000, 1280)),
            epochs=epochs or usual_epochs,
            usual_epochs=usual_epochs,
            noise=Noise(
                units=by_size(0.3, 0.3, 0.2, 0.15, 0.05),
                affixes=by_size(0.5, 0.55, 0.55, 0.2, 0.1),
                words=by_size(0.75, 0.8, 0.8, 0.3, 0.15),
                counts=by_size(0.45, 0.45, 0.45, 0, 0),
            ),
            learning_rate=by_size(5e-3, 5e-3, 5e-3, 4e-3, 3e-3),
            decay=by_size(1.0, 1.0, 0.35, 0.1, 0.04),
            warm_up_steps=100,
            masking=MASKING,
            recombined_share=0.2,
            link_weight=1.0,
        )

    def for_revision(self) -> "Plan":
        """Return the plan for a short, gentle second training on the treebank alone, which dwells on what agrees."""
        epochs = min(REVISION_EPOCHS, self.epochs)
        return replace(
            self,
            epochs=epochs,
            usual_epochs=epochs,
            noise=Noise(units=0.15, affixes=0.2, words=0.4, counts=0),
            learning_rate=2e-3,
            warm_up_steps=30,
            masking=REVISION_MASKING,
            recombined_share=0.6,
            link_weight=4.0,
        )


def _usual_epochs(corpus_words: int, networks: int) -> int:
    if networks == 1:
        by_time = max(LEAST_EPOCHS, READ_WORDS / corpus_words)
    else:
        by_time = max(LEAST_MEMBER_EPOCHS, MEMBER_READ_WORDS / corpus_words)
    for_few_words = min(2 * MOST_EPOCHS, 20_000 / corpus_words)  # or there would be too few steps
    return round(max(min(MOST_EPOCHS, by_time), for_few_words))


def _sizes_for(words: int, cues: int, has_links: bool) -> Sizes:
    if words < 3_000:
        return Sizes(cues, embedding=64, word=64, lstm=64, hidden=64, is_deep=False, has_links=has_links)
    if words < 8_000:
        return Sizes(cues, embedding=64, word=128, lstm=128, hidden=128, is_deep=False, has_links=has_links)
    if words < LEAST_DEEP_WORDS:
        return Sizes(cues, embedding=128, word=128, lstm=192, hidden=256, is_deep=False, has_links=has_links)
    # So much text has many cues, and their embeddings are most of the model's size.
    return Sizes(cues, embedding=64, word=128, lstm=256, hidden=256, is_deep=True, has_links=has_links)
