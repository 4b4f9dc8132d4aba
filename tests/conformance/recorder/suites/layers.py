"""Convolutions, dense layers, attention and normalization."""

import math
from random import Random
from typing import Any

import torch
from torch import Tensor

import draw
from bounds import widest
from case import Case, Num, Unfit, plain
from composite import call, flawed, is_thin, mostly, near, small, some, whole
from ops import FLOATS, HALVES, MAIN, OPS
from suites import Plan

DTYPES = MAIN[1:] + [torch.float32] * 14
INEXACT = FLOATS * 2 + [torch.float32] * 8


def _operands(case: Case, rng: Random, space: int, transposed: bool) -> tuple[list[Any], int]:
    dtype, groups = rng.choice(DTYPES), rng.choice([1, 1, 1, 2, 2, 3])
    inputs, outputs = (rng.randint(1, 3 if groups == 1 else 2) for _ in range(2))
    longest = [9, 5, 3][space - 1] - transposed * [4, 2, 1][space - 1]
    lengths = [rng.randint(longest // 2, longest) for _ in range(space)]
    kernel = [rng.randint(1, [5, 3, 2][space - 1]) for _ in range(space)]
    batch = rng.choice([[], [0]] + [[1], [2]] * 5)
    channels = [groups * inputs, outputs] if transposed else [groups * outputs, inputs]
    x = whole(
        case, rng, flawed(rng, batch + [groups * inputs] + lengths), dtype, draw.image_layout(rng)
    )
    weight = whole(
        case, rng, flawed(rng, channels + kernel), mostly(rng, dtype), draw.image_layout(rng)
    )
    bias = whole(case, rng, flawed(rng, [groups * outputs]), dtype) if rng.random() < 0.6 else None
    return [x, weight, bias], groups


def _convolve(case: Case, rng: Random, op: str, operands: list[Any], settings: list[Any]) -> None:
    args = operands + settings
    out = call(case, op, *args[: len(args) if rng.random() < 0.85 else rng.randint(2, len(args))])
    space = out.shape[2 - operands[1].dim() :]
    if out.numel() > 150 or 0 in space:
        raise Unfit("too large to keep, or so small that only some of PyTorch's kernels take it")
    # In three dimensions, only some of PyTorch's kernels keep the channels last.
    unsure = len(space) == 3 and not all(
        t.is_contiguous() and t.stride(1) > 1 for t in operands[:2]
    )
    unsure |= out.is_complex() and any(map(is_thin, [out, *operands[:2]]))
    if unsure or out.numel() == 0 or max(space) == 1:
        case.leave_strides_open(out)


def convolution(case: Case, rng: Random, space: int) -> None:
    operands, groups = _operands(case, rng, space, False)
    stride, padding = (
        draw.per_dimension(rng, space, [1, 1, 2, 3]),
        draw.per_dimension(rng, space, [0, 1, 1, 2]),
    )
    if rng.random() < 0.25:
        stride, padding = rng.choice([1] * 8 + [2]), rng.choice(["Same", "Same", "Valid"])
    dilation = draw.per_dimension(rng, space, [1, 1, 1, 2])
    _convolve(case, rng, f"conv{space}d", operands, [stride, padding, dilation, groups])


def transposed(case: Case, rng: Random, space: int) -> None:
    operands, groups = _operands(case, rng, space, True)
    stride, padding = (
        draw.per_dimension(rng, space, [1, 2, 2, 2, 3]),
        draw.per_dimension(rng, space, [0, 0, 1]),
    )
    extra, dilation = (
        draw.per_dimension(rng, space, [0, 0, 0, 1]),
        draw.per_dimension(rng, space, [1, 1, 1, 2, 3]),
    )
    settings = [stride, padding, extra, groups, dilation]
    _convolve(case, rng, f"conv_transpose{space}d", operands, settings)


def linear(case: Case, rng: Random) -> None:
    dtype, inputs = rng.choice(DTYPES), rng.choice([0, 1, 2, 3, 3, 19])
    outputs = rng.choice([[], [0]] + [[1], [2], [3]] * 4)
    x = whole(case, rng, flawed(rng, draw.sizes(rng, rng.randint(0, 3), 6) + [inputs]), dtype)
    weight = whole(case, rng, outputs + [inputs], mostly(rng, dtype))
    bias = [whole(case, rng, outputs, dtype)] if outputs and rng.random() < 0.6 else []
    call(case, "linear", x, weight, *bias)


def embedding(case: Case, rng: Random) -> None:
    rows, bad = rng.randint(1, 5), rng.choice([None] * 20 + [-1, 5])
    dtype = rng.choice([torch.int64, torch.int32] * 10 + [torch.float32])
    shape = draw.sizes(rng, rng.randint(0, 3), 8)
    indices = case.input(draw.tensor(rng, shape, dtype, lambda _: bad or rng.randrange(rows)))
    weight = draw.tensor(rng, flawed(rng, [rows, rng.randint(1, 4)]), rng.choice(DTYPES))
    case.check(case.call("nn.embedding", indices, case.input(weight)))


def _mask(case: Case, rng: Random, shape: list[int], dtype: torch.dtype) -> Tensor:
    shape = flawed(rng, draw.broadcastable(rng, shape[:-2]) + shape[-2:])
    if rng.random() < 0.5:
        return case.input(draw.tensor(rng, shape, torch.bool, lambda _: rng.random() < 0.6))
    return case.input(draw.tensor(rng, shape, dtype, lambda _: rng.choice([0, 1, -2, -math.inf])))


def attention(case: Case, rng: Random) -> None:
    dtype, grouped = rng.choice(INEXACT), rng.random() < 0.3
    queries, keys = (rng.choice([0] + [1, 2, 2, 3, 4] * 6) for _ in range(2))
    width = rng.choice([1, 2, 2, 3])
    batch = draw.sizes(rng, rng.choice([1, 2, 2] + [0, 3] * (not grouped)), 4, 0)
    shared = [list(batch), list(batch)]
    if grouped:
        batch[-1] = 4
        shared[0][-1] = shared[1][-1] = rng.choice([1, 2, 2, 2, 4, 3])
        shared[1][-1] = rng.choice([shared[1][-1]] * 5 + [1])
    elif rng.random() < 0.2:
        shared = [draw.broadcastable(rng, batch) for _ in shared]
    kind, wrong = rng.choice(["contiguous", "permuted", ""]), rng.random() < 0.03
    query = small(case, rng, batch + [queries, width], dtype, kind)
    key = small(case, rng, shared[0] + [keys, width + wrong], dtype, kind)
    value = small(case, rng, shared[1] + [keys, rng.choice([width] * 3 + [2])], dtype, kind)
    mask = _mask(case, rng, batch + [queries, keys], dtype) if rng.random() < 0.45 else None
    causal = rng.random() < (0.5 if mask is None else 0.03)
    settings = [mask, Num(0.0), causal, rng.choice([None, Num(0.25)]), grouped]
    args = [query, key, value, *(settings if grouped else some(rng, settings))]
    out = call(case, "scaled_dot_product_attention", *args, roundings=64)
    if is_thin(out):
        case.leave_strides_open(out)


def _parameter(case: Case, rng: Random, shape: list[int], dtype: torch.dtype) -> Tensor | None:
    return small(case, rng, flawed(rng, shape), dtype) if rng.random() < 0.7 else None


def _parameter_dtype(rng: Random, dtype: torch.dtype) -> torch.dtype:
    return torch.float32 if dtype in HALVES and rng.random() < 0.3 else dtype


def norm(case: Case, rng: Random, op: str) -> None:
    dtype, shape = rng.choice(INEXACT), draw.sizes(rng, rng.randint(1, 4))
    x, last = small(case, rng, shape, dtype), shape[-rng.randint(1, len(shape)) :]
    own = _parameter_dtype(rng, dtype)
    parameters = [_parameter(case, rng, last, own) for _ in range(1 + (op == "layer_norm"))]
    out = call(case, op, x, flawed(rng, last), *some(rng, [*parameters, Num(0.01)]), roundings=64)
    if op == "rms_norm" and is_thin(out):
        case.leave_strides_open(out)


def batch_norm(case: Case, rng: Random) -> None:
    dtype, shape = rng.choice(INEXACT), draw.sizes(rng, rng.randint(2, 5), empty=0)
    x, own = small(case, rng, shape, dtype, draw.image_layout(rng)), _parameter_dtype(rng, dtype)
    running = [case.input(draw.tensor(rng, shape[1:2], own, kind="contiguous")) for _ in range(2)]
    running = rng.choice([running] * 4 + [[None, None]])
    parameters = [_parameter(case, rng, shape[1:2], own) for _ in range(2)]
    args = [x, *running, *some(rng, [*parameters, rng.random() < 0.6, Num(0.25), Num(0.01)])]
    wide = widest(plain(tuple(args)))
    out = call(case, "batch_norm", *args, roundings=64)
    if is_thin(out):
        case.leave_strides_open(out)
    OPS["batch_norm"](*wide)
    for statistic, value in zip(running, wide[1:3], strict=True):
        if statistic is not None:
            case.check(statistic, near(value, own, 16))


def plan(rng: Random) -> Plan:
    for space, count in ((1, 110), (2, 220), (3, 50)):
        yield from [(convolution, space), (transposed, space)] * count
    yield from [(attention,)] * 200
    yield from [(linear,), (embedding,), (norm, "layer_norm"), (norm, "rms_norm")] * 60
    yield from [(batch_norm,)] * 80
