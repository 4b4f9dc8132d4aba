"""Stencils and sweeps over grids."""

import numpy as np
from registry import Array, Results, program, uniform


@program(lambda rng: (*uniform(rng, 12000, 12000), 2500))
def jacobi_1d(even: Array, odd: Array, steps: int) -> Results:
    for _ in range(steps):
        for old, new in ((even, odd), (odd, even)):
            new[1:-1] = (old[:-2] + old[1:-1] + old[2:]) * (1 / 3)
    return even, odd


@program(lambda rng: (*uniform(rng, (350, 350), (350, 350)), 80))
def jacobi_2d(even: Array, odd: Array, steps: int) -> Results:
    for _ in range(steps):
        for old, new in ((even, odd), (odd, even)):
            new[1:-1, 1:-1] = (
                old[:-2, 1:-1] + old[1:-1, :-2] + old[1:-1, 1:-1] + old[1:-1, 2:] + old[2:, 1:-1]
            ) * 0.2
    return even, odd


@program(lambda rng: (*uniform(rng, (40, 40, 40), (40, 40, 40)), 50))
def heat_3d(even: Array, odd: Array, steps: int) -> Results:
    for _ in range(steps):
        for old, new in ((even, odd), (odd, even)):
            here = old[1:-1, 1:-1, 1:-1]
            new[1:-1, 1:-1, 1:-1] = (
                here
                + (old[:-2, 1:-1, 1:-1] - here * 2 + old[2:, 1:-1, 1:-1]) * 0.125
                + (old[1:-1, :-2, 1:-1] - here * 2 + old[1:-1, 2:, 1:-1]) * 0.125
                + (old[1:-1, 1:-1, :-2] - here * 2 + old[1:-1, 1:-1, 2:]) * 0.125
            )
    return even, odd


@program(lambda rng: (rng.random((100, 100)), 14))
def seidel_2d(grid: Array, steps: int) -> Results:
    rows, columns = grid.shape
    for _ in range(steps):
        for r in range(1, rows - 1):
            up, row, down = grid[r - 1], grid[r], grid[r + 1]
            row[1:-1] += up[:-2] + up[1:-1] + up[2:] + row[2:] + down[:-2] + down[1:-1] + down[2:]
            for c in range(1, columns - 1):
                grid[r, c] = (grid[r, c] + grid[r, c - 1]) / 9
    return (grid,)


def half_step(
    old: Array, new: Array, gain: Array, shift: Array, inward: float, outward: float
) -> None:
    """Solves one tridiagonal system for each inner column of `new`."""
    last = len(old) - 1
    new[0, 1:-1] = 1
    new[last, 1:-1] = 1
    gain[1:-1, 0] = 0
    shift[1:-1, 0] = new[0, 1:-1]
    for k in range(1, last):
        pivot = 1 + 2 * inward - inward * gain[1:-1, k - 1]
        gain[1:-1, k] = inward / pivot
        shift[1:-1, k] = (
            outward * old[k, :-2]
            + (1 - 2 * outward) * old[k, 1:-1]
            + outward * old[k, 2:]
            + inward * shift[1:-1, k - 1]
        ) / pivot
    for k in range(last - 1, 0, -1):
        new[k, 1:-1] = shift[1:-1, k] + gain[1:-1, k] * new[k + 1, 1:-1]


@program(lambda rng: (rng.random((200, 200)), 20))
def adi(heat: Array, steps: int) -> Results:
    midway, gain, shift = np.ones_like(heat), np.empty_like(heat), np.empty_like(heat)
    for _ in range(steps):
        half_step(heat, midway, gain, shift, 0.8, 0.4)
        half_step(midway.T, heat.T, gain, shift, 0.4, 0.8)
    return (heat,)


@program(lambda rng: (*uniform(rng, *[(112, 112, 80)] * 4, (113, 112, 80)), 3.0))
def vadv(
    trend: Array, guess: Array, wind: Array, forcing: Array, lift: Array, rate: float
) -> Results:
    """Implicit vertical advection: the Thomas algorithm along the last dimension."""
    top = trend.shape[2] - 1
    gain, shift = np.empty_like(trend), np.empty_like(trend)
    for z in range(top + 1):
        known = rate * wind[:, :, z] + forcing[:, :, z] + trend[:, :, z]
        pivot = np.full_like(known, rate)
        if z > 0:
            below = (lift[:-1, :, z] + lift[1:, :, z]) * -0.125
            known = known - below * (guess[:, :, z - 1] - guess[:, :, z] + shift[:, :, z - 1])
            pivot = pivot - below - below * gain[:, :, z - 1]
        if z < top:
            above = (lift[:-1, :, z + 1] + lift[1:, :, z + 1]) * 0.125
            known = known - above * (guess[:, :, z + 1] - guess[:, :, z])
            pivot = pivot - above
            gain[:, :, z] = above / pivot
        shift[:, :, z] = known / pivot
    solved = shift[:, :, top].copy()
    trend[:, :, top] = (solved - wind[:, :, top]) * rate
    for z in range(top - 1, -1, -1):
        solved = shift[:, :, z] - gain[:, :, z] * solved
        trend[:, :, z] = (solved - wind[:, :, z]) * rate
    return (trend,)


# Incompressible flow at unit density, with cells of side `h` and time steps of `tick`.

Columns = tuple[slice, slice, slice] | tuple[int, int, int]  # the left ones, their own, the right
VISCOSITY = 0.1


def pressure_source(vx: Array, vy: Array, columns: Columns, h: float, tick: float) -> Array:
    left, own, right = columns
    xx = (vx[1:-1, right] - vx[1:-1, left]) / (2 * h)
    yx = (vy[1:-1, right] - vy[1:-1, left]) / (2 * h)
    xy = (vx[2:, own] - vx[:-2, own]) / (2 * h)
    yy = (vy[2:, own] - vy[:-2, own]) / (2 * h)
    return (xx + yy) / tick - xx**2 - 2 * xy * yx - yy**2


def relaxed(old: Array, source: Array, columns: Columns, h: float) -> Array:
    left, own, right = columns
    around = old[1:-1, left] + old[1:-1, right] + old[:-2, own] + old[2:, own]
    return around / 4 - h * h / 4 * source[1:-1, own]


def carried(field: Array, vx: Array, vy: Array, columns: Columns, h: float, tick: float) -> Array:
    """A component of the velocity after upwind advection and diffusion."""
    left, own, right = columns
    here = field[1:-1, own]
    bend_x = field[1:-1, left] - 2 * here + field[1:-1, right]
    bend_y = field[:-2, own] - 2 * here + field[2:, own]
    return (
        here
        - tick / h * vx[1:-1, own] * (here - field[1:-1, left])
        - tick / h * vy[1:-1, own] * (here - field[:-2, own])
        + VISCOSITY * tick / (h * h) * (bend_x + bend_y)
    )


def accelerate(
    vx: Array,
    vy: Array,
    old_vx: Array,
    old_vy: Array,
    pressure: Array,
    columns: Columns,
    h: float,
    tick: float,
    push: float,
) -> None:
    left, own, right = columns
    vx[1:-1, own] = (
        carried(old_vx, old_vx, old_vy, columns, h, tick)
        - tick / (2 * h) * (pressure[1:-1, right] - pressure[1:-1, left])
        + push * tick
    )
    vy[1:-1, own] = carried(old_vy, old_vx, old_vy, columns, h, tick) - tick / (2 * h) * (
        pressure[2:, own] - pressure[:-2, own]
    )


@program(lambda rng: (*np.zeros((3, 121, 121)), 100, 10))
def cavity_flow(vx: Array, vy: Array, pressure: Array, steps: int, sweeps: int) -> Results:
    h = 2 / (len(vx) - 1)
    tick = h * h / 40
    inner = (slice(None, -2), slice(1, -1), slice(2, None))
    source = np.zeros_like(pressure)
    for _ in range(steps):
        old_vx, old_vy = vx.copy(), vy.copy()
        source[1:-1, 1:-1] = pressure_source(vx, vy, inner, h, tick)
        for _ in range(sweeps):
            old = pressure.copy()
            pressure[1:-1, 1:-1] = relaxed(old, source, inner, h)
            pressure[:, -1] = pressure[:, -2]
            pressure[0] = pressure[1]
            pressure[:, 0] = pressure[:, 1]
            pressure[-1] = 0
        accelerate(vx, vy, old_vx, old_vy, pressure, inner, h, tick, 0.0)
        for field, lid in ((vx, 1.0), (vy, 0.0)):
            field[0] = 0
            field[:, 0] = 0
            field[:, -1] = 0
            field[-1] = lid
    return vx, vy, pressure


@program(lambda rng: (*(rng.random((3, 61, 61)) * 1e-7), 5, 2e-3), tolerance=1e-8)
def channel_flow(vx: Array, vy: Array, pressure: Array, sweeps: int, settled: float) -> Results:
    """Periodic along the rows, and run until the flow grows by less than the share `settled`."""
    h = 2 / (len(vx) - 1)
    tick = h * h / 40
    inner, first, last = (slice(None, -2), slice(1, -1), slice(2, None)), (-1, 0, 1), (-2, -1, 0)
    growth = 1.0
    while growth > settled:
        old_vx, old_vy = vx.copy(), vy.copy()
        source = np.zeros_like(pressure)
        source[1:-1, 1:-1] = pressure_source(vx, vy, inner, h, tick)
        for edge in (first, last):
            source[1:-1, edge[1]] = pressure_source(vx, vy, edge, h, tick)
        for _ in range(sweeps):
            old = pressure.copy()
            pressure[1:-1, 1:-1] = relaxed(old, source, inner, h)
            for edge in (first, last):
                pressure[1:-1, edge[1]] = relaxed(old, source, edge, h)
            pressure[-1] = pressure[-2]
            pressure[0] = pressure[1]
        accelerate(vx, vy, old_vx, old_vy, pressure, inner, h, tick, 1.0)
        for edge in (first, last):
            accelerate(vx, vy, old_vx, old_vy, pressure, edge, h, tick, 1.0)
        for field in (vx, vy):
            field[0] = 0
            field[-1] = 0
        growth = 1 - old_vx.sum() / vx.sum()
    return vx, vy, pressure
