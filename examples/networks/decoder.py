"""The model of decoder.cpp in PyTorch, statement for statement."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor
from weights import Model, Weights


@dataclass
class Config:
    vocabulary: int
    width: int
    hidden: int
    layers: int
    heads: int
    shared_heads: int
    prompt: int
    generated: int

    @property
    def head_width(self) -> int:
        return self.width // self.heads


SMALL = Config(96, 32, 48, 2, 4, 2, 7, 8)
LARGE = Config(16_000, 512, 1408, 8, 8, 4, 128, 32)
DTYPES = {"Float32": torch.float32, "BFloat16": torch.bfloat16, "Int8": torch.int8}


class Dense:
    def __init__(self, weights: Weights, outputs: int, inputs: int, dtype: torch.dtype) -> None:
        matrix = weights.filter([outputs, inputs])
        self.scales = None
        if dtype == torch.int8:
            self.scales = matrix.abs().amax(1) / 127
            matrix = (matrix / self.scales.unsqueeze(1)).round()
        self.matrix = matrix.to(dtype)

    def __call__(self, x: Tensor) -> Tensor:
        if self.scales is not None:
            return F.linear(x, self.matrix.float()) * self.scales
        return F.linear(x.to(self.matrix.dtype), self.matrix).float()


@dataclass
class Places:
    start: int
    end: int
    cosines: Tensor
    sines: Tensor

    def rotate(self, heads: Tensor) -> Tensor:
        low, high = heads.chunk(2, -1)
        cosines, sines = self.cosines, self.sines
        return torch.cat([low * cosines - high * sines, high * cosines + low * sines], -1)


class Layer:
    def __init__(self, c: Config, weights: Weights, dtype: torch.dtype) -> None:
        self.head_width = c.head_width
        self.attention_gains, self.mixing_gains = weights.gains(c.width), weights.gains(c.width)
        self.query = Dense(weights, c.width, c.width, dtype)
        self.key = Dense(weights, c.shared_heads * c.head_width, c.width, dtype)
        self.value = Dense(weights, c.shared_heads * c.head_width, c.width, dtype)
        self.output = Dense(weights, c.width, c.width, dtype)
        self.gate = Dense(weights, c.hidden, c.width, dtype)
        self.up = Dense(weights, c.hidden, c.width, dtype)
        self.down = Dense(weights, c.width, c.hidden, dtype)
        self.keys = torch.zeros(c.shared_heads, c.prompt + c.generated, c.head_width)
        self.values = torch.zeros_like(self.keys)

    def __call__(self, x: Tensor, places: Places) -> Tensor:
        x = x + self.attention(F.rms_norm(x, x.shape[1:], self.attention_gains), places)
        normed = F.rms_norm(x, x.shape[1:], self.mixing_gains)
        return x + self.down(F.silu(self.gate(normed)) * self.up(normed))

    def heads(self, x: Tensor) -> Tensor:
        return x.view(len(x), -1, self.head_width).transpose(0, 1)

    def attention(self, x: Tensor, places: Places) -> Tensor:
        self.keys[:, places.start : places.end] = places.rotate(self.heads(self.key(x)))
        self.values[:, places.start : places.end] = self.heads(self.value(x))
        mixed = F.scaled_dot_product_attention(
            places.rotate(self.heads(self.query(x))),
            self.keys[:, : places.end],
            self.values[:, : places.end],
            is_causal=len(x) > 1,
            enable_gqa=True,
        )
        return self.output(mixed.transpose(0, 1).flatten(1))


class Decoder:
    def __init__(self, c: Config, dtype: torch.dtype) -> None:
        weights = Weights()
        self.table = weights.uniform([c.vocabulary, c.width], 1)
        self.gains = weights.gains(c.width)
        self.head = Dense(weights, c.vocabulary, c.width, dtype)
        self.frequencies = 10_000 ** (-torch.arange(0, c.head_width, 2) / c.head_width)
        self.layers = [Layer(c, weights, dtype) for _ in range(c.layers)]

    def __call__(self, tokens: Tensor, start: int) -> Tensor:
        end = start + len(tokens)
        angles = torch.arange(start, end).unsqueeze(1) * self.frequencies
        places = Places(start, end, angles.cos(), angles.sin())
        x = F.embedding(tokens, self.table)
        for layer in self.layers:
            x = layer(x, places)
        return self.head(F.rms_norm(x[-1], x.shape[1:], self.gains))


def generate(decoder: Model, c: Config, scores: Tensor) -> Tensor:
    tokens: list[int] = []
    for i in range(c.generated):
        if i > 0:
            scores = decoder(torch.tensor(tokens[-1:]), c.prompt + i - 1)
        tokens.append(int(scores.argmax()))
    return torch.tensor(tokens)


def runs(large: bool, prepare: Callable[[Model], Model]) -> Iterator[tuple[str, Model]]:
    """What decoder.cpp checks and times, by name."""
    c = LARGE if large else SMALL
    for name, dtype in DTYPES.items():
        decoder = prepare(Decoder(c, dtype))
        read_prompt = partial(decoder, torch.arange(c.prompt) * 61 % c.vocabulary, 0)
        yield f"decoder, {name}, prompt", read_prompt
        yield f"decoder, {name}, tokens", partial(generate, decoder, c, read_prompt())
