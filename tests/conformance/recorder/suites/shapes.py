"""Diagonals, repeats, replaced parts, and the views that suites/views.py does not chain."""

from random import Random

import torch
from torch import Tensor

import draw
from case import Case, Num
from composite import flawed, lenient_about, play, some
from ops import COMPLEX, FORMATS, MAIN, NAMES
from suites import Plan

DTYPES = MAIN + [torch.float32] * 6


def _any(
    case: Case, rng: Random, shape: list[int], dtype: torch.dtype | None = None, kind: str = ""
) -> Tensor:
    return case.input(draw.tensor(rng, shape, dtype or rng.choice(DTYPES), kind=kind))


def _integers(case: Case, rng: Random, shape: list[int], least: int, most: int) -> Tensor:
    return case.input(draw.tensor(rng, shape, torch.int64, lambda _: rng.randint(least, most)))


def diag(case: Case, rng: Random) -> None:
    play(
        case,
        "diag",
        _any(case, rng, draw.sizes(rng, rng.choice([1, 1, 2, 2, 3]))),
        *some(rng, [rng.randint(-3, 3)]),
    )


def diag_embed(case: Case, rng: Random) -> None:
    x = _any(case, rng, draw.sizes(rng, rng.randint(1, 3), 8))
    dims = [draw.dim(rng, x.dim() + 1), draw.dim(rng, x.dim() + 1)]
    play(case, "diag_embed", x, *some(rng, [rng.randint(-2, 2), *dims]))


def tile(case: Case, rng: Random) -> None:
    play(
        case,
        "tile",
        _any(case, rng, draw.sizes(rng, limit=8)),
        draw.sizes(rng, rng.randint(1, 3), 6),
    )


def repeat_interleave(case: Case, rng: Random) -> None:
    x = _any(case, rng, draw.sizes(rng, rng.randint(1, 3), 12, 0))
    dim = rng.choice([None, draw.dim(rng, x.dim())])
    shape = rng.choice([[], [1]] + [[x.numel() if dim is None else x.shape[dim]]] * 3)
    counts = _integers(case, rng, flawed(rng, shape), 0, 3)
    if counts.dim() == 1 and rng.random() < 0.2:
        play(case, "repeat_interleave", counts)
    else:
        play(case, "repeat_interleave", x, rng.choice([counts, counts, rng.randint(0, 3)]), dim)


def replacement(case: Case, rng: Random) -> None:
    shape = draw.sizes(rng, rng.randint(1, 3), empty=0)
    dim, is_slice = draw.dim(rng, len(shape)), rng.random() < 0.6
    where = (
        [rng.randint(-3, 2), rng.randint(-1, 6), rng.randint(1, 3)]
        if is_slice
        else [rng.randrange(-shape[dim], shape[dim])]
    )
    part = (torch.ops.aten.slice if is_slice else torch.select)(torch.empty(shape), dim, *where)
    x = case.input(draw.tensor(rng, shape, rng.choice(DTYPES), kind="permuted").clone())
    source = case.input(
        draw.tensor(rng, flawed(rng, list(part.shape)), x.dtype, draw.ramp(x.dtype, 60))
    )
    play(case, "slice_scatter" if is_slice else "select_scatter", x, source, dim, *where)


def fill(case: Case, rng: Random) -> None:
    play(case, "fill", _any(case, rng, draw.sizes(rng)), Num(rng.choice([1, 2.0])))


def take_along_dim(case: Case, rng: Random) -> None:
    shape = draw.sizes(rng, rng.randint(1, 3), empty=0)
    x, dim = _any(case, rng, shape), draw.dim(rng, len(shape))
    sizes = [rng.choice([n, n, 1]) for n in shape]
    sizes[dim] = rng.randint(1, 4)
    index = _integers(case, rng, sizes, 0, shape[dim] - 1)
    with lenient_about("view size is not compatible"):
        play(case, "take_along_dim", x, index, *some(rng, [dim]))


def diff(case: Case, rng: Random) -> None:
    shape = draw.sizes(rng, rng.randint(1, 3), 12, 0)
    x, dim = _any(case, rng, shape), draw.dim(rng, len(shape))
    shape[dim] = rng.randint(1, 2)
    ends = [
        _any(case, rng, flawed(rng, shape), x.dtype) if rng.random() < 0.7 else None
        for _ in range(2)
    ]
    play(case, "diff", x, rng.randint(1, 2), dim, *ends)


def sorter(case: Case, rng: Random) -> None:
    x = _integers(case, rng, [*(leading := rng.choice([[], [2]])), 9], 0, 9)
    values, order = (
        _integers(case, rng, [*leading, 4], -1, 10),
        case.input(x.argsort().contiguous()),
    )
    play(case, "searchsorted", x, values, rng.choice(["Left", "Right"]), order)


def movedim(case: Case, rng: Random) -> None:
    x = _any(case, rng, draw.sizes(rng))
    count = rng.randint(1, max(x.dim(), 1))
    ends = [rng.sample(range(-max(x.dim(), 1), 0), count) for _ in range(2)]
    play(case, "movedim", x, *ends)


def pieces(case: Case, rng: Random, op: str) -> None:
    x = _any(case, rng, draw.sizes(rng, rng.randint(1, 3)))
    dim = draw.dim(rng, x.dim())
    first = rng.randint(0, x.shape[dim])
    play(case, op, x, *[flawed(rng, [first, 0, x.shape[dim] - first])] * (op != "unbind"), dim)


def squeeze(case: Case, rng: Random) -> None:
    x = _any(case, rng, [rng.choice([1, 1, 2]) for _ in range(4)])
    play(case, "squeeze", x, [draw.dim(rng, 4) for _ in range(rng.randint(1, 3))])


def broadcast(case: Case, rng: Random) -> None:
    full = draw.sizes(rng)
    tensors = [_any(case, rng, flawed(rng, draw.broadcastable(rng, full))) for _ in range(3)]
    play(case, "broadcast_shapes", [list(t.shape) for t in tensors])
    play(case, "broadcast_to", tensors[0], full)
    play(case, "broadcast_tensors", tensors)


def meshgrid(case: Case, rng: Random) -> None:
    vectors = [_any(case, rng, [rng.randint(2, 4)], torch.int32) for _ in range(rng.randint(1, 3))]
    play(case, "meshgrid", vectors, "Xy")


def as_other_dtype(case: Case, rng: Random) -> None:
    """Of a pending tensor half of the time. Integers have no bits that could be a NaN."""
    shape = [*draw.sizes(rng, rng.randint(0, 2), 6, 0), rng.choice([2, 4, 8, 3])]
    x = _any(case, rng, shape, rng.choice(MAIN[1:]), rng.choice(["contiguous"] * 4 + [""]))
    x = case.call("neg", x) if rng.random() < 0.5 else x
    bits = play(case, "view", x, NAMES[rng.choice(MAIN[1:6])])
    play(case, "view", bits, NAMES[x.dtype])


def as_parts(case: Case, rng: Random) -> None:
    z = _any(case, rng, draw.sizes(rng, empty=0), rng.choice(COMPLEX))
    parts = play(case, "view_as_real", case.call("neg", z) if rng.random() < 0.5 else z)
    play(case, "view_as_complex", case.call("neg", parts) if rng.random() < 0.5 else parts)


def in_format(case: Case, rng: Random) -> None:
    x = _any(
        case,
        rng,
        draw.sizes(rng, rng.choice([4, 4, 5, 2]), empty=0),
        torch.float32,
        draw.image_layout(rng),
    )
    play(case, "to", x, rng.choice(["Float32", "Float64"]), rng.choice(list(FORMATS)))
    play(case, "mT", x)


def plan(rng: Random) -> Plan:
    for build in (diag, diag_embed, tile, repeat_interleave, replacement, take_along_dim, diff):
        yield from [(build,)] * 30
    yield from [(movedim,), (as_other_dtype,), (as_parts,), (in_format,)] * 25
    yield from [(fill,), (sorter,), (squeeze,), (broadcast,), (meshgrid,)] * 10
    yield from [(pieces, op) for op in ("split", "split_with_sizes", "unbind")] * 10
