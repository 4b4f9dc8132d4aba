"""Which of PyTorch's OpInfos sinter has, and how it spells their samples.

An OpInfo is played if the op table has its name, or its name and an underscore. Its arguments go by
position, in the order of the ATen schema, so a new op that keeps PyTorch's name and order needs
nothing here.
"""

import inspect
import re
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.utils._pytree import tree_leaves

from case import Num
from opinfo_database import OpInfo, SampleInput, op_db
from ops import FORMATS, GROUP, NAMES, Number

Step = tuple[str, list[Any]]  # an op of the table, and its arguments

OUT_OF_SCOPE = {
    "alias": r"^__r|^unsafe_|(?<!index)_copy$|^(true_divide|trapz|pinverse|special\.polygamma)$",
    "autograd-only": r"_backward",
    "CUDA-only": r"^jiterator",
    "quantized": r"_scaled_mm",
    "private": r"^_(?!_)|^torch\.",
    "masked": r"^masked\.",
    "sparse": r"sparse",
    "a test of gradients": r"\.(grad_oriented|singular)$",
}
CASTS = "bool byte char short int long half bfloat16 float double cfloat cdouble".split()
RENAMED = {
    "std": "stddev", "conj_physical": "conj", "constant_pad_nd": "pad", "roll": "roll_many",
    "unique": "unique_elements", "__getitem__": "index",
    "max.binary": "maximum", "min.binary": "minimum",
    "argwhere": "nonzero", "mv": "matmul",
    **dict.fromkeys(CASTS, "to"),
}  # fmt: skip
OPINFO_NAMES = {info.name for info in op_db}


def why_out_of_scope(info: OpInfo) -> str | None:
    reasons = (
        why
        for why, pattern in OUT_OF_SCOPE.items()
        if re.search(pattern, info.name) or re.search(pattern, info.full_name)
    )
    return next(reasons, None if info.supported_dtypes("cpu") else "CUDA-only")


def counterparts(info: OpInfo) -> list[str]:
    """The ops of the table that do what `info` does, out of place or in place."""
    short = info.name.rpartition(".")[2]
    name = info.name if short in OPINFO_NAMES else short  # F.unfold is not Tensor.unfold
    name = RENAMED.get(info.full_name) or RENAMED.get(info.name) or name
    in_nn = [f"nn.{short}"] * info.name.startswith("nn.functional.")
    return [op for op in (name, name + "_", *in_nn) if op in GROUP]


NO_EFFECT = {"requires_grad", "sparse_grad", "non_blocking", "stable", "sorted"}
ONE_NUMBER = {"narrow.start", "linspace.start", "linspace.end"}
NO_SHORT_FORM = {"split", "chunk", "diagonal", "roll_many", "slice", "as_strided"}  # in the runner
ENUMERATORS = {"nearest-exact": "NearestExact", "batchmean": "BatchMean"}
WORDS = NAMES | {fmt: name for name, fmt in FORMATS.items()}


class Unspellable(Exception):
    """sinter's API has no way to pass the argument that this names."""


def _operand(x: Any) -> Any:
    return Num(x) if isinstance(x, Number) else x


def ints_in(x: Any) -> list[int]:
    return [] if x is None else [x] if isinstance(x, int) else list(x)


def _fits(value: Any, kind: str, numbers_as_tensors: bool) -> bool:
    if kind.startswith("Optional["):
        return value is None or _fits(value, kind[9:-1], numbers_as_tensors)
    if kind.startswith("List["):
        items = value if isinstance(value, list | tuple) else [value]
        return all(_fits(item, kind[5:-1], False) for item in items)
    if kind == "int":
        return type(value) in (int, torch.dtype, torch.memory_format)
    tensor = Tensor | Number if numbers_as_tensors else Tensor
    accepted = {"Tensor": tensor, "number": Number, "float": float | int, "bool": bool, "str": str}
    return isinstance(value, accepted.get(kind, ()))


@cache
def _overloads(name: str) -> list[list[torch.Argument]]:
    packet = getattr(torch.ops.aten, name.removeprefix("nn.functional.").replace(".", "_"))
    found = (getattr(packet, overload) for overload in packet.overloads())
    return [op._schema.arguments for op in found if torch._C._dispatch_has_kernel(op.name())]


def _bind(name: str, args: list[Any], keywords: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """The parameters of the overload that PyTorch would pick, and the values that were given."""
    known = {p.name for overload in _overloads(name) for p in overload}
    for key in sorted(keywords.keys() - known):
        if keywords.pop(key):
            raise Unspellable(key)
    variadic = [[args[0], args[1:]]] if len(args) > 1 else []  # as in x.view(2, 3)
    for values, lenient in [(args, False), (args, True), *((v, False) for v in variadic)]:
        for overload in _overloads(name):
            kinds = {p.name: str(p.type) for p in overload}
            positional = [p.name for p in overload if not p.kwarg_only]
            given = dict(zip(positional, values, strict=False)) | keywords
            required = {p.name for p in overload if not p.has_default_value()}
            if (
                len(given) == len(values) + len(keywords)
                and required <= given.keys() <= kinds.keys()
                and all(_fits(value, kinds[key], lenient) for key, value in given.items())
            ):
                return overload, given
    raise Unspellable("a type that no overload takes")


def _convert(value: Any, kind: str) -> Any:
    if "List[int]" in kind and not isinstance(value, torch.dtype):
        return ints_in(value)
    if isinstance(value, torch.memory_format | torch.dtype):
        return WORDS[value]
    if isinstance(value, str):
        return ENUMERATORS.get(value) or value.capitalize()
    if isinstance(value, tuple):
        return list(value)
    return _operand(value) if re.search("Tensor|number|float", kind) else value


def _by_schema(name: str, op: str, args: list[Any], keywords: dict[str, Any]) -> list[Any]:
    overload, given = _bind(name, args, keywords)
    for key, value in given.items():
        if f"{op}.{key}" in ONE_NUMBER and not isinstance(value, Number):
            raise Unspellable(f"{key} as a tensor")
    left_out = NO_EFFECT | ({"dtype"} if given.get("dtype") is None else set())
    parameters = [p for p in overload if p.name not in left_out]
    while op not in NO_SHORT_FORM and given.get(parameters[-1].name) is None:
        parameters.pop()  # so that the defaults are sinter's own
    return [_convert(given.get(p.name, p.default_value), str(p.type)) for p in parameters]


def _spread(
    op: str, x: Tensor, dim: Any = None, unbiased: Any = None, keepdim: bool = False, *,
    correction: Any = None,
) -> Step:  # fmt: skip
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    correction = int(unbiased is not False) if correction is None else correction
    return op, [x, ints_in(dim), correction, keepdim]


def _norm(x: Tensor, p: Any = None, dim: Any = None, keepdim: bool = False) -> Step:
    if p == "nuc":
        return "linalg.norm", [x, "Nuc", ints_in(dim), keepdim]
    return "norm", [x, Num(2 if p in (None, "fro") else p), ints_in(dim), keepdim]


def _pad(x: Tensor, pad: Any, mode: str = "constant", value: Any = None) -> Step:
    if mode != "constant":
        return "pad_by_mode", [x, list(pad), mode.capitalize()]
    return "pad", [x, list(pad)] + ([] if value is None else [Num(value)])


def _index(x: Tensor, subscript: Any) -> Step:
    def item(i: Any) -> Any:
        if isinstance(i, slice):
            return [i.start or 0, sys.maxsize if i.stop is None else i.stop, i.step or 1]
        if isinstance(i, list | tuple | bool):
            return torch.tensor(i, dtype=torch.int64 if i == [] else None)
        return str(i) if i is None or i is ... else i

    items = [item(i) for i in (subscript if isinstance(subscript, tuple) else [subscript])]
    return "index_by_tensors" if tensors_in(items) else "index", [x, items]


def _to(x: Tensor, *args: Any, memory_format: Any = None) -> Step:
    if [flag for flag in args if isinstance(flag, bool)][1:] == [True]:
        raise Unspellable("copy")
    dtypes = [getattr(a, "dtype", a) for a in args if isinstance(a, Tensor | torch.dtype)]
    return "to", [
        x,
        NAMES[(*dtypes, x.dtype)[0]],
        *([WORDS[memory_format]] if memory_format else []),
    ]


def _to_like(model: Tensor, x: Tensor, memory_format: Any = None) -> Step:
    return _to(x, model, memory_format=memory_format)


def _meshgrid(*vectors: Any, indexing: str = "ij") -> Step:
    return "meshgrid", [tensors_in(vectors), indexing.capitalize()]


def _arange(start: Number, end: Number | None = None, step: Number = 1) -> Step:
    return "arange", [Num(n) for n in ((0, start, step) if end is None else (start, end, step))]


def _searchsorted(
    x: Tensor, values: Any, right: bool = False, side: str | None = None, sorter: Any = None
) -> Step:
    if side not in (None, "right") and (right or side != "left"):
        raise Unspellable("side")
    sides = ["Right"] * (right or side == "right")
    return "searchsorted", [
        x,
        _operand(values),
        *(sides if sorter is None else [*(sides or ["Left"]), sorter]),
    ]


def _gelu(x: Tensor, approximate: str = "none") -> Step:
    if approximate not in ("none", "tanh"):
        raise Unspellable("approximate")
    return "gelu_tanh" if approximate == "tanh" else "gelu", [x]


def _as_in_python(op: str, names: str) -> Callable[..., Step]:
    """For a function written in Python, of whose parameters sinter has those with these names."""
    signature = inspect.signature(getattr(F, op.removeprefix("nn.")))

    def spelled(*args: Any, **keywords: Any) -> Step:
        given = signature.bind(*args, **keywords).arguments
        for key in given.keys() - names.split():
            if given[key] not in (None, False, signature.parameters[key].default):
                raise Unspellable(key)
        values = [given.get(key, signature.parameters[key].default) for key in names.split()]
        kinds = ("float" if key in FRACTIONS else "" for key in names.split())
        return op, [_convert(value, kind) for value, kind in zip(values, kinds, strict=True)]

    return spelled


def _interpolate(
    x: Tensor, size: Any = None, scale_factor: Any = None, mode: str = "nearest",
    align_corners: Any = None, antialias: bool = False, recompute_scale_factor: Any = None,
) -> Step:  # fmt: skip
    if recompute_scale_factor or (size is None) == (scale_factor is None):
        raise Unspellable("recompute_scale_factor, or both sizes and factors")
    sizes = ints_in(size) if scale_factor is None else {"factors": np.ravel(scale_factor).tolist()}
    return "nn.interpolate", [x, sizes, _convert(mode, ""), bool(align_corners), antialias]


def _max_pool(
    op: str, x: Tensor, kernel_size: Any, stride: Any = None, padding: Any = 0, dilation: Any = 1,
    ceil_mode: bool = False, return_indices: bool = False,
) -> Step:  # fmt: skip
    lists = map(ints_in, (kernel_size, stride, padding, dilation))
    return op + "_with_indices" * return_indices, [x, *lists, ceil_mode]


def _weight_first(spelled: Callable[..., Step]) -> Callable[..., Step]:
    return lambda weight, indices, **keywords: spelled(indices, weight, **keywords)


FRACTIONS = "p eps beta delta momentum label_smoothing".split()
IN_PYTHON = {
    "nn.grid_sample": "input grid mode padding_mode align_corners",
    "nn.unfold": "input kernel_size dilation padding stride",
    "nn.normalize": "input p dim eps",
    "nn.softmin": "input dim",
    "nn.dropout": "input p training",
    "batch_norm": "input running_mean running_var weight bias training momentum eps",
    "mse_loss": "input target reduction",
    "l1_loss": "input target reduction",
    "smooth_l1_loss": "input target reduction beta",
    "huber_loss": "input target reduction delta",
    "kl_div": "input target reduction log_target",
    "binary_cross_entropy": "input target weight reduction",
    "nn.binary_cross_entropy_with_logits": "input target weight reduction pos_weight",
    "nn.nll_loss": "input target weight ignore_index reduction",
    "nn.cross_entropy": "input target weight ignore_index reduction label_smoothing",
}
BAG = "input weight offsets mode per_sample_weights include_last_offset padding_idx"

# The OpInfos whose arguments are not those of their schema, or not in sinter's order.
IRREGULAR: dict[str, Callable[..., Step]] = {
    "var": partial(_spread, "var"),
    "std": partial(_spread, "stddev"),
    "norm": _norm,
    "nn.functional.pad": _pad,
    "nn.functional.gelu": _gelu,
    "var_mean": partial(_spread, "var_mean"),
    "std_mean": partial(_spread, "std_mean"),
    "nn.functional.interpolate": _interpolate,
    "nn.functional.embedding": _weight_first(_as_in_python("nn.embedding", "input weight")),
    "nn.functional.embedding_bag": _weight_first(_as_in_python("nn.embedding_bag", BAG)),
    **{
        f"nn.functional.{op.removeprefix('nn.')}": _as_in_python(op, names)
        for op, names in IN_PYTHON.items()
    },
    **{
        f"nn.functional.{name}": partial(lambda op, x: (op, [x]), f"nn.{name}")
        for name in ("logsigmoid", "softsign", "tanhshrink")
    },
    **{f"nn.functional.max_pool{n}d": partial(_max_pool, f"max_pool{n}d") for n in (1, 2, 3)},
    "unique": lambda x, return_inverse=False, return_counts=False, dim=None: (
        "unique_elements",
        [x, True, return_inverse, return_counts, dim],
    ),
    "einsum": lambda tensors, equation: ("einsum", [equation, list(tensors)]),
    "tensordot": lambda a, b, dims=2: (
        "tensordot",
        [a, b, *([dims] if isinstance(dims, int) else map(list, dims))],
    ),
    "broadcast_tensors": lambda *tensors: ("broadcast_tensors", [list(tensors)]),
    "broadcast_shapes": lambda *shapes: ("broadcast_shapes", [[list(shape) for shape in shapes]]),
    "__getitem__": _index,
    "to": _to,
    "meshgrid": _meshgrid,
    "arange": _arange,
    "searchsorted": _searchsorted,
    "count_nonzero": lambda x, dim=None: ("count_nonzero", [x, ints_in(dim)]),
    "where": lambda x, condition, other: ("where", [condition, _operand(x), _operand(other)]),
    **{name: partial(_to_like, getattr(torch.empty(0), name)()) for name in CASTS},
}


def tensors_in(tree: Any) -> list[Tensor]:
    return [x for x in tree_leaves(tree) if isinstance(x, Tensor)]


def spell(name: str, op: str, sample: SampleInput) -> Step:
    """The call of `op` that means what `sample` means to the OpInfo `name`."""
    args = [sample.input, *sample.args]
    keywords = {k: v for k, v in sample.kwargs.items() if k not in NO_EFFECT}
    if "out" in keywords:
        raise Unspellable("out")
    for key, usual in (("device", "cpu"), ("layout", "torch.strided")):
        if str(keywords.pop(key, None) or usual) != usual:
            raise Unspellable(key)
    options = []
    if GROUP[op] == "factory":
        chosen = {key: keywords.pop(key, None) for key in ("dtype", "memory_format")}
        options = [{key: WORDS[value] for key, value in chosen.items() if value is not None}]
    elif isinstance(sample.input, Number) and not tensors_in([args, keywords]):
        raise Unspellable("numbers as all operands")
    if name not in IRREGULAR:
        return op, _by_schema(name, op, args, keywords) + options
    known = inspect.signature(IRREGULAR[name]).parameters
    for key in sorted(keywords.keys() - (keywords if "keywords" in known else known).keys()):
        value = keywords.pop(key)
        if value is not None and value is not False and value is not torch.preserve_format:
            raise Unspellable(key)
    try:
        op, args = IRREGULAR[name](*args, **keywords)
    except TypeError as error:
        raise Unspellable("a type that no overload takes") from error
    return op, args + options
