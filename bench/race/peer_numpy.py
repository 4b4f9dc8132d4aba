"""The NumPy peer. It has neither erf nor bfloat16."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import formulas
import harness
import numpy as np
import numpy_names
from formulas import BETA1, BETA2, EPSILON, HORNER, STEP_SIZE, V_SCALE
from numpy import ndarray
from protocol import Job

OPS = numpy_names.make_ops(
    np,
    relu=lambda x: np.maximum(x, 0),
    sigmoid=lambda x: 1 / (1 + np.exp(-x)),
    rsqrt=lambda x: 1 / np.sqrt(x),
    contiguous=np.ascontiguousarray,
    index=np.int64,
)


def horner(x: ndarray, out: ndarray) -> ndarray:
    np.multiply(x, HORNER[0], out=out)
    for coefficient in HORNER[1:-1]:
        out += coefficient
        out *= x
    return np.add(out, HORNER[-1], out=out)


def adam(p: ndarray, m: ndarray, v: ndarray, g: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    m *= BETA1
    m += (1 - BETA1) * g
    v *= BETA2
    v += (1 - BETA2) * g * g
    p -= STEP_SIZE * m / (np.sqrt(v) * V_SCALE + EPSILON)
    return p, m, v


def image_chw(x: ndarray, mean: ndarray, sigma: ndarray, out: ndarray) -> ndarray:
    out[...] = x.transpose(2, 0, 1)
    out /= 255
    out -= mean[:, None, None]
    return np.divide(out, sigma[:, None, None], out=out)


# Spellings with fewer temporaries; each takes its inputs, then its output.
IN_PLACE: dict[str, Callable[..., Any]] = {
    "triad": lambda a, b, c, out: np.add(np.multiply(a, b, out=out), c, out=out),
    "horner": horner,
    "adam": adam,
    "image_chw": image_chw,
    "add_transposed": lambda a, b, out: np.add(a, b.T, out=out),
    "bias_relu": lambda x, bias, out: np.maximum(np.add(x, bias, out=out), 0, out=out),
    "column_dot": lambda a, b, out: np.einsum("ij,ij->j", a, b, out=out),
}


def bind(job: Job, args: list[ndarray]) -> harness.Call | None:
    if job.name == "black_scholes" or job.inputs[0].dtype == "bf16":
        return None
    if form := IN_PLACE.get(job.name):
        return functools.partial(form, *args, *(np.empty(s.shape, np.float32) for s in job.outputs))
    return functools.partial(getattr(formulas, job.name), OPS, *args)


if __name__ == "__main__":
    harness.serve(bind)
