"""The JAX peer: jax.jit of each formula. XLA takes its thread count from the CPU affinity."""

from __future__ import annotations

import functools

import formulas
import harness
import jax
import jax.numpy as jnp
import numpy as np
import numpy_names
from protocol import Job

OPS = numpy_names.make_ops(
    jnp,
    **{name: getattr(jax.nn, name) for name in ["relu", "sigmoid", "silu"]},
    erf=jax.lax.erf,
    rsqrt=jax.lax.rsqrt,
    contiguous=lambda x: x,
    index=jnp.int32,
)


def bind(job: Job, arrays: list[np.ndarray]) -> harness.Call:
    jax.config.update("jax_enable_x64", job.inputs[0].dtype == "f64")
    args = jax.block_until_ready([jnp.array(x) for x in arrays])
    formula = functools.partial(getattr(formulas, job.name), OPS)
    function = jax.jit(formula, donate_argnums=() if job.outputs else range(len(args) - 1))

    def in_place() -> harness.Result:
        args[:-1] = result = jax.block_until_ready(function(*args))
        return result

    if not job.outputs:
        return in_place
    if len(job.outputs) == 1:
        return lambda: function(*args).block_until_ready()
    return lambda: jax.block_until_ready(function(*args))


if __name__ == "__main__":
    jax.config.update("jax_cpu_enable_async_dispatch", False)  # each call is waited for anyway
    harness.serve(bind, np.array)
