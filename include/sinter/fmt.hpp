// Tensors, expressions, dtypes and sizes as arguments of fmt::format.
#pragma once

#include <fmt/format.h>

#include <string>
#include <type_traits>

#include "sinter.hpp"

/// "{}" prints as `<<` does. "{:.2}" sets the precision, and a final `e` or `f` the notation.
template <class T>
struct fmt::formatter<T, char, std::enable_if_t<std::is_base_of_v<sinter::TensorLike, T>>> {
  constexpr auto parse(format_parse_context& context) {
    auto next = context.begin();
    const auto peek = [&] { return next == context.end() ? '}' : *next; };
    const auto at_digit = [&] { return peek() >= '0' && peek() <= '9'; };
    if (peek() == '.') {
      ++next;
      if (!at_digit()) throw format_error("a tensor's precision is written out, as in {:.2}");
      options_.precision = *next++ - '0';
      if (at_digit()) options_.precision = 10 * options_.precision + (*next++ - '0');
    }
    if (peek() == 'e' || peek() == 'f') options_.scientific = std::optional(*next++ == 'e');
    if (peek() != '}') throw format_error("a tensor takes only a precision and e or f");
    return next;
  }

  template <class Context>
  auto format(const sinter::TensorLike& t, Context& context) const {
    return fmt::format_to(context.out(), "{}", sinter::to_string(t, options_));
  }

 private:
  sinter::PrintOptions options_;
};

template <>
struct fmt::formatter<sinter::DType> : fmt::formatter<fmt::string_view> {
  template <class Context>
  auto format(sinter::DType dtype, Context& context) const {
    return formatter<string_view>::format(sinter::dtype_name(dtype), context);
  }
};

template <>
struct fmt::formatter<sinter::IntList> : fmt::formatter<fmt::string_view> {
  template <class Context>
  auto format(const sinter::IntList& list, Context& context) const {
    std::string text;
    for (const int64_t n : list) text.append(text.empty() ? "" : ", ").append(std::to_string(n));
    return formatter<string_view>::format("[" + text + "]", context);
  }
};

template <>
struct fmt::formatter<sinter::SharedInts> : fmt::formatter<sinter::IntList> {};
