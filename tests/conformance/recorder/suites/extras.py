"""The reductions and structure ops that are made of others."""

import math
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

import composite
import draw
from case import Case, Num, Unfit
from ops import COMPLEX, FLOATS, MAIN, REAL
from suites import Plan
from tolerance import Expected, extended, from_numpy, to_numpy, work_eps

DTYPES = MAIN + [torch.float32] * 4


def _input(case: Case, rng: Random, rank: int | None = None) -> Tensor:
    return case.input(draw.tensor(rng, draw.sizes(rng, rank, limit=24), rng.choice(DTYPES)))


def _small(case: Case, rng: Random, shape: list[int], dtype: torch.dtype) -> Tensor:
    return case.input(draw.tensor(rng, shape, dtype, draw.small(rng, dtype)))


def _some_dims(rng: Random, rank: int) -> list[int]:
    return [d - rank * rng.randint(0, 1) for d in rng.sample(range(rank), rng.randint(1, rank))]


def extreme(case: Case, rng: Random, op: str) -> None:
    dtype = rng.choice(REAL)
    fill, odd = draw.small(rng, dtype), [math.nan] * (dtype in FLOATS and rng.random() < 0.3)
    x = case.input(
        draw.tensor(rng, draw.sizes(rng), dtype, lambda i: rng.choice([fill(i)] * 7 + odd))
    )
    args = [draw.dim(rng, x.dim(), wrong=0.03), rng.random() < 0.5][: rng.randint(0, 2)]
    result = case.call(op, x, *args)
    for out in result if args else [result]:
        case.check(out)


def cumprod(case: Case, rng: Random) -> None:
    dtype = rng.choice(DTYPES)
    factors = [1, 2] + [-1] * dtype.is_signed + [0.5] * (dtype in FLOATS)  # products are exact
    factors += [1 + 1j] * dtype.is_complex
    x = case.input(draw.tensor(rng, draw.sizes(rng), dtype, lambda _: rng.choice(factors)))
    out = case.call("cumprod", x, draw.dim(rng, x.dim(), wrong=0.03))
    case.check(out, Expected(out, 0) if dtype.is_complex else None)  # any sign of zero


def running_extreme(case: Case, rng: Random, op: str) -> None:
    dtype = rng.choice(REAL + [torch.float32] * 4)
    odd = [math.nan, math.inf, -math.inf, -0.0] * (dtype in FLOATS and rng.random() < 0.4)
    choices = list(range(-3 * dtype.is_signed, 4)) * 2 + odd  # many ties
    shape = rng.choice([draw.sizes(rng)] * 9 + [[3, 37]])
    x = case.input(draw.tensor(rng, shape, dtype, lambda _: rng.choice(choices)))
    for out in case.call(op, x, draw.dim(rng, x.dim(), wrong=0.03)):
        case.check(out)


def logcumsumexp(case: Case, rng: Random) -> None:
    dtype = rng.choice(FLOATS + FLOATS[2:])
    fill, shift = draw.small(rng, dtype), rng.choice([0, 0, 0, 1000, -1000])
    odd = [rng.choice([math.nan, math.inf, -math.inf])] * 2 * (rng.random() < 0.3)
    shape = rng.choice([draw.sizes(rng)] * 9 + [[3, 37]])
    x = case.input(
        draw.tensor(rng, shape, dtype, lambda i: rng.choice([shift + fill(i)] * 6 + odd))
    )
    composite.call(case, "logcumsumexp", x, draw.dim(rng, x.dim(), wrong=0.03), roundings=8)


def count_nonzero(case: Case, rng: Random) -> None:
    shape = draw.sizes(rng, rng.randint(1, 4))
    x = case.input(draw.tensor(rng, shape, rng.choice(DTYPES), lambda _: rng.randint(0, 2)))
    case.check(case.call("count_nonzero", x, *rng.choice([[], [_some_dims(rng, x.dim())]])))


def norm(case: Case, rng: Random) -> None:
    dtype = rng.choice((FLOATS + COMPLEX) * 4 + [torch.int32])
    x = _small(case, rng, draw.sizes(rng, rng.randint(1, 4), limit=24), dtype)
    p = rng.choice([2, 2, 1, 0, 3, 0.5, -1, math.inf, -math.inf])
    dims = _some_dims(rng, x.dim())
    args: list[Any] = [Num(p), dims, rng.random() < 0.5][: rng.randint(0, 3)]
    out = case.call("norm", x, *args)
    p, axes = p if args else 2, tuple(dims if len(args) > 1 else range(x.dim()))
    with np.errstate(divide="ignore"):
        value = np.linalg.vector_norm(extended(to_numpy(x)), axis=axes, ord=p) if x.numel() else 0
    slack = 64 * work_eps(out.dtype) * float(np.max(value, initial=0))
    want = from_numpy(np.resize(value, out.shape), out.dtype)
    case.check(out, Expected(want, 1, slack))


def product(case: Case, rng: Random, op: str) -> None:
    dtype, size = rng.choice(DTYPES[1:]), rng.choice([0, 1, 3, 19])
    other = rng.choice([size] * 20 + [2]) if op == "dot" else rng.randint(0, 4)
    a, b = (
        case.input(draw.tensor(rng, [n], t, lambda _: rng.randint(1, 3)))  # sums are exact
        for n, t in ((size, dtype), (other, rng.choice([dtype] * 9 + [torch.float64])))
    )
    case.check(case.call(op, a, b))


def diff(case: Case, rng: Random) -> None:
    x = _small(case, rng, draw.sizes(rng), rng.choice(REAL))
    args = [rng.choice([0, 1, 1, 2, 3, 7, -1]), draw.dim(rng, x.dim(), wrong=0.03)]
    case.check(case.call("diff", x, *args[: rng.randint(0, 2)]))


def triangle(case: Case, rng: Random, op: str) -> None:
    x = _input(case, rng, rng.choice([1] + [2, 3, 4] * 6))
    case.check(case.call(op, x, *rng.choice([[], [rng.randint(-4, 4)]])))


def repeat(case: Case, rng: Random) -> None:
    x = case.input(draw.tensor(rng, draw.sizes(rng, limit=6), rng.choice(DTYPES)))
    rank = x.dim() + rng.choice([0] * 12 + [1] * 4 + [-1])
    case.check(
        case.call("repeat", x, [rng.choice([0] + [1] * 12 + [2] * 6 + [3]) for _ in range(rank)])
    )


def roll(case: Case, rng: Random) -> None:
    x = _input(case, rng, rng.randint(1, 4))
    dims = [draw.dim(rng, x.dim()) for _ in range(rng.randint(0, 2))]
    shifts = [rng.randint(-7, 7) for _ in range(max(len(dims), 1) + (rng.random() < 0.03))]
    case.check(case.call("roll_many", x, shifts, dims))


def pad(case: Case, rng: Random, mode: str) -> None:
    padded = rng.choice([1, 1, 2, 2, 2, 3])
    shape = draw.sizes(rng, padded + rng.randint(1, 2), limit=24, empty=0)
    x = case.input(draw.tensor(rng, shape, rng.choice(DTYPES[1:])))
    pads: list[int] = []
    for size in reversed(shape[-padded:]):
        most = min(2, size - (mode == "Reflect")) + (rng.random() < 0.02)
        pair = [
            rng.randint(0, most),
            -1 if size > 2 and rng.random() < 0.2 else rng.randint(0, most),
        ]
        if mode == "Circular" and min(pair) < 0 and max(pair) >= size:
            raise Unfit("PyTorch copies elements that it has not written yet")
        pads += rng.sample(pair, 2)
    case.check(case.call("pad_by_mode", x, pads, mode))


def meshgrid(case: Case, rng: Random) -> None:
    dtype = rng.choice(DTYPES)
    shapes = [draw.sizes(rng, rng.choice([0, 1, 1, 1, 1])) for _ in range(rng.randint(1, 3))]
    for grid in case.call("meshgrid", [_small(case, rng, shape, dtype) for shape in shapes]):
        case.check(grid)


def plan(rng: Random) -> Plan:
    yield from [(extreme, "max"), (extreme, "min"), (norm,), (diff,), (repeat,)] * 80
    yield from [(pad, "Reflect"), (pad, "Replicate"), (pad, "Circular"), (roll,), (cumprod,)] * 60
    yield from [(triangle, "tril"), (triangle, "triu"), (product, "dot"), (product, "outer")] * 40
    yield from [(count_nonzero,), (meshgrid,)] * 30
    yield from [(running_extreme, "cummax"), (running_extreme, "cummin"), (logcumsumexp,)] * 90
