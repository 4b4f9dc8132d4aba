// When a kernel is interpreted, and when it is worth compiling.
//
// A kernel's heat is the time spent interpreting it. Once that reaches the cost of compiling it, it
// is compiled. A process that ends before then leaves the heat in the disk cache for the next one.
#include <algorithm>
#include <cstdlib>

#include "native/background.hpp"
#include "native/bundles.hpp"
#include "native/compiler.hpp"
#include "native/disk.hpp"
#include "native/kernel.hpp"
#include "native/registry.hpp"
#include "profile/span.hpp"
#include "support/log.hpp"
#include "support/tuning.hpp"

namespace sinter::native {
namespace {

// Sums of this cannot overflow.
constexpr double kMostHeat = 1e12;

constexpr const char* kLooking = "looking for native code";

// What this thread has not given to a kernel yet; see tuning::kHeatQuantum.
[[gnu::tls_model("initial-exec")]] thread_local double unassigned_heat = 0;

// The heat from which a kernel is remembered between processes.
uint64_t lukewarm(uint64_t compile_cost) { return compile_cost / tuning::kRunsWorthANote; }

uint64_t heat_from_earlier_runs(const Key& key) {
  try {
    const std::optional<DiskCache> disk = DiskCache::open();
    return disk ? std::min(disk->load_heat(key), static_cast<uint64_t>(kMostHeat)) : 0;
  } catch (const Error&) {
    return 0;
  }
}

std::optional<DiskCache> usable_disk_cache() {
  try {
    return compiler_is_missing() ? std::nullopt : DiskCache::create();
  } catch (const IoError&) {
    return std::nullopt;
  }
}

void call_at_exit_once(void (*handler)()) {
  static std::atomic<bool> registered{false};
  if (!registered.exchange(true)) std::atexit(handler);
}

}  // namespace

kernel::Entry Kernel::prepare_without_code(double nanoseconds) {
  Policy policy = current_policy.load(std::memory_order_relaxed);
  if (policy.revision == 0 || reviewed_.load(std::memory_order_acquire) != policy.revision)
      [[unlikely]] {
    policy = review();
    if (const kernel::Entry entry = native()) return entry;
  }
  if (policy.backend == Backend::Auto) {
    unassigned_heat += std::max(tuning::kLeastHeat, nanoseconds);
    if (unassigned_heat >= tuning::kHeatQuantum) add_heat(std::exchange(unassigned_heat, 0));
  }
  return native();
}

// If this throws, as it can under Jit, it runs again at the next launch.
Policy Kernel::review() {
  load_environment_bundle();
  const Policy policy = settled_policy();
  active_isa();  // A bad SINTER_CPU throws here, and not in the middle of a launch.
  requested_ = false;
  if (policy.backend == Backend::Jit) {
    require_code();
  } else if (policy.backend == Backend::Interpreter) {
    if (is_logging()) log_event("kernel {}: interpreted, as the backend is Interpreter", name());
  } else {
    look_for_code(policy.backend);
  }
  reviewed_.store(policy.revision, std::memory_order_release);
  return policy;
}

void Kernel::require_code() {
  try {
    if (entry_.load()) return;
    const profile::Span looking(kLooking);
    if (find_in_bundles()) return;
    const profile::Span waiting(kWaitingForCompiler);
    compile_now();
  } catch (const Error& error) {
    // A program that shipped with a bundle and no compiler must survive an upgrade of sinter.
    if (has_outdated_bundle())
      return log_event("kernel {}: interpreted, as {}", name(), error.what());
    fail<Error>(
        "Backend::Jit: there is no native code for kernel {}: {}; Backend::Auto would "
        "interpret it",
        name(), error.what());
  }
}

void Kernel::look_for_code(Backend backend) {
  const profile::Span span(kLooking);
  try {
    if (entry_.load() || find_in_bundles()) return;
    const Found found = find_on_disk();
    if (found == Found::Code) return;
    if (is_logging())
      log_event("kernel {}: interpreted, as it is not compiled yet{} ({})", name(),
                backend == Backend::Auto ? "" : " and the backend is Precompiled",
                summary_of(program_));
    if (found == Found::Damage && backend == Backend::Auto) request_compile();
  } catch (const Error& error) {
    log_event("kernel {}: interpreted, as {}", name(), error.what());
  }
}

void Kernel::add_heat(double nanoseconds) {
  if (requested_.load(std::memory_order_relaxed)) return;
  const auto added = static_cast<uint64_t>(std::min(nanoseconds, kMostHeat));
  const uint64_t before = heat_.fetch_add(added), mark = lukewarm(compile_cost_);
  if (before < mark && before + added >= mark) {
    call_at_exit_once(at_exit);
    heat_ += heat_from_earlier_runs(key_);
  }
  if (heat_.load() >= compile_cost_) request_compile();
}

void Kernel::request_compile() {
  if (requested_.exchange(true)) return;
  call_at_exit_once(at_exit);
  // Without a compiler this fails at once, and needs no thread to log why.
  if (compiler_is_missing()) return compile_or_log();
  requested_ = run_in_background([self = shared_from_this()] {
    if (current_policy.load().backend != Backend::Auto) return;
    const profile::Span span("compiling in the background");
    self->compile_or_log();
  });
}

void Kernel::compile_or_log() {
  try {
    compile_now();
  } catch (const std::exception& error) {
    heat_ = 0;
    log_event("kernel {}: stays interpreted, as {}", name(), error.what());
  }
}

void Kernel::at_exit() {
  try {
    const std::optional<DiskCache> disk = usable_disk_cache();
    wind_down_background(disk.has_value());
    if (!disk) return;
    for (const std::shared_ptr<Kernel>& kernel : known_kernels())
      if (!kernel->entry_.load() && kernel->heat_ >= lukewarm(kernel->compile_cost_))
        disk->store_heat(kernel->key_, kernel->heat_);
  } catch (const std::exception& error) {
    log_event("at exit: {}", error.what());
  }
}

}  // namespace sinter::native
