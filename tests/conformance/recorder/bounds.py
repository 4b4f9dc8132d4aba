"""How close a result must be that is rounded many times, if its case does not say."""

import contextlib
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ops import GROUP, HALVES, OPS
from tolerance import Expected, to_numpy, work_eps

# The roundings of the largest element that are allowed, by op or else by group.
ROUNDINGS = {
    "statistic": 64, "network": 64, "loss": 64, "fft": 32, "linalg": 1024, "product": 64,
    "layer": 128, "window": 64, "quantile": 16, "logcumsumexp": 16, "scatter_reduce": 16,
    "scatter_reduce_": 16, "index_add": 16,
}  # fmt: skip
EXACT = """aminmax nanmedian nn.embedding nn.unfold max_pool1d max_pool2d max_pool3d fftshift
    ifftshift linalg.diagonal max_pool1d_with_indices max_pool2d_with_indices
    max_pool3d_with_indices nextafter positive hardtanh relu6""".split()
# The results that each LAPACK may give in its own way.
FREE = {"linalg.svd": (0, 2), "eigh": (1,), "eig": (0, 1), "eigvals": (0,)}


def widest(x: Any) -> Any:
    if isinstance(x, list):
        return [widest(item) for item in x]
    if isinstance(x, Tensor) and (x.is_floating_point() or x.is_complex()):
        return x.to(torch.promote_types(x.dtype, torch.float64), copy=True)
    return x


def rounds(op: str) -> bool:
    return op not in EXACT and (op in ROUNDINGS or GROUP[op] in (*ROUNDINGS, "special"))


def is_free(op: str, args: list[Any], place: int) -> bool:
    """Whether result number `place` has no one right value."""
    drops = op == "scaled_dot_product_attention" and any(args[4:5])
    return drops or GROUP[op] == "random" or place in FREE.get(op, ())


def _slack(op: str, value: Tensor, eps: float) -> Any:
    sizes = np.nan_to_num(abs(to_numpy(widest(value))), posinf=0)
    if op == "digamma":  # PyTorch's loses digits near the poles
        return 16 * eps * (1 + np.minimum(sizes, 1e4)) ** 2
    if GROUP[op] == "special":  # these cancel near their zeros
        return 8 * eps * (1 + sizes) if value.is_complex() else 4 * eps * np.minimum(1 + sizes, 4)
    roundings = ROUNDINGS.get(op) or ROUNDINGS[GROUP[op]]
    return roundings * eps * max(1.0, float(np.max(sizes, initial=0)))


def expected(op: str, args: list[Any], place: int, out: Tensor) -> Expected | None:
    """PyTorch's result from the widest operands. Where it misses that itself, its own counts."""
    if not rounds(op) or not (out.is_floating_point() or out.is_complex()):
        return None
    ulp = 2 if out.dtype in HALVES else 8
    with contextlib.suppress(RuntimeError, IndexError, ValueError, TypeError):
        results = OPS[op](*widest(args))
        value = results[place] if isinstance(results, tuple) else results
        want = Expected(
            value.resolve_conj().to(out.dtype), ulp, _slack(op, out, work_eps(out.dtype))
        )
        if value.shape == out.shape and want.matches(out).all():
            return want
    eps = torch.finfo(out.dtype).eps / 16 if out.dtype in HALVES else work_eps(out.dtype)
    return Expected(out, ulp, _slack(op, out, eps))
