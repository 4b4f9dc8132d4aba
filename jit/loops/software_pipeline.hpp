// Software pipelining of a row program.
//
// Softmax and its like go over a row several times, and each time wait for a sum or a maximum that
// comes out of a long chain of shuffles and divisions. So each trip of the outermost loop runs
// every stage on another row, and one row's chain is worked off during the stages of its
// neighbours. That takes branches and loop-carried scalars, which a program cannot express, so it
// is no pass.
#pragma once

#include <functional>
#include <vector>

#include "jit/llvm/emitter.hpp"
#include "kernel/analysis/stages.hpp"

namespace sinter::jit {

/// Writes the instructions from `first` up to `end` for one row.
using StageWriter = std::function<void(const Value& row, Id first, Id end)>;

/// Takes the place of the outermost loop. `values` has one for each instruction.
void emit_software_pipeline(const IndexedProgram& program, Id loop, const kernel::Stages& stages,
                            std::vector<Value>& values, const StageWriter& write);

}  // namespace sinter::jit
