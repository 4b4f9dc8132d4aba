"""Inference in small neural networks. Images are batch x height x width x channels."""

import math

import numpy as np
from registry import Array, Random, Results, program

SINGLE = 1e-4  # the tolerance for Float32


def normal(rng: Random, *shapes: tuple[int, ...]) -> tuple[Array, ...]:
    return tuple(rng.standard_normal(shape, dtype=np.float32) for shape in shapes)


def layers(rng: Random, *shapes: tuple[int, ...], biased: bool = True) -> list[Array]:
    """Weights of each shape that keep activations near 1, each followed by its bias."""
    arrays = []
    for shape in shapes:
        weights, bias = normal(rng, shape, shape[-1:])
        arrays.append(weights / math.sqrt(math.prod(shape[:-1])))
        if biased:
            arrays.append(bias)
    return arrays


def shares(scores: Array) -> Array:
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


def rectified(signal: Array) -> Array:
    return np.maximum(signal, 0)


def convolved(images: Array, taps: Array) -> Array:
    """Without padding, one output pixel at a time."""
    side, filters = taps.shape[0], taps.shape[3]
    batch, height, width, _ = images.shape
    maps = np.empty((batch, height - side + 1, width - side + 1, filters), images.dtype)
    for r in range(maps.shape[1]):
        for c in range(maps.shape[2]):
            window = images[:, r : r + side, c : c + side, :, None]
            maps[:, r, c] = (window * taps).sum((1, 2, 3))
    return maps


def standardized(maps: Array) -> Array:
    return (maps - maps.mean(0)) / np.sqrt(maps.std(0) + 1e-5)


@program(lambda rng: normal(rng, (32, 8, 256, 256)), SINGLE)
def softmax(scores: Array) -> Results:
    return (shares(scores),)


@program(
    lambda rng: (*normal(rng, (8, 3)), *layers(rng, (3, 30000), (30000, 2000), (2000, 2000))),
    SINGLE,
)
def mlp(signal: Array, *weights: Array) -> Results:
    signal = rectified(signal @ weights[0] + weights[1])
    signal = rectified(signal @ weights[2] + weights[3])
    return (shares(signal @ weights[4] + weights[5]),)


@program(lambda rng: (*normal(rng, (8, 64, 64, 3)), *layers(rng, (5, 5, 3, 8))), SINGLE)
def conv2d(images: Array, taps: Array, offset: Array) -> Results:
    return (convolved(images, taps) + offset,)


@program(
    lambda rng: (
        *normal(rng, (8, 28, 28, 64)),
        *layers(rng, (1, 1, 64, 16), (3, 3, 16, 16), (1, 1, 16, 64), biased=False),
    ),
    SINGLE,
)
def resnet(images: Array, narrow: Array, middle: Array, widen: Array) -> Results:
    """One bottleneck block."""
    batch, height, width, _ = images.shape
    framed = np.zeros((batch, height + 2, width + 2, narrow.shape[3]), images.dtype)
    framed[:, 1:-1, 1:-1] = convolved(images, narrow)
    signal = rectified(standardized(framed))
    signal = rectified(standardized(convolved(signal, middle)))
    return (rectified(standardized(convolved(signal, widen)) + images),)
