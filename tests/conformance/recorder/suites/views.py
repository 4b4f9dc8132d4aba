"""Chains of views: their layout, their aliasing and their errors."""

from random import Random
from typing import Any

import torch
from torch import Tensor

import draw
from case import Case, Num
from ops import GROUPS
from suites import Plan

VIEWS = GROUPS["view"].split() + ["view", "reshape", "reshape", "slice", "permute"]


def _regrouped(rng: Random, shape: list[int]) -> list[int]:
    """Other sizes with the same number of elements."""
    factors = [f for n in shape for f in ([2, n // 2] if n > 2 and n % 2 == 0 else [n])]
    if rng.random() < 0.2:
        rng.shuffle(factors)
    result: list[int] = []
    for f in factors:
        if result and rng.random() < 0.45:
            result[-1] *= f
        else:
            result.append(f)
    if rng.random() < 0.25:
        result.insert(rng.randint(0, len(result)), 1)
    if result and rng.random() < 0.3:
        result[rng.randrange(len(result))] = -1
    return result


def _index_items(rng: Random, x: Tensor) -> list[Any]:
    kinds = rng.sample(["int", "int", "slice", "slice", "None", "Ellipsis"], rng.randint(1, 3))
    bounds = [rng.choice([0, 1, -2]), rng.choice([2, -1, 9]), rng.choice([1, 1, 2])]
    return [{"int": rng.choice([0, 1, -1]), "slice": bounds}.get(kind, kind) for kind in kinds]


def arguments(rng: Random, op: str, x: Tensor, wrong: float) -> list[Any]:
    """Arguments for the view `op` of `x`; with probability about `wrong`, invalid ones."""
    shape, rank, bad = list(x.shape), x.dim(), rng.random() < wrong
    d, e = draw.dim(rng, rank, wrong / 2), draw.dim(rng, rank)
    n = shape[d] if -rank <= d < rank else 1
    start = rng.randint(0, max(n - 1, 0))
    match op:
        case "view" | "reshape":
            return [_regrouped(rng, shape) + [rng.choice([2, -1, -2])] * bad]
        case "permute":
            order = [i - rank * rng.randint(0, 1) for i in rng.sample(range(rank), rank)]
            return [order[:-1] + order[: rng.randint(0, 1)] if bad else order]
        case "transpose":
            return [d, e]
        case "slice":
            end = rng.choice([n, n + 5, -1, rng.randint(start, n + 1), 2**63 - 1])
            step = [rng.choice([0, -1])] if bad else rng.choice([[], [1], [2], [2], [3]])
            return [d, rng.choice([start, start, start - n, -n - 3, 0]), end, *step]
        case "select":
            return [d, rng.choice([n, -n - 1] if bad else [start, start - n])]
        case "[]":
            first = shape[0] if shape else 1
            return [first if bad else rng.randint(-first, max(first - 1, 0))]
        case "narrow":
            length = n - start + 1 if bad else rng.randint(min(1, n), n - start)
            return [d, rng.choice([start, start - n]), length]
        case "squeeze":
            return rng.choice([[], [d]])
        case "unsqueeze":
            return [draw.dim(rng, rank + 1, wrong)]
        case "expand":
            grown = [rng.choice([1, 2, 3]) if m == 1 else rng.choice([m + bad, -1]) for m in shape]
            return [rng.choice([[], [], [1], [2], [-1] * bad]) + grown]
        case "flatten":
            return rng.choice(
                [[], [d], [d, e] if bad else sorted(i % max(rank, 1) for i in (d, e))]
            )
        case "diagonal":
            return [rng.choice([0, 0, 1, -1, 2, -4]), d, e][: rng.choice([0, 1, 3, 3])]
        case "unfold":
            return [d, n + 1 if bad else rng.randint(min(1, n), n), rng.randint(1, 3)]
        case "as_strided":
            room = x.untyped_storage().nbytes() // x.element_size()
            new = draw.sizes(rng, rng.randint(0, 3), limit=max(room // 2, 1))
            steps = [rng.randint(0, 3) for _ in new]
            spare = room - 1 - sum(max(m - 1, 0) * s for m, s in zip(new, steps, strict=True))
            return [new, steps, max(spare + 1, 0) if bad else rng.randint(0, max(spare, 0))]
        case "split" | "chunk":
            return [0 if bad else rng.randint(1, 4), d]
        case "index":
            return [_index_items(rng, x)]
    return []


def chain(case: Case, rng: Random) -> None:
    dtype = rng.choice([torch.float32, torch.float32, torch.int64, torch.uint8, torch.float64])
    x = case.input(draw.tensor(rng, draw.sizes(rng, limit=48), dtype))
    if rng.random() < 0.35:
        x = case.call("add", x, Num(1))  # a base that a lazy library has not computed yet
    for _ in range(rng.randint(1, 4)):
        op = rng.choice(VIEWS)
        if x.dim() < 2 and op in ("diagonal", "split", "chunk", "index") and rng.random() < 0.8:
            op = "unsqueeze"
        if x.dim() > 2 and op == "t" and rng.random() < 0.8:
            op = "transpose"
        result = case.call(op, x, *arguments(rng, op, x, wrong=0.05))
        x = rng.choice(result) if isinstance(result, list) else result
    case.check(x)


def plan(rng: Random) -> Plan:
    yield from [(chain,)] * 2400
