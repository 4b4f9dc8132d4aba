// Sharing memory with other libraries through DLPack, with no copy.
//
// This header neither includes nor replaces dlpack.h, so any version of that may come before or
// after it, or none.
#pragma once

#include <cstdint>

#include "tensor.hpp"

struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace sinter {

/// Evaluates `t` and lends its memory, which is exposed from here on. The receiver calls the
/// deleter. A tensor that refuses writes is flagged read-only.
SINTER_API DLManagedTensorVersioned* to_dlpack(const TensorLike& t);
/// Flags the memory read-only, and so does not expose it.
SINTER_API DLManagedTensorVersioned* to_dlpack_read_only(const TensorLike& t);
/// For receivers from before DLPack 1.0. That form has no flags, so `t` must be writable.
SINTER_API DLManagedTensor* to_dlpack_legacy(const TensorLike& t);

/// Takes over `managed`, and calls its deleter once: when the memory is no longer needed, or before
/// throwing. Memory that is flagged read-only gives a tensor that refuses writes.
SINTER_API Tensor from_dlpack(DLManagedTensorVersioned* managed);
SINTER_API Tensor from_dlpack(DLManagedTensor* managed);

/// The layout of DLPack's structures, for code without a dlpack.h of version 1.
namespace dlpack {

inline constexpr int32_t kCpu = 1;
inline constexpr uint64_t kReadOnly = 1;

enum TypeCode : uint8_t { kInt = 0, kUInt = 1, kFloat = 2, kBFloat = 4, kComplex = 5, kBool = 6 };

struct Description {
  void* data;
  struct {
    int32_t device_type, device_id;
  } device;
  int32_t ndim;
  struct {
    uint8_t code, bits;
    uint16_t lanes;
  } dtype;
  int64_t* shape;
  int64_t* strides;  ///< in elements; null means row-major
  uint64_t byte_offset;
};

struct Versioned {
  struct {
    uint32_t major, minor;
  } version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned* self);
  uint64_t flags;
  Description dl_tensor;
};

struct Legacy {
  Description dl_tensor;
  void* manager_ctx;
  void (*deleter)(DLManagedTensor* self);
};

inline Versioned& fields(DLManagedTensorVersioned* managed) {
  return *reinterpret_cast<Versioned*>(managed);
}
inline Legacy& fields(DLManagedTensor* managed) { return *reinterpret_cast<Legacy*>(managed); }

inline DLManagedTensorVersioned* pointer_to(Versioned& fields) {
  return reinterpret_cast<DLManagedTensorVersioned*>(&fields);
}
inline DLManagedTensor* pointer_to(Legacy& fields) {
  return reinterpret_cast<DLManagedTensor*>(&fields);
}

}  // namespace dlpack
}  // namespace sinter
