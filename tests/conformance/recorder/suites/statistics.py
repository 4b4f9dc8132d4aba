"""Reductions that are told a dtype, skip NaNs or give two results; covariances; small products."""

import math
from random import Random
from typing import Any

import torch
from torch import Tensor

import draw
from case import Case, Num, Unfit
from composite import call, flawed, mostly, play, small, some, whole
from ops import COMPLEX, FLOATS, NAMES, REAL
from suites import Plan

WIDE = [torch.float32, torch.float64]
INTERPOLATIONS = ["Linear", "Lower", "Higher", "Nearest", "Midpoint"]


def _with_nans(case: Case, rng: Random, dtype: torch.dtype, shape: list[int]) -> Tensor:
    """Whole numbers that all differ, but for the NaNs."""
    share, numbers = rng.choice([0, 0.3, 0.9]) * (dtype in FLOATS), rng.sample(range(120), 120)
    return case.input(
        draw.tensor(
            rng, shape, dtype, lambda i: math.nan if rng.random() < share else numbers[i % 120]
        )
    )


def _dims(rng: Random, rank: int) -> list[int]:
    return rng.sample(range(max(rank, 1)), rng.randint(1, max(rank, 1)))


def typed(case: Case, rng: Random, op: str) -> None:
    wanted = rng.choice(WIDE if "mean" in op or "soft" in op else [*WIDE, torch.int16, torch.int64])
    x = whole(case, rng, draw.sizes(rng, limit=12), rng.choice(REAL))
    dim = draw.dim(rng, x.dim())
    forms = [[], [dim], [dim, True]] if op in ("sum", "mean", "prod") else [[dim]]
    call(case, op, x, *rng.choice(forms), NAMES[wanted], roundings=16)


def typed_norm(case: Case, rng: Random) -> None:
    x = small(case, rng, draw.sizes(rng, 2, empty=0), rng.choice(FLOATS))
    call(
        case,
        "norm",
        x,
        Num(rng.choice([1, 2, 3])),
        [1],
        rng.random() < 0.5,
        "Float64",
        roundings=16,
    )


def skipping(case: Case, rng: Random, op: str) -> None:
    x = _with_nans(case, rng, rng.choice(FLOATS * 2 + [torch.int32]), draw.sizes(rng))
    play(case, op, x, *some(rng, [_dims(rng, x.dim()), rng.random() < 0.5, "Float64"]))


def nanmedian(case: Case, rng: Random) -> None:
    shape = draw.sizes(rng, empty=0)
    x = _with_nans(case, rng, rng.choice([*FLOATS, torch.int32]), shape)
    if 0 in x.stride():
        raise Unfit("PyTorch reads beyond an expanded dimension")
    result = case.call("nanmedian", x, *some(rng, [draw.dim(rng, x.dim()), rng.random() < 0.5]))
    values, *places = result if isinstance(result, list) else [result]
    case.check(values)
    if places and not values.isnan().any() and len(x[~x.isnan()].unique()) == (~x.isnan()).sum():
        case.check(places[0])


def nanquantile(case: Case, rng: Random) -> None:
    x = _with_nans(case, rng, rng.choice(WIDE), draw.sizes(rng))
    q: Any = Num(rng.randint(0, 8) / 8)
    if rng.random() < 0.5:
        q = case.input(torch.tensor([rng.randint(0, 8) / 8 for _ in range(3)], dtype=x.dtype))
    dim = rng.choice([None, draw.dim(rng, x.dim())])
    play(
        case, "nanquantile", x, q, *some(rng, [dim, rng.random() < 0.5, rng.choice(INTERPOLATIONS)])
    )


def aminmax(case: Case, rng: Random) -> None:
    x = _with_nans(case, rng, rng.choice(REAL[1:]), draw.sizes(rng))
    play(case, "aminmax", x, *some(rng, [draw.dim(rng, x.dim(), 0.03), rng.random() < 0.5]))


def moments(case: Case, rng: Random, op: str) -> None:
    x = small(case, rng, draw.sizes(rng, empty=0), rng.choice(FLOATS + COMPLEX))
    play(case, op, x, *some(rng, [_dims(rng, x.dim()), 0, rng.random() < 0.5]))


def covariance(case: Case, rng: Random, op: str) -> None:
    count, dtype = rng.randint(3, 7), rng.choice([*WIDE, *COMPLEX, torch.int64])
    x = small(case, rng, flawed(rng, rng.choice([[], [1], [2], [3]]) + [count]), dtype, "permuted")
    if not (x != x[..., :1]).any(-1).all():
        raise Unfit("no spread")
    real = torch.float64 if dtype in (torch.float64, torch.complex128) else torch.float32
    weights = [
        case.input(draw.tensor(rng, flawed(rng, [count]), own)) if rng.random() < 0.5 else None
        for own in (torch.int64, real)
    ]
    play(case, op, x, *some(rng, [rng.randint(0, 1), *weights] * (op == "cov")))


def trace(case: Case, rng: Random) -> None:
    play(
        case,
        "trace",
        whole(case, rng, flawed(rng, draw.sizes(rng, 2)), rng.choice(REAL[1:] + COMPLEX)),
    )


def cross(case: Case, rng: Random) -> None:
    shape, dtype = draw.sizes(rng, rng.randint(1, 3)), rng.choice(REAL[2:] + COMPLEX)
    dim = draw.dim(rng, len(shape))
    shape[dim] = 3
    other = [n if n == 3 or rng.random() < 0.7 else 1 for n in shape]
    a, b = whole(case, rng, shape, dtype), whole(case, rng, flawed(rng, other), mostly(rng, dtype))
    play(case, rng.choice(["cross", "linalg.cross"]), a, b, dim)


def product(case: Case, rng: Random, op: str) -> None:
    batch, (m, k, n) = [2] * (op == "bmm"), (rng.randint(1, 4) for _ in range(3))
    dtype = rng.choice([*WIDE, torch.int64])
    play(
        case,
        op,
        whole(case, rng, flawed(rng, [*batch, m, k]), dtype),
        whole(case, rng, [*batch, k, n], dtype),
    )


def plan(rng: Random) -> Plan:
    yield from [
        (typed, op) for op in "sum mean prod cumsum cumprod softmax log_softmax".split()
    ] * 12
    yield from [(skipping, "nansum"), (skipping, "nanmean"), (nanmedian,), (nanquantile,)] * 30
    yield from [(aminmax,), (moments, "var_mean"), (moments, "std_mean"), (cross,)] * 20
    yield from [(covariance, "cov"), (covariance, "cov"), (covariance, "corrcoef"), (trace,)] * 15
    yield from [(typed_norm,), (product, "mm"), (product, "bmm")] * 8
