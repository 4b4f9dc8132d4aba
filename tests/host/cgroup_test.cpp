#include "os/cgroup.hpp"

#include <fstream>

#include "native/sandbox.hpp"

namespace sinter::test {
namespace {

class Cgroups : public Sandbox {
 protected:
  void put(const std::string& path, const std::string& text) const {
    fs::create_directories((root / path).parent_path());
    std::ofstream(root / path, std::ios::app) << text << "\n";
  }

  void mount(const std::string& top, const std::string& folder, const std::string& kind) const {
    put("proc/self/mountinfo",
        format("36 27 0:32 {} {} rw,nosuid shared:9 - {}", top, folder, kind));
  }

  void put_version_1(const std::string& folder, int quota) const {
    put(folder + "/cpu.cfs_quota_us", std::to_string(quota));
    put(folder + "/cpu.cfs_period_us", "100000");
  }

  std::optional<int> quota() const { return os::cpu_quota(root); }

  static constexpr const char* kVersion2 = "cgroup2 cgroup2 rw,nsdelegate";
};

TEST_F(Cgroups, GiveNoQuotaUnlessOneIsSet) {
  EXPECT_EQ(quota(), std::nullopt);
  put("proc/self/cgroup", "4:cpu,cpuacct:/job\n0::/job");
  put("sys/fs/cgroup/job/cpu.max", "max 100000");
  put_version_1("sys/fs/cgroup/cpu/job", -1);
  EXPECT_EQ(quota(), std::nullopt);
}

TEST_F(Cgroups, AContainerSeesItsOwnAsTheRoot) {
  put("sys/fs/cgroup/cpu.max", "150000 100000");
  EXPECT_EQ(quota(), 2) << "without /proc";
  put("proc/self/cgroup", "0::/");
  mount("/", "/sys/fs/cgroup", kVersion2);
  EXPECT_EQ(quota(), 2);
}

TEST_F(Cgroups, TheLowestOfNestedQuotasHolds) {
  put("proc/self/cgroup", "0::/pods/pod:1/app");
  mount("/", "/sys/fs/cgroup", kVersion2);
  put("sys/fs/cgroup/pods/other/cpu.max", "1000 100000");
  put("sys/fs/cgroup/pods/pod:1/app/cpu.max", "800000 100000");
  EXPECT_EQ(quota(), 8);
  put("sys/fs/cgroup/pods/pod:1/cpu.max", "max 100000");
  put("sys/fs/cgroup/pods/cpu.max", "150000 50000");
  EXPECT_EQ(quota(), 3);
}

TEST_F(Cgroups, Version1IsFoundByItsController) {
  put("proc/self/cgroup", "5:cpuset:/other\n4:cpuacct,cpu:/slurm/job_7\n1:name=systemd:/\n0::/");
  mount("/", "/sys/fs/cgroup/cpuset", "cgroup cgroup rw,cpuset");
  mount("/", "/sys/fs/cgroup/cpu,cpuacct", "cgroup cgroup rw,cpu,cpuacct");
  mount("/", "/sys/fs/cgroup/unified", kVersion2);
  put_version_1("sys/fs/cgroup/cpu,cpuacct/other", 100'000);
  put_version_1("sys/fs/cgroup/cpu,cpuacct/slurm/job_7", -1);
  put_version_1("sys/fs/cgroup/cpu,cpuacct/slurm", 400'000);
  EXPECT_EQ(quota(), 4);
}

TEST_F(Cgroups, AMountMayShowOnlyAPartOfTheTree) {
  put("proc/self/cgroup", "2:cpu:/docker/abc/worker");
  mount("/docker/abc", "/my\\040groups", "cgroup cgroup rw,cpu");
  mount("/docker/ab", "/neighbour", "cgroup cgroup rw,cpu");
  put_version_1("neighbour", 100'000);
  put_version_1("my groups", 600'000);
  EXPECT_EQ(quota(), 6);
  put_version_1("my groups/worker", 200'001);
  EXPECT_EQ(quota(), 3);
}

TEST_F(Cgroups, ASliverIsOneCpuAndNonsenseIsNoQuota) {
  put("proc/self/cgroup", "junk\n\n0::/a/b/c");
  put("proc/self/mountinfo", "junk\n1 2 3 / /x\\ rw - cgroup2 cgroup2 rw");
  put("sys/fs/cgroup/a/cpu.max", "100000 0");
  put("sys/fs/cgroup/a/b/cpu.max", "9223372036854775807 1");
  EXPECT_EQ(quota(), std::nullopt);
  put("sys/fs/cgroup/a/b/c/cpu.max", "1000 100000");
  EXPECT_EQ(quota(), 1);
}

}  // namespace
}  // namespace sinter::test
