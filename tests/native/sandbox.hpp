// A temporary folder, and fresh processes that run in it.
#pragma once

#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "os/file.hpp"
#include "support/backends.hpp"

namespace sinter::test {

namespace fs = std::filesystem;

struct Outcome {
  int status;
  std::string output;  ///< with standard error

  /// One of the counts that the probe prints as `name=N`.
  int operator[](const std::string& name) const {
    const size_t at = output.rfind(name + "=");
    if (status == 0 && at != output.npos) return std::stoi(output.substr(at + name.size() + 1));
    ADD_FAILURE() << "no count '" << name << "'; status " << status << ":\n" << output;
    return -1;
  }

  int count(const std::string& text) const {
    int found = 0;
    for (size_t at = output.find(text); at != output.npos; at = output.find(text, at + 1)) ++found;
    return found;
  }

  friend void PrintTo(const Outcome& outcome, std::ostream* out) {
    *out << "status " << outcome.status << ":\n" << outcome.output;
  }
};

MATCHER_P2(Ends, status, text, "") { return arg.status == status && arg.count(text) > 0; }

class Sandbox : public ::testing::Test {
 protected:
  Sandbox() {
    std::string name = fs::temp_directory_path() / "sinter-test-XXXXXX";
    root = mkdtemp(name.data());
  }
  ~Sandbox() override { fs::remove_all(root); }

  /// Runs a line of shell in `root`, with the cache in ./cache, no tuning and no other setting.
  Outcome shell(const std::string& line) const {
    const std::string script = format(
        "cd '{}'; unset $(env | grep -o '^SINTER_[A-Z_]*') XDG_CACHE_HOME; "
        "export SINTER_CACHE_DIR=cache SINTER_TUNE=off; exec 2>&1; {}",
        root.string(), line);
    std::FILE* pipe = popen(script.c_str(), "r");
    std::string output;
    for (int c; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
    const int status = pclose(pipe);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output};
  }

  /// `settings` are arguments for env(1).
  static std::string probe_line(const std::string& steps, const std::string& settings = "") {
    return format("env {} timeout 100 '{}' {}", settings, PROBE, steps);
  }
  Outcome probe(const std::string& steps, const std::string& settings = "") const {
    return shell(probe_line(steps, settings));
  }
  Outcome sinter(const std::string& arguments, const std::string& settings = "") const {
    return shell(format("env {} '{}' {}", settings, COMMAND, arguments));
  }

  std::vector<fs::path> files_in(const std::string& folder) const {
    if (!fs::exists(root / folder)) return {};
    return {fs::directory_iterator(root / folder), {}};
  }
  Bytes read(const fs::path& path) const { return os::File(root / path, O_RDONLY).read(); }
  void write(const fs::path& path, ByteSpan bytes) const { os::publish(root / path, bytes, 0600); }

  fs::path root;
};

class JitSandbox : public Sandbox {
 protected:
  void SetUp() override {
    if (!jit_available()) GTEST_SKIP() << "needs the JIT";
  }
};

}  // namespace sinter::test
