// OpenBLAS cannot be refused memory: it asks for a buffer again and again, and its kernels for
// small matrices write through whatever malloc returns. So its memory is set aside before a call,
// where a refusal can still be handled, and stand-ins hand it over.
#pragma once

#include <atomic>
#include <cstddef>

#include "os/shared_library.hpp"

namespace sinter::blas {

/// The memory for one more call at a time. It is address space, and resident only where used.
class Workspace {
 public:
  /// Null unless the system has room for it, and some to spare. One thread at a time may ask.
  static Workspace* reserve();
  /// Undoes the last `reserve`, whose buffer must not have been taken.
  static void release_newest();

  /// Whether OpenBLAS has taken the buffer. It keeps those that it takes, for any later call.
  bool buffer_is_taken() const { return buffer_is_taken_; }

  /// Makes `workspace`, or none, the one that serves this thread's calls of `malloc`.
  static void use(Workspace* workspace);
  /// Where requests go that no workspace serves: to the C library that the stand-ins hide.
  static void fall_back_on(const os::SharedLibrary& c_library);

  // The stand-ins.
  static void* mmap(void* address, size_t bytes, int protection, int flags, int file, long offset);
  static void* malloc(size_t bytes);
  static void free(void* memory);

  Workspace* next_free = nullptr;

 private:
  // OpenBLAS's buffers have up to 128 MiB and a header. A small product has up to a million terms,
  // and copies part of one factor.
  static constexpr size_t kBufferBytes = size_t{129} << 20, kScratchBytes = size_t{8} << 20;

  explicit Workspace(Workspace* older) : older_(older) {}

  Workspace* older_;
  std::atomic<bool> buffer_is_taken_{false};
  bool scratch_is_taken_ = false;
  alignas(4096) std::byte scratch_[kScratchBytes];
  std::byte buffer_[kBufferBytes];
};

}  // namespace sinter::blas
