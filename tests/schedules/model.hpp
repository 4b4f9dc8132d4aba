// What eager evaluation would give for a program that several threads write as they run it.
//
// A statement starts only if none that is running writes what it reads, or touches what it writes.
// So the program has no data race by eager rules, and the order in which its statements start is a
// legal one. The model does each at its start. Evaluating, viewing and dropping touch nothing.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <sinter/sinter.hpp>
#include <string>
#include <vector>

#include "support/random.hpp"

namespace sinter::test {

/// Every tensor is an Int32 matrix whose rows each repeat one number.
using Rows = std::vector<uint32_t>;
inline constexpr int kMaxRows = 4;

/// What tensors that alias each other share.
struct Memory {
  Rows rows;
  int64_t width;
  bool exposed = false;
  /// The first row, once `mutable_data` has returned.
  std::shared_ptr<std::atomic<int32_t*>> pointer = std::make_shared<std::atomic<int32_t*>>();
  int readers[kMaxRows] = {}, writers[kMaxRows] = {};  ///< among the running statements
  std::shared_ptr<void> companion{};                   ///< ends after the last tensor
};

using LiveExpression = decltype(Tensor() * 3 + Tensor());

/// Either a tensor or a live expression.
struct Variable {
  std::string name;
  std::shared_ptr<Memory> memory;
  int first, count;  ///< of the memory's rows
  Tensor tensor{};
  std::optional<LiveExpression> expression{};
  std::pair<std::string, int> made_from{};  ///< a variable's name, and its first row
};

/// Some rows of a variable.
struct Operand {
  std::shared_ptr<Variable> variable;
  int first, count;

  Memory& memory() const { return *variable->memory; }
  int64_t width() const { return memory().width; }
  /// The variable's own tensor, or a new view of it.
  Tensor operator*() const;
};
std::string to_text(const Operand& operand);

/// One statement, ready to run. It returns false if it saw a wrong value.
struct Action {
  std::string text;
  std::function<bool()> run;
};

class Draft;
using Choose = std::function<Action(Draft&)>;

/// The variables that the threads share.
class Model {
 public:
  explicit Model(uint64_t seed);

  /// Runs a statement that `choose` drafts, unless it finds none that is legal at the moment.
  void run(const std::string& thread, const Choose& choose);

  /// The statements so far, if any saw a wrong value; else nothing.
  std::string failure() const { return failed_ ? log_ : ""; }
  const std::string& log() const { return log_; }

 private:
  friend class Draft;

  bool try_to_run(const std::string& thread, const Choose& choose);

  std::mutex mutex_;  // never held over a call of the library
  Random random_;
  int64_t width_;
  std::vector<std::shared_ptr<Variable>> variables_;
  int made_ = 0;
  std::string log_;
  bool failed_ = false;
};

/// A statement while it is chosen. The model is locked meanwhile.
class Draft {
 public:
  explicit Draft(Model& model) : model_(model) {}

  Random& random() { return model_.random_; }
  /// That of the program's tensors, but for those that come from reductions.
  int64_t width() const { return model_.width_; }

  /// A tensor, or some of its rows.
  Operand any();
  /// One that broadcasts to `other`.
  Operand fitting(const Operand& other);
  /// A live expression.
  Operand expression();
  /// The rows that `operand` was made from.
  Operand origin_of(const Operand& operand);
  std::vector<Operand> all();

  bool can_read(const Operand& operand) const;
  Rows read(const Operand& operand);
  /// Keeps writers from all of the operand's memory.
  void guard(const Operand& operand);
  /// `rows` is broadcast.
  void write(const Operand& operand, const Rows& rows);
  /// The variable that the statement defines.
  std::shared_ptr<Variable> define(Rows rows, int64_t width);
  std::shared_ptr<Variable> define_view(const Operand& operand);
  /// The variable goes when the statement has ended.
  void drop(const Operand& operand) { dropped_ = operand.variable; }
  void require(bool condition) { is_legal_ &= condition; }

 private:
  friend class Model;

  struct Access {
    std::shared_ptr<Memory> memory;
    int row;
    std::optional<uint32_t> written;
  };

  Operand pick(bool expression, int least_rows, int64_t most_width);
  Operand part_of(Operand whole, int count);
  void count_accesses(int change);
  void begin();
  std::shared_ptr<Variable> end();

  Model& model_;
  std::vector<Access> accesses_;
  std::shared_ptr<Variable> defined_, dropped_;
  bool is_legal_ = true;
};

}  // namespace sinter::test
