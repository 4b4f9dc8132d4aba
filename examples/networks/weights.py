"""Made-up weights, with the same bits as those of weights.hpp."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

Model = Callable[..., Tensor]

PRIME = 2_147_483_647


class Weights:
    def __init__(self) -> None:
        self.drawn = 0

    def uniform(self, sizes: list[int], spread: float, center: float = 0) -> Tensor:
        place = torch.arange(self.drawn, self.drawn + math.prod(sizes))
        self.drawn += len(place)
        hashed = ((place * 48_271 % PRIME).square() % PRIME + place).square() % PRIME
        return ((hashed % 4096 - 2047.5) / 2048 * spread + center).view(sizes)

    def filter(self, sizes: list[int]) -> Tensor:
        return self.uniform(sizes, math.sqrt(3 / math.prod(sizes[1:])))

    def gains(self, count: int) -> Tensor:
        return self.uniform([count], 0.25, 1)
