// Names of files, and what is known of a file without opening it.
#pragma once

#include <string>

namespace sinter::os {

/// With its final slash.
std::string folder_of(const std::string& path);
/// A path that survives a change of the working directory.
std::string absolute_path(const std::string& path);
/// With every link followed, or `path` itself if there is no such file.
std::string real_path(const std::string& path);

bool exists(const std::string& path);
bool is_readable(const std::string& path);
bool is_writable(const std::string& path);
/// False for a link, a folder, a pipe and a device.
bool is_regular_or_missing(const std::string& path);

/// Makes the folder and its parents, for this user alone. Throws IoError.
void make_private_folders(const std::string& path);

/// Throws an IoError that says "cannot `action` `path`: " and what errno means.
[[noreturn]] void fail_on(const char* action, const std::string& path);

}  // namespace sinter::os
