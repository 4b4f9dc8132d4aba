// What the standard library does not offer of threads.
#pragma once

#include <cstddef>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

namespace sinter::os {

/// True until the process starts its second thread.
inline bool single_threaded() {
#if __has_include(<sys/single_threaded.h>)
  return __builtin_expect(__libc_single_threaded != 0, 1);
#else
  return false;
#endif
}

/// The number by which the system's tools know the calling thread.
int thread_id();
void name_this_thread(const char* name);

/// Runs `work` on a thread that nobody joins. It takes none of the program's signals, and is not
/// pinned where the caller is. Returns false if the system refuses.
bool start_background_thread(size_t stack_bytes, void (*work)());

/// Must precede `barrier_on_all_threads`. Among several threads it takes milliseconds.
bool allow_barriers();
/// Has every running thread of the process pass a memory barrier, unless the system refuses.
bool barrier_on_all_threads();

}  // namespace sinter::os
