"""The inflector's network as it is trained, on whole sequences of actions. `search` runs it step by step.

Shapes: B words, L letters in the longest lemma with its edge, A actions in the longest sequence.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fstmorph.morphology.inflector.actions import COPY, STEP, WRITE
from fstmorph.runtime.networks import Dropout


class Network(nn.Module):
    def __init__(self, letters: int, parts: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        half = width // 2
        self.letters = nn.Embedding(letters, half)
        self.rightward = nn.LSTM(half, half, batch_first=True)
        self.leftward = nn.LSTM(half, half, batch_first=True)
        self.attended = nn.Linear(3 * half, width)
        self.actions = nn.Embedding(WRITE + letters, width)
        self.tag = nn.Linear(parts, 2 * width)
        self.decoder = nn.LSTM(width, width, batch_first=True)
        self.mix = nn.Linear(width, width)
        self.output = nn.Linear(width, WRITE + letters)
        self.dropout = Dropout(dropout)
        for weight in (self.letters.weight, self.actions.weight):
            nn.init.normal_(weight, std=0.5)
        nn.init.normal_(self.tag.weight, std=0.2)

    def forward(self, lemmas: Tensor, lengths: Tensor, parts: Tensor, actions: Tensor) -> Tensor:
        """Logits [B, A, actions] for each action, given those before it."""
        rows = torch.arange(len(lemmas), device=lemmas.device)[:, None] * lemmas.shape[1]
        mirror = rows + (lengths[:, None] - 1 - torch.arange(lemmas.shape[1], device=lemmas.device)).clamp(min=0)
        letters = self.dropout(self.letters(lemmas))
        leftward = _rows(self.leftward(_rows(letters, mirror))[0], mirror)
        states = self.attended(self.dropout(torch.cat([letters, self.rightward(letters)[0], leftward], dim=2)))
        before = functional.pad(actions[:, :-1], (1, 0))
        pointers = ((before == COPY) | (before == STEP)).cumsum(1)
        early, late = self.tag(parts)[:, None].chunk(2, dim=2)
        inputs = _rows(states, rows + pointers) + self.actions(before) + early
        hidden = self.decoder(self.dropout(inputs))[0]
        logits: Tensor = self.output(self.dropout(hidden + functional.relu(self.mix(hidden) + late)))
        return logits


def _rows(values: Tensor, places: Tensor) -> Tensor:
    return functional.embedding(places, values.flatten(0, 1))
