// Tensors over the caller's elements, copied or borrowed.
#include <cstring>
#include <memory>

#include "profile/span.hpp"
#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/geometry.hpp"
#include "tensor/making.hpp"

namespace sinter {
namespace {

View borrowed(detail::Blob blob, LayoutRef layout, DType dtype, detail::Deleter deleter) {
  SINTER_CHECK(blob.data || layout->numel == 0, ValueError,
               "from_blob: the pointer is null, but sizes {} have elements", layout->sizes);
  const int64_t alignment = element_size(rules::real_dtype(dtype));
  SINTER_CHECK(reinterpret_cast<uintptr_t>(blob.data) % alignment == 0, ValueError,
               "from_blob: {} needs an address that is a multiple of {}; copy the data to one",
               dtype, alignment);
  graph::Borrowed memory{.first = blob.data,
                         .writable = blob.writable,
                         .changes = graph::Changes::AnyTime,
                         .release = {}};
  if (deleter)
    memory.release = [shared = std::make_shared<detail::Deleter>(std::move(deleter)), blob] {
      (*shared)(blob.data);
    };
  return View(graph::borrow(std::move(memory), std::move(layout), dtype));
}

}  // namespace

View from_blob(detail::Blob data, const IntList& sizes, DType dtype, detail::Deleter deleter) {
  return borrowed(data, make_layout("from_blob", sizes), dtype, std::move(deleter));
}

View from_blob(detail::Blob data, const IntList& sizes, const IntList& strides, DType dtype,
               detail::Deleter deleter) {
  return borrowed(data, detail::given_layout("from_blob", sizes, strides), dtype,
                  std::move(deleter));
}

namespace detail {

void check_span(size_t length, const IntList& sizes) {
  const int64_t wanted = make_layout("from_blob", sizes)->numel;
  SINTER_CHECK(std::cmp_less_equal(wanted, length), ShapeError,
               "from_blob: sizes {} need {} elements but the span has {}", sizes, wanted, length);
}

Tensor copy_of(const void* elements, const IntList& sizes, DType dtype, const Options& options) {
  const Blank wanted("tensor", sizes, options, dtype);
  Tensor stored = Blank("tensor", sizes, {}, dtype).allocated();
  if (const int64_t bytes = stored.numel() * element_size(dtype); bytes > 0) {
    const profile::Span span("copying elements into a new tensor");
    stored.write<void>([&](void* first) { std::memcpy(first, elements, bytes); });
  }
  if (wanted.dtype == dtype && wanted.layout->strides == stored.strides()) return stored;
  return wanted.holding(std::move(stored));
}

void Literal::open(size_t depth, size_t length) {
  if (depth == sizes_.size()) sizes_.push_back(static_cast<int64_t>(length));
  SINTER_CHECK(std::cmp_equal(sizes_[depth], length), ShapeError,
               "tensor: the lists are ragged: at depth {}, one has {} items and another {}", depth,
               sizes_[depth], length);
}

void Literal::append(const void* element) {
  const auto* first = static_cast<const char*>(element);
  bytes_.insert(bytes_.end(), first, first + element_size(dtype_));
}

Tensor Literal::finish(const Options& options) const {
  return copy_of(bytes_.data(), sizes_, dtype_, options);
}

}  // namespace detail
}  // namespace sinter
