"""Checks digests against those of formulas.py run in float64."""

from __future__ import annotations

import json

import programs
from protocol import Job
from workloads import DEFAULT_TOLERANCE, TOLERANCE, make_job

Digests = list[list[float]]


def load(names: list[str], size: str) -> dict[str, Digests]:
    """Computed on first use and kept on disk."""
    sources = ["formulas.py", "harness.py", "peer_torch.py"]
    code = [(programs.HERE / source).read_text() for source in sources]
    jobs = [make_job(name, size) for name in names]
    folder = programs.WORK / "reference"
    paths = {job.name: folder / programs.fingerprint(job.format(), *code) for job in jobs}
    if missing := [job for job in jobs if not paths[job.name].exists()]:
        folder.mkdir(parents=True, exist_ok=True)
        env = programs.environment(1, warm_heap=False)
        for name, answer in programs.ask(programs.peer_command("reference"), missing, env).items():
            paths[name].write_text(json.dumps(answer["digest"]))
    return {name: json.loads(path.read_text()) for name, path in paths.items()}


def error(job: Job, got: Digests, want: Digests) -> float:
    """The worst difference as a share of the tolerance: above 1 is a wrong result."""
    if [len(digest) for digest in got] != [len(digest) for digest in want]:
        return float("inf")
    worst = 0.0
    for spec, (total, *samples), (want_total, *wanted) in zip(job.written, got, want, strict=True):
        scale = want_total / spec.size
        errors = [abs(y - w) / (abs(w) + scale) for y, w in zip(samples, wanted, strict=True)]
        errors.append(abs(total - want_total) / want_total)
        worst = max(worst, *(e if e == e else float("inf") for e in errors))
    return worst / TOLERANCE.get(job.name, DEFAULT_TOLERANCE)
