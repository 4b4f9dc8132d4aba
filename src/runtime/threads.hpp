#pragma once

#include <string>

namespace sinter::runtime {

/// What `num_threads()` is until the program sets it.
struct DefaultThreads {
  int count;
  std::string reason;
};
DefaultThreads default_threads();

/// How many threads are worth using for work that would take one thread about this long.
int threads_for(double nanoseconds);

/// Calls `work(context, worker)` for each worker below `count`, at the same time where threads are
/// free. The calling thread takes part.
void run_workers(int count, void (*work)(void* context, int worker), void* context);

}  // namespace sinter::runtime
