"""Linear algebra, on matrices that are far from singular unless they are exactly so."""

import math
from random import Random
from typing import Any

import torch
from torch import Tensor

import draw
from bounds import widest
from case import Case, Num
from composite import flawed, mostly, near, play, small, some
from ops import COMPLEX
from suites import Plan

DTYPES = [torch.float32, torch.float64] * 2 + COMPLEX
SIDES = [0, 9, 10] + [1, 2, 2, 3, 3, 4, 5, 6, 8] * 2


def _batch(rng: Random, side: int) -> list[int]:
    return rng.choice([[], [], [2]] if side > 4 else [[], [], [1], [3], [2, 2], [0]])


def _noise(rng: Random, shape: list[int], dtype: torch.dtype) -> Tensor:
    return draw.tensor(rng, shape, dtype, draw.small(rng, dtype), "contiguous").clone()


def _laid_out(case: Case, rng: Random, values: Tensor) -> Tensor:
    kind = rng.choice(["contiguous", "contiguous", "permuted", "sliced"])
    room = draw.tensor(rng, list(values.shape), values.dtype, lambda _: 0, kind)
    return case.input(room.copy_(values))


def _regular(rng: Random, shape: list[int], dtype: torch.dtype, shuffled: bool = True) -> Tensor:
    """One large element in each row and column, so that a shuffled matrix needs pivoting."""
    rows, columns = shape[-2:]
    a = _noise(rng, shape, dtype) + torch.eye(rows, columns) * 5 * max(rows, columns)
    return a[..., rng.sample(range(rows), rows), :] if shuffled else a


def _square(case: Case, rng: Random, hermitian: bool = False) -> Tensor:
    side = rng.choice(SIDES)
    a = _regular(rng, [*_batch(rng, side), side, side], rng.choice(DTYPES), not hermitian)
    if hermitian:  # the two triangles differ, since only one is to be read
        a.diagonal(0, -2, -1).copy_(a.diagonal(0, -2, -1).real.clone())
    if a.numel() and rng.random() < 0.06:
        a[(-1,) * (a.dim() - 1)] = 0
    return _laid_out(case, rng, a)


def _oblong(case: Case, rng: Random) -> Tensor:
    sides = [rng.choice([0] + [1, 2, 3, 4, 6] * 4) for _ in range(2)]
    return _laid_out(case, rng, _regular(rng, _batch(rng, max(sides)) + sides, rng.choice(DTYPES)))


def _sides(
    case: Case, rng: Random, a: Tensor, left: bool, dtype: torch.dtype | None = None
) -> Tensor:
    core = [a.shape[-1], rng.choice([1, 2, 3, 9])]
    batch = rng.choice([list(a.shape[:-2])] * 3 + [[], [2] + [1] * (a.dim() - 2)])
    return small(
        case, rng, flawed(rng, batch + core[:: 1 if left else -1]), dtype or mostly(rng, a.dtype)
    )


def solve(case: Case, rng: Random) -> None:
    a, left = _square(case, rng), rng.random() < 0.7
    is_vector = left and rng.random() < 0.3
    vector = rng.choice([list(a.shape[:-1]), [a.shape[-1]]])
    b = small(case, rng, vector, a.dtype) if is_vector else _sides(case, rng, a, left)
    if b.numel() or not a.numel():
        play(case, "solve", a, b, *([] if left else [False]))


def solve_triangular(case: Case, rng: Random) -> None:
    side, left, is_unit = rng.choice(SIDES[3:]), rng.random() < 0.5, rng.random() < 0.3
    values = _regular(rng, [*_batch(rng, side), side, side], rng.choice(DTYPES), False)
    a = _laid_out(case, rng, values / 16)
    play(
        case,
        "solve_triangular",
        a,
        _sides(case, rng, a, left, a.dtype),
        rng.random() < 0.5,
        left,
        is_unit,
        has_strides=False,
    )


def lu(case: Case, rng: Random) -> None:
    if rng.random() < 0.4:
        play(case, "lu_factor", _oblong(case, rng))
        return
    a, left = _square(case, rng), rng.random() < 0.6
    b = _sides(case, rng, a, left)
    play(case, "linalg.lu_solve", *play(case, "lu_factor", a), b, left, rng.random() < 0.5)


def of_square(case: Case, rng: Random, op: str) -> None:
    play(
        case,
        op,
        _square(case, rng),
        *[rng.randint(-2, 3)] * (op == "matrix_power"),
        has_strides=op != "matrix_power",
    )


def of_hermitian(case: Case, rng: Random, op: str) -> None:
    setting = rng.random() < 0.5 if op == "cholesky" else rng.choice(["L", "U"])
    play(case, op, _square(case, rng, True), *some(rng, [setting]))


def _check_product(case: Case, left: Tensor, right: Tensor, value: Tensor) -> None:
    product = case.call("matmul", left, right)
    case.leave_strides_open(product)
    case.check(product, near(widest(value), product.dtype, 256))


def qr(case: Case, rng: Random) -> None:
    play(case, "qr", _oblong(case, rng), *some(rng, [rng.choice(["Reduced", "Complete", "R"])]))


def svd(case: Case, rng: Random) -> None:
    """The vectors are free, but their product is not."""
    a, is_full = _oblong(case, rng), rng.random() < 0.5
    play(case, "svdvals", a)
    u, s, vh = play(case, "linalg.svd", a, is_full)
    if a.numel() and min(a.shape) > 1:
        u, vh = (
            case.call("narrow", u, -1, 0, s.shape[-1]),
            case.call("narrow", vh, -2, 0, s.shape[-1]),
        )
        _check_product(case, case.call("mul", u, case.call("unsqueeze", s, -2)), vh, a)


def eigenvectors(case: Case, rng: Random, op: str) -> None:
    """The vectors, times their values and then their inverse, are the matrix."""
    side = rng.randint(2, 5)
    values = _noise(rng, [*rng.choice([[], [2]]), side, side], rng.choice(DTYPES))
    values = (
        values + values.mH if op == "eigh" else values - values.mH + torch.arange(side).diag() / 2
    )
    a = _laid_out(case, rng, values)
    if op == "eig":
        total = case.call("sum", play(case, "eigvals", a), [-1])
        case.check(total, near(widest(a).diagonal(0, -2, -1).sum(-1), total.dtype, 1024))
    w, v = play(case, op, a)
    _check_product(case, case.call("mul", v, case.call("unsqueeze", w, -2)), case.call("inv", v), a)


def rank(case: Case, rng: Random, op: str) -> None:
    rows, columns, inner = (rng.randint(1, 4) for _ in range(3))
    batch, dtype = rng.choice([[], [2]]), rng.choice(DTYPES)
    left = _regular(rng, [*batch, rows, inner], dtype, False).real.round().to(dtype) / 8
    hermitian = rng.random() < 0.3
    right = (
        left.mH
        if hermitian
        else _regular(rng, [*batch, inner, columns], dtype, False).real.round().to(dtype) / 8
    )
    a = _laid_out(case, rng, left @ right)
    tolerances = rng.choice([[Num(0.01), None], [None, Num(1e-4)], [Num(1e-3), Num(1e-4)]])
    play(case, op, a, *tolerances, hermitian)


def lstsq(case: Case, rng: Random) -> None:
    a = _oblong(case, rng)
    b = small(case, rng, [*a.shape[:-1], *rng.choice([[], [2], [3]])], a.dtype)
    if a.numel():
        settings = [None, rng.choice(["Gels", "Gelsd", "Gelss"])]
        play(case, "lstsq", a, b, *settings)


def norm(case: Case, rng: Random, op: str) -> None:
    x = small(case, rng, draw.sizes(rng, rng.randint(2, 4), empty=0), rng.choice(DTYPES))
    order: Any = Num(rng.choice([1, -1, 2, -2, math.inf, -math.inf, 3]))
    count = {"vector_norm": rng.randint(1, 2), "matrix_norm": 2, "linalg.norm": rng.randint(1, 2)}[
        op
    ]
    if op != "vector_norm" and count == 2 and rng.random() < 0.3:
        order = rng.choice(["Fro", "Nuc"])
    play(case, op, x, *some(rng, [order, rng.sample(range(x.dim()), count), rng.random() < 0.5]))


def vectors(case: Case, rng: Random) -> None:
    shape, dtype = draw.sizes(rng, rng.randint(2, 3), empty=0), rng.choice(DTYPES)
    a, b = small(case, rng, shape, dtype), small(case, rng, draw.broadcastable(rng, shape), dtype)
    play(case, "vecdot", a, b, *some(rng, [draw.dim(rng, len(shape))]))
    play(case, "linalg.diagonal", a, *rng.choice([[], [1], [-1, 0, 1]]))


def plan(rng: Random) -> Plan:
    yield from [(solve,)] * 60 + [(solve_triangular,), (lu,), (qr,), (svd,), (lstsq,)] * 20
    yield from [(of_square, op) for op in ("inv", "det", "slogdet", "matrix_power")] * 20
    yield from [(of_hermitian, "cholesky")] * 30 + [(of_hermitian, "eigvalsh"), (vectors,)] * 12
    yield from [
        (eigenvectors, "eigh"),
        (eigenvectors, "eig"),
        (rank, "pinv"),
        (rank, "matrix_rank"),
    ] * 12
    yield from [(norm, op) for op in ("vector_norm", "matrix_norm", "linalg.norm")] * 16
