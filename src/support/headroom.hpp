// Neither LLVM nor oneTBB survives a failed allocation, so they are let in only with room to spare.
#pragma once

#include <sys/mman.h>

#include <cstddef>

namespace sinter {

/// Whether the system would give this process so much more memory now.
inline bool has_headroom(size_t bytes) {
  void* room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

}  // namespace sinter
