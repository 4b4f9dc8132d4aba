#include "os/cgroup.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "support/text.hpp"

namespace sinter::os {
namespace {

constexpr int kNoQuota = INT_MAX;

// A place where a tree of cgroups can be seen.
struct Mount {
  int version;
  std::string top;  // the cgroup that is at `folder`; those around it are hidden
  std::string folder;

  bool operator==(const Mount&) const = default;
};

bool names_cpu(std::string_view controllers) {
  return std::ranges::count(split_at(controllers, ','), "cpu") > 0;
}

// The list of mounts writes a blank or a backslash as a backslash and three octal digits.
std::string unescaped(std::string text) {
  for (size_t at = 0; (at = text.find('\\', at)) != std::string::npos; ++at) {
    const long code = std::strtol(text.substr(at + 1, 3).c_str(), nullptr, 8);
    text.replace(at, 4, 1, static_cast<char>(code));
  }
  return text;
}

// A line is: id parent device top folder options [tag...] - type source options
std::vector<Mount> mounts_in(const std::string& root) {
  // A sandbox may hide the list, and still have the usual folders.
  std::vector<Mount> mounts{{2, "/", "/sys/fs/cgroup"}, {1, "/", "/sys/fs/cgroup/cpu"}};
  std::ifstream list(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(list, line);) {
    const std::vector<std::string> fields = split_at(line, ' ');
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (type != "cgroup2" && !(type == "cgroup" && names_cpu(fields.back()))) continue;
    const Mount mount{type == "cgroup" ? 1 : 2, unescaped(fields[3]), unescaped(fields[4])};
    if (std::ranges::count(mounts, mount) == 0) mounts.push_back(mount);
  }
  return mounts;
}

// A line is id:controllers:path, and version 2 names no controllers.
std::string own_cgroup(const std::string& root, int version) {
  std::ifstream list(root + "/proc/self/cgroup");
  for (std::string line; std::getline(list, line);) {
    const std::vector<std::string> fields = split_at(line, ':');
    if (fields.size() >= 3 && (version == 2 ? fields[1].empty() : names_cpu(fields[1])))
      return line.substr(fields[0].size() + fields[1].size() + 2);
  }
  return "/";
}

// Version 1 writes -1 for no quota, and version 2 writes "max".
int quota_in(const std::string& folder, int version) {
  int64_t time = 0, period = 0;
  if (version == 2) {
    std::ifstream(folder + "/cpu.max") >> time >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> time;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (time <= 0 || period <= 0) return kNoQuota;
  return static_cast<int>(std::min<int64_t>((time - 1) / period + 1, kNoQuota));
}

}  // namespace

std::optional<int> cpu_quota(const std::string& root) {
  const std::string in_version_1 = own_cgroup(root, 1), in_version_2 = own_cgroup(root, 2);
  int least = kNoQuota;
  for (const Mount& mount : mounts_in(root)) {
    const std::string own = (mount.version == 1 ? in_version_1 : in_version_2) + "/";
    const std::string top = mount.top == "/" ? "" : mount.top;
    if (!own.starts_with(top + "/") || own.starts_with("/../")) continue;
    std::string folder = root + mount.folder;
    least = std::min(least, quota_in(folder, mount.version));
    for (const std::string& step : split_at(own.substr(top.size()), '/'))
      if (!step.empty()) least = std::min(least, quota_in(folder += "/" + step, mount.version));
  }
  return least == kNoQuota ? std::nullopt : std::optional(least);
}

}  // namespace sinter::os
