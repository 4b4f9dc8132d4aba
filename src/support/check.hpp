// Throwing errors. The arguments of a message are formatted only when it is thrown.
#pragma once

#include <new>
#include <sinter/error.hpp>

#include "support/format.hpp"

namespace sinter {

template <class Kind, class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::string_view pattern,
                                                 const Values&... values) {
  throw Kind(format(pattern, values...));
}

/// Runs `work`, which allocates through the standard library, with our error for running out.
template <class Work>
auto allocating(const char* op, Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    fail<LimitError>("{}: out of memory; free some tensors or work in smaller pieces", op);
  }
}

}  // namespace sinter

/// For the caller's mistakes: SINTER_CHECK(n > 0, ValueError, "chunk: {} chunks; ask for 1 or
/// more", n).
#define SINTER_CHECK(condition, Kind, ...)         \
  do {                                             \
    if (!(condition)) [[unlikely]]                 \
      ::sinter::fail<::sinter::Kind>(__VA_ARGS__); \
  } while (false)

/// For our own.
#define SINTER_ASSERT(condition) \
  SINTER_CHECK(condition, InternalError, "a bug in sinter: {} fails in {}", #condition, __func__)
