"""Races sinter against NumPy on whole programs, on one thread, and checks sinter's results.

The algorithms are those of NPBench (Ziogas et al., ICS 2021), written anew. Both sides have the
same array statements and the same loops around them, except where a comment in a C++ file says
that sinter lacks an op. Times are the process's CPU time, the best of several runs after a warm-up.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import types
import warnings
from collections.abc import Callable
from pathlib import Path

# BLAS reads these as it is loaded.
for library in ("SINTER", "OPENBLAS", "MKL", "OMP", "NUMBA"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
from registry import PROGRAMS, Arguments, Array, Results  # noqa: E402

for group in ("stencils", "linear", "solvers", "learning", "physics"):
    importlib.import_module(group)


def time_python(
    function: Callable[..., Results], arguments: Arguments, repeats: int
) -> tuple[float, Results]:
    """The best time in milliseconds, and the results."""
    times = []
    for _ in range(repeats + 1):
        results: Results = ()
        fresh = [a.copy() if isinstance(a, np.ndarray) else a for a in arguments]
        start = time.process_time()
        results = function(*fresh)
        times.append(time.process_time() - start)
    return 1e3 * min(times[1:]), results


def time_numba(
    function: Callable[..., Results], arguments: Arguments, repeats: int
) -> float | None:
    """The time of the same source under `njit`, or None if Numba refuses it."""
    import numba

    scope = dict(function.__globals__)
    for name, value in scope.items():
        if isinstance(value, types.FunctionType) and value.__module__ == function.__module__:
            scope[name] = numba.njit(types.FunctionType(value.__code__, scope))
    try:
        with warnings.catch_warnings(action="ignore"):
            return time_python(scope[function.__name__], arguments, repeats)[0]
    except (numba.NumbaError, AssertionError):  # It refuses a mask of two dimensions by assert.
        return None


def run_sinter(
    binary: Path, name: str, folder: Path, repeats: int, **variables: str
) -> dict[str, float]:
    """Runs the C++ side from `folder`/in.npz to `folder`/out.npz, and returns what it measured."""
    command = [str(binary), name, str(folder / "in.npz"), str(folder / "out.npz"), str(repeats)]
    done = subprocess.run(
        command, env=os.environ | variables, stdout=subprocess.PIPE, text=True, check=True
    )
    return dict(json.loads(done.stdout))


def mismatch(found: list[Array], expected: Results, tolerance: float) -> str | None:
    """What is wrong with sinter's results, if anything."""
    if len(found) != len(expected):
        return f"{len(found)} results instead of {len(expected)}"
    for place, (ours, theirs) in enumerate(zip(found, expected, strict=True)):
        if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
            return f"result {place} is {ours.dtype}{ours.shape}, not {theirs.dtype}{theirs.shape}"
        error, scale = np.abs(ours - theirs).max(), np.abs(theirs).max()
        if not error <= tolerance * scale:
            return f"result {place} is off by {error:.3g}, with magnitudes up to {scale:.3g}"
    return None


def race(name: str, options: argparse.Namespace, folder: Path) -> tuple[float, str | None]:
    """Prints one row, and returns NumPy's time over sinter's and any fault in the results."""
    program = PROGRAMS[name]
    arguments = program.make_arguments(np.random.default_rng(0))
    np.savez(folder / "in.npz", *arguments)
    numpy_ms, expected = time_python(program.function, arguments, options.repeats)
    measured = run_sinter(options.sinter, name, folder, options.repeats, SINTER_BACKEND="jit")
    with np.load(folder / "out.npz") as saved:
        found = [saved[f"arr_{place}"] for place in range(len(saved))]
    ratio = numpy_ms / measured["best_ms"]
    row = f"{name:18}{numpy_ms:10.1f}{measured['best_ms']:11.1f}{ratio:8.2f}"
    row += f"{measured['launches']:10}"
    if options.numba:
        numba_ms = time_numba(program.function, arguments, options.repeats)
        row += f"{'-':>10}" if numba_ms is None else f"{numba_ms:10.1f}"
    if options.first_run:
        for backend in ("auto", "jit"):
            with tempfile.TemporaryDirectory() as cache:
                variables = {"SINTER_BACKEND": backend, "SINTER_CACHE_DIR": cache}
                cold = run_sinter(options.sinter, name, folder, 0, **variables)
            row += f"{cold['first_ms']:12.1f}"
    print(row, flush=True)
    return ratio, mismatch(found, expected, program.tolerance)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sinter", type=Path, required=True, metavar="BINARY", help="built from the C++ files")
    add("--only", nargs="+", choices=PROGRAMS, default=list(PROGRAMS), metavar="NAME")
    add("--repeats", type=int, default=5, help="timed runs of each side (default: 5)")
    add("--min-geomean", type=float, default=0, help="fail if the mean ratio is below this")
    add("--min-each", type=float, default=0, help="fail if any ratio is below this")
    add("--numba", action="store_true", help="also time the NumPy functions under njit")
    add("--first-run", action="store_true", help="also time a first run with no cached kernels")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    options.sinter = options.sinter.resolve()
    return options


def main() -> int:
    options = parse_options()
    header = f"{'program':18}{'NumPy ms':>10}{'sinter ms':>11}{'ratio':>8}{'launches':>10}"
    header += f"{'Numba ms':>10}" if options.numba else ""
    header += f"{'first auto':>12}{'first jit':>12}" if options.first_run else ""
    print(header)
    ratios, failures = [], []
    for name in options.only:
        try:
            with tempfile.TemporaryDirectory() as folder:
                ratio, fault = race(name, options, Path(folder))
        except subprocess.CalledProcessError as error:
            failures.append(f"{name}: sinter ended with status {error.returncode}")
            continue
        if fault:
            failures.append(f"{name}: {fault}")
        ratios.append(ratio)
        if ratio < options.min_each:
            failures.append(f"{name}: the ratio {ratio:.2f} is below {options.min_each}")
    mean = statistics.geometric_mean(ratios) if ratios else 0
    print(f"geometric mean of {len(ratios)} ratios: {mean:.2f}")
    if mean < options.min_geomean:
        failures.append(f"the geometric mean {mean:.2f} is below {options.min_geomean}")
    for failure in failures:
        print("FAILED", failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
