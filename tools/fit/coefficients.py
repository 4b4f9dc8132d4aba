"""Prints src/math/coefficients.hpp. It needs mpmath.

python3 tools/fit/coefficients.py | clang-format-19 --assume-filename=a.hpp
"""

import re
from dataclasses import dataclass
from itertools import zip_longest

from minimax import Function, Real, minimax, mp, rounded

HALF_LN2 = 0.3468
NEAR_ONE = (-0.2929, 0.4143)  # sqrt(1/2) - 1 to sqrt(2) - 1
LOG_RATIO = 0.17158  # the largest f / (2 + f) there


@dataclass(frozen=True)
class Precision:
    """Prints the members of one specialization of Fit."""

    name: str
    bits: int
    suffix: str

    def pick(self, for_float: Real, for_double: Real) -> Real:
        return for_float if self.name == "float" else for_double

    def literals(self, values: list[Real]) -> str:
        texts = (re.sub(r"\.?0*p", "p", float(rounded(v, self.bits)).hex()) for v in values)
        return ", ".join(text + self.suffix for text in texts)

    def constant(self, name: str, value: Real) -> None:
        print(f"static constexpr {self.name} {name} = {self.literals([value])};")

    def array(self, name: str, values: list[Real]) -> None:
        print(f"static constexpr {self.name} {name}[] = {{{self.literals(values)}}};")

    def fit(
        self,
        name: str,
        what: str,
        function: Function,
        weight: Function,
        span: tuple[Real, Real],
        count: int,
    ) -> None:
        terms, error = minimax(function, weight, span, count, self.bits)
        describe(what, error)
        self.array(name, terms)

    def fit_even(
        self, name: str, what: str, function: Function, weight: Function, reach: Real, count: int
    ) -> None:
        """A polynomial in x^2."""
        self.fit(
            name,
            f"{what}, in x^2",
            lambda square: function(mp.sqrt(square)),
            lambda square: weight(mp.sqrt(square)),
            (0, reach**2),
            count,
        )

    def fit_odd(self, name: str, what: str, function: Function, reach: Real, count: int) -> None:
        """What follows the first term of x + x^3 (...), for the least relative error."""
        self.fit_even(
            name,
            f"({what} - x) / x^3",
            lambda x: (function(x) - x) / x**3,
            lambda x: x**3 / function(x),
            reach,
            count,
        )


def describe(what: str, error: Real) -> None:
    print(f"/// {what}; error 2^{float(mp.log(error, 2)):.1f}")


def exp_rest(x: Real) -> Real:
    return (mp.expm1(x) - x) / x**2


def fit_exp2(p: Precision, name: str, count: int) -> None:
    p.fit(name, "(2^x - 1) / x", lambda x: (2**x - 1) / x, lambda x: x / 2**x, (-0.5, 0.5), count)


def exponentials(p: Precision) -> None:
    span, what = (-HALF_LN2, HALF_LN2), "(exp(x) - 1 - x) / x^2"
    p.fit("kExp", what, exp_rest, lambda x: x**2 / mp.exp(x), span, p.pick(5, 10))
    p.fit("kExpm1", what, exp_rest, lambda x: x**2 / mp.expm1(x), span, p.pick(5, 11))
    fit_exp2(p, "kExp2", p.pick(6, 11))
    p.fit_odd("kSinh", "sinh(x)", mp.sinh, HALF_LN2, p.pick(2, 5))
    for name, what, function, reach, count in [
        ("kCosh", "cosh(x)", mp.cosh, HALF_LN2, p.pick(3, 5)),
        ("kCoth", "x coth(x)", lambda x: x * mp.coth(x), HALF_LN2 / 2, p.pick(2, 5)),
    ]:
        p.fit_even(name, f"({what} - 1) / x^2", after_one(function), lambda x: x**2, reach, count)


def after_one(function: Function) -> Function:
    return lambda x: (function(x) - 1) / x**2


def single_logarithm(p: Precision) -> None:
    p.fit(
        "kLog",
        "(log(1 + x) - x) / x^2",
        lambda x: (mp.log1p(x) - x) / x**2,
        lambda x: x**2 / mp.log1p(x),
        NEAR_ONE,
        8,
    )


def double_logarithms(p: Precision) -> None:
    p.fit_even(
        "kLog",
        "2 (atanh(x) - x) / x^3",
        lambda x: 2 * (mp.atanh(x) - x) / x**3,
        lambda x: x**2 / 2,
        LOG_RATIO,
        7,
    )
    p.fit_even(
        "kWideLog",
        "(2 atanh(x / 2) - x - x^3 / 12) / x^5",
        lambda x: (2 * mp.atanh(x / 2) - x - x**3 / 12) / x**5,
        lambda x: x**4,
        2 * LOG_RATIO,
        7,
    )
    p.fit(
        "kShortLog2",
        "log2(1 + x) / x",
        lambda x: mp.log(1 + x, 2) / x,
        lambda x: x / mp.log(1 + x, 2),
        NEAR_ONE,
        11,
    )


def tangent_fraction(last: int) -> tuple[list[int], list[int]]:
    """tan(x) / x = 1 / (1 - x^2 / (3 - x^2 / (5 - ... last))) as two polynomials in x^2."""
    above, below = [1], [last]
    for odd in range(last - 2, 0, -2):
        pairs = zip_longest(below, [0, *above], fillvalue=0)
        above, below = below, [odd * b - a for b, a in pairs]
    return above, below


def sine(p: Precision) -> None:
    """Rounding errors reach 1.25 places at the crest, so it is lowered to keep results within 1.

    The dip and the first term come from a search for a pair with which no argument near pi/2 gives
    more than 1, and pi/2 itself gives 1.
    """
    dip = mp.ldexp(p.pick(0.1, 0.28), -p.bits)
    first = float.fromhex(p.pick("-0x1.55554cp-3", "-0x1.5555555555558p-3"))

    def rest(square: Real) -> Real:
        x = mp.sqrt(square)
        return (mp.sin(x) * (1 - dip * (2 * x / mp.pi) ** 8) - x - first * x**3) / x**5

    span = (0, p.pick(1.596, 1.5712) ** 2)  # the reduction can overshoot pi/2
    terms, error = minimax(rest, lambda z: z**2.5 / mp.sin(mp.sqrt(z)), span, p.pick(3, 7), p.bits)
    describe("(sin(x) - x) / x^3, in x^2", error)
    p.array("kSin", [first, *terms])


def trigonometry(p: Precision) -> None:
    first = rounded(mp.pi(), p.bits, "d")
    second = rounded(mp.pi - first, p.bits, "d")
    p.array("kPiParts", [first, second, mp.pi - first - second])

    sine(p)
    print("/// tan(x) = (x + x^3 above) / (1 + x^2 below), both in x^2")
    fraction = tangent_fraction(p.pick(9, 17))
    for name, terms in zip(["kTanAbove", "kTanBelow"], fraction, strict=True):
        p.array(name, [mp.mpf(term) / terms[0] for term in terms[1:]])
    p.fit_odd("kAsin", "asin(x)", mp.asin, 0.5, p.pick(5, 12))
    p.fit_odd("kAtan", "atan(x)", mp.atan, 1, p.pick(8, 19))


def single_erf(p: Precision) -> None:
    step = mp.mpf(17) / 32
    reach = step / 2 + 1e-6

    def piece(k: int) -> tuple[list[Real], Real]:
        def erf(x: Real) -> Real:
            return mp.erf(k * step + x)

        if k > 0:
            return minimax(erf, lambda x: 1 / erf(x), (-reach, reach), 7, p.bits)
        terms, error = minimax(lambda x: erf(x) / x, lambda x: x / erf(x), (0, reach), 6, p.bits)
        return [0, *terms], error

    pieces, errors = zip(*map(piece, range(8)), strict=True)
    p.constant("kErfStep", step)
    describe("[power][k]: erf(k kErfStep + x)", max(errors))
    rows = "".join(f"{{{p.literals(list(row))}}}," for row in zip(*pieces, strict=True))
    print(f"static constexpr float kErfPieces[][8] = {{{rows}}};")


def double_erf(p: Precision) -> None:
    p.fit_even("kErf", "erf(x) / x - 1", lambda x: mp.erf(x) / x - 1, lambda _: 1, 1, 12)
    p.fit(
        "kErfTail",
        "log(erfc(1 + x))",
        lambda x: mp.log(mp.erfc(1 + x)),
        lambda x: mp.erfc(1 + x) + 2**-45,
        (0, 5),
        17,
    )


def erfc(p: Precision) -> None:
    pole, limit = p.pick(2, 4), p.pick(10.25, 27.32)

    def excess(centred: Real) -> Real:
        v = centred + 0.5
        x = pole * v / (1 - v)
        return ((1 + 2 * x) * mp.exp(x**2) * mp.erfc(x) - 1) / v

    p.constant("kErfcPole", pole)
    p.fit(
        "kErfc",
        "((1 + 2x) exp(x^2) erfc(x) - 1) / v, in v - 1/2, for v = x / (x + kErfcPole)",
        excess,
        lambda centred: centred + 0.5,
        (-0.5, limit / (limit + pole) - 0.5),
        p.pick(10, 22),
    )


def gamma(p: Precision) -> None:
    def stirling(x: Real) -> Real:
        y = 1 / x
        return y * (mp.loggamma(y) - (y - 0.5) * mp.log(y) + y - mp.log(2 * mp.pi) / 2)

    what = "lgamma(2 + x) / x"
    p.fit("kLgamma", what, lambda x: mp.loggamma(2 + x) / x, lambda _: 1, (-0.75, 0.5), 22)
    what = "the rest of Stirling's series for lgamma(1 / x), over x"
    p.fit_even("kStirling", what, stirling, lambda x: x, 1 / 6.5, 6)
    p.fit_odd("kSinPi", "sin(pi x) / pi", lambda x: mp.sinpi(x) / mp.pi, 0.5, 8)


def inverse_erf(p: Precision) -> None:
    def ratio(w: Real) -> Real:
        x = mp.sqrt(-mp.expm1(-w))
        return mp.erfinv(x) / x

    def near(t: Real) -> Real:
        return ratio(t + 2)

    def far(t: Real) -> Real:
        return ratio((t + middle) ** 2)

    what, middle = "erfinv(x) / x, with w = -log(1 - x^2)", p.pick(3, 4)
    p.fit("kErfinv", f"{what}, in w - 2", near, lambda t: 1 / near(t), (-2, 2), p.pick(9, 19))
    span = (2 - middle, middle - 1.99)
    p.fit(
        "kErfinvTail",
        f"{what}, in sqrt(w) - {middle}",
        far,
        lambda t: 1 / far(t),
        span,
        p.pick(11, 32),
    )


def bessel(p: Precision) -> None:
    def scaled(t: Real) -> Real:
        x = 1 / (t + 1 / mp.mpf(16))
        return mp.besseli(0, x) * mp.exp(-x) * mp.sqrt(x)

    def i0(x: Real) -> Real:
        return mp.besseli(0, x)

    p.fit_even("kI0", "(I0(x) - 1) / x^2", after_one(i0), lambda x: x**2 / i0(x), 8, p.pick(9, 15))
    what = "I0(x) exp(-x) sqrt(x), in 1 / x - 1 / 16"
    p.fit("kI0Tail", what, scaled, lambda t: 1 / scaled(t), (-1 / 16, 1 / 16), p.pick(6, 23))


def two_over_pi(count: int) -> None:
    with mp.workprec(64 * (count + 1)):
        words = [int(mp.ldexp(2 / mp.pi, 64 * i)) % 2**64 for i in range(count)]
    print("/// The binary digits of 2 / pi. The point is after the first word.")
    literals = ", ".join(f"{word:#018x}" for word in words)
    print(f"inline constexpr uint64_t kTwoOverPi[] = {{{literals}}};")


def main() -> None:
    print("// Generated by tools/fit/coefficients.py. Polynomials start with the constant term.")
    print("// An error is what the fit adds to its function's result, before any rounding.")
    print("#pragma once\n\n#include <cstdint>\n\nnamespace sinter::math {\n")
    print("template <class T>\nstruct Fit;\n")

    single = Precision("float", 24, "F")
    print("template <>\nstruct Fit<float> {")
    for family in [exponentials, single_logarithm, trigonometry, single_erf, erfc]:
        family(single)
    inverse_erf(single)
    bessel(single)
    print("};\n")

    double = Precision("double", 53, "")
    print("template <>\nstruct Fit<double> {")
    for family in [exponentials, double_logarithms, trigonometry, double_erf, erfc, gamma]:
        family(double)
    fit_exp2(double, "kShortExp2", 6)
    inverse_erf(double)
    bessel(double)
    print("};\n")

    two_over_pi(20)
    print("\n}  // namespace sinter::math")


if __name__ == "__main__":
    main()
