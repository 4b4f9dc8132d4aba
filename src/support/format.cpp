#include "support/format.hpp"

#include <charconv>
#include <ostream>

namespace sinter {
namespace {

std::string shortest(double x) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, x).ptr};
}

}  // namespace

const char* dtype_name(DType t) {
  static constexpr const char* kNames[] = {
      "Bool",    "UInt8",   "Int8",      "Int16",      "Int32",  "Int64",  "Float16", "BFloat16",
      "Float32", "Float64", "Complex64", "Complex128", "UInt16", "UInt32", "UInt64"};
  const auto index = static_cast<size_t>(t);
  return index < std::size(kNames) ? kNames[index] : "an unknown dtype";
}

std::string to_text(const Scalar& number) {
  switch (number.kind()) {
    case Scalar::Kind::Bool: return number.integer() ? "true" : "false";
    case Scalar::Kind::Integer: return std::to_string(number.integer());
    case Scalar::Kind::Unsigned: return std::to_string(static_cast<uint64_t>(number.integer()));
    case Scalar::Kind::Floating: return shortest(number.real());
    case Scalar::Kind::Complex: break;
  }
  return "(" + shortest(number.real()) + ", " + shortest(number.imag()) + ")";
}

std::string to_text(const IntList& list) {
  std::string text = "[";
  for (size_t i = 0; i < list.size(); ++i)
    text.append(i ? ", " : "").append(std::to_string(list[i]));
  return text + "]";
}

std::string fill_in(std::string_view pattern, std::initializer_list<std::string> values) {
  std::string text;
  for (const std::string& value : values) {
    const size_t hole = pattern.find("{}");
    if (hole == std::string_view::npos) break;
    text.append(pattern.substr(0, hole)).append(value);
    pattern.remove_prefix(hole + 2);
  }
  return text.append(pattern);
}

std::ostream& operator<<(std::ostream& out, DType t) { return out << dtype_name(t); }
std::ostream& operator<<(std::ostream& out, const IntList& list) { return out << to_text(list); }
std::ostream& operator<<(std::ostream& out, const SharedInts& list) { return out << IntList(list); }

}  // namespace sinter
