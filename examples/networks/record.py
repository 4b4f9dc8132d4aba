"""Writes expected.safetensors: what the small networks give in PyTorch."""

from pathlib import Path

import cnn
import decoder
from safetensors.torch import save_file


def main() -> None:
    outputs = {
        name: run() for network in (decoder, cnn) for name, run in network.runs(False, lambda m: m)
    }
    save_file(outputs, Path(__file__).with_name("expected.safetensors"))


if __name__ == "__main__":
    main()
