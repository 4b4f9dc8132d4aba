// Small blocks stay with the thread that freed them, which needs no lock.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <new>
#include <utility>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(memory, bytes) (void)0
#define ASAN_UNPOISON_MEMORY_REGION(memory, bytes) (void)0
#endif

namespace sinter::runtime {

inline constexpr size_t kLine = 64, kLargestLocal = size_t{256} << 10;

/// Sixteen classes to each doubling, so at most a sixteenth of a block is wasted.
struct SizeClass {
  size_t index, bytes;
};

constexpr SizeClass class_of(size_t bytes) {
  const size_t last_line = (std::max(bytes, size_t{1}) - 1) / kLine;
  if (last_line < 32) return {last_line, (last_line + 1) * kLine};
  const size_t shift = std::bit_width(last_line) - 5, steps = last_line >> shift;
  return {16 * shift + steps, ((steps + 1) << shift) * kLine};
}

/// A block that is kept holds the link to the next.
struct FreeBlock {
  FreeBlock* next;
  size_t bytes;
};

inline FreeBlock* keep(void* memory, size_t bytes, FreeBlock* next) {
  ASAN_UNPOISON_MEMORY_REGION(memory, sizeof(FreeBlock));
  ASAN_POISON_MEMORY_REGION(static_cast<FreeBlock*>(memory) + 1, bytes - sizeof(FreeBlock));
  return new (memory) FreeBlock{next, bytes};
}

struct LocalPool {
  FreeBlock* free[class_of(kLargestLocal).index + 1]{};
  size_t bytes = 0, limit = 0;

  void* take(SizeClass size) {
    FreeBlock* block = free[size.index];
    if (!block) return nullptr;
    free[size.index] = block->next;
    bytes -= size.bytes;
    return block;
  }

  void give(void* memory, SizeClass size) {
    free[size.index] = keep(memory, size.bytes, free[size.index]);
    bytes += size.bytes;
  }
};

}  // namespace sinter::runtime
