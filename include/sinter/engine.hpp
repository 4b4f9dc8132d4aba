// Choosing how kernels run, and seeing what they did.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "export.hpp"

namespace sinter {

class TensorLike;

enum class Backend {
  Auto,         ///< interpret at once, and compile in the background what is worth it
  Jit,          ///< wait for native code; an error if there can be none
  Interpreter,  ///< never run native code
  Precompiled,  ///< use bundles and the disk cache, else interpret; never compile
};

SINTER_API void set_backend(Backend backend);
SINTER_API Backend backend();

/// Whether kernels can be compiled. Asking loads the compiler.
SINTER_API bool jit_available();
/// Returns once no background compile is queued or running.
SINTER_API void wait_for_compiles();

SINTER_API void set_num_threads(int count);
/// The most threads that a kernel launched from this thread would use.
SINTER_API int num_threads();

/// While it lives, kernels launched from this thread use at most `count` threads.
class SINTER_API ThreadLimit {
 public:
  explicit ThreadLimit(int count);
  ~ThreadLimit();
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

 private:
  int previous_;
};

/// The most bytes of freed buffers that are kept for reuse.
SINTER_API void set_pool_limit(size_t bytes);
SINTER_API size_t pooled_bytes();
/// Returns the kept buffers to the system.
SINTER_API void empty_pool();

/// Counts for the whole process. A launch is one planned kernel, whatever its chunks or passes.
struct Stats {
  uint64_t jit_launches = 0;  ///< of native code from any source
  uint64_t interpreter_launches = 0;
  uint64_t kernels_compiled = 0;
  uint64_t disk_cache_hits = 0;
  uint64_t bundle_hits = 0;
  uint64_t buffers_allocated = 0;  ///< tensor buffers handed out, pooled or not; scratch is none
  uint64_t plans_made = 0;         ///< evaluations that found no plan to reuse
  uint64_t library_calls = 0;      ///< work that is no kernel, such as a BLAS product or a sort
};

SINTER_API Stats stats();
SINTER_API void reset_stats();

/// The kernels that evaluating `t` would run, and why they split where they do.
SINTER_API std::string explain(const TensorLike& t);
/// The pending graph of `t` in Graphviz's language, with each kernel as a cluster.
SINTER_API std::string to_dot(const TensorLike& t);

}  // namespace sinter
