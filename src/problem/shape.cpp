#include "problem/shape.hpp"

#include <algorithm>
#include <tuple>

namespace sinter::problem {

Shape::Shape(Sizes own_sizes, Sizes own_strides)
    : sizes(std::move(own_sizes)), strides(std::move(own_strides)) {
  for (size_t d = rank(); d-- > 0;) {
    if (sizes[d] == 1) continue;
    innermost_first.push_back(static_cast<int64_t>(d));
    numel *= sizes[d];
    (strides[d] < 0 ? lowest : highest) += (sizes[d] - 1) * strides[d];
  }
  std::ranges::sort(innermost_first, {},
                    [&](int64_t d) { return std::tuple(strides[d] == 0, abs(strides[d]), -d); });
}

Shape::Shape(const Layout& layout)
    : Shape({layout.sizes.begin(), layout.sizes.end()},
            {layout.strides.begin(), layout.strides.end()}) {}

IntList Shape::outermost_first() const {
  IntList dims = innermost_first;
  std::ranges::reverse(dims);
  return dims;
}

bool Shape::overlaps() const {
  int64_t span = 1;
  for (const int64_t d : innermost_first) {
    const int64_t stride = std::abs(strides[d].sample());
    if (stride > 0 && stride < span) return true;
    span += stride * (sizes[d].sample() - 1);
  }
  return false;
}

}  // namespace sinter::problem
