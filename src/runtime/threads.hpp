#pragma once

namespace sinter::runtime {

/// How many threads are worth using for work that would take one thread about this long.
int threads_for(double nanoseconds);

/// Calls `work(context, worker)` for each worker below `count`, at the same time where threads are
/// free. The calling thread takes part.
void run_workers(int count, void (*work)(void* context, int worker), void* context);

}  // namespace sinter::runtime
