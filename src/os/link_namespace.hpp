// Private copies of shared libraries, through glibc's dlmopen.
#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

#include "os/shared_library.hpp"

namespace sinter::os {

/// A function of ours that answers to a library function's name.
struct StandIn {
  template <class Function>
  StandIn(const char* symbol, Function* function)
      : name(symbol), address(reinterpret_cast<void*>(function)) {}

  const char* name;
  void* address;
};

/// A set of libraries that shares no variable with the rest of the process, down to its own C
/// library. They stay for good, and their destructors never run, so they still work during exit.
/// Failures throw `Error`.
class LinkNamespace {
 public:
  /// The libraries call the stand-ins in place of what they import, from their constructors on.
  /// They see only the variables in `environment`, which holds "NAME=value".
  LinkNamespace(std::vector<StandIn> stand_ins, std::vector<std::string> environment);

  /// Finds `file` as a SharedLibrary does.
  SharedLibrary open(const std::string& file) const;
  /// Their own, which has the functions that the stand-ins hide.
  SharedLibrary c_library() const;

 private:
  Lmid_t id_ = LM_ID_NEWLM;
};

}  // namespace sinter::os
