"""The values of ops that sum many terms: PyTorch's own, from operands of the widest type."""

import copy
import re
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import Any

import torch
from torch import Tensor

import draw
from bounds import widest
from case import ERRORS, Case, Raised, Unfit, plain
from ops import OPS
from tolerance import Expected, work_eps


def whole(case: Case, rng: Random, shape: list[int], dtype: torch.dtype, kind: str = "") -> Tensor:
    """An input of small whole numbers, whose sums of products are exact in any order."""

    def fill(_: int) -> Any:
        n = rng.randint(-3 * dtype.is_signed, 3)
        return complex(n, rng.randint(-2, 2)) if dtype.is_complex else n

    return case.input(draw.tensor(rng, shape, dtype, fill, kind))


def small(case: Case, rng: Random, shape: list[int], dtype: torch.dtype, kind: str = "") -> Tensor:
    return case.input(draw.tensor(rng, shape, dtype, draw.small(rng, dtype), kind))


def _filled(x: Any) -> Any:
    """`x` with elements, if it is a tensor that has none."""
    if isinstance(x, list):
        return [_filled(item) for item in x]
    return x.new_ones([n or 7 for n in x.shape]) if isinstance(x, Tensor) and not x.numel() else x


def near(value: Tensor, dtype: torch.dtype, roundings: int) -> Expected:
    """`value` as `dtype`, within so many roundings of the largest element, or of 1."""
    if not roundings:
        return Expected(value.to(dtype), 0)  # any sign of zero
    largest = max([1.0, *value.abs().nan_to_num(0, 0).flatten().tolist()])
    return Expected(value.to(dtype), 1, roundings * work_eps(dtype) * largest)


def call(case: Case, op: str, *args: Any, roundings: int = 0) -> Tensor:
    """Adds a step, and a check of its values."""
    copies = copy.deepcopy(plain(args))  # an op may write to its arguments
    wide = widest(copies)
    out = case.call(op, *args)
    inexact = out.is_floating_point() or out.is_complex()
    try:
        if OPS[op](*_filled(copies)).dtype != out.dtype:
            raise Unfit("PyTorch takes a short cut if there is nothing to compute")
        case.check(out, near(OPS[op](*wide), out.dtype, roundings) if inexact else None)
    except ERRORS as error:
        raise Unfit("only some of PyTorch's kernels take these arguments") from error
    return out


def play(case: Case, op: str, *args: Any, has_strides: bool = True) -> Any:
    """Adds a step, and checks each result within the bounds of its op.

    Strides that mean nothing are left open, and all of them without `has_strides`.
    """
    result = case.call(op, *args)
    for out in result if isinstance(result, list) else [result]:
        if not has_strides or is_thin(out):
            case.leave_strides_open(out)
        case.check(out)
    return result


@contextmanager
def lenient_about(message: str) -> Iterator[None]:
    """Leaves out a case that PyTorch refuses with this message, since sinter accepts it."""
    try:
        yield
    except Raised as raised:
        if re.search(message, str(raised.__cause__)):
            raise Unfit(message) from raised
        raise


def is_thin(t: Tensor) -> bool:
    """Whether some stride means nothing. PyTorch's kernels for one op differ in those."""
    return min(t.shape, default=2) < 2


def some(rng: Random, optional: list[Any]) -> list[Any]:
    """The first of these arguments, and most often all."""
    return optional[: rng.choice([len(optional), rng.randint(0, len(optional))])]


def flawed(rng: Random, shape: list[int]) -> list[int]:
    """`shape`, or now and then one with a size that is too large or a dimension too many."""
    if rng.random() > 0.025:
        return shape
    if not shape or rng.random() < 0.3:
        return [2, *shape]
    wrong = rng.randrange(len(shape))
    return [n + (d == wrong) for d, n in enumerate(shape)]


def mostly(rng: Random, dtype: torch.dtype) -> torch.dtype:
    return torch.float64 if rng.random() < 0.025 else dtype
