// The limit that a container, or a service manager, sets on this process's CPU time.
#pragma once

#include <optional>
#include <string>

namespace sinter::os {

/// The lowest quota of the process's cgroup and of those around it, rounded up to whole CPUs.
/// `root` is the folder that holds proc and sys.
std::optional<int> cpu_quota(const std::string& root = "");

}  // namespace sinter::os
