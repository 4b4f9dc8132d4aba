#!/usr/bin/env python3
"""Prints this machine's streaming bandwidth in GB/s at each size: the median of five processes."""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
from pathlib import Path

import programs
from workloads import SIZES, THROUGHPUT_SIZES


def bandwidth(size: str) -> dict[str, float]:
    threads = SIZES[size].threads
    command = programs.pinned(
        [str(programs.build("bandwidth")), str(SIZES[size].n), "0.2"], threads
    )
    rates: dict[str, list[float]] = {}
    for _ in range(5):
        text = subprocess.check_output(command, text=True, env=programs.environment(threads))
        for kernel, rate in map(str.split, text.splitlines()):
            rates.setdefault(kernel, []).append(float(rate))
    return {kernel: statistics.median(values) for kernel, values in rates.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", type=Path, help="write the rates to this file, for publish.py")
    arguments = parser.parse_args()
    limits = {size: bandwidth(size) for size in THROUGHPUT_SIZES}
    for size, rates in limits.items():
        print(f"{size:8}", *(f"{kernel} {rate:.1f}" for kernel, rate in rates.items()))
    if arguments.save:
        arguments.save.write_text(json.dumps(limits))


if __name__ == "__main__":
    main()
