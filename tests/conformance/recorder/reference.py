"""The value of every elementwise op, computed without PyTorch's kernels, and its tolerance."""

import functools
import math
from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np
import torch
from torch import Tensor

from ops import DTYPES, HALVES, as_tensor
from tolerance import Expected, extended, from_numpy, to_numpy, work_eps

Array = np.ndarray
ULP, HALF_ULP, COMPLEX_ULP = 4, 1, 8
EXTREMES = "minimum maximum fmin fmax clamp clamp_min clamp_max relu".split()
PREDICATES = "eq ne lt le gt ge isnan isinf isfinite signbit".split()


def _remainder(a: Array, b: Array) -> Array:
    r = np.fmod(a, b)
    return np.where((r != 0) & ((r < 0) != (b < 0)), r + b, r)


def _div(a: Array, b: Array, mode: str | None = None) -> Array:
    if mode == "Trunc":
        return np.trunc(a / b) if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b
    return a // b if mode == "Floor" else a / b


def _integer_pow(a: Array, b: Array) -> Array:
    inverse = np.where(abs(a) == 1, np.where(b % 2 == 1, a, 1), 0)
    return np.where(b < 0, inverse, np.power(a, np.maximum(b, 0)))


def _mp(fn: Callable[..., Any], at_edge: Callable[[float], float]) -> Callable[[Array], Array]:
    """`fn` from mpmath; `at_edge` serves zero, huge and non-finite arguments."""

    def one(x: float) -> float:
        with mpmath.workprec(100):
            return float(fn(mpmath.mpf(x))) if 0 < abs(x) < 1e6 else at_edge(x)

    return lambda x: np.vectorize(one, otypes=[np.float64])(x.astype(np.float64))


def _lgamma(x: float) -> float:
    with mpmath.workprec(100):
        pole = math.isinf(x) or (x <= 0 and x.is_integer())
        return math.inf if pole else x if math.isnan(x) else float(mpmath.loggamma(x).real)


_erfc = _mp(mpmath.erfc, math.erfc)

# Rounded once, in the work type: the bits are fixed.
EXACT: dict[str, Callable[..., Array]] = {
    **{op: getattr(np, op) for op in """floor_divide fmod abs square sqrt floor ceil trunc minimum
        maximum fmin fmax copysign isnan isinf isfinite signbit logical_and logical_or logical_xor
        logical_not bitwise_and bitwise_or bitwise_xor bitwise_not bitwise_left_shift
        bitwise_right_shift where real imag conj""".split()},
    "add": lambda a, b, alpha=None: a + (b if alpha is None else alpha * b),
    "sub": lambda a, b, alpha=None: a - (b if alpha is None else alpha * b),
    "mul": np.multiply, "div": _div, "remainder": _remainder, "pow": _integer_pow,
    "neg": np.negative, "round": np.round, "reciprocal": lambda x: 1 / x,
    "sign": lambda x: (x > 0).astype(np.int8) - (x < 0), "frac": lambda x: x - np.trunc(x),
    "eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal,
    "gt": np.greater, "ge": np.greater_equal,
    "relu": lambda x: np.maximum(x, 0), "clamp_min": np.maximum, "clamp_max": np.minimum,
    "clamp": lambda x, lo, hi: np.minimum(np.maximum(x, lo), hi),
    "leaky_relu": lambda x, slope=0.01: np.where(x > 0, x, x * slope),
    "complex": lambda re, im: re + 1j * im,
}  # fmt: skip

# Computed in extended precision, then rounded.
INEXACT: dict[str, Callable[..., Array]] = {
    **{op: getattr(np, op) for op in """pow hypot exp exp2 expm1 log log2 log10 log1p sin cos tan
        asin acos atan atan2 sinh cosh tanh asinh acosh atanh logaddexp angle""".split()},
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "erf": _mp(mpmath.erf, math.erf), "erfc": _erfc,
    "lgamma": lambda x: np.vectorize(_lgamma, otypes=[np.float64])(x.astype(np.float64)),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)), "silu": lambda x: x / (1 + np.exp(-x)),
    "gelu": lambda x: x / 2 * _erfc(-x / np.sqrt(np.longdouble(2))),
    "softplus": lambda x: np.where(x > 20, x, np.log1p(np.exp(x))),
    "lerp": lambda a, b, w: a + w * (b - a),
    "polar": lambda r, angle: r * np.exp(1j * angle),
}  # fmt: skip

# Where the textbook formula cancels: the size of the terms, whose rounding errors survive.
TERMS: dict[str, Callable[..., Array]] = {
    "add": lambda a, b, alpha: abs(alpha * b),
    "sub": lambda a, b, alpha: abs(alpha * b),
    "lerp": lambda a, b, w: (abs(a) + abs(b)) * (1 + abs(w)),
    "gelu": abs,
    "lgamma": lambda x: np.where(x < 0, 4 + abs(x) * np.log(2 + abs(x)), 1),
    "logaddexp": lambda a, b: np.exp(-abs(a - b)) * (1 + abs(a - b)),
}
COMPLEX_TERMS: dict[str, Callable[..., Array]] = {
    "log": lambda z: np.ones(z.shape),
    "pow": lambda z, w: abs(z**w) * abs(w) * (1 + abs(np.log(z))),
}


def common_dtype(args: list[Any]) -> torch.dtype:
    """The promoted type of the operands among `args`."""

    def rank(x: Any) -> int:
        return 2 if not isinstance(x, Tensor) else 0 if x.dim() else 1

    def join(a: Any, b: Any) -> Tensor:
        return torch.empty([1] * (rank(a) == 0), dtype=torch.result_type(a, b))

    operands = sorted((x for x in args if not isinstance(x, str)), key=rank)
    return functools.reduce(join, operands[1:] or operands, operands[0]).dtype


def _operands(op: str, args: list[Any], dtype: torch.dtype) -> list[Any]:
    """`args` as the kernel sees them: converted to `dtype`, then widened to the work type."""
    types = [dtype] * len(args)
    if op == "where":
        types[0] = torch.bool
    if dtype in HALVES and op in ("mul", "div", "floor_divide", "leaky_relu", "lerp"):
        i = 2 if op == "lerp" else 1
        if i < len(args) and (not isinstance(args[i], Tensor) or args[i].dim() == 0):
            types[i] = torch.float32
    return [
        x if isinstance(x, str) else to_numpy(as_tensor(x, t))
        for x, t in zip(args, types, strict=True)
    ]


def is_integral(dtype: torch.dtype) -> bool:
    return not (dtype.is_floating_point or dtype.is_complex)


def defined(op: str, args: list[Any]) -> Array:
    """Where the result is neither undefined nor left to the implementation."""
    if op == "to":
        x, dtype = to_numpy(args[0]).real, DTYPES[args[1]]
        if x.dtype.kind != "f" or not is_integral(dtype) or dtype == torch.bool:
            return np.array(True)
        whole = np.trunc(extended(x))
        return (whole >= torch.iinfo(dtype).min) & (whole <= torch.iinfo(dtype).max)
    if op in ("floor_divide", "remainder", "fmod") or (op == "div" and len(args) == 3):
        dtype = common_dtype(args)
        if is_integral(dtype) and dtype != torch.bool:
            a, b = _operands(op, args, dtype)[:2]
            return (b != 0) & ~((a == torch.iinfo(dtype).min) & (b == -1))
    if op in EXTREMES and (dtype := common_dtype(args)).is_floating_point:
        xs = np.broadcast_arrays(*_operands(op, args + [0.0] * (op == "relu"), dtype))
        zeros = [np.any([(x == 0) & (np.signbit(x) == s) for x in xs], 0) for s in (False, True)]
        return ~(zeros[0] & zeros[1])
    if op in ("signbit", "copysign"):
        return ~np.isnan(to_numpy(as_tensor(args[-1], torch.complex128)))
    return np.array(True)


def expected(op: str, args: list[Any], dtype: torch.dtype) -> Expected:
    """What `op(*args)`, whose result has type `dtype`, should give."""
    if op == "to":
        x = to_numpy(args[0])
        return Expected(from_numpy(x != 0 if dtype == torch.bool else x, dtype))
    if op == "nan_to_num":
        top = None if is_integral(dtype) else torch.finfo(dtype).max
        x = np.nan_to_num(to_numpy(args[0]), posinf=top, neginf=top and -top)
        return Expected(from_numpy(x, dtype))
    own_type = (
        op in PREDICATES or op.startswith("logical") or op in ("abs", "angle", "real", "imag")
    )
    work = common_dtype(args) if own_type or op in ("complex", "polar") else dtype
    xs = _operands(op, args, work)
    if work.is_complex and op in "eq ne neg conj real imag where".split():
        return Expected(from_numpy(EXACT[op](*xs), dtype), None if op in PREDICATES else 0)
    alpha = op in ("add", "sub") and len(args) == 3
    if work.is_complex and op in ("add", "sub") and not alpha:
        return Expected(from_numpy(EXACT[op](*xs), dtype), 0)
    if is_integral(dtype) or not (work.is_complex or alpha or op in INEXACT):
        return Expected(from_numpy(EXACT[op](*xs), dtype))

    xs = [extended(x) for x in xs]
    value = (INEXACT.get(op) or EXACT[op])(*xs)
    ulp = COMPLEX_ULP if dtype.is_complex else HALF_ULP if alpha or dtype in HALVES else ULP
    terms = (COMPLEX_TERMS.get(op) if work.is_complex else None) or TERMS.get(op)
    slack: Array | float = 0.0
    if terms:
        eps = torch.finfo(dtype).eps if alpha else ULP * work_eps(dtype)
        slack = np.broadcast_to(terms(*xs) * eps, np.shape(value)).astype(np.float64)
        slack = np.nan_to_num(slack, posinf=0)
    return Expected(from_numpy(value, dtype), ulp, slack)
