"""Index tensors, masks, sorting and searching."""

import math
from random import Random
from typing import Any

import torch
from torch import Tensor

import composite
import draw
from case import Case, Num, Unfit
from ops import FLOATS, MAIN, OPS, REAL
from suites import Plan

DTYPES = MAIN + [torch.float32] * 6
WRITABLE = ["contiguous", "permuted", "channels_last", "sliced"]


def some_integers(
    rng: Random, shape: list[int], size: int, dtype: torch.dtype, wrap: bool
) -> Tensor:
    """Indices into a dimension of `size`; now and then, ones that are out of range."""
    wrong = rng.choice([size, -size - 1 if wrap else -1]) if rng.random() < 0.03 else None
    lowest = -size if wrap else 0
    return draw.tensor(rng, shape, dtype, lambda _: wrong or rng.randrange(lowest, max(size, 1)))


def some_mask(rng: Random, shape: list[int]) -> Tensor:
    share = rng.choice([0.0, 0.3, 0.6, 0.6, 1.0])
    return draw.tensor(rng, shape, torch.bool, lambda _: rng.random() < share)


def some_items(case: Case, rng: Random, shape: list[int], only_tensors: bool = False) -> list[Any]:
    """What goes between the brackets, with at least one tensor in it."""
    common = draw.sizes(rng, rng.choice([0, 1, 1, 1, 2, 2]), limit=6)
    kinds = ["integers"] * 5 + ["mask"] * 2
    kinds += [] if only_tensors else ["slice"] * 4 + ["number", "None", "Ellipsis"]
    items: list[Any] = []
    dim = 0
    while dim < len(shape) and (not items or rng.random() < 0.85):
        kind, size, taken = rng.choice(kinds), shape[dim], 1
        if kind == "integers":
            dtype = rng.choice([torch.int64] * 4 + [torch.int32])
            own = draw.broadcastable(rng, common) or [1] * only_tensors
            items.append(case.input(some_integers(rng, own, size, dtype, wrap=True)))
        elif kind == "mask":
            taken = rng.choice([0] * (not only_tensors) + [1, 1, 1, 1, 2, 2, len(shape)])
            own = [n + (rng.random() < 0.02) for n in shape[dim : dim + taken]]
            items.append(case.input(some_mask(rng, own)))
        elif kind == "slice":
            items.append([rng.choice([0, 0, 1]), size, rng.choice([1, 1, 2])])
        elif kind == "number":
            items.append(rng.randrange(-size, max(size, 1)))
        elif kind not in [item for item in items if isinstance(item, str)]:
            items.append(kind)
            taken = 0 if kind == "None" else len(shape) - dim - 1
            if kind == "Ellipsis":
                kinds = ["integers", "number"]
        else:
            continue
        dim += taken
    if not any(isinstance(item, Tensor) for item in items):
        raise Unfit("no tensor among the items")
    return items


def written_places(x: Tensor, items: list[Any]) -> Tensor:
    """The row-major places that the items name, if they are valid."""
    try:
        places = OPS["index"](torch.arange(x.numel()).view(x.shape), items)
    except IndexError:
        places = torch.zeros(())
    if places.numel() == 0 and any(isinstance(i, Tensor) and i.numel() for i in items):
        raise Unfit("PyTorch does not look at the indices when there is nothing to write")
    return places


def _target(case: Case, rng: Random, rank: int) -> Tensor:
    shape = draw.sizes(rng, rank, limit=48)
    return case.input(draw.tensor(rng, shape, rng.choice(DTYPES), kind=rng.choice(WRITABLE)))


def _values(case: Case, rng: Random, shape: list[int], dtype: torch.dtype) -> Tensor:
    """Small enough that their sums are exact in every dtype."""
    dtype = torch.float64 if shape and rng.random() < 0.02 else dtype
    return case.input(draw.tensor(rng, shape, dtype, lambda _: rng.randint(0, 4)))


def index(case: Case, rng: Random) -> None:
    shape = draw.sizes(rng, rng.randint(1, 4), limit=48)
    x = case.input(draw.tensor(rng, shape, rng.choice(DTYPES)))
    case.check(case.call("index_by_tensors", x, some_items(case, rng, shape)))


def index_put(case: Case, rng: Random, accumulate: bool) -> None:
    x = _target(case, rng, rng.randint(1, 4))
    items = some_items(case, rng, list(x.shape), only_tensors=accumulate)
    places = written_places(x, items)
    repeats = places.unique().numel() < places.numel()
    if not accumulate and (repeats or rng.random() < 0.25):
        case.call("index_put_", x, items, Num(rng.choice([7, 2.5, True])))
    else:
        values = _values(case, rng, draw.broadcastable(rng, list(places.shape)), x.dtype)
        case.call("index_put_", x, items, values, *[True] * accumulate)
    case.check(x)


def index_add(case: Case, rng: Random) -> None:
    x = _target(case, rng, rng.randint(1, 4))
    if x.numel() == 0:
        raise Unfit("PyTorch does not look at the indices when there is nothing to write")
    d, shape = draw.dim(rng, x.dim()), list(x.shape)
    shape[d] = rng.randint(0, 5)
    dtype = rng.choice([torch.int64] * 3 + [torch.int32])
    count = shape[d] + (rng.random() < 0.03)
    places = case.input(some_integers(rng, [count], x.shape[d], dtype, wrap=False))
    alpha = rng.choice([[], [], [Num(2)], [Num(0.5)]])
    case.call("index_add_", x, d, places, _values(case, rng, shape, x.dtype), *alpha)
    case.check(x)


def take(case: Case, rng: Random) -> None:
    x = case.input(draw.tensor(rng, draw.sizes(rng, limit=24), rng.choice(DTYPES)))
    dtype = torch.int32 if rng.random() < 0.03 else torch.int64
    places = case.input(some_integers(rng, draw.sizes(rng, limit=12), x.numel(), dtype, wrap=True))
    with composite.lenient_about("Expected a long tensor"):
        case.check(case.call("take", x, places))


def masked_select(case: Case, rng: Random) -> None:
    shape = draw.sizes(rng)
    x = case.input(draw.tensor(rng, draw.broadcastable(rng, shape), rng.choice(DTYPES)))
    mask = case.input(some_mask(rng, draw.broadcastable(rng, shape)))
    case.check(case.call("masked_select", x, mask))


def nonzero(case: Case, rng: Random) -> None:
    dtype = rng.choice(DTYPES)
    choices = [0, 0, 1] + [-0.0, math.nan] * (dtype in FLOATS) + [1j] * dtype.is_complex
    x = case.input(draw.tensor(rng, draw.sizes(rng), dtype, lambda _: rng.choice(choices)))
    case.check(case.call("nonzero", x))


def _unordered(case: Case, rng: Random, shape: list[int], dtype: torch.dtype) -> Tensor:
    fill = draw.small(rng, dtype)
    odd = [math.nan, math.inf, -math.inf] if dtype in FLOATS and rng.random() < 0.3 else []
    return case.input(draw.tensor(rng, shape, dtype, lambda i: rng.choice([fill(i)] * 12 + odd)))


def sort(case: Case, rng: Random, op: str) -> None:
    shape = rng.choice([draw.sizes(rng)] * 9 + [[70]])
    x = _unordered(case, rng, shape, rng.choice(REAL))
    args = [draw.dim(rng, x.dim(), wrong=0.03), rng.random() < 0.5][: rng.randint(0, 2)]
    result = case.call(op, x, *args)
    for out in result if op == "sort" else [result]:
        case.check(out)


def topk(case: Case, rng: Random) -> None:
    x = _unordered(case, rng, draw.sizes(rng, rng.randint(1, 4)), rng.choice(REAL[1:]))
    args = [draw.dim(rng, x.dim()), rng.random() < 0.5][: rng.randint(0, 2)]
    d = args[0] if args else -1
    values, places = case.call("topk", x, rng.randint(0, x.shape[d]) + (rng.random() < 0.03), *args)
    case.check(values)
    if bool((x.double().sort(d).values.diff(dim=d) > 0).all()):  # PyTorch orders ties as it likes
        case.check(places)


def searchsorted(case: Case, rng: Random) -> None:
    shape, dtype = draw.sizes(rng, limit=12), rng.choice(REAL[1:])
    rows = rng.choice([[], shape[:-1]]) + [rng.choice([0, 1, 2, 5, 8])]
    drawn = draw.tensor(rng, rows, dtype, draw.small(rng, dtype))
    haystack = case.input(drawn.sort().values)
    needles: Tensor | Num = Num(rng.choice([1, 0.5, 3]))
    if rng.random() < 0.85:
        needles = _unordered(case, rng, shape, rng.choice([dtype] * 4 + [rng.choice(REAL[1:])]))
    case.check(case.call("searchsorted", haystack, needles, *rng.choice([[], ["Right"]])))


def plan(rng: Random) -> Plan:
    yield from [(index,)] * 500 + [(index_put, False)] * 250
    yield from [(index_put, True), (index_add,), (searchsorted,), (sort, "sort"), (topk,)] * 100
    yield from [(take,), (masked_select,), (nonzero,), (sort, "argsort")] * 60
