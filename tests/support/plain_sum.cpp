#include "support/plain_sum.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "problem/sum_order.hpp"

namespace sinter::test {
namespace {

using problem::Order;

template <class T>
T total_of_run(std::span<const T> terms, Order order) {
  std::array<T, kernel::kAccumulators> lanes{};
  const size_t count = order == Order::Lanes ? lanes.size() : 1;
  for (size_t i = 0; i < terms.size(); ++i) lanes[i % count] += terms[i];
  for (size_t half = count / 2; half > 0; half /= 2)
    for (size_t i = 0; i < half; ++i) lanes[i] += lanes[i + half];
  return lanes[0];
}

// `step` terms make one step along the phase's first dimension.
template <class T>
T total_of(std::span<const T> terms, const problem::Phase& phase, size_t step) {
  if (phase.order == Order::Few) return total_of_run(terms, phase.order);
  const auto take = [](std::span<const T>& rest, size_t count) {
    const std::span<const T> first = rest.first(std::min(count, rest.size()));
    rest = rest.subspan(first.size());
    return first;
  };
  double total = 0;
  while (!terms.empty()) {
    double of_chunk = 0;
    for (std::span<const T> chunk = take(terms, phase.chunk.sample() * step); !chunk.empty();)
      of_chunk += total_of_run(take(chunk, phase.run.sample() * step), phase.order);
    total += of_chunk;
  }
  return static_cast<T>(total);
}

// The row-major offsets of all indices along `dims`, of which the last runs fastest.
std::vector<int64_t> offsets_along(const IntList& sizes, const IntList& dims) {
  const LayoutRef layout = make_layout("sum", sizes);
  std::vector<int64_t> offsets = {0};
  for (const int64_t d : dims) {
    std::vector<int64_t> finer;
    for (const int64_t offset : offsets)
      for (int64_t i = 0; i < sizes[d]; ++i) finer.push_back(offset + i * layout->strides[d]);
    offsets = std::move(finer);
  }
  return offsets;
}

template <class T>
std::vector<T> reduce_phase(const std::vector<T>& values, IntList& sizes,
                            const problem::Phase& phase) {
  IntList others;
  for (int64_t d = 0; d < std::ssize(sizes); ++d)
    if (!std::ranges::count(phase.dims, d)) others.push_back(d);
  const std::vector<int64_t> offsets = offsets_along(sizes, phase.dims);
  std::vector<T> totals, terms(offsets.size());
  for (const int64_t first : offsets_along(sizes, others)) {
    std::ranges::transform(offsets, terms.begin(), [&](int64_t at) { return values[first + at]; });
    totals.push_back(total_of<T>(terms, phase, terms.size() / sizes[phase.dims[0]]));
  }
  for (const int64_t d : phase.dims) sizes[d] = 1;
  return totals;
}

template <class T>
Tensor plain_sum_of(const Tensor& x, uint64_t dims) {
  IntList sizes = x.sizes(), kept = sizes;
  for (size_t d = 0; d < kept.size(); ++d)
    if (dims >> d & 1) kept[d] = 1;
  if (x.numel() == 0) return zeros(kept, x.dtype());
  std::vector<T> values = x.to_vector<T>();
  for (const problem::Phase& phase :
       problem::phases_of(problem::Shape(*make_layout("sum", sizes, x.strides())), dims))
    values = reduce_phase(values, sizes, phase);
  for (T& value : values) value += T{0};
  return tensor(values).view(kept);
}

}  // namespace

Tensor plain_sum(const Tensor& x, const IntList& dims) {
  uint64_t bits = dims.empty() ? ~uint64_t{0} : 0;
  for (const int64_t d : dims)
    bits |= uint64_t{1} << (d < 0 ? d + std::max<int64_t>(x.dim(), 1) : d);
  return x.dtype() == DType::Float32 ? plain_sum_of<float>(x, bits) : plain_sum_of<double>(x, bits);
}

}  // namespace sinter::test
