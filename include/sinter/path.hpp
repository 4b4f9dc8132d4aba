#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <utility>

namespace sinter {

/// A file's name as an argument: a `std::filesystem::path`, a directory entry or any string. The
/// first two are recognized by their members, since <filesystem> would double the time to compile
/// us.
class Path {
 public:
  Path() = default;
  Path(std::string text) : text_(std::move(text)) {}
  Path(std::string_view text) : text_(text) {}
  Path(const char* text) : text_(text ? text : "") {}

  template <class T>
    requires requires(const T& path) { std::string(path.native()); }
  Path(const T& path) : text_(path.native()) {}

  template <class T>
    requires requires(const T& entry) { std::string(entry.path().native()); }
  Path(const T& entry) : text_(entry.path().native()) {}

  const std::string& string() const { return text_; }

 private:
  std::string text_;
};

}  // namespace sinter
