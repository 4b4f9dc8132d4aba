"""Replays cases from stdin in PyTorch and prints the id of each one that fails."""

import json
import sys
import warnings
from typing import Any

import numpy as np
from torch import Tensor

import codec
from case import ERRORS
from codec import Json
from ops import GROUP, OPS
from tolerance import Expected


def _decode(x: Any, values: list[Tensor]) -> Any:
    if isinstance(x, list):
        return [_decode(item, values) for item in x]
    if isinstance(x, dict):
        for category in x.keys() & {"bool", "int", "float", "complex"}:
            return codec.decode_number(category, x[category])
        return values[x["t"]] if "t" in x else x
    return x


def passes(case: Json) -> bool:
    values = [codec.decode_input(j) for j in case["inputs"]]
    for step in case["steps"]:
        try:
            result = OPS[step["op"]](*_decode(step["args"], values))
        except ERRORS:
            if "raises" in step:
                continue
            return False
        if "raises" in step:
            return False
        if GROUP[step["op"]] != "write":
            outs = result if isinstance(result, tuple) else [result]
            if any(
                any(j.get(key, value) != value for key, value in codec.layout(t).items())
                for t, j in zip(outs, step["out"], strict=False)
            ):
                return False
            values += outs
    for check in case["checks"]:
        t = values[check["t"]]
        data = codec.decode_data(check["data"], t.dtype)
        want = Expected(data, check.get("ulp"), np.array(check.get("abs", 0.0)))
        if not want.matches(t.reshape(-1)).all():
            return False
    return True


def main() -> None:
    warnings.simplefilter("ignore")
    for case in map(json.loads, sys.stdin):
        if not passes(case):
            print(case["id"])


if __name__ == "__main__":
    main()
