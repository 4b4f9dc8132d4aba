#!/usr/bin/env python3
"""Writes saved measurements into docs/performance.md, and draws the chart beside it.

A figure goes between `<!-- table NAME -->` and `<!-- end -->`. A place whose measurements are not
given keeps what it has. Run it on the machine that measured, since it describes that machine.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import chart
import programs
import ratios
import results
import tables
from workloads import SETS

PAGE = programs.HERE.parent.parent / "docs" / "performance.md"
PLACE = re.compile(r"(<!-- table (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def machine() -> str:
    lines = subprocess.check_output(["lscpu"], text=True, env=os.environ | {"LC_ALL": "C"})
    cpu = dict(re.findall(r"^\s*([^:\n]+):\s*(.*)$", lines, re.MULTILINE))
    vectors = {"avx512f": "AVX-512", "avx2": "AVX2", "asimd": "NEON"}
    widest = [name for flag, name in vectors.items() if flag in cpu.get("Flags", "").split()][:1]
    caches = [f"{name.split()[0]} {size}" for name, size in cpu.items() if re.match(r"L\d", name)]
    compiler = subprocess.check_output(["g++", "-dumpfullversion"], text=True).strip()
    virtual = " virtual" if "Hypervisor vendor" in cpu else ""
    return (
        f"{', '.join([cpu.get('Model name', platform.machine()), *widest])}; "
        f"{cpu['CPU(s)']}{virtual} CPUs; {', '.join(caches)}; GCC {compiler}."
    )


def read_figures(path: Path | None) -> tables.Figures:
    return json.loads(path.read_text()) if path else {}


def read_benchmarks(paths: list[Path]) -> tables.Benchmarks:
    """Of a benchmark that was repeated, the median."""
    return {
        row["run_name"].removesuffix("/real_time"): row
        for path in paths
        for row in json.loads(path.read_text())["benchmarks"]
        if row.get("aggregate_name", "median") == "median" and not row.get("error_occurred")
    }


def fill(page: str, figures: dict[str, str]) -> str:
    if missing := figures.keys() - {place[2] for place in PLACE.finditer(page)}:
        sys.exit(f"publish.py: the page has no place for: {' '.join(sorted(missing))}")
    return PLACE.sub(
        lambda x: f"{x[1]}\n{figures[x[2]]}\n\n{x[3]}" if x[2] in figures else x[0], page
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("runs", nargs="*", type=Path, help="from compare.py --save")
    add("--limits", type=Path, help="from limits.py --save")
    add("--first-call", type=Path, help="from first_call.py --save")
    add("--benchmarks", nargs="*", type=Path, default=[], help="from --benchmark_out")
    add("--page", type=Path, default=PAGE, help="the page to fill in")
    return parser.parse_args()


def publish(arguments: argparse.Namespace) -> None:
    records = [record for path in arguments.runs for record in results.read(path)]
    benchmarks = read_benchmarks(arguments.benchmarks)
    figures = {
        **{title: tables.race(records, names) for title, names in SETS.items()},
        "interpreter": tables.interpreter(records),
        "latency": tables.latency(records),
        "bandwidth": tables.bandwidth(records, read_figures(arguments.limits)),
        "first-call": tables.first_call(read_figures(arguments.first_call)),
        "baselines": tables.baselines(benchmarks),
        "memory": tables.memory(benchmarks),
    }
    figures = {name: text for name, text in figures.items() if text}
    if not figures:
        sys.exit("publish.py: there is nothing to publish; see --help")
    figures["machine"] = machine()
    picture = arguments.page.with_suffix(".svg")
    if found := ratios.over_fastest_peer(records, SETS["standard"]):
        figures["chart"] = f"![The ratios of the table below]({picture.name})"
    arguments.page.write_text(fill(arguments.page.read_text(), figures))
    if found:
        picture.write_text(chart.draw(found))
    print(f"{arguments.page}: filled in {', '.join(figures)}")


if __name__ == "__main__":
    try:
        publish(parse_arguments())
    except (OSError, ValueError) as error:
        sys.exit(f"publish.py: {error}")
