"""Times the recurrences of scans.cpp under jax.jit, on the files that main.cpp saved."""

from __future__ import annotations

import functools
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

State = tuple[jax.Array, ...]

TIME_STEP, DRAG, EFFORT = 0.05, 0.98, 0.01
SECONDS = 0.5


def biquads(k: jax.Array, x: jax.Array) -> jax.Array:
    b0, b1, b2, a1, a2 = k

    def step(state: State, sample: jax.Array) -> tuple[State, jax.Array]:
        y = b0 * sample + state[0]
        return (b1 * sample - a1 * y + state[1], b2 * sample - a2 * y), y

    rest = jnp.zeros_like(b0)
    return jax.lax.scan(step, (rest, rest), x)[1]


def biquad_rows(k: jax.Array, x: jax.Array) -> jax.Array:
    return biquads(k, x.T).T


def rollout(map: jax.Array, push_x: jax.Array, push_y: jax.Array) -> jax.Array:
    def cell_of(position: jax.Array) -> jax.Array:
        return jnp.clip(position, 0, len(map) - 1).astype(jnp.int32)

    def step(state: State, pushes: State) -> tuple[State, None]:
        ax, ay = pushes
        vx, vy = DRAG * state[2] + TIME_STEP * ax, DRAG * state[3] + TIME_STEP * ay
        x, y = state[0] + TIME_STEP * vx, state[1] + TIME_STEP * vy
        cost = state[4] + map[cell_of(y), cell_of(x)] + EFFORT * (ax * ax + ay * ay)
        return (x, y, vx, vy, cost), None

    zero = jnp.zeros_like(push_x[0])
    middle = zero + len(map) / 2
    return jax.lax.scan(step, (middle, middle, zero, zero, zero), (push_x, push_y))[0][4]


FORMULAS: dict[str, Callable[..., jax.Array]] = {
    "biquad": biquads,
    "biquad_rows": biquad_rows,
    "rollout": rollout,
}


def best_seconds(call: Callable[[], jax.Array]) -> float:
    times: list[float] = []
    while len(times) < 5 or sum(times) < SECONDS:
        start = time.perf_counter()
        call().block_until_ready()
        times.append(time.perf_counter() - start)
    return min(times)


def measure(path: Path) -> float:
    operands = {name: jnp.array(values) for name, values in np.load(path).items()}
    wanted = operands.pop("result")
    call = functools.partial(jax.jit(FORMULAS[path.stem.rstrip("_0123456789")]), **operands)
    np.testing.assert_allclose(call(), wanted, rtol=1e-4, atol=1e-4, err_msg=path.stem)
    return best_seconds(call)


if __name__ == "__main__":
    jax.config.update("jax_cpu_enable_async_dispatch", False)  # each call is waited for anyway
    for saved in sorted(Path(sys.argv[1]).glob("*.npz")):
        print(json.dumps({"name": saved.stem, "JAX": measure(saved)}))
