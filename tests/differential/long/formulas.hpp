// Stand-ins for tensors and ops, with which a generator reads like the program that it writes.
//
// An op only builds a Formula. Its statements are written when it becomes a Var, so their order
// does not depend on the order in which C++ evaluates arguments.
#pragma once

#include <memory>
#include <vector>

#include "differential/script.hpp"

namespace sinter::test::writing {

class Writer;
struct Formula;

/// A variable of the script, which is dropped when the last copy of this goes.
class Var {
 public:
  /// `Tensor v = formula;`
  Var(const Formula& formula);
  /// `auto v = formula;`
  static Var as_auto(const Formula& formula);

  Ints sizes() const;
  int64_t size(int64_t dim) const { return sizes()[dim]; }
  int64_t numel() const;

 private:
  friend Formula;
  struct Life;

  Var(Writer& writer, Operand operand);

  std::shared_ptr<const Life> life_;
};

/// A number, a Var that outlives this, or an op on other formulas.
struct Formula {
  Formula(double number) : leaf{.number = number} {}
  Formula(const Var& variable);
  /// The operands become the statement's x, y and z; a write's first is its `out`.
  Formula(const Form* form, std::vector<Formula> operands, Statement fields = {});

  Writer* writer = nullptr;
  Operand leaf{};
  Statement statement{};
  std::vector<Formula> operands{};
};

using In = const Formula&;

Formula operator+(In a, In b);
Formula operator-(In a, In b);
Formula operator*(In a, In b);
Formula operator/(In a, In b);
Formula operator>(In a, In b);
Formula minimum(In a, In b);
Formula maximum(In a, In b);
Formula pow(In a, In b);
Formula atan2(In a, In b);
Formula where(In mask, In a, In b);
Formula clamp(In a, In low, In high);
Formula abs(In a);
Formula square(In a);
Formula sqrt(In a);
Formula rsqrt(In a);
Formula relu(In a);
Formula exp(In a);
Formula log1p(In a);
Formula sin(In a);
Formula cos(In a);
Formula tanh(In a);
Formula erf(In a);
Formula sigmoid(In a);
Formula gelu(In a);

Formula view(In a, const Ints& sizes);
Formula reshape(In a, const Ints& sizes);
Formula permute(In a, const Ints& order);
Formula expand(In a, const Ints& sizes);
Formula unsqueeze(In a, int64_t dim);
Formula select(In a, int64_t dim, int64_t index);
Formula narrow(In a, int64_t dim, int64_t start, int64_t length);
Formula every(In a, int64_t dim, int64_t step);
Formula unfold(In a, int64_t dim, int64_t size, int64_t step = 1);
Formula contiguous(In a);
Formula clone(In a);
Formula to(In a, DType dtype);

Formula cat(In a, In b, int64_t dim);
Formula stack(In a, In b, int64_t dim);
Formula pad(In a, const Ints& pads, bool replicate);
Formula roll(In a, int64_t shift, int64_t dim);
Formula flip(In a, int64_t dim);
Formula tril(In a);
Formula index_select(In a, int64_t dim, In index);
Formula gather(In a, int64_t dim, In index);
Formula take(In a, In index);

Formula sum(In a, const Ints& dims, bool keepdim = false);
Formula mean(In a, const Ints& dims, bool keepdim = false);
Formula amax(In a, const Ints& dims, bool keepdim = false);
Formula var(In a, const Ints& dims, bool keepdim = false);
Formula logsumexp(In a, const Ints& dims, bool keepdim = false);
Formula argmax(In a, int64_t dim, bool keepdim = false);
Formula softmax(In a, int64_t dim);
Formula cumsum(In a, int64_t dim);

Formula randn(Writer& w, const Ints& sizes);
Formula rand(Writer& w, const Ints& sizes);
Formula randint(Writer& w, int64_t limit, const Ints& sizes);
Formula full(Writer& w, const Ints& sizes, double value);
/// From -1 to 1.
Formula linspace(Writer& w, int64_t count);

// These write their statements at once.
void copy(In out, In source);
void add_to(In out, In source);
void index_add(In out, In rows, In source);
void assign(const Var& out, In source, const Var& out2, In source2);
void evaluate(const Var& a);
/// Reads the elements where they are.
void read(In a);
/// Reads a copy of the elements, as a program does with a few of them.
void fetch(In a);

}  // namespace sinter::test::writing
