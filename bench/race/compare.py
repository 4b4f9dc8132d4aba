#!/usr/bin/env python3
"""Times the peers, and sinter if it is given, checks every result and prints the ratios.

A ratio is the fastest peer's time over sinter's, so above 1 sinter is faster. The last line has the
geometric mean of each set of workloads, over all sizes but the latency ones.
The exit status is 1 if sinter is wrong, silent or below a minimum; else 2 if a peer failed.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import programs
import reference
import results
from report import report
from results import FALLBACK_PEERS, INTERPRETER, OURS, SINTER, Record
from workloads import (
    LATENCY_SIZES,
    LATENCY_WORKLOADS,
    SETS,
    SIZES,
    THROUGHPUT_SIZES,
    THROUGHPUT_WORKLOADS,
    make_job,
)

PEERS = ["compile", "jax", "eigen", "eigen-tensor", "xtensor", "eager", "numpy", "numexpr"]
EXTRA_PEERS = ["builtin", "libtorch", "libtorch-operators"]
BACKENDS = {"jit": SINTER, "interpreter": INTERPRETER}
CONTENDER = 1.5  # after one round, a peer this much slower than the one to beat is not run again


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument

    def add_list(flag: str, default: list[str], choices: list[str]) -> None:
        text = f"any of: {' '.join(choices)} (default: {' '.join(default)})"
        add(flag, nargs="*", default=default, choices=choices, metavar="X", help=text)

    add_list("--workloads", ["standard"], [*SETS, *THROUGHPUT_WORKLOADS])
    add_list("--peers", PEERS, PEERS + EXTRA_PEERS)
    add_list("--sizes", THROUGHPUT_SIZES, list(SIZES))
    add_list("--backends", ["jit"], list(BACKENDS))
    add("--sinter", type=Path, help="the program race_sinter")
    add("--rounds", type=int, default=3, help="fresh processes of each program, in turn (3)")
    add("--seconds", type=float, default=0.2, help="of timing a workload and round (0.2)")
    add("--min-geomean", type=float, default=0, help="of each set, over all its sizes")
    add("--min-each", type=float, default=0, help="for every workload at every size")
    add("--prepare", action="store_true", help="only build, compile and check; time nothing")
    add("--default-malloc", action="store_true", help="let fresh outputs take their page faults")
    add("--save", type=Path, help="append the timings to this file, and count those already in it")
    arguments = parser.parse_args()
    if arguments.sinter and not arguments.sinter.is_file():
        parser.error(f"no such file: {arguments.sinter}")
    names = [name for x in arguments.workloads for name in SETS.get(x, [x])]
    arguments.workloads = list(dict.fromkeys(names))
    return arguments


def workloads_at(size: str, arguments: argparse.Namespace) -> list[str]:
    return LATENCY_WORKLOADS if size in LATENCY_SIZES else arguments.workloads


def run(program: str, names: list[str], size: str, arguments: argparse.Namespace) -> list[Record]:
    threads = SIZES[size].threads
    jobs = [make_job(name, size, 0 if arguments.prepare else arguments.seconds) for name in names]
    wanted = reference.load(names, size)
    env = programs.environment(threads, warm_heap=not arguments.default_malloc)
    if program in OURS:
        command = [str(arguments.sinter.resolve())]
        env["SINTER_BACKEND"] = "jit" if program == SINTER else "interpreter"
    else:
        command = programs.peer_command(program)
    print(f"{size}: {program}", file=sys.stderr)
    answers = programs.ask(programs.pinned(command, threads), jobs, env)
    records = []
    for job in jobs:
        answer = answers.get(job.name, {})
        if "ns" in answer:
            error = reference.error(job, answer["digest"], wanted[job.name])
            records.append(Record(size, job.name, program, answer["ns"], answer["faults"], error))
        elif program in OURS or not answer.get("skipped"):
            records.append(Record(size, job.name, program, None))
    return records


def contends(program: str, records: list[Record], size: str, name: str) -> bool:
    times = results.medians(records, size, name)
    best, ns = results.fastest_peer(times), times.get(program)
    if program in OURS or size in LATENCY_SIZES or not best or not ns:
        return True
    interpreted = times.get(INTERPRETER) if program in FALLBACK_PEERS else None
    return ns < CONTENDER * max(best[1], interpreted or 0)


def report_checks(records: list[Record]) -> int:
    failed = [record for record in records if not record.right]
    print(*failed, f"{len(records) - len(failed)} of {len(records)} results are right", sep="\n")
    return results.exit_status(failed)


def main() -> int:
    arguments = parse_arguments()
    chosen = arguments.peers + [BACKENDS[x] for x in arguments.backends if arguments.sinter]
    saved = arguments.save and not arguments.prepare
    records = results.read(arguments.save) if saved and arguments.save.exists() else []
    for size in arguments.sizes:
        names = workloads_at(size, arguments)
        for _ in range(1 if arguments.prepare else arguments.rounds):
            for program in chosen:
                if wanted := [x for x in names if contends(program, records, size, x)]:
                    new = run(program, wanted, size, arguments)
                    records += new
                    if saved:
                        results.append(arguments.save, new)
    if arguments.prepare:
        return report_checks(records)
    cases = {(size, name) for size in arguments.sizes for name in workloads_at(size, arguments)}
    records = [record for record in records if (record.size, record.workload) in cases]
    return report(records, arguments.min_geomean, arguments.min_each)


if __name__ == "__main__":
    sys.exit(main())
