"""Times a network in PyTorch, as modes.hpp does in sinter. race.py runs it.

Usage: peer.py decoder|cnn eager|compile --time small|large THREADS FILE
"""

import sys
import time

import cnn
import decoder
import torch
from peer_torch import vectorize_inductor
from safetensors.torch import save_file
from weights import Model

WARM_UPS, ROUNDS = 3, 5


def compiled(model: Model) -> Model:
    vectorize_inductor()
    torch.compiler.reset()
    return torch.compile(model, fullgraph=True)


def main() -> None:
    network, mode, _, size, threads, path = sys.argv[1:]
    torch.set_grad_enabled(False)
    torch.set_num_threads(int(threads))
    runs = {"decoder": decoder.runs, "cnn": cnn.runs}[network]
    results = {}
    for name, run in runs(size == "large", compiled if mode == "compile" else lambda model: model):
        times = []
        for _ in range(WARM_UPS + ROUNDS):
            start = time.perf_counter()
            results[name] = run()
            times.append(time.perf_counter() - start)
        results[f"{name} seconds"] = torch.tensor([min(times[WARM_UPS:])])
    save_file(results, path)


if __name__ == "__main__":
    main()
