// Text for messages: format("{} has {} rows", name, rows).
#pragma once

#include <concepts>
#include <initializer_list>
#include <sinter/dtype.hpp>
#include <sinter/ints.hpp>
#include <sinter/scalar.hpp>
#include <string>
#include <string_view>

namespace sinter {

inline std::string to_text(std::string_view text) { return std::string(text); }
inline std::string to_text(const std::string& text) { return text; }
inline std::string to_text(const char* text) { return text; }
inline std::string to_text(DType dtype) { return dtype_name(dtype); }
/// Numbers are spelled the same in every locale.
std::string to_text(const Scalar& number);
std::string to_text(const IntList& list);

template <class T>
  requires std::is_arithmetic_v<T>
std::string to_text(T number) {
  return to_text(Scalar(number));
}

/// `pattern` with each "{}" replaced by the next of `values`.
std::string fill_in(std::string_view pattern, std::initializer_list<std::string> values);

/// An object, so that a call with a std::string among its values does not find std::format too.
inline constexpr auto format = [](std::string_view pattern, const auto&... values) {
  return fill_in(pattern, {to_text(values)...});
};

}  // namespace sinter
