// Code in this folder throws only a cause, such as "the header is cut short". `about` adds the op
// and the file on the way out.
#pragma once

#include <new>
#include <sinter/path.hpp>
#include <string>
#include <string_view>

#include "support/check.hpp"

namespace sinter::io {

/// Text from a file, made safe and short for a message, in quotes.
std::string in_quotes(std::string_view text);

template <class Body>
auto about(std::string_view subject, Body body) {
  try {
    return body();
  } catch (const IoError& error) {
    fail<IoError>("{}: {}", subject, error.what());
  } catch (const LimitError& error) {
    fail<LimitError>("{}: {}", subject, error.what());
  } catch (const std::bad_alloc&) {
    fail<LimitError>("{}: out of memory", subject);
  }
}

template <class Body>
auto about(const char* op, const Path& path, Body body) {
  SINTER_CHECK(path.string().find('\0') == std::string::npos, IoError,
               "{}: the path {} holds a zero byte", op, in_quotes(path.string()));
  return about(sinter::format("{}: '{}'", op, path.string()), body);
}

}  // namespace sinter::io
