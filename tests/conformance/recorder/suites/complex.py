"""Complex tensors: arithmetic, parts, casts and sums."""

import itertools
from random import Random
from typing import Any

import torch
from torch import Tensor

import draw
from case import Case, Num
from ops import COMPLEX, MAIN, NAMES
from suites import Plan, reductions
from suites.values import X, on_rows

UNARY = "neg abs square reciprocal sqrt rsqrt exp log angle".split()
BINARY = "add sub mul div pow eq ne".split()
UNORDERED = "floor ceil trunc sign relu signbit".split()


def _vector(rng: Random, dtype: torch.dtype) -> Tensor:
    """Finite values off the branch cuts; the first few are the same in every vector."""
    fixed = [1, 1j, -1j, 3 + 4j, -3 - 4j, 1e-3 + 2j] if dtype.is_complex else [1, 2, -3, 4, 5, 6]
    values = [*fixed, *(draw.wide(rng, dtype) for _ in range(13))]
    return torch.tensor(values, dtype=dtype)


def sweep(case: Case, rng: Random, op: str, dtype: torch.dtype, *signature: Any) -> None:
    dtypes = [dtype if x == X else x for x in signature]
    on_rows(case, op, [_vector(rng, x) if isinstance(x, torch.dtype) else x for x in dtypes])


def conjugate(case: Case, rng: Random, dtype: torch.dtype) -> None:
    """On a dense input and with aliasing left open, so that both a view and a copy pass."""
    x = case.input(_vector(rng, dtype))
    y = case.call("conj", x)
    case.steps[-1]["out"][0].pop("base")
    case.check(y)


def part(case: Case, rng: Random, op: str, dtype: torch.dtype) -> None:
    """`real` and `imag` are views, and can be written through."""
    shape = draw.sizes(rng, limit=12)
    x = case.input(draw.tensor(rng, shape, dtype, draw.small(rng, dtype), "permuted"))
    case.tags.add("part-view")
    y = case.call(op, x)
    if rng.random() < 0.5:
        case.write("mul_", y, Num(2))
        case.check(x)
    case.check(y)


def strided(case: Case, rng: Random) -> None:
    full = draw.sizes(rng, limit=12)
    dtypes = [rng.choice(COMPLEX), rng.choice(COMPLEX + [torch.float32, torch.int32])]
    shapes = [full, draw.broadcastable(rng, full)]
    args = [
        case.input(draw.tensor(rng, s, d, draw.small(rng, d)))
        for s, d in zip(shapes, dtypes, strict=True)
    ]
    case.check(*case.elementwise(rng.choice(["add", "sub", "mul", "eq"]), *args))


def plan(rng: Random) -> Plan:
    for dtype in COMPLEX:
        real = dtype.to_real()
        yield from ((sweep, op, dtype, X) for op in UNARY + UNORDERED)
        for op, other in itertools.product(BINARY, (X, real, Num(2), Num(1.5 - 0.5j))):
            yield sweep, op, dtype, X, other
        yield from ((sweep, op, dtype, Num(1.5 - 0.5j), X) for op in BINARY)
        yield from ((sweep, op, dtype, X, X) for op in ("maximum", "minimum", "bitwise_and"))
        yield from ((sweep, op, real, X, X) for op in ("complex", "polar"))
        yield sweep, "complex", real, X, torch.int32
        yield from ((sweep, "to", dtype, X, NAMES[other]) for other in MAIN)
        yield from ((sweep, "to", other, X, NAMES[dtype]) for other in (real, torch.int64))
        yield conjugate, dtype
        yield from [(part, op, dtype) for op in ("real", "imag")] * 10
        yield from ((part, op, real) for op in ("real", "imag"))
        yield from [(reductions.reduce, op, dtype) for op in ("sum", "mean")] * 12
    yield from [(strided,)] * 100
