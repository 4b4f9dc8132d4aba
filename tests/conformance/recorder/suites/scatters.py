"""Writes to the places that indices or a mask name, into a copy and in place; counting."""

import math
from random import Random
from typing import Any

import torch
from torch import Tensor

import composite
import draw
from case import Case, Num, Unfit
from ops import FLOATS, MAIN, REAL
from suites import Plan, lookups

INTEGERS = REAL[1:6]


def _target(case: Case, rng: Random, op: str, dtypes: list[torch.dtype] = lookups.DTYPES) -> Tensor:
    """Of small numbers. A copy may be made of any layout, also one that overlaps itself."""
    kind = rng.choice(lookups.WRITABLE) if op.endswith("_") else ""
    shape = draw.sizes(rng, rng.choice([0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4]), limit=48)
    return composite.whole(case, rng, shape, rng.choice(dtypes), kind)


def _number(rng: Random) -> Num:
    return Num(rng.choice([7, 2.5, True]))


def _finish(case: Case, op: str, x: Tensor, *args: Any, roundings: int = 0) -> None:
    if op.endswith("_"):
        case.call(op, x, *args)
        out = x
    else:
        out = case.call(op, x, *args)
        case.check(x)
    inexact = out.is_floating_point() or out.is_complex()
    case.check(out, composite.near(out.clone(), out.dtype, roundings) if inexact else None)


def _has_repeats(places: Tensor, dim: int, size: int) -> bool:
    ordered = (torch.atleast_1d(places) % max(size, 1)).sort(dim).values
    return bool((ordered.diff(dim=dim) == 0).any())


def _scatter_operands(case: Case, rng: Random, x: Tensor) -> tuple[int, Tensor, list[int]]:
    """A dimension, indices along it, and the sizes of a source, which may be larger."""
    d = draw.dim(rng, x.dim())
    shape = [rng.choice([n, n, rng.randint(min(n, 1), n)]) for n in x.shape]
    if shape:
        shape[d] = rng.randint(1, 4)
    dtype = rng.choice([torch.int64] * 5 + [torch.int32])
    size = x.shape[d] if shape else 1
    places = case.input(
        lookups.some_integers(rng, composite.flawed(rng, shape), size, dtype, False)
    )
    if places.numel() == 0 or x.numel() == 0:
        raise Unfit("PyTorch checks nothing when there is nothing to write")
    return d, places, [n + (rng.random() < 0.2) - (rng.random() < 0.01) for n in shape]


def scatter(case: Case, rng: Random, op: str) -> None:
    x = _target(case, rng, op)
    d, places, shape = _scatter_operands(case, rng, x)
    takes_number = op.rstrip("_") == "scatter" and rng.random() < 0.3
    dtype = composite.mostly(rng, x.dtype)
    source = _number(rng) if takes_number else composite.whole(case, rng, shape, dtype)
    _finish(case, op, x, d, places, source)


def scatter_reduce(case: Case, rng: Random, op: str) -> None:
    reduce = rng.choice(["Sum", "Prod", "Mean", "Amax", "Amin"])
    dtypes = (REAL if reduce in ("Amax", "Amin") else MAIN)[reduce == "Mean" :]
    x = _target(case, rng, op, dtypes + [torch.float32] * 4)
    d, places, shape = _scatter_operands(case, rng, x)
    source = composite.whole(case, rng, shape, x.dtype)
    if x.dtype in FLOATS and rng.random() < 0.2:
        source = case.input(draw.tensor(rng, shape, x.dtype, lambda _: rng.choice([1, math.nan])))
    include_self = rng.choice([[], [True], [False], [False]])
    _finish(case, op, x, d, places, source, reduce, *include_self, roundings=2 * (reduce == "Mean"))


def by_slices(case: Case, rng: Random, op: str) -> None:
    """`index_add`, `index_copy` and `index_fill`."""
    name, x = op.rstrip("_"), _target(case, rng, op)
    if x.numel() == 0:
        raise Unfit("PyTorch does not look at the indices when there is nothing to write")
    d, shape = draw.dim(rng, x.dim()), list(x.shape)
    size, count = (shape[d], rng.randint(0, 4)) if shape else (1, 1)
    dtype = rng.choice([torch.int64] + [torch.int32] * (name == "index_add"))
    own = rng.choice([[count], [count] * (count != 1)])
    places = case.input(lookups.some_integers(rng, own, size, dtype, wrap=name == "index_fill"))
    if name == "index_fill":
        value = _number(rng) if rng.random() < 0.7 else composite.whole(case, rng, [], x.dtype)
        _finish(case, op, x, d, places, value)
        return
    if name == "index_copy" and _has_repeats(places, 0, size):
        raise Unfit("PyTorch lets any of them win")
    if shape:
        shape[d] = count
    source = composite.whole(
        case, rng, composite.flawed(rng, shape), composite.mostly(rng, x.dtype)
    )
    alpha = rng.choice([[], [Num(2)]]) if name == "index_add" else []
    _finish(case, op, x, d, places, source, *alpha)


def index_put(case: Case, rng: Random) -> None:
    x, accumulate = _target(case, rng, "index_put"), rng.random() < 0.5
    items = lookups.some_items(case, rng, list(x.shape), only_tensors=True)
    places = lookups.written_places(x, items)
    if not accumulate and places.unique().numel() < places.numel():
        raise Unfit("PyTorch lets any of them win")
    values = composite.whole(case, rng, draw.broadcastable(rng, list(places.shape)), x.dtype)
    _finish(case, "index_put", x, items, values, *[True] * accumulate)


def by_mask(case: Case, rng: Random, op: str) -> None:
    """`masked_fill` and `masked_scatter`. In a copy, the mask may be the larger."""
    x = _target(case, rng, op)
    shape = composite.flawed(rng, draw.broadcastable(rng, list(x.shape)))
    mask = case.input(lookups.some_mask(rng, [2, *x.shape] if rng.random() < 0.1 else shape))
    source: Tensor | Num = _number(rng)
    if op.startswith("masked_scatter"):
        own = rng.choice([[2, x.numel()], [x.numel(), 2], list(x.shape), [max(x.numel() // 2, 1)]])
        source = composite.whole(case, rng, own, composite.mostly(rng, x.dtype))
    elif rng.random() < 0.3:
        source = composite.whole(case, rng, [], x.dtype)
    _finish(case, op, x, mask, source)


def bincount(case: Case, rng: Random) -> None:
    dtype = rng.choice(INTEGERS * 8 + [torch.float32])
    lowest = -(dtype.is_signed and rng.random() < 0.05)
    shape = composite.flawed(rng, [rng.choice([0, 1, 5, 20, 70])])
    x = case.input(draw.tensor(rng, shape, dtype, lambda _: rng.randint(lowest, 9)))
    weights = None
    if rng.random() < 0.6:
        weights = composite.whole(case, rng, composite.flawed(rng, shape), rng.choice(REAL))
    minlength = rng.choice([0, 3, 12] * 10 + [-1])
    case.check(case.call("bincount", x, *composite.some(rng, [weights, minlength])))


def histc(case: Case, rng: Random) -> None:
    dtype = rng.choice(FLOATS + FLOATS[2:] * 3)
    odd = [math.nan, math.inf] * (rng.random() < 0.15)
    shape = rng.choice([draw.sizes(rng), [70]])
    fill = draw.small(rng, dtype)
    x = case.input(draw.tensor(rng, shape, dtype, lambda i: rng.choice([fill(i)] * 12 + odd)))
    ends = rng.choice([(0, 0), (0, 0), (1, 1), (-4, 4), (-1, 3), (0.5, 2.5), (-0.3, 0.7)] * 5)
    low, high = ends[::-1] if rng.random() < 0.03 else ends
    bins = rng.choice([1, 2, 4, 7, 10, 16] * 6 + [0])
    case.check(case.call("histc", x, *rng.choice([[], [bins]] + [[bins, Num(low), Num(high)]] * 4)))


def plan(rng: Random) -> Plan:
    for tail in ("", "_"):
        yield from [(scatter, f"scatter{tail}"), (scatter, f"scatter_add{tail}")] * 70
        yield from [(scatter_reduce, f"scatter_reduce{tail}")] * 150
        yield from [(by_slices, f"index_{how}{tail}") for how in ("add", "copy", "fill")] * 50
        yield from [(by_mask, f"masked_{how}{tail}") for how in ("fill", "scatter")] * 50
    yield from [(index_put,), (bincount,), (histc,)] * 100
