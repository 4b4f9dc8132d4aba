#!/usr/bin/env python3
"""Runs clang-tidy on every source file of a configured build: tools/tidy.py BUILD [PATH...]

Most of clang-tidy's time goes to headers, so files with the same flags are joined and checked as
one. A file that does not compile in that company, say because two files have a private function
of one name, is checked again in the next round, and at worst alone.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOST_FILES = 24
INCLUDE = re.compile(r'#include (<[^>]+(?<!\.def)>|"[^"]+\.hpp")')
ENTRY_POINT = re.compile(r"\b(main|LLVMFuzzerTestOneInput)(?=\()")
FINDING = re.compile(r"^(?=\S+:\d+:\d+: (?:fatal )?error: |error: )", re.MULTILINE)
SHAPES_THE_CODE = ("-D", "-I", "-isystem", "-std=", "-m", "-fopenmp")


@dataclass
class Batch:
    flags: tuple[str, ...]
    files: list[Path]


def flags_of(command: str) -> tuple[str, ...]:
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return tuple(word for word in words if word.startswith(SHAPES_THE_CODE))


def batches_in(build: Path, wanted: list[Path]) -> list[Batch]:
    flags_by_file: dict[Path, tuple[str, ...]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        if not file.is_relative_to(build) and any(file.is_relative_to(path) for path in wanted):
            flags_by_file.setdefault(file, flags_of(entry["command"]))
    groups: dict[tuple[tuple[str, ...], str], list[Path]] = defaultdict(list)
    for file, flags in sorted(flags_by_file.items()):
        groups[flags, file.relative_to(ROOT).parts[0]].append(file)
    return [
        Batch(flags, files[start : start + MOST_FILES])
        for (flags, _), files in groups.items()
        for start in range(0, len(files), MOST_FILES)
    ]


def join(files: list[Path]) -> tuple[str, list[tuple[Path, int]]]:
    """The files as one text, and where each of its lines came from."""
    lines, origins = [], []
    included: set[str] = set()
    for index, file in enumerate(files):
        own = set()
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if include := INCLUDE.match(line):
                beside = file.parent / include[1].strip('"')
                name = f'"{beside}"' if beside.is_file() else include[1]
                line = "" if name in included else f"#include {name}"
                own.add(name)
            lines.append(ENTRY_POINT.sub(rf"\1_{index}", line) if index else line)
            origins.append((file, number))
        included |= own
    return "\n".join(lines) + "\n", origins


def clang_tidy(file: Path, flags: tuple[str, ...]) -> list[str]:
    command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT}/.clang-tidy", str(file), "--"]
    result = subprocess.run(
        [*command, *flags, "-w", "-ferror-limit=0"], capture_output=True, text=True, check=False
    )
    findings = [text for text in FINDING.split(result.stdout) if text.strip()]
    return findings if findings or result.returncode == 0 else [result.stderr]


def check_together(batch: Batch) -> tuple[list[str], list[Path]]:
    """The findings, and the files that did not compile among the others."""
    text, origins = join(batch.files)
    folders = tuple(f"-iquote{folder}" for folder in {file.parent for file in batch.files})
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.write(text)
        joined.flush()
        reports = clang_tidy(Path(joined.name), batch.flags + folders)
    place = re.compile(re.escape(joined.name) + r":(\d+)")

    def last_file_in(report: str) -> Path:
        return origins[max((int(line) for line in place.findall(report)), default=1) - 1][0]

    clashing = {last_file_in(report) for report in reports if "[clang-diagnostic-" in report}
    findings = [
        place.sub(lambda match: "{}:{}".format(*origins[int(match[1]) - 1]), report)
        for report in reports
        if "[clang-diagnostic-" not in report
        and not (place.search(report) and last_file_in(report) in clashing)
    ]
    return findings, [file for file in batch.files if file in clashing]


def check(batch: Batch) -> list[str]:
    if len(batch.files) <= 1:
        return [finding for file in batch.files for finding in clang_tidy(file, batch.flags)]
    findings, again = check_together(batch)
    if again[:1] == batch.files[:1]:
        findings += clang_tidy(again.pop(0), batch.flags)
    return findings + check(Batch(batch.flags, again))


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    build, *wanted = (Path(argument).resolve() for argument in sys.argv[1:])
    batches = sorted(batches_in(build, wanted or [ROOT]), key=lambda batch: -len(batch.files))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = {finding for found in pool.map(check, batches) for finding in found}
    sys.stdout.writelines(sorted(findings))
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
