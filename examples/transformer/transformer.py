"""Writes transformer.safetensors: a small block's weights, an input and PyTorch's output."""

from pathlib import Path

import torch
from safetensors.torch import save_file

BATCH, TOKENS, WIDTH, HEADS = 2, 12, 32, 4


@torch.no_grad()
def main() -> None:
    torch.manual_seed(0)
    block = torch.nn.TransformerEncoderLayer(
        WIDTH, HEADS, 2 * WIDTH, dropout=0, activation="gelu", batch_first=True, norm_first=True
    )
    for parameter in block.parameters():  # biases start at 0 and gains at 1, which hides mistakes
        parameter += 0.1 * torch.randn_like(parameter)

    x = torch.randn(BATCH, TOKENS, WIDTH)
    mask = torch.nn.Transformer.generate_square_subsequent_mask(TOKENS)
    sample = {"heads": torch.tensor(HEADS), "input": x, "output": block(x, mask)}
    save_file(block.state_dict() | sample, Path(__file__).with_suffix(".safetensors"))


if __name__ == "__main__":
    main()
