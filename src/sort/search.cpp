#include "sort/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ops/ops.hpp"
#include "runtime/sharing.hpp"
#include "sort/keys.hpp"
#include "support/tuning.hpp"

namespace sinter::sorting {
namespace {

double probes_for(const Layout& layout, int64_t count) {
  return static_cast<double>(count) * std::log2(static_cast<double>(layout.sizes.back()) + 1);
}

int64_t offset_of_row(const Layout& layout, int64_t row) {
  int64_t offset = 0;
  for (size_t dim = layout.rank() - 1; dim-- > 0; row /= layout.sizes[dim])
    offset += row % layout.sizes[dim] * layout.strides[dim];
  return offset;
}

// Finds the places of `n` values from `first` on, which are in one row. `element` and `value` give
// the key at an offset. No branch depends on the data.
template <int64_t n>
void find_together(const Search& search, int64_t row_offset, int64_t first, auto element,
                   auto value, int64_t* places) {
  const int64_t stride = search.layout.strides.back();
  std::array<uint64_t, n> last_before;
  std::array<int64_t, n> low{};
  for (int64_t i = 0; i < n; ++i) last_before[i] = value(first + i) - !search.goes_after_equals;
  const auto is_before = [&](int64_t place, int64_t i) {
    return element(row_offset + place * stride) <= last_before[i];
  };
  for (int64_t size = search.layout.sizes.back(); size > 1; size -= size / 2)
    for (int64_t i = 0; i < n; ++i) low[i] += size / 2 * is_before(low[i] + size / 2, i);
  for (int64_t i = 0; i < n; ++i) {
    // Nothing is below the lowest key, whose `last_before` has wrapped around.
    const bool is_lowest = !search.goes_after_equals && last_before[i] == UINT64_MAX;
    places[first + i] = is_lowest ? 0 : low[i] + is_before(low[i], i);
  }
}

template <int64_t n>
void find_some(const Search& search, int64_t next, int64_t end, auto element, auto value,
               int64_t* places) {
  const int64_t per_row = search.count / (search.layout.numel / search.layout.sizes.back());
  for (int64_t row = next / per_row; next < end; ++row) {
    const int64_t offset = offset_of_row(search.layout, row);
    const int64_t stop = std::min(end, (row + 1) * per_row);
    for (; next + n <= stop; next += n)
      find_together<n>(search, offset, next, element, value, places);
    for (; next < stop; ++next) find_together<1>(search, offset, next, element, value, places);
  }
}

// Gives the keys of `elements`, which are `stored`, as values of `dtype`.
auto converting(const void* elements, DType stored, DType dtype) {
  return [=](int64_t offset) {
    uint64_t bits[2], key = 0;
    const char* element = static_cast<const char*>(elements) + offset * element_size(stored);
    ops::number_bits(ops::number_at(element, stored), dtype, bits);
    with_keys(rules::widened_dtype(dtype), false,
              [&]<class Bits>(Keys<Bits> keys) { key = keys(static_cast<Bits>(bits[0])); });
    return key;
  };
}

void find_share(const Search& search, int64_t first, int64_t end, int64_t* places) {
  if (search.sorted_dtype != search.dtype)
    return find_some<1>(search, first, end,
                        converting(search.sorted, search.sorted_dtype, search.dtype),
                        converting(search.values, search.dtype, search.dtype), places);
  with_keys(search.dtype, false, [&]<class Bits>(Keys<Bits> keys) {
    const auto reading = [keys](const void* elements) {
      return [=](int64_t offset) -> uint64_t {
        return keys(static_cast<const Bits*>(elements)[offset]);
      };
    };
    find_some<tuning::kSearchesTogether>(search, first, end, reading(search.sorted),
                                         reading(search.values), places);
  });
}

}  // namespace

bool copy_pays(const Layout& layout, DType sorted_dtype, int64_t count, DType dtype) {
  if (sorted_dtype == dtype && layout.strides.back() <= 1) return false;
  const double extra = sorted_dtype == dtype ? tuning::kProbeTime : tuning::kConversionTime;
  return extra * probes_for(layout, count) >
         tuning::kSequenceCopyTime * static_cast<double>(layout.numel);
}

void find_places(const Search& search, int64_t* places) {
  const int threads =
      runtime::threads_for(tuning::kProbeTime * probes_for(search.layout, search.count));
  runtime::share_out(search.count, threads,
                     [&](int64_t first, int64_t end) { find_share(search, first, end, places); });
}

}  // namespace sinter::sorting
