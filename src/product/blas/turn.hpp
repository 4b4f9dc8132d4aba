// Who may be inside BLAS, and when.
#pragma once

#include "product/blas/library.hpp"

namespace sinter::blas {

class Workspace;

/// Whether a `Turn` can be had, as it then can for good. Loads the library, unless that has been
/// tried or memory is short.
bool available();

/// The library that was taken. Throws Error with the reason if none was.
std::string describe();

/// Throws, naming `op` and what to install, unless a Turn can be had and the library has LAPACK.
void need_lapack(const char* op);

/// How many turns there can be at once. Needs `available()`.
int max_turns();

/// Permission for this thread to call the library, with the memory that a call needs. Needs
/// `available()`. It waits while the library or memory allows no further turn.
///
/// A child would inherit the library's locks as they are, so a turn is taken only while a plan
/// runs, which a fork waits for. Whoever has one must wait for nothing: not for a kernel or another
/// turn.
class Turn {
 public:
  Turn();
  ~Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  const Library& library() const;

 private:
  Workspace* workspace_ = nullptr;
  int programs_threads_ = 0;
};

}  // namespace sinter::blas
