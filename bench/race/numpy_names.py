"""The table of functions that formulas.py needs, from a module that is spelled like NumPy."""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

from formulas import REDUCTIONS, SAME_EVERYWHERE


def make_ops(np: ModuleType, **others: object) -> SimpleNamespace:
    def reduction(name: str) -> Callable[..., Any]:
        function = getattr(np, name)
        return lambda x, dim, keepdim: function(x, axis=dim, keepdims=keepdim)

    return SimpleNamespace(
        **{name: getattr(np, name) for name in SAME_EVERYWHERE},
        **{name: reduction(name) for name in REDUCTIONS},
        cast=np.astype,
        clamp=np.clip,
        gather=lambda x, dim, index: np.take_along_axis(x, index, dim),
        index_select=lambda x, dim, index: np.take(x, index, dim),
        permute=np.transpose,
        zero_border=lambda x: np.pad(x, 1),
        wide=np.float32,
        **others,
    )
