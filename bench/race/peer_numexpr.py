"""The numexpr peer, on the element-wise workloads that it can spell. It has no erf."""

from __future__ import annotations

import functools
import re

import harness
import numexpr
import numpy as np
from formulas import BETA1, BETA2, EARTH_KM, EPSILON, HORNER, RADIANS, STEP_SIZE, V_SCALE
from numpy import ndarray
from protocol import Job

# Workload: (its inputs' names, the expression).
EXPRESSIONS = {
    "triad": ("a b c", "a * b + c"),
    "horner": ("x", functools.reduce(lambda y, c: f"({y} * x + {c})", map(str, HORNER))),
    "gelu": ("x", "0.5 * x * (1.0 + tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)))"),
    "haversine": (
        "p q r s",
        f"{2 * EARTH_KM} * arcsin(sqrt(sin((r - p) * {RADIANS / 2})**2"
        f" + cos(p * {RADIANS}) * cos(r * {RADIANS}) * sin((s - q) * {RADIANS / 2})**2))",
    ),
    "add_transposed": ("a b", "a + b"),
    "bias_relu": ("x b", "where(x + b > 0.0, x + b, 0.0)"),
    "jacobi": ("c n s w e", "0.2 * (c + n + s + w + e)"),
}


def compiled(expression: str, arrays: dict[str, ndarray], out: ndarray) -> harness.Call:
    """Compiles once. Literals become scalars of the output's dtype, or all would run in float64."""
    values = dict(arrays)

    def name_literal(match: re.Match[str]) -> str:
        name = f"k{len(values)}"
        values[name] = np.array(float(match[0]), out.dtype)
        return name

    text = re.sub(r"\d+\.\d+(e-\d+)?", name_literal, expression)
    program = numexpr.NumExpr(text, [(k, numexpr.necompiler.getType(x)) for k, x in values.items()])
    _, uses_vml = numexpr.necompiler.getExprNames(text, {})
    return functools.partial(program, *values.values(), out=out, ex_uses_vml=uses_vml)


def bind_adam(p: ndarray, m: ndarray, v: ndarray, g: ndarray) -> harness.Call:
    new_m = compiled(f"{BETA1} * m + {1 - BETA1} * g", {"m": m, "g": g}, m)
    new_v = compiled(f"{BETA2} * v + {1 - BETA2} * g * g", {"v": v, "g": g}, v)
    step = f"p - {STEP_SIZE} * m / (sqrt(v) * {V_SCALE} + {EPSILON:.1e})"
    new_p = compiled(step, {"p": p, "m": m, "v": v}, p)

    def call() -> tuple[ndarray, ndarray, ndarray]:
        new_m()
        new_v()
        return new_p(), m, v

    return call


def bind(job: Job, args: list[ndarray]) -> harness.Call | None:
    if job.name == "adam":
        return bind_adam(*args)
    if job.name not in EXPRESSIONS:
        return None
    if job.name == "add_transposed":
        args = [args[0], args[1].T]
    if job.name == "jacobi":
        u = args[0]
        args = [u[1:-1, 1:-1], u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:]]
    names, expression = EXPRESSIONS[job.name]
    out = np.empty(job.outputs[0].shape, harness.DTYPES[job.outputs[0].dtype])
    return compiled(expression, dict(zip(names.split(), args, strict=True)), out)


if __name__ == "__main__":
    harness.serve(bind)
