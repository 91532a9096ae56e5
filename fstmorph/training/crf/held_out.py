"""Sentences that a network hasn't learned from. They pick its best epoch, and set how far it is believed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from fstmorph.context.scorers.crf.batch import buckets
from fstmorph.context.scorers.crf.network import Network
from fstmorph.context.scorers.crf.scorer import Calibration, form_terms
from fstmorph.context.scorers.crf.tagging import Temperatures
from fstmorph.context.scorers.crf.usage import Usage
from fstmorph.runtime.kernels import Bools, Floats, Ints, offsets
from fstmorph.training.crf.examples import Examples
from fstmorph.training.crf.losses import choice_loss, slots_of
from fstmorph.training.crf.proposals import Proposer, has_a_choice

BATCH_WORDS = 2000
MOST_WORDS = 30_000  # of a larger set, a sample is used
FEW_SLOTS = np.array([(1.0, 0.0, 0.1)])  # as `plan.MASKING`; it is how most sentences are asked
VISIBLE_TAGS = 16  # of a word, among which the right one is sought
FIRMNESS = 20.0  # how strongly a calibration is held to that of the network itself, as one over a variance
FITTING_STEPS = 60
LEAST_TAG_WEIGHT = 0.2  # keeps a temperature finite where the tags tell nothing


class Choices(NamedTuple):
    """The options of some held-out words. Those of one word stand together."""

    sizes: Ints  # [words]
    evidence: Floats  # [options, terms]; the first term is the log probability of the option's tag, or casing
    is_right: Bools  # [options]


class Trials(NamedTuple):
    """What a network makes of held-out words."""

    visible_tags: list[Choices]
    casings: list[Choices]
    forms: list[Choices]  # where any candidate with the right form is right
    tagged_forms: list[Choices]  # where it must have the right tag too


class HeldOut:
    """Masked sentences, which are the same each time that they are read."""

    def __init__(self, examples: Examples) -> None:
        random = np.random.default_rng(0)
        lengths = examples.lengths
        sample = random.permutation(len(lengths))
        sample = sample[offsets(lengths[sample])[:-1] < MOST_WORDS]
        self._words = int(lengths[sample].sum())
        order = sample[np.argsort(lengths[sample], kind="stable")]
        self._lessons = [
            examples.lesson(sentences, random, noise=None, masking=FEW_SLOTS)
            for sentences in buckets(order, lengths, BATCH_WORDS)
        ]

    @torch.no_grad()
    def slot_accuracy(self, *networks: Network) -> float:
        """Return how often a word's best tag is right when it is read as a slot, by one network or an ensemble."""
        hits = []
        for lesson in self._lessons:
            logits = [network.backend.numpy(slots_of(network, lesson)[1].logits) for network in networks]
            best_tags = np.mean(logits, axis=0).argmax(1)
            hits.append((best_tags == lesson.tags)[lesson.has_lemma])
        return float(np.concatenate(hits).mean())

    def is_clearly_worse(self, accuracy: float, than: float) -> bool:
        """Return whether one slot accuracy is below another by more than chance would have it on so many words."""
        return accuracy < than - 0.5 / math.sqrt(self._words)

    @torch.no_grad()
    def trials(self, network: Network, proposer: Proposer, usage: Usage) -> Trials:
        trials = Trials([], [], [], [])
        for lesson in self._lessons:
            reading, slots = slots_of(network, lesson)
            visible = network.as_visible(reading, lesson.positions)
            best = visible.logits.log_softmax(1).topk(min(VISIBLE_TAGS, visible.logits.shape[1]))
            is_right = (best.indices.cpu().numpy() == lesson.tags[:, None]) & lesson.batch.forms.shown[:, None]
            positions = lesson.positions.repeat(is_right.shape[1])
            trials.visible_tags.append(
                _choices(positions, network.backend.numpy(best.values).reshape(-1, 1), is_right.ravel())
            )

            of_casings = network.backend.numpy(slots.casing.log_softmax(1))
            is_right = lesson.casings & lesson.has_lemma[:, None]
            positions = lesson.positions.repeat(is_right.shape[1])
            trials.casings.append(_choices(positions, of_casings.reshape(-1, 1), is_right.ravel()))

            log_probabilities = network.backend.numpy(slots.logits.log_softmax(1))
            candidates, has_right_form, has_right_tag = proposer.propose(
                lesson, log_probabilities, lesson.has_lemma, is_counted=False
            )
            positions, tags, _ = candidates
            if len(positions):
                features = candidates.features(lesson.shown_codes, lesson.lengths, usage)
                is_free = np.ones(len(tags), np.bool_)
                terms = form_terms(network, network.state(slots.states), positions, candidates, features, is_free)
                evidence = np.column_stack([log_probabilities[positions, tags], terms])
                trials.forms.append(_choices(positions, evidence, has_right_form))
                trials.tagged_forms.append(_choices(positions, evidence, has_right_form & has_right_tag))
        return trials


def _choices(positions: Ints, evidence: Floats, is_right: Bools) -> Choices:
    is_kept = has_a_choice(positions, is_right)
    return Choices(np.unique(positions[is_kept], return_counts=True)[1], evidence[is_kept], is_right[is_kept])


def calibration_for(all_trials: Sequence[Trials]) -> Calibration:
    """Return the temperatures and weights under which the held-out answers are likeliest (after Guo et al. 2017)."""
    [visible_weight] = _fitted([choices for trials in all_trials for choices in trials.visible_tags], [1.0])
    [casing_weight] = _fitted([choices for trials in all_trials for choices in trials.casings], [1.0])
    of_slots = [choices for trials in all_trials for choices in trials.forms + trials.tagged_forms]
    slot_weight, *form_weights = _fitted(of_slots, [1.0, *Calibration().weights])
    temperatures = (
        round(1 / max(weight, LEAST_TAG_WEIGHT), 3) for weight in (visible_weight, slot_weight, casing_weight)
    )
    return Calibration(Temperatures(*temperatures), [round(weight, 3) for weight in form_weights])


def _fitted(all_choices: Sequence[Choices], usual: list[float]) -> list[float]:
    """Return the weights of the evidence that make the right options likeliest. Few choices leave them as `usual`."""
    if not any(len(choices.sizes) for choices in all_choices):
        return usual
    sizes, evidence, is_right = (torch.from_numpy(np.concatenate(arrays)) for arrays in zip(*all_choices, strict=True))
    evidence = evidence.double()
    groups = torch.repeat_interleave(sizes)
    start = torch.tensor(usual, dtype=torch.float64)
    weights = start.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=FITTING_STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = choice_loss(evidence @ weights, groups, is_right) + FIRMNESS / 2 * ((weights - start) ** 2).sum()
        torch.autograd.backward(total)
        return total

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    return weights.tolist()
