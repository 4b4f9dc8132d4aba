// What sinter throws. A message names the op, the values at fault and, if there is one, the way
// out.
#pragma once

#include <stdexcept>

#include "export.hpp"

namespace sinter {

class SINTER_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Sizes or strides that do not fit the op or each other.
class SINTER_API ShapeError : public Error {
 public:
  using Error::Error;
};

/// A dtype that the op does not take.
class SINTER_API TypeError : public Error {
 public:
  using Error::Error;
};

/// An index or a dimension out of range.
class SINTER_API IndexError : public Error {
 public:
  using Error::Error;
};

/// An argument or an element with a value that the op cannot use.
class SINTER_API ValueError : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be read or written.
class SINTER_API IoError : public Error {
 public:
  using Error::Error;
};

/// More than the machine or the library can hold.
class SINTER_API LimitError : public Error {
 public:
  using Error::Error;
};

/// A bug in sinter, never the caller's mistake.
class SINTER_API InternalError : public Error {
 public:
  using Error::Error;
};

}  // namespace sinter
