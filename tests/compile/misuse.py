"""Each misuse gives one short error that names the way out: misuse.py COMPILER [FLAG...]"""

import subprocess
import sys

MOST_LINES = 20
MISUSES = {
    "auto row = x[0]; row = x[1] * 2;": "Use view.copy_(x) to write",
    "auto row = x[0]; row = x[1];": "declare a Tensor to rebind",
    "auto e = x + 1; e = e * 2;": "declare the variable as Tensor",
    "auto e = x + 1; e = x + 2;": "declare the variable as Tensor",
    "auto a = x.t().accessor<float, 2>();": "Keep the Tensor in a variable",
    "stddev(x, 0, true);": "the correction, not keepdim",
    "auto s = x.clone().span<float>();": "Keep the Tensor in a variable",
}


def errors_for(statements):
    source = f"#include <sinter/sinter.hpp>\nvoid f(sinter::Tensor x) {{ {statements} }}\n"
    result = subprocess.run(
        [*sys.argv[1:], "-Werror=deprecated-declarations", "-xc++", "-"],
        input=source,
        text=True,
        capture_output=True,
    )
    return result.stderr if result.returncode else ""


def main():
    failed = False
    for statements, advice in MISUSES.items():
        errors = errors_for(statements)
        if advice not in errors or errors.count("\n") > MOST_LINES:
            print(f"{statements}\nshould say '{advice}' in {MOST_LINES} lines, but says:\n{errors}")
            failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main())
