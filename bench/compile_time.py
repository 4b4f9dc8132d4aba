#!/usr/bin/env python3
"""Times the compiling of one file with 20 expressions, for sinter, Eigen and xtensor."""

import argparse
import os
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

EXPRESSIONS = [
    "a * b + c",
    "(a - b) * (a + b)",
    "a / (1.0f + exp(-b))",
    "sqrt(a * a + b * b)",
    "tanh(a * 0.5f) * b",
    "log(1.0f + exp(a))",
    "abs(a - b) / (abs(c) + 1e-6f)",
    "sin(a) * cos(b) + c",
    "0.5f * a * (1.0f + tanh(0.7978846f * (a + 0.044715f * a * a * a)))",
    "a + (b - a) * c",
    "exp(-0.5f * (a - b) * (a - b) / (c * c))",
    "((a * 0.1f + 0.2f) * a + 0.3f) * a + 0.4f",
    "a - 0.001f * b / (sqrt(c) + 1e-8f)",
    "(a / 255.0f - b) / c",
    "floor(a * 16.0f) / 16.0f",
    "-(a * log(b) + (1.0f - a) * log(1.0f - b))",
    "a * b - c * a + b * c",
    "1.0f / sqrt(a + 1e-5f) * b + c",
    "(exp(a) - exp(-a)) / 2.0f",
    "ceil(a) - floor(b) + abs(c)",
]


@dataclass
class Library:
    name: str
    include: Path
    headers: list[str]
    array: str
    store: str

    def source(self) -> str:
        lines = [f"#include <{header}>" for header in self.headers]
        lines.append(f"using Array = {self.array};")
        for i, expression in enumerate(EXPRESSIONS):
            lines.append(
                f"void f{i}(Array& out, const Array& a, const Array& b, const Array& c) {{"
            )
            lines.append(f"  {self.store.format(expression)};\n}}")
        return "\n".join(lines)


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_seconds(library: Library, compiler: str, level: str) -> float:
    command = [compiler, "-std=c++20", level, f"-I{library.include}", "-xc++", "-c", "-"]
    before = cpu_seconds_of_children()
    subprocess.run([*command, "-o", os.devnull], input=library.source(), text=True, check=True)
    return cpu_seconds_of_children() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--runs", type=int, default=3, help="the least CPU time of these counts")
    parser.add_argument("--eigen", type=Path, default="/usr/include/eigen3", metavar="INCLUDE")
    parser.add_argument("--xtensor", type=Path, default="/usr/include", metavar="INCLUDE")
    options = parser.parse_args()

    xtensor_headers = ["xtensor/containers/xarray.hpp", "xtensor/core/xmath.hpp"]
    libraries = [
        Library(
            "sinter", ROOT / "include", ["sinter/sinter.hpp"], "sinter::Tensor", "out.copy_({})"
        ),
        Library("Eigen", options.eigen, ["Eigen/Core"], "Eigen::ArrayXf", "out = {}"),
        Library("xtensor", options.xtensor, xtensor_headers, "xt::xarray<float>", "out = {}"),
    ]
    print("| library | `-O0` | `-O2` |\n| --- | --- | --- |")
    for library in libraries:
        if not (library.include / library.headers[0]).exists():
            print(f"| {library.name} | no {library.headers[0]} in {library.include} | |")
            continue
        times = [
            min(compile_seconds(library, options.compiler, level) for _ in range(options.runs))
            for level in ("-O0", "-O2")
        ]
        print(f"| {library.name} | {times[0]:.2f} s | {times[1]:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
