"""Special functions and activations, on edge values and random ones."""

import itertools
from random import Random
from typing import Any

import torch

import draw
from case import Case, Num
from composite import flawed, play, small
from ops import COMPLEX, FLOATS
from suites import Plan

UNARY = """sgn erfinv ndtr digamma i0 sinc logit positive gelu_tanh elu celu selu mish hardsigmoid
    hardswish hardshrink softshrink hardtanh relu6 nn.logsigmoid nn.softsign
    nn.tanhshrink""".split()
SETTINGS = {
    "logit": [Num(0.2)], "elu": [Num(0.5)], "celu": [Num(2.0)], "hardshrink": [Num(1.5)],
    "softshrink": [Num(0.25)], "hardtanh": [Num(-0.5), Num(2.5)], "threshold": [Num(1), Num(7)],
}  # fmt: skip


def _values(rng: Random, dtype: torch.dtype, count: int) -> list[Any]:
    """PyTorch's formulas overflow in their own ways, so nothing is huge or tiny."""
    edges = [] if dtype.is_complex else draw.edges(dtype, False)
    edges = [x for x in edges if not 100 < abs(x) < float("inf") and not 0 < abs(x) < 1e-6]
    if dtype in FLOATS:
        return edges + [rng.uniform(-1, 1) * rng.choice([0.1, 1, 1, 3, 9]) for _ in range(count)]
    return edges + [draw.small(rng, dtype)(0) for _ in range(count)]


def unary(case: Case, rng: Random, op: str, dtype: torch.dtype, settings: list[Any]) -> None:
    x = torch.tensor(_values(rng, dtype, 27), dtype=dtype)
    if op == "i0":
        x = x[~x.isinf()]  # PyTorch gives NaN
    if op == "logit" and settings and dtype in FLOATS[:2]:
        x = x[(x - 0.5).abs() > 0.3]  # PyTorch rounds the quotient, which is near 1
    play(case, op, case.input(x), *settings)


def binary(case: Case, rng: Random, op: str, dtype: torch.dtype) -> None:
    rows = list(itertools.product(draw.edges(dtype, False), repeat=2))
    rows += [(draw.wide(rng, dtype), draw.wide(rng, dtype)) for _ in range(15)]
    if op == "xlogy":
        rows = [row for row in rows if not 1e4 < abs(row[0]) < float("inf")]
    play(case, op, *(case.input(torch.tensor(x, dtype=dtype)) for x in zip(*rows, strict=True)))


def strided(case: Case, rng: Random, op: str) -> None:
    play(
        case,
        op,
        small(case, rng, draw.sizes(rng), torch.float32),
        has_strides=op != "nn.logsigmoid",
    )


def rounded(case: Case, rng: Random) -> None:
    dtype = rng.choice([torch.float32, torch.float64])
    x = case.input(draw.tensor(rng, draw.sizes(rng), dtype, lambda _: draw.wide(rng, dtype)))
    play(case, "round", x, rng.randint(-3, 4))


def prelu(case: Case, rng: Random) -> None:
    dtype, shape = rng.choice(FLOATS), draw.sizes(rng)
    weight = flawed(rng, rng.choice([[], [1], shape[1:2]]))
    play(case, "prelu", small(case, rng, shape, dtype), small(case, rng, weight, dtype))


def glu(case: Case, rng: Random) -> None:
    shape = draw.sizes(rng, rng.randint(1, 3), empty=0)
    dim = draw.dim(rng, len(shape))
    shape[dim] = rng.choice([2, 4, 6] * 4 + [3])
    play(case, "glu", small(case, rng, shape, rng.choice(FLOATS)), dim)


def plan(rng: Random) -> Plan:
    for op, dtype in itertools.product(UNARY, [*FLOATS, torch.int32]):
        yield unary, op, dtype, []
    for op, dtype in itertools.product(SETTINGS, [*FLOATS, torch.int32]):
        yield unary, op, dtype, SETTINGS[op]
    yield from ((unary, op, dtype, []) for op in ("sgn", "sinc") for dtype in COMPLEX)
    yield from ((binary, op, dtype) for op in ("nextafter", "xlogy") for dtype in FLOATS)
    yield from [(strided, op) for op in UNARY] * 2
    yield from [(rounded,), (prelu,), (glu,)] * 20
