"""Fourier transforms, their frequencies and their windows."""

from random import Random

import torch

import draw
from case import Case, Num
from composite import flawed, play, small, some
from ops import COMPLEX
from suites import Plan

KINDS = "fft ifft rfft irfft hfft ihfft".split()
REALS = [torch.float32, torch.float64]
NORMS = ["Backward", "Forward", "Ortho"]


def _dtype(rng: Random, kind: str) -> torch.dtype:
    rare = [torch.int32, torch.float16, torch.complex64]
    return rng.choice((REALS if kind in ("rfft", "ihfft") else COMPLEX * 2 + REALS) * 6 + rare)


def one(case: Case, rng: Random, kind: str) -> None:
    shape = draw.sizes(rng, rng.randint(1, 3), 8, 0)
    dim = draw.dim(rng, len(shape))
    shape[dim] = rng.randint(1, 16) if len(shape) > 1 else rng.randint(1, 70)
    n = rng.choice([None, None, rng.randint(0, 20)])
    play(
        case,
        kind,
        small(case, rng, shape, _dtype(rng, kind)),
        *some(rng, [n, dim, rng.choice(NORMS)]),
    )


def several(case: Case, rng: Random, kind: str, suffix: str) -> None:
    shape = [rng.randint(2, 5) for _ in range(rng.randint(2, 3))]
    dims = rng.sample(range(len(shape)), 2 if suffix == "2" else rng.randint(1, len(shape)))
    sizes = rng.choice([[], [rng.choice([-1, 2, 3, 6]) for _ in dims]])
    x = small(case, rng, shape, _dtype(rng, kind), rng.choice(["contiguous", "permuted", "sliced"]))
    play(case, kind + suffix, x, *rng.choice([[], [sizes, dims], [sizes, dims, rng.choice(NORMS)]]))


def shift(case: Case, rng: Random, op: str) -> None:
    x = case.input(draw.tensor(rng, draw.sizes(rng, rng.randint(1, 3)), torch.float32))
    play(case, op, x, *some(rng, [rng.sample(range(x.dim()), rng.randint(1, x.dim()))]))


def table(case: Case, rng: Random, op: str) -> None:
    settings = {
        "hann_window": [rng.random() < 0.5],
        "hamming_window": [rng.random() < 0.5, Num(0.6), Num(0.4)],
    }.get(op, [Num(0.25)])
    play(case, op, rng.randint(1, 12), *rng.choice([[], settings, [*settings, "Float64"]]))


def frames(case: Case, rng: Random) -> None:
    n, dtype, center = rng.randint(4, 9), rng.choice(REALS * 2 + COMPLEX), rng.random() < 0.7
    used, real = rng.choice([n, n, n - 1]) if center else n, dtype.to_real()
    hop, normalized = rng.choice([None, rng.randint(1, used // 2)]), rng.random() < 0.5
    x = small(case, rng, [*rng.choice([[], [2]]), rng.randint(n, 18)], dtype)
    window = case.input(
        draw.tensor(rng, flawed(rng, [used]), real, lambda _: rng.randint(2, 8) / 8)
    )
    onesided = rng.choice([None, None, False])
    mode = rng.choice(["Reflect", "Constant", "Replicate", "Circular"])
    framing = [n, hop, used, window, center]
    spectra = play(case, "stft", x, *framing, mode, normalized, onesided, True)
    length = rng.choice([None, x.shape[-1], x.shape[-1] + 9] if used == n else [None])
    play(case, "istft", spectra, *framing, normalized, onesided, length, dtype.is_complex)


def plan(rng: Random) -> Plan:
    yield from [(one, kind) for kind in KINDS] * 22
    yield from [(several, kind, suffix) for kind in KINDS for suffix in "2n"] * 8
    yield from [(shift, "fftshift"), (shift, "ifftshift")] * 8 + [(frames,)] * 30
    yield from [(table, op) for op in ("fftfreq", "rfftfreq", "hann_window", "hamming_window")] * 6
