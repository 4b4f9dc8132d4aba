"""Times biquad filters and a rollout: sinter's scan, plain loops, and JAX's lax.scan."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import programs

Times = dict[str, dict[str, float]]

COLUMNS = ["sinter", "loop", "loop with fma", "JAX", "interpreter"]
LOOPS = ["loop", "loop with fma"]


def measure(command: list[str], times: Times) -> None:
    done = subprocess.run(
        programs.pinned(command, 1), stdout=subprocess.PIPE, text=True, env=programs.environment(1)
    )
    if done.returncode:
        sys.exit(done.returncode)
    for answer in map(json.loads, done.stdout.splitlines()):
        times.setdefault(answer.pop("name"), {}).update(answer)


def print_table(times: Times) -> None:
    rows = [["case", *COLUMNS, *(f"sinter / {loop}" for loop in LOOPS)]]
    rows.append(["---"] * len(rows[0]))
    for name, seconds in times.items():
        microseconds = [f"{seconds[column] * 1e6:,.1f}" for column in COLUMNS]
        ratios = [f"{seconds['sinter'] / seconds[loop]:.2f}" for loop in LOOPS]
        rows.append([name, *microseconds, *ratios])
    print("Microseconds for a call, on one thread.\n")
    for row in rows:
        print("|", " | ".join(row), "|")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev recurrences", description=__doc__)
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument("cases", nargs="*", help="such as biquad_64 or rollout; by default all")
    arguments = parser.parse_args()
    times: Times = {}
    with tempfile.TemporaryDirectory() as folder:
        measure([arguments.program, folder, *arguments.cases], times)
        script = Path(__file__).with_name("with_jax.py")
        measure([f"{programs.JAX}/bin/python", str(script), folder], times)
    print_table(times)


if __name__ == "__main__":
    main()
