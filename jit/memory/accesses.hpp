// A program's Loads and Stores, gathered into groups of interleaved channels.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "jit/memory/neighbours.hpp"
#include "jit/memory/operands.hpp"

namespace sinter::jit {

class Accesses {
 public:
  /// `values` has one for each instruction, and is where Loads put theirs.
  Accesses(Emitter& emitter, const IndexedProgram& program, Operands& operands,
           std::vector<Value>& values);

  /// Call for each value that is written. What lookups need of it is then outside inner loops.
  void note(Id id);

  /// Where the lanes are that lie `channel` and the optional `offset` further on than an operand's
  /// position: a place, and the part of the offset that varies, if any does.
  std::pair<Place, Value> locate(int slot, int64_t channel, Id offset);

  /// Also loads the group's other channels that come before the next Store or loop boundary.
  void load(Id id);
  /// The address at which memory still has the lanes of `value` in a row, if it was loaded so.
  Value source_of(const Value& value) const;
  /// A Store waits for the rest of its group, and so that the chunk can still be retried.
  void store(Id id);

  /// Carries out the Stores that wait.
  void flush();
  /// The same, but past the cache for those that `can_bypass`, and for one side of a branch: they
  /// go on waiting.
  void write_waiting(const std::function<bool(const Instruction&)>& can_bypass);

 private:
  struct Group {
    Id first;
    std::vector<Value> channels;
  };

  struct Source {
    Value value, address;
  };

  const Instruction& at(Id id) const { return program_.code[id]; }
  Value value(Id id) const { return id == kNone ? Value{} : values_[id]; }

  // The two parts of a value that `prim` joins from scalars and a vector. Either may be missing.
  Id varying_part(Id id, Prim prim) const;
  Value scalar_part(Id id, Prim prim) const;

  bool is_in_a_window(const Instruction& load) const;
  bool in_same_group(const Instruction& a, const Instruction& b) const;
  int channel_in_group(const Instruction& in) const;
  Place group_place(const Instruction& in);
  bool could_see_stores(const Instruction& load) const;
  void load_group(Id first);

  Emitter& emitter_;
  const IndexedProgram& program_;
  Operands& operands_;
  std::vector<Value>& values_;
  std::vector<Group> waiting_;
  std::vector<Source> sources_;  // of the plain Loads since the last Store or loop boundary
  std::map<Id, std::optional<Neighbours>> neighbours_;  // of the offsets of each lookup
};

}  // namespace sinter::jit
