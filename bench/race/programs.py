"""Builds and starts the measured programs, all under the same conditions."""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from protocol import Job

Answer = dict[str, Any]


def prefix(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / ".cache" / default)


def fingerprint(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]


def cpu_fingerprint() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return fingerprint(*sorted({x for x in lines if x.startswith(("flags", "Features", "model"))}))


HERE = Path(__file__).resolve().parent
PEERS = prefix("SINTER_PEERS", "sinter-peers")
JAX = prefix("SINTER_JAX", "sinter-jax")
XTENSOR = prefix("SINTER_XTENSOR", "sinter-xtensor")
WORK = prefix("SINTER_SPEED_DIR", "sinter-speed") / cpu_fingerprint()  # it holds native code

PYTHON: dict[str, tuple[Path, str]] = {
    "compile": (PEERS, "peer_torch.py compile"),
    "jax": (JAX, "peer_jax.py"),
    "eager": (PEERS, "peer_torch.py eager"),
    "numpy": (PEERS, "peer_numpy.py"),
    "numexpr": (PEERS, "peer_numexpr.py"),
    "builtin": (PEERS, "peer_torch.py builtin"),
    "reference": (PEERS, "peer_torch.py reference"),
}
CXX = ["g++", "-std=c++20", "-O3", "-march=native", "-DNDEBUG", "-pthread"]
EIGEN = ["-isystem", f"{PEERS}/include/eigen3"]
TORCH = ["-isystem", f"{PEERS}/include", f"-L{PEERS}/lib", f"-Wl,-rpath,{PEERS}/lib"]
NATIVE = {
    "eigen": ["peer_eigen_array.cpp", *EIGEN],
    "eigen-tensor": ["peer_eigen_tensor.cpp", *EIGEN],
    "xtensor": ["peer_xtensor.cpp", "-isystem", f"{XTENSOR}/include", "-fopenmp"],
    "libtorch": ["peer_libtorch.cpp", *TORCH, "-ltorch_cpu", "-lc10"],
    "bandwidth": ["bandwidth.cpp", "-fopenmp"],
}

# Freed memory stays mapped, so a fresh output does not fault; and everyone gets huge pages.
WARM_HEAP = {
    "MALLOC_MMAP_THRESHOLD_": str(1 << 36),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 36),
    "MALLOC_ARENA_MAX": "1",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}
THREAD_VARIABLES = [f"{name}_NUM_THREADS" for name in ["OMP", "MKL", "NUMEXPR", "SINTER"]]
UNWANTED = ("OPENBLAS_", "MALLOC_", "GLIBC_TUNABLES", "XLA_FLAGS")


def build(name: str) -> Path:
    source, *flags = NATIVE[name]
    texts = [path.read_text() for path in [HERE / source, *sorted(HERE.glob("*.hpp"))]]
    binary = WORK / f"{name}-{fingerprint(*texts, *CXX, *flags)}"
    if not binary.exists():
        print(f"building {name}", file=sys.stderr)
        WORK.mkdir(parents=True, exist_ok=True)
        partial = binary.with_suffix(f".{os.getpid()}")
        subprocess.run([*CXX, HERE / source, *flags, "-o", partial], check=True)
        partial.rename(binary)
    return binary


def peer_command(name: str) -> list[str]:
    if name == "libtorch-operators":
        return [str(build("libtorch")), "operators"]
    if name in NATIVE:
        return [str(build(name))]
    root, words = PYTHON[name]
    script, *args = words.split()
    return [f"{root}/bin/python", str(HERE / script), *args]


def pinned(command: Sequence[str], threads: int) -> list[str]:
    cpus = sorted(os.sched_getaffinity(0))[-threads:]
    if len(cpus) < threads:
        raise OSError(f"{threads} CPUs are needed")
    return ["taskset", "-c", ",".join(map(str, cpus)), *command]


def environment(threads: int, caches: Path = WORK, warm_heap: bool = True) -> dict[str, str]:
    (caches / "tmp").mkdir(parents=True, exist_ok=True)
    return {
        **{key: value for key, value in os.environ.items() if not key.startswith(UNWANTED)},
        **(WARM_HEAP if warm_heap else {}),
        **dict.fromkeys(THREAD_VARIABLES, str(threads)),
        "CXX": "g++",
        "JAX_PLATFORMS": "cpu",
        "PYTHONDONTWRITEBYTECODE": "1",
        "SINTER_CACHE_DIR": str(caches / "sinter"),
        "TMPDIR": str(caches / "tmp"),  # Inductor keeps precompiled headers there
        "TORCHINDUCTOR_CACHE_DIR": str(caches / f"inductor-{threads}"),
        "TORCHINDUCTOR_COMPILE_THREADS": "1",  # no pool of workers starting up beside a timing
    }


def ask(command: Sequence[str], jobs: Sequence[Job], env: Mapping[str, str]) -> dict[str, Answer]:
    """Runs the jobs in one process. Those after a crash have no answer."""
    lines = "".join(job.format() + "\n" for job in jobs)
    done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, env=env)
    if done.returncode:
        print(f"exit status {done.returncode}: {' '.join(command)}", file=sys.stderr)
    answers = [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"name"')]
    return {answer["name"]: answer for answer in answers}
