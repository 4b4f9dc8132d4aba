"""What is made of sorting: order statistics, and tensors as sets."""

import math
from random import Random
from typing import Any

import torch
from torch import Tensor

import composite
import draw
from case import Case, Num, Unfit
from ops import FLOATS, REAL
from suites import Plan

DTYPES = REAL + [torch.float32] * 4
NUMBERS = DTYPES[1:]
INTERPOLATIONS = ["Linear", "Lower", "Higher", "Nearest", "Midpoint"]


def _shape(rng: Random) -> list[int]:
    return draw.sizes(rng) if rng.random() < 0.93 else rng.choice([[300], [2, 70], [40, 3]])


def _input(case: Case, rng: Random, shape: list[int], dtype: torch.dtype, spread: int) -> Tensor:
    """Whole numbers, of which a small `spread` makes many equal; now and then, special values."""
    odd = [math.nan, math.inf, -math.inf] if dtype in FLOATS and rng.random() < 0.25 else []
    lowest = -spread * dtype.is_signed

    def fill(_: int) -> float:
        return rng.choice([rng.randint(lowest, spread)] * 20 + odd)

    return case.input(draw.tensor(rng, shape, dtype, fill))


def _check_all(case: Case, result: Any) -> None:
    for out in result if isinstance(result, list) else [result]:
        case.check(out)


def msort(case: Case, rng: Random) -> None:
    case.check(case.call("msort", _input(case, rng, _shape(rng), rng.choice(DTYPES), 50)))


def kthvalue(case: Case, rng: Random) -> None:
    x = _input(case, rng, _shape(rng), rng.choice(NUMBERS), 100)
    args = composite.some(rng, [draw.dim(rng, x.dim()), rng.random() < 0.5])
    d = args[0] if args else -1
    length = x.shape[d] if x.dim() else 1
    k = rng.choice([0, length + 1]) if rng.random() < 0.05 else rng.randint(1, max(length, 1))
    values, places = case.call("kthvalue", x, k, *args)
    case.check(values)
    if x.dim() == 0 or bool((x.double().sort(d).values.diff(dim=d) > 0).all()):
        case.check(places)  # PyTorch orders ties as it likes


def median(case: Case, rng: Random) -> None:
    x = _input(case, rng, _shape(rng), rng.choice(NUMBERS), rng.choice([2, 100]))
    args = [draw.dim(rng, x.dim(), wrong=0.03), rng.random() < 0.5][: rng.randint(0, 2)]
    if not args and x.numel() == 0 and x.dtype not in FLOATS:
        raise Unfit("PyTorch converts a NaN to an integer")
    if args and 0 in x.stride():
        raise Unfit("PyTorch reads beyond an expanded dimension")
    _check_all(case, case.call("median", x, *args))


def quantile(case: Case, rng: Random) -> None:
    def fraction(_: int) -> float:
        wrong = rng.random() < 0.015
        return rng.choice([-0.1, 1.5, math.nan]) if wrong else rng.randint(0, 20) / 20

    dtype = rng.choice([torch.float32, torch.float64] * 12 + [torch.float16, torch.int32])
    x = _input(case, rng, _shape(rng), dtype, 100)
    q: Tensor | Num = Num(fraction(0))
    if dtype in FLOATS and rng.random() < 0.6:
        shape = rng.choice([[], [1], [2], [3], [5]] * 6 + [[0], [1, 2]])
        q = case.input(draw.tensor(rng, shape, composite.mostly(rng, dtype), fraction))
    d = rng.choice([None] + [draw.dim(rng, x.dim(), wrong=0.03)] * 3)
    args = composite.some(rng, [d, rng.random() < 0.5, rng.choice(INTERPOLATIONS)])
    out = case.call("quantile", x, q, *args)
    if out.numel() == 0:
        case.leave_strides_open(out)
    blends = args[2:] in ([], ["Linear"])
    case.check(out, composite.near(out, dtype, 128 * blends))


def unique(case: Case, rng: Random, op: str) -> None:
    x = _input(case, rng, _shape(rng), rng.choice(DTYPES), rng.choice([1, 1, 2, 9]))
    d = rng.choice([None, draw.dim(rng, x.dim(), wrong=0.03)])
    if op == "unique_elements" and int(x.isnan().sum()) > (d is None):
        raise Unfit("PyTorch orders NaNs, and slices that hold one, as it likes")
    args = composite.some(rng, [rng.random() < 0.6, rng.random() < 0.6, d])
    _check_all(case, case.call(op, x, *[True] * (op == "unique_elements" and bool(args)), *args))


def isin(case: Case, rng: Random) -> None:
    dtype, is_large = rng.choice(NUMBERS * 3 + REAL[:1]), rng.random() < 0.1
    shapes = [[10, 14], [150]] if is_large else [draw.sizes(rng), draw.sizes(rng, limit=12)]
    dtypes = [dtype, rng.choice([dtype, rng.choice(NUMBERS)])]
    operands: list[Any] = [
        _input(case, rng, shape, own, 100 if is_large else 6)
        for shape, own in zip(shapes, dtypes, strict=True)
    ]
    if rng.random() < 0.2:
        operands[rng.randint(0, 1)] = Num(rng.choice([1, 2.0, 2.5]))
    with composite.lenient_about("view size is not compatible"):
        case.check(case.call("isin", *operands, *composite.some(rng, [False, rng.random() < 0.5])))


def searchsorted(case: Case, rng: Random) -> None:
    """A few values in long sequences, which have any strides and another dtype."""
    leading, length = rng.choice([[], [], [2], [2, 2]]), rng.choice([40, 400])
    shape, dtype = [*leading, length // math.prod(leading)], rng.choice(NUMBERS)
    kind = rng.choice(["contiguous", "permuted", "sliced"])
    haystack = draw.tensor(rng, shape, dtype, lambda _: 0, kind)
    haystack.copy_(draw.tensor(rng, shape, dtype, draw.small(rng, dtype)).sort().values)
    haystack, other = case.input(haystack), rng.choice(NUMBERS)
    needles = composite.small(case, rng, [*leading, 1], other)
    case.check(case.call("searchsorted", haystack, needles, *rng.choice([[], ["Right"]])))


def plan(rng: Random) -> Plan:
    yield from [(msort,), (searchsorted,)] * 60 + [(kthvalue,), (median,), (isin,)] * 140
    yield from [(quantile,), (unique, "unique_elements")] * 220 + [
        (unique, "unique_consecutive")
    ] * 120
