// How many threads the system gives. oneTBB ends the process, or hangs, if it is refused one.
#pragma once

namespace sinter::runtime {

/// Up to `wanted`, the calling thread among them. The first call for a new maximum tries it out.
int obtainable_threads(int wanted);

}  // namespace sinter::runtime
