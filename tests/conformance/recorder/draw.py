"""Random sizes, layouts and element values."""

import math
from collections.abc import Callable
from random import Random

import torch
from torch import Tensor

from ops import Number

Fill = Callable[[int], Number]  # storage position -> value
LAYOUTS = "contiguous permuted permuted channels_last sliced sliced expanded overlapping".split()


def sizes(rng: Random, rank: int | None = None, limit: int = 36, empty: float = 0.06) -> list[int]:
    rank = rng.choice([0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5]) if rank is None else rank
    while math.prod(result := [rng.choice([1, 2, 2, 3, 3, 4, 5]) for _ in range(rank)]) > limit:
        pass
    if rank and rng.random() < empty:
        result[rng.randrange(rank)] = 0
    return result


def broadcastable(rng: Random, full: list[int]) -> list[int]:
    """Sizes that broadcast to `full`."""
    if rng.random() < 0.55:
        return list(full)
    tail = full[rng.choice([0, 0, rng.randint(0, len(full))]) :]
    return [1 if rng.random() < 0.3 else n for n in tail]


def dim(rng: Random, rank: int, wrong: float = 0.0) -> int:
    """A dimension in either spelling; with probability `wrong`, one that is out of range."""
    rank = max(rank, 1)
    return rng.choice([rank, -rank - 1]) if rng.random() < wrong else rng.randrange(-rank, rank)


def strides(rng: Random, shape: list[int], kind: str) -> list[int]:
    rank = len(shape)
    if kind == "overlapping":
        return [rng.choice([1, 1, 2, 3]) for _ in shape]
    order = list(range(rank))  # slowest first
    if kind == "channels_last" and rank > 2:
        order.append(order.pop(1))
    elif kind == "permuted" or (kind != "contiguous" and rng.random() < 0.6):
        rng.shuffle(order)
    odd = rng.sample(order, min(rank, rng.choice([1, 1, 2])))
    result, step = [0] * rank, 1
    for d in reversed(order):
        if kind == "expanded" and d in odd:
            continue
        result[d] = step * (2 if kind == "sliced" and d in odd else 1)
        step = result[d] * max(shape[d], 1)
    if rng.random() < 0.15:  # nothing constrains the stride of a dimension of size 1
        result = [
            rng.choice([0, 1, 2, 7, 50]) if n == 1 else s
            for n, s in zip(shape, result, strict=True)
        ]
    return result


def ramp(dtype: torch.dtype, start: int = 1) -> Fill:
    """Small positive values that tell positions apart and compress well."""
    return (lambda i: (i + start) % 3 != 0) if dtype == torch.bool else lambda i: start + i % 59


def small(rng: Random, dtype: torch.dtype) -> Fill:
    """Values of either sign, most of which make floating-point arithmetic round."""

    def fill(_: int) -> Number:
        if dtype.is_complex:
            return complex(rng.randint(-30, 30) / 10, rng.randint(-30, 30) / 10)
        if dtype.is_floating_point:
            return rng.randint(-40, 40) / 10
        return rng.random() < 0.5 if dtype == torch.bool else rng.randint(-9 * dtype.is_signed, 9)

    return fill


def strided(
    shape: list[int], steps: list[int], offset: int, dtype: torch.dtype, fill: Fill
) -> Tensor:
    span = 0 if 0 in shape else 1 + sum((n - 1) * s for n, s in zip(shape, steps, strict=True))
    storage = torch.tensor([fill(i) for i in range(offset + span)], dtype=dtype)
    return storage.as_strided(shape, steps, offset)


def tensor(
    rng: Random, shape: list[int], dtype: torch.dtype, fill: Fill | None = None, kind: str = ""
) -> Tensor:
    steps = strides(rng, shape, kind or rng.choice(LAYOUTS))
    return strided(shape, steps, rng.choice([0, 0, 0, 1, 3]), dtype, fill or ramp(dtype))


def edges(dtype: torch.dtype, many: bool) -> list[Number]:
    """Awkward values; without `many`, few enough to try in all pairs."""
    if dtype == torch.bool:
        return [False, True]
    if not dtype.is_floating_point:
        info = torch.iinfo(dtype)
        values = [0, 1, -1, 2, -7, info.bits - 1, info.bits, info.min, info.max]
        values += [info.min + 1, info.max - 1, 127, 128, 255, 256, 2049, 65520, 2**24 + 1] * many
        return [x for x in values if info.min <= x <= info.max]
    info = torch.finfo(dtype)
    values = [math.nan, math.inf, -math.inf, 0.0, -0.0, 1.0, -1.0, -2.5, info.max]
    values += [info.tiny * info.eps]
    if many:
        values += [info.tiny, -info.tiny / 4, -info.max, info.eps, -info.eps, 1 + info.eps]
        values += [1 - info.eps / 2, 0.5 - info.eps / 4, 1 / info.eps + 1, 0.5 / info.eps + 0.5]
        values += [0.5, -0.5, 1.5, 2.0, 2.5, -3.0, math.pi, math.pi / 2, 1e-4, 10.0, 19.5, 20.5]
        values += [-20.0, 88.5, 89.0, -87.0, -100.0, 709.5, -740.0, 12345.0, 1e10, -1e22]
    return values


def wide(rng: Random, dtype: torch.dtype) -> Number:
    """A value with random low bits and a magnitude drawn from several scales."""
    if dtype == torch.bool:
        return rng.random() < 0.5
    if dtype.is_complex:
        return complex(rng.uniform(-4, 4), rng.uniform(-4, 4))
    if dtype.is_floating_point:
        return rng.uniform(-0.6, 1) * rng.choice([1e-3, 1, 1, 1, 4, 4, 30, 1000])
    info = torch.iinfo(dtype)
    bound = rng.choice([8, 8, 100, info.max])
    return rng.randint(max(info.min, -bound), bound)


def image_layout(rng: Random) -> str:
    return rng.choice(["contiguous", "contiguous", "channels_last", "channels_last", ""])


def per_dimension(rng: Random, space: int, values: list[int]) -> int | list[int]:
    """One integer or a list of them, and seldom one that is out of range."""
    if rng.random() < 0.01:
        return min(values) - 1
    return rng.choice(values) if rng.random() < 0.5 else rng.choices(values, k=space)
