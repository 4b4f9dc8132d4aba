"""Every elementwise op and cast in every real dtype, on edge values and random ones."""

import itertools
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

import draw
import reference
from case import ERRORS, Case, Num, Unfit, plain
from ops import BINARY, FLOATS, HALVES, NAMES, OPS, REAL, UNARY, WIDE_UNSIGNED
from suites import Plan

X = "x"  # in a signature: a tensor of the dtype under test
DIVISIONS = [("floor_divide",), ("remainder",), ("fmod",), ("div", "Trunc"), ("div", "Floor")]
WRAPPING = ("add", "sub", "mul")


def _select(args: list[Any], keep: np.ndarray) -> list[Any]:
    rows = np.flatnonzero(keep).tolist()

    def pick(x: Tensor) -> Tensor:
        values = x.tolist()
        return torch.tensor([values[i] for i in rows], dtype=x.dtype)

    return [pick(x) if isinstance(x, Tensor) else x for x in args]


def _agreeing(op: str, args: list[Any], count: int) -> np.ndarray:
    """Where PyTorch's vector loop and its scalar loop both meet the reference."""
    values = plain(tuple(args))
    padded = [x.repeat(3) if isinstance(x, Tensor) else x for x in values]
    spaced = [torch.stack([x, x], 1)[:, 0] if isinstance(x, Tensor) else x for x in values]
    vector, scalar = OPS[op](*padded)[:count], OPS[op](*spaced)
    if vector.dtype not in NAMES:
        raise Unfit("a dtype that sinter lacks")
    want = reference.expected(op, values, vector.dtype)
    return want.matches(vector) & want.matches(scalar)


def on_rows(case: Case, op: str, args: list[Any]) -> None:
    """Applies `op` to those rows of the vectors in `args` that have a dependable result."""

    def count() -> int:
        return next(len(x) for x in args if isinstance(x, Tensor))

    args = _select(args, np.broadcast_to(reference.defined(op, plain(tuple(args))), count()))
    try:
        keep = _agreeing(op, args, count())
    except ERRORS:
        keep = np.arange(count()) < 3  # a few rows are enough to record the refusal
    if not keep.any():
        raise Unfit("no dependable row")
    if keep.sum() % 4 == 0:  # always leave a tail after the vector loop
        keep[np.flatnonzero(keep)[-1]] = False
    args = [case.input(x) if isinstance(x, Tensor) else x for x in _select(args, keep)]
    case.check(*case.elementwise(op, *args))


def sweep(case: Case, rng: Random, op: str, dtype: torch.dtype, *signature: Any) -> None:
    arity = signature.count(X)
    numbers = any(isinstance(x, Num) for x in signature)
    rows = list(itertools.product(draw.edges(dtype, arity == 1 and not numbers), repeat=arity))
    if arity == 3:
        rows = rng.sample(rows, min(len(rows), 50))
    if op == "lerp" or (op in ("add", "sub") and len(signature) == 3 and dtype in FLOATS):
        rows = []  # these have several fair formulas, which overflow differently
    extra = max(37 - len(rows), 13)
    rows += [tuple(draw.wide(rng, dtype) for _ in range(arity)) for _ in range(extra)]
    columns = (torch.tensor(column, dtype=dtype) for column in zip(*rows, strict=True))
    args = [next(columns) if x == X else x for x in signature]
    if op == "where":
        args.insert(0, torch.tensor([rng.random() < 0.5 for _ in rows]))
    on_rows(case, op, args)


def _number(rng: Random, op: str, dtype: torch.dtype, left: bool) -> Num:
    if dtype.is_floating_point or (not op.startswith("bitwise") and rng.random() < 0.25):
        # PyTorch's own spellings of number * half disagree unless the number fits in a half.
        return Num(rng.choice([1.5, -2.25] if left and dtype in HALVES else [0.3, -1.7, 2.6]))
    return Num(rng.choice([3, 5, -3, 300] if op in WRAPPING else [3, 5, 3 - 6 * dtype.is_signed]))


def zero_divisor(case: Case, rng: Random, dtype: torch.dtype, op: str, *mode: str) -> None:
    a, b = (case.input(torch.tensor(x, dtype=dtype)) for x in ([7, 8, 9], [2, 0, 3]))
    case.call(op, a, b, *mode)


def plan(rng: Random) -> Plan:
    for op, dtype in itertools.product(UNARY, REAL):
        yield sweep, op, dtype, X
    for op, dtype in itertools.product(BINARY, REAL):
        yield sweep, op, dtype, X, X
        yield sweep, op, dtype, X, _number(rng, op, dtype, left=False)
        if not op.startswith("clamp_") and rng.random() < 0.5:
            yield sweep, op, dtype, _number(rng, op, dtype, left=True), X
    for dtype in REAL:
        for mode in ("Trunc", "Floor"):
            yield sweep, "div", dtype, X, X, mode
            yield sweep, "div", dtype, X, _number(rng, "div", dtype, left=False), mode
        for op in ("add", "sub"):
            yield sweep, op, dtype, X, X, Num(0.3 if dtype in FLOATS else 3)
        for op in ("clamp", "lerp"):
            yield sweep, op, dtype, X, X, X
        for lo, hi in ((1, 5), (-0.3, 2.6), (5, 1)):
            yield sweep, "clamp", dtype, X, Num(lo), Num(hi)
        for power in (0, 1, 2, 3, -1, -2, 0.5, -0.5):
            yield sweep, "pow", dtype, X, Num(power)
        yield sweep, "lerp", dtype, X, X, Num(0.75)
        yield sweep, "leaky_relu", dtype, X, Num(0.2)
    for dtype in REAL + WIDE_UNSIGNED:
        yield sweep, "where", dtype, X, X
        yield from ((sweep, "to", dtype, X, NAMES[other]) for other in REAL + WIDE_UNSIGNED)
    for op, dtype in itertools.product(("eq", "ne"), WIDE_UNSIGNED):
        yield sweep, op, dtype, X, X
    for division, dtype in itertools.product(DIVISIONS, (torch.uint8, torch.int64)):
        yield zero_divisor, dtype, *division
