"""The line protocol between compare.py and every measured program (harness.hpp is its C++ side).

A program reads one job a line on stdin:
    NAME SECONDS DTYPE:SHAPE:LO:HI ... -> DTYPE:SHAPE:0:0 ...
and answers each with one JSON object a line on stdout:
    {"name": NAME, "ns": median a call, "first_ns": first call, "faults": page faults a call,
     "digest": [[sum of |y|, sample, ...] for each output]}
or, if it has no such workload, {"name": NAME, "skipped": true}.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

ITEM_BYTES = {"u8": 1, "bf16": 2, "f32": 4, "f64": 8}


@dataclass(frozen=True)
class Spec:
    """A contiguous row-major array; an input is uniform in [lo, hi)."""

    dtype: str
    shape: tuple[int, ...]
    lo: float = 0
    hi: float = 0

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def format(self) -> str:
        return f"{self.dtype}:{'x'.join(map(str, self.shape))}:{self.lo}:{self.hi}"

    @staticmethod
    def parse(text: str) -> Spec:
        dtype, shape, lo, hi = text.split(":")
        return Spec(dtype, tuple(int(d) for d in shape.split("x") if d), float(lo), float(hi))


@dataclass(frozen=True)
class Job:
    """One workload at one size. With no outputs, it updates all inputs but the last in place."""

    name: str
    seconds: float
    inputs: list[Spec]
    outputs: list[Spec]

    @property
    def elements(self) -> int:
        """What times are divided by: the size of the largest array."""
        return max(spec.size for spec in self.inputs + self.outputs)

    @property
    def written(self) -> list[Spec]:
        return self.outputs or self.inputs[:-1]

    @property
    def bytes_moved(self) -> int:
        return sum(spec.size * ITEM_BYTES[spec.dtype] for spec in self.inputs + self.written)

    def format(self) -> str:
        inputs, outputs = map(Spec.format, self.inputs), map(Spec.format, self.outputs)
        return " ".join([self.name, str(self.seconds), *inputs, "->", *outputs])

    @staticmethod
    def parse(line: str) -> Job:
        left, right = line.split("->")
        name, seconds, *inputs = left.split()
        outputs = [Spec.parse(text) for text in right.split()]
        return Job(name, float(seconds), [Spec.parse(text) for text in inputs], outputs)
