"""Pooling and resampling."""

import math
from random import Random
from typing import Any

import torch
from torch import Tensor

import draw
from case import Case, Unfit
from composite import call, flawed, lenient_about, some
from ops import FLOATS
from suites import Plan

DTYPES = FLOATS + [torch.float32] * 5


def _images(case: Case, rng: Random, space: int, dtypes: list[torch.dtype], batch: Any) -> Tensor:
    dtype, longest = rng.choice(dtypes), [9, 5, 3][space - 1]
    shape = batch + [rng.choice([1, 2, 2, 3])] + [rng.randint(1, longest) for _ in range(space)]
    fill, odd = draw.small(rng, dtype), [math.nan] * (dtype in FLOATS and rng.random() < 0.05)
    return case.input(
        draw.tensor(
            rng, shape, dtype, lambda i: rng.choice([fill(i)] * 19 + odd), draw.image_layout(rng)
        )
    )


def _batch(rng: Random, optional: bool = True) -> list[int]:
    return rng.choice([[]] * 2 * optional + [[0]] + [[1], [2]] * 6)


def _record(case: Case, op: str, *args: Any, roundings: int = 32) -> Tensor:
    with lenient_about("Unsupported memory format"):
        out = call(case, op, *args, roundings=roundings)
    if out.numel() > 100:
        raise Unfit("too large to keep")
    return out


def _window(rng: Random, space: int) -> list[Any]:
    kernel = draw.per_dimension(rng, space, [1, 2, 2, 2, 3, 3])
    stride = rng.choice([[], *[draw.per_dimension(rng, space, [1, 2, 2, 3])] * 4])
    least = kernel if isinstance(kernel, int) else min(kernel)
    return [
        kernel,
        stride,
        draw.per_dimension(rng, space, [0, int(least > 1 or rng.random() < 0.1)]),
    ]


def max_pool(case: Case, rng: Random, space: int) -> None:
    x = _images(case, rng, space, DTYPES + [torch.uint8, torch.int32] * (space > 1), _batch(rng))
    kernel, *rest = _window(rng, space)
    rest += [draw.per_dimension(rng, space, [1, 1, 1, 2]), rng.random() < 0.5]
    _record(case, f"max_pool{space}d", x, kernel, *some(rng, rest), roundings=0)


def avg_pool(case: Case, rng: Random, space: int) -> None:
    x = _images(case, rng, space, DTYPES + [torch.int64], _batch(rng))
    kernel, *rest = _window(rng, space)
    rest += [rng.random() < 0.5, rng.random() < 0.5]
    rest += [rng.choice([None] * 12 + [3, 3, -2, 0])] * (space > 1)
    _record(case, f"avg_pool{space}d", x, kernel, *some(rng, rest))


def adaptive(case: Case, rng: Random, space: int) -> None:
    x = _images(case, rng, space, DTYPES, _batch(rng))
    _record(case, f"adaptive_avg_pool{space}d", x, draw.per_dimension(rng, space, [1, 2, 3, 4]))


def interpolate(case: Case, rng: Random, space: int) -> None:
    smooth = [["Linear"], ["Bilinear", "Bicubic"] * 2, ["Trilinear"]][space - 1]
    mode = rng.choice(["Nearest", "NearestExact", "Area", *smooth * 2] * 8 + ["Bilinear"])
    dtypes = DTYPES + [torch.uint8] * mode.startswith("Nearest")
    x = _images(case, rng, space, dtypes, _batch(rng, optional=False))
    sizes = draw.per_dimension(
        rng, space, [[1, 2, 3, 7, 12], [1, 2, 3, 4, 6], [1, 2, 3]][space - 1]
    )
    align = rng.random() < (0.4 if mode in smooth else 0.03)
    antialias = rng.random() < (0.4 if mode in smooth and space == 2 else 0.03)
    out = _record(case, "nn.interpolate", x, sizes, *some(rng, [mode, align, antialias]))
    if antialias and out.shape[-1] == 1:
        raise Unfit("PyTorch may repeat the first row")


def grid_sample(case: Case, rng: Random, space: int) -> None:
    x = _images(case, rng, space, DTYPES, _batch(rng, optional=False))
    shape = [x.shape[0]] + [rng.randint(1, 5 - space) for _ in range(space)] + [space]
    # Multiples of 1/8 are exact in every dtype, and meet the edges and the ties between elements.
    grid = case.input(
        draw.tensor(rng, flawed(rng, shape), x.dtype, lambda _: rng.randint(-14, 14) / 8)
    )
    mode = rng.choice(["Bilinear", "Nearest"] * 3 + ["Bicubic"] * (3 if space == 2 else 1))
    settings = [mode, rng.choice(["Zeros", "Border", "Reflection"]), rng.random() < 0.5]
    _record(case, "nn.grid_sample", x, grid, *some(rng, settings))


def plan(rng: Random) -> Plan:
    for space, count in ((1, 40), (2, 100), (3, 40)):
        yield from [(max_pool, space), (avg_pool, space), (interpolate, space)] * count
        yield from [(adaptive, space)] * (count // 2)
    yield from [(interpolate, 2), (grid_sample, 2)] * 100 + [(grid_sample, 3)] * 40
