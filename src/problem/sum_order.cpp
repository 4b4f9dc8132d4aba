#include "problem/sum_order.hpp"

namespace sinter::problem {
namespace {

// Innermost dimensions this short are left out of the lanes: one that is reduced, one that is not,
// and all of them together. At least kFewInAll elements must be left for the lanes.
constexpr int64_t kFewTerms = 8, kFewChannels = 4, kFewInAll = 16;
// A row shorter than this is summed together with the rows that follow it in memory.
constexpr int64_t kRowSummedAlone = 128;
constexpr int64_t kLanesRun = 1024, kSerialRun = 16, kMostChunks = 256;
// A run of several rows has a multiple of this many, so that each run starts on a cache line.
constexpr int64_t kRowsInStep = 16;
// The least number of elements in a chunk, which keeps the chunks' totals small beside the data.
constexpr int64_t kLanesChunkElements = 16384, kSerialChunkElements = 256;

// Goes through an operand's dimensions from the innermost.
class Phaser {
 public:
  Phaser(const Shape& layout, uint64_t reduced)
      : layout_(layout), reduced_(reduced), dims_(layout.innermost_first) {}

  std::vector<Phase> run() && {
    take_few();
    if (is_reduced(next_)) take_lanes();
    for (; next_ < dims_.size(); ++next_)
      if (is_reduced(next_)) add({Order::Serial, dims_[next_]}, kSerialChunkElements);
    return std::move(phases_);
  }

 private:
  Size size(size_t i) const { return layout_.sizes[dims_[i]]; }
  bool is_reduced(size_t i) const { return i < dims_.size() && (reduced_ >> dims_[i] & 1) != 0; }

  bool continues(size_t i) const { return is_reduced(i - 1) && is_reduced(i); }

  // As in a patch of 7 x 7, which has too many terms to be few, and too few rows to fill the lanes.
  bool starts_a_patch(size_t i) const {
    Size rows = 1;
    for (size_t outer = i + 1; continues(outer); ++outer) rows *= size(outer);
    return rows < kFewInAll && rows * size(i) > kFewInAll;
  }

  void take_few() {
    for (Size few = 1; next_ < dims_.size(); ++next_) {
      if (size(next_) > (is_reduced(next_) ? kFewTerms : kFewChannels) || starts_a_patch(next_))
        return;
      few *= size(next_);
      if (few > kFewInAll || layout_.numel / few < kFewInAll) return;
      if (!is_reduced(next_)) continue;
      phases_.push_back({Order::Few, dims_[next_]});
      elements_per_step_ *= size(next_);
    }
  }

  void take_lanes() {
    Phase phase{Order::Lanes, dims_[next_], kLanesRun};
    Size row = 1;
    for (; row * size(next_) < kRowSummedAlone && continues(next_ + 1); ++next_) {
      row *= size(next_);
      phase.dims.insert(0, dims_[next_ + 1]);
    }
    phase.run = max(kLanesRun / row / kRowsInStep, 1) * kRowsInStep;
    elements_per_step_ *= row;
    add(std::move(phase), kLanesChunkElements);
    ++next_;
  }

  void add(Phase phase, int64_t chunk_elements) {
    const Size steps = layout_.sizes[phase.dims[0]];
    const Size chunk =
        max(ceil_div(chunk_elements, elements_per_step_), ceil_div(steps, kMostChunks));
    if (phase.order == Order::Serial) phase.run = min(chunk, kSerialRun);
    phase.chunk = round_up(chunk, phase.run);
    elements_per_step_ *= steps;
    phases_.push_back(std::move(phase));
  }

  const Shape& layout_;
  const uint64_t reduced_;
  const IntList& dims_;
  size_t next_ = 0;
  Size elements_per_step_ = 1;
  std::vector<Phase> phases_;
};

}  // namespace

std::vector<Phase> phases_of(const Shape& operand, uint64_t dims) {
  return Phaser(operand, dims).run();
}

bool order_matters(DType dtype, kernel::Combine combine) {
  return (is_floating_point(dtype) || is_complex(dtype)) &&
         (combine == kernel::Combine::Sum || combine == kernel::Combine::Product);
}

DType total_dtype(DType dtype, kernel::Combine combine) {
  if (!order_matters(dtype, combine)) return dtype;
  return is_complex(dtype) ? DType::Complex128 : DType::Float64;
}

}  // namespace sinter::problem
