// A scatter as a loop over its values.
#pragma once

#include <optional>
#include <sinter/sinter.hpp>

namespace sinter::test {

/// Each element's place in row-major order. A lookup in this finds where a scatter writes.
Tensor places_in(const Tensor& base);
/// The places that `mask` selects, which broadcasts to `base`.
Tensor places_under(const Tensor& base, const Tensor& mask);

/// A copy of `base`, in which each of `values` has been combined into the element at its place.
/// Without `reduce`, it replaces the element. The values are converted, and broadcast to `places`.
Tensor plain_scatter(const Tensor& base, const Tensor& places, const TensorOrScalar& values,
                     std::optional<Reduction> reduce = {}, bool include_self = true);

}  // namespace sinter::test
