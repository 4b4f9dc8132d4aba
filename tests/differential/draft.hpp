// A script that is being written: its variables, and random choices that suit them.
//
// C++ evaluates a call's arguments in no fixed order, so no call has more than one that draws.
#pragma once

#include <cstdint>
#include <vector>

#include "differential/generator.hpp"
#include "support/random.hpp"

namespace sinter::test {

bool broadcasts_to(const Ints& from, const Ints& to);

class Draft {
 public:
  /// Ends a script early, when data that it needs would be too large or has been moved from.
  struct Unfinished {};

  Draft(uint64_t seed, Case& made, std::optional<int> scale);
  /// One that runs dry. The caller has set `made.most_elements`, and chooses all sizes and dtypes.
  Draft(uint64_t seed, Case& made);

  /// Appends a statement and returns its result. One that gives no result after all, because the
  /// library refuses its operands, is taken back; then the first operand is returned.
  Operand add(const Form* form, Statement statement);
  const Script& script() const { return made_.script; }
  /// Takes a statement that has no effect out of the script again, and its result with it.
  Statement withdraw(size_t position);

  const TensorLike& operator[](const Operand& operand) const;
  bool is_live(const Operand& operand) const { return machine_.find(operand.variable); }
  bool is_expression(const Operand& operand) const;
  Ints sizes(const Operand& operand) const { return ints((*this)[operand].sizes()); }
  std::vector<Operand> live() const;

  /// A live variable, most often a recent one.
  Operand variable();
  /// One that is no expression.
  Operand tensor();
  /// A variable, a view or new data that broadcasts to `sizes`, or has them if `exact`.
  Operand partner(const Ints& sizes, bool exact = false);
  /// One with exactly these sizes and this dtype, which may be computed or converted on the way.
  Operand partner(const Ints& sizes, DType dtype);
  Operand partner_or_number(const Ints& sizes);
  Operand number();
  /// New data with random strides.
  Operand input(const Ints& sizes, DType dtype);
  /// Integers below `limit`, but for a rare few.
  Operand indices(const Ints& sizes, int64_t limit);
  Operand mask(const Ints& sizes);
  /// Now and then marks the operand as a temporary. It must not be used again.
  Operand last_use(Operand operand);

  DType dtype();
  int64_t length_of_dim() { return random.one_of(lengths_); }
  Ints shape();
  bool fits(const Ints& sizes) const;
  int64_t dim_of(const Operand& operand);
  Ints dims_of(const Operand& operand);
  Ints permutation(size_t count);
  Ints small_numbers(size_t count, int low, int high);

  Random random;
  /// Whether `last_use` ever marks an operand.
  bool makes_temporaries = true;

 private:
  int64_t choose_lengths(int scale);

  Case& made_;
  Ints lengths_;
  int64_t budget_ = 0;
  std::vector<DType> dtypes_;
  bool tame_ = true;
  int focus_ = 0;  // how often the newest variable is taken, in percent
  Machine machine_;
  int variables_ = 0;
};

// Each adds a statement of its kind, after those that make its operands.
Operand add_factory(Draft& draft);
Operand add_elementwise(Draft& draft, Operand x);
Operand add_view(Draft& draft, Operand x);
Operand add_copy(Draft& draft, Operand x);
Operand add_reduction(Draft& draft, Operand x);
Operand add_all_pairs(Draft& draft, Operand x);
Operand add_matmul(Draft& draft, Operand x);
Operand add_product(Draft& draft, Operand x);
Operand add_window(Draft& draft, Operand x);
Operand add_structure(Draft& draft, Operand x);
Operand add_lookup(Draft& draft, Operand x);
Operand add_scatter(Draft& draft, Operand x);
void add_scan(Draft& draft, Operand x);
void add_write(Draft& draft, Operand out);
void add_scattered_write(Draft& draft, Operand out);
void add_masked_write(Draft& draft, Operand out);

}  // namespace sinter::test
