"""Records conformance cases from PyTorch: one gzip'd JSON Lines file per suite."""

import argparse
import contextlib
import gzip
import importlib
import json
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from random import Random

import torch

from case import Case, Raised, Unfit
from codec import Json

SUITES = """promotion strides like views values programs complex reductions structure extras
    lookups scatters order products layers windows special statistics shapes networks
    linalg fft""".split()


def record(suite: str, seed: int) -> Iterator[Json]:
    """A suite's `plan` yields (function, *arguments); each function fills in one case."""
    plan = importlib.import_module(f"suites.{suite}").plan
    for number, (build, *args) in enumerate(plan(Random(f"{suite} {seed}"))):
        case = Case()
        try:
            with contextlib.suppress(Raised):
                build(case, Random(f"{suite} {seed} {number}"), *args)
        except Unfit:
            continue
        yield {"id": f"{suite}/{seed}/{number}", "suite": suite} | case.to_json()


def path_dependent(lines: list[str]) -> set[str]:
    """The ids of the cases that fail on PyTorch's portable (non-AVX) kernels."""
    replay = subprocess.run(
        [sys.executable, Path(__file__).with_name("replay.py")],
        input="".join(lines),
        env=os.environ | {"ATEN_CPU_CAPABILITY": "default"},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return set(replay.stdout.split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)

    lines = {
        case["id"]: json.dumps(case, separators=(",", ":"), allow_nan=False) + "\n"
        for suite in args.suites
        for case in record(suite, args.seed)
    }
    dropped = path_dependent(list(lines.values()))
    args.out.mkdir(parents=True, exist_ok=True)
    for suite in args.suites:
        ids = [i for i in lines if i.startswith(f"{suite}/")]
        kept = [lines[i] for i in ids if i not in dropped]
        packed = gzip.compress("".join(kept).encode(), compresslevel=9, mtime=0)
        (args.out / f"{suite}.jsonl.gz").write_bytes(packed)
        print(f"{suite}: {len(kept)} cases kept of {len(ids)}, {len(packed)} bytes")


if __name__ == "__main__":
    main()
