"""Writes docs/reference.md from the public headers: api_reference.py [--check LIBRARY] COMPILER

The compiler's preprocessor expands the rows of the .def files. With --check, it only says whether
the page is current, and whether it has every function that the library exports.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADERS, PAGE = ROOT / "include" / "sinter", ROOT / "docs" / "reference.md"
INTRODUCTION = """<!-- Run `python3 tools/api_reference.py c++` to write this page. -->
# Reference

Every public function and type, with what its header says of it. The other pages of the
[manual](../README.md#the-manual) explain them with examples.

A function of `namespace sinter` whose first parameter is `TensorArg x` is a method too, and so is
each that returns an `Expression`: `sum(x, 0)` is `x.sum(0)`. A `TensorArg` takes a tensor or an
expression, and an `IntList` one integer or a list. A one-letter type is a template parameter.
"""
# A line marker, a comment, a literal, or a run of what has no meaning here.
TOKEN = re.compile(r"""(?m)^# \d+ ".*|//.*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'.'|[^(){};/"'\n]+|.|\n""")
WIDTH = 100
SIMPLER = [
    (r"\[\[.*?\]\]|__attribute__\(\(.*?\)\)\)", ""),
    (r"^template ?<(?:[^<>]|<[^<>]*>)*>", ""),
    (r"^requires( detail::Operands<.*?>|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))", ""),
    (r"^requires requires.*\}", ""),
    (r"detail::ExpressionOf<.*?>|Expression<detail::.*?\)>", "Expression"),
    (r"\b(inline|constexpr|friend|noexcept)\b|detail::", ""),
    (r"(?<=\)) : .*|(?<=[(<]) (?=\w)| (?=[,)]|&&? \w)|,(?= \})", ""),
    (r"operator (\W+?) ?\(", r"operator\1("),
]


@dataclass
class Scope:
    is_class: bool
    is_public: bool


def preprocessed(compiler: str) -> str:
    """All public headers, without the standard library's and others'."""
    with tempfile.TemporaryDirectory() as folder:
        for path in HEADERS.rglob("*.*"):
            copy = Path(folder, path.relative_to(HEADERS))
            copy.parent.mkdir(exist_ok=True)
            copy.write_text(re.sub(r"(?m)^#include <.*", "", path.read_text()))
        names = ["sinter.hpp", *sorted(path.name for path in HEADERS.glob("*.hpp"))]
        source = "".join(f'#include "{name}"\n' for name in names)
        command = [compiler, "-E", "-C", "-std=c++20", "-nostdinc", "-iquote.", "-xc++", "-"]
        return subprocess.check_output(command, input=source, cwd=folder, text=True)


def tidy(declaration: str) -> str:
    """Without what only the compiler needs, and spaced as in the headers."""
    text = " ".join(declaration.split())
    arity = re.search(r"Operands<(\d), T\.\.\.>", text)
    for pattern, replacement in SIMPLER:
        text = " ".join(re.sub(pattern, replacement, text).split())
    return text.replace("T&&... operands", ", ".join("abcd"[: int(arity[1])])) if arity else text


def wrapped(text: str, indent: str) -> list[str]:
    """Broken after commas."""
    lines = [indent]
    for piece in re.findall(r"(?:\{[^{}]{,12}\}|[^,])+,?", text):
        if len(lines[-1] + piece) > WIDTH and lines[-1].strip():
            lines.append(indent + "   ")
        lines[-1] += piece
    return lines


class Reader:
    """Goes through the preprocessor's output, and collects the lines of each header."""

    def __init__(self, text: str) -> None:
        self.tokens = (match[0] for match in TOKEN.finditer(text))
        self.lines: dict[str, list[str]] = defaultdict(list)
        self.header, self.is_in_rows = "", False
        self.scopes: list[Scope] = []
        self.pending, self.comments = "", list[str]()
        for token in self.tokens:
            self.take(token)

    def take(self, token: str) -> None:
        if token.startswith("# "):
            name = token.split('"')[1].removeprefix("./")
            self.is_in_rows = name.endswith(".def")
            if name.endswith(".hpp"):
                self.header = re.sub(r"[^/]+/\.\./", "", name)
        elif token.startswith("///<"):
            if self.is_shown() and not self.pending.strip():
                self.lines[self.header][-1] += f"  // {token[4:].strip()}"
        elif token.startswith("// clang-format off"):
            self.comments = []  # those before it are about the rows
        elif token.startswith("//"):
            if (
                self.is_shown()
                and not re.match(r"// (clang-format|namespace)", token)
                and self.starts_line()
            ):
                self.comments.append(token.lstrip("/").strip())
        elif token == "(":
            self.pending += token + self.up_to(")")
        elif token == "{":
            self.open()
        elif token == "}":
            self.close()
        elif token == ";":
            self.declare()
        elif not token.startswith("/*"):
            self.pending += token
            if label := re.fullmatch(r"\s*(public|protected|private):\s*", self.pending):
                self.scopes[-1].is_public, self.pending = label[1] == "public", ""

    def starts_line(self) -> bool:
        return bool(re.search(r"\n *$", self.pending))

    def up_to(self, closing: str) -> str:
        text, depth = "", 1
        for token in self.tokens:
            depth += (token == "({"[closing == "}"]) - (token == closing)
            text += "" if token.startswith(("//", "/*", "# ")) else token
            if depth == 0:
                break
        return text

    def is_shown(self) -> bool:
        """The rows are shown as functions, and not again as methods."""
        is_repeated = self.is_in_rows and any(scope.is_class for scope in self.scopes)
        return (
            bool(self.scopes) and all(scope.is_public for scope in self.scopes) and not is_repeated
        )

    def show(self, text: str) -> None:
        indent = "  " * sum(scope.is_class for scope in self.scopes)
        if self.is_shown():
            lines = self.lines[self.header]
            lines += [""] * bool(self.comments and lines and not lines[-1].endswith("{"))
            lines += [f"{indent}// {comment}".rstrip() for comment in self.comments]
            lines += wrapped(text, indent)
        self.pending, self.comments = "", []

    def open(self) -> None:
        head = tidy(self.pending)
        if head.startswith("namespace"):
            self.scopes.append(Scope(False, "sinter" in head and "detail" not in self.pending))
            self.pending, self.comments = "", []
        elif re.match(r"(class|struct) [^(]*$", head):
            is_ours = bool(self.scopes) and "class detail::" not in self.pending
            self.scopes.append(Scope(False, is_ours))
            self.show(f"{head} {{")
            self.scopes.append(Scope(True, head.startswith("struct")))
        elif (
            re.search(r"\)[\w &]*$", head)
            and not self.pending[-1].isalnum()
            and not head.startswith("requires")
        ):
            self.up_to("}")
            self.declare()
        else:
            self.pending += "{" + self.up_to("}")

    def close(self) -> None:
        if self.scopes.pop().is_class:
            self.show("};")
            self.scopes.pop()

    def declare(self) -> None:
        text = tidy(self.pending)
        is_idle = re.search(
            r"= (delete|default)$|^(enum )?(class|struct) \w+$|^~|^$|\w::operator", text
        )
        if is_idle or re.search(r"friend (class|struct)|detail::Op op", self.pending):
            self.pending, self.comments = "", []
        else:
            self.show(text + ";")


def summary_of(header: str) -> str:
    """The comment that a header begins with."""
    comment = re.match(r"(//.*\n)*", (HEADERS / header).read_text())
    return re.sub(r"(?m)^// ?", "", comment[0] if comment else "")


def page(compiler: str) -> str:
    sections = (
        f"\n## `<sinter/{header}>`\n\n{summary_of(header)}\n```cpp excerpt\n"
        + "\n".join(lines)
        + "\n```\n"
        for header, lines in sorted(Reader(preprocessed(compiler)).lines.items())
    )
    return re.sub(r"\n\n\n", "\n\n", INTRODUCTION + "".join(sections))


def exported(library: str) -> Iterator[str]:
    """The names of the library's public functions."""
    symbols = subprocess.check_output(["nm", "-DC", "--defined-only", library], text=True)
    for name in re.findall(r"(?m)^\w+ T sinter::((?:\w+::)*\w+)(?:\[abi:\w+\])?\(", symbols):
        if not name.startswith("detail::"):
            yield name.rpartition("::")[2]


def is_private(name: str) -> bool:
    sections = re.findall(
        r"(?s) (?:private|protected):.*?\n};", "".join(map(Path.read_text, HEADERS.glob("*.hpp")))
    )
    return any(f" {name}(" in section for section in sections)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", metavar="LIBRARY")
    parser.add_argument("compiler")
    args = parser.parse_args()
    text = page(args.compiler)
    if not args.check:
        PAGE.write_text(text)
        return
    if PAGE.read_text() != text:
        sys.exit(f"{PAGE} is out of date; run this program without --check")
    rows = re.findall(r"(?m)^SINTER_OP\((\w+)", (HEADERS / "ops.def").read_text())
    names = {*exported(args.check), *rows}
    if missing := [
        n for n in sorted(names) if not re.search(rf"\b{n}\(", text) and not is_private(n)
    ]:
        sys.exit(f"{PAGE} lacks {', '.join(missing)}")
    print(f"{PAGE.name} has all {len(names)} names")


if __name__ == "__main__":
    main()
