"""Draws the ratios as an SVG dot plot: a row a workload, a mark a size, on a logarithmic axis."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ratios import Ratios, at_size, geomean

WIDTH, LEFT, RIGHT, TOP, ROW = 720, 140, 696, 64, 22
TICKS = [1 / 64, 1 / 32, 1 / 16, 0.125, 0.25, 0.5, 0.7, 1, 1.5, 2, 3, 4, 6, 8, 16, 32, 64]
# The shapes differ too, for print and for readers who do not tell these colours apart.
MARKS = {
    "cache": ("in cache", "#0072b2", "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0"),
    "memory": ("from memory", "#d55e00", "m-4-4h8v8h-8z"),
    "memory2": ("from memory, two threads", "#009e73", "m0-5.5l5 9.5h-10z"),
}


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    def x(self, ratio: float) -> float:
        share = math.log(ratio / self.low) / math.log(self.high / self.low)
        return round(LEFT + share * (RIGHT - LEFT), 1)


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}" font-weight="{weight}">{words}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="{colour}"/>'


def mark(size: str, x: float, y: float) -> str:
    _, colour, outline = MARKS[size]
    return f'<path d="M{x} {y}{outline}" fill="{colour}" fill-opacity=".85"/>'


def heading() -> list[str]:
    parts = [text(LEFT, 16, "The fastest peer's time over sinter's", weight="bold")]
    x = LEFT + 5
    for size, (label, _, _) in MARKS.items():
        parts += [mark(size, x, 38), text(x + 10, 38, label)]
        x += 32 + 8 * len(label)
    return parts


def grid(axis: Axis, bottom: float) -> list[str]:
    top, par = TOP - ROW / 2, axis.x(1)
    parts = [f'<path d="M{LEFT} {top}H{par}V{bottom}H{LEFT}z" fill="#f6efef"/>']
    for tick in TICKS:
        if axis.low <= tick <= axis.high:
            x = axis.x(tick)
            parts += [line(x, top, x, bottom, "#444" if tick == 1 else "#ddd")]
            parts += [text(x, bottom + 12, f"{tick:.3g}×", "middle")]
    return [*parts, text(par + 6, bottom + 30, "sinter is faster →")]


def draw(ratios: Ratios) -> str:
    """A case that failed gets no mark."""
    rows: dict[str, dict[str, float]] = {}
    for (name, size), ratio in ratios.items():
        rows.setdefault(name, {})[size] = ratio
    mean = "geometric mean"
    rows[mean] = {size: geomean(here) for size in MARKS if (here := at_size(ratios, size))}
    drawn = [ratio for ratio in ratios.values() if ratio]
    axis = Axis(min([0.7, *drawn]) / 1.08, max([2, *drawn]) * 1.08)
    bottom = TOP + ROW * (len(rows) - 0.5)

    parts = [*heading(), *grid(axis, bottom)]
    for index, (name, sizes) in enumerate(rows.items()):
        y = TOP + ROW * index
        parts += [text(LEFT - 10, y, name, "end", "bold" if name == mean else "normal")]
        parts += [line(LEFT, y, RIGHT, y, "#e8e8e8")]
        parts += [mark(size, axis.x(ratio), y) for size, ratio in sizes.items() if ratio]
    box = f'width="{WIDTH}" height="{bottom + 44:g}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {box} viewBox="0 0 {WIDTH} {bottom + 44:g}"',
            '  font-family="sans-serif" font-size="13" fill="#222">',
            f'<rect {box} fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )
