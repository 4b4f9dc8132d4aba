#include "os/shared_library.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>

#include <utility>
#include <vector>

#include "os/paths.hpp"
#include "support/format.hpp"

namespace sinter::os {
namespace {

// The folders in which the loader looks for what a loaded file needs. Null is the program.
std::vector<std::string> search_path_of(const char* file) {
  void* handle = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
  Dl_serinfo size{};
  if (!handle || dlinfo(handle, RTLD_DI_SERINFOSIZE, &size) != 0) return {};
  std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
  std::vector<std::string> folders;
  if (dlinfo(handle, RTLD_DI_SERINFO, room.data()) != 0) return {};
  const Dl_serpath* const first = room.front().dls_serpath;
  for (const Dl_serpath* each = first; each != first + size.dls_cnt; ++each)
    folders.emplace_back(each->dls_name);
  return folders;
}

}  // namespace

std::string library_name(std::string_view stem, std::string_view version) {
  return format("lib{}.so{}{}", stem, version.empty() ? "" : ".", version);
}

// Every search path ends in the system's folders. They are left to the loader, which looks in its
// cache before them.
std::string on_programs_path(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  std::vector<std::string> folders = search_path_of(nullptr), systems = search_path_of(LIBC_SO);
  while (!folders.empty() && !systems.empty() && folders.back() == systems.back()) {
    folders.pop_back();
    systems.pop_back();
  }
  for (const std::string& folder : folders)
    if (std::string path = format("{}/{}", folder, name); exists(path)) return path;
  return name;
}

std::string file_holding(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) && found.dli_fname ? real_path(found.dli_fname) : "";
}

SharedLibrary::SharedLibrary(void* handle) : handle_(handle) {
  if (const char* problem = handle ? nullptr : dlerror()) problem_ = problem;
}

SharedLibrary::SharedLibrary(const std::string& file)
    : SharedLibrary(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {}

SharedLibrary SharedLibrary::if_loaded(const std::string& file) {
  return SharedLibrary(dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD));
}

void* SharedLibrary::address_of(const std::string& symbol) const {
  return handle_ ? dlsym(handle_, symbol.c_str()) : nullptr;
}

std::string SharedLibrary::path() const {
  const link_map* library = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, &library);
  return library->l_name;
}

void SharedLibrary::close() {
  if (handle_) dlclose(std::exchange(handle_, nullptr));
}

}  // namespace sinter::os
