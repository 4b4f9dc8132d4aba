"""Geometry, detectors, fractals, particles, spectra and transport."""

import numpy as np
from registry import Arguments, Array, Random, Results, program, uniform


@program(lambda rng: uniform(rng, *[1_000_000] * 4))
def arc_distance(lat_from: Array, lon_from: Array, lat_to: Array, lon_to: Array) -> Results:
    north, east = np.sin((lat_to - lat_from) / 2), np.sin((lon_to - lon_from) / 2)
    haversine = north**2 + east**2 * np.cos(lat_from) * np.cos(lat_to)
    return (np.arctan2(np.sqrt(haversine), np.sqrt(1 - haversine)) * 2,)


@program(lambda rng: (*uniform(rng, 2_000_000, 2_000_000), 1000))
def azimint_hist(light: Array, reach: Array, rings: int) -> Results:
    """The mean of `light` in rings of equal width, by two histograms."""
    totals, _ = np.histogram(reach, rings, weights=light)
    counts, _ = np.histogram(reach, rings)
    return (totals / counts,)


@program(lambda rng: (*rng.integers(1000, size=(2, 3000, 3000)), 4, 3, 9), tolerance=0)
def compute(bounded: Array, free: Array, gain: int, weight: int, offset: int) -> Results:
    return (gain * np.clip(bounded, 2, 10) + weight * free + offset,)


@program(lambda rng: uniform(rng, (5000, 5000)))
def go_fast(matrix: Array) -> Results:
    shift = 0.0
    for k in range(len(matrix)):
        shift += np.tanh(matrix[k, k])
    return (matrix + shift,)


def plane(side: int) -> Array:
    return np.linspace(-2, 0.5, side) + np.linspace(-1.25, 1.25, side).reshape(side, 1) * 1j


# Orbits are chaotic, so a last bit of a product grows with the number of rounds.
@program(lambda rng: (300, 60), tolerance=1e-5)
def mandelbrot1(side: int, rounds: int) -> Results:
    """Updates the points that have not escaped, through a mask."""
    seeds = plane(side)
    orbit, age = np.zeros_like(seeds), np.zeros(seeds.shape, np.int64)
    for k in range(rounds):
        alive = np.abs(orbit) < 2
        age[alive] = k
        orbit[alive] = orbit[alive] ** 2 + seeds[alive]
    age[age == rounds - 1] = 0
    return orbit, age


def gaps(places: Array, axis: int) -> Array:
    column = places[:, axis : axis + 1]
    return column.T - column


def pull(places: Array, weights: Array) -> Array:
    gx, gy, gz = gaps(places, 0), gaps(places, 1), gaps(places, 2)
    falloff = gx**2 + gy**2 + gz**2 + 0.01
    apart = falloff > 0
    falloff[apart] = falloff[apart] ** -1.5
    parts = (gx * falloff) @ weights, (gy * falloff) @ weights, (gz * falloff) @ weights
    return np.concatenate(parts, 1)


def energies(places: Array, speeds: Array, weights: Array) -> tuple[float, float]:
    nearness = np.sqrt(gaps(places, 0) ** 2 + gaps(places, 1) ** 2 + gaps(places, 2) ** 2)
    apart = nearness > 0
    nearness[apart] = 1 / nearness[apart]
    return (weights * speeds**2).sum() / 2, -np.triu(weights * weights.T * nearness, 1).sum()


@program(lambda rng: (*uniform(rng, (100, 3), (100, 3), (100, 1)), 300, 0.001), tolerance=1e-7)
def nbody(places: Array, speeds: Array, weights: Array, steps: int, tick: float) -> Results:
    """Leapfrog steps under softened gravity, with the energies after each."""
    speeds -= (weights * speeds).mean(0) / weights.mean()
    kinetic, potential = np.empty(steps + 1), np.empty(steps + 1)
    kinetic[0], potential[0] = energies(places, speeds, weights)
    force = pull(places, weights)
    for step in range(1, steps + 1):
        speeds += force * (tick / 2)
        places += speeds * tick
        force = pull(places, weights)
        speeds += force * (tick / 2)
        kinetic[step], potential[step] = energies(places, speeds, weights)
    return kinetic, potential


def phases(rows: int, columns: int, period: int) -> Array:
    turns = np.arange(rows).reshape(rows, 1) * np.arange(columns)
    return np.exp(turns * (-2j * np.pi / period))


@program(lambda rng: (rng.random(2**18) + 1j * rng.random(2**18), 2))
def stockham_fft(signal: Array, radix: int) -> Results:
    length = len(signal)
    butterfly = phases(radix, radix, radix)
    done = 1
    while done < length:
        shuffled = signal.reshape(done, radix, -1).transpose(1, 0, 2)
        turned = shuffled * phases(radix, done, radix * done).reshape(radix, done, 1)
        signal[:] = (butterfly @ np.ascontiguousarray(turned).reshape(radix, -1)).reshape(-1)
        done *= radix
    return (signal,)


def lattice(rng: Random, atoms: int = 10, bonds: int = 3, orbitals: int = 4) -> Arguments:
    def noise(*shape: int) -> Array:
        return rng.random(shape) + 1j * rng.random(shape)

    return (
        rng.integers(atoms, size=(atoms, bonds)),
        noise(atoms, bonds, 2, orbitals, orbitals),
        noise(3, 5, atoms, orbitals, orbitals),
        noise(3, 2, atoms, bonds, 2, 2),
    )


@program(lattice)
def scattering(partners: Array, coupling: Array, electrons: Array, phonons: Array) -> Results:
    """The self-energy of electrons that scatter off phonons, from many tiny products."""
    total = np.zeros_like(electrons)
    momenta, levels = electrons.shape[:2]
    waves, modes, atoms, bonds, axes, _ = phonons.shape
    for momentum, level, wave in np.ndindex(momenta, levels, waves):
        for mode in range(min(modes, level + 1)):
            for first, second, atom, bond in np.ndindex(axes, axes, atoms, bonds):
                link = coupling[atom, bond]
                left = electrons[momentum, level - mode, partners[atom, bond]] @ link[first]
                right = link[second] * phonons[wave, mode, atom, bond, first, second]
                total[momentum, level, atom] += left @ right
    return (total,)
