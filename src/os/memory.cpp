#include "os/memory.hpp"

#include <sys/mman.h>

#include <cstdint>

namespace sinter::os {

void* map_pages(size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? nullptr : pages;
}

void* map_huge_pages(size_t bytes) {
  void* mapped = map_pages(bytes + kHugePage);
  if (!mapped) return nullptr;
  const size_t skipped = -reinterpret_cast<uintptr_t>(mapped) % kHugePage;
  char* aligned = static_cast<char*>(mapped) + skipped;
  if (skipped) unmap(mapped, skipped);
  unmap(aligned + bytes, kHugePage - skipped);
  madvise(aligned, bytes, MADV_HUGEPAGE);
  return aligned;
}

void unmap(void* pages, size_t bytes) { munmap(pages, bytes); }

bool make_executable(void* pages, size_t bytes) {
  __builtin___clear_cache(static_cast<char*>(pages), static_cast<char*>(pages) + bytes);
  return mprotect(pages, bytes, PROT_READ | PROT_EXEC) == 0;
}

bool has_headroom(size_t bytes) {
  void* room = map_pages(bytes);
  if (room) unmap(room, bytes);
  return room != nullptr;
}

}  // namespace sinter::os
