"""The inflector's network as it is trained, on whole sequences of actions.

`morphology.inflector.ensemble` runs the same network step by step, and finds each weight by its layer's name here.

Shapes: B words, L letters in the longest source with its edge, A actions in the longest sequence, W the width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fstmorph.morphology.inflector.actions import COPY, END, STEP, WRITE
from fstmorph.runtime.networks import Dropout

# The standard deviations of the first weights. These are judgements.
EMBEDDING_SPREAD = 0.5
TAG_SPREAD = 0.2


class Network(nn.Module):
    """Two LSTMs read the source, and a third picks each action from the letter under the pointer and the tags."""

    def __init__(self, letter_count: int, condition_size: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        half = width // 2
        action_count = WRITE + letter_count
        self.letters = nn.Embedding(letter_count, half)
        self.rightward = nn.LSTM(half, half, batch_first=True)
        self.leftward = nn.LSTM(half, half, batch_first=True)
        self.attended = nn.Linear(3 * half, width)  # from a letter's embedding and both LSTMs' outputs there
        self.actions = nn.Embedding(action_count, width)
        self.tag = nn.Linear(condition_size, 2 * width)  # one half goes in before the decoder, and one after it
        self.decoder = nn.LSTM(width, width, batch_first=True)
        self.mix = nn.Linear(width, width)
        self.output = nn.Linear(width, action_count)
        self.dropout = Dropout(dropout)
        nn.init.normal_(self.letters.weight, std=EMBEDDING_SPREAD)
        nn.init.normal_(self.actions.weight, std=EMBEDDING_SPREAD)
        nn.init.normal_(self.tag.weight, std=TAG_SPREAD)

    def forward(self, sources: Tensor, lengths: Tensor, conditions: Tensor, actions: Tensor) -> Tensor:
        """Return the logits [B, A, actions] for each of `actions` [B, A], given those before it."""
        letter_vectors = self._encode(sources, lengths)
        last_actions = functional.pad(actions[:, :-1], (1, 0), value=END)
        pointers = ((last_actions == COPY) | (last_actions == STEP)).cumsum(1)
        tag_before_decoder, tag_after_decoder = self.tag(conditions)[:, None].chunk(2, dim=2)
        inputs = _at_positions(letter_vectors, pointers) + self.actions(last_actions) + tag_before_decoder
        hidden, _ = self.decoder(self.dropout(inputs))
        mixed = functional.relu(self.mix(hidden) + tag_after_decoder)
        logits: Tensor = self.output(self.dropout(hidden + mixed))
        return logits

    def _encode(self, sources: Tensor, lengths: Tensor) -> Tensor:
        """Return [B, L, W]: a vector for each letter of `sources` [B, L], which has seen the whole of its word."""
        # These positions reverse each word, and leave its padding at the end.
        mirrored = (lengths[:, None] - 1 - torch.arange(sources.shape[1], device=sources.device)).clamp(min=0)
        letters = self.dropout(self.letters(sources))
        reversed_leftward, _ = self.leftward(_at_positions(letters, mirrored))
        leftward = _at_positions(reversed_leftward, mirrored)
        rightward, _ = self.rightward(letters)
        vectors: Tensor = self.attended(self.dropout(torch.cat([letters, rightward, leftward], dim=2)))
        return vectors


def _at_positions(vectors: Tensor, positions: Tensor) -> Tensor:
    """Return [B, N, W]: from each word's `vectors` [B, L, W], those at its `positions` [B, N]."""
    words, length, _ = vectors.shape
    word_starts = torch.arange(words, device=vectors.device)[:, None] * length
    return functional.embedding(word_starts + positions, vectors.flatten(0, 1))
