"""Measurements as Markdown. Each function returns "" if what it needs was not measured."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import ratios
from ratios import LATENCY_RIVALS, geomean
from results import INTERPRETER, SINTER, Record, fastest_peer, medians
from workloads import LATENCY_SIZES, SETS, THROUGHPUT_SIZES, make_job

Figures = dict[str, dict[str, float]]
Benchmarks = dict[str, dict[str, Any]]  # Google Benchmark's rows, by name

NAMES = {
    "compile": "torch.compile",
    "jax": "JAX",
    "eigen": "Eigen Array",
    "eigen-tensor": "Eigen Tensor",
    "eager": "eager PyTorch",
    "numpy": "NumPy",
    "libtorch-operators": "libtorch, operators",
    INTERPRETER: "sinter's interpreter",
}
# The stream of limits.py whose mix of reads and writes is nearest to the workload's.
MEMORY_BOUND = {
    **dict.fromkeys(["triad", "adam", "add_transposed"], "triad"),
    **dict.fromkeys(["horner", "bias_relu", "jacobi", "softmax", "layer_norm"], "copy"),
    **dict.fromkeys(["mse", "column_dot"], "read"),
}


def label(program: str) -> str:
    return NAMES.get(program, program)


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Without the rows and columns that have no figure."""
    body = [row for row in rows if any(row[1:])]
    kept = [column for column in range(len(head)) if any(row[column] for row in body)]
    lines = [head, ["---"] * len(head), *body] if body else []
    return "\n".join(f"| {' | '.join(line[column] for column in kept)} |" for line in lines)


def duration(ns: float | None) -> str:
    if not ns:
        return ""
    scale, unit = next(x for x in [(1e9, "s"), (1e6, "ms"), (1e3, "µs"), (0, "ns")] if ns >= x[0])
    return f"{float(f'{ns / (scale or 1):.3g}'):g} {unit}"


def mean_of(values: Iterable[float]) -> str:
    found = list(values)
    return f"{geomean(found):.2f}" if found else ""


def race(records: Sequence[Record], names: Sequence[str]) -> str:
    if not (found := ratios.over_fastest_peer(records, names)):
        return ""

    def cell(name: str, size: str) -> str:
        if not (ratio := found.get((name, size))):
            return "" if ratio is None else "no result"
        times = medians(records, size, name)
        peer, _ = fastest_peer(times) or ("", 0.0)
        return f"**{ratio:.2f}** {label(peer)}; {duration(times[SINTER])}"

    rows = [[name, *(cell(name, size) for size in THROUGHPUT_SIZES)] for name in names]
    rows += [["geometric mean", *(mean_of(ratios.at_size(found, x)) for x in THROUGHPUT_SIZES)]]
    lost = sorted((ratio, *case) for case, ratio in found.items() if round(ratio, 2) < 1)
    losses = ", ".join(f"{name} at `{size}` ({ratio:.2f})" for ratio, name, size in lost)
    return (
        f"{table(['workload', *THROUGHPUT_SIZES], rows)}\n\n"
        f"The geometric mean of all {len(found)} ratios is **{mean_of(found.values())}**.\n"
        + (f"sinter loses {len(lost)}: {losses}." if lost else "sinter loses none.")
    )


def interpreter(records: Sequence[Record]) -> str:
    rows = [
        [
            "the JIT's" if other == SINTER else f"{label(other)}'s",
            *(mean_of(ratios.at_size(found, size)) for size in THROUGHPUT_SIZES),
            mean_of(found.values()),
            "{:.2f} ({} at `{}`)".format(*max((ratio, *case) for case, ratio in found.items())),
        ]
        for other, found in ratios.of_interpreter(records, SETS["standard"]).items()
    ]
    return table(["its time over", *THROUGHPUT_SIZES, "all", "worst"], rows)


def latency(records: Sequence[Record]) -> str:
    cases = {
        f"{x} {size}": medians(records, size, x) for x in LATENCY_RIVALS for size in LATENCY_SIZES
    }
    programs = dict.fromkeys([SINTER, *(program for times in cases.values() for program in times)])
    rows = [[label(x), *(duration(times.get(x)) for times in cases.values())] for x in programs]
    return table(["", *cases], rows)


def bandwidth(records: Sequence[Record], limits: Figures) -> str:
    def cell(name: str, size: str) -> str:
        if size not in limits or not (ns := medians(records, size, name).get(SINTER)):
            return ""
        limit = max(
            x for stream, x in limits[size].items() if stream.startswith(MEMORY_BOUND[name])
        )
        rate = make_job(name, size).bytes_moved / ns
        return f"{rate:.1f} of {limit:.1f} GB/s ({rate / limit:.0%})"

    sizes = ["memory", "memory2"]
    return table(["workload", *sizes], ([x, *(cell(x, y) for y in sizes)] for x in MEMORY_BOUND))


def first_call(times: Figures) -> str:
    states = dict.fromkeys(state for found in times.values() for state in found)
    rows = [
        [
            state.replace("_", " ").replace("llvm", "LLVM"),
            *(duration(x.get(state, 0) * 1e6) for x in times.values()),
        ]
        for state in states
    ]
    return table(["", *map(label, times)], rows)


def baselines(benchmarks: Benchmarks) -> str:
    def cell(name: str) -> str:
        if not (row := benchmarks.get(name)):
            return ""
        return duration(row["real_time"] * {"ns": 1, "us": 1e3}[row["time_unit"]])

    ways = ["jit", "interpreter", "op_by_op", "eigen", "loop"]
    cases = [f"{name}/{size}" for name in ["triad", "gelu"] for size in ["cache", "memory"]]
    return table(["", *ways], ([case, *(cell(f"{case}/{way}") for way in ways)] for case in cases))


def memory(benchmarks: Benchmarks) -> str:
    def worst(counter: str, backend: str) -> str:
        found = {
            name.removesuffix(backend): round(row[counter], 2)
            for name, row in benchmarks.items()
            if name.endswith(backend) and counter in row
        }
        if not found:
            return ""
        name = max(found, key=found.__getitem__)
        return f"{found[name]:g} ({name if found[name] else 'all'}, of {len(found)} cases)"

    counters = {
        "malloc": "`malloc` calls an iteration",
        "faults": "page faults an iteration",
        "peak": "peak memory over inputs and outputs",
    }
    rows = [[text, worst(x, "/jit"), worst(x, "/interpreter")] for x, text in counters.items()]
    return table(["the worst case of", "JIT", "interpreter"], rows)
