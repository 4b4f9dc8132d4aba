#include <algorithm>
#include <memory>
#include <sinter/dlpack.hpp>

#include "graph/graph.hpp"
#include "io/stored.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

constexpr uint32_t kMajorVersion = 1;
constexpr int32_t kPinnedByCuda = 3, kPinnedByRocm = 11;

struct Coding {
  DType dtype;
  dlpack::TypeCode code;
};

constexpr Coding kCodings[] = {
    {DType::Bool, dlpack::kBool},         {DType::UInt8, dlpack::kUInt},
    {DType::Int8, dlpack::kInt},          {DType::Int16, dlpack::kInt},
    {DType::Int32, dlpack::kInt},         {DType::Int64, dlpack::kInt},
    {DType::Float16, dlpack::kFloat},     {DType::BFloat16, dlpack::kBFloat},
    {DType::Float32, dlpack::kFloat},     {DType::Float64, dlpack::kFloat},
    {DType::Complex64, dlpack::kComplex}, {DType::Complex128, dlpack::kComplex},
    {DType::UInt16, dlpack::kUInt},       {DType::UInt32, dlpack::kUInt},
    {DType::UInt64, dlpack::kUInt}};

template <class Fields>
struct Loan {
  Tensor tensor;
  IntList sizes = tensor.sizes(), strides = tensor.strides();
  Fields fields{};
};

template <class Fields>
Fields& lend(const Tensor& t, bool writable) {
  void* first = writable ? t.mutable_data<void>() : const_cast<void*>(t.data<void>());
  auto* loan = new Loan<Fields>{.tensor = t};
  const uint8_t code = std::ranges::find(kCodings, t.dtype(), &Coding::dtype)->code;
  loan->fields.dl_tensor = {.data = t.numel() == 0 ? nullptr : first,
                            .device = {dlpack::kCpu, 0},
                            .ndim = static_cast<int32_t>(t.dim()),
                            .dtype = {code, static_cast<uint8_t>(8 * t.element_size()), 1},
                            .shape = loan->sizes.begin(),
                            .strides = loan->strides.begin(),
                            .byte_offset = 0};
  loan->fields.manager_ctx = loan;
  loan->fields.deleter = [](auto* self) {
    if (self) delete static_cast<Loan<Fields>*>(dlpack::fields(self).manager_ctx);
  };
  return loan->fields;
}

DLManagedTensorVersioned* lend_versioned(const Tensor& t, bool writable) {
  auto& fields = lend<dlpack::Versioned>(t, writable);
  fields.version = {kMajorVersion, 0};
  fields.flags = writable ? 0 : dlpack::kReadOnly;
  return dlpack::pointer_to(fields);
}

Tensor evaluated(const char* op, const TensorLike& t) {
  graph::layout_of(op, t);
  return t.eval();
}

DType dtype_in(const dlpack::Description& source) {
  const auto* found = std::ranges::find_if(kCodings, [&](const Coding& coding) {
    return coding.code == source.dtype.code && 8 * element_size(coding.dtype) == source.dtype.bits;
  });
  SINTER_CHECK(found != std::end(kCodings) && source.dtype.lanes == 1, TypeError,
               "from_dlpack: no dtype has type code {}, {} bits and {} lanes; convert it first",
               source.dtype.code, source.dtype.bits, source.dtype.lanes);
  return found->dtype;
}

LayoutRef layout_in(const dlpack::Description& source) {
  SINTER_CHECK(source.ndim >= 0 && std::cmp_less_equal(source.ndim, kMaxRank), ShapeError,
               "from_dlpack: {} dimensions; a tensor has 0 to {}", source.ndim, kMaxRank);
  SINTER_CHECK(source.shape || source.ndim == 0, ValueError, "from_dlpack: the shape is null");
  const auto rank = static_cast<size_t>(source.ndim);
  LayoutRef row_major = make_layout("from_dlpack", std::span(source.shape, rank));
  if (!source.strides) return row_major;

  IntList strides = std::span(source.strides, rank);
  for (size_t d = 0; d < rank; ++d) {
    if (strides[d] >= 0) continue;
    SINTER_CHECK(row_major->sizes[d] == 1 || row_major->numel == 0, ShapeError,
                 "from_dlpack: the strides {} are negative; hand over a contiguous copy", strides);
    strides[d] = row_major->strides[d];
  }
  return make_layout("from_dlpack", row_major->sizes, strides);
}

Tensor receive(const dlpack::Description& source, bool writable, std::shared_ptr<void> owner) {
  const int32_t device = source.device.device_type;
  SINTER_CHECK(device == dlpack::kCpu || device == kPinnedByCuda || device == kPinnedByRocm,
               ValueError, "from_dlpack: the memory is on device type {}; move it to the CPU first",
               device);
  const DType dtype = dtype_in(source);
  LayoutRef layout = layout_in(source);
  SINTER_CHECK(source.data || layout->numel == 0, ValueError,
               "from_dlpack: the data pointer is null for sizes {}", layout->sizes);
  char* first = source.data ? static_cast<char*>(source.data) + source.byte_offset : nullptr;
  SINTER_CHECK(reinterpret_cast<uintptr_t>(first) % io::alignment_of(dtype) == 0, ValueError,
               "from_dlpack: the data is not aligned for {}; hand over a copy", dtype);
  return graph::borrow({.first = first,
                        .writable = writable,
                        .changes = graph::Changes::AnyTime,
                        .release = [kept = std::move(owner)]() mutable { kept.reset(); }},
                       std::move(layout), dtype);
}

template <class Managed>
std::shared_ptr<void> take_over(Managed* managed) {
  SINTER_CHECK(managed, ValueError, "from_dlpack: the pointer is null");
  return {managed, [](Managed* self) {
            if (const auto deleter = dlpack::fields(self).deleter) deleter(self);
          }};
}

}  // namespace

DLManagedTensorVersioned* to_dlpack(const TensorLike& t) {
  const Tensor value = evaluated("to_dlpack", t);
  return lend_versioned(value, graph::is_writable(value));
}

DLManagedTensorVersioned* to_dlpack_read_only(const TensorLike& t) {
  return lend_versioned(evaluated("to_dlpack_read_only", t), false);
}

DLManagedTensor* to_dlpack_legacy(const TensorLike& t) {
  const Tensor value = evaluated("to_dlpack_legacy", t);
  SINTER_CHECK(graph::is_writable(value), ValueError,
               "to_dlpack_legacy: this form cannot mark a tensor read-only; use to_dlpack, or pass "
               "a clone()");
  return dlpack::pointer_to(lend<dlpack::Legacy>(value, true));
}

Tensor from_dlpack(DLManagedTensorVersioned* managed) {
  std::shared_ptr<void> owner = take_over(managed);
  const dlpack::Versioned& fields = dlpack::fields(managed);
  SINTER_CHECK(fields.version.major == kMajorVersion, ValueError,
               "from_dlpack: the tensor has DLPack version {}.{}; ask its source for {}.x",
               fields.version.major, fields.version.minor, kMajorVersion);
  return receive(fields.dl_tensor, !(fields.flags & dlpack::kReadOnly), std::move(owner));
}

Tensor from_dlpack(DLManagedTensor* managed) {
  std::shared_ptr<void> owner = take_over(managed);
  return receive(dlpack::fields(managed).dl_tensor, true, std::move(owner));
}

}  // namespace sinter
