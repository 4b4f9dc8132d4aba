// The cost model: how long work takes in native code on one core, in nanoseconds. Fusion, scratch,
// threads and compiling are all decided by it. Its rates are in support/tuning.hpp.
#pragma once

#include <span>

#include "loops/dataflow.hpp"

namespace sinter::loops {

struct Nest;
struct Tree;

/// The vector instructions that one op takes.
double instructions_of(const detail::StepCode& code);
double instructions_of(const Term& term);

/// Those of one value of `term` and of what it is computed from, leaving out what does not move
/// along `axes`.
double instructions_along(const Dataflow& flow, int term, Axes axes);

/// Whether a vector loop along `axis` must go to `index` lane by lane.
bool is_gathered(const Dataflow& flow, const Linear& index, int axis);

/// One element's share of `instructions` on full vectors of `dtype`.
double time_per_element(double instructions, DType dtype);

/// Reading or writing a byte of a tensor that has `bytes` in all.
double time_per_byte(double bytes);

/// Those of the first arguments. They tell which inputs are views of the same memory.
using Addresses = std::span<const uint64_t>;

/// What the nest reads, and what it writes. An element counts once in each.
double bytes_moved(const Nest& nest, Addresses addresses);

struct Cost {
  double bytes;  ///< read and written
  double time;
};
Cost cost_of(const Tree& tree);

}  // namespace sinter::loops
