"""A trained CRF: it weighs the tags of a sentence, then the forms that are proposed for those, and ties its slots."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from fstmorph.context.scorers import Query, Scores
from fstmorph.context.scorers.crf.batch import Batch, Encoder
from fstmorph.context.scorers.crf.candidates import FEATURES, RECORD, Candidates, Describer
from fstmorph.context.scorers.crf.dictionary import Dictionary
from fstmorph.context.scorers.crf.network import TRANSITION, Network, Reading, Sizes, State
from fstmorph.context.scorers.crf.tagging import TaggingCrf, Temperatures
from fstmorph.context.scorers.crf.ties import NO_VALUE, pairs_of
from fstmorph.context.scorers.crf.usage import Usage, codes_of
from fstmorph.context.scorers.crf.views import TagVectors, Views, blocks
from fstmorph.context.scorers.crf.vocabulary import Statistics, Vocabulary
from fstmorph.lattice.tying import Tie
from fstmorph.morphology import Candidate, LearnedMorphology
from fstmorph.runtime.backend import Backend
from fstmorph.runtime.cpu_backend import CpuBackend, log_softmax
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays, Bools, Floats, Ints, sizes_of
from fstmorph.runtime.quantizing import restored, shrunk

DESIGN = 2  # of the network, as a model's settings name it. Those with none are in `earlier/`.
LEAST_STRENGTH = 0.7  # in nats; a weaker tie isn't worth the larger lattice. A judgement.

# What the last step of a form's score sums, with weights that are fitted to held-out sentences. The last is the
# model's caution: log odds for leaving the lemma as it is, where the slot asks for no feature.
TERMS = ("network", "fit", *FEATURES, "caution")


class Calibration(NamedTuple):
    """How far the network is believed."""

    temperatures: Temperatures = Temperatures()
    weights: Sequence[float] = (1.0,) + (0.0,) * (len(TERMS) - 1)  # of `TERMS`


def form_terms(
    network: Network, state: State, slots: Ints, candidates: Candidates, features: Floats, is_free: Bools
) -> Floats:
    """Return [candidates, TERMS]. Each is of one of the `slots`, and `is_free` if that asks for no feature."""
    records = candidates.records
    scores = network.form_scores(state, slots, records["cues"], features, records["log_probability"])
    total, fit = map(network.backend.numpy, scores)
    return np.column_stack([total, fit, features, records["is_the_lemma"] * is_free])


class NetworkReader:
    """Runs one network on words as they are shown."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def read(self, batch: Batch, rows: Ints, lengths: Ints) -> Iterator[Views]:
        """Yield the views of the visible words, and then those of the slots, a block at a time."""
        network = self.network
        as_numpy = network.backend.numpy
        is_visible = batch.forms.shown[rows]
        reading = self._reading(batch, rows, lengths)
        for positions in blocks(np.flatnonzero(is_visible)):
            hidden, logits = network.as_visible(reading, positions)
            yield Views(positions, as_numpy(logits), as_numpy(network.chain.correction(hidden)))
        if is_visible.all():
            return
        all_slots = np.flatnonzero(~is_visible)
        context = network.context(reading, all_slots)
        for positions in blocks(all_slots):
            slots = network.as_slots(context, positions)
            corrections = as_numpy(network.chain.correction(slots.hidden))
            casing = log_softmax(as_numpy(slots.casing))
            yield Views(positions, as_numpy(slots.logits), corrections, casing, as_numpy(slots.states))

    def from_context(self, batch: Batch, rows: Ints, lengths: Ints) -> Floats:
        reading = self._reading(batch, rows, lengths)
        return self.network.backend.numpy(self.network.from_context(reading, np.arange(len(rows))))

    def _reading(self, batch: Batch, rows: Ints, lengths: Ints) -> Reading:
        words = self.network.words(batch, with_lemmas=bool(batch.lemmas.shown.any()))
        return self.network.read(words, rows, lengths)

    def tag_vectors(self) -> TagVectors:
        corrections, leaving, entering = map(self.network.backend.numpy, self.network.chain.tag_vectors())
        return TagVectors(corrections, leaving, entering, TRANSITION)


@frozen(eq=False)
class CrfScorer(TaggingCrf):
    """`networks` has the weights of each member of an ensemble."""

    sizes: Sizes
    networks: Sequence[Arrays]
    encoder: Encoder
    usage: Usage
    pretrained: Floats  # word vectors, after a row of zeros
    calibration: Calibration
    device: str = "cpu"

    reads_dictionary = True

    @property
    def knows_words(self) -> bool:
        return self.sizes.is_deep

    @property
    def temperatures(self) -> Temperatures:
        return self.calibration.temperatures

    @cached_property
    def readers(self) -> Sequence[NetworkReader]:
        return [NetworkReader(self._network(weights)) for weights in self.networks]

    def _network(self, weights: Arrays) -> Network:
        """Return a network in numpy for a CPU, or else in torch, which is imported only then."""

        def build(backend: Backend) -> Network:
            return Network(backend, self.sizes, self.encoder.tagset, self.pretrained)

        if self.device == "cpu":
            return build(CpuBackend(weights))
        from fstmorph.runtime.torch_backend import restored

        return restored(build, weights, self.device)

    def _states(self, scores: Scores, positions: Sequence[int]) -> Iterator[tuple[Network, State]]:
        """Yield each member of the ensemble with its state of these slots."""
        states = np.stack([scores.states[position] for position in positions])
        for reader, columns in zip(self.readers, np.hsplit(states, len(self.readers)), strict=True):
            yield reader.network, reader.network.state(reader.network.backend.array(columns))

    def form_scores(
        self, queries: Sequence[Query], scores: Scores, proposed: Mapping[int, Sequence[Candidate]]
    ) -> Floats | None:
        if not proposed:
            return None
        words = [word for query in queries for word in query.words]
        slots = np.arange(len(proposed)).repeat(sizes_of(proposed.values()))
        listed = list(chain.from_iterable(proposed.values()))
        tags = np.array([self.encoder.tagset.numbers.get(candidate.tag, -1) for candidate in listed])
        records = np.frombuffer(b"".join(self._describer.packed(listed)), RECORD)
        candidates = Candidates(np.array(list(proposed))[slots], tags, records)
        lengths = sizes_of([query.words for query in queries])
        features = candidates.features(codes_of([word.form or word.lemma for word in words]), lengths, self.usage)
        is_free = np.array([not words[position].tag.features for position in proposed])[slots]
        members = [
            form_terms(network, state, slots, candidates, features, is_free)
            for network, state in self._states(scores, list(proposed))
        ]
        return np.asarray((np.mean(members, axis=0) * np.array(self.calibration.weights)).sum(1))

    @cached_property
    def _describer(self) -> Describer:
        return Describer(self.encoder.vocabulary)

    def ties(self, queries: Sequence[Query], scores: Scores) -> list[Tie]:
        agreeing = self.readers[0].network.agreeing
        if len(scores.states) < 2 or not agreeing.names:
            return []
        has_feature = agreeing.values[scores.tags] != NO_VALUE  # [nodes, features]
        may_have_feature = np.logical_or.reduceat(has_feature, scores.trellis.node_starts[:-1])
        positions = np.array([slot for slot in sorted(scores.states) if may_have_feature[slot].any()], np.int64)
        firsts, seconds = pairs_of(positions, sizes_of([query.words for query in queries]))
        if not len(firsts):
            return []
        distances = positions[seconds] - positions[firsts]
        members = [
            network.backend.numpy(network.tie_strengths(state, firsts, seconds, distances))
            for network, state in self._states(scores, positions.tolist())
        ]
        strengths = (
            np.mean(members, axis=0) * may_have_feature[positions[firsts]] * may_have_feature[positions[seconds]]
        )
        strengths[strengths < LEAST_STRENGTH] = 0
        ties = []
        for pair in np.flatnonzero(strengths.any(1)).tolist():
            first, second = int(positions[firsts[pair]]), int(positions[seconds[pair]])
            first_tags, second_tags = (scores.tags[scores.trellis.nodes_at(end)] for end in (first, second))
            ties.append(Tie(first, second, agreeing.costs(first_tags, second_tags, strengths[pair])))
        return ties

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        vocabulary = self.encoder.vocabulary
        settings = {
            "design": DESIGN,
            "sizes": asdict(self.sizes),
            "networks": len(self.networks),
            "temperatures": self.temperatures._asdict(),
            "form_weights": dict(zip(TERMS, self.calibration.weights, strict=True)),
            "cues": vocabulary.cues,
            "keys": vocabulary.keys,
            "with_vectors": vocabulary.with_vectors,
        }
        arrays = self.encoder.statistics.to_arrays()
        arrays |= {f"usage.{name}": array for name, array in self.usage.to_arrays().items()}
        arrays["pretrained"] = self.pretrained
        for number, weights in enumerate(self.networks):
            arrays |= {f"network{number}.{name}": array for name, array in shrunk(weights).items()}
        return settings, arrays

    @staticmethod
    def from_data(
        settings: Mapping[str, Any], arrays: Arrays, morphology: LearnedMorphology, device: str = "cpu"
    ) -> "CrfScorer":
        """Return the scorer that `to_data` saved, or raise `ValueError` if its parts don't fit each other."""
        sizes = Sizes(**settings["sizes"])
        vocabulary = Vocabulary(settings["cues"], settings["keys"], settings["with_vectors"])
        statistics = Statistics.from_arrays(arrays, len(morphology.tagset))
        if settings["design"] != DESIGN or sizes.cues != len(vocabulary.cues):
            raise ValueError("the scorer doesn't fit its settings")
        scorer = CrfScorer(
            sizes,
            [restored(with_prefix(f"network{number}.", arrays)) for number in range(settings["networks"])],
            Encoder(vocabulary, statistics, morphology.tagset, Dictionary(morphology)),
            Usage.from_arrays(with_prefix("usage.", arrays)),
            arrays["pretrained"],
            Calibration(Temperatures(**settings["temperatures"]), [settings["form_weights"][term] for term in TERMS]),
            device,
        )
        if not scorer.readers:
            raise ValueError("the scorer has no network")
        return scorer


def with_prefix(prefix: str, arrays: Arrays) -> Arrays:
    """Return the arrays whose names start with the prefix, by the rest of their names."""
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
