"""The model of cnn.cpp in PyTorch, statement for statement."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor
from weights import Model, Weights


@dataclass
class Config:
    side: int
    channels: int
    blocks_per_stage: int
    classes: int


SMALL = Config(45, 4, 1, 10)
LARGE = Config(224, 64, 2, 1000)
BATCHES = {
    "cnn, 1 image": (1, torch.contiguous_format),
    "cnn, 1 image, channels last": (1, torch.channels_last),
    "cnn, 8 images, channels last": (8, torch.channels_last),
}


class Filter:
    def __init__(self, weights: Weights, inputs: int, outputs: int, side: int, stride: int) -> None:
        self.kernel = weights.filter([outputs, inputs, side, side])
        self.means, self.variances = weights.uniform([outputs], 0.25), weights.gains(outputs)
        self.gains, self.biases = weights.gains(outputs), weights.uniform([outputs], 0.25)
        self.stride = stride

    def __call__(self, x: Tensor) -> Tensor:
        sums = F.conv2d(x, self.kernel, None, self.stride, self.kernel.shape[2] // 2)
        return F.batch_norm(sums, self.means, self.variances, self.gains, self.biases)


class Block:
    def __init__(self, weights: Weights, inputs: int, outputs: int) -> None:
        self.first = Filter(weights, inputs, outputs, 3, outputs // inputs)
        self.second = Filter(weights, outputs, outputs, 3, 1)
        self.shortcut = Filter(weights, inputs, outputs, 1, 2) if outputs != inputs else None

    def __call__(self, x: Tensor) -> Tensor:
        return F.relu(
            self.second(F.relu(self.first(x))) + (self.shortcut(x) if self.shortcut else x)
        )


class Network:
    def __init__(self, c: Config) -> None:
        weights = Weights()
        self.stem = Filter(weights, 3, c.channels, 7, 2)
        self.head = weights.filter([c.classes, 8 * c.channels])
        self.biases = weights.uniform([c.classes], 0.25)
        widths = [factor * c.channels for factor in (1, 2, 4, 8) for _ in range(c.blocks_per_stage)]
        self.blocks = [Block(weights, *pair) for pair in pairwise([c.channels, *widths])]

    def __call__(self, images: Tensor) -> Tensor:
        x = F.max_pool2d(F.relu(self.stem(images)), 3, 2, 1)
        for block in self.blocks:
            x = block(x)
        return F.linear(F.adaptive_avg_pool2d(x, 1).flatten(1), self.head, self.biases)


def runs(large: bool, prepare: Callable[[Model], Model]) -> Iterator[tuple[str, Model]]:
    """What cnn.cpp checks and times, by name."""
    c = LARGE if large else SMALL
    for name, (count, memory_format) in BATCHES.items():
        images = Weights().uniform([count, 3, c.side, c.side], 2)
        yield name, partial(prepare(Network(c)), images.contiguous(memory_format=memory_format))
