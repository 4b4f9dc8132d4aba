// Finding out where the time goes.
#pragma once

#include <iosfwd>

#include "export.hpp"

namespace sinter {

/// While it lives, the work of the thread that made it is timed. Profiles may nest, and any thread
/// may print or destroy one.
class SINTER_API Profile {
 public:
  Profile();
  ~Profile();
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;

  /// Prints the work so far: a row for each kernel and library call, the slowest first.
  friend SINTER_API std::ostream& operator<<(std::ostream& out, const Profile& profile);

 private:
  struct State;
  State* state_;
};

}  // namespace sinter
