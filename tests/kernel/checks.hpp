// What the tests of passes ask of a rewritten program: its shape, and its results.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "kernel/passes/optimize.hpp"
#include "kernel/serialize.hpp"
#include "support/reference.hpp"
#include "support/trial.hpp"

namespace sinter::test {

/// The loops, with the math functions that they call: `loop(vector(exp) vector(sin))`.
inline std::string outline_of(const kernel::Program& program) {
  using kernel::Prim;
  std::string text;
  const auto add = [&](const std::string& word) {
    text += (text.empty() || text.back() == '(' ? "" : " ") + word;
  };
  for (const kernel::Instruction& in : program.code) {
    if (in.prim == Prim::Loop) add(in.slot == kernel::kNoAxis ? "strips(" : "loop(");
    if (in.prim == Prim::VectorLoop) add("vector(");
    if (in.prim == Prim::Call) add(name_of(static_cast<kernel::Function>(in.immediate)));
    if (in.prim == Prim::End) text += ')';
  }
  return text;
}

inline int count_of(const kernel::Program& program, kernel::Prim prim) {
  return static_cast<int>(std::ranges::count(program.code, prim, &kernel::Instruction::prim));
}

/// The place of the first `prim`.
inline kernel::Id first_of(const kernel::Program& program, kernel::Prim prim) {
  const auto found = std::ranges::find(program.code, prim, &kernel::Instruction::prim);
  return static_cast<kernel::Id>(found - program.code.begin());
}

/// Runs the reference with the local arrays added to the call, and fails the test if the program
/// reaches outside one.
class RunWithLocals final : Witness {
 public:
  explicit RunWithLocals(const kernel::OptimizedProgram& optimized) : optimized_(optimized) {}

  uint64_t operator()(kernel::Call call) {
    const auto& [program, lengths] = optimized_;
    std::vector<std::vector<uint64_t>> arrays;
    std::vector<uint64_t> bases;
    std::vector<int64_t> strides;
    for (size_t slot = 0; slot < lengths.size(); ++slot) {
      const bool is_local = lengths[slot] != 0;
      const uint64_t* array = arrays.emplace_back(lengths[slot]).data();
      bases.push_back(is_local ? reinterpret_cast<uint64_t>(array) : call.bases[slot]);
      for (int axis = 0; axis < program.axis_count; ++axis)
        strides.push_back(is_local ? program.operands[slot].strides[axis]
                                   : call.strides[slot * program.axis_count + axis]);
    }
    call.bases = bases.data();
    call.strides = strides.data();
    return run_reference(program, call, this);
  }

 private:
  void accessed(int slot, int64_t position) override {
    const int length = optimized_.local_lengths[slot];
    if (length != 0 && (position < 0 || position >= length))
      throw std::out_of_range("an access is outside its local array");
  }
  void faulted(int, int64_t) override {}

  const kernel::OptimizedProgram& optimized_;
};

/// Whether `rewritten` is valid, and gives the results of the launch's program on the reference.
inline testing::AssertionResult has_same_results(const kernel::OptimizedProgram& rewritten,
                                                 const Launch& launch) {
  kernel::verify(rewritten.program);
  const Trial trial(launch);
  const std::string difference = trial.disagreement(RunWithLocals(rewritten));
  if (difference.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << difference << '\n'
                                     << trial.text() << "became\n"
                                     << to_text(rewritten.program);
}

/// The same, if any operands that the pass added are arrays of `lanes` elements.
inline testing::AssertionResult has_same_results(const kernel::Program& rewritten,
                                                 const Launch& launch, int lanes = 0) {
  std::vector<int> lengths(launch.program.operands.size());
  lengths.resize(rewritten.operands.size(), lanes);
  return has_same_results({rewritten, lengths}, launch);
}

}  // namespace sinter::test
