"""The comparisons that are drawn from timings."""

from __future__ import annotations

import statistics
from collections.abc import Collection, Iterable, Sequence

from results import FALLBACK_PEERS, INTERPRETER, SINTER, Record, fastest_peer, medians
from workloads import THROUGHPUT_SIZES

Ratios = dict[tuple[str, str], float]  # by workload and size; 0 where either side failed

# What sinter's overhead on each latency workload is held against.
LATENCY_RIVALS = {"triad": "xtensor", "three_ops": "libtorch"}


def geomean(ratios: Collection[float]) -> float:
    return statistics.geometric_mean(ratios) if all(ratios) else 0.0


def quotient(ns: float | None, other_ns: float | None) -> float:
    return ns / other_ns if ns and other_ns else 0.0


def over_fastest_peer(records: Sequence[Record], names: Iterable[str]) -> Ratios:
    """The fastest peer's time over sinter's."""
    ratios = {}
    for name in names:
        for size in THROUGHPUT_SIZES:
            if SINTER in (times := medians(records, size, name)):
                _, best_ns = fastest_peer(times) or ("", 0.0)
                ratios[name, size] = quotient(best_ns, times[SINTER])
    return ratios


def between(
    records: Sequence[Record],
    program: str,
    other: str,
    names: Iterable[str],
    sizes: Sequence[str] = THROUGHPUT_SIZES,
) -> Ratios:
    """One program's time over another's, wherever both ran."""
    return {
        (name, size): quotient(times[program], times[other])
        for name in names
        for size in sizes
        if {program, other} <= (times := medians(records, size, name)).keys()
    }


def of_interpreter(records: Sequence[Record], names: Sequence[str]) -> dict[str, Ratios]:
    """The interpreter's time over the JIT's, and over that of each peer without a compiler."""
    found = {x: between(records, INTERPRETER, x, names) for x in [SINTER, *FALLBACK_PEERS]}
    return {other: ratios for other, ratios in found.items() if ratios}


def at_size(ratios: Ratios, size: str) -> list[float]:
    return [ratio for (_, its_size), ratio in ratios.items() if its_size == size]
