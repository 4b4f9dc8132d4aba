// Counts the calls that any part of the process makes to glibc's allocator, `new` included.
#include "meter/malloc.hpp"

#include <atomic>
#include <cerrno>
#include <cstddef>

namespace {

std::atomic<int64_t> calls;

void* counted(void* memory) {
  calls.fetch_add(1, std::memory_order_relaxed);
  return memory;
}

}  // namespace

int64_t meter::malloc_calls() { return calls; }

extern "C" {

void* __libc_malloc(size_t bytes);
void* __libc_calloc(size_t count, size_t bytes);
void* __libc_realloc(void* memory, size_t bytes);
void* __libc_memalign(size_t alignment, size_t bytes);

void* malloc(size_t bytes) noexcept { return counted(__libc_malloc(bytes)); }

void* calloc(size_t count, size_t bytes) noexcept { return counted(__libc_calloc(count, bytes)); }

void* realloc(void* memory, size_t bytes) noexcept {
  return counted(__libc_realloc(memory, bytes));
}

void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return counted(__libc_memalign(alignment, bytes));
}

int posix_memalign(void** memory, size_t alignment, size_t bytes) noexcept {
  *memory = aligned_alloc(alignment, bytes);
  return *memory ? 0 : ENOMEM;
}

}  // extern "C"
