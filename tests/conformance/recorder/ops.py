"""What each of sinter's names means in PyTorch.

A name has its namespace in front if it would be another op's too, or if its arguments are not in
the order of an ATen schema.
"""

from collections.abc import Callable
from functools import partial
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
    "order": "msort kthvalue median quantile unique_elements unique_consecutive isin",
    "product": "einsum tensordot inner addmm kron cdist",
    "layer": """conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d linear
        nn.embedding scaled_dot_product_attention layer_norm rms_norm batch_norm""",
    "window": """max_pool1d max_pool2d max_pool3d avg_pool1d avg_pool2d avg_pool3d
        adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d nn.interpolate
        nn.grid_sample""",
    "view": """view reshape permute transpose t slice select narrow squeeze unsqueeze expand
        flatten diagonal unfold as_strided split chunk index []""",
    "copy": "clone contiguous to",
    "factory": """empty zeros ones full arange eye empty_like zeros_like ones_like full_like
        linspace scalar_tensor empty_strided randn rand_like randn_like""",
    "write": """copy_ fill_ zero_ add_ sub_ mul_ div_ clamp_ masked_fill_ assign index_put_
        index_add_ scatter_ scatter_add_ scatter_reduce_ index_copy_ index_fill_ masked_scatter_""",
    "special": """sgn nextafter erfinv ndtr digamma i0 sinc logit xlogy positive gelu_tanh elu celu
        selu mish hardsigmoid hardswish hardshrink softshrink threshold hardtanh relu6 prelu glu
        nn.logsigmoid nn.softsign nn.tanhshrink""",
    "statistic": """nansum nanmean aminmax var_mean std_mean cov corrcoef trace nanmedian
        nanquantile cross mm bmm isclose allclose equal""",
    "shape": """diag diag_embed tile repeat_interleave select_scatter slice_scatter fill
        take_along_dim movedim broadcast_to broadcast_tensors broadcast_shapes split_with_sizes
        unbind view_as_real view_as_complex mT""",
    "random": "bernoulli multinomial nn.dropout",
    "network": """group_norm nn.normalize nn.softmin nn.embedding_bag one_hot nn.unfold nn.fold
        max_pool1d_with_indices max_pool2d_with_indices max_pool3d_with_indices""",
    "loss": """mse_loss l1_loss smooth_l1_loss huber_loss kl_div binary_cross_entropy
        nn.binary_cross_entropy_with_logits nn.nll_loss nn.cross_entropy cosine_similarity
        pairwise_distance pdist""",
    "linalg": """solve solve_triangular linalg.lu_solve inv det slogdet lstsq matrix_power cholesky
        lu_factor qr linalg.svd svdvals eigh eigvalsh eig eigvals matrix_rank pinv vector_norm
        matrix_norm linalg.norm vecdot linalg.cross linalg.diagonal""",
    "fft": """fft ifft rfft irfft hfft ihfft fft2 ifft2 rfft2 irfft2 hfft2 ihfft2 fftn ifftn rfftn
        irfftn hfftn ihfftn fftshift ifftshift fftfreq rfftfreq hann_window hamming_window stft
        istft""",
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
    fn: Callable[..., Tensor],
    x: Tensor,
    q: Any,
    dim: int | None = None,
    keepdim: bool = False,
    mode: str = "Linear",
) -> Tensor:
    return fn(x, q, dim, keepdim, interpolation=mode.lower())


def _assign(targets: list[Tensor], sources: list[Tensor]) -> None:
    for target, source in zip(targets, [s.clone() for s in sources], strict=True):
        target.copy_(source)


def _spread(fn: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def call(x: Tensor, dims: Any = None, correction: Any = 1, keepdim: bool = False) -> Tensor:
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
    sizes, factors = (None, sizes["factors"]) if isinstance(sizes, dict) else (sizes, None)
    return F.interpolate(
        x, sizes, factors, mode=mode, align_corners=align or None, antialias=antialias
    )


def _word(x: Any) -> Any:
    """PyTorch's spelling of an enumerator or of a dtype."""
    if isinstance(x, str):
        return DTYPES.get(x) or FORMATS.get(x) or x.lower()
    return x


def _named(fn: Callable[..., Any], names: str = "", skip: int = 1) -> Callable[..., Any]:
    """After `skip` arguments come those that PyTorch takes by these names, if at all."""

    def call(*args: Any) -> Any:
        words = [_word(x) for x in args]
        count = skip if names else len(args)
        result = fn(*words[:count], **dict(zip(names.split(), words[count:], strict=False)))
        return torch.tensor(result) if isinstance(result, bool | torch.Size) else result

    return call


def _typed(fn: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """The last argument may be a dtype."""
    return lambda *args: (
        fn(*args[:-1], dtype=DTYPES[args[-1]]) if isinstance(args[-1], str) else fn(*args)
    )


def _transform(fn: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda *args: fn(*(None if x == [] else _word(x) for x in args)).resolve_conj()


def _pinv(a: Tensor, *rest: Any) -> Tensor:
    names = "rtol" if len(rest) == 1 else "atol rtol hermitian"
    return _named(torch.linalg.pinv, names)(a, *rest)


def _searchsorted(x: Tensor, values: Any, side: str = "Left", sorter: Any = None) -> Tensor:
    return torch.searchsorted(x, values, side=side.lower(), sorter=sorter)


def _to(x: Tensor, dtype: str, memory_format: str = "Preserve") -> Tensor:
    return x.to(DTYPES[dtype], memory_format=FORMATS[memory_format])


def _in(space: Any, *groups: str) -> dict[str, Callable[..., Any]]:
    found = {op: getattr(space, op.rpartition(".")[2], None) for op in GROUP if GROUP[op] in groups}
    return {op: _named(fn) for op, fn in found.items() if fn}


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
    "to": _to,
    "assign": _assign,
    "repeat": Tensor.repeat,
    "roll_many": torch.roll,
    "pad_by_mode": lambda x, pads, mode: F.pad(x, pads, mode.lower()),
    "meshgrid": lambda vectors, order="Ij": torch.meshgrid(vectors, indexing=order.lower()),
    "index_by_tensors": _index,
    "index_put_": _index_put,
    "index_put": lambda x, items, *rest: torch.index_put(x, tuple(items), *rest),
    **{op: _index_add(getattr(Tensor, op)) for op in ("index_add", "index_add_")},
    **{op: _scatter_reduce(getattr(Tensor, op)) for op in ("scatter_reduce", "scatter_reduce_")},
    "sort": lambda x, dim=-1, down=False: x.sort(dim=dim, descending=down, stable=True),
    "argsort": lambda x, dim=-1, down=False: x.argsort(dim=dim, descending=down, stable=True),
    "searchsorted": _searchsorted,
    "quantile": partial(_quantile, torch.quantile),
    "isin": lambda x, test, unique=False, invert=False: torch.isin(
        x, test, assume_unique=unique, invert=invert
    ),
    "unique_consecutive": lambda x, inverse=False, counts=False, dim=None: x.unique_consecutive(
        return_inverse=inverse, return_counts=counts, dim=dim
    ),
    "tensordot": _tensordot,
    "addmm": lambda x, a, b, beta=1, alpha=1: torch.addmm(x, a, b, beta=beta, alpha=alpha),
    **_in(F, "layer", "window", "special", "network", "loss", "random"),
    **{op: _convolution(getattr(F, op)) for op in ("conv1d", "conv2d", "conv3d")},
    "scaled_dot_product_attention": _attention,
    "nn.interpolate": _interpolate,
    "unique_elements": torch.unique,
    **_in(torch, "statistic", "shape"),
    **_in(torch.linalg, "linalg"),
    **{op: _transform(getattr(torch.fft, op)) for op in GROUPS["fft"].split() if "fft" in op},
    **{op: _typed(getattr(torch, op)) for op in "sum mean prod cumsum cumprod".split()},
    **{op: _typed(getattr(torch, op)) for op in "softmax log_softmax hann_window".split()},
    **{op: _typed(getattr(torch.fft, op)) for op in ("fftfreq", "rfftfreq")},
    **{op: _named(getattr(torch, op), "dim keepdim dtype") for op in ("nansum", "nanmean")},
    **{op: _spread(getattr(torch, op)) for op in ("var_mean", "std_mean")},
    **{op: _named(getattr(F, op), "reduction", 2) for op in ("mse_loss", "l1_loss")},
    "nanquantile": partial(_quantile, torch.nanquantile),
    "hamming_window": _typed(torch.hamming_window),
    "norm": _typed(torch.norm),
    "round": _named(torch.round, "decimals"),
    "ndtr": torch.special.ndtr,
    "gelu_tanh": partial(F.gelu, approximate="tanh"),
    "aminmax": _named(torch.aminmax, "dim keepdim"),
    "cov": _named(torch.cov, "correction fweights aweights"),
    "repeat_interleave": _named(torch.repeat_interleave, "repeats dim output_size"),
    "broadcast_tensors": lambda tensors: torch.broadcast_tensors(*tensors),
    "broadcast_shapes": lambda shapes: torch.tensor(torch.broadcast_shapes(*shapes)).long(),
    "mT": lambda x: x.mT,
    "view": _named(Tensor.view),
    "nn.embedding_bag": _named(
        F.embedding_bag, "mode per_sample_weights include_last_offset padding_idx", 3
    ),
    "smooth_l1_loss": _named(F.smooth_l1_loss, "reduction beta", 2),
    "huber_loss": _named(F.huber_loss, "reduction delta", 2),
    "kl_div": _named(F.kl_div, "reduction log_target", 2),
    "binary_cross_entropy": _named(F.binary_cross_entropy, "weight reduction", 2),
    "nn.binary_cross_entropy_with_logits": _named(
        F.binary_cross_entropy_with_logits, "weight reduction pos_weight", 2
    ),
    "nn.nll_loss": _named(F.nll_loss, "weight ignore_index reduction", 2),
    "nn.cross_entropy": _named(F.cross_entropy, "weight ignore_index reduction label_smoothing", 2),
    "solve": _named(torch.linalg.solve, "left", 2),
    "solve_triangular": _named(torch.linalg.solve_triangular, "upper left unitriangular", 2),
    "linalg.lu_solve": _named(torch.linalg.lu_solve, "left adjoint", 3),
    "lstsq": _named(torch.linalg.lstsq, "rcond driver", 2),
    "cholesky": _named(torch.linalg.cholesky, "upper"),
    "matrix_rank": _named(torch.linalg.matrix_rank, "atol rtol hermitian"),
    "pinv": _pinv,
    "vector_norm": _named(torch.linalg.vector_norm, "ord dim keepdim dtype"),
    "matrix_norm": _named(torch.linalg.matrix_norm, "ord dim keepdim dtype"),
    "linalg.norm": _named(torch.linalg.norm, "ord dim keepdim dtype"),
    "vecdot": _named(torch.linalg.vecdot, "dim", 2),
    "linalg.cross": _named(torch.linalg.cross, "dim", 2),
    "linalg.diagonal": _named(torch.linalg.diagonal, "offset dim1 dim2"),
    "stft": _named(torch.stft),
}
