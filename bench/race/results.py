"""Timings, as saved and as summed up over rounds."""

from __future__ import annotations

import json
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

SINTER, INTERPRETER = OURS = "sinter", "interpreter"  # the first runs on the JIT
FALLBACK_PEERS = ["eager", "numexpr"]  # what the interpreter is held against
SHOWN_ONLY = {"builtin"}  # in the table, but never the peer to beat


@dataclass(frozen=True)
class Record:
    """One program's run of one workload."""

    size: str
    workload: str
    program: str
    ns: float | None  # a call; None if it gave no answer
    faults: float = 0  # a call
    error: float = 0  # see reference.error

    @property
    def right(self) -> bool:
        return self.ns is not None and self.error <= 1


def append(path: Path, records: Iterable[Record]) -> None:
    with path.open("a") as file:
        file.writelines(json.dumps(asdict(record)) + "\n" for record in records)


def read(path: Path) -> list[Record]:
    try:
        return [Record(**json.loads(line)) for line in path.read_text().splitlines()]
    except (TypeError, ValueError) as error:
        raise SystemExit(f"{path} is not a file of compare.py --save: {error}") from error


def exit_status(failed: Sequence[Record]) -> int:
    return 1 if any(record.program in OURS for record in failed) else 2 if failed else 0


def medians(records: Iterable[Record], size: str, workload: str) -> dict[str, float | None]:
    """Each program's median over its rounds; None if any round was wrong or had no answer."""
    rounds: dict[str, list[Record]] = {}
    for record in records:
        if (record.size, record.workload) == (size, workload):
            rounds.setdefault(record.program, []).append(record)
    return {
        program: statistics.median(r.ns or 0 for r in runs) if all(r.right for r in runs) else None
        for program, runs in rounds.items()
    }


def fastest_peer(times: dict[str, float | None]) -> tuple[str, float] | None:
    peers = [(name, ns) for name, ns in times.items() if ns and name not in {*OURS, *SHOWN_ONLY}]
    return min(peers, key=lambda peer: peer[1]) if peers else None
