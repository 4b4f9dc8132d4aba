"""Other eager PyTorch spellings of some workloads. Each takes its inputs, then a float32 output."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from formulas import BETA1, BETA2, EPSILON, HORNER, STEP_SIZE, V_SCALE
from torch import Tensor


def horner(x: Tensor, out: Tensor) -> Tensor:
    torch.mul(x, HORNER[0], out=out)
    for coefficient in HORNER[1:-1]:
        out.add_(coefficient).mul_(x)
    return out.add_(HORNER[-1])


def adam(p: Tensor, m: Tensor, v: Tensor, g: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    m.lerp_(g, 1 - BETA1)
    v.mul_(BETA2).addcmul_(g, g, value=1 - BETA2)
    return p.addcdiv_(m, v.sqrt().mul_(V_SCALE).add_(EPSILON), value=-STEP_SIZE), m, v


def fused_adam(p: Tensor, m: Tensor, v: Tensor, g: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The kernel behind torch.optim.Adam(fused=True)."""
    rates = {"lr": 1e-3, "beta1": BETA1, "beta2": BETA2, "weight_decay": 0.0, "eps": EPSILON}
    step = torch.tensor(10.0)
    torch._fused_adam_([p], [g], [m], [v], [], [step], **rates, amsgrad=False, maximize=False)
    return p, m, v


def image_chw(x: Tensor, mean: Tensor, sigma: Tensor, out: Tensor) -> Tensor:
    out.copy_(x.permute(2, 0, 1)).div_(255)
    return out.sub_(mean[:, None, None]).div_(sigma[:, None, None])


def jacobi(u: Tensor, out: Tensor) -> Tensor:
    torch.add(u[1:-1, 1:-1], u[:-2, 1:-1], out=out)
    return out.add_(u[2:, 1:-1]).add_(u[1:-1, :-2]).add_(u[1:-1, 2:]).mul_(0.2)


def softmax(x: Tensor, out: Tensor) -> Tensor:
    torch.sub(x, x.amax(-1, True), out=out).exp_()
    return out.div_(out.sum(-1, True))


# The formulas with in-place operations, as careful eager code has them. The rest: formulas.py.
IN_PLACE: dict[str, Callable[..., Any]] = {
    "triad": lambda a, b, c, out: torch.addcmul(c, a, b, out=out),
    "horner": horner,
    "adam": adam,
    "image_chw": image_chw,
    "add_transposed": lambda a, b, out: torch.add(a, b.t(), out=out),
    "bias_relu": lambda x, bias, out: torch.add(x, bias, out=out).relu_(),
    "jacobi": jacobi,
    "softmax": softmax,
    "mse": lambda a, b, out: (a - b).square_().mean(),
}

# PyTorch's hand-written kernels for a whole workload. They are not the formula written out.
BUILTIN: dict[str, Callable[..., Any]] = {
    "gelu": lambda x, out: F.gelu(x, approximate="tanh"),
    "adam": fused_adam,
    "softmax": lambda x, out: torch.softmax(x, -1),
    "layer_norm": lambda x, weight, bias, out: F.layer_norm(x, weight.shape, weight, bias),
    "mse": lambda a, b, out: F.mse_loss(a, b),
}
