// Zip archives, through libzip. It is loaded on first use, since it brings OpenSSL with it, which
// would slow the start of every program.
#pragma once

#include <functional>
#include <sinter/io.hpp>
#include <span>
#include <string>
#include <string_view>

#include "io/input.hpp"

namespace sinter::io {

/// The library that was taken. Throws with the reason if there is none.
std::string describe_libzip();

/// Verifying reads the rest of each member that was visited.
enum class Checksums { Verify, Ignore };

/// Calls `read` with each member that is a file and that `wanted` accepts by its name.
void read_zip(const Path& path, const std::function<bool(const std::string&)>& wanted,
              Checksums checksums, const std::function<void(const std::string&, Input&)>& read);

struct ZipMember {
  std::string name;
  std::string head;
  std::string_view body;  ///< follows the head
};

void write_zip(const Path& path, std::span<const ZipMember> members, Compression compression);

}  // namespace sinter::io
