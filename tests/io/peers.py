"""Compares sinter's files and printing with NumPy, safetensors, ml_dtypes and PyTorch.

peers.py fixtures       rewrite fixtures/, which the C++ tests read
peers.py check RESAVE   pass arrays through the program RESAVE (build/bin/resave) and compare
"""

import itertools
import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import safetensors.torch
import torch

FIXTURES = Path(__file__).parent / "fixtures"
DTYPES = {
    "Bool": "bool",
    "UInt8": "uint8",
    "Int8": "int8",
    "Int16": "int16",
    "Int32": "int32",
    "Int64": "int64",
    "Float16": "float16",
    "BFloat16": "bfloat16",
    "Float32": "float32",
    "Float64": "float64",
    "Complex64": "complex64",
    "Complex128": "complex128",
    "UInt16": "uint16",
    "UInt32": "uint32",
    "UInt64": "uint64",
}


def to_numpy(t):
    if t.dtype == torch.bfloat16:
        return t.view(torch.int16).numpy().view(ml_dtypes.bfloat16)
    return t.numpy()


def of_every_dtype(values):
    return {name: values.to(getattr(torch, dtype)) for name, dtype in DTYPES.items()}


def without_complex128(tensors):
    return {name: t for name, t in tensors.items() if t.dtype != torch.complex128}


def printing_cases():
    torch.manual_seed(0)
    nan, inf = float("nan"), float("inf")
    special = torch.tensor([nan, inf, -inf, 0.0, -0.0, 1.5])
    return [
        *of_every_dtype(torch.tensor([[0, 1, 2], [30, 40, 100]])).values(),
        torch.tensor(3.25),
        torch.tensor(-7),
        torch.tensor(1 - 2j),
        torch.zeros(3),
        special,
        special.floor(),
        special * 1e9,
        torch.tensor([1e-5, 1.0]),
        torch.tensor([1.0, 1001.0]),
        torch.tensor([1e300, -1e-300], dtype=torch.float64),
        torch.tensor([2**64 - 1, 0], dtype=torch.uint64),
        torch.randn(30),
        torch.randn(2, 3, 4),
        torch.randn(2, 1, 2, 2).half(),
        torch.randn(3, 5, dtype=torch.complex64),
        torch.complex(special, special.flip(0)),
        *(torch.arange(n, dtype=torch.int32) + 10 for n in range(13, 20)),
        torch.arange(1000) % 3 == 0,
        torch.arange(1001),
        torch.arange(1200.0).view(30, 40).t(),
        torch.arange(1260).view(7, 6, 1, 30) / 8,
        torch.arange(1100).view(2, 550) * (1 + 0.5j),
        torch.empty(0),
        torch.empty(0, 3),
        torch.empty(2, 0, dtype=torch.int64),
    ]


def printed(t):
    text = repr(t)
    names = (name for name, dtype in DTYPES.items() if f"torch.{dtype})" in text)
    name = next(names, None)
    if name is None:
        return text
    # Our dtype names are shorter, so PyTorch's layout is asked again with them.
    body = "tensor(" + torch._tensor_str._tensor_str(t, 7)
    size = [f"size={tuple(t.shape)}"] if t.numel() == 0 and t.dim() != 1 else []
    return torch._tensor_str._add_suffixes(body, [*size, f"dtype={name}"], 7, False)


def write_mixed_archives():
    np.savez_compressed(
        FIXTURES / "mixed.npz",
        format=np.array(b"csr"),
        data=np.array([1.5, 2.5]),
        labels=np.array(["a", "bc", "é"]),
        objects=np.array([{}], dtype=object),
        days=np.array(["2020-01-01"], dtype="datetime64[D]"),
        table=np.zeros((4, 1), dtype=[("it's \"]", "<f4", (2,)), ("inner", [("n", "<i2")])]),
        shape=np.array([2, 3]),
    )
    with zipfile.ZipFile(FIXTURES / "mixed.npz", "a") as archive:
        archive.writestr(zipfile.ZipInfo("README.txt"), "Hi")
        archive.writestr(zipfile.ZipInfo("__MACOSX/._data.npy"), b"\0\5\26\7" + bytes(20))
    with zipfile.ZipFile(FIXTURES / "no_arrays.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("data.pkl"), "not an array")


def write_float8():
    """Without the safetensors package, which lacks some of the formats."""
    every_byte = torch.arange(256, dtype=torch.uint8).view(16, 16)
    header, data = {}, b""
    for name in ("e4m3fn", "e5m2", "e4m3fnuz", "e5m2fnuz", "e8m0fnu"):
        dtype = "F8_" + name.removesuffix("fn").removesuffix("fnu").upper()
        wanted = every_byte.view(getattr(torch, f"float8_{name}")).float()
        for key, kind, t in ((dtype, dtype, every_byte), (f"{dtype} wanted", "F32", wanted)):
            start, data = len(data), data + t.numpy().tobytes()
            header[key] = {"dtype": kind, "shape": [16, 16], "data_offsets": [start, len(data)]}
    text = json.dumps(header).encode()
    (FIXTURES / "float8.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + data)
    np.save(FIXTURES / "float8_e5m2.npy", every_byte.numpy().view(ml_dtypes.float8_e5m2))


def write_fixtures():
    write_mixed_archives()
    write_float8()
    typed = of_every_dtype(torch.tensor([[0, 1, 2], [3, 4, 100]]))
    arrays = {name: to_numpy(t) for name, t in typed.items()}
    np.savez_compressed(FIXTURES / "dtypes.npz", **arrays)
    swapped = {n: a.astype(a.dtype.newbyteorder(">")) for n, a in arrays.items() if n != "BFloat16"}
    np.savez_compressed(FIXTURES / "big_endian.npz", **swapped)
    safetensors.torch.save_file(
        without_complex128(typed), FIXTURES / "dtypes.safetensors", {"format": "pt"}
    )

    pair = {"p": np.array([1, 2], np.int32), "q": np.array([3.5])}
    np.savez(FIXTURES / "stored.npz", **pair)
    np.savez_compressed(FIXTURES / "deflated.npz", **pair)

    matrix = np.array([[1, 2, 3], [4, 5, 6]], np.int32)
    np.save(FIXTURES / "fortran.npy", matrix.T)
    np.save(FIXTURES / "scalar.npy", np.float64(2.5))
    np.save(FIXTURES / "wide_empty.npy", np.empty((0, 3_000_000_000), np.float32))
    np.save(FIXTURES / "bfloat16.npy", arrays["BFloat16"])
    for major in (1, 2, 3):
        with open(FIXTURES / f"version{major}.npy", "wb") as file:
            np.lib.format.write_array(file, matrix, version=(major, 0))

    cases = printing_cases()
    np.savez_compressed(
        FIXTURES / "printed.npz", **{f"{i:02}": to_numpy(t) for i, t in enumerate(cases)}
    )
    (FIXTURES / "printed.txt").write_text("".join(printed(t) + ";\n" for t in cases))


def check(resave):
    def same(got, wanted):
        assert got.shape == wanted.shape and got.dtype.itemsize == wanted.dtype.itemsize
        assert got.dtype == wanted.dtype or wanted.dtype == ml_dtypes.bfloat16
        assert got.tobytes() == wanted.tobytes()

    shapes = [(), (0,), (5,), (3, 0, 2), (70, 30), (2, 3, 4, 5)]
    tensors = {
        f"{name} {shape}/é": t
        for shape in shapes
        for name, t in of_every_dtype(torch.rand(shape) * 100).items()
    }
    arrays = {name: to_numpy(t) for name, t in tensors.items()}
    arrays |= {f"{name} transposed": array.T for name, array in arrays.items()}
    with tempfile.TemporaryDirectory() as folder:

        def through(suffix, save, *options):
            theirs, ours = f"{folder}/theirs{suffix}", f"{folder}/ours{suffix}"
            save(theirs)
            subprocess.run([resave, theirs, ours, *options], check=True)
            return ours

        for array in arrays.values():
            same(np.load(through(".npy", lambda path, a=array: np.save(path, a))), array)
        for savez, options in itertools.product([np.savez, np.savez_compressed], [[], ["deflate"]]):
            loaded = np.load(through(".npz", lambda path, f=savez: f(path, **arrays), *options))
            assert sorted(loaded) == sorted(arrays)
            for name, array in arrays.items():
                same(loaded[name], array)
        assert not list(np.load(through(".npz", np.savez)))

        tensors, metadata = without_complex128(tensors), {'a "key"': "line\nbreak"}
        ours = through(
            ".safetensors", lambda path: safetensors.torch.save_file(tensors, path, metadata)
        )
        with safetensors.safe_open(ours, "pt") as file:
            assert file.metadata() == metadata and sorted(file.keys()) == sorted(tensors)
            for name, t in tensors.items():
                same(to_numpy(file.get_tensor(name)), to_numpy(t))
    print(f"{len(arrays)} arrays in .npy and .npz, and {len(tensors)} in .safetensors, are equal")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["fixtures"]:
            write_fixtures()
        case ["check", program]:
            check(program)
        case _:
            sys.exit(__doc__)
