"""Training the inflector on words, with their aligned actions as the answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch.nn import functional

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.inflector.search import Inflector
from fstmorph.morphology.inflector.sources import LONGEST, conditions
from fstmorph.runtime.networks import find_device
from fstmorph.training.inflector.examples import PADDING, Examples
from fstmorph.training.inflector.network import Network
from fstmorph.training.optimizing import Optimizer, half_precision, seeded

MOST_WORDS = 50_000
LONG_RUN = 1300  # steps that pay for compiling half precision
LEARNING_RATE, WARM_UP_STEPS, LABEL_SMOOTHING = 9e-3, 40, 0.1


@dataclass(frozen=True, slots=True)
class Plan:
    width: int
    batch: int
    steps: int
    networks: int
    dropout: float
    decay: float
    scrambled: float

    @staticmethod
    def for_words(words: int, in_full: bool, epochs: int | None) -> "Plan":
        """Beside a scorer the inflector matters little, as a corpus's lexicon has most words, so it gets less time."""

        def by_size(*values: float) -> float:
            return float(np.interp(np.log10(words), (1, 2, 3, 4, 4.7), values))

        width = 32 * round(by_size(2, 3, 4, 6, 6) if in_full else by_size(2, 2, 3, 4, 4))
        batch = round(by_size(10, 25, 32, 80, 96) if in_full else by_size(10, 25, 40, 64, 64))
        steps = round(by_size(100, 400, 1200, 5000, 6000) if in_full else by_size(60, 200, 500, 1600, 2000))
        return Plan(
            width,
            batch,
            min(steps, epochs * (words // batch + 1)) if epochs else steps,
            round(by_size(1, 4, 3, 1, 1)) if in_full else round(np.interp(words, (20, 100, 600, 1000), (1, 3, 3, 1))),
            dropout=by_size(0.3, 0.3, 0.25, 0.15, 0.1),
            decay=by_size(0.4, 0.4, 0.4, 0.2, 0.1),
            scrambled=by_size(0.4, 0.4, 0.25, *((0.2, 0.1) if in_full else (0.1, 0.05))),
        )


def fit(
    entries: Sequence[Entry],
    *,
    in_full: bool,
    with_relatives: bool,
    seed: int,
    device: str,
    epochs: int | None,
    report: Callable[[float], None],
) -> Inflector | None:
    """None if there is no word to learn from."""
    words = [
        own for own in entries if any(map(str.isalpha, own.lemma)) and max(len(own.lemma), len(own.form)) <= LONGEST
    ]
    if not words:
        return None
    random = np.random.default_rng(seed)
    chosen = [words[index] for index in random.permutation(len(words))[:MOST_WORDS]]
    examples = Examples(chosen, random, with_relatives)
    plan, place, trained = Plan.for_words(len(words), in_full, epochs), find_device(device), []
    inputs = conditions([], examples.parts).shape[1]
    with seeded(seed, place):
        for number in range(plan.networks):
            network = Network(len(examples.letters), inputs, plan.width, plan.dropout).to(place)
            optimizer = Optimizer(network, plan.decay)
            for step, batch in enumerate(islice(examples.batches(plan.batch, plan.scrambled), plan.steps)):
                *given, actions = (torch.as_tensor(own, device=place) for own in batch)
                with half_precision(place, plan.steps >= LONG_RUN):
                    logits = network(*given, actions.clamp(min=0)).flatten(0, 1).float()
                loss = functional.cross_entropy(
                    logits, actions.flatten(), ignore_index=PADDING, label_smoothing=LABEL_SMOOTHING
                )
                optimizer.step(loss, LEARNING_RATE * min((step + 1) / WARM_UP_STEPS, 1, 1.3 * (1 - step / plan.steps)))
                report((number + step / plan.steps) / plan.networks)
            trained.append({name: own.half().cpu().numpy() for name, own in network.state_dict().items()})
    weights = {name: np.stack([own[name] for own in trained]) for name in trained[0]}
    return Inflector(examples.letters, examples.parts, weights)
