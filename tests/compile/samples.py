"""Compiles the C++ samples of README.md and docs/ as one file: samples.py COMPILER [FLAG...]

A sample is a fence marked exactly `cpp`; mark one `cpp excerpt` to leave it out. It may use the
names of the samples above it on its page, and the tensors in PRELUDE. Its includes, and the
definitions that start in its first column, go before the function that holds its statements.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PRELUDE = """
#include <cmath>
#include <complex>
#include <iostream>
#include <sinter/sinter.hpp>
using namespace sinter;
extern Tensor a, b, c, t, w, x, y, out;
"""
FENCE = re.compile(r"^( *)```cpp\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
DEFINITION = re.compile(
    r"(template|struct|class|namespace)\b"
    r"|(?!(for|if|while|switch|else|do|try)\b)[\w:<>&*, ]+ [\w:]+\(([^;=]|= )*\)[\w ]* \{"
)


def samples_in(page):
    """Each sample as a list of lines, each with the directive that gives its place."""
    text = page.read_text()
    for fence in FENCE.finditer(text):
        first = text.count("\n", 0, fence.start(2)) + 1
        yield [
            (line.removeprefix(fence[1]), f'#line {number} "{page}"\n')
            for number, line in enumerate(fence[2].splitlines(), first)
        ]


def translate(page, name):
    includes, definitions, statements, depth = [], [], [], 0
    for sample in samples_in(page):
        statements.append("{\n")
        depth += 1
        definition = None
        for line, place in sample:
            if line.startswith("#include"):
                includes.append(place + line + "\n")
            elif definition is not None or DEFINITION.match(line):
                definitions.append(place + line + "\n")
                definition = (definition or "") + line
                if "{" in definition and definition.count("{") == definition.count("}"):
                    definition = None
            else:
                statements.append(place + line + "\n")
    body = "".join(definitions) + "void samples() {\n" + "".join(statements) + "}" * (depth + 1)
    return "".join(includes), f"namespace {name} {{\n{body}\n}}\n", depth


def main():
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    includes, bodies, counts = zip(
        *(translate(page, f"page{i}") for i, page in enumerate(pages)), strict=True
    )
    assert sum(counts) > 0
    print(f"{sum(counts)} samples on {len(pages)} pages", flush=True)
    source = "".join(includes) + PRELUDE + "".join(bodies)
    return subprocess.run([*sys.argv[1:], "-xc++", "-"], input=source, text=True).returncode


if __name__ == "__main__":
    sys.exit(main())
