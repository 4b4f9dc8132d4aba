"""Checks that only src/os includes headers of the operating system."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
C_HEADER = re.compile(r"^#\s*include <(.+\.h|csignal)>", re.MULTILINE)
# Those of compilers and of the libraries that we use.
PORTABLE = re.compile(r"\w+intrin\.h|(arm_neon|cpuid|xxhash|zip)\.h|(fmt|llvm|oneapi|sanitizer)/")
SYSTEM_FILE = re.compile(r'"/(?:proc|sys)/[^"]*"')

sources = [
    path
    for folder in ("include", "jit", "src", "tools/command")
    for path in (ROOT / folder).rglob("*pp")
    if not path.is_relative_to(ROOT / "src/os")
]
assert sources
faults = [
    f"{path}: {name} belongs in src/os"
    for path in sources
    for text in [path.read_text()]
    for name in C_HEADER.findall(text) + SYSTEM_FILE.findall(text)
    if not PORTABLE.match(name)
]
sys.exit("\n".join(faults) or None)
