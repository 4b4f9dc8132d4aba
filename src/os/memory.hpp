// Pages of memory, straight from the system.
#pragma once

#include <cstddef>

namespace sinter::os {

inline constexpr size_t kHugePage = size_t{2} << 20;

/// Zeroed, and resident only once used. Null, with errno set, if the system refuses.
void* map_pages(size_t bytes);
/// The same, at a multiple of `kHugePage`, and in huge pages where the system has them.
void* map_huge_pages(size_t bytes);
void unmap(void* pages, size_t bytes);

/// Turns writable pages into executable ones. False, with errno set, if the system refuses.
bool make_executable(void* pages, size_t bytes);

/// Whether the system would give this process so much more memory now. Neither LLVM nor oneTBB
/// survives a failed allocation, so they are let in only with room to spare.
bool has_headroom(size_t bytes);

}  // namespace sinter::os
