"""Builds one case by running its steps in PyTorch as they are added."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor

import bounds
import codec
import reference
from codec import Json
from ops import COMPLEX, GROUP, HALVES, NAMES, OPS, WIDE_UNSIGNED, Number
from tolerance import Expected

# Refusals that are no rule of the tensor semantics: a missing kernel, a number too large to store.
INCIDENTAL = re.compile(r"not implemented for '|without overflow|Promotion for uint|ComplexHalf")
DATA_ERROR = re.compile(
    r"ZeroDivision|out of (range in self|range: tried|bounds|DATA bounds)|is singular|is zero"
    r"|positive-definite|non-finite|Class values"
)
ERRORS = (RuntimeError, IndexError, ValueError, TypeError)


class Unfit(Exception):
    """The case would not be a fair demand on another implementation."""


class Raised(Exception):
    """The last step raised, as the case now expects."""


@dataclass
class Num:
    """A C++ number used as a scalar; a bare number among a step's arguments is an attribute."""

    value: Number
    ctype: str | None = None


def plain(args: tuple[Any, ...]) -> list[Any]:
    return [x.value if isinstance(x, Num) else x for x in args]


def storage_of(t: Tensor) -> int:
    return t.untyped_storage()._cdata


def is_rule(op: str, error: Exception) -> bool:
    bitwise_on_float = op.startswith("bitwise") and re.search(r"Float|Half|Double", str(error))
    return bool(bitwise_on_float) or not INCIDENTAL.search(str(error))


class Case:
    def __init__(self) -> None:
        self.tags: set[str] = set()
        self.values: list[Tensor] = []
        self.inputs: list[Json] = []
        self.steps: list[Json] = []
        self.checks: dict[int, Expected | None] = {}
        self.origins: dict[int, tuple[str, list[Any], int]] = {}  # op, arguments, which result

    def input(self, t: Tensor) -> Tensor:
        """Adds an input, which owns its storage. All inputs come before the first step."""
        assert not self.steps
        self.inputs.append(codec.encode_input(t))
        self.values.append(codec.decode_input(self.inputs[-1]))
        return self.values[-1]

    def call(self, op: str, *args: Any) -> Any:
        """Adds a step and returns its result; raises `Raised` if PyTorch refuses it."""
        step: Json = {"op": op, "args": [self._encode(x) for x in args]}
        try:
            result = OPS[op](*plain(args))
        except ERRORS as error:
            if not is_rule(op, error):
                raise Unfit(str(error)) from error
            late = GROUP[op] != "view" and DATA_ERROR.search(str(error))
            self.tags.add("data-error" if late else "error")
            self.steps.append(step | {"raises": "eval" if late else "call"})
            raise Raised from error
        many = isinstance(result, tuple)
        outs = [] if GROUP[op] == "write" else [t.detach() for t in (result if many else [result])]
        if any(t.dtype not in NAMES for t in outs):
            raise Unfit("a dtype that sinter lacks")
        outs = [t.resolve_conj() if GROUP[op] in ("linalg", "fft") else t for t in outs]
        self.origins |= {len(self.values) + i: (op, plain(args), i) for i in range(len(outs))}
        self.steps.append(step | {"out": [self._add_value(t) for t in outs]})
        return outs if many or not outs else outs[0]

    def elementwise(self, op: str, *args: Any) -> tuple[Tensor, Expected]:
        """`call` for an elementwise op; the case is unfit unless PyTorch meets the reference."""
        try:
            fair = reference.defined(op, plain(args)).all()
        except ValueError:  # the sizes do not broadcast, which `call` records
            fair = True
        if not fair:
            raise Unfit("undefined")
        out = self.call(op, *args)
        want = reference.expected(op, plain(args), out.dtype)
        if not want.matches(out).all():
            raise Unfit(f"{op} misses the reference")
        return out, want

    def write(self, op: str, target: Tensor, *args: Any) -> None:
        """`call` for an in-place op, held to the reference of its out-of-place form."""
        if op not in ("add_", "sub_", "mul_", "div_", "clamp_"):
            self.call(op, target, *args)
            return
        before = [x.clone() if isinstance(x, Tensor) else x for x in plain((target, *args))]
        self.call(op, target, *args)
        want = reference.expected(op[:-1], before, OPS[op[:-1]](*before).dtype)
        want.data = want.data.to(target.dtype)
        if not (reference.defined(op[:-1], before).all() and want.matches(target).all()):
            raise Unfit(f"{op} misses the reference")
        if want.ulp is not None:
            want.ulp = 1 + want.ulp if want.ulp else 0  # the store may round once more
            self.check(target, want)

    def check(self, t: Tensor, want: Expected | None = None) -> None:
        """Expects `want` of `t` after the last step; by default, what it then holds, to the bit or
        within its op's bounds."""
        if want is None and (origin := self.origins.get(self._index(t))):
            if bounds.is_free(*origin):
                return
            want = bounds.expected(*origin, t)
        if want and not want.matches(t).all():
            raise Unfit("misses the reference")
        inexact = want is not None and want.ulp is not None
        self.checks[self._index(t)] = want if inexact else self.checks.get(self._index(t))

    def leave_strides_open(self, t: Tensor) -> None:
        """Expects no particular strides of `t`, which the last step gave."""
        layout = self.steps[-1]["out"][self._index(t) - len(self.values)]
        del layout["strides"], layout["formats"]

    def to_json(self) -> Json:
        tags = self.tags | {GROUP[step["op"]] for step in self.steps}
        for tag, dtypes in (("half", HALVES), ("complex", COMPLEX), ("unsigned", WIDE_UNSIGNED)):
            tags |= {tag for t in self.values if t.dtype in dtypes}
        tags |= {"empty" for t in self.values if t.numel() == 0}
        checks = [self._encode_check(i, want) for i, want in sorted(self.checks.items())]
        return {"tags": sorted(tags), "inputs": self.inputs, "steps": self.steps, "checks": checks}

    def _index(self, t: Tensor) -> int:
        return next(i for i, value in enumerate(self.values) if value is t)

    def _add_value(self, t: Tensor) -> Json:
        self.values.append(t)
        base = next(i for i, v in enumerate(self.values) if storage_of(v) == storage_of(t))
        return codec.layout(t) | {"formats": codec.formats(t), "base": base}

    def _encode(self, x: Any) -> Any:
        if isinstance(x, Tensor):
            return {"t": self._index(x)}
        if isinstance(x, Num):
            self.tags |= {"complex"} if isinstance(x.value, complex) else set()
            ctype = {"ctype": x.ctype} if x.ctype else {}
            return {type(x.value).__name__: codec.encode_number(x.value)} | ctype
        return [self._encode(item) for item in x] if isinstance(x, list) else x

    def _encode_check(self, i: int, want: Expected | None) -> Json:
        if want is None:
            return {"t": i, "data": codec.encode_data(self.values[i])}
        check = {"t": i, "data": codec.encode_data(want.data), "ulp": want.ulp}
        if np.any(want.slack):
            slack = [float(f"{1.05 * x:.1e}") for x in np.ravel(want.slack)]  # rounded up
            check["abs"] = slack if np.ndim(want.slack) else slack[0]
        return check
