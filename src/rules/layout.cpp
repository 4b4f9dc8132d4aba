#include "rules/layout.hpp"

#include <algorithm>

#include "os/per_thread.hpp"
#include "runtime/allocator.hpp"
#include "support/check.hpp"
#include "support/recent.hpp"

namespace sinter {
namespace {

using Layouts = Recent<const Layout, 1024, LayoutRef>;

// Sizes of 0 count as 1 against the limit, since the strides of the other dimensions still grow.
int64_t count_elements(const char* op, const IntList& sizes) {
  for (const int64_t size : sizes)
    SINTER_CHECK(size >= 0, ShapeError, "{}: sizes {} hold a negative one", op, sizes);
  int64_t count = 1;
  for (const int64_t size : sizes) {
    const bool overflows = __builtin_mul_overflow(count, std::max<int64_t>(size, 1), &count);
    SINTER_CHECK(!overflows && count <= kMaxExtent, LimitError,
                 "{}: sizes {} are too large; their product can be at most {}", op, sizes,
                 kMaxExtent);
  }
  return std::ranges::count(sizes, 0) == 0 ? count : 0;
}

void measure_span(const char* op, Layout& layout) {
  layout.lowest = layout.highest = 0;
  for (size_t dim = 0; layout.numel > 0 && dim < layout.rank(); ++dim) {
    int64_t reach = 0;
    int64_t& end = layout.strides[dim] < 0 ? layout.lowest : layout.highest;
    const bool overflows =
        __builtin_mul_overflow(layout.sizes[dim] - 1, layout.strides[dim], &reach) ||
        __builtin_add_overflow(end, reach, &end);
    SINTER_CHECK(!overflows && end > -kMaxExtent && end < kMaxExtent, LimitError,
                 "{}: sizes {} with strides {} span more than the {} elements that a tensor can",
                 op, layout.sizes, layout.strides, kMaxExtent);
  }
}

bool is_row_major(const Layout& layout) {
  int64_t expected = 1;
  for (size_t dim = layout.rank(); dim-- > 0; expected *= layout.sizes[dim])
    if (layout.sizes[dim] != 1 && layout.strides[dim] != expected) return false;
  return true;
}

// Each step finds the dimension that continues where the ones so far end.
bool is_dense(const Layout& layout) {
  for (int64_t covered = 1; covered < layout.numel;) {
    size_t dim = 0;
    while (dim < layout.rank() && (layout.sizes[dim] == 1 || layout.strides[dim] != covered)) ++dim;
    if (dim == layout.rank()) return false;
    covered *= layout.sizes[dim];
  }
  return true;
}

LayoutRef create(const char* op, const IntList& sizes, const int64_t* strides) {
  auto* layout = new (runtime::allocate(sizeof(Layout))) Layout;
  LayoutRef owner = LayoutRef::adopt(layout);
  layout->sizes = sizes;
  for (size_t dim = 0; dim < sizes.size(); ++dim) layout->strides.push_back(strides[dim]);

  layout->numel = count_elements(op, sizes);
  measure_span(op, *layout);
  layout->contiguous = layout->numel == 0 || is_row_major(*layout);
  layout->dense = layout->contiguous || is_dense(*layout);
  layout->plain = layout->dense && std::ranges::all_of(sizes, [](int64_t n) { return n > 1; });
  return owner;
}

[[gnu::noinline]] LayoutRef add_layout(const char* op, const IntList& sizes, const int64_t* strides,
                                       uint64_t hash) {
  return LayoutRef(&os::PerThread<Layouts>::mine().insert(hash, create(op, sizes, strides)));
}

[[gnu::always_inline]] inline LayoutRef shared_layout(const char* op, const IntList& list,
                                                      const int64_t* strides) {
  const size_t rank = list.size();
  const int64_t* const sizes = list.data();
  uint64_t hash = rank;
  for (size_t dim = 0; dim < rank; ++dim) hash = mix(mix(hash, sizes[dim]), strides[dim]);
  const Layout* found = os::PerThread<Layouts>::mine().find(hash, [&](const Layout& layout) {
    if (layout.rank() != rank) return false;
    for (size_t dim = 0; dim < rank; ++dim)
      if (layout.sizes[dim] != sizes[dim] || layout.strides[dim] != strides[dim]) return false;
    return true;
  });
  return found ? LayoutRef(found) : add_layout(op, list, strides, hash);
}

void check_rank(const char* op, size_t rank) {
  SINTER_CHECK(rank <= kMaxRank, LimitError, "{}: {} dimensions are more than the limit of {}", op,
               rank, kMaxRank);
}

}  // namespace

void detail::destroy(const Layout* layout) {
  layout->~Layout();
  runtime::deallocate(const_cast<Layout*>(layout), sizeof(Layout));
}

[[gnu::flatten]] LayoutRef make_layout(const char* op, const IntList& sizes,
                                       const IntList& strides) {
  check_rank(op, sizes.size());
  SINTER_CHECK(sizes.size() == strides.size(), ShapeError,
               "{}: sizes {} and strides {} differ in length", op, sizes, strides);
  return shared_layout(op, sizes, strides.data());
}

// A product that overflows wraps here, and `create` then refuses the sizes.
[[gnu::flatten]] LayoutRef make_layout(const char* op, const IntList& sizes) {
  check_rank(op, sizes.size());
  int64_t strides[kMaxRank];
  uint64_t stride = 1;
  for (size_t dim = sizes.size(); dim-- > 0;) {
    strides[dim] = static_cast<int64_t>(stride);
    stride *= static_cast<uint64_t>(std::max<int64_t>(sizes[dim], 1));
  }
  return shared_layout(op, sizes, strides);
}

SharedInts::SharedInts(const Layout& owner, const IntList& items) noexcept
    : owner_(&owner), items_(&items) {
  owner.retain();
}

SharedInts::~SharedInts() {
  if (owner_->drop()) destroy(owner_);
}

}  // namespace sinter
