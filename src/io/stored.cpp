#include "io/stored.hpp"

#include <algorithm>

#include "graph/graph.hpp"
#include "io/errors.hpp"

namespace sinter::io {
namespace {

LayoutRef layout_for(const Stored& stored) {
  try {
    LayoutRef row_major = make_layout("its shape", stored.sizes);
    if (!stored.column_major) return row_major;
    IntList reversed = stored.sizes;
    std::reverse(reversed.begin(), reversed.end());
    IntList strides = make_layout("its shape", reversed)->strides;
    std::reverse(strides.begin(), strides.end());
    return make_layout("its shape", stored.sizes, strides);
  } catch (const Error& error) {
    throw IoError(error.what());
  }
}

template <size_t Width>
void reverse_each(char* bytes, uint64_t size) {
  for (char* item = bytes; item != bytes + size; item += Width) std::reverse(item, item + Width);
}

void make_native(const Stored& stored, char* bytes, uint64_t size) {
  if (stored.float8) return widen_in_place(*stored.float8, bytes, size);
  // Any byte but zero is true in a file, and only 1 in a tensor.
  if (stored.dtype == DType::Bool)
    std::transform(bytes, bytes + size, bytes, [](char byte) { return byte != 0; });
  if (!stored.big_endian) return;
  switch (alignment_of(stored.dtype)) {
    case 2: return reverse_each<2>(bytes, size);
    case 4: return reverse_each<4>(bytes, size);
    case 8: return reverse_each<8>(bytes, size);
    default: return;
  }
}

}  // namespace

uint64_t Stored::byte_count() const {
  return static_cast<uint64_t>(layout_for(*this)->numel * (float8 ? 1 : element_size(dtype)));
}

std::vector<StoredTensor> in_order(const Listing& listing) {
  std::vector<StoredTensor> list;
  for (const auto& [name, stored] : listing)
    list.push_back({name,
                    stored.foreign.empty() ? std::optional(stored.dtype) : std::nullopt,
                    {stored.sizes.begin(), stored.sizes.end()}});
  return list;
}

int64_t alignment_of(DType dtype) { return element_size(dtype) / (is_complex(dtype) ? 2 : 1); }

Tensor read_elements(const char* op, Input& input, const Stored& stored) {
  SINTER_CHECK(stored.foreign.empty(), IoError,
               "it holds {}, which a tensor cannot; save an array of plain numbers",
               stored.foreign);
  const uint64_t size = stored.byte_count();
  const std::string what = sinter::format("{} data of shape {}", stored.dtype, stored.sizes);
  input.require(size, what);

  if (size > 0 && !stored.big_endian && !stored.float8 && stored.dtype != DType::Bool) {
    if (const std::shared_ptr<void> mapped = input.map(size, alignment_of(stored.dtype)))
      return graph::borrow({.first = mapped.get(),
                            .writable = true,
                            .changes = graph::Changes::OnceUnheld,
                            .release = [kept = mapped]() mutable { kept.reset(); }},
                           layout_for(stored), stored.dtype);
  }

  Tensor t = graph::allocate(op, layout_for(stored), stored.dtype);
  t.write<void>([&](void* first) {
    char* const bytes = static_cast<char*>(first);
    input.read(stored.float8 ? bytes + size : bytes, size, what);
    make_native(stored, bytes, size);
  });
  return t;
}

std::string_view bytes_of(const Tensor& dense) {
  return {static_cast<const char*>(dense.data<void>()),
          static_cast<size_t>(dense.numel() * dense.element_size())};
}

TensorMap evaluate_for_saving(const char* op, const TensorMap& tensors,
                              Tensor (*prepare)(const TensorLike&)) {
  TensorMap prepared;
  std::vector<Tensor> together;
  for (const auto& [name, t] : tensors) {
    SINTER_CHECK(t.defined(), ValueError, "{}: the tensor {} is not defined", op, in_quotes(name));
    together.push_back(prepared[name] = prepare(t));
  }
  eval(together);
  return prepared;
}

}  // namespace sinter::io
