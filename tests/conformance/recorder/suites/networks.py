"""Losses, distances, and the layers that suites/layers.py and suites/windows.py leave out."""

import math
from random import Random
from typing import Any

import torch
from torch import Tensor

import draw
from case import Case, Num
from composite import flawed, play, small, some, whole
from ops import FLOATS
from suites import Plan

DTYPES = FLOATS + [torch.float32] * 4
REDUCTIONS = ["None", "Mean", "Sum"]


def _shares(case: Case, rng: Random, shape: list[int], dtype: torch.dtype) -> Tensor:
    return case.input(draw.tensor(rng, shape, dtype, lambda _: rng.randint(0, 8) / 8))


def _maybe(rng: Random, make: Any) -> Any:
    return make() if rng.random() < 0.5 else None


def difference(case: Case, rng: Random, op: str) -> None:
    shape, dtype = draw.sizes(rng), rng.choice(DTYPES)
    x, y = small(case, rng, shape, dtype), small(case, rng, flawed(rng, shape), dtype)
    settings = [rng.choice(REDUCTIONS), Num(rng.choice([0.5, 2.0, 0.0]))]
    settings = some(rng, settings[: 1 + (op in ("huber_loss", "smooth_l1_loss"))])
    play(case, op, x, y, *settings, has_strides=x.is_contiguous())


def kl_div(case: Case, rng: Random) -> None:
    shape, dtype = draw.sizes(rng, empty=0), rng.choice(DTYPES)
    x, y = small(case, rng, shape, dtype), _shares(case, rng, shape, dtype)
    play(
        case,
        "kl_div",
        x,
        y,
        *some(rng, [rng.choice([*REDUCTIONS, "BatchMean"]), rng.random() < 0.5]),
        has_strides=False,
    )


def binary(case: Case, rng: Random, with_logits: bool) -> None:
    shape, dtype = draw.sizes(rng), rng.choice(DTYPES)
    x = (small if with_logits else _shares)(case, rng, shape, dtype)
    y = _shares(case, rng, flawed(rng, shape), dtype)
    weights = [
        _maybe(rng, lambda: _shares(case, rng, draw.broadcastable(rng, shape), dtype))
        for _ in range(2)
    ]
    settings = [weights[0], rng.choice(REDUCTIONS), weights[1]][: 2 + with_logits]
    op = "nn.binary_cross_entropy_with_logits" if with_logits else "binary_cross_entropy"
    play(case, op, x, y, *some(rng, settings), has_strides=False)


def classes(case: Case, rng: Random, op: str) -> None:
    count, dtype, rest = (
        rng.randint(1, 4),
        rng.choice(DTYPES),
        draw.sizes(rng, rng.randint(0, 3), 8, 0),
    )
    x = small(case, rng, [*rest[:1], count, *rest[1:]], dtype)
    if op == "nn.cross_entropy" and rng.random() < 0.3:
        target, ignored = _shares(case, rng, list(x.shape), dtype), -100
    else:
        top, ignored = count + (rng.random() < 0.05), rng.choice([-100, 1])
        target = case.input(
            draw.tensor(rng, flawed(rng, rest), torch.int64, lambda _: rng.randrange(top))
        )
    weight = _maybe(rng, lambda: case.input(draw.tensor(rng, flawed(rng, [count]), dtype)))
    settings = [weight, ignored, rng.choice(REDUCTIONS), Num(rng.choice([0.0, 0.25]))]
    play(
        case,
        op,
        x,
        target,
        *some(rng, settings[: 3 + (op == "nn.cross_entropy")]),
        has_strides=False,
    )


def distance(case: Case, rng: Random, op: str) -> None:
    shape, dtype = draw.sizes(rng, rng.randint(2, 3), empty=0), rng.choice(DTYPES)
    a, b = small(case, rng, shape, dtype), small(case, rng, draw.broadcastable(rng, shape), dtype)
    settings = (
        [draw.dim(rng, len(shape)), Num(0.25)]
        if op == "cosine_similarity"
        else [Num(rng.choice([1.0, 3.0])), Num(0.25), True]
    )
    play(case, op, a, b, *some(rng, settings))


def pdist(case: Case, rng: Random) -> None:
    x = small(case, rng, flawed(rng, draw.sizes(rng, 2)), rng.choice(FLOATS[2:]))
    play(case, "pdist", x, *some(rng, [Num(rng.choice([0.0, 1.0, 3.0, math.inf]))]))


def normalize(case: Case, rng: Random) -> None:
    x = small(case, rng, draw.sizes(rng, rng.randint(2, 4)), rng.choice(DTYPES))
    play(
        case,
        "nn.normalize",
        x,
        *some(rng, [Num(rng.choice([1.0, 2.0])), draw.dim(rng, x.dim()), Num(0.5)]),
    )
    play(case, "nn.softmin", x, draw.dim(rng, x.dim()))


def group_norm(case: Case, rng: Random) -> None:
    groups, dtype = rng.randint(1, 3), rng.choice(DTYPES)
    shape = [
        rng.randint(1, 2),
        groups * rng.randint(2, 3),
        *draw.sizes(rng, rng.randint(0, 2), 6, 0),
    ]
    x = small(case, rng, flawed(rng, shape), dtype, rng.choice(["contiguous", "channels_last"]))
    parameters = [_maybe(rng, lambda: small(case, rng, shape[1:2], dtype)) for _ in range(2)]
    play(case, "group_norm", x, groups, *some(rng, [*parameters, Num(0.01)]))


def embedding_bag(case: Case, rng: Random) -> None:
    dtype, mode, is_flat = (
        rng.choice(DTYPES),
        rng.choice(["Sum", "Mean", "Max"]),
        rng.random() < 0.6,
    )
    shape, has_end = [7] if is_flat else [3, rng.randint(1, 3)], is_flat and rng.random() < 0.3
    indices = case.input(
        draw.tensor(rng, shape, torch.int64, lambda _: rng.randrange(5), "contiguous")
    )
    weight = whole(case, rng, [5, 3], dtype, "contiguous")
    starts = [0, *sorted(rng.choices(range(8), k=2)), *[7] * has_end]
    offsets = case.input(torch.tensor(starts)) if is_flat else None
    scales = (
        _maybe(rng, lambda: whole(case, rng, shape, dtype, "contiguous")) if mode == "Sum" else None
    )
    play(
        case,
        "nn.embedding_bag",
        indices,
        weight,
        offsets,
        mode,
        scales,
        has_end,
        rng.choice([None, 1, -1]),
    )


def one_hot(case: Case, rng: Random) -> None:
    x = case.input(
        draw.tensor(rng, draw.sizes(rng, limit=8, empty=0), torch.int64, lambda _: rng.randrange(4))
    )
    play(case, "one_hot", x, *some(rng, [rng.choice([-1, 4, 6, 3])]))


def columns(case: Case, rng: Random) -> None:
    sizes = [rng.randint(3, 5), rng.randint(3, 5)]
    x = whole(case, rng, [*rng.choice([[], [2]]), rng.randint(1, 2), *sizes], rng.choice(DTYPES))
    settings = [rng.choices(values, k=2) for values in ([1, 2, 2, 3], [1, 1, 2], [0, 0, 1], [1, 2])]
    settings = settings[: rng.randint(1, 4)]
    play(case, "nn.fold", play(case, "nn.unfold", x, *settings), sizes, *settings)


def pool_with_indices(case: Case, rng: Random, space: int) -> None:
    shape = [
        *rng.choice([[], [2]]),
        2,
        *(rng.randint(3, [8, 5, 3][space - 1]) for _ in range(space)),
    ]
    odd = rng.choice([[], [], [math.nan], [-math.inf] * 20])
    x = case.input(
        draw.tensor(
            rng,
            shape,
            rng.choice(DTYPES),
            lambda _: rng.choice([0, 1, 2, 3] * 3 + odd),
            rng.choice(["contiguous", "channels_last"][: 1 + (space == 2)]),
        )
    )
    settings = [rng.choices(values, k=space) for values in ([2, 3], [1, 2], [0, 1], [1])]
    play(
        case,
        f"max_pool{space}d_with_indices",
        x,
        settings[0],
        *some(rng, [*settings[1:], rng.random() < 0.5]),
        has_strides=space == 2,
    )


def scaled(case: Case, rng: Random) -> None:
    mode = rng.choice(["Nearest", "NearestExact", "Bilinear", "Bicubic"])
    x = small(case, rng, [1, 2, rng.randint(3, 5), rng.randint(3, 5)], torch.float32, "contiguous")
    factors = rng.choices([0.6, 1.5, 1.7, 2.0], k=2)
    aligned = "Nearest" not in mode and rng.random() < 0.3
    play(case, "nn.interpolate", x, {"factors": factors}, mode, aligned)


def plan(rng: Random) -> Plan:
    yield from [(difference, f"{op}_loss") for op in ("mse", "l1", "smooth_l1", "huber")] * 15
    yield from [
        (kl_div,),
        (binary, False),
        (binary, True),
        (group_norm,),
        (columns,),
        (scaled,),
    ] * 20
    yield from [(classes, "nn.nll_loss"), (classes, "nn.cross_entropy"), (embedding_bag,)] * 40
    yield from [(distance, "cosine_similarity"), (distance, "pairwise_distance"), (pdist,)] * 12
    yield from [(normalize,), (one_hot,), *((pool_with_indices, space) for space in (1, 2, 3))] * 15
