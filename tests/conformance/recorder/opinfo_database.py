"""PyTorch's database of operators and their samples."""

import sys
import types
import unittest

# The database imports this package, and needs none of it.
sys.modules["expecttest"] = types.ModuleType("expecttest")
vars(sys.modules["expecttest"]).update(TestCase=unittest.TestCase)

from torch.testing._internal import common_utils  # noqa: E402
from torch.testing._internal.common_methods_invocations import op_db  # noqa: E402
from torch.testing._internal.opinfo.core import BinaryUfuncInfo, OpInfo, SampleInput  # noqa: E402

__all__ = ["BinaryUfuncInfo", "OpInfo", "SampleInput", "common_utils", "op_db"]
