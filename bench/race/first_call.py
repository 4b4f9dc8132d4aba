#!/usr/bin/env python3
"""Times the first call of GELU in a fresh process: with empty disk caches, then with warm ones.

Imports and making the input are not in the time. sinter's figures are those of bench_first_call.
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import programs
import reference
from workloads import make_job

PEERS = ["compile", "jax"]
STATES = ["empty_cache", "warm_cache"]


def first_call(command: list[str], caches: Path) -> float:
    job = make_job("gelu", "cache")
    env = programs.environment(1, caches)
    del env["TORCHINDUCTOR_COMPILE_THREADS"]
    env.update(
        JAX_COMPILATION_CACHE_DIR=str(caches / "jax"),
        JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS="0",  # or it would not keep a kernel this small
    )
    answer = programs.ask(command, [job], env).get(job.name)
    wanted = reference.load([job.name], "cache")[job.name]
    if not answer or reference.error(job, answer["digest"], wanted) > 1:
        sys.exit(f"no right answer from {' '.join(command)}")
    return answer["first_ns"] / 1e6


def time_peer(name: str, rounds: int) -> dict[str, float]:
    """Median milliseconds in each state."""
    runs: dict[str, list[float]] = {state: [] for state in STATES}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as caches:
            for times in runs.values():
                times.append(first_call(programs.peer_command(name), Path(caches)))
    return {state: statistics.median(times) for state, times in runs.items()}


def time_sinter(program: Path) -> dict[str, float]:
    output = subprocess.check_output([program.resolve(), "--benchmark_format=json"])
    rows = json.loads(output)["benchmarks"]
    if failed := [row for row in rows if row.get("error_occurred")]:
        sys.exit(f"{failed[0]['name']}: {failed[0]['error_message']}")
    medians = [row for row in rows if row.get("aggregate_name") == "median"]
    return {row["name"].split("/")[1]: row["real_time"] for row in medians}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="*", default=PEERS, choices=PEERS)
    parser.add_argument("--sinter", type=Path, help="the program bench_first_call")
    parser.add_argument("--rounds", type=int, default=3, help="of each peer (3)")
    parser.add_argument("--save", type=Path, help="write the times to this file, for publish.py")
    arguments = parser.parse_args()
    times = {"sinter": time_sinter(arguments.sinter)} if arguments.sinter else {}
    times |= {name: time_peer(name, arguments.rounds) for name in arguments.peers}
    for name, states in times.items():
        for state, milliseconds in states.items():
            print(f"{name:8} {state:24} {milliseconds:9.2f} ms")
    if arguments.save:
        arguments.save.write_text(json.dumps(times))


if __name__ == "__main__":
    main()
