"""A short cut for agreement: a word attends to its neighbours, and the tags that share their features gain.

An LSTM has to learn this for each value of each feature, which a small corpus cannot teach.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fstmorph.context.scorers.crf.batch import neighbours_of
from fstmorph.context.scorers.crf.sizes import HEADS, KEY
from fstmorph.runtime.kernels import Ints


@dataclass(frozen=True, slots=True)
class Neighbours:
    """The words within `reach` on both sides of each of W words. `absent` marks places outside its sentence."""

    keys: Tensor  # [W, 2 * reach, KEY]
    features: Tensor  # [W, 2 * reach, parts]
    absent: Tensor  # [W, 2 * reach]

    @staticmethod
    def of(keys: Tensor, features: Tensor, lengths: Ints, reach: int) -> "Neighbours":
        index, mask = (
            torch.as_tensor(array, device=keys.device) for array in neighbours_of(np.arange(len(keys)), lengths, reach)
        )
        return Neighbours(functional.embedding(index, keys.float()), functional.embedding(index, features), mask)


class Attention(nn.Module):
    """Attention from a slot to its neighbours, which starts with a preference for the nearest."""

    def __init__(self, hidden: int, parts: int, reach: int) -> None:
        super().__init__()
        self.query = nn.Linear(hidden, HEADS * (KEY + 2 * reach + 1))
        self.gain = nn.Linear(hidden, HEADS * parts)
        distances = torch.cat([torch.arange(reach, 0, -1), torch.arange(1, reach + 1), torch.ones(1)])
        self.nearness = nn.Parameter(-distances.log().repeat(HEADS, 1) * 1.5)

    def forward(self, hidden: Tensor, near: Neighbours) -> Tensor:
        """[W, parts], what each feature adds to a tag's score. The last place attended to is no word at all."""
        query = self.query(hidden).float().view(len(hidden), HEADS, -1)
        by_word = (query[:, :, None, :KEY] * near.keys[:, None]).sum(3) / KEY**0.5
        logits = functional.pad(by_word.masked_fill(near.absent[:, None], -1e4), (0, 1)) + query[:, :, KEY:]
        with torch.autocast("cpu", enabled=False):  # such small products are slow in half precision
            attended: Tensor = (logits + self.nearness).softmax(2)[:, :, :-1] @ near.features
        gains: Tensor = 2 + 2 * self.gain(hidden).view(attended.shape)
        return (gains * attended).sum(1)
