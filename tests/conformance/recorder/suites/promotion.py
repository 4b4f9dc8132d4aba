"""Result dtypes over every pairing of tensors, zero-dimensional tensors and C++ numbers."""

import itertools
from random import Random

import torch
from torch import Tensor

from case import Case, Num, Unfit
from ops import MAIN, NAMES, Number
from reference import common_dtype
from suites import Plan

Kind = tuple[str, torch.dtype]
CTYPES = {
    torch.bool: "bool", torch.uint8: "uint8_t", torch.int8: "int8_t", torch.int16: "int16_t",
    torch.int32: "int32_t", torch.int64: "int64_t", torch.float32: "float",
    torch.float64: "double", torch.complex64: "complex<float>", torch.complex128: "complex<double>",
}  # fmt: skip
TENSORS = [(form, dtype) for form in ("tensor", "0-dim") for dtype in MAIN]
NUMBERS = [("number", d) for d in (torch.bool, torch.int64, torch.float64, torch.complex128)]
LEFT, RIGHT = [6, 100, 1], [3, 2, 1]


def _operand(case: Case, kind: Kind, seeds: list[int]) -> Tensor | Num:
    form, dtype = kind
    values: list[Number] = list(seeds)
    if dtype == torch.bool:
        values = [n != 100 for n in seeds]
    elif dtype.is_complex or dtype.is_floating_point:
        values = [complex(n, 0.5) if dtype.is_complex else n + 0.5 for n in seeds]
    if form in ("number", "typed number"):
        return Num(values[0], CTYPES[dtype] if form == "typed number" else None)
    return case.input(torch.tensor(values if form == "tensor" else values[0], dtype=dtype))


def binary(case: Case, rng: Random, op: str, left: Kind, right: Kind, *alpha: Num) -> None:
    args = [_operand(case, left, LEFT), _operand(case, right, RIGHT)]
    if common_dtype([x.value if isinstance(x, Num) else x for x in args]) not in NAMES:
        raise Unfit("a dtype that sinter lacks")
    if op == "where":
        args.insert(0, case.input(torch.tensor([True, False, True])))
    if op.endswith("_"):
        case.check(args[0])  # a refused write changes nothing
        case.write(op, *args, *alpha)
    else:
        case.check(*case.elementwise(op, *args, *alpha))


def _pairs(kinds: list[Kind]) -> list[tuple[Kind, Kind]]:
    return [(a, b) for a in kinds for b in kinds if a in TENSORS or b in TENSORS]


def plan(rng: Random) -> Plan:
    for op in ("add", "sub", "mul", "div"):
        yield from (
            (binary, op, *p) for p in _pairs(TENSORS + [("typed number", d) for d in CTYPES])
        )
    for op in ("eq", "pow", "where", "remainder", "maximum"):
        yield from ((binary, op, *p) for p in rng.sample(_pairs(TENSORS + NUMBERS), 220))
    yield from ((binary, "where", a, b) for a in NUMBERS for b in NUMBERS)
    alphas = [Num(True), Num(2), Num(1.0), Num(2.5), Num(2 + 1j)]
    for op, dtype, alpha in itertools.product(("add", "sub", "add_", "sub_"), MAIN, alphas):
        for right in (("tensor", dtype), rng.choice(TENSORS + NUMBERS)):
            yield binary, op, ("tensor", dtype), right, alpha
    for op, dtype in itertools.product(("add_", "sub_", "mul_", "div_"), MAIN):
        yield from ((binary, op, ("tensor", dtype), right) for right in TENSORS + NUMBERS)
        yield from ((binary, op, ("0-dim", dtype), r) for r in rng.sample(TENSORS + NUMBERS, 3))
