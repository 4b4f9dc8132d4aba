"""einsum and its relatives."""

import math
from contextlib import nullcontext
from random import Random

import torch

import draw
from case import Case, Num
from composite import call, flawed, lenient_about, mostly, small, some, whole
from ops import MAIN
from suites import Plan

DTYPES = MAIN + [torch.float32] * 8
SIZES = [0] + [1] * 8 + [2, 3] * 12 + [4, 5]


def einsum(case: Case, rng: Random, count: int) -> None:
    sizes = {letter: rng.choice(SIZES) for letter in rng.sample("abcijkAZ", rng.randint(1, 4))}
    batch = draw.sizes(rng, rng.choice([0, 1, 2]), 4) if rng.random() < 0.3 else None
    # With three operands the order of the products is free, and only these dtypes do not show it.
    dtype = rng.choice(DTYPES if count < 3 else [torch.float32, torch.int64, torch.complex128])
    terms, operands = [], []
    for _ in range(count):
        letters = rng.sample(list(sizes), rng.randint(0, min(3, len(sizes))) or rng.randint(0, 1))
        letters += letters[:1] * (rng.random() < 0.12)
        own = {letter: 1 if rng.random() < 0.06 else sizes[letter] for letter in letters}
        shape, at = [own[letter] for letter in letters], rng.randint(0, len(letters))
        if batch is not None and rng.random() < 0.8:
            letters.insert(at, "...")
            shape[at:at] = draw.broadcastable(rng, batch)
        terms.append("".join(letters))
        own_dtype = mostly(rng, dtype) if count < 3 else dtype
        operands.append(whole(case, rng, flawed(rng, shape), own_dtype))
    equation = rng.choice([",", ",", " , "]).join(terms)
    if rng.random() < 0.75:
        used = [letter for letter in sizes if letter in equation]
        result = rng.sample(used, rng.randint(0, len(used)))
        if batch is not None and rng.random() < 0.8:
            result.insert(rng.randint(0, len(result)), "...")
        equation += "->" + "".join(result)
    if rng.random() < 0.05:
        equation += rng.choice(["x", "1", ".", ",", "->", "...", equation[-1:]])
    alike = len({x.dtype for x in operands}) == 1  # a sum over one of them may then change its own
    with lenient_about("expected scalar type") if alike else nullcontext():
        out = call(case, "einsum", equation, operands)
    if count >= 3:
        case.leave_strides_open(out)


def tensordot(case: Case, rng: Random) -> None:
    dtype, summed = rng.choice(DTYPES[1:]), draw.sizes(rng, rng.randint(0, 2), 9)
    left = draw.sizes(rng, rng.randint(0, 2), 6) + summed
    right = [1 if rng.random() < 0.08 else n for n in summed] + draw.sizes(
        rng, rng.randint(0, 2), 6
    )
    a = whole(case, rng, flawed(rng, left), dtype)
    b = whole(case, rng, right, mostly(rng, dtype))
    if rng.random() < 0.4:
        call(case, "tensordot", a, b, *[len(summed)] * (len(summed) != 2))
        return
    order = rng.sample(range(len(summed)), len(summed))
    dims = [d - len(summed) + rng.choice([0, a.dim()]) for d in order]
    if order and rng.random() < 0.08:
        order[0] = rng.choice([order[-1], b.dim()])
    call(case, "tensordot", *rng.choice([(a, b, dims, order), (b, a, order, dims)]))


def inner(case: Case, rng: Random) -> None:
    dtype, size = rng.choice(DTYPES[1:]), rng.choice([0, 1, 2, 3, 3, 19])
    shapes = [draw.sizes(rng, rng.randint(0, 2), 4) + [size] for _ in range(2)]
    shapes = [[] if rng.random() < 0.1 else flawed(rng, shape) for shape in shapes]
    call(case, "inner", *[whole(case, rng, shape, mostly(rng, dtype)) for shape in shapes])


def addmm(case: Case, rng: Random) -> None:
    dtype, (m, k, n) = rng.choice(DTYPES[1:]), (rng.choice(SIZES) for _ in range(3))
    shapes = [draw.broadcastable(rng, [m, n]), [m, k], [k, n]]
    operands = [whole(case, rng, flawed(rng, shape), mostly(rng, dtype)) for shape in shapes]
    factors = [0, 1, 2] + [-1] * dtype.is_signed + [0.5, 2.5] * (dtype != torch.uint8)
    factors += [1 + 2j] * dtype.is_complex
    call(case, "addmm", *operands, *some(rng, [Num(rng.choice(factors)) for _ in range(2)]))


def kron(case: Case, rng: Random) -> None:
    shapes = [draw.sizes(rng, rng.randint(0, 3), 8) for _ in range(2)]
    with lenient_about("view size is not compatible"):
        call(case, "kron", *[whole(case, rng, shape, rng.choice(DTYPES)) for shape in shapes])


def cdist(case: Case, rng: Random) -> None:
    dtype = rng.choice([torch.float32, torch.float64] * 12 + [torch.int32])
    batch, columns = draw.sizes(rng, rng.choice([0, 0, 1, 2]), 4), rng.choice([0, 1, 2, 3, 3, 9])
    shapes = [draw.broadcastable(rng, batch) + [rng.choice(SIZES), columns] for _ in range(2)]
    points = [small(case, rng, flawed(rng, shape), dtype) for shape in shapes]
    p = rng.choice([2.0, 1.0, 0.0, 0.5, 3.0, math.inf] * 3 + [-1.0])
    call(case, "cdist", *points, *some(rng, [Num(p)]), roundings=16)


def plan(rng: Random) -> Plan:
    yield from [(einsum, 1)] * 120 + [(einsum, 2)] * 360 + [(einsum, 3), (einsum, 5)] * 60
    yield from [(tensordot,), (addmm,), (kron,), (cdist,), (inner,)] * 80
