// A row is read as a matrix, whose columns' minima take one pass in vectors. If the columns form k
// groups, each group has a key that is no larger than the largest of the groups' minima. So that
// is a limit for the first k keys. About k ln k columns reach it, and only those are read again.
#include "sort/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "sort/keys.hpp"
#include "sort/vectors.hpp"
#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::sorting {
namespace {

template <class Bits>
void find_minima(std::span<const Bits> row, Keys<Bits> keys, std::span<Bits> minima) {
  in_vectors([=] {
    std::ranges::fill(minima, static_cast<Bits>(~Bits{0}));
    for (size_t first = 0; first < row.size(); first += minima.size())
      for (size_t i = 0, count = std::min(minima.size(), row.size() - first); i < count; ++i)
        minima[i] = std::min(minima[i], keys(row[first + i]));
  });
}

template <class Bits>
Bits limit_of(std::span<const Bits> minima, size_t groups) {
  return in_vectors([=, size = minima.size() / groups] {
    Bits limit = 0;
    for (size_t g = 0; g < groups; ++g)
      limit = std::max(limit, std::ranges::min(minima.subspan(g * size, size)));
    return limit;
  });
}

// Memory for one row after another.
struct Columns {
  explicit Columns(size_t count)
      : width(count), memory(count * (sizeof(size_t) + sizeof(uint64_t))) {}

  size_t* chosen() const { return reinterpret_cast<size_t*>(memory.data()); }
  template <class Bits>
  std::span<Bits> minima() const {
    return {reinterpret_cast<Bits*>(chosen() + width), width};
  }

  size_t width;
  runtime::Buffer memory;
};

// Those whose minimum is within the limit.
template <class Bits>
std::span<const size_t> choose(const Columns& columns, Bits limit) {
  size_t* const chosen = columns.chosen();
  size_t count = 0, column = 0;
  for (const Bits minimum : columns.minima<Bits>()) {
    chosen[count] = column++;
    count += minimum <= limit;
  }
  return {chosen, count};
}

// Appends the candidates among the elements from `start` up to `end`, and returns their bounds.
template <class Bits>
Bounds thin_out(const Bits* elements, size_t start, size_t end, Keys<Bits> keys, size_t wanted,
                const Columns& columns, runtime::PooledVector<Candidate>& found) {
  find_minima({elements + start, end - start}, keys, columns.minima<Bits>());
  const Bits limit = limit_of<Bits>(columns.minima<Bits>(), wanted);
  std::span chosen = choose(columns, limit);
  Extremes<Bits> extremes;
  bool has_enough_ties = false;
  for (size_t line = start, at_limit = 0; line < end; line += columns.width) {
    // With many ties, nearly all columns reach the limit, and only the first few of those count.
    if (at_limit >= wanted && !std::exchange(has_enough_ties, true))
      chosen = limit == 0 ? chosen.first(0) : choose(columns, static_cast<Bits>(limit - 1));
    for (const size_t column : chosen) {
      if (line + column >= end) break;
      const Bits key = keys(elements[line + column]);
      if (key > limit || (key == limit && ++at_limit > wanted)) continue;
      const Candidate candidate{key, line + column};
      found.push_back(candidate);
      extremes.include(key);
    }
  }
  return extremes.bounds();
}

}  // namespace

bool thinning_pays(size_t length, size_t wanted) {
  return length / tuning::kLeastThinning >= wanted;
}

Candidates find_candidates(const Rows& rows, bool descending, size_t wanted) {
  // This many balance the work on each column against that on the elements of the chosen ones.
  const double balance = std::sqrt(static_cast<double>(rows.length) * static_cast<double>(wanted));
  const Columns columns(round_up(static_cast<size_t>(balance), tuning::kThinningStep));
  Candidates found;
  for (size_t start = 0; start < rows.count * rows.length; start += rows.length) {
    Segment row{found.items.size(), 0, {}};
    with_keys(rows.dtype, descending, [&]<class Bits>(Keys<Bits> keys) {
      row.bounds = thin_out(static_cast<const Bits*>(rows.elements), start, start + rows.length,
                            keys, wanted, columns, found.items);
    });
    row.count = found.items.size() - row.first;
    found.rows.push_back(row);
  }
  return found;
}

}  // namespace sinter::sorting
