// Writes the manual's pages that follow from the code: op_reference [--check] DOCS_FOLDER
#include <cstdio>
#include <fstream>
#include <iterator>
#include <sinter/error.hpp>
#include <string>
#include <vector>

#include "ops/ops.hpp"
#include "ops/rule.hpp"
#include "support/format.hpp"

namespace sinter::ops {
namespace {

using enum DType;

constexpr const char* kOrigin =
    "<!-- Written by tools/op_reference.cpp: run `build/bin/op_reference docs`. -->\n";

struct RuleText {
  const char *name, *meaning;
};

RuleText text_of(Rule rule) {
  switch (rule) {
    case Rule::Common: return {"Common", "the operands' common dtype"};
    case Rule::ToFloat: return {"ToFloat", "the common dtype, or Float32 for Bool and integers"};
    case Rule::Test: return {"Test", "Bool, computed in the common dtype"};
    case Rule::Subtract: return {"Subtract", "the common dtype; neither operand may be Bool"};
    case Rule::Multiply:
      return {"Multiply", "the common dtype; a lone factor is not rounded to half precision"};
    case Rule::Divide:
      return {"Divide", "as ToFloat; a lone divisor is not rounded to half precision"};
    case Rule::Scale:
      return {"Scale",
              "the common dtype of `a` and `b`; `alpha` may not be of a higher category, and is a "
              "`bool` only for Bool"};
    case Rule::Quotient:
      return {"Quotient", "as Remainder; a lone divisor is not rounded to half precision"};
    case Rule::Remainder:
      return {"Remainder",
              "the common dtype; an integer divided by zero throws when it is evaluated"};
    case Rule::Power:
      return {"Power", "the common dtype; an integer to a negative integer number throws"};
    case Rule::Square: return {"Square", "the operand's dtype, or Int64 for Bool"};
    case Rule::Magnitude: return {"Magnitude", "the operand's dtype, or that of its parts"};
    case Rule::Angle: return {"Angle", "as ToFloat, or the dtype of the operand's parts"};
    case Rule::Blend:
      return {"Blend",
              "the one dtype of the tensors; a lone weight is not rounded to half precision"};
    case Rule::Tuned: return {"Tuned", "the first operand's dtype; the others are real numbers"};
    case Rule::Select:
      return {"Select", "the common dtype of the two choices; the condition is Bool or UInt8"};
    case Rule::Bound: return {"Bound", "the common dtype; a bound must fit an integer one"};
    case Rule::FromParts:
      return {"FromParts", "the complex dtype whose parts are the operands' one dtype"};
    case Rule::Draw32:
    case Rule::Draw64:
    case Rule::DrawInt: break;
  }
  return {nullptr, nullptr};
}

template <class Compute>
std::string cell(Compute compute) {
  try {
    return format(" {} |", compute());
  } catch (const TypeError&) {
    return " error |";
  }
}

std::string header(std::string first_columns, int count, const std::vector<DType>& dtypes) {
  std::string text = std::move(first_columns), line = "|";
  for (const DType dtype : dtypes) text += format(" {} |", dtype);
  for (size_t i = 0; i < count + dtypes.size(); ++i) line += " --- |";
  return text + "\n" + line + "\n";
}

// The result when every operand that can be is a tensor of `dtype`.
DType result_of(Op op, DType dtype) {
  const Row& row = row_of(op);
  const LayoutRef layout = make_layout("op_reference", 2);
  const Scalar number = 2;
  std::vector<Argument> arguments(row.arity, {dtype, layout.get(), nullptr});
  for (int i = row.rule == Rule::Tuned ? 1 : row.rule == Rule::Scale ? 2 : 4; i < row.arity; ++i)
    arguments[i] = {dtype, nullptr, &number};
  if (row.rule == Rule::Select) arguments[0].dtype = Bool;
  return resolve(op, arguments).dtype;
}

std::string op_table() {
  std::vector<std::pair<Op, std::string>> calls;
  const auto add = [&](Op op) {
    const std::string operands = std::string("a, b, c, d").substr(0, 3 * row_of(op).arity - 2);
    calls.emplace_back(op, format("{}({})", name_of(op), operands));
    if (op == Op::add) calls.emplace_back(Op::add_alpha, "add(a, b, alpha)");
    if (op == Op::sub) calls.emplace_back(Op::sub_alpha, "sub(a, b, alpha)");
    if (op == Op::div) calls.emplace_back(Op::div_trunc, "div(a, b, rounding)");
  };
#define SINTER_INNER_OP(...)
#define SINTER_OP(name, ...) add(Op::name);
#include <sinter/ops.def>

  const std::vector<DType> dtypes = {Bool, Int32, Float16, Float64, Complex64};
  std::string text = header("| op | rule |", 2, dtypes);
  for (const auto& call : calls) {
    text += format("| `{}` | {} |", call.second, text_of(row_of(call.first).rule).name);
    for (const DType dtype : dtypes) text += cell([&] { return result_of(call.first, dtype); });
    text += "\n";
  }
  return text;
}

std::string rule_table() {
  std::string text = "| rule | the result's dtype |\n| --- | --- |\n";
  for (int rule = 0; rule <= static_cast<int>(Rule::DrawInt); ++rule)
    if (const auto [name, meaning] = text_of(static_cast<Rule>(rule)); name)
      text += format("| {} | {} |\n", name, meaning);
  return text;
}

std::string ops_page() {
  return format(R"({}# Elementwise ops

Each op is a free function and a method, and returns an expression. Operands broadcast, and any but
one of them may be a C++ number. The table gives the result's dtype for tensors of five dtypes;
[dtypes.md](dtypes.md) explains the common dtype of mixed operands.

{}
## Rules

A *lone* operand is a number, or a tensor of zero dimensions that does not come first.

{}
## Other spellings

| spelling | meaning |
| --- | --- |
| `+ - * /`, `%`, unary `-` | `add sub mul div`, `remainder`, `neg` |
| `== != < <= > >=` | `eq ne lt le gt ge` |
| `& \| ^ ~ << >>`, `!` | the `bitwise_` ops, `logical_not` |
| `add(a, b, alpha)`, `sub(a, b, alpha)` | `a + alpha * b`, `a - alpha * b`, rounded once |
| `div(a, b, Rounding::Trunc)`, `Rounding::Floor` | the quotient cut toward zero; `floor_divide` |
| `where(condition, a, b)`, `a.where(condition, b)` | `a` where the condition holds, else `b` |
| `clamp(x, lo, hi)` | either bound may be `std::nullopt`, and the last left out |
| `leaky_relu(x, slope = 0.01)` | |
| `softplus(x, beta = 1, threshold = 20)` | |
| `nan_to_num(x, nan = 0, posinf, neginf)` | by default, infinities become the extreme finite values |
| `gelu_tanh(x)` | PyTorch's `gelu(x, approximate="tanh")` |
| `fma(a, b, c)` | `a * b + c`, rounded once |
| `real(z)`, `imag(z)` | views |
| `isclose`, `allclose(a, b, rtol = 1e-5, atol = 1e-8, equal_nan = false)`, `equal(a, b)` | the last two return `bool` |
)",
                kOrigin, op_table(), rule_table());
}

// A row for each dtype, and a column for each of `others`.
template <class Join>
std::string promotion_table(std::string text, const std::vector<DType>& dtypes, size_t columns,
                            Join join) {
  for (const DType dtype : dtypes) {
    text += format("| **{}** |", dtype);
    for (size_t column = 0; column < columns; ++column)
      text += cell([&] {
        rules::Promotion promotion("op_reference");
        promotion.add(dtype, 1);
        join(promotion, column);
        return promotion.result();
      });
    text += "\n";
  }
  return text;
}

std::string promotion_page() {
  std::vector<DType> dtypes;
  for (int i = 0; i <= static_cast<int>(UInt64); ++i) dtypes.push_back(static_cast<DType>(i));
  const auto with_rank = [&](size_t rank) {
    return promotion_table(header("| |", 1, dtypes), dtypes, dtypes.size(),
                           [&](rules::Promotion& p, size_t i) { p.add(dtypes[i], rank); });
  };
  const DType categories[] = {Bool, Int64, Float32, Complex64};
  const std::string numbers = promotion_table(
      "| | `bool` | any integer | `float`, `double` | `std::complex` |\n| --- | --- | --- | --- | "
      "--- |\n",
      dtypes, std::size(categories),
      [&](rules::Promotion& p, size_t i) { p.add(categories[i], 0); });
  return format(R"({}# Promotion tables

The common dtype of a tensor (the row) and another operand (the column). [dtypes.md](dtypes.md)
gives the rule.

## With another tensor

This is `promote_types`. It also holds between two tensors of zero dimensions.

{}
## With a tensor of zero dimensions

{}
## With a C++ number

{})",
                kOrigin, with_rank(1), with_rank(0), numbers);
}

bool publish(const std::string& path, const std::string& text, bool only_check) {
  if (!only_check && (std::ofstream(path) << text).flush()) return true;
  std::ifstream file(path);
  if (only_check && std::string(std::istreambuf_iterator<char>(file), {}) == text) return true;
  std::fprintf(
      stderr, "op_reference: %s %s\n", path.c_str(),
      only_check ? "is out of date; run this program without --check" : "cannot be written");
  return false;
}

}  // namespace
}  // namespace sinter::ops

int main(int argc, char** argv) {
  using namespace sinter::ops;
  const bool only_check = argc > 1 && std::string(argv[1]) == "--check";
  if (argc != (only_check ? 3 : 2)) {
    std::fprintf(stderr, "usage: op_reference [--check] DOCS_FOLDER\n");
    return 2;
  }
  const std::string docs = argv[argc - 1];
  const bool ops = publish(docs + "/ops.md", ops_page(), only_check);
  return publish(docs + "/promotion.md", promotion_page(), only_check) && ops ? 0 : 1;
}
