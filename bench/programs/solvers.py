"""Factorizations and linear systems."""

import numpy as np
from registry import Arguments, Array, Random, Results, program, uniform


def positive_definite(rng: Random, size: int) -> Array:
    noise = rng.random((size, size))
    return noise + noise.T + 2 * size * np.eye(size)


@program(lambda rng: (0.5 ** np.arange(1, 6001) * 0.5 + 0.1 / np.arange(2, 6002),))
def durbin(lags: Array) -> Results:
    """Solves the Yule-Walker equations of an autocorrelation."""
    weights = np.empty_like(lags)
    reflection, error = -lags[0], 1.0
    weights[0] = reflection
    for order in range(1, len(lags)):
        error = error * (1 - reflection**2)
        reflection = -(lags[order] + lags[:order][::-1] @ weights[:order]) / error
        weights[:order] += reflection * weights[:order][::-1]
        weights[order] = reflection
    return (weights,)


@program(lambda rng: uniform(rng, (220, 180)))
def gramschmidt(vectors: Array) -> Results:
    count = vectors.shape[1]
    basis, upper = np.zeros_like(vectors), np.zeros((count, count))
    for c in range(count):
        upper[c, c] = np.sqrt(vectors[:, c] @ vectors[:, c])
        basis[:, c] = vectors[:, c] / upper[c, c]
        for later in range(c + 1, count):
            upper[c, later] = basis[:, c] @ vectors[:, later]
            vectors[:, later] -= upper[c, later] * basis[:, c]
    return basis, upper


@program(lambda rng: (positive_definite(rng, 300),))
def cholesky(matrix: Array) -> Results:
    for r in range(len(matrix)):
        for c in range(r):
            matrix[r, c] -= matrix[r, :c] @ matrix[c, :c]
            matrix[r, c] /= matrix[c, c]
        matrix[r, r] = np.sqrt(matrix[r, r] - matrix[r, :r] @ matrix[r, :r])
    return (matrix,)


@program(lambda rng: (positive_definite(rng, 1400),))
def cholesky2(matrix: Array) -> Results:
    matrix[:] = np.triu(matrix, 1) + np.linalg.cholesky(matrix)
    return (matrix,)


def doolittle(matrix: Array) -> None:
    size = len(matrix)
    for r in range(size):
        for c in range(size):
            depth = min(r, c)
            matrix[r, c] -= matrix[r, :depth] @ matrix[:depth, c]
            if c < r:
                matrix[r, c] /= matrix[c, c]


@program(lambda rng: (positive_definite(rng, 220),))
def lu(matrix: Array) -> Results:
    doolittle(matrix)
    return (matrix,)


def contour(rng: Random, size: int = 120, sides: int = 240, nodes: int = 32) -> Arguments:
    def noise(*shape: int) -> Array:
        return rng.standard_normal(shape) + 1j * rng.standard_normal(shape)

    return noise(3, size, size), noise(size, sides), noise(nodes)


@program(contour, tolerance=1e-8)
def contour_integral(blocks: Array, sides: Array, nodes: Array) -> Results:
    """The first two moments of the resolvent of a matrix polynomial."""
    zeroth, first = np.zeros_like(sides), np.zeros_like(sides)
    for node in nodes:
        system = np.zeros_like(blocks[0])
        for k in range(len(blocks)):
            system += node ** ((len(blocks) - 1) / 2 - k) * blocks[k]
        solution = np.linalg.solve(system, sides)
        if abs(node) < 1:
            solution = -solution
        zeroth += solution
        first += node * solution
    return zeroth, first
