#pragma once

#include <cstdint>

namespace meter {

/// By all threads, since the process began.
int64_t malloc_calls();

}  // namespace meter
