"""Products of matrices and vectors, whole or a piece at a time."""

import numpy as np
from registry import Arguments, Array, Random, Results, program, uniform

GAIN, KEEP = 1.5, 1.2  # the factors of a new product and of what it is added to


@program(lambda rng: uniform(rng, (1000, 1100), (1000, 1200), (1200, 1100)))
def gemm(total: Array, left: Array, right: Array) -> Results:
    total[:] = (GAIN * left) @ right + KEEP * total
    return (total,)


@program(lambda rng: uniform(rng, (800, 900), (900, 850), (850, 1000), (1000, 950)))
def k3mm(first: Array, second: Array, third: Array, fourth: Array) -> Results:
    return (first @ second @ third @ fourth,)


@program(lambda rng: uniform(rng, (3000, 3000), (2, 3000), (2, 3000), 3000, 3000, 3000, 3000))
def gemver(
    matrix: Array, tall: Array, wide: Array, probe: Array, offset: Array, mid: Array, end: Array
) -> Results:
    matrix += np.outer(tall[0], wide[0]) + np.outer(tall[1], wide[1])
    mid += (KEEP * probe) @ matrix + offset
    end += (GAIN * matrix) @ mid
    return matrix, mid, end


@program(lambda rng: uniform(rng, (6000, 7000), 7000))
def atax(matrix: Array, vector: Array) -> Results:
    image = matrix @ vector
    return (image @ matrix,)


@program(lambda rng: uniform(rng, (6500, 6500), 6500, 6500, 6500, 6500))
def mvt(matrix: Array, left: Array, right: Array, by_rows: Array, by_columns: Array) -> Results:
    by_rows += matrix @ right
    by_columns += left @ matrix
    return by_rows, by_columns


@program(lambda rng: uniform(rng, (110, 125, 256), (256, 256)))
def doitgen(cube: Array, basis: Array) -> Results:
    """A batch of products of one row with one matrix."""
    cube[:] = (np.expand_dims(cube, 2) @ basis)[:, :, 0]
    return (cube,)


@program(lambda rng: uniform(rng, (900, 800)))
def covariance(samples: Array) -> Results:
    count, width = samples.shape
    samples -= samples.sum(0) / count
    table = np.zeros((width, width))
    for c in range(width):
        strip = samples[:, c] @ samples[:, c:] / (count - 1)
        table[c, c:] = strip
        table[c:, c] = strip
    return (table,)


@program(lambda rng: uniform(rng, (1800, 1400)))
def covariance2(samples: Array) -> Results:
    return (np.cov(samples, rowvar=False),)


@program(lambda rng: uniform(rng, (150, 150), (150, 200)))
def syrk(total: Array, factor: Array) -> Results:
    rows, depth = factor.shape
    for r in range(rows):
        total[r, : r + 1] *= KEEP
        for d in range(depth):
            total[r, : r + 1] += GAIN * factor[r, d] * factor[: r + 1, d]
    return (total,)


@program(lambda rng: uniform(rng, (120, 150), (120, 120), (120, 150)))
def symm(total: Array, lower: Array, right: Array) -> Results:
    """A product whose symmetric left factor is given by its lower triangle."""
    rows, columns = total.shape
    mirrored = np.empty(columns)
    total *= KEEP
    for r in range(rows):
        for c in range(columns):
            total[:r, c] += GAIN * right[r, c] * lower[r, :r]
            mirrored[c] = lower[r, :r] @ right[:r, c]
        total[r] += GAIN * right[r] * lower[r, r] + GAIN * mirrored
    return (total,)


def sparse_rows(rng: Random, size: int = 32768, entries: int = 65536) -> Arguments:
    starts = np.searchsorted(np.sort(rng.integers(size, size=entries)), np.arange(size + 1))
    return starts, rng.integers(size, size=entries), rng.random(entries), rng.random(size)


@program(sparse_rows)
def spmv(starts: Array, places: Array, entries: Array, vector: Array) -> Results:
    product = np.empty(len(starts) - 1)
    for r in range(len(product)):
        begin, end = starts[r], starts[r + 1]
        product[r] = entries[begin:end] @ vector[places[begin:end]]
    return (product,)


@program(lambda rng: (rng.integers(1, 1000, (500, 500), dtype=np.int32),), tolerance=0)
def floyd_warshall(cost: Array) -> Results:
    for via in range(len(cost)):
        cost[:] = np.minimum(cost, cost[:, via : via + 1] + cost[via])
    return (cost,)
