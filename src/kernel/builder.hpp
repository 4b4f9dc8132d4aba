// Writing programs.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "kernel/program.hpp"

namespace sinter::kernel {

class Builder;

/// The result of an instruction that is being built. Default-constructed, it is "not given".
struct Value {
  Builder* builder = nullptr;
  Id id = kNone;

  Type type() const;
  explicit operator bool() const { return id != kNone; }
};

/// Builds a program in order. Equal instructions are shared, each lands in the outermost loop in
/// which its operands exist, and those that nothing needs are dropped at the end.
class Builder {
 public:
  explicit Builder(int axis_count);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  /// Returns the slot.
  int add_operand(Operand operand);

  Value bits(Type type, uint64_t bits);
  /// `number` as a constant of any type.
  Value constant(Type type, double number);
  Value scalar(Type type, int index);
  Value extent(int axis);
  /// Any primitive that `is_arithmetic`.
  Value compute(Prim prim, Type type, Value a, Value b = {}, Value c = {});
  Value call(Function function, Value a, Value b = {});

  Value load(int slot, int channel = 0, Value offset = {}, Value predicate = {});
  void store(int slot, Value value, int channel = 0, Value offset = {});
  /// See Prim::Scatter. The offset need not be given.
  void scatter(int slot, Combine how, Value value, Value offset);
  Value position(int slot);
  void fault(Value condition, Value culprit, int bit);

  /// State for the loops that follow in the current one. These three stay where they are written.
  Value variable(Value initial);
  Value read(Value variable);
  void assign(Value variable, Value value);

  /// Both return the counter. `few_lanes` is the hint of Prim::VectorLoop.
  Value begin_loop(int axis, Value begin, Value end, Value increment = {});
  Value begin_vector_loop(int axis, Value begin, Value end, int few_lanes = 0);
  Value accumulate(Combine combine, Value term);
  void end_loop();
  /// The result of `accumulate`, once its loop has ended.
  Value total(Value accumulator);

  const Instruction& operator[](Value value) const { return pool_[value.id].instruction; }
  /// Whether the value's loop is still open.
  bool in_scope(Value value) const { return scopes_[pool_[value.id].scope].open; }

  /// With `faults_only`, the program writes no output and so does only what its Faults need.
  Program finish(bool faults_only = false) const;

 private:
  struct Entry {
    Instruction instruction;
    int scope;
    Id total = kNone;
  };
  struct Scope {
    Id loop;
    int parent;
    std::vector<Id> code;
    bool open = true;
  };
  struct Hash {
    size_t operator()(const Instruction& instruction) const;
  };

  Value shared(Instruction instruction, int scope = 0);
  Value append(const Instruction& instruction, int scope);
  Value pinned(const Instruction& instruction);
  bool in_vector_loop() const;
  Value access(Instruction instruction);
  Value begin(Instruction loop);
  bool has_effect(const Instruction& instruction, bool faults_only) const;
  std::vector<bool> needed(bool faults_only) const;
  std::vector<int> order_of_use(const std::vector<bool>& keep) const;
  std::vector<Id> arranged(const Scope& scope, const std::vector<int>& rank) const;

  Program program_;
  std::vector<Entry> pool_;
  std::vector<Scope> scopes_;
  int current_ = 0;
  std::unordered_map<Instruction, Id, Hash> known_;
};

}  // namespace sinter::kernel
