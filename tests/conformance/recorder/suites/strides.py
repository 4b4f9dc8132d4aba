"""The strides of elementwise results, for operands of every layout."""

from random import Random

import torch
from torch import Tensor

import draw
from case import Case, Num
from suites import Plan

UNARY = "neg abs sign floor relu reciprocal log sigmoid square logical_not signbit isnan".split()
BINARY = "add add sub mul mul div remainder maximum eq lt logical_and copysign".split()
DTYPES = [torch.float32] * 3 + [torch.float64, torch.float16, torch.int64, torch.int32, torch.uint8]


def _operands(case: Case, rng: Random, dtypes: list[torch.dtype]) -> list[Tensor]:
    full = draw.sizes(rng)
    shapes = [draw.broadcastable(rng, full) for _ in dtypes]
    shapes[rng.randrange(len(shapes))] = full
    if len(shapes) > 1 and shapes[-1] and rng.random() < 0.02:
        shapes[-1] = shapes[-1][:-1] + [shapes[-1][-1] + 2]  # usually no longer broadcasts
    shared = draw.strides(rng, full, rng.choice(draw.LAYOUTS)) if rng.random() < 0.25 else None
    result = []
    for i, (shape, dtype) in enumerate(zip(shapes, dtypes, strict=True)):
        fill = draw.ramp(dtype, 1 + 2 * i)
        if shared and shape == full:
            result.append(case.input(draw.strided(shape, shared, 0, dtype, fill)))
        else:
            result.append(case.input(draw.tensor(rng, shape, dtype, fill)))
    return result


def _dtypes(rng: Random, count: int) -> list[torch.dtype]:
    return rng.choices(DTYPES, k=count) if rng.random() < 0.4 else [rng.choice(DTYPES)] * count


def unary(case: Case, rng: Random) -> None:
    case.check(*case.elementwise(rng.choice(UNARY), *_operands(case, rng, _dtypes(rng, 1))))


def binary(case: Case, rng: Random) -> None:
    case.check(*case.elementwise(rng.choice(BINARY), *_operands(case, rng, _dtypes(rng, 2))))


def with_number(case: Case, rng: Random) -> None:
    args = [*_operands(case, rng, _dtypes(rng, 1)), Num(rng.choice([2, 0.5]))]
    rng.shuffle(args)
    case.check(*case.elementwise(rng.choice(["add", "sub", "mul", "div", "lt"]), *args))


def ternary(case: Case, rng: Random) -> None:
    op, number = rng.choice(["where", "where", "clamp", "lerp"]), rng.random() < 0.25
    dtypes = {
        "where": [torch.bool, *_dtypes(rng, 2 - number)],
        "clamp": _dtypes(rng, 1 if number else 3),
        "lerp": [torch.float32] * (3 - number),
    }[op]
    args = _operands(case, rng, dtypes)
    numbers = [Num(rng.choice([2, 2.5])), Num(9)][: 3 - len(args)]
    out, want = case.elementwise(op, *args, *numbers)
    if op == "lerp" and out.numel():
        want.slack = want.slack.max()
    case.check(out, want)


def plan(rng: Random) -> Plan:
    for build, count in ((unary, 700), (with_number, 500), (binary, 1900), (ternary, 700)):
        yield from [(build,)] * count
