// Libraries that are loaded while the program runs.
#pragma once

#include <string>
#include <string_view>

namespace sinter::os {

/// The name of a library's file, such as libzip.so.5. `version` may be empty.
std::string library_name(std::string_view stem, std::string_view version = "");

/// The system looks for a library by the search path of whoever asks, which would be ours alone.
/// This gives the path to `name` on the program's own search path, or else `name` as it is.
std::string on_programs_path(const std::string& name);

/// The real path of the library or program that holds this address, or else "".
std::string file_holding(const void* address);

/// A library that stays loaded unless it is closed. It is false if it could not be loaded.
class SharedLibrary {
 public:
  /// Loads a path, or a name on the system's search path. Its symbols stay out of the program's.
  explicit SharedLibrary(const std::string& file);
  /// Loads nothing, and is true only if the process has that library already.
  static SharedLibrary if_loaded(const std::string& file);

  explicit operator bool() const { return handle_ != nullptr; }
  /// Why it is false.
  const std::string& problem() const { return problem_; }

  /// In it or in a library that it needs. Null if there is none.
  template <class Pointer = void*>
  Pointer find(const std::string& symbol) const {
    return reinterpret_cast<Pointer>(address_of(symbol));
  }

  /// As it was found, with no link followed.
  std::string path() const;
  void close();

 private:
  friend class LinkNamespace;
  explicit SharedLibrary(void* handle);
  void* address_of(const std::string& symbol) const;

  void* handle_;
  std::string problem_;
};

}  // namespace sinter::os
