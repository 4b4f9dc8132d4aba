// A temporary folder, and the bytes of small files.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/backends.hpp"

namespace sinter::test {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::ThrowsMessage;

inline const fs::path kFixtures = SINTER_FIXTURES;

inline std::string contents(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

inline std::string little_endian(uint64_t n, size_t size) {
  return {reinterpret_cast<const char*>(&n), size};
}

inline std::string npy(const std::string& dict, const std::string& data = "") {
  return "\x93NUMPY\1\0"s + little_endian(dict.size(), 2) + dict + data;
}

inline std::string npy_of(const std::string& descr, const std::string& shape,
                          const std::string& data) {
  return npy("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}", data);
}

inline std::string safetensors(const std::string& json, const std::string& data = "") {
  return little_endian(json.size(), 8) + json + data;
}

inline void expect_same(const TensorMap& got, const TensorMap& wanted) {
  ASSERT_EQ(got.size(), wanted.size());
  for (const auto& [name, t] : wanted) {
    EXPECT_EQ(got.at(name).dtype(), t.dtype()) << name;
    EXPECT_TRUE(equal(got.at(name), t)) << name;
  }
}

class Files : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "sinter-files-XXXXXX";
    folder = mkdtemp(name.data());
    path = folder / "file";
  }
  void TearDown() override { fs::remove_all(folder); }

  const fs::path& file_with(const std::string& bytes) {
    fs::remove(path);
    std::ofstream(path) << bytes;
    return path;
  }

  auto refuses(const std::string& cause) const {
    return ThrowsMessage<IoError>(AllOf(HasSubstr(path.string()), HasSubstr(cause)));
  }

  auto files_in_folder() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder, path;
};

}  // namespace sinter::test
