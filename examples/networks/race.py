"""Times the example networks in sinter, eager PyTorch and torch.compile, on as many threads each.

A time is the best of five, after three runs that compile. A ratio is the faster peer's time over
sinter's, so above 1 sinter is faster. The exit status is 1 if the outputs differ.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from programs import environment
from safetensors.numpy import load_file

NETWORKS, PEERS = ["decoder", "cnn"], ["eager", "compile"]
Results = dict[str, np.ndarray]


def results_of(command: list[str | Path], size: str, threads: int) -> Results:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.safetensors")
        arguments = [*command, "--time", size, str(threads), path]
        subprocess.run(arguments, env=environment(threads), check=True)
        return load_file(path)


def agree(name: str, ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Tokens are not compared, since one close choice changes all that follow."""
    tolerance = 5e-2 if "BFloat16" in name else 1e-4
    return ours.dtype.kind != "f" or bool(abs(ours - theirs).max() < tolerance * abs(theirs).max())


def print_row(name: str, ours: Results, peers: list[Results]) -> bool:
    times = [1000 * side[f"{name} seconds"].item() for side in (ours, *peers)]
    figures = [f"{figure:9.2f}" for figure in (*times, min(times[1:]) / times[0])]
    right = all(agree(name, ours[name], peer[name]) for peer in peers)
    print(f"{name:30}", *figures, *[] if right else ["the outputs differ"], flush=True)
    return right


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, prog="./dev networks")
    add = parser.add_argument
    add("--programs", type=Path, required=True, help=argparse.SUPPRESS)
    add("--networks", nargs="+", choices=NETWORKS, default=NETWORKS)
    add("--peers", nargs="+", choices=PEERS, default=PEERS)
    add("--size", choices=["small", "large"], default="large")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="default: all")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    title, columns = f"milliseconds, threads: {args.threads}", ["sinter", *args.peers, "ratio"]
    print(f"{title:30}", *(f"{column:>9}" for column in columns), flush=True)
    script, rows = Path(__file__).with_name("peer.py"), []
    for network in args.networks:
        commands = [[args.programs / f"example_{network}"]]
        commands += [[sys.executable, script, network, peer] for peer in args.peers]
        ours, *peers = (results_of(command, args.size, args.threads) for command in commands)
        rows += [print_row(name, ours, peers) for name in sorted(ours) if "seconds" not in name]
    return 0 if all(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
