// Sorting and searching. Elements of every dtype are compared as unsigned keys, so there is one
// sort.
#include <algorithm>
#include <array>
#include <sinter/factories.hpp>
#include <sinter/structure.hpp>
#include <span>

#include "rules/dims.hpp"
#include "rules/formats.hpp"
#include "rules/promotion.hpp"
#include "runtime/allocator.hpp"
#include "runtime/sharing.hpp"
#include "support/tuning.hpp"
#include "tensor/compose.hpp"
#include "tensor/elements.hpp"
#include "tensor/library_call.hpp"
#include "tensor/lone.hpp"

namespace sinter {
namespace {

// From an element's bits to a key in the same order. The zeros are equal, and so are the NaNs,
// which come after infinity.
template <class Bits>
class Keys {
 public:
  explicit Keys(DType dtype, bool descending = false)
      : infinity_(static_cast<Bits>(infinity_of(dtype))),
        bias_(rules::is_unsigned(dtype) ? 0 : kSign),
        reversal_(descending ? kAll : 0) {}

  Bits operator()(Bits bits) const {
    if (infinity_ == 0) return bits ^ bias_ ^ reversal_;
    const Bits size = bits & ~kSign, negative = bits & kSign ? kAll : 0;
    const Bits key = kSign + ((size ^ negative) - negative);
    return (size > infinity_ ? kAll : key) ^ reversal_;
  }

 private:
  static constexpr Bits kAll = static_cast<Bits>(~Bits{0}), kSign = kAll ^ (kAll >> 1);

  static uint64_t infinity_of(DType dtype) {
    switch (dtype) {
      case DType::Float16: return 0x7c00;
      case DType::BFloat16: return 0x7f80;
      case DType::Float32: return 0x7f800000;
      case DType::Float64: return 0x7ff0000000000000;
      default: return 0;
    }
  }

  Bits infinity_, bias_, reversal_;
};

struct Entry {
  uint64_t key;
  int64_t index;

  bool operator<(const Entry& other) const {
    return key != other.key ? key < other.key : index < other.index;
  }
};

// Orders the entries of one row after another, in memory that it keeps between rows.
class Ranker {
 public:
  /// Finds the first `count` elements of `row`.
  template <class Bits>
  std::span<const Entry> rank(std::span<const Bits> row, Keys<Bits> key_of, size_t count) {
    // Once `count` entries are known, only a key below their last can displace one.
    const size_t room = std::min(row.size(), 2 * count + tuning::kTopKSlack);
    entries_.resize(room);
    for (size_t i = 0; i < room; ++i) entries_[i] = {key_of(row[i]), static_cast<int64_t>(i)};
    uint64_t limit = keep_first(count);
    for (size_t i = room; i < row.size(); ++i) {
      const uint64_t key = key_of(row[i]);
      if (key >= limit) continue;
      entries_.push_back({key, static_cast<int64_t>(i)});
      if (entries_.size() == room) limit = keep_first(count);
    }
    keep_first(count);
    if (count == row.size() && count >= tuning::kRadixPaysPerByte * sizeof(Bits))
      radix_sort(sizeof(Bits));
    else
      std::sort(entries_.begin(), entries_.end());
    return entries_;
  }

 private:
  // Returns the key that an entry must be below to belong among them.
  uint64_t keep_first(size_t count) {
    if (entries_.size() == count) return UINT64_MAX;
    const auto last = entries_.begin() + static_cast<ptrdiff_t>(count - 1);
    std::nth_element(entries_.begin(), last, entries_.end());
    entries_.resize(count);
    return entries_.back().key;
  }

  // Stable, a byte at a time from the lowest.
  void radix_sort(size_t key_bytes) {
    spare_.resize(entries_.size());
    for (size_t shift = 0; shift < 8 * key_bytes; shift += 8) {
      const auto digit = [shift](const Entry& entry) { return entry.key >> shift & 0xff; };
      std::array<size_t, 256> next{};
      for (const Entry& entry : entries_) ++next[digit(entry)];
      if (next[digit(entries_[0])] == entries_.size()) continue;
      size_t start = 0;
      for (size_t& place : next) start += std::exchange(place, start);
      for (const Entry& entry : entries_) spare_[next[digit(entry)]++] = entry;
      entries_.swap(spare_);
    }
  }

  runtime::PooledVector<Entry> entries_, spare_;
};

void check_ordered(const char* op, DType dtype) {
  SINTER_CHECK(!is_complex(dtype), TypeError,
               "{}: {} values have no order; take abs() or real() first", op, dtype);
}

// The first `count` of each row of the row-major `x`, in order.
ValuesAndIndices rank_rows(const char* op, const Tensor& x, int64_t count, bool descending) {
  const DType dtype = x.dtype();
  IntList sizes = x.sizes();
  const int64_t length = sizes.empty() ? 1 : std::exchange(sizes.back(), count);
  const LayoutRef layout = make_layout(op, sizes);
  ValuesAndIndices result{graph::allocate(op, layout, dtype),
                          graph::allocate(op, layout, DType::Int64)};
  if (layout->numel == 0)
    return {graph::with_fault_of(result.values, {x}), graph::with_fault_of(result.indices, {x})};

  const void* source = x.data<void>();
  const detail::LibraryCall call(op, {x});
  const int threads = runtime::threads_for(
      static_cast<double>(x.numel()) + tuning::kRankingTime * static_cast<double>(layout->numel));
  const auto fill = [&]<class Bits>(Bits* values, int64_t* indices) {
    const Keys<Bits> keys(dtype, descending);
    runtime::share_out(layout->numel / count, threads, [&](int64_t r, int64_t end) {
      for (Ranker ranker; r < end; ++r) {
        const std::span row(static_cast<const Bits*>(source) + r * length, length);
        int64_t place = r * count;
        for (const Entry& entry : ranker.rank(row, keys, count)) {
          values[place] = row[entry.index];
          indices[place++] = entry.index;
        }
      }
    });
  };
  result.values.write<void>([&](void* values) {
    result.indices.write<int64_t>([&](int64_t* indices) {
      detail::with_bits(dtype,
                        [&]<class Bits>(Bits) { fill(static_cast<Bits*>(values), indices); });
    });
  });
  return result;
}

// The first `count` along `dim`, in the dense `layout`.
ValuesAndIndices rank_along(const char* op, TensorArg x, int64_t dim, int64_t count,
                            bool descending, const LayoutRef& layout) {
  const DType dtype = x->dtype();
  check_ordered(op, dtype);
  const Tensor rows = detail::compose(
      [&] { return detail::row_major(op, Tensor(std::move(x)).transpose(dim, -1), dtype); });
  const auto turn_back = [&](const Tensor& ranked) {
    const Tensor turned = ranked.transpose(dim, -1);
    if (turned.strides() == layout->strides) return turned;
    return graph::copy(turned, layout, turned.dtype());
  };
  const auto [values, indices] = rank_rows(op, rows, count, descending);
  return {turn_back(values), turn_back(indices)};
}

ValuesAndIndices sort_along(const char* op, TensorArg x, int64_t dim, bool descending) {
  const LayoutRef layout = rules::layout_like(op, graph::layout_of(op, *x));
  const size_t along = rules::wrap_dim(op, dim, layout->rank());
  const int64_t count = layout->rank() == 0 ? 1 : layout->sizes[along];
  return rank_along(op, std::move(x), dim, count, descending, layout);
}

// How many of `sorted` go before `value`. The loop has no branch on the data.
template <class Bits>
int64_t place_among(std::span<const Bits> sorted, Keys<Bits> key_of, Bits value, Side side) {
  const Bits key = key_of(value);
  if (sorted.empty() || (side == Side::Left && key == 0)) return 0;
  const Bits last_before = side == Side::Left ? key - 1 : key;
  size_t first = 0;
  for (size_t size = sorted.size(); size > 1; size -= size / 2)
    first += size / 2 * (key_of(sorted[first + size / 2]) <= last_before);
  return static_cast<int64_t>(first + (key_of(sorted[first]) <= last_before));
}

// Both are row-major and of one dtype.
Tensor search_rows(const Tensor& sorted, const Tensor& values, Side side) {
  eval(sorted, values);
  const detail::LibraryCall call("searchsorted", {sorted, values});
  const int64_t length = sorted.size(-1), count = values.numel();
  const int64_t per_row = sorted.dim() == 1 ? count : values.size(-1);
  const int threads = runtime::threads_for(tuning::kRankingTime * static_cast<double>(count));
  return empty(values.sizes(), DType::Int64).write<int64_t>([&](int64_t* places) {
    detail::with_bits(sorted.dtype(), [&]<class Bits>(Bits) {
      const Keys<Bits> keys(sorted.dtype());
      const auto* rows = static_cast<const Bits*>(sorted.data<void>());
      const auto* wanted = static_cast<const Bits*>(values.data<void>());
      runtime::share_out(count, threads, [&](int64_t i, int64_t end) {
        for (; i < end; ++i)
          places[i] =
              place_among(std::span(rows + i / per_row * length, length), keys, wanted[i], side);
      });
    });
  });
}

// A value beyond the dtype's range goes just outside the end that it is beyond.
Tensor search_for_one(const char* op, const Tensor& sorted, detail::Lone value, Side side) {
  const auto search = [&](TensorOrScalar wanted, Side where) {
    return search_rows(
        sorted, graph::copy(std::move(wanted), make_layout(op, IntList()), sorted.dtype()), where);
  };
  if (value.overflow() == ops::Overflow::None) return search(std::move(value).operand(), side);
  return search(value.nearest(),
                value.overflow() == ops::Overflow::Above ? Side::Right : Side::Left);
}

}  // namespace

ValuesAndIndices sort(TensorArg x, int64_t dim, bool descending) {
  return sort_along("sort", std::move(x), dim, descending);
}

Tensor argsort(TensorArg x, int64_t dim, bool descending) {
  return sort_along("argsort", std::move(x), dim, descending).indices;
}

ValuesAndIndices topk(TensorArg x, int64_t k, int64_t dim, bool largest, bool /*sorted*/) {
  IntList sizes = graph::layout_of("topk", *x).sizes;
  const size_t along = rules::wrap_dim("topk", dim, sizes.size());
  const int64_t size = sizes.empty() ? 1 : std::exchange(sizes[along], k);
  SINTER_CHECK(k >= 0 && k <= size, ValueError,
               "topk: k is {}, but must be from 0 to {}, the size of dimension {}", k, size, along);
  return rank_along("topk", std::move(x), dim, sizes.empty() ? 1 : k, largest,
                    make_layout("topk", sizes));
}

Tensor searchsorted(TensorArg sorted, TensorOrScalar values, Side side) {
  const char* op = "searchsorted";
  const IntList rows = graph::layout_of(op, *sorted).sizes;
  const IntList sizes = values.is_number() ? IntList() : graph::layout_of(op, *values).sizes;
  const bool paired = !rows.empty() && rows.size() == sizes.size() &&
                      std::equal(rows.begin(), rows.end() - 1, sizes.begin());
  SINTER_CHECK(rows.size() == 1 || paired, ShapeError,
               "{}: the sorted tensor has sizes {} and the values {}; it must be a vector, or "
               "differ from them only in the last dimension",
               op, rows, sizes);
  const DType dtype = result_type(sorted, values);
  check_ordered(op, dtype);
  const Tensor haystack = detail::row_major(op, std::move(sorted), dtype);
  if (sizes.empty())
    return search_for_one(op, haystack, detail::Lone(std::move(values), dtype), side);
  return search_rows(haystack, detail::row_major(op, std::move(values), dtype), side);
}

}  // namespace sinter
