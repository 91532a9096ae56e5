"""A trained inflector: beam search over actions, for many words at once.

A hypothesis is a sequence of actions for one task. At each step every hypothesis is extended by every action, the
networks' probabilities are averaged, and each task keeps its best few. Sequences that end in the same form add up.

Shapes: K networks, H hypotheses.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from fstmorph.morphology.inflector.actions import COPY, EDGE, END, FIRST_LETTER, STEP, WRITE, Letters, decomposed
from fstmorph.morphology.inflector.network import Network
from fstmorph.morphology.inflector.sources import Task, condition_size, conditions
from fstmorph.runtime.cpu_backend import CpuBackend, CpuLstm, LstmState
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays, Floats, Ints, are_first, numbered, sizes_of
from fstmorph.runtime.unicode import normalize

# These are judgements.
BEAM = 5  # hypotheses that a task keeps at each step, and forms that it gets
MARGIN = 6.0  # a hypothesis this many nats behind the best is dropped
BATCH_TASKS = 256  # searched together

MOST_WRITES = 48  # letters in a form that aren't copied: a safety bound, so that every search ends
TINY_PROBABILITY = 1e-38  # keeps a logarithm finite in float32

Forms = dict[str, float]  # with their probabilities, best first


@frozen(eq=False)
class Inflector:
    """The trained networks, with the letters and the parts of tags that they know.

    Each of the `weights` has a first axis for the networks.
    """

    letters: Letters
    parts: list[str]
    weights: Arrays

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        return {"letters": self.letters.characters, "parts": self.parts}, self.weights

    @staticmethod
    def from_data(settings: Mapping[str, Any], weights: Arrays) -> "Inflector":
        return Inflector(Letters(settings["letters"]), settings["parts"], weights)

    @cached_property
    def networks(self) -> list[Network]:
        count, _, width = self.weights["actions.weight"].shape
        members = [{name: stacked[number] for name, stacked in self.weights.items()} for number in range(count)]
        return [Network(CpuBackend(saved), len(self.letters), condition_size(self.parts), width) for saved in members]

    def inflect(self, tasks: Sequence[Task], beam: int = BEAM) -> list[Forms]:
        """Return at least one form for each task, and none empty. Unknown features are left aside."""
        # Sorting gives a batch words of about one length, and the tasks of one word.
        order = sorted(range(len(tasks)), key=lambda index: (len(tasks[index].source), tasks[index].source))
        forms_by_index: dict[int, Forms] = {}
        for start in range(0, len(order), BATCH_TASKS):
            batch = order[start : start + BATCH_TASKS]
            search = _BeamSearch(self, [tasks[index] for index in batch], beam)
            forms_by_index.update(zip(batch, search.run(), strict=True))
        return [forms_by_index[index] or {task.source: 1.0} for index, task in enumerate(tasks)]


class _Hypotheses(NamedTuple):
    """The unfinished hypotheses of all tasks. Each field has an item for each, and those of a task stand together."""

    tasks: Ints
    pointers: Ints  # into the task's source
    last_actions: Ints
    scores: Floats  # log probabilities
    written: list[str]
    states: list[LstmState]  # of each network's decoder


class _BeamSearch:
    """One search for the forms of a batch of tasks."""

    def __init__(self, inflector: Inflector, tasks: Sequence[Task], beam: int) -> None:
        self._networks = inflector.networks
        self._decoders = [cast(CpuLstm, network.decoder) for network in self._networks]
        self._letters = inflector.letters
        self._beam = beam
        self._sources = [decomposed(task.source) for task in tasks]
        self._lengths = sizes_of(self._sources)
        words, self._word_of_task = numbered(self._sources)
        encoded = [self._letters.encode_source(word) for word in words]
        sizes = sizes_of(encoded)
        padded = np.array([word + [EDGE] * (sizes.max() - len(word)) for word in encoded])
        task_conditions = conditions(tasks, inflector.parts)
        self._encodings = [network.encode(padded, sizes, task_conditions) for network in self._networks]
        self._forms: list[defaultdict[str, float]] = [defaultdict(float) for _ in tasks]
        self._best_finished = np.full(len(tasks), -np.inf)  # each task's best score that has given a form

    def run(self) -> list[Forms]:
        """Return each task's best forms. It has none if all its hypotheses wrote only spaces or nothing."""
        hypotheses = self._empty_hypotheses()
        for step in range(self._lengths.max() + MOST_WRITES + 1):
            scores, states = self._score_actions(hypotheses, step)
            hypotheses = self._extend(hypotheses, scores, states)
            if not hypotheses.written:
                break
        return [_likeliest(forms, self._beam) for forms in self._forms]

    def _empty_hypotheses(self) -> _Hypotheses:
        """Return the beam at the start: one hypothesis for each task, which has written nothing."""
        count = len(self._sources)
        return _Hypotheses(
            tasks=np.arange(count),
            pointers=np.zeros(count, np.int64),
            last_actions=np.full(count, END),
            scores=np.zeros(count),
            written=[""] * count,
            states=[decoder.start(count) for decoder in self._decoders],
        )

    def _score_actions(self, hypotheses: _Hypotheses, step: int) -> tuple[Floats, list[LstmState]]:
        """Return [H, actions], each hypothesis's score after each action, and the decoders' new states.

        An action that can't be taken has the score -inf.
        """
        tasks = hypotheses.tasks
        words = self._word_of_task[tasks]
        states = []
        members = []
        for network, decoder, encoding, state in zip(
            self._networks, self._decoders, self._encodings, hypotheses.states, strict=True
        ):
            inputs = network.decoder_inputs(encoding, tasks, words, hypotheses.pointers, hypotheses.last_actions)
            states.append(decoder.step(inputs, state))
            members.append(network.action_logits(encoding, tasks, states[-1].hidden))
        logits = np.stack(members)
        letters_left = self._lengths[tasks] - hypotheses.pointers
        writes_made = step - hypotheses.pointers  # every other action moved the pointer
        _forbid_actions(logits, letters_left, writes_made)

        weights = np.exp(logits - logits.max(2, keepdims=True))
        probabilities = (weights / weights.sum(2, keepdims=True)).mean(0)
        scores = hypotheses.scores[:, None] + np.log(probabilities + TINY_PROBABILITY)
        return np.where(np.isfinite(logits[0]), scores, -np.inf), states

    def _extend(self, hypotheses: _Hypotheses, action_scores: Floats, states: list[LstmState]) -> _Hypotheses:
        """Take each task's best actions. Record the hypotheses that end, and return the others."""
        parents, actions = self._best_actions(action_scores, hypotheses.tasks)
        has_ended = actions == END
        for parent in parents[has_ended].tolist():
            self._record(hypotheses.tasks[parent], hypotheses.written[parent], action_scores[parent, END])

        parents = parents[~has_ended]
        actions = actions[~has_ended]
        pointers = hypotheses.pointers[parents]
        return _Hypotheses(
            tasks=hypotheses.tasks[parents],
            pointers=np.where(actions < WRITE, pointers + 1, pointers),
            last_actions=actions,
            scores=action_scores[parents, actions],
            written=self._written_after(hypotheses, parents, actions),
            states=[state.take(parents) for state in states],
        )

    def _best_actions(self, action_scores: Floats, tasks: Ints) -> tuple[Ints, Ints]:
        """Return the rows and columns of the scores [H, actions] that are among their task's best, task by task."""
        best_by_task = self._best_finished.copy()
        np.maximum.at(best_by_task, tasks, action_scores.max(1))
        parents, actions = np.nonzero(action_scores > best_by_task[tasks, None] - MARGIN)
        order = np.lexsort((-action_scores[parents, actions], tasks[parents]))
        kept = order[are_first(tasks[parents[order]], self._beam)]
        return parents[kept], actions[kept]

    def _written_after(self, hypotheses: _Hypotheses, parents: Ints, actions: Ints) -> list[str]:
        """Return what each parent has written once it has taken its action."""
        tasks = hypotheses.tasks.tolist()
        pointers = hypotheses.pointers.tolist()
        written = []
        for parent, action in zip(parents.tolist(), actions.tolist(), strict=True):
            text = hypotheses.written[parent]
            if action == COPY:
                text += self._sources[tasks[parent]][pointers[parent]]
            elif action >= WRITE:
                text += self._letters[action - WRITE]
            written.append(text)
        return written

    def _record(self, task: int, written: str, score: float) -> None:
        """Add a finished hypothesis to its task's forms, unless it is blank."""
        if form := normalize(written).strip():
            self._forms[task][form] += float(np.exp(score))
            self._best_finished[task] = max(self._best_finished[task], score)


def _forbid_actions(logits: Floats, letters_left: Ints, writes_made: Ints) -> None:
    """Set the logits [K, H, actions] of the actions that can't be taken to -inf."""
    logits[:, letters_left == 0, COPY : STEP + 1] = -np.inf
    logits[:, letters_left > 0, END] = -np.inf
    logits[:, :, WRITE : WRITE + FIRST_LETTER] = -np.inf  # an unknown letter or an edge can't be written
    logits[:, writes_made >= MOST_WRITES, WRITE:] = -np.inf


def _likeliest(forms: Mapping[str, float], count: int) -> Forms:
    best_first = sorted(forms, key=lambda form: -forms[form])
    return {form: forms[form] for form in best_first[:count]}
