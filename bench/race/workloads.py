"""Names, shapes, input ranges and tolerances of the workloads. formulas.py has their arithmetic.

Run as a program, it prints the list that bench_throughput is built from.
"""

from __future__ import annotations

from dataclasses import dataclass

from protocol import Job, Spec

Arrays = dict[str, tuple[list[Spec], list[Spec]]]  # each workload's inputs and outputs

# A result y passes when |y - reference| <= tolerance * (|reference| + mean |reference|).
DEFAULT_TOLERANCE = 2e-5
TOLERANCE = {
    "haversine": 1e-11,
    **dict.fromkeys(["swiglu_bf16", "rms_norm_bf16"], 2e-2),
    **dict.fromkeys(
        ["mse", "huber", "logistic_loss", "batch_norm_stats"], 1e-3
    ),  # long float32 sums
    **dict.fromkeys(["pixel_levels", "rgb_to_ycbcr"], 1e-2),  # a tie may round the other way
}


@dataclass(frozen=True)
class Size:
    threads: int
    n: int  # length of a flat array
    rows: int = 0  # rows of 1024
    side: int = 0  # side of a square; no power of two, which would alias in the cache
    image: tuple[int, int] = (0, 0)


SIZES = {
    "cache": Size(1, 64_000, 64, 250, (120, 180)),
    "memory": Size(1, 8_000_000, 8000, 2830, (1440, 1920)),
    "memory2": Size(2, 8_000_000, 8000, 2830, (1440, 1920)),
    "n16": Size(1, 16),
    "n1024": Size(1, 1024),
}
THROUGHPUT_SIZES = ["cache", "memory", "memory2"]
LATENCY_SIZES = ["n16", "n1024"]  # in no geometric mean


def f32(shape: tuple[int, ...], lo: float = -1, hi: float = 1) -> Spec:
    return Spec("f32", shape, lo, hi)


def standard(size: Size) -> Arrays:
    n, rows, square = (size.n,), (size.rows, 1024), (size.side, size.side)
    flat, matrix, row, scalar = f32(n), f32(rows), f32((1024,)), f32(())
    price, years = f32(n, 50, 150), f32(n, 0.25, 2)
    lat, lon = Spec("f64", n, -90, 90), Spec("f64", n, -180, 180)
    pixels, chw = Spec("u8", (*size.image, 3), 0, 256), f32((3, *size.image))
    half = Spec("bf16", n, -4, 4)
    return {
        "triad": ([flat] * 3, [flat]),
        "horner": ([flat], [flat]),
        "gelu": ([f32(n, -4, 4)], [flat]),
        "black_scholes": ([price, price, years], [flat]),
        "haversine": ([lat, lon, lat, lon], [lat]),
        "adam": ([flat, f32(n, -0.1, 0.1), f32(n, 0.001, 0.01), flat], []),
        "image_chw": ([pixels, f32((3,), 0.4, 0.5), f32((3,), 0.2, 0.3)], [chw]),
        "add_transposed": ([f32(square)] * 2, [f32(square)]),
        "bias_relu": ([matrix, row], [matrix]),
        "jacobi": ([f32((size.side + 2, size.side + 2))], [f32(square)]),
        "swiglu_bf16": ([half, half], [half]),
        "softmax": ([f32(rows, -4, 4)], [matrix]),
        "layer_norm": ([f32(rows, -1, 3), f32((1024,), 0.5, 1.5), row], [matrix]),
        "mse": ([flat, flat], [scalar]),
        "column_dot": ([matrix, matrix], [row]),
        "nearest_centroid": ([f32((size.n // 3, 3)), f32((16, 3))], [f32((size.n // 3,))]),
    }


def further(size: Size) -> Arrays:
    """Indices come as floats, which the formula truncates."""
    n, rows, square = (size.n,), (size.rows, 1024), f32((size.side, size.side))
    flat, gate, matrix, row, scalar = f32(n), f32(n, -4, 4), f32(rows), f32((1024,)), f32(())
    points, per_point = f32((size.side, 3)), f32((size.side,))
    pixels, half = Spec("u8", (*size.image, 3), 0, 256), Spec("bf16", rows, -4, 4)
    narrow, wide = f32((size.n // 10, 10), -4, 4), f32((size.n // 32_000, 32_000), -4, 4)
    nchw, per_channel = f32((size.rows // 32, 32, 32, 32), -1, 3), f32((1, 32, 1, 1))
    return {
        "lstm_cell": ([gate] * 4 + [flat], [flat] * 2),
        "distance_sum": ([points] * 2, [per_point]),
        "distance_min": ([points] * 2, [per_point]),
        "kmeans_assign": ([f32((size.n // 8, 8)), f32((16, 8))], [Spec("u8", (size.n // 8,))]),
        "kmeans_assign_32": (
            [f32((size.n // 32, 32)), f32((16, 32))],
            [Spec("u8", (size.n // 32,))],
        ),
        "gravity": ([points, f32((size.side,), 0.5, 1.5)], [points]),
        "box_overlap": ([f32((size.side, 4))] * 2, [square]),
        "alpha_blend": ([Spec("u8", (*size.image, 4), 0, 256), pixels], [pixels]),
        "pixel_levels": ([pixels, f32((3,), 0.8, 1.4), f32((3,), -20, 20)], [pixels]),
        "rgb_to_ycbcr": ([pixels], [pixels]),
        "rms_norm_bf16": ([half, Spec("bf16", (1024,), 0.5, 1.5)], [half]),
        "cross_entropy": ([f32(rows, -4, 4), f32((size.rows, 1), 0, 1024)], [scalar]),
        "logistic_loss": ([gate, f32(n, 0, 1)], [scalar]),
        "huber": ([flat, flat], [scalar]),
        "softmax_10": ([narrow], [narrow]),
        "softmax_32000": ([wide], [wide]),
        "batch_norm_stats": ([nchw], [per_channel] * 2),
        "padded_laplacian": ([square], [square]),
        "cat_affine": ([f32((size.rows, 768)), f32((size.rows, 256)), row, row], [matrix]),
        "embedding": ([matrix, f32((size.rows,), 0, size.rows)], [matrix]),
        "cumsum": ([f32(rows, 0, 1)], [matrix]),
        "transpose": ([square], [square]),
    }


def arrays(size: Size) -> Arrays:
    flat = f32((size.n,))
    others: Arrays = {"three_ops": ([flat] * 3, [flat]), "randn": ([], [flat])}
    return standard(size) | further(size) | others


# Each set has a geometric mean of its own. Random numbers have no reference, so are not raced.
SETS = {"standard": list(standard(SIZES["cache"])), "further": list(further(SIZES["cache"]))}
THROUGHPUT_WORKLOADS = [name for names in SETS.values() for name in names]
LATENCY_WORKLOADS = ["triad", "three_ops"]


def make_job(name: str, size: str, seconds: float = 0) -> Job:
    return Job(name, seconds, *arrays(SIZES[size])[name])


if __name__ == "__main__":
    for name in [*THROUGHPUT_WORKLOADS, "randn"]:
        for size in THROUGHPUT_SIZES:
            print(f'{{"{size}", {SIZES[size].threads}, "{make_job(name, size).format()}"}},')
