"""Turns the samples of PyTorch's OpInfo database into conformance cases, one file per OpInfo.

The expected result is that of the OpInfo's own callable.
"""

import argparse
import contextlib
import gzip
import json
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch import Tensor
from torch.testing._comparison import default_tolerances
from torch.utils._pytree import tree_leaves, tree_map_only

import bounds
import reference
from case import ERRORS, Case, Raised, Unfit, plain
from opinfo_calls import (
    OPINFO_NAMES,
    Unspellable,
    counterparts,
    ints_in,
    spell,
    tensors_in,
    why_out_of_scope,
)
from opinfo_database import BinaryUfuncInfo, OpInfo, SampleInput, common_utils, op_db
from ops import DTYPES, GROUP, NAMES, OPS, Number
from suites import reductions
from tolerance import Expected, extended, from_numpy, to_numpy, work_eps

# The most elements of a storage or a result, by the kind of sample. Larger ones are left out.
MOST_ELEMENTS = {"sample": 2**15, "noncontiguous": 2**16, "reference": 1000, "error": 2**15}
ROUNDING_GROUPS = {"arithmetic", "transcendental", "activation", "complex", "reduction"}
ROUNDING_OPS = {"norm", "cumprod", "outer", "arange", "linspace", "index_add_", "matmul", "dot"}
ANY_ORDER = {"sort", "argsort", "topk"}  # the table asks PyTorch for the order that sinter gives


def _reference(op: str, args: list[Any], out: Tensor) -> Expected | None:
    """The recorder's own value and bound, if it has them for these arguments."""
    if op in ("matmul", "dot"):
        x, y = (extended(to_numpy(t)) for t in args)
        slack = x.shape[-1] * work_eps(out.dtype) * float(np.max(abs(x) @ abs(y), initial=0))
        return Expected(from_numpy(x @ y, out.dtype), 1, slack)
    if isinstance(args[-1], str) and args[-1] in DTYPES:
        return None
    if GROUP[op] != "reduction":
        return reference.expected(op, args, out.dtype)
    rank = max(args[0].dim(), 1)
    axes = tuple(d % rank for d in ints_in(args[1] if args[1:] else None) or range(rank))
    correction = args[2] if op in ("var", "stddev") else 1
    return reductions._expected(op, args[0], axes, correction, out)


def expectation(op: str, args: list[Any], out: Tensor) -> tuple[str, Expected | None]:
    """What `out` is held to. Where PyTorch misses the recorder's reference, PyTorch counts."""
    op = op[:-1] if op.endswith("_") and op[:-1] in GROUP else op
    rounds = GROUP[op] in ROUNDING_GROUPS or op in ROUNDING_OPS or op in reference.EXTREMES
    if bounds.rounds(op) and not reference.is_integral(out.dtype):
        return "the bound of its kind", None
    if not rounds or op in reductions.EXACT or reference.is_integral(out.dtype):
        return "PyTorch's bits", None
    with contextlib.suppress(*ERRORS, KeyError):
        want = _reference(op, args, out)
        either_zero = op in reference.EXTREMES and not reference.defined(op, args).all()
        if want and not either_zero and want.matches(out).all():
            return "PyTorch's bits" if want.ulp is None else "the recorder's bound", want
    rtol, atol = default_tolerances(out.dtype)
    parts = np.nan_to_num(abs(np.array([to_numpy(out).real, to_numpy(out).imag], float)), posinf=0)
    return "assert_close's tolerance", Expected(out, 0, atol + rtol * parts.max(0))


def _require_fit(info: OpInfo, sample: SampleInput, kind: str) -> None:
    for x in tree_leaves([sample.input, sample.args, sample.kwargs]):
        if isinstance(x, Tensor | torch.dtype) and getattr(x, "dtype", x) not in NAMES:
            raise Unfit("a dtype that sinter lacks")
        if isinstance(x, Tensor) and (x.layout != torch.strided or not x.is_cpu or x.dim() > 64):
            raise Unfit("a tensor that sinter cannot hold")
    numbers = any(isinstance(x, Number) for x in (sample.input, *sample.args))
    if kind == "error" and isinstance(info, BinaryUfuncInfo) and numbers:
        raise Unfit("a number as an operand, which only sinter takes")


def _require_defined(op: str, args: list[Any]) -> None:
    """C++ leaves some conversions open, and one integer division kills the process."""
    op = op.removesuffix("_")
    if op == "to" or (op == "div" and "Trunc" in args[2:]):
        with contextlib.suppress(*ERRORS):
            if not reference.defined(op, args).all():
                raise Unfit("undefined in C++")


def _overlaps_itself(t: Tensor) -> bool:
    places = torch.arange(t.untyped_storage().nbytes()).as_strided(t.shape, t.stride())
    return places.unique().numel() < t.numel()


def _check(case: Case, op: str, args: list[Any], outs: list[Tensor]) -> str:
    """Adds the checks of the values, and tells what they are held to."""
    if op.startswith(("empty", "rand")) or GROUP[op] == "random":
        return "layout only"
    if op == "topk":
        x = args[0].double().sort(args[2] if args[2:] else -1).values
        tied = x.dim() and not (x.diff(dim=args[2] if args[2:] else -1) > 0).all()
        outs = outs[:1] if tied else outs  # PyTorch orders ties as it likes
    basis = "layout only"
    for out in outs:
        basis, want = expectation(op, args, out) if not out.is_conj() else ("PyTorch's bits", None)
        case.check(out, want)
    return basis


def _as_tensor(x: Any) -> Tensor:
    return torch.tensor(x, dtype=torch.int64 if isinstance(x, torch.Size) else None)


def convert(info: OpInfo, op: str, sample: SampleInput, kind: str) -> tuple[Case, str]:
    """A case of one step, and what its result is held to."""
    _require_fit(info, sample, kind)
    op, args = spell(info.name, op, sample)
    if op not in GROUP:
        raise Unfit(f"the table lacks {op}")
    case, copies = Case(), {}
    for t in tensors_in(args):
        if max(t.numel(), t.untyped_storage().nbytes() // t.element_size()) > MOST_ELEMENTS[kind]:
            raise Unfit("too large")
        copies[id(t)] = copies[id(t)] if id(t) in copies else case.input(t)
    args, own, keywords = tree_map_only(
        Tensor, lambda t: copies.get(id(t), t), (args, (sample.input, *sample.args), sample.kwargs)
    )
    writes = GROUP[op] == "write"
    before = tree_map_only(Tensor, Tensor.clone, plain(args)) if writes else plain(args)
    _require_defined(op, before)

    def ask_pytorch(*_: Any) -> tuple[Tensor, ...]:
        result = (getattr(Tensor, op) if writes else info)(*own, **keywords)
        is_several = isinstance(result, tuple | list) and not isinstance(result, torch.Size)
        results = result if is_several else [result]
        return tuple(t if isinstance(t, Tensor) else _as_tensor(t) for t in results)

    try:
        with mock.patch.dict(OPS, {} if op in ANY_ORDER else {op: ask_pytorch}):
            outs = case.call(op, *args)
    except Raised:
        return case, "an error"
    outs = args[:1] if writes else tensors_in(outs)
    if kind == "error":
        raise Unfit("the error needs inputs that share memory, or is not one in place")
    if writes and _overlaps_itself(args[0]):
        raise Unfit("a write to a tensor that overlaps itself")
    if sum(t.numel() for t in outs) > MOST_ELEMENTS[kind]:
        raise Unfit("too large")
    return case, _check(case, op, before, outs)


@dataclass
class Tally:
    converted: Counter[str] = field(default_factory=Counter)
    unspellable: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)


def _thinned(x: Any) -> Any:
    """The grids of special complex values are long vectors; a part of each will do."""
    most = MOST_ELEMENTS["reference"]
    long = isinstance(x, Tensor) and x.is_complex() and x.stride() == (1,) and len(x) > 2 * most
    return x[:: (len(x) // most + 1) | 1].clone() if long else x


def samples(info: OpInfo, seed: int) -> Iterator[tuple[str, SampleInput]]:
    """Each sample with a label. The values depend on the seed, the OpInfo and the dtype alone."""

    def draw(label: str, source: Callable[..., Any], *dtype: torch.dtype) -> Iterator[Any]:
        common_utils.SEED = zlib.crc32(f"{seed} {info.full_name} {label}".encode())
        common_utils.set_rng_seed()
        return iter(source("cpu", *dtype, set_seed=False))

    for name, dtype in DTYPES.items():
        if dtype not in info.supported_dtypes("cpu"):
            continue
        usual = list(draw(name, info.sample_inputs, dtype))
        for i, sample in enumerate(usual):
            yield f"{name}/sample/{i}", sample
            if dtype == torch.float32:
                yield f"{name}/noncontiguous/{i}", sample.noncontiguous()
        if info.reference_inputs_func:
            repeated = Counter(sample.summary() for sample in usual)  # most lists start with these
            for i, sample in enumerate(draw(name, info.reference_inputs, dtype)):
                if i >= len(usual) or not repeated[sample.summary()]:
                    yield f"{name}/reference/{i}", sample.transform(_thinned)
    if info.error_inputs_func:
        for i, error in enumerate(draw("error", info.error_inputs)):
            yield f"error/{i}", error.sample_input


def record(info: OpInfo, seed: int, tally: Tally) -> Iterator[str]:
    """The JSON lines of one OpInfo."""
    for label, sample in samples(info, seed):
        for op in counterparts(info):
            if GROUP[op] == "write" and not isinstance(sample.input, Tensor):
                continue
            try:
                case, basis = convert(info, op, sample, kind=label.split("/")[-2])
            except Unspellable as argument:
                tally.unspellable[f"{argument}: {info.name}"] += 1
            except Unfit as reason:
                tally.left_out[str(reason).splitlines()[0][:70]] += 1
            else:
                tally.converted[basis] += 1
                head = {"id": f"{info.full_name}/{op}/{label}", "suite": "opinfo", "basis": basis}
                line = json.dumps(head | case.to_json(), separators=(",", ":"), allow_nan=False)
                yield line + "\n"


def report(title: str, counts: Counter[str]) -> None:
    """Keys of the form "what: where" are summed by what."""
    print(f"{title}: {counts.total()}")
    totals: Counter[str] = Counter()
    for key, n in counts.items():
        totals[key.partition(": ")[0]] += n
    for what, n in totals.most_common():
        places = [key.partition(": ")[2] for key in counts if key.startswith(f"{what}: ")]
        print(f"  {n:6} {what}" + f" ({', '.join(places)})" * bool(places))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=OPINFO_NAMES, metavar="NAME")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    common_utils.extract_test_fn = lambda: None  # it would search the stack for every list

    in_scope = [info for info in op_db if not why_out_of_scope(info)]
    had = [info for info in in_scope if counterparts(info)]
    for title, infos in (("in total", op_db), ("in scope", in_scope), ("that sinter has", had)):
        print(f"OpInfos {title}: {len(infos)} ({len({info.name for info in infos})} names)")

    tally = Tally()
    args.out.mkdir(parents=True, exist_ok=True)
    for info in had:
        if args.only and info.name not in args.only:
            continue
        if text := "".join(record(info, args.seed, tally)):
            packed = gzip.compress(text.encode(), compresslevel=1, mtime=0)
            (args.out / f"{info.full_name}.jsonl.gz").write_bytes(packed)
    report("samples converted", tally.converted)
    report("samples that cannot be spelled", tally.unspellable)
    report("samples left out", tally.left_out)


if __name__ == "__main__":
    main()
