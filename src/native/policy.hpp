// The choice of backend, in a form that a launch can check with one load.
#pragma once

#include <atomic>
#include <cstdint>
#include <sinter/engine.hpp>

namespace sinter::native {

/// The backend, and a count of the changes after which a kernel should look for code again.
struct alignas(8) Policy {
  Backend backend = Backend::Auto;
  uint32_t revision = 0;  ///< 0 until the backend has been chosen

  bool operator==(const Policy&) const = default;
};

inline constinit std::atomic<Policy> current_policy{};

/// As SINTER_BACKEND spells it.
const char* name_of(Backend backend);

/// `current_policy`, once SINTER_BACKEND has had its say.
Policy settled_policy();
/// Makes each kernel that lacks native code look again at its next launch.
void renew_policy();

}  // namespace sinter::native
