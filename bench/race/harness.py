"""What the Python peers share: inputs, digests, timing and the job loop. harness.hpp mirrors it."""

from __future__ import annotations

import gc
import json
import resource
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
from protocol import Job, Spec

DTYPES = {"u8": np.uint8, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64}
SAMPLES = 256
BLOCK = 1 << 14

Result = Any  # a peer's own array, or a tuple of them
Call = Callable[[], Result]  # runs the workload
Bind = Callable[[Job, list[np.ndarray]], Call | None]  # None: this peer has no such workload


def make_input(spec: Spec, seed: int) -> np.ndarray:
    values = np.empty(spec.size, np.float32 if spec.dtype == "bf16" else DTYPES[spec.dtype])
    for start in range(0, spec.size, BLOCK):
        h = np.arange(start, min(start + BLOCK, spec.size), dtype=np.uint32)
        h += np.uint32((seed + 1) * 0x9E3779B9 % 2**32)
        h = (h ^ (h >> 16)) * np.uint32(0x7FEB352D)
        h = (h ^ (h >> 15)) * np.uint32(0x846CA68B)
        unit = ((h ^ (h >> 16)) >> 8).view(np.int32) * 2.0**-24
        values[start : start + BLOCK] = spec.lo + (spec.hi - spec.lo) * unit
    if spec.dtype == "bf16":
        values = (values.view(np.uint32) >> 16).astype(np.uint16).view(ml_dtypes.bfloat16)
    return values.reshape(spec.shape)


def digest(output: np.ndarray) -> list[float]:
    """The sum of all |y|, then the last element and others scattered from the first on."""
    flat = output.reshape(-1)
    where = [flat.size - 1] + [k * 2654435761 % flat.size for k in range(SAMPLES)]
    return [float(np.abs(flat).sum(dtype=np.float64)), *flat[where].astype(np.float64).tolist()]


def time_batch(call: Call, count: int) -> tuple[float, float]:
    """Nanoseconds and page faults a call."""
    faults = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    start = time.perf_counter_ns()
    for _ in range(count):
        call()
    elapsed = time.perf_counter_ns() - start
    return elapsed / count, (resource.getrusage(resource.RUSAGE_SELF).ru_minflt - faults) / count


def measure(call: Call, seconds: float) -> tuple[float, float]:
    """Medians over batches of at least 1 ms: three or more, for about `seconds` in all."""
    count = 1
    while time_batch(call, count)[0] * count < 1e6:
        count *= 2
    batches: list[tuple[float, float]] = []
    end = time.perf_counter() + seconds
    while len(batches) < 3 or time.perf_counter() < end:
        batches.append(time_batch(call, count))
    return statistics.median(b[0] for b in batches), statistics.median(b[1] for b in batches)


def answer(job: Job, call: Call, to_numpy: Callable[[Any], np.ndarray]) -> dict[str, Any]:
    start = time.perf_counter_ns()
    result = call()
    first_ns = time.perf_counter_ns() - start
    digests = [digest(to_numpy(y)) for y in (result if isinstance(result, tuple) else [result])]
    del result
    ns, faults = measure(call, job.seconds) if job.seconds else (first_ns, 0)
    return {"ns": ns, "first_ns": first_ns, "faults": faults, "digest": digests}


def serve(bind: Bind, to_numpy: Callable[[Any], np.ndarray] = np.asarray) -> None:
    gc.disable()
    for line in sys.stdin:
        job = Job.parse(line)
        call = bind(job, [make_input(spec, seed) for seed, spec in enumerate(job.inputs)])
        fields = answer(job, call, to_numpy) if call else {"skipped": True}
        print(json.dumps({"name": job.name, **fields}), flush=True)
        del call
        gc.collect()
        gc.freeze()
