"""The PyTorch peers. Usage: peer_torch.py eager | compile | builtin | reference"""

from __future__ import annotations

import ctypes
import functools
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import formulas
import harness
import numpy as np
import torch
import torch.nn.functional as F
import torch_forms
from protocol import Job
from torch import Tensor


def make_ops(wide: torch.dtype) -> SimpleNamespace:
    own = ["clamp", "erf", "gather", "index_select", "permute", "relu", "rsqrt", "sigmoid"]
    names = formulas.SAME_EVERYWHERE + formulas.REDUCTIONS + own
    return SimpleNamespace(
        **{name: getattr(torch, name) for name in names},
        silu=F.silu,
        cast=lambda x, dtype: x.to(dtype),
        contiguous=lambda x: x.contiguous(),
        zero_border=lambda x: F.pad(x, (1, 1, 1, 1)),
        wide=wide,
        index=torch.int64,
    )


def from_numpy(x: np.ndarray) -> Tensor:
    """A copy, so that it has PyTorch's own alignment."""
    if x.dtype.name == "bfloat16":
        return torch.from_numpy(x.view(np.int16)).view(torch.bfloat16).clone()
    return torch.from_numpy(x).clone()


def to_numpy(x: Tensor) -> np.ndarray:
    assert x.is_contiguous()
    return (x.float() if x.dtype == torch.bfloat16 else x).numpy()


def written_out(job: Job, xp: SimpleNamespace) -> Callable[..., Any]:
    formula = getattr(formulas, job.name)

    def pure(*args: Tensor) -> harness.Result:
        return formula(xp, *args)

    def in_place(*args: Tensor) -> None:
        for old, new in zip(args[:-1], formula(xp, *args), strict=True):
            old.copy_(new)

    return pure if job.outputs else in_place


def vectorize_inductor() -> None:
    """On conda-forge's build Inductor does not find SLEEF, and would quietly emit scalar code."""
    from torch._inductor import config, cpu_vec_isa

    ctypes.CDLL(f"{sys.prefix}/lib/libsleef.so", ctypes.RTLD_GLOBAL)
    config.cpp.vec_isa_ok = True
    assert cpu_vec_isa.pick_vec_isa().bit_width() >= 128


def bind_compiled(job: Job, args: list[Tensor]) -> harness.Call:
    function = written_out(job, make_ops(torch.float32))
    compiled = None

    def call() -> harness.Result:
        nonlocal compiled
        if compiled is None:  # here, so that it counts as part of the first call
            vectorize_inductor()
            torch.compiler.reset()
            compiled = torch.compile(function, dynamic=False, fullgraph=True)
        result = compiled(*args)
        return tuple(args[:-1]) if result is None else result

    return call


def bind(mode: str, job: Job, arrays: list[np.ndarray]) -> harness.Call | None:
    args = [from_numpy(x) for x in arrays]
    formula = getattr(formulas, job.name)
    if mode == "compile":
        return bind_compiled(job, args)
    if mode == "reference":
        wide = [x.double() if x.is_floating_point() else x for x in args]
        return functools.partial(formula, make_ops(torch.float64), *wide)
    if form := {"eager": torch_forms.IN_PLACE, "builtin": torch_forms.BUILTIN}[mode].get(job.name):
        return functools.partial(form, *args, *(torch.empty(spec.shape) for spec in job.outputs))
    return functools.partial(formula, make_ops(torch.float32), *args) if mode == "eager" else None


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    harness.serve(functools.partial(bind, sys.argv[1]), to_numpy)
