// The arguments of one step of a case, and the call that they go to.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "elements.hpp"

namespace conformance {

using sinter::MemoryFormat;
using sinter::Tensor;
using Ints = std::vector<int64_t>;
using Tensors = std::vector<Tensor>;
using Values = std::vector<std::optional<Tensor>>;  // empty once nothing needs the value

// Where there are several ways to write an op, the steps of a run take turns among them.
enum class Spelling { Function, Method, Operator };

inline MemoryFormat format_named(const Json& name) {
  static const std::map<std::string, MemoryFormat> formats = {
      {"Preserve", MemoryFormat::Preserve},
      {"Contiguous", MemoryFormat::Contiguous},
      {"ChannelsLast", MemoryFormat::ChannelsLast},
      {"ChannelsLast3d", MemoryFormat::ChannelsLast3d}};
  return formats.at(name.get<std::string>());
}

// Which C++ types an op is compiled for, besides Tensor.
enum class Numbers { Real, Complex, EveryType };

struct Args {
  const Json& list;
  const Values& values;
  Spelling spelling;

  size_t count() const { return list.size(); }
  bool is_tensor(size_t i) const { return list.at(i).contains("t"); }
  Tensor value(const Json& j) const { return values.at(j.at("t").get<size_t>()).value(); }
  Tensor tensor(size_t i) const { return value(list.at(i)); }
  int64_t integer(size_t i) const { return list.at(i).get<int64_t>(); }
  bool flag(size_t i) const { return list.at(i).get<bool>(); }
  Ints ints(size_t i) const { return list.at(i).get<Ints>(); }
  Tensors tensors(size_t i) const {
    Tensors result;
    for (const Json& j : list.at(i)) result.push_back(value(j));
    return result;
  }
  sinter::Options options(size_t i) const {
    const Json& j = list.at(i);
    sinter::Options result{};
    if (j.contains("dtype")) result.dtype = type_named(j["dtype"]).dtype;
    if (j.contains("memory_format")) result.memory_format = format_named(j["memory_format"]);
    return result;
  }
  sinter::Rounding rounding(size_t i) const {
    return list.at(i) == "Trunc" ? sinter::Rounding::Trunc : sinter::Rounding::Floor;
  }
  sinter::Scalar scalar(size_t i) const {
    return number<Numbers::Complex>(i, [](auto v) { return sinter::Scalar(v); });
  }

  // Calls `f` with argument `i` as a C++ number.
  template <Numbers kinds, class F>
  auto number(size_t i, F f) const -> decltype(f(1.0)) {
    const Json& j = list.at(i);
    if (j.contains("bool")) return f(j["bool"] != 0);
    const std::string ctype = j.value("ctype", "");
    if (j.contains("int")) {
      const auto n = j["int"].get<int64_t>();
      if constexpr (kinds == Numbers::EveryType) {
        if (ctype == "uint8_t") return f(static_cast<uint8_t>(n));
        if (ctype == "int8_t") return f(static_cast<int8_t>(n));
        if (ctype == "int16_t") return f(static_cast<int16_t>(n));
        if (ctype == "int32_t") return f(static_cast<int32_t>(n));
      }
      return f(n);
    }
    if constexpr (kinds != Numbers::Real) {
      if (j.contains("complex")) {
        const std::complex<double> z(parse_double(j["complex"].at(0)),
                                     parse_double(j["complex"].at(1)));
        if constexpr (kinds == Numbers::EveryType)
          if (ctype == "complex<float>") return f(std::complex<float>(z));
        return f(z);
      }
    }
    const double x = parse_double(j.at("float"));
    if constexpr (kinds == Numbers::EveryType)
      if (ctype == "float") return f(static_cast<float>(x));
    return f(x);
  }

  // Calls `f` with argument `i` as a Tensor or a C++ number.
  template <Numbers kinds, class F>
  Tensor operand(size_t i, F f) const {
    return is_tensor(i) ? f(tensor(i)) : number<kinds>(i, f);
  }

  // Calls `f` with the first two arguments, of which at most one is a number.
  template <Numbers kinds, class F>
  Tensor pair(F f) const {
    if (is_tensor(0)) return operand<kinds>(1, [&](const auto& b) { return f(tensor(0), b); });
    return number<kinds>(0, [&](auto a) { return f(a, tensor(1)); });
  }

  // Calls `f` with argument `i` as one integer or as a list.
  template <class F>
  Tensor dims(size_t i, F f) const {
    return list.at(i).is_array() ? f(ints(i)) : f(integer(i));
  }
};

struct Overload {
  Tensors (*run)(const Args&);
  bool (*fits)(const Args&) = nullptr;
};

// The key is the op's name and its number of arguments, so that defaults are the library's own. Of
// several overloads the last that fits is taken, or else the first.
using Table = std::multimap<std::pair<std::string, size_t>, Overload>;

void add_functions(Table& table);
void add_networks(Table& table);
void add_numerics(Table& table);

Tensors run_step(const std::string& op, const Args& args);

}  // namespace conformance
