"""Prints the tables and judges the ratios."""

from __future__ import annotations

from collections.abc import Sequence

import ratios
from ratios import LATENCY_RIVALS, Ratios, geomean
from results import OURS, SINTER, Record, exit_status, fastest_peer, medians
from workloads import LATENCY_SIZES, LATENCY_WORKLOADS, SETS, SIZES, THROUGHPUT_SIZES, make_job


def print_table(
    records: Sequence[Record], title: str, names: Sequence[str], size: str, found: Ratios
) -> None:
    records = [r for r in records if r.size == size and r.workload in names]
    if not records:
        return
    programs = sorted(dict.fromkeys(r.program for r in records), key=OURS.__contains__)
    widths = {program: max(len(program), 8) + 2 for program in programs}
    per_call = size in LATENCY_SIZES
    print(f"\n{title}, {size}, {SIZES[size].threads} thread(s): ns", end=" ")
    print("a call" if per_call else "an element", "(* the fastest peer)")
    head = "".join(f"{program} ".rjust(width) for program, width in widths.items())
    print(f"{'':17}{head}{'  ratio' if found else ''}")
    for name in sorted({record.workload for record in records}, key=names.index):
        times = medians(records, size, name)
        best, _ = fastest_peer(times) or ("", 0.0)
        line = f"{name:17}"
        for program, width in widths.items():
            if not (ns := times.get(program)):
                text = "FAILED" if program in times else "-"
            else:
                text = f"{ns:.1f}" if per_call else f"{ns / make_job(name, size).elements:.3f}"
            line += (text + ("*" if program == best else " ")).rjust(width)
        print(line + (f"{found[name, size]:7.2f}" if (name, size) in found else ""))
    if here := ratios.at_size(found, size):
        print(f"geomean of this table: {geomean(here):.3f}")


def print_latency(records: Sequence[Record]) -> None:
    for size in LATENCY_SIZES:
        print_table(records, "latency", LATENCY_WORKLOADS, size, {})
        for name, rival in LATENCY_RIVALS.items():
            for ratio in ratios.between(records, SINTER, rival, [name], [size]).values():
                print(f"{name}: sinter takes {ratio:.2f} times the time of {rival}")


def print_interpreter(records: Sequence[Record]) -> None:
    for title, names in SETS.items():
        for other, found in ratios.of_interpreter(records, names).items():
            worst = max(found, key=found.__getitem__)
            print(
                f"{title}: the interpreter takes {geomean(found.values()):.2f} times the time of",
                "the JIT" if other == SINTER else other,
                f"(geomean of {len(found)}; at worst {found[worst]:.2f}, {' '.join(worst)})",
            )


def print_failures(records: Sequence[Record]) -> None:
    for key, record in {(r.program, r.workload, r.size): r for r in records}.items():
        why = "no answer" if record.ns is None else f"wrong by {record.error:.3g} tolerances"
        print(f"FAILED {' '.join(key)}: {why}")


def report(records: Sequence[Record], min_geomean: float, min_each: float) -> int:
    """Returns the exit status; compare.py lists them."""
    sets = {title: ratios.over_fastest_peer(records, names) for title, names in SETS.items()}
    for title, names in SETS.items():
        for size in THROUGHPUT_SIZES:
            print_table(records, title, names, size, sets[title])
    print_latency(records)
    print()
    print_interpreter(records)
    failed = [record for record in records if not record.right]
    print_failures(failed)

    means = {title: geomean(found.values()) for title, found in sets.items() if found}
    misses = [f"geomean of {title}" for title, mean in means.items() if mean < min_geomean]
    misses += [" ".join(k) for found in sets.values() for k, x in found.items() if x < min_each]
    if not means and (min_geomean or min_each):
        misses.append("there is no ratio to judge")
    if misses:
        print("BELOW THE MINIMUM:", ", ".join(misses))
    print("geomean", " ".join(f"{title} {mean:.3f}" for title, mean in means.items()) or "none")
    return 1 if misses else exit_status(failed)
