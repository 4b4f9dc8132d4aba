// The instructions of a single term, given the values of its operands.
#pragma once

#include <functional>

#include "ops/expand.hpp"
#include "plan/pass_writer.hpp"

namespace sinter::plan {

using ValueOfTerm = std::function<ops::Element(int term)>;

/// For any term but a Reduce, whose loops are the emitter's.
ops::Element write_term(PassWriter& writer, const Dataflow& flow, int term,
                        const ValueOfTerm& value_of);

/// Accumulates each part of `x` in the current loop.
ops::Element accumulate(kernel::Builder& builder, kernel::Combine combine, ops::Element x);

}  // namespace sinter::plan
