// The instructions of a single term, given the values of its operands.
#pragma once

#include <span>

#include "loops/sweep_writer.hpp"
#include "ops/expand.hpp"

namespace sinter::loops {

/// For any term but those that are made of loops. `values` has those of its operands.
ops::Element write_term(SweepWriter& writer, const Dataflow& flow, int term,
                        std::span<const ops::Element> values);

/// What the computed variables add to `index`, times `scale`; not given if it has none.
kernel::Value computed_offset(SweepWriter& writer, const Linear& index, int64_t scale,
                              std::span<const ops::Element> values);

/// Accumulates each part of `x` in the current loop.
ops::Element accumulate(kernel::Builder& builder, kernel::Combine combine, ops::Element x);

}  // namespace sinter::loops
