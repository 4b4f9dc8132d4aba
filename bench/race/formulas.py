"""Every workload written out once, for PyTorch, JAX and NumPy alike.

`xp` is the peer's table of functions, under PyTorch's names. Its reductions take
(x, dim, keepdim), and `wide` and `index` are the dtypes to compute and to look up with.
"""

from __future__ import annotations

import math
from typing import Any

Array = Any
Ops = Any

REDUCTIONS = ["amax", "amin", "mean", "sum"]
SAME_EVERYWHERE = [
    *["abs", "asin", "cos", "exp", "log", "round", "sin", "sqrt", "square", "tanh", "where"],
    *["argmin", "concatenate", "cumsum", "int32", "log1p", "maximum", "minimum", "stack", "uint8"],
]

HORNER = [1 / math.factorial(k) for k in range(8, -1, -1)]
RATE, VOLATILITY = 0.02, 0.3
RADIANS, EARTH_KM = math.pi / 180, 6371.0
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
STEP_SIZE = 1e-3 / (1 - BETA1**10)  # learning rate 1e-3 at step 10
V_SCALE = 1 / math.sqrt(1 - BETA2**10)


def triad(xp: Ops, a: Array, b: Array, c: Array) -> Array:
    return a * b + c


def horner(xp: Ops, x: Array) -> Array:
    y = HORNER[0]
    for coefficient in HORNER[1:]:
        y = y * x + coefficient
    return y


def gelu(xp: Ops, x: Array) -> Array:
    return 0.5 * x * (1 + xp.tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)))


def black_scholes(xp: Ops, s: Array, k: Array, t: Array) -> Array:
    spread = VOLATILITY * xp.sqrt(t)
    d1 = (xp.log(s / k) + (RATE + 0.5 * VOLATILITY * VOLATILITY) * t) / spread
    d2 = d1 - spread
    n1 = 0.5 * (1 + xp.erf(d1 * 0.7071067811865476))
    n2 = 0.5 * (1 + xp.erf(d2 * 0.7071067811865476))
    return s * n1 - k * xp.exp(-RATE * t) * n2


def haversine(xp: Ops, lat1: Array, lon1: Array, lat2: Array, lon2: Array) -> Array:
    north = xp.square(xp.sin((lat2 - lat1) * (RADIANS / 2)))
    east = xp.square(xp.sin((lon2 - lon1) * (RADIANS / 2)))
    h = north + xp.cos(lat1 * RADIANS) * xp.cos(lat2 * RADIANS) * east
    return 2 * EARTH_KM * xp.asin(xp.sqrt(h))


def adam(xp: Ops, p: Array, m: Array, v: Array, g: Array) -> tuple[Array, Array, Array]:
    """The new p, m and v; each peer writes them over the old ones in its own way."""
    m = BETA1 * m + (1 - BETA1) * g
    v = BETA2 * v + (1 - BETA2) * g * g
    return p - STEP_SIZE * m / (xp.sqrt(v) * V_SCALE + EPSILON), m, v


def image_chw(xp: Ops, x: Array, mean: Array, sigma: Array) -> Array:
    return xp.contiguous(xp.permute((xp.cast(x, xp.wide) / 255 - mean) / sigma, (2, 0, 1)))


def add_transposed(xp: Ops, a: Array, b: Array) -> Array:
    return a + b.T


def bias_relu(xp: Ops, x: Array, bias: Array) -> Array:
    return xp.relu(x + bias)


def jacobi(xp: Ops, u: Array) -> Array:
    return 0.2 * (u[1:-1, 1:-1] + u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


def swiglu_bf16(xp: Ops, a: Array, b: Array) -> Array:
    return xp.silu(a) * b


def softmax(xp: Ops, x: Array) -> Array:
    e = xp.exp(x - xp.amax(x, -1, True))
    return e / xp.sum(e, -1, True)


def layer_norm(xp: Ops, x: Array, weight: Array, bias: Array) -> Array:
    d = x - xp.mean(x, -1, True)
    return d * xp.rsqrt(xp.mean(d * d, -1, True) + 1e-5) * weight + bias


def mse(xp: Ops, a: Array, b: Array) -> Array:
    return xp.square(a - b).mean()


def column_dot(xp: Ops, a: Array, b: Array) -> Array:
    return xp.sum(a * b, 0, False)


def squared_distances(xp: Ops, x: Array, y: Array) -> Array:
    return xp.sum(xp.square(x[:, None] - y[None]), -1, False)


def nearest_centroid(xp: Ops, x: Array, c: Array) -> Array:
    return xp.amin(squared_distances(xp, x, c), 1, False)


def three_ops(xp: Ops, a: Array, b: Array, c: Array) -> Array:
    return (a * b + c) * a


def lstm_cell(xp: Ops, i: Array, f: Array, g: Array, o: Array, c: Array) -> tuple[Array, Array]:
    c = xp.sigmoid(f) * c + xp.sigmoid(i) * xp.tanh(g)
    return c, xp.sigmoid(o) * xp.tanh(c)


def distance_sum(xp: Ops, x: Array, y: Array) -> Array:
    return xp.sum(xp.sqrt(squared_distances(xp, x, y)), 1, False)


def distance_min(xp: Ops, x: Array, y: Array) -> Array:
    return xp.amin(xp.sqrt(squared_distances(xp, x, y)), 1, False)


def kmeans_assign(xp: Ops, x: Array, c: Array) -> Array:
    return xp.cast(xp.argmin(squared_distances(xp, x, c), 1), xp.uint8)


kmeans_assign_32 = kmeans_assign


def gravity(xp: Ops, x: Array, mass: Array) -> Array:
    d = x[None] - x[:, None]
    r2 = xp.sum(d * d, -1, True) + 0.01
    return xp.sum(d * (mass[:, None] * xp.rsqrt(r2) / r2), 1, False)


def box_overlap(xp: Ops, a: Array, b: Array) -> Array:
    a, b = a[:, None], b[None]
    sides = xp.relu(xp.minimum(a[..., 2:], b[..., 2:]) - xp.maximum(a[..., :2], b[..., :2]))
    shared = sides[..., 0] * sides[..., 1]
    areas = [xp.abs((x[..., 2] - x[..., 0]) * (x[..., 3] - x[..., 1])) for x in (a, b)]
    return shared / (areas[0] + areas[1] - shared + 1e-3)


def alpha_blend(xp: Ops, top: Array, below: Array) -> Array:
    alpha = xp.cast(top[..., 3:], xp.int32)
    return xp.cast((top[..., :3] * alpha + below * (255 - alpha) + 127) // 255, xp.uint8)


def to_pixels(xp: Ops, x: Array) -> Array:
    return xp.cast(xp.clamp(xp.round(x), 0, 255), xp.uint8)


def pixel_levels(xp: Ops, x: Array, gain: Array, offset: Array) -> Array:
    return to_pixels(xp, x * gain + offset)


def rgb_to_ycbcr(xp: Ops, x: Array) -> Array:
    r, g, b = (xp.cast(x[..., channel], xp.wide) for channel in range(3))
    y = 0.299 * r + 0.587 * g + 0.114 * b
    return to_pixels(xp, xp.stack([y, 128 + 0.564 * (b - y), 128 + 0.713 * (r - y)], -1))


def rms_norm_bf16(xp: Ops, half: Array, weight: Array) -> Array:
    x = xp.cast(half, xp.wide)
    return xp.cast(x * xp.rsqrt(xp.mean(x * x, -1, True) + 1e-5), half.dtype) * weight


def cross_entropy(xp: Ops, logits: Array, labels: Array) -> Array:
    top = xp.amax(logits, -1, True)
    log_total = top + xp.log(xp.sum(xp.exp(logits - top), -1, True))
    return (log_total - xp.gather(logits, 1, xp.cast(labels, xp.index))).mean()


def logistic_loss(xp: Ops, x: Array, target: Array) -> Array:
    return (xp.relu(x) - x * target + xp.log1p(xp.exp(-xp.abs(x)))).mean()


def huber(xp: Ops, a: Array, b: Array) -> Array:
    d = xp.abs(a - b)
    return xp.where(d < 1, 0.5 * d * d, d - 0.5).mean()


softmax_10 = softmax_32000 = softmax


def batch_norm_stats(xp: Ops, x: Array) -> tuple[Array, Array]:
    average = xp.mean(x, (0, 2, 3), True)
    return average, xp.mean(xp.square(x - average), (0, 2, 3), True)


def padded_laplacian(xp: Ops, u: Array) -> Array:
    p = xp.zero_border(u)
    return p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * u


def cat_affine(xp: Ops, a: Array, b: Array, weight: Array, bias: Array) -> Array:
    return xp.relu(xp.concatenate([a, b], 1) * weight + bias)


def embedding(xp: Ops, table: Array, tokens: Array) -> Array:
    return xp.index_select(table, 0, xp.cast(tokens, xp.index)) * 32


def cumsum(xp: Ops, x: Array) -> Array:
    return xp.cumsum(x, -1)


def transpose(xp: Ops, x: Array) -> Array:
    return xp.contiguous(x.T)
