#include "procedure/batch.hpp"

#include <algorithm>
#include <cstring>

#include "interpreter/interpreter.hpp"
#include "runtime/threads.hpp"

namespace sinter::procedure {
namespace {

using product::Dim;

template <size_t kBytes>
void copy_strided(const char* from, int64_t stride, int64_t count, char* to) {
  for (int64_t i = 0; i < count; ++i)
    std::memcpy(to + i * kBytes, from + i * stride * kBytes, kBytes);
}

}  // namespace

void copy_core(const Core& from, int64_t element_size, char* to, int64_t pitch) {
  const auto [rows, columns] = from.sides;
  if (from.column_stride == 1 && from.row_stride != 1 && columns > 1)
    return interpreter::transpose(static_cast<int>(element_size), from.first, from.row_stride, to,
                                  pitch, columns, rows);
  const auto copy = element_size == 4   ? copy_strided<4>
                    : element_size == 8 ? copy_strided<8>
                                        : copy_strided<16>;
  for (int64_t j = 0; j < columns; ++j, to += pitch * element_size) {
    const char* column = from.first + j * from.column_stride * element_size;
    if (from.row_stride == 1)
      std::memcpy(to, column, rows * element_size);
    else
      copy(column, from.row_stride, rows, to);
  }
}

int Batch::threads() const { return runtime::threads_for(call_.nanoseconds); }

char* Batch::address(const runtime::Binding& base, product::Side side, DType dtype,
                     int64_t item) const {
  return reinterpret_cast<char*>(arguments_[base.argument] + base.addend) +
         call_.batch.offset(side, item) * element_size(dtype);
}

Core Batch::first(int64_t item) const {
  const auto& [base, row_stride, column_stride] = call_.first;
  return {address(base, &Dim::left, job().dtype, item), job().first, row_stride, column_stride};
}

Core Batch::second(int64_t item) const {
  const auto& [base, row_stride, column_stride] = call_.second;
  return {address(base, &Dim::right, job().dtype, item), job().second, row_stride, column_stride};
}

char* Batch::result(int64_t item) const {
  return address(call_.result, &Dim::out, job().result_dtype(), item);
}

void Batch::list(const runtime::Binding& base, product::Side side, DType dtype, int64_t item,
                 int lanes, void** addresses) const {
  const int64_t known = std::min<int64_t>(lanes, count() - item);
  if (call_.batch.all().size() == 1 && known == lanes) {
    const int64_t step = call_.batch.inner().*side * element_size(dtype);
    char* const next = address(base, side, dtype, 0) + item * step;
    for (int lane = 0; lane < lanes; ++lane) addresses[lane] = next + lane * step;
    return;
  }
  for (int64_t lane = 0; lane < lanes; ++lane)
    addresses[lane] = lane < known ? address(base, side, dtype, item + lane) : addresses[known - 1];
}

void Batch::list_first(int64_t item, int lanes, void** addresses) const {
  list(call_.first.address, &Dim::left, job().dtype, item, lanes, addresses);
}

void Batch::list_second(int64_t item, int lanes, void** addresses) const {
  list(call_.second.address, &Dim::right, job().dtype, item, lanes, addresses);
}

void Batch::list_result(int64_t item, int lanes, void** addresses) const {
  list(call_.result, &Dim::out, job().result_dtype(), item, lanes, addresses);
}

}  // namespace sinter::procedure
