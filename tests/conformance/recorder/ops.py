"""What each of sinter's names means in PyTorch."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

Number = bool | int | float | complex

DTYPES = {
    "Bool": torch.bool, "UInt8": torch.uint8, "Int8": torch.int8, "Int16": torch.int16,
    "Int32": torch.int32, "Int64": torch.int64, "Float16": torch.float16,
    "BFloat16": torch.bfloat16, "Float32": torch.float32, "Float64": torch.float64,
    "Complex64": torch.complex64, "Complex128": torch.complex128,
    "UInt16": torch.uint16, "UInt32": torch.uint32, "UInt64": torch.uint64,
}  # fmt: skip
NAMES = {dtype: name for name, dtype in DTYPES.items()}
MAIN, WIDE_UNSIGNED = list(NAMES)[:12], list(NAMES)[12:]
REAL, FLOATS, HALVES, COMPLEX = MAIN[:10], MAIN[6:10], MAIN[6:8], MAIN[10:]
FORMATS = {
    "Preserve": torch.preserve_format,
    "Contiguous": torch.contiguous_format,
    "ChannelsLast": torch.channels_last,
    "ChannelsLast3d": torch.channels_last_3d,
}

GROUPS = {
    "arithmetic": """add sub mul div floor_divide remainder fmod pow neg abs sign square reciprocal
        sqrt rsqrt floor ceil round trunc frac minimum maximum fmin fmax copysign hypot lerp""",
    "transcendental": """exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh
        cosh tanh asinh acosh atanh erf erfc lgamma logaddexp""",
    "activation": "sigmoid relu leaky_relu gelu silu softplus",
    "selection": """eq ne lt le gt ge isnan isinf isfinite signbit logical_and logical_or
        logical_xor logical_not bitwise_and bitwise_or bitwise_xor bitwise_not bitwise_left_shift
        bitwise_right_shift where clamp clamp_min clamp_max nan_to_num""",
    "complex": "complex polar real imag conj angle",
    "reduction": """sum mean amax amin any all logsumexp prod argmax argmin var stddev softmax
        log_softmax cumsum""",
    "structure": "cat stack index_select gather roll pad matmul flip",
    "extra": """max min cumprod count_nonzero norm dot outer diff tril triu repeat roll_many
        pad_by_mode meshgrid cummax cummin logcumsumexp""",
    "lookup": "index_by_tensors take masked_select nonzero sort argsort topk searchsorted",
    "scatter": """scatter scatter_add scatter_reduce index_add index_copy index_fill index_put
        masked_fill masked_scatter bincount histc""",
    "order": "msort kthvalue median quantile unique unique_consecutive isin",
    "product": "einsum tensordot inner addmm kron cdist",
    "layer": """conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d linear
        embedding scaled_dot_product_attention layer_norm rms_norm batch_norm""",
    "window": """max_pool1d max_pool2d max_pool3d avg_pool1d avg_pool2d avg_pool3d
        adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d interpolate grid_sample""",
    "view": """view reshape permute transpose t slice select narrow squeeze unsqueeze expand
        flatten diagonal unfold as_strided split chunk index []""",
    "copy": "clone contiguous to",
    "factory": "empty zeros ones full arange eye empty_like zeros_like ones_like full_like",
    "write": """copy_ fill_ zero_ add_ sub_ mul_ div_ clamp_ masked_fill_ assign index_put_
        index_add_ scatter_ scatter_add_ scatter_reduce_ index_copy_ index_fill_ masked_scatter_""",
}
GROUP = {op: group for group, names in GROUPS.items() for op in names.split()}
BINARY = """add sub mul div floor_divide remainder fmod pow minimum maximum fmin fmax copysign hypot
    atan2 logaddexp eq ne lt le gt ge logical_and logical_or logical_xor bitwise_and bitwise_or
    bitwise_xor bitwise_left_shift bitwise_right_shift clamp_min clamp_max""".split()
TERNARY = ["where", "clamp", "lerp"]
UNARY = [
    op
    for group in ("arithmetic", "transcendental", "activation", "selection")
    for op in GROUPS[group].split()
    if op not in BINARY + TERNARY
]


def as_tensor(x: Tensor | Number, dtype: torch.dtype) -> Tensor:
    """`x` converted to `dtype`; a number becomes a zero-dimensional tensor."""
    if not isinstance(x, Tensor):
        widest = {bool: torch.bool, int: torch.int64, float: torch.double, complex: torch.cdouble}
        x = torch.tensor(x, dtype=widest[type(x)])
    return x.to(dtype)


def _binary(fn: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """sinter allows a number on either side, also where PyTorch has no such overload."""

    def call(a: Tensor | Number, b: Tensor | Number) -> Tensor:
        try:
            return fn(a, b)
        except TypeError:
            dtype = torch.result_type(a, b)
            return fn(*(x if isinstance(x, Tensor) else as_tensor(x, dtype) for x in (a, b)))

    return call


def _with_options(fn: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def call(*args: Any) -> Tensor:
        return fn(*args[:-1], **{key: (DTYPES | FORMATS)[v] for key, v in args[-1].items()})

    return call


def _subscript(items: list[Any]) -> tuple[Any, ...]:
    words = {"None": None, "Ellipsis": ...}
    return tuple(slice(*i) if isinstance(i, list) else words.get(i, i) for i in items)


def _index(x: Tensor, items: list[Any]) -> Tensor:
    return x[_subscript(items)]


def _index_put(x: Tensor, items: list[Any], values: Any, accumulate: bool = False) -> None:
    if accumulate:
        x.index_put_(tuple(items), values, accumulate)
    else:
        x[_subscript(items)] = values


def _index_add(fn: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda x, dim, index, source, alpha=1: fn(x, dim, index, source, alpha=alpha)


def _scatter_reduce(fn: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda x, dim, index, source, reduce, include_self=True: fn(
        x, dim, index, source, reduce.lower(), include_self=include_self
    )


def _quantile(
    x: Tensor, q: Any, dim: int | None = None, keepdim: bool = False, mode: str = "Linear"
) -> Tensor:
    return torch.quantile(x, q, dim, keepdim, interpolation=mode.lower())


def _assign(targets: list[Tensor], sources: list[Tensor]) -> None:
    for target, source in zip(targets, [s.clone() for s in sources], strict=True):
        target.copy_(source)


def _spread(fn: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def call(x: Tensor, dims: Any = None, correction: int = 1, keepdim: bool = False) -> Tensor:
        return fn(x, dims, correction=correction, keepdim=keepdim)

    return call


def _convolution(fn: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda *args: fn(*(x.lower() if isinstance(x, str) else x for x in args))


def _tensordot(a: Tensor, b: Tensor, *dims: Any) -> Tensor:
    return torch.tensordot(a, b, dims if len(dims) == 2 else dims[0] if dims else 2)


def _attention(*args: Any) -> Tensor:
    named = dict(zip(["scale", "enable_gqa"], args[6:], strict=False))
    return F.scaled_dot_product_attention(*args[:6], **named)


def _interpolate(
    x: Tensor, sizes: Any, mode: str = "Nearest", align: bool = False, antialias: bool = False
) -> Tensor:
    mode = mode.lower().replace("exact", "-exact")
    return F.interpolate(x, sizes, mode=mode, align_corners=align or None, antialias=antialias)


OPS: dict[str, Callable[..., Any]] = {
    **{op: getattr(torch, op, None) or getattr(F, op, None) for op in GROUP},
    **{op: getattr(Tensor, op, None) for op in GROUP if GROUP[op] in ("view", "write")},
    **{op: _with_options(getattr(torch, op)) for op in GROUPS["factory"].split()},
    **{op: _binary(getattr(torch, op)) for op in BINARY},
    "add": lambda a, b, alpha=1: torch.add(a, b, alpha=alpha),
    "sub": lambda a, b, alpha=1: torch.sub(a, b, alpha=alpha),
    "add_": lambda a, b, alpha=1: a.add_(b, alpha=alpha),
    "sub_": lambda a, b, alpha=1: a.sub_(b, alpha=alpha),
    "div": lambda a, b, mode=None: torch.div(a, b, rounding_mode=mode and mode.lower()),
    "conj": torch.conj_physical,
    "logsumexp": lambda x, *rest: torch.logsumexp(x, *(rest or [list(range(x.dim())) or [0]])),
    "var": _spread(torch.var),
    "stddev": _spread(torch.std),
    "pad": lambda x, pads, value=0: torch.constant_pad_nd(x, pads, value),
    "slice": torch.ops.aten.slice.Tensor,
    "index": _index,
    "[]": lambda x, i: x[i],
    "clone": lambda x, fmt="Preserve": x.clone(memory_format=FORMATS[fmt]),
    "contiguous": lambda x, fmt="Contiguous": x.contiguous(memory_format=FORMATS[fmt]),
    "to": lambda x, dtype: x.to(DTYPES[dtype]),
    "assign": _assign,
    "repeat": Tensor.repeat,
    "roll_many": torch.roll,
    "pad_by_mode": lambda x, pads, mode: F.pad(x, pads, mode.lower()),
    "meshgrid": lambda vectors: torch.meshgrid(vectors, indexing="ij"),
    "index_by_tensors": _index,
    "index_put_": _index_put,
    "index_put": lambda x, items, *rest: torch.index_put(x, tuple(items), *rest),
    **{op: _index_add(getattr(Tensor, op)) for op in ("index_add", "index_add_")},
    **{op: _scatter_reduce(getattr(Tensor, op)) for op in ("scatter_reduce", "scatter_reduce_")},
    "sort": lambda x, dim=-1, down=False: x.sort(dim=dim, descending=down, stable=True),
    "argsort": lambda x, dim=-1, down=False: x.argsort(dim=dim, descending=down, stable=True),
    "searchsorted": lambda x, values, side="Left": torch.searchsorted(x, values, side=side.lower()),
    "quantile": _quantile,
    "isin": lambda x, test, unique=False, invert=False: torch.isin(
        x, test, assume_unique=unique, invert=invert
    ),
    "unique_consecutive": lambda x, inverse=False, counts=False, dim=None: x.unique_consecutive(
        return_inverse=inverse, return_counts=counts, dim=dim
    ),
    "tensordot": _tensordot,
    "addmm": lambda x, a, b, beta=1, alpha=1: torch.addmm(x, a, b, beta=beta, alpha=alpha),
    **{op: getattr(F, op) for op in f"{GROUPS['layer']} {GROUPS['window']}".split()},
    **{op: _convolution(getattr(F, op)) for op in ("conv1d", "conv2d", "conv3d")},
    "scaled_dot_product_attention": _attention,
    "interpolate": _interpolate,
    "grid_sample": lambda x, grid, mode="Bilinear", padding="Zeros", align=False: F.grid_sample(
        x, grid, mode.lower(), padding.lower(), align
    ),
}
