#include "native/policy.hpp"

#include "native/process.hpp"
#include "os/process.hpp"
#include "support/check.hpp"

namespace sinter {
namespace native {
namespace {

constexpr const char* kNames[] = {"auto", "jit", "interpreter", "precompiled"};

Backend backend_from_environment() {
  const std::string name = os::environment("SINTER_BACKEND");
  if (name.empty()) return Backend::Auto;
  for (size_t i = 0; i < std::size(kNames); ++i)
    if (name == kNames[i]) return static_cast<Backend>(i);
  fail<ValueError>("SINTER_BACKEND: '{}' is unknown; use auto, jit, interpreter or precompiled",
                   name);
}

// Revisions are odd, so that they never wrap around to 0.
Policy following(Policy policy, Backend backend) { return {backend, (policy.revision + 1) | 1}; }

}  // namespace

const char* name_of(Backend backend) { return kNames[static_cast<int>(backend)]; }

Policy settled_policy() {
  Policy policy = current_policy.load();
  if (policy.revision == 0)
    current_policy.compare_exchange_strong(policy, following(policy, backend_from_environment()));
  return current_policy.load();
}

void renew_policy() {
  Policy policy = current_policy.load();
  while (policy.revision != 0 &&
         !current_policy.compare_exchange_weak(policy, following(policy, policy.backend))) {
  }
}

}  // namespace native

void set_backend(Backend backend) {
  SINTER_CHECK(backend >= Backend::Auto && backend <= Backend::Precompiled, ValueError,
               "set_backend: {} is not a Backend", static_cast<int>(backend));
  native::Policy policy = native::current_policy.load();
  while (
      (policy.revision == 0 || policy.backend != backend) &&
      !native::current_policy.compare_exchange_weak(policy, native::following(policy, backend))) {
  }
}

Backend backend() { return native::settled_policy().backend; }

}  // namespace sinter
