// The views that pick, repeat or reorder elements.
#include <algorithm>
#include <bitset>
#include <sinter/structure.hpp>

#include "graph/graph.hpp"
#include "rules/dims.hpp"
#include "rules/promotion.hpp"
#include "tensor/compose.hpp"
#include "tensor/geometry.hpp"
#include "tensor/recent_views.hpp"

namespace sinter {
namespace {

using detail::Geometry;
using Cut = detail::RecentViews::Cut;
using rules::wrap_dim;

// `count` views of `size` along `dim`, of which the last may be shorter.
std::vector<Tensor> pieces(const Tensor& base, int64_t dim, int64_t size, int64_t count) {
  std::vector<Tensor> result;
  for (int64_t i = 0, start = 0; i < count; ++i) {
    const int64_t length = std::min(size, base.size(dim) - start);
    result.push_back(base.narrow(dim, start, length));
    start += length;
  }
  return result;
}

int64_t ceil_div(int64_t a, int64_t b) { return a == 0 ? 0 : (a - 1) / b + 1; }

View part(const char* op, const TensorLike& x, int64_t which) {
  Geometry result(op, x);
  for (size_t dim = 0; dim < result.rank(); ++dim)
    result.strides[dim] = result.scaled_stride(dim, 2);
  result.offset = 2 * result.offset + which;
  return result.view(rules::real_dtype(x.dtype()));
}

// `change` does to a Geometry what `cut` stands for.
template <class Change>
View cut_view(const char* op, const TensorLike& base, const Cut& cut, int64_t offset,
              Change change) {
  const Layout& layout =
      detail::RecentViews::find(*detail::Metadata::layout(base), cut, [op, &base, change] {
        Geometry result(op, base);
        change(result);
        return result.layout();
      });
  return graph::view_of(base, layout, offset, detail::Metadata::dtype(base));
}

[[gnu::always_inline]] inline View selected(const char* op, const TensorLike& base, int64_t dim,
                                            int64_t index) {
  const Layout& layout = graph::layout_of(op, base);
  const auto at = static_cast<uint32_t>(detail::existing_dim(op, dim, layout.rank()));
  const int64_t offset = detail::skipped(op, base.storage_offset(), layout.strides[at],
                                         detail::wrap_index(op, index, layout.sizes[at], at));
  return cut_view(op, base, {Cut::Kind::Select, at}, offset,
                  [at](Geometry& result) { result.erase_dim(at); });
}

}  // namespace

View TensorLike::permute(const IntList& dims) const {
  Geometry result("permute", *this);
  SINTER_CHECK(dims.size() == result.rank(), ShapeError,
               "permute: the order {} must name each dimension of the sizes {}", dims,
               result.sizes);
  std::bitset<kMaxRank> named;
  for (size_t i = 0; i < dims.size(); ++i) {
    const size_t dim = wrap_dim("permute", dims[i], result.rank());
    SINTER_CHECK(!named[dim], ValueError, "permute: the order {} names dimension {} twice", dims,
                 dim);
    named[dim] = true;
    result.sizes[i] = layout_->sizes[dim];
    result.strides[i] = layout_->strides[dim];
  }
  return result.view();
}

[[gnu::flatten]] View TensorLike::transpose(int64_t a, int64_t b) const {
  const char* op = "transpose";
  const size_t rank = graph::layout_of(op, *this).rank();
  const auto i = static_cast<uint32_t>(wrap_dim(op, a, rank)),
             k = static_cast<uint32_t>(wrap_dim(op, b, rank));
  return cut_view(op, *this, {Cut::Kind::Transpose, i, k}, storage_offset(), [=](Geometry& result) {
    if (i == k) return;
    std::swap(result.sizes[i], result.sizes[k]);
    std::swap(result.strides[i], result.strides[k]);
  });
}

View TensorLike::t() const {
  const Layout& layout = graph::layout_of("t", *this);
  SINTER_CHECK(layout.rank() <= 2, ShapeError,
               "t: sizes {} have more than 2 dimensions; use transpose() or permute()",
               layout.sizes);
  return transpose(0, -1);
}

View TensorLike::mT() const {
  const Layout& layout = graph::layout_of("mT", *this);
  SINTER_CHECK(layout.rank() != 1, ShapeError,
               "mT: sizes {} hold no matrix; make a row or a column with unsqueeze()",
               layout.sizes);
  return layout.rank() == 0 ? t() : transpose(-2, -1);
}

View movedim(TensorArg x, const IntList& from, const IntList& to) {
  const size_t rank = graph::layout_of("movedim", *x).rank();
  SINTER_CHECK(from.size() == to.size(), ValueError,
               "movedim: dimensions {} need as many places, not {}", from, to);
  const uint64_t moved = detail::mask_of("movedim", from, rank),
                 taken = detail::mask_of("movedim", to, rank);
  IntList order = IntList::filled(rank, 0);
  for (size_t i = 0; rank > 0 && i < from.size(); ++i)
    order[wrap_dim("movedim", to[i], rank)] = from[i];
  for (size_t place = 0, next = 0; place < rank; ++place) {
    if (taken >> place & 1) continue;
    while (moved >> next & 1) ++next;
    order[place] = static_cast<int64_t>(next++);
  }
  return x->permute(order);
}

[[gnu::flatten]] View TensorLike::slice(int64_t dim, std::optional<int64_t> start,
                                        std::optional<int64_t> end, int64_t step) const {
  const char* op = "slice";
  const Layout& layout = graph::layout_of(op, *this);
  const auto at = static_cast<uint32_t>(detail::existing_dim(op, dim, layout.rank()));
  const detail::Sliced taken(op, layout.sizes[at], start, end, step);
  return cut_view(op, *this, {Cut::Kind::Slice, at, taken.count, step},
                  detail::skipped(op, storage_offset(), layout.strides[at], taken.first),
                  [=](Geometry& result) { result.slice(at, taken, step); });
}

[[gnu::flatten]] View TensorLike::select(int64_t dim, int64_t index) const {
  return selected("select", *this, dim, index);
}

[[gnu::flatten]] View TensorLike::operator[](int64_t index) const {
  return selected("operator[]", *this, 0, index);
}

View TensorLike::narrow(int64_t dim, int64_t start, int64_t length) const {
  Geometry result("narrow", *this);
  const size_t along = result.existing_dim(dim);
  const int64_t size = result.sizes[along];
  SINTER_CHECK(start >= -size && start <= size, IndexError,
               "narrow: the start {} is out of range for dimension {} of size {}", start, along,
               size);
  const int64_t first = start < 0 ? start + size : start;
  SINTER_CHECK(length >= 0 && length <= size - first, ShapeError,
               "narrow: a length of {} from {} does not fit dimension {} of size {}", length, first,
               along, size);
  result.skip(along, first);
  result.sizes[along] = length;
  return result.view();
}

View TensorLike::squeeze() const {
  Geometry result("squeeze", *this);
  for (size_t dim = result.rank(); dim-- > 0;)
    if (result.sizes[dim] == 1) result.erase_dim(dim);
  return result.view();
}

View TensorLike::squeeze(int64_t dim) const {
  Geometry result("squeeze", *this);
  const size_t at = wrap_dim("squeeze", dim, result.rank());
  if (at < result.rank() && result.sizes[at] == 1) result.erase_dim(at);
  return result.view();
}

View TensorLike::squeeze(const IntList& dims) const {
  Geometry result("squeeze", *this);
  const uint64_t named = detail::mask_of("squeeze", dims, result.rank());
  for (size_t dim = result.rank(); dim-- > 0;)
    if (named >> dim & 1 && result.sizes[dim] == 1) result.erase_dim(dim);
  return result.view();
}

View TensorLike::unsqueeze(int64_t dim) const {
  Geometry result("unsqueeze", *this);
  result.insert_dim(wrap_dim("unsqueeze", dim, result.rank() + 1));
  return result.view();
}

View TensorLike::expand(const IntList& sizes) const {
  Geometry result("expand", *this);
  const IntList& old = layout_->sizes;
  SINTER_CHECK(sizes.size() >= old.size(), ShapeError,
               "expand: sizes {} have fewer dimensions than the tensor's {}", sizes, old);
  for (size_t back = 1; back <= sizes.size(); ++back) {
    const bool added = back > old.size();
    if (added) result.insert_dim(0);
    const size_t dim = result.rank() - back;
    const int64_t wanted = sizes[sizes.size() - back];
    if (!old.empty() && (wanted == result.sizes[dim] || (wanted == -1 && !added))) continue;
    SINTER_CHECK(result.sizes[dim] == 1 && wanted >= 0, ShapeError,
                 "expand: sizes {} cannot become {}; only a size of 1 can grow, and -1 keeps an "
                 "existing one",
                 old, sizes);
    result.sizes[dim] = wanted;
    result.strides[dim] = 0;
  }
  return result.view();
}

View TensorLike::diagonal(int64_t offset, int64_t a, int64_t b) const {
  Geometry result("diagonal", *this);
  const size_t rows = result.existing_dim(a), columns = result.existing_dim(b);
  SINTER_CHECK(rows != columns, ValueError,
               "diagonal: dimensions {} and {} are the same one; name two", a, b);
  const int64_t length =
      std::max<int64_t>(0, std::min(result.sizes[rows] + std::min<int64_t>(offset, 0),
                                    result.sizes[columns] - std::max<int64_t>(offset, 0)));
  if (length > 0) result.skip(offset < 0 ? rows : columns, std::abs(offset));
  int64_t stride = 0;
  SINTER_CHECK(!__builtin_add_overflow(result.strides[rows], result.strides[columns], &stride),
               LimitError, "diagonal: strides {} are too large to add", result.strides);
  result.erase_dim(std::max(rows, columns));
  result.erase_dim(std::min(rows, columns));
  result.sizes.push_back(length);
  result.strides.push_back(stride);
  return result.view();
}

View TensorLike::unfold(int64_t dim, int64_t size, int64_t step) const {
  Geometry result("unfold", *this);
  const size_t along = wrap_dim("unfold", dim, result.rank());
  const bool exists = along < result.rank();
  const int64_t length = exists ? result.sizes[along] : 1;
  SINTER_CHECK(size >= 0 && size <= length, ShapeError,
               "unfold: a window of {} does not fit dimension {} of size {}", size, along, length);
  SINTER_CHECK(step > 0, ValueError, "unfold: the step {} is not positive", step);
  result.sizes.push_back(size);
  result.strides.push_back(exists ? result.strides[along] : 1);
  if (exists) {
    result.sizes[along] = (length - size) / step + 1;
    result.strides[along] = result.scaled_stride(along, step);
  }
  return result.view();
}

View TensorLike::as_strided(const IntList& sizes, const IntList& strides,
                            std::optional<int64_t> offset) const {
  graph::layout_of("as_strided", *this);
  LayoutRef layout = detail::given_layout("as_strided", sizes, strides);
  const Tensor base(*this);
  const int64_t first = offset.value_or(base.storage_offset()), room = graph::storage_size(base);
  SINTER_CHECK(
      first >= 0 && first <= (layout->numel == 0 ? kMaxExtent : room - 1 - layout->highest),
      ShapeError,
      "as_strided: sizes {} with strides {} from offset {} reach outside the storage of "
      "{} elements",
      sizes, strides, first, room);
  graph::ready_whole_storage(base);
  graph::note_view_of_memory(base);
  return View(graph::alias(base, std::move(layout), first, dtype_));
}

std::vector<Tensor> TensorLike::split(int64_t size, int64_t dim) const {
  const Geometry whole("split", *this);
  const int64_t length = whole.sizes[whole.existing_dim(dim)];
  SINTER_CHECK(size > 0 || (size == 0 && length == 0), ValueError,
               "split: pieces of {} cannot make up a size of {}; ask for 1 or more", size, length);
  return pieces(Tensor(*this), dim, size, length == 0 ? 1 : ceil_div(length, size));
}

std::vector<Tensor> TensorLike::split(const IntList& sizes, int64_t dim) const {
  const Geometry whole("split", *this);
  const int64_t length = whole.sizes[whole.existing_dim(dim)];
  int64_t left = length;
  for (const int64_t size : sizes) left = size >= 0 && size <= left ? left - size : -1;
  SINTER_CHECK(left == 0, ShapeError,
               "split: pieces of {} do not make up a size of {}; none may be negative", sizes,
               length);
  const Tensor base(*this);
  std::vector<Tensor> result;
  for (const int64_t size : sizes)
    result.push_back(base.narrow(dim, std::exchange(left, left + size), size));
  return result;
}

std::vector<Tensor> split_with_sizes(TensorArg x, const IntList& sizes, int64_t dim) {
  return x->split(sizes, dim);
}

std::vector<Tensor> TensorLike::chunk(int64_t chunks, int64_t dim) const {
  const Geometry whole("chunk", *this);
  const int64_t length = whole.sizes[whole.existing_dim(dim)];
  SINTER_CHECK(chunks > 0, ValueError, "chunk: {} chunks; ask for 1 or more", chunks);
  const int64_t size = ceil_div(length, chunks);
  return pieces(Tensor(*this), dim, size, length == 0 ? chunks : ceil_div(length, size));
}

std::vector<Tensor> TensorLike::unbind(int64_t dim) const {
  const Geometry whole("unbind", *this);
  const int64_t length = whole.sizes[whole.existing_dim(dim)];
  const Tensor base(*this);
  std::vector<Tensor> result;
  for (int64_t i = 0; i < length; ++i) result.push_back(base.select(dim, i));
  return result;
}

View TensorLike::real() const {
  return is_complex(dtype_) ? part("real", *this, 0) : Geometry("real", *this).view();
}

View TensorLike::imag() const {
  SINTER_CHECK(is_complex(dtype()), TypeError,
               "imag: a {} tensor has no imaginary part; use zeros_like()", dtype_);
  return part("imag", *this, 1);
}

View real(TensorArg x) { return x->real(); }
View imag(TensorArg x) { return x->imag(); }

}  // namespace sinter
