"""Weighted minimax polynomials whose coefficients are floating-point numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from mpmath import mp

mp.prec = 256
GRID_SIZE = 400

Real = Any  # mpmath has no type annotations
Function = Callable[[Real], Real]


@dataclass(frozen=True)
class Sample:
    """A function's value at x, and how much an error there counts."""

    x: Real
    value: Real
    weight: Real

    def error(self, terms: list[Real]) -> Real:
        return (self.value - mp.polyval(terms[::-1], self.x)) * self.weight


def rounded(value: Real, bits: int, direction: str = "n") -> Real:
    return mp.mpf(value, prec=bits, rounding=direction)


def solve(rows: list[list[Real]], right: list[Real]) -> list[Real]:
    return list(mp.lu_solve(mp.matrix(rows), mp.matrix(right)))


def remez(grid: list[Sample], count: int) -> list[Real]:
    """The `count` coefficients with the smallest largest error on the grid."""
    # Off centre, since a weight may vanish in the middle.
    reference = [grid[int((i + 0.3) * len(grid) / (count + 1))] for i in range(count + 1)]
    for _ in range(40):
        rows = [
            [s.x**k for k in range(count)] + [(-1) ** i / s.weight] for i, s in enumerate(reference)
        ]
        *terms, level = solve(rows, [s.value for s in reference])
        errors = [(s.error(terms), s) for s in grid]
        runs = groupby(errors, lambda e: e[0] > 0)
        peaks = [max(run, key=lambda e: abs(e[0])) for _, run in runs]
        if max(abs(error) for error, _ in peaks) < 1.01 * abs(level):
            return terms
        while len(peaks) > count + 1:
            peaks.pop(0 if abs(peaks[0][0]) < abs(peaks[-1][0]) else -1)
        reference = [sample for _, sample in peaks]
    raise ArithmeticError("the Remez exchange does not converge")


def round_in_turn(terms: list[Real], grid: list[Sample], bits: int) -> list[Real]:
    """Rounds each coefficient, and lets the later ones make up for it by least squares."""
    terms = terms.copy()
    moments = [mp.fsum(s.weight**2 * s.x**k for s in grid) for k in range(2 * len(terms))]
    for k in range(len(terms)):
        lost = terms[k] - rounded(terms[k], bits)
        terms[k] = rounded(terms[k], bits)
        if later := range(k + 1, len(terms)):
            rows = [[moments[i + j] for j in later] for i in later]
            changes = solve(rows, [lost * moments[i + k] for i in later])
            for i, change in zip(later, changes, strict=True):
                terms[i] += change
    return terms


def minimax(
    function: Function, weight: Function, span: tuple[Real, Real], count: int, bits: int
) -> tuple[list[Real], Real]:
    """The coefficients, constant term first, and their largest weighted error."""
    low, high = map(mp.mpf, span)
    steps = ((1 - mp.cospi((i + mp.mpf(0.5)) / GRID_SIZE)) / 2 for i in range(GRID_SIZE))
    points = (low + (high - low) * step for step in steps)
    grid = [Sample(x, function(x), abs(mp.mpf(weight(x)))) for x in points]
    terms = round_in_turn(remez(grid, count), grid, bits)
    return terms, max(abs(s.error(terms)) for s in grid)
