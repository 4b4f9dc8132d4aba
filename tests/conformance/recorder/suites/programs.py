"""Random programs that mix views, broadcasts, casts and writes, so that laziness would show."""

import contextlib
from random import Random
from typing import Any

import torch
from torch import Tensor

import draw
import reference
from case import ERRORS, Case, Num, Raised, Unfit, plain, storage_of
from ops import HALVES, NAMES, OPS, REAL
from suites import Plan, views

UNARY = "neg abs floor ceil round trunc sign sqrt square reciprocal relu logical_not".split()
BINARY = "add add add sub sub mul mul mul div div maximum minimum lt ge eq remainder".split()
WRITES = "copy_ copy_ add_ add_ sub_ mul_ div_ fill_ zero_ clamp_ masked_fill_".split()
DTYPES = REAL + [torch.float32] * 6 + [torch.float64, torch.int64, torch.int32]


def _addresses(t: Tensor) -> Tensor:
    room = t.untyped_storage().nbytes() // t.element_size()
    return torch.arange(room).as_strided(t.shape, t.stride(), t.storage_offset())


def _writable(t: Tensor) -> bool:
    return _addresses(t).unique().numel() == t.numel() > 0


def _collides(target: Tensor, source: Tensor) -> bool:
    """Whether writing `target` while reading `source` could depend on the order of the loop."""
    if storage_of(target) != storage_of(source):
        return False
    same = target.shape == source.shape and target.stride() == source.stride()
    if same and target.storage_offset() == source.storage_offset():
        return False
    return bool(torch.isin(_addresses(source).flatten(), _addresses(target).flatten()).any())


def _fits(source: Tensor, shape: torch.Size) -> bool:
    pairs = zip(reversed(source.shape), reversed(shape), strict=False)
    return source.dim() <= len(shape) and all(a in (1, b) for a, b in pairs)


class Program:
    """Each public method tries to add one step, and raises `Unfit` before adding a bad one."""

    def __init__(self, case: Case, rng: Random) -> None:
        self.case, self.rng = case, rng

    def _pick(self, among: list[Tensor] | None = None) -> Tensor:
        among = self.case.values if among is None else among
        if not among:
            raise Unfit("no candidate")
        return self.rng.choice(among[-2:] if self.rng.random() < 0.55 else among)

    def _partner(self, x: Tensor) -> Tensor:
        return self._pick([t for t in self.case.values if _fits(t, x.shape)])

    def _number(self) -> Num:
        return Num(self.rng.choice([2, 3, 7, 0.5, 0.3, -1.7]))

    def _try(self, op: str, *args: Any) -> Any:
        try:
            return OPS[op](*plain(args))
        except ERRORS as error:
            raise Unfit("refused") from error

    def _exact(self, op: str, *args: Any) -> None:
        if not reference.defined(op, plain(args)).all():
            raise Unfit("undefined")
        out = self._try(op, *args)
        want = reference.expected(op, plain(args), out.dtype)
        if want.ulp is not None or not want.matches(out).all():
            raise Unfit("inexact")
        self._refuse_half_quirk(op, out.dtype, *args)
        self.case.call(op, *args)

    def _refuse_half_quirk(self, op: str, dtype: torch.dtype, *args: Any) -> None:
        """Whether a lone factor is first rounded to half depends on how the call is spelled."""
        float_first = isinstance(args[0], Num) and isinstance(args[0].value, float)
        if float_first and dtype in HALVES and op in ("mul", "div", "mul_", "div_"):
            raise Unfit("a number on the left")

    def view(self) -> None:
        x, op = self._pick(), self.rng.choice(views.VIEWS)
        args = views.arguments(self.rng, op, x, wrong=0)
        out = self._try(op, x, *args)
        if not all(0 < t.numel() <= 48 for t in (out if isinstance(out, tuple) else [out])):
            raise Unfit("empty or large")
        self.case.call(op, x, *args)

    def unary(self) -> None:
        self._exact(self.rng.choice(UNARY), self._pick())

    def binary(self) -> None:
        x = self._pick()
        args = [x, self._number() if self.rng.random() < 0.3 else self._partner(x)]
        self.rng.shuffle(args)
        self._exact(self.rng.choice(BINARY), *args)

    def select(self) -> None:
        x = self._pick()
        masks = [t for t in self.case.values if t.dtype == torch.bool and _fits(t, x.shape)]
        self._exact("where", self._pick(masks), x, self._partner(x))

    def cast(self) -> None:
        self._exact("to", self._pick(), NAMES[self.rng.choice(DTYPES)])

    def move(self) -> None:
        x, op = self._pick(), self.rng.choice(["clone", "contiguous", "contiguous", "flip", "sum"])
        if op in ("flip", "sum") and (x.dim() == 0 or (op == "sum" and x.is_floating_point())):
            raise Unfit("no dimension, or the order of a sum would matter")
        self.case.call(op, x, *[[draw.dim(self.rng, x.dim())]] * (op in ("flip", "sum")))

    def _source(self, op: str, target: Tensor) -> Tensor:
        source = self._partner(target)
        if _collides(target, source):
            raise Unfit("overlap")
        if op == "copy_" and not reference.defined("to", [source, NAMES[target.dtype]]).all():
            raise Unfit("undefined")
        return source

    def write(self) -> None:
        target = self._pick([t for t in self.case.values if _writable(t)])
        op, args = self.rng.choice(WRITES), []
        if op == "fill_":
            args = [Num(self.rng.choice([0.3, -1.7] if target.is_floating_point() else [2, 2.5]))]
        elif op == "clamp_":
            args = [Num(1), Num(3)]
        elif op == "masked_fill_":
            args = [self._source(op, target), Num(5)]
        elif op != "zero_":
            number = op != "copy_" and self.rng.random() < 0.3
            args = [self._number() if number else self._source(op, target)]
        self._try(op, target.clone(), *args)
        steps = len(self.case.steps)
        try:
            self.case.write(op, target, *args)
        except Unfit as error:
            assert len(self.case.steps) > steps
            raise Spoiled from error

    def shuffle_in_place(self) -> None:
        """Writes to a tensor a value that is computed from other elements of the same tensor."""
        target = self._pick([t for t in self.case.values if t.dim() and _writable(t)])
        if target.dtype == torch.bool:
            raise Unfit("no arithmetic")
        d = draw.dim(self.rng, target.dim())
        n = target.size(d)
        if n > 1 and self.rng.random() < 0.6:
            start = self.rng.randint(0, 1)
            source = self.case.call("narrow", target, d, start, self.rng.choice([1, n - 1]))
            target = self.case.call("narrow", target, d, 1 - start, n - 1)
            source = self.case.call("mul", source, Num(2))
        else:
            source = self.case.call("flip", target, [d])
        self.case.call(self.rng.choice(["copy_", "add_"]), target, source)

    def assign(self) -> None:
        first = self._pick([t for t in self.case.values if _writable(t)])
        others = [t for t in self.case.values if storage_of(t) != storage_of(first)]
        targets = [first, self._pick([t for t in others if _writable(t)])]
        sources = [self._source("copy_", t) for t in targets]
        self.case.tags.add("assign")
        self.case.call("assign", targets, sources)


class Spoiled(Exception):
    """A write that has already happened turned out to be unfit."""


MOVES = {
    Program.view: 10, Program.unary: 3, Program.binary: 10, Program.select: 3, Program.cast: 3,
    Program.move: 2, Program.write: 10, Program.shuffle_in_place: 1, Program.assign: 0.7,
}  # fmt: skip


def program(case: Case, rng: Random) -> None:
    full = draw.sizes(rng, rng.randint(1, 4), limit=18, empty=0)
    if rng.random() < 0.08:
        full = [rng.choice([17, 37])]
    dtype = rng.choice(DTYPES)
    for i in range(rng.randint(1, 3)):
        dtype = rng.choice(DTYPES) if rng.random() < 0.4 else dtype
        shape = draw.broadcastable(rng, full) if i else full
        case.input(draw.tensor(rng, shape, dtype, draw.small(rng, dtype)))
    builder, length, written = Program(case, rng), rng.randint(3, 12), set()
    while len(case.steps) < length:
        move = rng.choices(list(MOVES), list(MOVES.values()))[0]
        if move is Program.shuffle_in_place and len(case.steps) + 4 > length:
            continue
        try:
            with contextlib.suppress(Unfit):
                move(builder)
        except (Spoiled, Raised) as error:
            raise Unfit("a write that PyTorch does in its own way") from error

    # Check every storage that was written and every result that nothing reads, but only some
    # intermediates: a runner drops the others early, which lets a lazy library fuse them.
    read = set()
    for step in case.steps:
        groups = [x if isinstance(x, list) else [x] for x in step["args"]]
        ids = [[x["t"] for x in group if isinstance(x, dict) and "t" in x] for group in groups]
        read.update(*ids)
        written |= {storage_of(case.values[i]) for i in ids[0] if not step["out"]}
    for i, t in enumerate(case.values):
        owner = storage_of(t) in written
        written.discard(storage_of(t))
        if owner or (i >= len(case.inputs) and (i not in read or rng.random() < 0.15)):
            case.check(t)


def bad_write(case: Case, rng: Random, op: str, flaw: str) -> None:
    n = rng.randint(2, 4)
    x = case.input(draw.strided([n, n], [n, 1], 0, torch.float32, draw.ramp(torch.float32)))
    y = case.input(torch.ones(n, n))
    case.check(x)
    if flaw == "expanded target":
        target, source = case.call("expand", case.call("[]", x, 0), [n, n]), y
    else:
        target, source = case.call("[]", x, 0), y
    case.tags |= set() if flaw == "larger source" else {"overlap"}
    case.call(op, target, source)


def plan(rng: Random) -> Plan:
    yield from [(program,)] * 2000
    for op in ("copy_", "add_", "sub_", "mul_", "div_"):
        for flaw in ("expanded target", "larger source"):
            yield bad_write, op, flaw
