// A program with the best code that there is for it so far.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernel/call.hpp"
#include "kernel/program.hpp"
#include "native/key.hpp"
#include "native/misses.hpp"
#include "native/policy.hpp"

namespace sinter::interpreter {
class Routine;
}

namespace sinter::native {

class Executable;
struct CodeView;

class Kernel : public std::enable_shared_from_this<Kernel> {
 public:
  /// The process's one Kernel for `program`. Its code stays mapped while the pointer is held.
  static std::shared_ptr<Kernel> of(kernel::Program program);

  /// For `of`; `bytes` are the serialized program.
  Kernel(kernel::Program program, std::vector<uint8_t> bytes);
  ~Kernel();

  const kernel::Program& program() const { return program_; }
  /// The serialized program.
  const std::vector<uint8_t>& bytes() const { return bytes_; }
  const Key& key() const { return key_; }
  /// What SINTER_LOG, `perf` and the `sinter` command call it.
  std::string name() const;
  bool is_bundled() const;

  bool has_explainer() const { return explainer_.load(std::memory_order_relaxed) != nullptr; }
  /// For when the bundles lack it. Only the first call counts.
  void set_explainer(Explainer explainer);

  /// Call before a launch that would take the interpreter about `nanoseconds`. It applies the
  /// backend's policy (look in bundles and on disk, compile now, or queue a compile). Returns
  /// native code, or null to interpret. With native code at hand it costs a few loads.
  kernel::Entry prepare(double nanoseconds) {
    const Policy policy = current_policy.load(std::memory_order_relaxed);
    const kernel::Entry entry = entry_.load(std::memory_order_acquire);
    if (entry && policy.backend != Backend::Interpreter) [[likely]]
      return entry;
    return prepare_without_code(nanoseconds);
  }

  /// Native code, if it has arrived and the backend allows it: asked between chunks.
  kernel::Entry native() const {
    const Policy policy = current_policy.load(std::memory_order_relaxed);
    return policy.backend == Backend::Interpreter ? nullptr
                                                  : entry_.load(std::memory_order_acquire);
  }

  uint64_t interpret(const kernel::Call& call) const;

 private:
  enum class Found { Code, Nothing, Damage };

  // kernel.cpp
  bool find_in_bundles();
  Found find_on_disk();
  void compile_now();
  bool install(const CodeView& code);

  // tiers.cpp
  kernel::Entry prepare_without_code(double nanoseconds);
  Policy review();
  void require_code();
  void look_for_code(Backend backend);
  void add_heat(double nanoseconds);
  void request_compile();
  void compile_or_log();
  static void at_exit();

  std::atomic<kernel::Entry> entry_{nullptr};
  std::atomic<uint32_t> reviewed_{0};  // the revision of the policy that was last applied
  mutable std::atomic<const interpreter::Routine*> routine_{nullptr};
  std::atomic<const Executable*> code_{nullptr};
  std::atomic<const Explainer*> explainer_{nullptr};

  const kernel::Program program_;
  const std::vector<uint8_t> bytes_;
  const Key key_;
  const uint64_t compile_cost_;    // in nanoseconds, estimated
  std::atomic<uint64_t> heat_{0};  // the nanoseconds spent interpreting it in Auto
  std::atomic<bool> requested_{false};
};

/// Where a test has set it, this runs programs in the interpreter's place.
inline uint64_t (*interpreter_substitute)(const kernel::Program&, const kernel::Call&) = nullptr;

}  // namespace sinter::native
