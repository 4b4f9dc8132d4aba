#include "differential/elements.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "support/plain_sum.hpp"
#include "support/trial.hpp"

namespace sinter::test {
namespace {

using kernel::Type;

// Calls `visit` with each element's offset in bytes, in row-major order.
template <class Visit>
void for_each_offset(const Ints& sizes, const Ints& strides, int64_t element_size, Visit visit) {
  if (std::ranges::count(sizes, 0) > 0) return;
  Ints index(sizes.size());
  for (int64_t offset = 0;;) {
    visit(offset * element_size);
    size_t dim = sizes.size();
    while (dim > 0 && ++index[dim - 1] == sizes[dim - 1]) {
      index[--dim] = 0;
      offset -= (sizes[dim] - 1) * strides[dim];
    }
    if (dim == 0) return;
    offset += strides[dim - 1];
  }
}

template <class Visit>
void for_each_offset(const TensorLike& t, Visit visit) {
  for_each_offset(ints(t.sizes()), ints(t.strides()), t.element_size(), visit);
}

int64_t part_size(DType dtype) { return element_size(dtype) / (is_complex(dtype) ? 2 : 1); }

// The bits of a real number, or of one part of a complex one.
uint64_t random_part(Random& random, DType dtype, bool tame) {
  switch (dtype) {
    case DType::Bool: return random.below(2);
    case DType::BFloat16: return random_number(random, Type::F32, tame) >> 16;
    case DType::Float16:
      if (!tame && random.percent(10)) return random.one_of({0, 0x8000, 1, 0x7c00, 0xfc00, 0x7e00});
      return (random.bits() & 0x83ff) | (tame ? random.between(12, 17) : random.below(31)) << 10;
    case DType::Float32:
    case DType::Complex64: return random_number(random, Type::F32, tame);
    case DType::Float64:
    case DType::Complex128: return random_number(random, Type::F64, tame);
    default: break;
  }
  if (tame) return random.between(1, 9) * (random.percent(25) ? -1 : 1);
  const int64_t size = element_size(dtype);
  return random_number(random,
                       size == 1   ? Type::I8
                       : size == 2 ? Type::I16
                       : size == 4 ? Type::I32
                                   : Type::I64,
                       false);
}

void fill(void* first, const Ints& sizes, const Ints& strides, DType dtype, int64_t seed) {
  Random random(seed);
  const int64_t size = element_size(dtype), part = part_size(dtype);
  for_each_offset(sizes, strides, size, [&](int64_t offset) {
    for (int64_t at = 0; at < size; at += part) {
      const uint64_t bits = random_part(random, dtype, seed % 2 == 0);
      std::memcpy(static_cast<char*>(first) + offset + at, &bits, part);
    }
  });
}

uint64_t infinity_bits(DType dtype) {
  if (dtype == DType::Float16) return 0x7c00;
  if (dtype == DType::BFloat16) return 0x7f80;
  return part_size(dtype) == 4 ? 0x7f80'0000 : 0x7ff0'0000'0000'0000;
}

void unify_nans(std::string& bytes, DType dtype) {
  const int64_t part = part_size(dtype);
  const uint64_t unsigned_bits = ~uint64_t{0} >> (65 - 8 * part), infinity = infinity_bits(dtype);
  for (size_t at = 0; at < bytes.size(); at += part) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[at], part);
    if ((bits & unsigned_bits) > infinity) std::memcpy(&bytes[at], &unsigned_bits, part);
  }
}

void gather(char* to, const TensorLike& from, const Ints& sizes, const Ints& strides) {
  const auto* first = static_cast<const char*>(from.data<void>());
  const int64_t size = from.element_size();
  for_each_offset(sizes, strides, size,
                  [&](int64_t offset) { to = std::copy_n(first + offset, size, to); });
}

}  // namespace

Tensor noise(const IntList& sizes, const IntList& strides, DType dtype, int64_t seed) {
  Tensor t = empty_strided(sizes, strides, dtype);
  if (t.numel() == 0) return t;
  int64_t span = 1;
  for (int64_t dim = 0; dim < t.dim(); ++dim) span += (t.size(dim) - 1) * t.stride(dim);
  return t.write<void>([&](void* first) { fill(first, {span}, {1}, dtype, seed); });
}

Tensor borrowed(TensorArg source) {
  const TensorLike& t = *source;
  auto* memory = new char[t.numel() * t.element_size()];
  const Tensor copy = from_blob(memory, t.sizes(), t.dtype(), [memory](void*) { delete[] memory; });
  gather(memory, t, ints(t.sizes()), ints(t.strides()));
  return copy;
}

void scribble(const Tensor& t, int64_t seed) {
  t.write<void>(
      [&](void* first) { fill(first, ints(t.sizes()), ints(t.strides()), t.dtype(), seed); });
}

void scribble_unseen(const Tensor& t, int64_t seed) {
  fill(t.mutable_data<void>(), ints(t.sizes()), ints(t.strides()), t.dtype(), seed);
}

std::string elements_of(const TensorLike& t) {
  std::string bytes(t.numel() * t.element_size(), '\0');
  gather(bytes.data(), t, ints(t.sizes()), ints(t.strides()));
  if (is_floating_point(t.dtype()) || is_complex(t.dtype())) unify_nans(bytes, t.dtype());
  return bytes;
}

Tensor packed(const Tensor& t, const IntList& sizes) {
  Ints strides(sizes.size());
  for (int64_t back = 1; back <= t.dim(); ++back)
    strides[strides.size() - back] = t.size(-back) == 1 ? 0 : t.stride(-back);
  return empty(sizes, t.dtype()).write<void>([&](void* first) {
    gather(static_cast<char*>(first), t, ints(sizes), strides);
  });
}

void copy_by_hand(const Tensor& to, const Tensor& from) {
  std::string bytes(from.numel() * from.element_size(), '\0');
  gather(bytes.data(), from, ints(from.sizes()), ints(from.strides()));
  const char* next = bytes.data();
  const int64_t size = to.element_size();
  to.write<void>([&](void* first) {
    for_each_offset(to, [&](int64_t offset) {
      std::copy_n(next, size, static_cast<char*>(first) + offset);
      next += size;
    });
  });
}

bool is_sum(const Tensor& total, const Tensor& t, const Ints& dims) {
  if (total.element_size() < 4 || is_complex(total.dtype())) return true;
  if (is_floating_point(total.dtype()))
    return elements_of(total) == elements_of(plain_sum(t, IntList(dims)));
  Ints places(t.dim());
  for (int64_t dim = t.dim(), next = 1; dim-- > 0;)
    if (!dims.empty() && std::ranges::count(dims, dim) == 0)
      places[dim] = std::exchange(next, next * t.size(dim));
  const std::vector<uint64_t> terms = t.to_vector<uint64_t>();
  std::vector<uint64_t> totals(total.numel());
  size_t next = 0;
  for_each_offset(ints(t.sizes()), places, 1,
                  [&](int64_t place) { totals[place] += terms[next++]; });
  return totals == total.to_vector<uint64_t>();
}

bool are_distinct(const std::vector<Tensor>& tensors) {
  for (const Tensor& storage : tensors) {
    std::vector<bool> taken;
    bool distinct = true;
    for (const Tensor& t : tensors) {
      if (!t.is_alias_of(storage)) continue;
      const int64_t size = t.element_size(), part = part_size(t.dtype());
      const int64_t start = t.storage_offset() * size;
      for_each_offset(t, [&](int64_t offset) {
        const size_t first = (start + offset) / part, last = first + size / part - 1;
        if (last >= taken.size()) taken.resize(2 * last + 1);
        distinct &= !taken[first] && !taken[last];
        taken[first] = taken[last] = true;
      });
    }
    if (!distinct) return false;
  }
  return true;
}

}  // namespace sinter::test
